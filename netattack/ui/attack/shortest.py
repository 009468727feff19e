"""The tab that searches for the shortest attack on the target."""

import streamlit as st

from ...runtime.jobs import Job
from ...scenes import shortest_search
from ...scenes.manual_attack import MAX_MANUAL_FLIPS, count_fga_flips, describe_fga_result
from ...scenes.messages import format_attacked_model, format_proposed
from ...traces.trace import Trace
from ..background import RESULT_TIMEOUT_SECONDS, BackgroundWork
from ..search_progress import poll_search
from ..text import create_slot, escape_markdown, render_status_text
from .main_view import ShownAttack
from .settings import AttackSettings


def render_shortest_attack(attack: ShownAttack, work: BackgroundWork) -> None:
    scene = attack.scene
    model = scene.attacked_model.model
    gcn = model.get_certifiable_model()
    if scene.defence or gcn is None:
        reason = "it stands behind a defence" if scene.defence else f"it is {model.title}"
        st.info(
            escape_markdown(
                "The shortest attack can be proved only where the attacked model is a GCN with no "
                f"defence. Here {reason}."
            )
        )
        return
    network = scene.network
    target = scene.target
    result, fraction_done = poll_search(
        shortest_search.build_search_jobs(network, target, gcn), work
    )
    with create_slot("searching"):
        if fraction_done < 1:
            st.progress(fraction_done, "Ruling out every shorter attack…")
    if result is None:
        return
    render_status_text(
        shortest_search.describe_shortest_attack(result, network, target), line_count=1
    )
    if not (result.trace and result.trace.flips):
        return
    flip_names = (format_proposed(network, flip, target) for flip in result.trace.flips)
    baseline_flip_count = work.get_result(
        Job(count_fga_flips, network, result.trace.constraints, model, None), RESULT_TIMEOUT_SECONDS
    )
    baseline_text = (
        ""
        if baseline_flip_count is None
        else f" In direct mode, {describe_fga_result(baseline_flip_count)}."
    )
    st.markdown(escape_markdown(f"{'; '.join(flip_names)}.{baseline_text}"))
    if len(result.trace.flips) <= MAX_MANUAL_FLIPS:
        help_text = "They replace the attack in the views above, from step 0."
        st.button(
            "Step through these flips", help=help_text, on_click=_load_flips, args=(result.trace,)
        )
    st.caption(
        f"This holds for the {format_attacked_model(scene)} with its weights fixed, and for the "
        "target's own links. Flips elsewhere, or another or a retrained victim, may take fewer or "
        "more."
    )


def _load_flips(trace: Trace) -> None:
    """Replace the page's attack by the flips of `trace`, at step 0."""
    AttackSettings.apply_changes(
        method="fga",
        mode="direct",
        budget=len(trace.flips),
        attacked=None,
        flips=trace.flips,
        turn=False,
        step=0,
    )
