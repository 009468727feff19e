"""The figures of the Learn page."""

from collections.abc import Mapping, Sequence

import numpy as np

from ..core.flip import stack_flip_pairs
from ..core.network import Flip, Network
from ..projections.layout import Layout2D
from ..teaching.lessons import GradientStep
from .lines import SERIES_DASHES, to_json_numbers
from .nodes import Plot, build_canvas_layout, build_link_trace, build_node_traces
from .panels import build_axis, build_panel_layout, build_shaded_band
from .style import CLASS_COLORS, GREY, LINK_COLOR, PURPLE, escape_plotly_text
from .views import (
    RED,
    build_marker_trace,
    build_path_trace,
    build_target_trace,
    compute_link_segments,
)

ADDITION_COLOR = "#C2410C"
REMOVAL_COLOR = "#1D6FB8"
ILLEGAL_FLIP_OPACITY = 0.25


def _build_network_traces(network: Network, node_layout: Layout2D) -> list[Plot]:
    """Return the trace of the links, followed by those of the nodes."""
    link_trace = build_link_trace(
        compute_link_segments(node_layout, network.links), color=LINK_COLOR, width=1
    )
    return [link_trace, *build_node_traces(network, node_layout.nodes, node_layout.points)]


def plot_walk(network: Network, node_layout: Layout2D, walk: np.ndarray) -> Plot:
    """Plot the network with `walk` as a numbered path, and a marker on its last node."""
    points_by_step = dict(
        enumerate(node_layout.points[node_layout.nodes.searchsorted(walk)], start=1)
    )
    path_trace = build_path_trace(points_by_step, clearance=1e-9) | {
        "line": {"color": PURPLE, "width": 3}
    }
    end_marker = build_marker_trace(
        network, node_layout, walk[-1:].tolist(), show_names=False, size=17, color=PURPLE
    )
    return {
        "data": [*_build_network_traces(network, node_layout), path_trace, end_marker],
        "layout": build_canvas_layout(node_layout.points),
    }


def plot_nodes(network: Network, node_layout: Layout2D) -> Plot:
    return {
        "data": build_node_traces(network, node_layout.nodes, node_layout.points),
        "layout": build_canvas_layout(node_layout.points),
    }


def plot_example_network(
    network: Network,
    node_layout: Layout2D,
    target: int | None = None,
    flips: Sequence[Flip] = (),
    dropped_flips: Sequence[Flip] = (),
    training_nodes: Sequence[int] = (),
) -> Plot:
    """Plot the network with a star on `target` and rings on `training_nodes`.

    `dropped_flips` are the additions among `flips` that a defence drops.
    """
    removals = [flip for flip in flips if not flip.added]
    additions = [flip for flip in flips if flip.added and flip not in dropped_flips]
    link_trace, *node_traces = _build_network_traces(network.apply_flips(removals), node_layout)
    data = [link_trace]
    for name, group, line in (
        ("Added", additions, {"color": PURPLE}),
        ("Removed", removals, {"color": PURPLE, "dash": "6px,4px"}),
        ("Added, but dropped", dropped_flips, {"color": RED, "dash": "2px,3px"}),
    ):
        if group:
            segments = compute_link_segments(node_layout, stack_flip_pairs(group))
            data.append(build_link_trace(segments, name, width=2.5, **line))
    data += [trace | {"showlegend": not flips} for trace in node_traces]  # or the legend would wrap
    if len(training_nodes):
        ring_trace = build_marker_trace(
            network,
            node_layout,
            training_nodes,
            show_names=False,
            size=21,
            color=GREY,
            symbol="circle-open",
        )
        ring_trace["marker"]["line"] = {"width": 2.5}
        data.append(ring_trace | {"name": "Training dolphin", "showlegend": True})
    if target is not None:
        data.append(build_target_trace(network, node_layout, target))
    return {"data": data, "layout": build_canvas_layout(node_layout.points)}


