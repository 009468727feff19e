"""Playing a challenge. Nothing here shows a solution, or sends one to the browser."""

import numpy as np
import streamlit as st

from ...core.errors import InputError
from ...core.formatting import format_percent
from ...figures.challenge import plot_challenge
from ...models.victims import SMALL_NETWORK_NODES
from ...projections.layout import MAX_FULL_LAYOUT_NODES, compute_attack_layout
from ...runtime.file_names import build_file_name
from ...runtime.jobs import Job
from ...scenes.manual_attack import format_hint
from ...scenes.messages import format_applied
from ...teaching import challenge_messages
from ...teaching.challenge import Challenge
from ...teaching.course import COURSE, EXERCISE_TITLES, get_course_index
from ...teaching.grading import serialize_attempt
from ..attack.manual_mode import render_endpoint_pickers
from ..background import RESULT_TIMEOUT_SECONDS, BackgroundWork
from ..download import render_inline_download, set_file_name_prefix
from ..notices import add_notice
from ..plot import render_plot
from ..search_progress import poll_search
from ..text import (
    create_slot,
    escape_markdown,
    render_heading,
    render_html_table,
    render_status_text,
)
from .settings import ChallengeSettings

NETWORK_HEIGHT = "clamp(320px, 100vh - 21rem, 45vw)"


def render_challenge(work: BackgroundWork) -> None:
    """Draw the current challenge: its network, the controls and the state of the attempt."""
    settings = ChallengeSettings.get_current()
    challenge = settings.challenge
    flips = settings.flips
    course_index = get_course_index(challenge)
    set_file_name_prefix(*_get_name_parts(challenge))
    baseline_job = Job(Challenge.count_baseline_flips, challenge)
    baseline_flip_count = work.get_result(baseline_job, 4 * RESULT_TIMEOUT_SECONDS)
    if baseline_flip_count is None:
        st.progress(0.1, "Training the victim. The first time takes longer.")
        st.skeleton(height=420)
        return
    if challenge.is_fooled_by(()):
        message = (
            f"The {challenge.victim_name} is wrong about {challenge.target_name} before any flip, "
            "so there is nothing to play. Choose another challenge above."
        )
        st.info(escape_markdown(message))
        return
    shortest_attack = None
    is_search_done = True
    if challenge.has_par:
        shortest_attack, fraction_done = poll_search(challenge.build_par_search_jobs(), work)
        is_search_done = fraction_done == 1
    prediction_jobs = [
        Job(Challenge.predict_target_proba, challenge, flips[:step])
        for step in range(len(flips) + 1)
    ]
    probabilities = _fetch_result(prediction_jobs[-1], work, 2 * RESULT_TIMEOUT_SECONDS)
    probabilities_by_step = [_fetch_result(job, work) for job in prediction_jobs]
    is_fooled = False
    if probabilities is not None:
        is_fooled = challenge.get_criterion().is_fooled_by_scores(probabilities)

    st.markdown(escape_markdown(challenge_messages.describe_challenge_task(challenge)))
    left, right = st.columns([3, 2], gap="medium")
    dropped_links = None
    if challenge.defence:
        defence_job = Job(Challenge.find_dropped_links, challenge, flips)
        dropped_links = _fetch_result(defence_job, work, RESULT_TIMEOUT_SECONDS)
    with left:
        _render_controls(settings)
        _render_network(settings, dropped_links, work)
    with right:
        if probabilities is None or (is_fooled and not is_search_done):
            status = "Judging…"
        else:
            status = challenge_messages.describe_attempt_status(
                challenge, probabilities, len(flips), shortest_attack, baseline_flip_count
            )
        render_status_text(status)
        if is_search_done:
            baselines = challenge_messages.describe_baselines(shortest_attack, baseline_flip_count)
            st.markdown(escape_markdown(baselines))
        else:
            st.markdown("Finding the par…")
        with create_slot("advice"):
            if (
                is_fooled
                and is_search_done
                and challenge_messages.is_solved(len(flips), shortest_attack, baseline_flip_count)
            ):
                _render_solved_message(course_index)
            elif course_index is not None:
                st.info(escape_markdown(COURSE[course_index].hint))
            if challenge.hints and not is_fooled:
                _render_fga_hint(settings, work)
        _render_flip_table(settings, probabilities_by_step, dropped_links)
        _render_attempt_download(settings)


def _fetch_result[T](job: Job[T], work: BackgroundWork, timeout: float = 0) -> T | None:
    """Return the result of `job`, or None if it takes over `timeout` seconds.

    On a small network a job takes a millisecond, so it runs here and never waits in the queue.
    """
    if ChallengeSettings.get_current().network.n_nodes <= SMALL_NETWORK_NODES:
        return job.get()
    return work.get_result(job, timeout)


def _render_fga_hint(settings: ChallengeSettings, work: BackgroundWork) -> None:
    hint_job = Job(Challenge.suggest_fga_flip, settings.challenge, settings.flips)
    top_flips = _fetch_result(hint_job, work, RESULT_TIMEOUT_SECONDS)
    if top_flips is not None:
        st.markdown(escape_markdown(format_hint(settings.network, settings.target, top_flips)))


def _render_solved_message(course_index: int | None) -> None:
    """Draw the message and, for an exercise of the course, the button to the next one."""
    if course_index is None:
        st.success(escape_markdown("Solved."))
        return
    st.success(escape_markdown(f"Solved. {COURSE[course_index].explanation}"))
    next_index = course_index + 1
    if next_index < len(COURSE):
        st.button(
            f"Next: {EXERCISE_TITLES[next_index]}",
            on_click=ChallengeSettings.select_challenge,
            args=(COURSE[next_index].challenge,),
        )


