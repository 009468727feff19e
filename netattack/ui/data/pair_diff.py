"""The "Check an attack" tab: compares a clean network with a copy that another tool attacked."""

from dataclasses import replace
from typing import NamedTuple

import streamlit as st

from ...core.errors import InputError
from ...core.formatting import pluralize
from ...core.network import Network
from ...traces.difference import FLIP_ORDER_NOTE, diff, get_incident_flips, summarize_difference
from ...traces.likely_targets import TargetEstimate, estimate_targets
from ...traces.matching import MatchedNetworks, match_networks
from ...traces.trace import Trace
from .. import session_datasets
from ..controlled_widgets import render_controlled_selectbox
from ..navigation import build_page
from ..text import (
    create_slot,
    escape_markdown,
    render_heading,
    render_html_table,
    render_status_text,
)
from .loading import request_attacked_file
from .settings import DataSettings
from .upload import load_network_file, render_file_row, render_file_uploader, render_split_upload

MAX_TARGET_OPTIONS = 1000
MAX_FLIP_ROWS = 7


class PairDiff(NamedTuple):
    """The flips between two networks, and the targets that those flips suggest."""

    clean: Network  # as uploaded
    attacked: Network  # as uploaded
    matched: MatchedNetworks  # both on the same nodes, which may be only the largest component
    trace: Trace
    target_estimate: TargetEstimate


def render_pair_upload() -> None:
    """Render the uploaders for the clean network, the attacked network and the split."""
    render_file_uploader(
        "Clean network", load_network_file, "The network before the attack, with its classes."
    )
    st.caption(escape_markdown(f"Clean: {DataSettings.get_current().network.title}"))
    render_file_uploader(
        "Attacked network",
        request_attacked_file,
        "The same nodes afterwards. Only its links are read.",
    )
    with create_slot("attacked"):
        if attacked := DataSettings.get_current().attacked:
            render_file_row(
                f"Attacked: {attacked.title}",
                "Remove",
                lambda: DataSettings.apply_changes(attacked=None),
            )
        else:
            st.caption("Give the network as another tool left it, to see what the attack did.")
    render_split_upload()


def get_pair_diff(clean: Network, attacked: Network) -> PairDiff | None:
    """Return the difference, which is cached in the session until either network changes.

    If the nodes of `clean` and `attacked` do not match, render a warning and return None.
    """
    pair_diff = st.session_state.get("pair_diff")
    if pair_diff is None or (pair_diff.clean, pair_diff.attacked) != (clean, attacked):
        try:
            matched = match_networks(clean, attacked)
        except InputError as error:
            st.warning(escape_markdown(f"These two do not match. {error}"))
            return None
        trace = diff(matched.clean, matched.attacked)
        pair_diff = PairDiff(clean, attacked, matched, trace, estimate_targets(trace))
    st.session_state["pair_diff"] = pair_diff
    return pair_diff


def render_pair_diff(pair_diff: PairDiff) -> None:
    """Render a summary of the flips, the likely targets, and the flips at the selected target."""
    render_status_text(summarize_difference(pair_diff.trace), line_count=1)
    st.caption(escape_markdown(" ".join([*pair_diff.matched.notes, *pair_diff.attacked.notes])))
    if not pair_diff.trace.flips:
        return
    network = pair_diff.trace.network
    estimate = pair_diff.target_estimate
    candidates = estimate.nodes[:MAX_TARGET_OPTIONS].tolist()
    titles = {
        network.names[node]: _format_target_title(network, node, flip_count)
        for node, flip_count in zip(candidates, estimate.flip_counts.tolist(), strict=False)
    }
    target_name = DataSettings.get_current().target
    if target_name not in titles:
        target_name = next(iter(titles))
    left, right = st.columns(2, gap="medium")
    with left:
        if estimate.is_targeted:
            render_heading(pluralize(len(estimate.nodes), "likely target"))
        else:
            render_heading("No clear target")
        st.markdown(escape_markdown(estimate.reason))
        render_controlled_selectbox(
            "Target",
            titles,
            target_name,
            lambda name: DataSettings.apply_changes(target=name),
            help="Any other node can be chosen on the Attack page.",
        )
        _render_page_buttons(pair_diff, target_name)
        st.caption(FLIP_ORDER_NOTE)
    with right:
        _render_incident_flips(pair_diff.trace, network.get_node_index(target_name))


def _format_target_title(network: Network, node: int, flip_count: int) -> str:
    """Return the name of `node` with `flip_count`, and its index if the name is another number.

    Other tools identify unnamed nodes by index, and taking a component changes the indices.
    """
    name = network.names[node]
    index_note = f"position {node}, " if name.isdecimal() and name != str(node) else ""
    return f"{name} ({index_note}{pluralize(flip_count, 'flip')})"


def _render_incident_flips(trace: Trace, target: int) -> None:
    """Render a table of the first `MAX_FLIP_ROWS` flips that have `target` as an endpoint."""
    network = trace.network
    flips = get_incident_flips(trace, target)

    def get_class_name(node: int) -> str:
        if network.labels is None or network.labels[node] < 0:
            return "unknown"
        return network.class_names[network.labels[node]]

    subtitle = f"of class {get_class_name(target)}"
    if len(flips) > MAX_FLIP_ROWS:
        subtitle += f"; the first {MAX_FLIP_ROWS} of {len(flips):,}"
    render_heading(f"Flips at {network.names[target]}", subtitle)
    rows = []
    for flip in flips[:MAX_FLIP_ROWS]:
        other_endpoint = flip.v if flip.u == target else flip.u
        action = "added" if flip.added else "removed"
        rows.append([action, network.names[other_endpoint], get_class_name(other_endpoint)])
    render_html_table(["Link", "To", "Of class"], rows)


def _render_page_buttons(pair_diff: PairDiff, target_name: str) -> None:
    """Render the buttons that open `pair_diff` on the Attack and Whole network pages."""

    def open_page(page_name: str, **extra_query: str) -> None:
        clean = pair_diff.clean
        if pair_diff.matched.clean is not clean:  # only the largest component matches
            spec = session_datasets.resolve_dataset(clean).spec
            clean = session_datasets.load_from_spec(replace(spec, largest_component=True))
        query = {
            "network": session_datasets.resolve_dataset(clean).name,
            "attacked": session_datasets.resolve_dataset(pair_diff.attacked).name,
        }
        st.switch_page(build_page(page_name), query_params=query | extra_query)

    has_classes = len(pair_diff.matched.clean.class_names) >= 2
    is_targeted = pair_diff.target_estimate.is_targeted
    with st.container(horizontal=True):
        st.button(
            "Step through it",
            type="primary" if is_targeted else "secondary",
            on_click=lambda: open_page("attack", target=target_name),
            disabled=not has_classes,
            help="Follow this target, flip by flip, on the Attack page.",
        )
        st.button(
            "See the whole network",
            type="secondary" if is_targeted else "primary",
            on_click=lambda: open_page("network"),
            disabled=not has_classes,
            help="See what all the flips do to a model's accuracy.",
        )
