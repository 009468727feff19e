"""Traces and layouts for drawing nodes and links, as plain dicts: Plotly's validation is slow."""

from math import lcm
from typing import Any

import numpy as np

from ..core.network import Network
from .style import CLASS_COLORS, CLASS_SYMBOLS, GRID_COLOR, escape_plotly_text, get_class_marker

Plot = dict[str, Any]  # a Plotly trace or figure

MAX_LEGEND_CLASSES = 24
# Beyond this number of classes the markers repeat, and classes with equal markers share a trace.
MARKER_STYLE_COUNT = lcm(len(CLASS_COLORS), len(CLASS_SYMBOLS))
AXIS_STYLE = {"gridcolor": GRID_COLOR, "zeroline": False, "automargin": True}
LEGEND_STYLE = {"orientation": "h", "y": 0, "traceorder": "normal"}
LEGEND_BELOW_AXES = {"yref": "container", "yanchor": "bottom"}


def round_coordinates(values: np.ndarray) -> list[Any]:
    return np.round(values.astype(np.float64), 3).tolist()


def compute_node_size(node_count: int) -> float:
    """Return the marker diameter in pixels, which shrinks as `node_count` grows."""
    return float(np.clip(round(100 / np.sqrt(node_count + 1)), 4, 11))


def build_node_traces(
    network: Network, nodes: np.ndarray, points: np.ndarray, **marker: Any
) -> list[Plot]:
    """Return a scatter trace for each class, with `nodes` at `points` (a row for each).

    The list of traces depends only on `network`, so it is the same for any `nodes`.
    """
    labels = np.full(network.n_nodes, -1) if network.labels is None else network.labels
    style_indices = np.where(labels < 0, -1, labels % MARKER_STYLE_COUNT)
    marker.setdefault("size", compute_node_size(len(nodes)))
    # The last is label -1.
    class_names = [
        *map(escape_plotly_text, network.class_names),
        "No class",
    ]
    traces = []
    for label in np.unique(style_indices).tolist():
        is_member = style_indices[nodes] == label
        name = class_names[label]
        hover_name = name if len(class_names) <= MARKER_STYLE_COUNT else ""
        traces.append(
            {
                "type": "scatter",
                "mode": "markers",
                "name": name,
                "showlegend": 0 < len(network.class_names) <= MAX_LEGEND_CLASSES,
                "legendgroup": str(label),
                "x": round_coordinates(points[is_member, 0]),
                "y": round_coordinates(points[is_member, 1]),
                "customdata": nodes[is_member].tolist(),
                "text": [
                    escape_plotly_text(network.names[node]) for node in nodes[is_member].tolist()
                ],
                "hovertemplate": f"%{{text}}<extra>{hover_name}</extra>",
                "marker": get_class_marker(label) | marker,
            }
        )
    return traces


def build_link_trace(segments: np.ndarray, name: str = "", **line: Any) -> Plot:
    """Return one trace of straight lines. `segments` is indexed by [link, endpoint, coordinate]."""
    x, y = (
        [
            value
            for endpoints in round_coordinates(segments[:, :, axis])
            for value in (*endpoints, None)
        ]
        for axis in (0, 1)
    )
    return {
        "type": "scatter",
        "mode": "lines",
        "x": x or [None],  # an empty trace would vanish from the legend
        "y": y or [None],
        "line": line,
        "name": name,
        "showlegend": bool(name),
        "hoverinfo": "skip",
    }


def compute_bounds(points: np.ndarray) -> np.ndarray:
    """Return the lower and the upper corner of the bounding box of `points`, as two rows."""
    return np.array([points.min(axis=0), points.max(axis=0)]) if len(points) else np.zeros((2, 2))


def build_canvas_layout(points: np.ndarray, **layout: Any) -> Plot:
    """Return a Plotly layout with hidden axes whose ranges contain `points`."""
    low, high = compute_bounds(points)
    margin = 0.07 * (high - low) + 1e-3
    xaxis, yaxis = (
        {"visible": False, "range": round_coordinates(limits)}
        for limits in np.column_stack([low - margin, high + margin])
    )
    return {
        "xaxis": xaxis,
        "yaxis": yaxis,
        "margin": {"l": 4, "r": 4, "t": 20, "b": 4},
        "hovermode": "closest",
        "legend": LEGEND_STYLE | {"yanchor": "top", "itemsizing": "constant"},
    } | layout