def _handle_node_selection(node: int) -> None:
    """Flip the link between the first endpoint and `node`, or undo that flip.

    The first endpoint is the target, unless the mode allows indirect flips. Then one selection
    sets it, and selecting the same node again clears it.
    """
    settings = ChallengeSettings.get_current()
    allows_indirect = settings.challenge.constraints.allows_indirect
    first_endpoint = settings.first_end if allows_indirect else settings.target
    if not 0 <= node < settings.network.n_nodes:  # a click on the previous network's chart
        return
    if first_endpoint is None:
        ChallengeSettings.apply_changes(first_end=node)
    elif first_endpoint == node:
        ChallengeSettings.apply_changes(first_end=None)
    else:
        pairs = [flip.pair for flip in settings.flips]
        pair = (min(first_endpoint, node), max(first_endpoint, node))
        pairs = [other for other in pairs if other != pair] if pair in pairs else [*pairs, pair]
        try:
            ChallengeSettings.apply_changes(flips=settings.challenge.build_flips(pairs))
        except InputError as error:
            ChallengeSettings.apply_changes(first_end=None)
            add_notice(str(error))


def _render_controls(settings: ChallengeSettings) -> None:
    def undo_flip() -> None:
        ChallengeSettings.apply_changes(flips=ChallengeSettings.get_current().flips[:-1])

    with st.container(horizontal=True, vertical_alignment="bottom"):
        if not settings.challenge.constraints.allows_indirect:
            render_endpoint_pickers(settings.network, settings.target, None, _handle_node_selection)
        else:
            render_endpoint_pickers(
                settings.network,
                settings.first_end,
                lambda node: ChallengeSettings.apply_changes(first_end=node),
                _handle_node_selection,
            )
        st.button("Undo", icon=":material/undo:", on_click=undo_flip, disabled=not settings.flips)
        st.button(
            "Start again",
            on_click=lambda: ChallengeSettings.apply_changes(flips=()),
            disabled=not settings.flips,
        )


def _render_network(
    settings: ChallengeSettings, dropped_links: np.ndarray | None, work: BackgroundWork
) -> None:
    network = settings.network
    challenge = settings.challenge
    is_full_layout = network.n_nodes <= MAX_FULL_LAYOUT_NODES
    instruction = "a node to flip its link with the star"
    if challenge.constraints.allows_indirect:
        instruction = (
            "two nodes to flip their link" if settings.first_end is None else "the link's other end"
        )
    title = network.title if is_full_layout else f"{network.title}, around the star"
    render_heading(title, f"click {instruction}; the same again takes it back")
    layout_job = Job(
        compute_attack_layout, network, settings.target, () if is_full_layout else settings.flips
    )
    layout = work.get_result(layout_job, 2 * RESULT_TIMEOUT_SECONDS)
    if layout is None:
        st.progress(0, "Laying out the network…")
        return
    selected_nodes = [] if settings.first_end is None else [settings.first_end]
    render_plot(
        plot_challenge(challenge, settings.flips, layout, dropped_links, selected_nodes),
        "board",
        "The network, with the target as a star and your flips in purple",
        height=NETWORK_HEIGHT,
        motion="jump",
        zoom_key=challenge.query_string,
        on_click=_handle_node_selection,
    )


def _render_flip_table(
    settings: ChallengeSettings,
    probabilities_by_step: list[np.ndarray | None],
    dropped_links: np.ndarray | None,
) -> None:
    """Draw each flip, with the probability of the target's class after it."""
    network = settings.network
    label = settings.challenge.get_label()
    dropped_pairs = [] if dropped_links is None else dropped_links.tolist()
    step_names = ["At the start"]
    for flip in settings.flips:
        suffix = ", which the defence drops" if list(flip.pair) in dropped_pairs else ""
        step_names.append(format_applied(network, flip, settings.target) + suffix)
    percentages = [
        "…" if probabilities is None else format_percent(probabilities[label])
        for probabilities in probabilities_by_step
    ]
    rows = [
        (step or "", name, percentage)
        for step, (name, percentage) in enumerate(zip(step_names, percentages, strict=True))
    ]
    render_html_table(["", "Your flips", f"Sure of {network.class_names[label]}"], rows)
    with create_slot("dropped_links"):
        if dropped_links is not None:
            link_count = network.apply_flips(settings.flips).n_links
            st.caption(
                f"In all, the defence drops {len(dropped_links):,} of the {link_count:,} links."
            )


def _get_name_parts(challenge: Challenge) -> tuple[str, str]:
    """Return the network's title, and the challenge's number or else its target, for file names."""
    index = get_course_index(challenge)
    name = challenge.target_name if index is None else index + 1
    return challenge.network.title, f"challenge {name}"


def _render_attempt_download(settings: ChallengeSettings) -> None:
    with st.expander("Hand in"), st.container(horizontal=True, vertical_alignment="bottom"):
        player_name = st.text_input(
            "Your name",
            max_chars=60,
            key="player_name",
            persist_state="session",
            help="It names the file, and goes nowhere else.",
            live="100ms",
        )
        if any(map(str.isalnum, player_name)):
            file_name = build_file_name(".json", player_name, *_get_name_parts(settings.challenge))
            render_inline_download(
                "Download my attempt",
                file_name,
                serialize_attempt(settings.challenge, settings.flips),
            )
