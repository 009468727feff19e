"""The two views of an attack at one step: the network, and the projection of its embedding.

`selected_nodes` holds the inspected node followed by its nearest nodes, or is empty.
"""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from ..core.flip import extract_flips, stack_flip_pairs
from ..core.network import Network
from ..core.perturbation import Perturbation
from ..projections.decision import DECISION
from ..projections.layout import Layout2D
from ..projections.neighbors import NEAREST_NODE_COUNT
from ..projections.projection import MAX_PROJECTED_NODES
from ..scenes.messages import format_class_name
from ..scenes.scene import Scene
from ..scenes.step import Frame
from .nodes import (
    AXIS_STYLE,
    LEGEND_BELOW_AXES,
    Plot,
    build_canvas_layout,
    build_link_trace,
    build_node_traces,
    compute_bounds,
    round_coordinates,
)
from .panels import build_axis
from .style import GREY, LINK_COLOR, PURPLE, get_class_marker, wrap_plotly_text

NAME_WIDTH = 24
RED = "#E0245E"
CROSS_MARKER = {"symbol": "x-thin", "size": 8, "line": {"color": RED, "width": 2}}


def compute_link_segments(node_layout: Layout2D, links: np.ndarray) -> np.ndarray:
    """Return the endpoints' coordinates for each of `links` whose nodes both have a position."""
    has_positions = np.isin(links, node_layout.nodes).all(axis=1)
    return node_layout.points[node_layout.nodes.searchsorted(links[has_positions])]


def build_flip_traces(perturbations: Sequence[Perturbation], node_layout: Layout2D) -> list[Plot]:
    """Return traces with added links solid and removed links dashed. The latest flip is bold."""
    traces = []
    for is_latest, group in (False, perturbations[:-1]), (True, perturbations[-1:]):
        flips = extract_flips(group)
        for is_added, name in (True, "Added"), (False, "Removed"):
            pairs = stack_flip_pairs(flip for flip in flips if flip.added == is_added)
            line = {"width": 4 if is_latest else 1.8, "dash": "solid" if is_added else "6px,4px"}
            traces.append(
                build_link_trace(
                    compute_link_segments(node_layout, pairs),
                    "" if is_latest else name,
                    color=PURPLE,
                    **line,
                )
            )
    return traces


def build_marker_trace(
    network: Network,
    node_layout: Layout2D,
    nodes: Sequence[int],
    show_names: bool,
    **marker: object,
) -> Plot:
    """Return a trace with a marker on each of `nodes` that has a position."""
    visible_nodes = np.intersect1d(nodes, node_layout.nodes).astype(int)
    x, y = node_layout.points[node_layout.nodes.searchsorted(visible_nodes)].T
    # Plotly's animation keeps the old points of an emptied trace, so one invisible point remains.
    return {
        "type": "scatter",
        "mode": "markers+text" if show_names else "markers",
        "x": round_coordinates(x) or [0],
        "y": round_coordinates(y) or [0],
        "ids": list(map(str, visible_nodes)) or ["nobody"],
        "customdata": visible_nodes.tolist() or [None],
        "text": [wrap_plotly_text(network.names[node], NAME_WIDTH) for node in visible_nodes]
        or [" "],
        "textposition": "top center",
        "textfont": {"size": 14, "weight": "bold", "shadow": "auto"},
        "hoverinfo": "text" if len(visible_nodes) else "skip",
        "marker": marker | {"opacity": min(1, len(visible_nodes))},
        "showlegend": False,
        "cliponaxis": False,
    }


def build_target_trace(network: Network, node_layout: Layout2D, target: int) -> Plot:
    star_style = {
        "symbol": "star",
        "size": 22,
        "color": PURPLE,
        "line": {"width": 1, "color": "white"},
    }
    return build_marker_trace(network, node_layout, [target], show_names=True, **star_style) | {
        "meta": "target"
    }


