"""The figures of a dataset's preview: the network, its degrees and its class sizes."""

import numpy as np

from ..core.network import Network
from ..projections.layout import Layout2D
from .nodes import AXIS_STYLE, Plot, build_canvas_layout, build_link_trace, build_node_traces
from .style import GREY, LINK_COLOR, escape_plotly_text, get_class_marker, wrap_plotly_text
from .views import compute_link_segments

MAX_LINKS_DRAWN = 3000
MAX_BARS = 24
MAX_LABELED_BARS = 8
MAX_LINEAR_DEGREE = 40  # above this the axes are logarithmic, or hubs would dominate the range
MARGIN = {"l": 4, "r": 4, "t": 4, "b": 4}


def plot_network_preview(network: Network, node_layout: Layout2D) -> tuple[Plot, int]:
    """Return the figure, and the number of links in it, which is at most `MAX_LINKS_DRAWN`."""
    segments = compute_link_segments(node_layout, network.links)
    if len(segments) > MAX_LINKS_DRAWN:
        segments = np.random.default_rng(0).choice(segments, MAX_LINKS_DRAWN, replace=False)
    link_trace = build_link_trace(
        segments, color=LINK_COLOR, width=1 if len(segments) < 1000 else 0.5
    )
    node_traces = build_node_traces(network, node_layout.nodes, node_layout.points)
    show_legend = len(network.class_names) <= 12  # a longer one leaves too little space
    layout = build_canvas_layout(node_layout.points, showlegend=show_legend)
    return {"data": [link_trace, *node_traces], "layout": layout}, len(segments)


def plot_degree_distribution(network: Network) -> Plot:
    degrees, counts = np.unique(network.degrees, return_counts=True)
    trace = {
        "type": "bar",
        "x": degrees.tolist(),
        "y": counts.tolist(),
        "marker": {"color": GREY, "size": 5},
        "hovertemplate": "%{y:,} nodes with %{x:,} links<extra></extra>",
    }
    xaxis = _build_preview_axis("Links of a node", showgrid=False)
    yaxis = _build_preview_axis("Nodes")
    if degrees[-1] > MAX_LINEAR_DEGREE:
        trace |= {"type": "scatter", "mode": "markers"}
        xaxis, yaxis = (axis | {"type": "log", "dtick": 1} for axis in (xaxis, yaxis))
    return {"data": [trace], "layout": {"xaxis": xaxis, "yaxis": yaxis, "margin": MARGIN}}


def plot_class_sizes(network: Network) -> Plot:
    """Plot a bar for each of the `MAX_BARS` largest classes."""
    assert network.labels is not None
    labels, sizes = np.unique(network.labels[network.labels >= 0], return_counts=True)
    order = np.argsort(-sizes, kind="stable")[:MAX_BARS]
    plotted_labels = labels[order].tolist()
    trace = {
        "type": "bar",
        "orientation": "h",
        "x": sizes[order].tolist(),
        "hovertext": [escape_plotly_text(network.class_names[label]) for label in plotted_labels],
        "hovertemplate": "%{hovertext}: %{x:,} nodes<extra></extra>",
        "texttemplate": "%{x:,}" if len(plotted_labels) <= MAX_LABELED_BARS else "",
        "textposition": "outside",
        "cliponaxis": False,
        "marker": {"color": [get_class_marker(label)["color"] for label in plotted_labels]},
    }
    ticks = {
        "tickvals": list(range(len(plotted_labels))),
        "ticktext": [wrap_plotly_text(network.class_names[label], 24) for label in plotted_labels],
        "showticklabels": len(plotted_labels) <= MAX_LABELED_BARS,
    }
    xaxis = _build_preview_axis("Nodes", range=[0, 1.3 * int(sizes.max())])
    yaxis = _build_preview_axis(
        "", showgrid=False, autorange="reversed", ticklabelstandoff=4, **ticks
    )
    return {"data": [trace], "layout": {"xaxis": xaxis, "yaxis": yaxis, "margin": MARGIN}}


def _build_preview_axis(title: str, **style: object) -> Plot:
    return AXIS_STYLE | {"title": {"text": title, "standoff": 8, "font": {"size": 13}}} | style
