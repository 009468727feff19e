"""The figures of link hiding: deleted and secret links, and the secrets' ranks by step."""

from collections.abc import Sequence

import numpy as np

from ..core.network import Network
from ..projections.layout import Layout2D
from .lines import SERIES_DASHES
from .nodes import Plot, build_canvas_layout, build_link_trace, build_node_traces
from .panels import build_axis, build_panel_layout, build_shaded_band
from .style import CLASS_COLORS, GREY, LINK_COLOR, PURPLE, wrap_plotly_text
from .views import build_marker_trace, compute_link_segments

MAX_LINKS_DRAWN = 6000
MARGIN = {"l": 10, "r": 10, "t": 10, "b": 10}


def plot_deleted_links(
    network: Network,
    node_layout: Layout2D,
    kept_links: np.ndarray,
    deleted_links: np.ndarray,
    secret_links: np.ndarray | None = None,
    decoy_links: np.ndarray | None = None,
) -> Plot:
    """Plot the network with each kind of link in its own style. A link is a row of two nodes.

    The kept and deleted links are thinned to about `MAX_LINKS_DRAWN` in all.
    """
    kept_segments = compute_link_segments(node_layout, kept_links)
    deleted_segments = compute_link_segments(node_layout, deleted_links)
    stride = (len(kept_segments) + len(deleted_segments)) // MAX_LINKS_DRAWN + 1
    width = 2.5 if secret_links is not None else 0.8
    data = [
        build_link_trace(
            kept_segments[::stride], "Kept", color=LINK_COLOR, width=0.5 * width + 0.1
        ),
        build_link_trace(
            deleted_segments[::stride],
            "Deleted",
            color=CLASS_COLORS[3],
            width=width,
            dash="4px,2px",
        ),
        *(
            trace | {"showlegend": False}
            for trace in build_node_traces(network, node_layout.nodes, node_layout.points)
        ),
    ]
    if decoy_links is not None and len(decoy_links):
        decoy_trace = build_link_trace(
            compute_link_segments(node_layout, decoy_links),
            "Decoy",
            color=CLASS_COLORS[2],
            width=width,
            dash="dot",
        )
        data.insert(2, decoy_trace)
    if secret_links is not None:
        endpoints = np.unique(secret_links).tolist()
        data.append(
            build_link_trace(
                compute_link_segments(node_layout, secret_links), "Secret", color=PURPLE, width=4
            )
        )
        marker_trace = build_marker_trace(
            network, node_layout, endpoints, show_names=len(endpoints) <= 12, color=PURPLE, size=12
        )
        data.append(marker_trace | _build_node_labels(network, node_layout, endpoints))
    return {"data": data, "layout": build_canvas_layout(node_layout.points)}


def _build_node_labels(network: Network, node_layout: Layout2D, nodes: list[int]) -> Plot:
    """Return the names of `nodes`, positioned away from the figure's edges and from each other."""
    points = node_layout.points[node_layout.nodes.searchsorted(nodes)]
    low = node_layout.points.min(axis=0)
    x_fractions = (points[:, 0] - low[0]) / (np.ptp(node_layout.points[:, 0]) or 1)
    horizontal = np.select([x_fractions < 0.1, x_fractions > 0.9], ["right", "left"], "center")
    vertical = np.where(points[:, 1] < np.median(points[:, 1]), "bottom", "top")
    return {
        "text": [wrap_plotly_text(network.names[node], 20) for node in nodes],
        "textposition": [
            f"{row} {column}" for row, column in zip(vertical, horizontal, strict=True)
        ],
    }


def plot_secret_ranks(
    ranks: np.ndarray, names: Sequence[str], step: int, top_count: int, has_decoys: bool
) -> Plot:
    """Plot each secret's rank up to `step`, with the ranks up to `top_count` shaded.

    `ranks` has a row for each step and a column for each secret.
    """
    data = [
        {
            "x": list(range(step + 1)),
            "y": ranks[: step + 1, index].tolist(),
            "name": wrap_plotly_text(name, 60),
            "mode": "lines+markers",
            "line": {
                "color": CLASS_COLORS[index % len(CLASS_COLORS)],
                "dash": SERIES_DASHES[index % len(SERIES_DASHES)],
            },
            "hovertemplate": "Step %{x}: rank %{y:,.0f}",
        }
        for index, name in enumerate(names)
    ]
    step_axis = build_axis(
        "Links flipped" if has_decoys else "Links deleted",
        range=[-0.3, len(ranks) - 0.7],
        tickformat="d",
    )
    log_range = [float(np.log10(max(ranks.max(), top_count) * 1.5)), -0.15]
    rank_axis = build_axis("Guess number", type="log", range=log_range, dtick=1)
    exposed_band = build_shaded_band(
        0.7, top_count, f"the top {top_count} guesses", "top right", GREY + "33"
    )
    layout = build_panel_layout(
        [""], 1, step_axis, rank_axis, shapes=[exposed_band], showlegend=True, margin=MARGIN
    )
    return {"data": data, "layout": layout}
