"""Line traces with an uncertainty band. Series differ by dash as well as by color."""

from collections.abc import Iterable

import numpy as np

from .nodes import Plot
from .panels import get_panel_axes
from .style import CLASS_COLORS

# Reordered so that the first six series include only one blue.
SERIES_COLORS = tuple(CLASS_COLORS[index] for index in (0, 1, 2, 3, 5, 7, 4, 9, 10, 11))
SERIES_DASHES = ("solid", "7px,4px", "2px,3px", "8px,3px,2px,3px", "13px,3px", "4px,2px,4px,6px")


def to_json_numbers(values: Iterable[float]) -> list[float | None]:
    """Return `values` rounded to five decimals, with None for NaN."""
    return [None if np.isnan(value) else round(float(value), 5) for value in values]


def build_band_and_line(
    x: Iterable[float],
    y: Iterable[float],
    low: Iterable[float],
    high: Iterable[float],
    name: str,
    series_index: int,
    panel_index: int = 0,
    band_opacity: float = 0.2,
) -> list[Plot]:
    """Return two traces: a filled band from `low` to `high`, and a line through `y`.

    `series_index` selects the color and the dash. Only the first panel adds to the legend.
    """
    color = SERIES_COLORS[series_index % len(SERIES_COLORS)]
    x_values = to_json_numbers(x)
    common = get_panel_axes(panel_index) | {"legendgroup": name, "name": name, "mode": "lines"}
    band = {
        "x": x_values + x_values[::-1],
        "y": to_json_numbers(high) + to_json_numbers(low)[::-1],
        "fill": "toself",
        "fillcolor": color,
        "opacity": band_opacity,
        "line": {"width": 0},
        "hoverinfo": "skip",
        "showlegend": False,
    }
    line = {"color": color, "width": 2.2, "dash": SERIES_DASHES[series_index % len(SERIES_DASHES)]}
    return [
        common | band,
        common
        | {"x": x_values, "y": to_json_numbers(y), "line": line, "showlegend": panel_index == 0},
    ]
