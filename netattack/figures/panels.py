"""Plotly layouts with a grid of panels, and their axes."""

from collections.abc import Sequence
from math import ceil

from .nodes import AXIS_STYLE, LEGEND_BELOW_AXES, LEGEND_STYLE, Plot


def get_panel_axes(panel_index: int) -> Plot:
    """Return the `xaxis` and `yaxis` keys that assign a trace to the panel at `panel_index`."""
    suffix = panel_index + 1 if panel_index else ""
    return {"xaxis": f"x{suffix}", "yaxis": f"y{suffix}"}


def build_axis(title: str, standoff: int | None = None, **style: object) -> Plot:
    """Return the settings of an axis. `standoff` is the gap before its title, in pixels."""
    title_settings: Plot = {"text": title}
    if standoff:
        title_settings["standoff"] = standoff
    return {"title": title_settings} | style


def build_shaded_band(low: float, high: float, text: str, text_position: str, color: str) -> Plot:
    """Return a labelled rectangle that spans the first panel's width, from y = `low` to `high`."""
    extent = {"xref": "x domain", "x0": 0, "x1": 1, "y0": low, "y1": high, "layer": "below"}
    label = {"text": text, "textposition": text_position}
    return extent | {"type": "rect", "fillcolor": color, "line": {"width": 0}, "label": label}


def build_panel_layout(
    titles: Sequence[str], column_count: int, xaxis: Plot, yaxis: Plot, **layout: object
) -> Plot:
    """Return a layout with a panel for each of `titles`. Only the outer panels get axis titles."""
    grid = {
        "rows": ceil(len(titles) / column_count),
        "columns": column_count,
        "pattern": "independent",
    }
    result: Plot = {
        "grid": grid | {"xgap": 0.2, "ygap": 0.3},
        "annotations": [],
        "margin": {"l": 10, "r": 10, "t": 30, "b": 10},
        "legend": LEGEND_STYLE | LEGEND_BELOW_AXES,
    }
    heading_position = {"x": 0.5, "y": 1, "yanchor": "bottom", "showarrow": False}
    for panel, title in enumerate(titles):
        x_id, y_id = get_panel_axes(panel).values()
        is_bottom = panel + column_count >= len(titles)
        is_leftmost = panel % column_count == 0
        result[f"xaxis{x_id[1:]}"] = (
            AXIS_STYLE | xaxis | ({} if is_bottom else {"title": {"text": ""}})
        )
        result[f"yaxis{y_id[1:]}"] = (
            AXIS_STYLE | yaxis | ({} if is_leftmost else {"title": {"text": ""}})
        )
        heading = {"text": f"<b>{title}</b>", "xref": f"{x_id} domain", "yref": f"{y_id} domain"}
        result["annotations"].append(heading | heading_position)
    return result | layout
