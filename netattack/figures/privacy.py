"""The figure of the trade-off between link privacy and the utility of the published network."""

from collections.abc import Callable
from typing import NamedTuple

import pandas as pd

from .lines import SERIES_COLORS, SERIES_DASHES, to_json_numbers
from .nodes import Plot
from .panels import build_axis, build_panel_layout, get_panel_axes
from .style import PURPLE


class LossPanel(NamedTuple):
    title: str
    axis_title: str
    compute_loss: Callable[[pd.Series, float], pd.Series]  # from the values, and the clean value


LOSS_PANELS = {  # by column of the table
    "degree_shift": LossPanel("Degrees", "Shift of the distribution", lambda values, _: values),
    "clustering": LossPanel(
        "Clustering", "Share lost", lambda values, clean: 1 - values / (clean or 1)
    ),
    "communities": LossPanel(
        "Communities", "1 − NMI with the original", lambda values, _: 1 - values
    ),
    "accuracy": LossPanel("Classification", "Accuracy lost", lambda values, clean: clean - values),
}


def plot_privacy_against_loss(table: pd.DataFrame) -> Plot:
    """Plot the rank of the most exposed secret against each loss, from a `privacy_cost` table.

    The top left corner is best.
    """
    columns = [column for column in LOSS_PANELS if table[column].notna().all()]
    data = []
    for series, (method, rows) in enumerate(table.groupby("method", sort=False)):
        alpha = rows["alpha"].iloc[0]
        baseline_name = {"random": "At random", "best α": f"By degree, best α = {alpha:g}"}.get(
            str(method)
        )
        line = (
            {"color": SERIES_COLORS[series], "dash": SERIES_DASHES[series + 1]}
            if baseline_name
            else {"color": PURPLE}
        )
        data += [
            get_panel_axes(panel)
            | {
                "x": to_json_numbers(
                    LOSS_PANELS[column].compute_loss(rows[column], rows[column].iloc[0])
                ),
                "y": rows["rank"].tolist(),
                "customdata": rows["flips"].tolist(),
                "name": baseline_name or "Knowing the secrets",
                "legendgroup": method,
                "showlegend": panel == 0,
                "mode": "lines+markers",
                "line": line,
                "hovertemplate": "%{customdata} flips: %{x:.1%} lost, guess number %{y:,.0f}",
            }
            for panel, column in enumerate(columns)
        ]
    rank_axis = build_axis("First secret's guess number", type="log", dtick="D2")
    rank_axis |= {"minorloglabels": "complete"}
    layout = build_panel_layout(
        [LOSS_PANELS[column].title for column in columns],
        len(columns),
        {"tickformat": ".1~%"},
        rank_axis,
    )
    for panel, column in enumerate(columns):
        layout[f"xaxis{panel + 1 if panel else ''}"]["title"] = {
            "text": LOSS_PANELS[column].axis_title
        }
    return {"data": data, "layout": layout}
