"""The figure of the network in a challenge."""

from collections.abc import Sequence

import numpy as np

from ..core.network import Flip
from ..models.splits import split_nodes
from ..projections.layout import Layout2D
from ..scenes.scene import Scene
from ..teaching.challenge import Challenge
from ..traces.trace import Trace
from .nodes import MAX_LEGEND_CLASSES, Plot, build_link_trace
from .style import GREY
from .views import build_marker_trace, compute_link_segments, plot_network_view


def plot_challenge(
    challenge: Challenge,
    flips: tuple[Flip, ...],
    node_layout: Layout2D,
    dropped_links: np.ndarray | None,
    selected_nodes: Sequence[int],
) -> Plot:
    """Plot the network view, with a legend, bold links at the target and ringed training nodes."""
    network, target = challenge.network, challenge.target
    scene = Scene(Trace(network, flips, "hand", target), "gcn", defence=challenge.defence)
    figure = plot_network_view(scene, node_layout, len(flips), dropped_links, selected_nodes)
    link_trace, *other_traces = figure["data"]
    for trace in other_traces:
        if "legendgroup" in trace:
            trace["showlegend"] = len(network.class_names) <= MAX_LEGEND_CLASSES
    original_neighbors = network.apply_flips(
        flip for flip in flips if not flip.added
    ).get_neighbors(target)
    incident_segments = compute_link_segments(
        node_layout, np.column_stack([original_neighbors, np.full_like(original_neighbors, target)])
    )
    training_nodes = split_nodes(network, challenge.seed).train.tolist()
    ring_style = {"symbol": "circle-open", "size": 20, "color": GREY, "line": {"width": 2}}
    ring_trace = build_marker_trace(
        network, node_layout, training_nodes, show_names=False, **ring_style
    )
    ring_trace |= {
        "name": "The classifier was told its class",
        "showlegend": True,
        "hoverinfo": "skip",
    }
    ring_trace["legendrank"] = 1001  # last, since Plotly's default is 1000
    # A click on the legend would hide nodes that the player needs.
    figure["layout"]["legend"] |= {"itemclick": False, "itemdoubleclick": False}
    incident_trace = build_link_trace(incident_segments, color=GREY, width=2)
    return figure | {"data": [link_trace, incident_trace, ring_trace, *other_traces]}