def _build_highlight_traces(
    scene: Scene, node_layout: Layout2D, step: int, selected_nodes: Sequence[int]
) -> list[Plot]:
    """Return markers for the latest perturbation's nodes, `selected_nodes` and the target."""
    network = scene.network
    latest = scene.trace.flips[:step][-1:]  # empty at step 0
    perturbed_nodes = sorted(
        node for perturbation in latest for node in perturbation.nodes if node != scene.target
    )
    ring_style = {"symbol": "circle-open", "line": {"width": 2}}
    perturbed_trace = build_marker_trace(
        network, node_layout, perturbed_nodes, show_names=True, size=17, color=PURPLE, **ring_style
    )
    target_trace = build_target_trace(network, node_layout, scene.target)

    # The names point away from each other, so that they cannot overlap.
    target_y = target_trace["y"][0]
    is_target_lowest = bool(perturbed_nodes) and target_y <= min(perturbed_trace["y"])
    _set_text_positions(perturbed_trace, node_layout, [y < target_y for y in perturbed_trace["y"]])
    _set_text_positions(target_trace, node_layout, [is_target_lowest])

    box_style = {"symbol": "square-open", "color": RED}
    nearest_trace = build_marker_trace(
        network,
        node_layout,
        selected_nodes[1:],
        show_names=False,
        size=15,
        line={"width": 1.2},
        **box_style,
    )
    inspected_trace = build_marker_trace(
        network,
        node_layout,
        selected_nodes[:1],
        show_names=True,
        size=24,
        line={"width": 3},
        **box_style,
    )
    return [perturbed_trace, nearest_trace, inspected_trace, target_trace]


def _set_text_positions(trace: Plot, node_layout: Layout2D, is_below: Sequence[bool]) -> None:
    """Position each name of `trace` below or above its point, and inside the figure."""
    low, high = compute_bounds(node_layout.points)
    points = np.column_stack([trace["x"], trace["y"]])
    relative_points = (points - low) / np.maximum(high - low, 1e-9)
    trace["textposition"] = list(
        map(_select_text_position, trace["text"], relative_points, is_below, strict=True)
    )


def _select_text_position(name: str, relative_point: np.ndarray, is_below: bool) -> str:
    """Return a Plotly text position for `name` that keeps it inside the figure.

    `relative_point` is (0, 0) at the bottom left of the figure, and (1, 1) at the top right.
    """
    x, y = relative_point
    would_overflow = y < 0.1 if is_below else (y > 0.9 and "<br>" in name)
    if would_overflow:
        return "middle right" if x < 0.6 else "middle left"
    vertical = "bottom" if is_below else "top"
    half_width = 0.008 * min(len(name), NAME_WIDTH)
    if x < half_width:
        return f"{vertical} right"
    if x > 1 - half_width:
        return f"{vertical} left"
    return f"{vertical} center"


def plot_network_view(
    scene: Scene,
    node_layout: Layout2D,
    step: int,
    dropped_links: np.ndarray | None,
    selected_nodes: Sequence[int] = (),
) -> Plot:
    """Plot the network at `step`, with its flips and the target highlighted.

    `dropped_links` are those that the defence removes, or None while they are being computed.
    """
    network = scene.network
    perturbations = scene.trace.flips[:step]
    remaining = network.apply_flips(flip for flip in extract_flips(perturbations) if not flip.added)
    dropped_links = np.empty((0, 2), int) if dropped_links is None else dropped_links
    links = (
        remaining.find_links_not_in(remaining.with_links(dropped_links))
        if len(dropped_links)
        else remaining.links
    )
    node_traces = build_node_traces(network, node_layout.nodes, node_layout.points)
    data = [
        build_link_trace(compute_link_segments(node_layout, links), color=LINK_COLOR, width=1),
        *build_flip_traces(perturbations, node_layout),
    ]
    if scene.defence:
        data += _build_dropped_link_traces(compute_link_segments(node_layout, dropped_links))
    # The projection has the legend.
    data += [trace | {"showlegend": False} for trace in node_traces]
    data += _build_highlight_traces(scene, node_layout, step, selected_nodes)
    return {"data": data, "layout": build_canvas_layout(node_layout.points)}


def _build_dropped_link_traces(segments: np.ndarray) -> list[Plot]:
    """Return dotted lines for `segments`, and a cross at the midpoint of each."""
    x, y = map(round_coordinates, segments.mean(axis=1).T)
    crosses = {"mode": "markers", "x": x or [None], "y": y or [None], "marker": CROSS_MARKER}
    metadata = {
        "name": "Dropped by the defence",
        "hoverinfo": "skip",
        "customdata": [None] * len(x),
    }
    return [build_link_trace(segments, color=RED, width=1, dash="2px,3px"), crosses | metadata]


