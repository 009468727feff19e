"""The figures of a deletion sweep. Their numbers are those of the preferential-deletion paper.

`table` is a result of `deletion_sweep`, whose column "index" names the link predictor.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ..link_prediction.summary import DEGREE_GROUP_NAMES, DeletionSummary, select_alpha_curve
from ..link_prediction.sweep import PAPER_FRACTIONS
from .lines import SERIES_COLORS, build_band_and_line
from .nodes import Plot
from .panels import build_axis, build_panel_layout, get_panel_axes
from .style import CLASS_COLORS, GREY

PREDICTOR_TITLES = {
    "RA": "RA: resource allocation",
    "AA": "AA: Adamic-Adar",
    "CN": "CN: common neighbours",
    "PA": "PA: degree product",
    "L3": "L3: paths of three links",
    "LP": "LP: local path",
    "GAE": "GAE: auto-encoder",
}
MAX_COLUMNS = 5
HIGH_CONTRAST_SERIES = 0, 1, 2, 3, 4, 7  # the series that stand out in both themes
ALPHA_AXIS = build_axis("Preference α")
FRACTION_AXIS = build_axis("Deleted share f", tickformat=".0%")
PRECISION_AXIS = build_axis("Precision", rangemode="nonnegative")


def _build_predictor_panels(
    table: pd.DataFrame, xaxis: Plot, yaxis: Plot, **layout: object
) -> Plot:
    """Return a layout with a panel for each predictor in `table`."""
    titles = [PREDICTOR_TITLES.get(predictor, predictor) for predictor in table["index"].unique()]
    column_count = len(titles) if len(titles) <= MAX_COLUMNS else (len(titles) + 1) // 2
    return build_panel_layout(titles, column_count, xaxis, yaxis, **layout)


def _build_precision_traces(
    table: pd.DataFrame,
    x_column: str,
    series_column: str,
    series_values: Sequence[float],
    name_format: str,
) -> list[Plot]:
    """Return a band and a line for each predictor and each of `series_values` that `table` has."""
    data = []
    for panel, predictor in enumerate(table["index"].unique()):
        for series, value in zip(HIGH_CONTRAST_SERIES, series_values, strict=False):
            rows = table[(table["index"] == predictor) & (table[series_column] == value)]
            if rows.empty:
                continue
            mean, standard_error = rows["precision"], rows["precision_se"].fillna(0)
            data += build_band_and_line(
                rows[x_column],
                mean,
                mean - standard_error,
                mean + standard_error,
                name_format.format(value),
                series,
                panel,
            )
    return data


def add_caveat_title(figure: Plot, caveat: str) -> Plot:
    """Return `figure` with `caveat` as its title, so that a saved image includes the warning."""
    if not caveat:
        return figure
    title = {
        "text": caveat,
        "x": 0.5,
        "y": 1,
        "yanchor": "top",
        "pad": {"t": 4},
        "font": {"size": 14},
    }
    margin = figure["layout"]["margin"] | {"t": 46}
    return figure | {"layout": figure["layout"] | {"title": title, "margin": margin}}


def plot_precision_by_alpha(table: pd.DataFrame, fraction: float, alpha: float) -> Plot:
    """Plot precision against α (Fig. 2), with a bold curve for `fraction` and a line at `alpha`.

    Bands are one standard error.
    """
    fractions = list(dict.fromkeys([*PAPER_FRACTIONS, fraction]))
    measured_fractions = set(table["fraction"])
    data = _build_precision_traces(table, "alpha", "fraction", fractions, "f = {:.0%}")
    color_by_fraction = {
        value: SERIES_COLORS[series]
        for value, series in zip(fractions, HIGH_CONTRAST_SERIES, strict=False)
        if value in measured_fractions
    }
    for trace in data[1::2]:  # the lines, which alternate with their bands
        is_selected = trace["name"] == f"f = {fraction:.0%}"
        trace["line"] |= {"width": 3.5, "dash": "solid"} if is_selected else {"width": 1.5}
    for panel, predictor in enumerate(table["index"].unique()):
        curves = [
            select_alpha_curve(table, predictor, value)["precision"] for value in color_by_fraction
        ]
        data.append(
            get_panel_axes(panel)
            | {
                "x": [float(curve.idxmin()) for curve in curves],
                "y": [curve.min() for curve in curves],
                "mode": "markers",
                "marker": {
                    "symbol": "triangle-down",
                    "size": 11,
                    "color": list(color_by_fraction.values()),
                    "line": {"width": 1},
                },
                "name": "Lowest point",
                "showlegend": panel == 0,
                "hovertemplate": "Lowest at α = %{x}: %{y:.3f}<extra></extra>",
            }
        )
    alpha_line = {
        "type": "line",
        "x0": alpha,
        "x1": alpha,
        "y0": 0,
        "y1": 1,
        "line": {"color": GREY, "width": 1},
    }
    shapes = [
        alpha_line | {"xref": x_id, "yref": f"{y_id} domain"}
        for x_id, y_id in (
            get_panel_axes(panel).values() for panel in range(table["index"].nunique())
        )
    ]
    return {
        "data": data,
        "layout": _build_predictor_panels(table, ALPHA_AXIS, PRECISION_AXIS, shapes=shapes),
    }


def plot_precision_by_fraction(table: pd.DataFrame, alphas: Sequence[float]) -> Plot:
    """Plot precision against the deleted fraction (Fig. 4), with a curve for each of `alphas`."""
    data = _build_precision_traces(table, "fraction", "alpha", alphas, "α = {:g}")
    return {
        "data": data,
        "layout": _build_predictor_panels(table, FRACTION_AXIS, PRECISION_AXIS),
    }


def plot_precision_contours(table: pd.DataFrame) -> Plot:
    """Plot precision over α and the deleted fraction (Fig. 5). All panels share one color scale."""
    max_precision = float(table["precision"].max()) or 1.0
    data = []
    for panel, predictor in enumerate(table["index"].unique()):
        grid = table[table["index"] == predictor].pivot(
            index="fraction", columns="alpha", values="precision"
        )
        data.append(
            get_panel_axes(panel)
            | {
                "type": "contour",
                "x": grid.columns.tolist(),
                "y": grid.index.tolist(),
                "z": grid.round(4).to_numpy().tolist(),
                "coloraxis": "coloraxis",
                "contours": {"start": 0, "end": max_precision, "size": max_precision / 20},
                "line": {"width": 0.5},
                "hovertemplate": "α = %{x}, f = %{y}: %{z:.3f}<extra></extra>",
            }
        )
    color_axis = {
        "colorscale": "Cividis",
        "cmin": 0,
        "cmax": max_precision,
        "colorbar": {"title": {"text": "Precision"}, "thickness": 12},
    }
    return {
        "data": data,
        "layout": _build_predictor_panels(table, ALPHA_AXIS, FRACTION_AXIS, coloraxis=color_axis),
    }


def plot_top_composition(table: pd.DataFrame, predictor: str, fraction: float) -> Plot:
    """Plot, against α, which fractions of the top L predictions are hidden, deleted or no links."""
    rows = select_alpha_curve(table, predictor, fraction)
    parts = [
        ("Hidden links found", rows["precision"], CLASS_COLORS[0], ""),
        ("Deleted links found again", rows["refound"], CLASS_COLORS[3], "/"),
        ("Wrong guesses", 1 - rows["precision"] - rows["refound"], GREY + "55", ""),
    ]
    data = [
        {
            "x": rows.index.tolist(),
            "y": fractions.round(4).tolist(),
            "name": name,
            "mode": "lines",
            "stackgroup": "top",
            "line": {"width": 0, "color": color[:7]},
            "fillcolor": color,
            "fillpattern": {"shape": pattern, "bgcolor": color, "fgcolor": "white"},
            "hovertemplate": "α = %{x}: %{y:.1%}",
        }
        for name, fractions, color, pattern in parts
    ]
    yaxis = build_axis("Share of the top L", tickformat=".0%", range=[0, 1])
    return {
        "data": data,
        "layout": build_panel_layout([f"{predictor} at f = {fraction:.0%}"], 1, ALPHA_AXIS, yaxis),
    }


def plot_deletion_by_degree(deletion: DeletionSummary) -> Plot:
    """Plot the fraction of links deleted, by the degrees of their two endpoints (Fig. 3)."""
    small_limit, medium_limit = deletion.degree_limits.tolist()
    ranges = (
        f"≤ {small_limit}",
        f"{small_limit + 1} to {medium_limit}" if medium_limit > small_limit else "none",
        f"> {medium_limit}",
    )
    names = [
        f"{group_name}<br>{degrees}"
        for group_name, degrees in zip(DEGREE_GROUP_NAMES, ranges, strict=True)
    ]
    deleted_fractions = deletion.deleted_counts / np.maximum(deletion.training_counts, 1)
    text = [
        [
            f"<b>{deleted_fractions[row, column]:.0%}</b><br>"
            f"of {deletion.training_counts[row, column]:,}"
            for column in range(3)
        ]
        for row in range(3)
    ]
    heat_map = {
        "type": "heatmap",
        "x": names,
        "y": names,
        "z": deleted_fractions.tolist(),
        "text": text,
        "texttemplate": "%{text}",
        "zmin": 0,
        "zmax": 1,
        "colorscale": [[0, "#FBF1E8"], [1, CLASS_COLORS[3]]],
        "textfont": {"color": "black"},
        "showscale": False,
        "xgap": 3,
        "ygap": 3,
        "hoverinfo": "skip",
    }
    xaxis, yaxis = (
        build_axis(f"Degree of {endpoint} end", showgrid=False) for endpoint in ("one", "the other")
    )
    return {
        "data": [heat_map],
        "layout": build_panel_layout(["Share of links deleted"], 1, xaxis, yaxis),
    }
