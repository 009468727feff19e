"""The "Keep chosen links secret" section: selects secrets and steps through their hiding."""

from typing import NamedTuple

import numpy as np
import pandas as pd
import streamlit as st

from ...core.network import Flip, Network
from ...figures.secrets import plot_deleted_links, plot_secret_ranks
from ...link_prediction.example_secrets import select_example_secrets
from ...link_prediction.hiding import get_top_count, hide_links
from ...link_prediction.predictors import (
    PAPER_PREDICTOR_NAMES,
    SIMILARITIES,
    estimate_ranking_seconds,
)
from ...link_prediction.publishing import tabulate_changes
from ...link_prediction.report import compute_secret_ranks
from ...link_prediction.summary import find_most_exposed_links
from ...projections.layout import Layout2D, compute_neighborhood_layout
from ...runtime.jobs import Job
from ...scenes.messages import describe_secret_exposure, format_link_name
from ...traces.trace import Trace
from ..background import BackgroundWork
from ..controlled_widgets import control_widget
from ..download import set_file_name_prefix
from ..nodes import render_node_picker
from ..playback import advance_step, is_next_step_due, mount_key_listener, render_playback_controls
from ..plot import render_plot
from ..text import create_slot, render_heading, render_status_text
from . import publishing, report
from .settings import MAX_SECRETS, REPORTS, LinkPrivacySettings, NodePairs

MAX_LINK_OPTIONS = 2000
CONTEXT_NODE_COUNT = 6  # nodes drawn besides the endpoints of the secrets and of the flips
MAX_CHARTED_INDEX_SECONDS = 1  # the limit for ranking all steps with one similarity index
CHART_HEIGHT = "clamp(300px, 100vh - 24rem, 45vw)"


def _format_pair(network: Network, pair: tuple[int, int]) -> str:
    return format_link_name(network, Flip(*pair, added=False))


def _render_secret_pickers(network: Network, secrets: NodePairs, exposed_links: np.ndarray) -> None:
    """Render a multiselect over `exposed_links` and `secrets`, and pickers for any other pair."""

    def set_secrets(pairs: list[tuple[int, int]]) -> None:
        LinkPrivacySettings.apply_changes(secrets=tuple(dict.fromkeys(pairs)))

    st.multiselect(
        "Secret links",
        list(dict.fromkeys([*map(tuple, exposed_links.tolist()), *secrets])),
        list(secrets),
        format_func=lambda pair: _format_pair(network, pair),
        select_all=False,
        help=f"Up to {MAX_SECRETS} relationships to keep private. The easiest to guess come first.",
        **control_widget(f"secrets_{id(network)}", list(secrets), set_secrets),
    )
    network_id, first_endpoint = st.session_state.get("first_secret_endpoint", (None, None))
    if network_id != id(network):
        first_endpoint = None

    def set_first_endpoint(node: int | None) -> None:
        st.session_state["first_secret_endpoint"] = id(network), node

    def set_second_endpoint(node: int) -> None:
        if first_endpoint is None or first_endpoint == node:
            set_first_endpoint(node)
        else:
            set_first_endpoint(None)
            set_secrets([*secrets, (min(first_endpoint, node), max(first_endpoint, node))])

    with st.expander("Add any pair"):
        help_text = "Choose both ends, and the pair joins the secret links."
        render_node_picker(
            "One end", network, first_endpoint, set_first_endpoint, key="secret_u", help=help_text
        )
        render_node_picker(
            "The other end", network, None, set_second_endpoint, key="secret_v", help=help_text
        )


class HidingResult(NamedTuple):
    """A trace of `hide_links`, with what is needed to draw each of its steps."""

    trace: Trace
    indices: tuple[str, ...]  # the paper's similarity indices, and the others that are fast enough
    ranks: np.ndarray  # [step, similarity index, secret]
    layout: Layout2D  # of the nodes around the secrets and the flips


def _compute_hiding_result(
    network: Network, secrets: NodePairs, budget: int, against: tuple[str, ...], decoys: int
) -> HidingResult:
    trace = hide_links(network, secrets, budget=budget, against=against, decoys=decoys)
    steps = range(len(trace.flips) + 1)
    fast_indices = [
        name
        for name, spec in SIMILARITIES.items()
        if len(steps) * estimate_ranking_seconds(network, [spec]) <= MAX_CHARTED_INDEX_SECONDS
    ]
    indices = tuple(dict.fromkeys([*PAPER_PREDICTOR_NAMES, *fast_indices]))
    predictors = [SIMILARITIES[name] for name in indices]
    ranks = np.array(
        [compute_secret_ranks(trace.network_at(step), secrets, predictors) for step in steps]
    )
    endpoints = tuple(np.unique([*secrets, *(flip.pair for flip in trace.link_flips)]).tolist())
    layout = compute_neighborhood_layout(network, endpoints, len(endpoints) + CONTEXT_NODE_COUNT)
    return HidingResult(trace, indices, ranks, layout)


def fetch_hiding_result(
    network: Network,
    secrets: NodePairs,
    budget: int,
    work: BackgroundWork,
    against: tuple[str, ...] = tuple(SIMILARITIES),
    decoys: int = 0,
) -> HidingResult | None:
    """Run `hide_links` in the background. Until it ends, render a progress bar and return None."""
    job = Job(_compute_hiding_result, network, secrets, budget, against, decoys)
    hiding = work.get_result(job, timeout=1)
    with create_slot("hiding"):
        if hiding is None:
            st.progress(0.5, "Choosing the links to delete…")
    return hiding


