"""The preview of the current network: its counts, drawing, charts, notes and downloads."""

from typing import NamedTuple

import numpy as np
import streamlit as st

from ...core.components import label_components
from ...core.network import Network
from ...figures import preview as figures
from ...figures.nodes import Plot
from ...projections.layout import compute_overview_layout
from ..download import render_format_downloads
from ..plot import render_plot
from ..text import escape_markdown, render_heading

DRAWING_HEIGHT = "clamp(300px, 100vh - 24rem, 36vw)"
CHART_HEIGHT = "clamp(130px, 50vh - 13.5rem, 17vw)"


class NetworkPreview(NamedTuple):
    """The parts of the preview that are too slow to compute on each redraw."""

    network: Network
    component_sizes: np.ndarray
    drawing: Plot
    subset_note: str  # which part `drawing` shows; empty if it shows the whole network


def get_preview(network: Network) -> NetworkPreview:
    """Return the preview of `network`, which is cached in the session until the network changes."""
    cached_preview = st.session_state.get("network_preview")
    if cached_preview is not None and cached_preview.network is network:
        return cached_preview
    with st.spinner("Drawing the network", show_time=True):
        layout = compute_overview_layout(network)
        drawing, link_count = figures.plot_network_preview(network, layout)
        component_sizes = np.bincount(label_components(network))
    subset_note = ""
    if (len(layout.nodes), link_count) != (network.n_nodes, network.n_links):
        subset_note = f"{len(layout.nodes):,} nodes, {link_count:,} links near the top hub"
    preview = NetworkPreview(network, component_sizes, drawing, subset_note)
    st.session_state["network_preview"] = preview
    return preview


def render_counts(preview: NetworkPreview) -> None:
    """Render the numbers of nodes, links, classes, features and components."""
    network = preview.network
    component_sizes = preview.component_sizes
    feature_count = 0 if network.features is None else network.features.shape[1]
    metrics = {
        "Nodes": (network.n_nodes, None),
        "Links": (network.n_links, None),
        "Classes": (len(network.class_names), None),
        "Features": (feature_count, "Numbers that describe each node, such as a paper's words."),
        "Components": (
            len(component_sizes),
            f"Parts with no link between them. The largest has {component_sizes.max():,} nodes.",
        ),
    }
    with st.container(horizontal=True, horizontal_alignment="distribute"):
        for label, (count, help_text) in metrics.items():
            st.metric(label, f"{count:,}", help=help_text, width="content")


def render_charts(preview: NetworkPreview) -> None:
    """Render the drawing, the degree distribution and the class sizes."""
    network = preview.network
    left, right = st.columns([3, 2])
    with left:
        render_heading("The network", preview.subset_note)
        label = "A drawing of the network"
        render_plot(
            preview.drawing, "network-picture", label, height=DRAWING_HEIGHT, zoom_key=id(network)
        )
    with right.container(gap="xsmall"):
        render_heading(
            "Degrees", f"mean {network.degrees.mean():,.1f}, top {network.degrees.max():,}"
        )
        figure = figures.plot_degree_distribution(network)
        label = "The number of nodes of each degree"
        render_plot(figure, "degrees", label, height=CHART_HEIGHT, zoom_key=id(network))
        if network.class_names:
            is_truncated = len(network.class_names) > figures.MAX_BARS
            subtitle = f"the largest {figures.MAX_BARS}" if is_truncated else ""
            render_heading("Nodes in each class", subtitle)
            figure = figures.plot_class_sizes(network)
            label = "The number of nodes in each class"
            render_plot(figure, "class-sizes", label, height=CHART_HEIGHT, zoom_key=id(network))


def render_notes(network: Network) -> None:
    if network.notes:
        with st.container(border=True, gap="xsmall", key="notes"):
            render_heading("Notes on this network")
            st.markdown("\n".join(f"- {escape_markdown(note)}" for note in network.notes))


def render_downloads(network: Network) -> None:
    with st.popover("Download", help="Save this network as a file."):
        render_format_downloads(network, width="stretch")
