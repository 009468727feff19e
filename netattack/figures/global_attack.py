"""The figures of an attack on the whole network: accuracy, projection and flip statistics."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..core.network import Network
from ..evaluation.accuracy_curve import AccuracyCurve
from ..evaluation.flip_statistics import FlipStatistics
from ..projections.layout import Layout2D
from ..scenes.messages import format_class_name
from .lines import build_band_and_line, to_json_numbers
from .nodes import (
    Plot,
    build_canvas_layout,
    build_node_traces,
    compute_node_size,
    round_coordinates,
)
from .panels import build_axis, build_panel_layout
from .style import GREY, PURPLE, escape_plotly_text

MIN_ACCURACY_SPAN = 0.05  # below the clean accuracy, so that one node's error looks small
AXIS_PADDING = 0.06  # as a fraction of the span: enough for a marker, but not for another tick


class AccuracySeries(NamedTuple):
    title: str
    color_index: int
    curve: AccuracyCurve


def _compute_accuracy_range(series: Sequence[AccuracySeries]) -> list[float]:
    """Return the range of the accuracy axis. Plotly's would reach 150% around a single point."""
    clean = float(series[0].curve.mean[0])
    highest = max(MIN_ACCURACY_SPAN, *(float(max(line.curve.high)) for line in series))
    lowest = min(float(min(line.curve.low)) for line in series)
    lowest = max(0.0, min(lowest, clean - MIN_ACCURACY_SPAN))
    padding = AXIS_PADDING * (highest - lowest)
    return [lowest - padding, highest + padding]


def plot_accuracy_curves(
    series: Sequence[AccuracySeries],
    n_links: int,
    max_flip_count: int,
    selected_point: tuple[int, float],
    is_partial: bool,
) -> Plot:
    """Plot accuracy against the fraction of links flipped, up to `max_flip_count` flips.

    `selected_point` is the number of flips and the accuracy at the slider, and is ringed.
    """
    clean_accuracy = float(series[0].curve.mean[0])
    max_fraction = max(max_flip_count, 1) / n_links
    baseline = {
        "name": "Clean",
        "x": [0, max_fraction],
        "y": to_json_numbers([clean_accuracy, clean_accuracy]),
        "mode": "lines",
    }
    data: list[Plot] = [baseline | {"line": {"color": GREY, "width": 1.5}, "hoverinfo": "skip"}]
    for title, color_index, (flip_counts, mean, low, high) in series:
        band, line = build_band_and_line(flip_counts / n_links, mean, low, high, title, color_index)
        data += [band, line | {"mode": "lines+markers", "marker": {"size": 5}}]
    ring_style = {"symbol": "circle-open", "size": 15, "color": PURPLE, "line": {"width": 2.5}}
    selected_count, selected_accuracy = selected_point
    data.append(
        {
            "x": to_json_numbers([selected_count / n_links]),
            "y": to_json_numbers([selected_accuracy]),
            "mode": "markers",
            "marker": ring_style,
            "showlegend": False,
            "hoverinfo": "skip",
        }
    )
    xaxis = build_axis(
        "Share of the links flipped" + (" (unfinished)" if is_partial else ""),
        standoff=8,
        tickformat=".1~%",
        range=[-0.03 * max_fraction, 1.04 * max_fraction],
    )
    yaxis = build_axis(
        "Accuracy on test nodes", tickformat=".1~%", range=_compute_accuracy_range(series)
    )
    layout = build_panel_layout([""], 1, xaxis, yaxis)
    layout["margin"]["t"] = 20
    return {"data": data, "layout": layout}


def plot_misclassified_nodes(
    network: Network,
    node_layout: Layout2D,
    misclassified_nodes: np.ndarray,
    predictions: np.ndarray,
) -> Plot:
    """Plot nodes in the colors of their true classes, with rings on `misclassified_nodes`."""
    is_misclassified = np.isin(node_layout.nodes, misclassified_nodes)
    nodes = node_layout.nodes[is_misclassified].tolist()
    x, y = node_layout.points[is_misclassified].T
    size = compute_node_size(len(node_layout.nodes))
    ring_trace = {
        "name": "Newly wrong",
        "mode": "markers",
        "showlegend": True,
        "x": round_coordinates(x) or [None],
        "y": round_coordinates(y) or [None],
        "customdata": nodes,
        "text": [
            escape_plotly_text(
                f"{network.names[node]}, taken for {format_class_name(network, predictions[node])}"
            )
            for node in nodes
        ],
        "hovertemplate": "%{text}<extra>Click to open</extra>",
        "marker": {
            "symbol": "circle-open",
            "size": 1.9 * size,
            "color": PURPLE,
            "line": {"width": 1.2 if size < 6 else 2.2},
        },
    }
    data = [*build_node_traces(network, node_layout.nodes, node_layout.points), ring_trace]
    return {"data": data, "layout": build_canvas_layout(node_layout.points)}


def plot_flip_kinds(statistics: FlipStatistics) -> Plot:
    """Plot three pairs of bars: flips by direction, by endpoints' classes and by training node."""
    counts = {
        "Added": statistics.addition_count,
        "Removed": statistics.flip_count - statistics.addition_count,
        "Between classes": statistics.between_class_count,
        "Within a class": statistics.within_class_count,
        "At a training node": statistics.training_flip_count,
        "Elsewhere": statistics.flip_count - statistics.training_flip_count,
    }
    bar_positions = [0, 1, 2.5, 3.5, 5, 6]
    bars = {
        "type": "bar",
        "orientation": "h",
        "y": bar_positions,
        "x": list(counts.values()),
        "texttemplate": "%{x:,}",
        "textposition": "outside",
        "hoverinfo": "skip",
        "marker": {"color": PURPLE},
    }
    xaxis = build_axis("Flips", standoff=8, range=[0, 1.15 * max(statistics.flip_count, 1)])
    ticks = {"tickvals": bar_positions, "ticktext": list(counts), "ticklabelstandoff": 6}
    yaxis = ticks | {"autorange": "reversed", "showgrid": False}
    return {"data": [bars], "layout": build_panel_layout(["Kinds of flips"], 1, xaxis, yaxis)}


def plot_endpoint_degrees(statistics: FlipStatistics) -> Plot:
    """Plot degree histograms of flipped endpoints and of all nodes, in bins 0, 1, 2–3, 4–7, ..."""
    endpoint_bins, node_bins = (
        np.frexp(degrees)[1] for degrees in (statistics.endpoint_degrees, statistics.degrees)
    )
    bins = range(node_bins.min(), node_bins.max() + 1)
    bin_names = [
        f"{2**exponent // 2}–{2**exponent - 1}" if exponent > 1 else str(exponent)
        for exponent in bins
    ]
    data = [
        {
            "type": "bar",
            "name": name,
            "x": bin_names,
            "y": to_json_numbers(
                np.sum(values == exponent) / max(1, len(values)) for exponent in bins
            ),
            "marker": {"color": color},
        }
        for name, values, color in (
            ("Ends of flips", endpoint_bins, PURPLE),
            ("All nodes", node_bins, GREY),
        )
    ]
    xaxis = build_axis("Links before the attack", standoff=8, type="category")
    yaxis = build_axis("Share", tickformat=".0%")
    return {
        "data": data,
        "layout": build_panel_layout(
            ["Degrees of the ends"], 1, xaxis | {"showgrid": False}, yaxis
        ),
    }
