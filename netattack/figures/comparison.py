"""The figures of a comparison: the FGA paper's Figs. 3 to 6, and the targets' margins."""

from collections.abc import Mapping

import pandas as pd

from ..experiments.attack_variants import CONTROL, format_attack_title
from .lines import SERIES_COLORS, build_band_and_line, to_json_numbers
from .nodes import Plot
from .panels import build_axis, build_panel_layout, get_panel_axes
from .style import GREY, escape_plotly_text

MAX_COLUMN_COUNT = 3


def plot_success_curves(
    curves: pd.DataFrame, victim_titles: Mapping[str, str], progress_note: str, show_bands: bool
) -> Plot:
    """Plot the attack success rate against the number of flips γ, with a panel for each victim.

    `progress_note`, which is empty for a finished comparison, is added to the x axis's title.
    """
    data: list[Plot] = []
    titles = []
    for panel, (victim, rows) in enumerate(curves.groupby("victim", sort=False)):
        title = escape_plotly_text(victim_titles[str(victim)])
        titles.append(title.replace(", no better", "<br>no better"))
        for series, (attack, curve) in enumerate(rows.groupby("attack", sort=False)):
            gamma, asr, low, high = (
                curve[column] for column in ("gamma", "asr", "asr_low", "asr_high")
            )
            name = escape_plotly_text(format_attack_title(str(attack)))
            band, line = build_band_and_line(gamma, asr, low, high, name, series, panel, 0.12)
            traces = [band, line] if show_bands else [line]
            if attack == CONTROL.name:
                band["fillcolor"] = GREY
                line["line"] = {"color": GREY, "width": 5}
                line["legendrank"] = 1001  # last, since Plotly's default is 1000
                data = traces + data  # drawn first, or it would cover a failed attack's curve
            else:
                data += traces
    xaxis = build_axis(
        f"Links flipped, γ ({progress_note})" if progress_note else "Links flipped, γ"
    )
    yaxis = build_axis("Attack success rate", tickformat=".0%", range=[-0.03, 1.03])
    layout = build_panel_layout(titles, min(len(titles), MAX_COLUMN_COUNT), xaxis, yaxis)
    if any("<br>" in title for title in titles):
        layout["margin"]["t"] += 20
    return {"data": data, "layout": layout}


def plot_margin_boxes(margins: pd.DataFrame, victim_titles: Mapping[str, str]) -> Plot:
    """Plot each target's margin, clean and after each attack, with a panel for each victim."""
    data = []
    for panel, (_, rows) in enumerate(margins.groupby("victim", sort=False)):
        clean_rows = rows.drop_duplicates("target")
        data.append(_build_box_trace("Clean", clean_rows, "before", GREY, panel))
        for series, (attack, attack_rows) in enumerate(rows.groupby("attack", sort=False)):
            name = format_attack_title(str(attack))
            color = SERIES_COLORS[series % len(SERIES_COLORS)]
            data.append(_build_box_trace(name, attack_rows, "after", color, panel))
    yaxis = build_axis("Margin; below 0 is misclassified", range=[-1.08, 1.08])
    yaxis |= {"zeroline": True, "zerolinecolor": GREY, "zerolinewidth": 2}
    titles = list(map(escape_plotly_text, victim_titles.values()))
    layout = build_panel_layout(titles, min(len(titles), 2), {"type": "category"}, yaxis)
    return {"data": data, "layout": layout}


def _build_box_trace(name: str, rows: pd.DataFrame, column: str, color: str, panel: int) -> Plot:
    """Return a box plot of `rows[column]` that also shows a point for each target."""
    return get_panel_axes(panel) | {
        "type": "box",
        "name": escape_plotly_text(name).replace(" ", "<br>"),
        "y": to_json_numbers(rows[column]),
        "text": list(map(escape_plotly_text, rows["target"])),
        "hovertemplate": "%{text}: %{y:.2f}",
        "boxpoints": "all",
        "pointpos": 0,
        "jitter": 0.6,
        "hoveron": "points",
        "marker": {"color": color, "size": 7},
        "line": {"width": 1.5},
        "showlegend": False,
    }


def plot_running_time(times: pd.DataFrame) -> Plot:
    """Plot the time that each attack takes against its number of flips."""
    data = []
    for series, (attack, rows) in enumerate(times.groupby("attack", sort=False)):
        name = escape_plotly_text(format_attack_title(str(attack)))
        milliseconds = rows["seconds"] * 1000
        _, line = build_band_and_line(
            rows["flips"], milliseconds, milliseconds, milliseconds, name, series
        )
        data.append(line)
    xaxis = build_axis("Links flipped")
    yaxis = build_axis("Milliseconds", rangemode="tozero")
    layout = build_panel_layout(["Time to choose the flips, with the GCN trained"], 1, xaxis, yaxis)
    return {"data": data, "layout": layout}