def render_network(hiding: HidingResult, step: int, height: str) -> None:
    """Render the network at `step`, with its secrets, deleted links and decoys marked."""
    clean = hiding.trace.network
    perturbed = hiding.trace.network_at(step)
    secrets = hiding.trace.secret
    is_subgraph = len(hiding.layout.nodes) < clean.n_nodes
    render_heading("The network", "around the secrets" if is_subgraph else "")
    deleted_links = clean.find_links_not_in(perturbed)
    decoy_links = perturbed.find_links_not_in(clean)
    figure = plot_deleted_links(
        clean, hiding.layout, perturbed.links, deleted_links, np.array(secrets), decoy_links
    )
    render_plot(
        figure, "secret-links", "The network around the secrets", height=height, zoom_key=secrets
    )


def _render_exposure_status(
    hiding: HidingResult, step: int, final_ranks: pd.DataFrame | None
) -> None:
    """Render which secrets are exposed at `step`.

    `final_ranks` holds further predictors' ranks, which apply only at the last step.
    """
    trace = hiding.trace
    ranks_by_predictor = dict(zip(hiding.indices, hiding.ranks[step], strict=True))
    if final_ranks is not None and step == len(trace.flips):
        for name, ranks in final_ranks.groupby("index")["rank"]:
            ranks_by_predictor[str(name)] = ranks.to_numpy()
    top_count = get_top_count(len(trace.secret))
    render_status_text(describe_secret_exposure(trace, ranks_by_predictor, step, top_count))


def render_charts(hiding: HidingResult, step: int, height: str) -> None:
    """Render the network at `step` beside the curve of each secret's best rank."""
    trace = hiding.trace
    left, right = st.columns(2)
    with left:
        render_network(hiding, step, height)
    with right:
        if len(hiding.indices) > len(PAPER_PREDICTOR_NAMES):
            indices_text = f"{len(hiding.indices)} indices"
        else:
            indices_text = ", ".join(hiding.indices)
        heading = f"Each secret's best rank by {indices_text}"
        render_heading(heading, "further down is better hidden")
        secret_titles = [_format_pair(trace.network, pair) for pair in trace.secret]
        best_ranks = hiding.ranks.min(axis=1)
        top_count = get_top_count(len(trace.secret))
        has_decoys = trace.options["decoys"] > 0
        figure = plot_secret_ranks(best_ranks, secret_titles, step, top_count, has_decoys)
        label = "Each secret's rank by step"
        render_plot(figure, "secret-ranks", label, height=height, zoom_key=trace.secret)


def _render_playback(hiding: HidingResult, work: BackgroundWork) -> None:
    """Render the step controls, the charts of the current step, and the report tabs."""
    last_step = len(hiding.trace.flips)

    def get_step() -> int:
        step = LinkPrivacySettings.get_current().step
        return last_step if step is None else min(step, last_step)

    def set_step(step: int) -> None:
        if step != get_step():
            LinkPrivacySettings.apply_changes(step=step)

    advance_step(get_step(), last_step, set_step)
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        render_playback_controls(get_step, last_step, set_step)
    rankings = report.fetch_rankings(hiding.trace, work)
    _render_exposure_status(hiding, get_step(), report.merge_rankings(rankings))
    render_charts(hiding, get_step(), CHART_HEIGHT)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption("This method knows which links are secret. Deleting by degree does not.")
        label = "Secrets and deletions (CSV)"
        changes = tabulate_changes(hiding.trace)
        publishing.render_table_download(label, changes, hiding.trace, "private changes")
    with LinkPrivacySettings.render_tabs("report", REPORTS):
        if LinkPrivacySettings.get_current().report == "ranks":
            report.render_rankings(hiding.trace, rankings)
        elif LinkPrivacySettings.get_current().report == "cost":
            report.render_cost(hiding.trace, hiding.indices, work)
        else:
            publishing.render_network_download(hiding.trace, work)
    if st.session_state.get("playing"):
        work.add_redraw_condition(is_next_step_due)


def render_secrets(settings: LinkPrivacySettings, work: BackgroundWork) -> None:
    """Render the section, with its controls in the sidebar."""
    mount_key_listener()
    network = settings.network
    set_file_name_prefix(network.title, "hide links")
    exposed_links = work.get_result(
        Job(find_most_exposed_links, network, MAX_LINK_OPTIONS), timeout=0.5
    )
    if exposed_links is None:
        st.progress(0, "Finding the links that are easiest to guess…")
        return
    secrets = settings.secrets
    if secrets is None:
        secrets = select_example_secrets(network, exposed_links)
    with st.sidebar:
        _render_secret_pickers(network, secrets, exposed_links)
        st.number_input(
            "Budget",
            help="The most other links to delete.",
            **LinkPrivacySettings.get_input_arguments("budget"),
        )
        with st.expander("More"):
            help_text = "The indices to aim at. Any that you leave out may find the secrets."
            LinkPrivacySettings.render_multiselect(
                "against", "Hide from", {name: name for name in SIMILARITIES}, help_text
            )
            help_text = "False links to add after the deletions. They draw guesses elsewhere."
            st.number_input(
                "Decoy links", help=help_text, **LinkPrivacySettings.get_input_arguments("decoys")
            )
    if not secrets:
        st.info("Choose at least one secret link in the sidebar.")
    elif not settings.against:
        st.info("Choose at least one index to hide from, under More in the sidebar.")
    elif hiding := fetch_hiding_result(
        network, secrets, settings.budget, work, settings.against, settings.decoys
    ):
        _render_playback(hiding, work)