def plot_gradient_heat_map(gradient_step: GradientStep) -> Plot:
    """Plot the gradient of every pair, with illegal flips dimmed and FGA's choice ringed."""
    names = [escape_plotly_text(name) for name in gradient_step.network.names]
    limit = float(np.abs(gradient_step.matrix).max())
    u, v = gradient_step.top_flips[0].pair
    heat_map = {
        "type": "heatmap",
        "x": names,
        "y": names,
        "hoverongaps": False,
        "zmin": -limit,
        "zmax": limit,
        "colorscale": [[0, REMOVAL_COLOR], [0.5, "rgba(138, 147, 163, 0.12)"], [1, ADDITION_COLOR]],
        "colorbar": {"title": {"text": "ĝ"}, "thickness": 10},
        "hovertemplate": "%{y} – %{x}: %{z:+.3f}<extra></extra>",
    }
    legal_trace, illegal_trace = (
        heat_map
        | {"z": [to_json_numbers(row) for row in np.where(mask, gradient_step.matrix, np.nan)]}
        for mask in (gradient_step.is_legal, ~gradient_step.is_legal)
    )
    illegal_trace |= {"opacity": ILLEGAL_FLIP_OPACITY, "showscale": False, "name": "Illegal"}
    illegal_trace["hovertemplate"] = "%{y} – %{x}: %{z:+.3f}, but not a legal flip<extra></extra>"
    ring_style = {"symbol": "circle-open", "size": 18, "color": PURPLE, "line": {"width": 3}}
    selected_trace = {
        "x": [names[u], names[v]],
        "y": [names[v], names[u]],
        "mode": "markers",
        "marker": ring_style,
        "hoverinfo": "skip",
        "cliponaxis": False,
    }
    node_axis = build_axis(
        "Node", type="category", dtick=3, showgrid=False, range=[-0.5, len(names) - 0.5]
    )
    layout = build_panel_layout(
        [""], 1, node_axis, node_axis, showlegend=False, margin={"l": 4, "r": 4, "t": 10, "b": 4}
    )
    return {"data": [illegal_trace, legal_trace, selected_trace], "layout": layout}


def plot_top_gradients(gradient_step: GradientStep, node_layout: Layout2D, target: int) -> Plot:
    """Plot the best legal flips on the network. A larger gradient has a wider line."""
    flip_traces: list[Plot] = []
    legend_names: set[str] = set()
    for flip in gradient_step.top_flips:
        name = "Add" if flip.added else "Remove"
        style = (
            {"color": ADDITION_COLOR} if flip.added else {"color": REMOVAL_COLOR, "dash": "6px,4px"}
        )
        width = 0.5 + 4 * abs(flip.score / gradient_step.top_flips[0].score) ** 3
        trace = build_link_trace(
            compute_link_segments(node_layout, np.array([flip.pair])), name, width=width, **style
        )
        flip_traces.append(
            trace | {"showlegend": name not in legend_names, "opacity": 0.45 if legend_names else 1}
        )
        legend_names.add(name)
    network = gradient_step.network
    link_trace, *node_traces = _build_network_traces(network, node_layout)
    endpoints = [node for node in gradient_step.top_flips[0].pair if node != target]
    ring_trace = build_marker_trace(
        network,
        node_layout,
        endpoints,
        show_names=True,
        size=18,
        color=PURPLE,
        symbol="circle-open",
    )
    data = [
        link_trace,
        *flip_traces,
        *node_traces,
        ring_trace,
        build_target_trace(network, node_layout, target),
    ]
    return {"data": data, "layout": build_canvas_layout(node_layout.points)}


def plot_confidence_curves(
    title: str, groups: Mapping[str, Sequence[np.ndarray]], x_title: str
) -> Plot:
    """Plot probabilities by step. The curves of each of `groups` share a color and a dash."""
    data = [
        {
            "y": to_json_numbers(curve),
            "name": name,
            "legendgroup": name,
            "showlegend": curve_index == 0,
            "mode": "lines",
            "line": {
                "color": CLASS_COLORS[series],
                "dash": SERIES_DASHES[series],
                "width": 3.5 if len(curves) == 1 else 2,
            },
            "hovertemplate": "Step %{x}: %{y:.0%}",
        }
        for series, (name, curves) in enumerate(groups.items())
        for curve_index, curve in enumerate(curves)
    ]
    yaxis = build_axis("Confidence in the true group", tickformat=".0%", range=[0, 1.03])
    fooled_band = build_shaded_band(0, 0.5, "fooled", "bottom left", GREY + "22")
    layout = build_panel_layout(
        [escape_plotly_text(title)], 1, build_axis(x_title), yaxis, shapes=[fooled_band]
    )
    return {"data": data, "layout": layout}