def plot_projection_view(
    scene: Scene, frames: Sequence[Frame | None], selected_nodes: Sequence[int] = ()
) -> Plot:
    """Plot the last of `frames`, with the target's path through the earlier ones.

    `frames` is indexed by step, with None for an earlier frame that is not available.
    """
    assert frames[-1] is not None
    network = scene.network
    node_layout = frames[-1].layout
    layout_by_step = {step: frame.layout for step, frame in enumerate(frames) if frame}
    target_points = {}
    for step, step_layout in layout_by_step.items():
        point = step_layout.get_point(scene.target)
        if point is not None:
            target_points[step] = point
    layout = (
        _build_decision_axes(scene)
        if scene.projection == DECISION
        else _build_stable_axes(layout_by_step.values())
    )
    diagonal = np.hypot(*(np.ptp(layout[axis]["range"]) for axis in ("xaxis", "yaxis")))
    is_other = node_layout.nodes != scene.target
    node_traces = build_node_traces(
        network, node_layout.nodes[is_other], node_layout.points[is_other]
    )
    if network.n_nodes > MAX_PROJECTED_NODES:
        # The sampled nodes differ between steps. Without ids, Plotly redraws and does not animate.
        node_traces = [
            trace | {"ids": list(map(str, trace["customdata"]))} for trace in node_traces
        ]
    data = [
        *([_build_boundary_trace()] if scene.projection == DECISION else []),
        *_build_nearest_node_traces(network, scene.target, frames[-1]),
        *node_traces,
        build_path_trace(target_points, clearance=0.03 * diagonal),
        *_build_highlight_traces(scene, node_layout, len(frames) - 1, selected_nodes),
    ]
    return {"data": data, "layout": layout}


def _build_stable_axes(node_layouts: Iterable[Layout2D]) -> Plot:
    """Return axes that fit the first of `node_layouts`, widened if a later one exceeds them."""
    bounds, *later_bounds = (compute_bounds(node_layout.points) for node_layout in node_layouts)
    for corners in later_bounds:
        tolerance = 0.05 * np.ptp(bounds, axis=0)
        if (corners[0] < bounds[0] - tolerance).any() or (corners[1] > bounds[1] + tolerance).any():
            bounds = compute_bounds(np.vstack([bounds, corners]))
    return build_canvas_layout(bounds)


def _build_decision_axes(scene: Scene) -> Plot:
    class_name = wrap_plotly_text(format_class_name(scene.network, scene.label), 50)
    percent_axis = AXIS_STYLE | {"tickformat": ".0%", "dtick": 0.25, "range": [-0.08, 1.1]}
    layout = build_canvas_layout(np.eye(2))
    layout["legend"] |= LEGEND_BELOW_AXES
    return layout | {
        "xaxis": percent_axis | build_axis(f"Score for {class_name}", standoff=4),
        "yaxis": percent_axis | build_axis("Best other score", standoff=4),
    }


def _build_boundary_trace() -> Plot:
    """Return the diagonal of the decision view, above which another class has the best score."""
    line = build_link_trace(np.array([[[0, 0], [0.9, 0.9]]]), color=GREY, width=2, dash="8px,5px")
    text = ["", "The boundary", ""]
    return line | {"mode": "lines+text", "text": text, "textposition": "top center"}


def _build_nearest_node_traces(network: Network, target: int, frame: Frame) -> list[Plot]:
    """Return a line from `target` to each of its nearest nodes, in that node's class color."""
    # An animation needs the same number of traces in each frame, so zero-length lines pad the list.
    padded_nodes = [*frame.nearest_nodes, *[target] * NEAREST_NODE_COUNT]
    traces = []
    for node in padded_nodes[:NEAREST_NODE_COUNT]:
        color = get_class_marker(network.require_labels()[node])["color"]
        segments = compute_link_segments(frame.layout, np.array([[target, node]]))
        line = build_link_trace(segments, color=color, width=1.5)
        traces.append(line | {"opacity": 0.75, "meta": "thread"})
    return traces


def build_path_trace(points_by_step: Mapping[int, np.ndarray], clearance: float) -> Plot:
    """Return a path with the step number at each point.

    A number is omitted within the distance `clearance` of another, or of the path's end.
    """
    points = np.array(list(points_by_step.values())).reshape(-1, 2)
    occupied_points = [points[-1]] if len(points) else []
    text = []
    for step, point in points_by_step.items():
        is_clear = all(np.linalg.norm(point - other) > clearance for other in occupied_points)
        text.append(str(step) if is_clear else " ")
        if is_clear:
            occupied_points.append(point)
    return {
        "type": "scatter",
        "mode": "lines+markers+text",
        "x": round_coordinates(points[:, 0]),
        "y": round_coordinates(points[:, 1]),
        "ids": list(map(str, points_by_step)),
        "text": text,
        "textfont": {"color": "white", "size": 11, "weight": "bold"},
        "marker": {
            "color": PURPLE,
            "size": [17 if label.strip() else 5 for label in text],
            "opacity": 0.9,
        },
        "line": {"color": PURPLE, "width": 1.5, "dash": "dot", "simplify": False},
        "hoverinfo": "skip",
        "showlegend": False,
    }
