"""The sentence, the two views and the verdict for one attack at one step."""

from dataclasses import dataclass

import streamlit as st

from ...core.errors import InputError
from ...core.formatting import format_duration
from ...figures.views import plot_network_view, plot_projection_view
from ...models.embeddings import EMBEDDINGS
from ...projections.decision import DECISION
from ...runtime.jobs import Job
from ...runtime.progress import Progress
from ...scenes import messages
from ...scenes.flip_effects import FlipEffects
from ...scenes.scene import GENSIM_VICTIM_NAME, Scene
from ...scenes.step_view import (
    Panel,
    Pending,
    StepRequest,
    StepView,
    Unavailable,
    VictimVerdict,
    fetch_step_view,
)
from ..background import BackgroundWork
from ..notices import add_notice
from ..plot import render_plot
from ..text import create_slot, escape_markdown, render_heading, render_status_text
from .settings import AttackSettings

TRACE_TIMEOUT_SECONDS = 1.0
EFFECTS_TIMEOUT_SECONDS = 0.5
MIN_REPORTED_SECONDS = 2  # a shorter wait beside a map is not worth an estimate


@dataclass(frozen=True)
class ShownAttack:
    """An attack whose flips are known, at the step in the page's settings."""

    scene: Scene
    effects: FlipEffects

    @property
    def step(self) -> int:
        return min(AttackSettings.get_current().step, self.scene.last_step)


def fetch_attack(settings: AttackSettings, work: BackgroundWork) -> ShownAttack | None:
    """Return the attack that `settings` describes, or None while its flips are being chosen."""
    trace = work.get_result(settings.get_trace_job(), TRACE_TIMEOUT_SECONDS)
    if trace is None:
        return None
    effects_job = Job(Scene.compute_effects, Scene(trace, "gcn", defence=settings.defence))
    effects = work.get_result(effects_job, EFFECTS_TIMEOUT_SECONDS)
    return None if effects is None else ShownAttack(settings.build_scene(trace), effects)


def fetch_view(
    attack: ShownAttack,
    work: BackgroundWork,
    panels: Panel = Panel.NONE,
    *,
    gensim_key: str | None = None,
    is_map_first: bool = False,
) -> StepView:
    """Return the data from which the current step is drawn, including that of `panels`.

    `gensim_key` is the key given to `render_verdict`, whose button requests a second opinion.
    """
    if gensim_key and st.session_state.get(gensim_key) == attack.scene.get_step(attack.step):
        panels |= Panel.SECOND_OPINION
    inspected_node = AttackSettings.get_current().inspected
    request = StepRequest(
        attack.scene, attack.effects, attack.step, inspected_node, panels, is_map_first
    )
    return fetch_step_view(request, work)


def add_manual_flip(second_endpoint: int) -> None:
    """Flip the link between the settings' `first_end` and `second_endpoint`.

    The flip is appended whatever the current step, so that Undo removes exactly that flip.
    """
    settings = AttackSettings.get_current()
    try:
        flip = settings.constraints.build_flip(
            settings.network, settings.flips, settings.first_end, second_endpoint
        )
    except InputError as error:
        add_notice(str(error))
        return
    AttackSettings.apply_changes(flips=(*settings.flips, flip), step=len(settings.flips) + 1)
    if settings.step < len(settings.flips) < len(AttackSettings.get_current().flips):
        add_notice(
            f"Your flip is step {len(settings.flips) + 1}, after the others. Undo takes flips back."
        )


def _handle_node_click(node: int) -> None:
    settings = AttackSettings.get_current()
    if not 0 <= node < settings.network.n_nodes:  # a click on the previous network's chart
        return
    if settings.click == "inspect":
        AttackSettings.apply_changes(inspected=node)
    elif settings.turn:
        add_manual_flip(node)
    elif len(settings.network.get_neighbors(node)):
        AttackSettings.apply_changes(target=node)


def render_racer_heading(view: StepView) -> None:
    """Draw the name of one attack in a race and, once it is reached, its first successful step."""
    fooled_step = view.effects.fooled_step
    subtitle = ""
    if fooled_step and fooled_step <= view.step:
        subtitle = f"fooled the {messages.format_attacked_model(view.scene)} at step {fooled_step}"
    render_heading(messages.format_trace_attack(view.scene.trace), subtitle)


def render_sentence(view: StepView, line_count: int) -> None:
    settings = AttackSettings.get_current()
    sentence = messages.describe_step(view.scene, view.effects, view.step)
    is_at_start = view.step == 0 and view.scene.last_step > 0
    if is_at_start and not (settings.rival or settings.turn or settings.defence):
        sentence += " An attacker adds or removes (“flips”) links to change its mind. Press →."
    render_status_text(sentence, line_count)


def render_network(view: StepView, key: str, height: str) -> None:
    scene = view.scene
    layout = view.layout
    is_full_layout = isinstance(layout, Pending) or len(layout.nodes) == scene.network.n_nodes
    subtitle = "links are flipped here" if is_full_layout else "around the target"
    dropped_links = None
    if not isinstance(view.victim_output, Pending):
        dropped_links = view.victim_output.dropped_links
        subtitle = messages.describe_dropped_links(scene, view.step, view.victim_output) or subtitle
    render_heading("The network", subtitle)
    if isinstance(layout, Pending):
        st.progress(0, "Laying out the network…")
        return
    render_plot(
        plot_network_view(scene, layout, view.step, dropped_links, view.selection),
        key,
        "The network, with the target as a star and flipped links in purple",
        height=height,
        motion="jump",
        zoom_key=(scene.network.title, None if is_full_layout else scene.target),
        on_click=_handle_node_click,
    )


def render_map(view: StepView, key: str, height: str) -> None:
    """Draw the latest map that is ready, or else the progress of the first."""
    scene = view.scene
    settings = AttackSettings.get_current()
    render_heading(messages.format_projection_title(scene), _format_map_subtitle(view))
    if not view.frames:
        _render_first_map_progress(view)
        return
    figure = plot_projection_view(scene, view.frames, view.selection)
    if settings.present and settings.rival:  # a long legend would fill the small map
        figure["layout"]["showlegend"] = len(scene.network.class_names) <= 3
    render_plot(
        figure,
        key,
        "A map of the victim's vectors, with the target as a star and its trail in purple",
        height=height,
        motion="glide",
        zoom_key=(scene.network.title, scene.victim, scene.projection),
        on_click=_handle_node_click,
    )


def _format_map_subtitle(view: StepView) -> str:
    if view.frames and view.frame is None:
        shown_step = len(view.frames) - 1
        progress = view.next_training.progress if view.next_training else None
        if progress and progress.seconds_left > MIN_REPORTED_SECONDS:
            return f"showing step {shown_step}; {_format_training(progress)}"
        return f"working on step {view.step}… showing step {shown_step}"
    if view.frame and view.frame.layout.get_point(view.scene.target) is None:
        return "the target has no vector, so it is not drawn"
    if view.scene.projection == DECISION:
        return "its boundary is the diagonal"
    return "similar nodes lie close"


def _format_training(progress: Progress | None) -> str:
    if progress is None:
        return "training the victim"
    return f"{progress.description}, {format_duration(progress.seconds_left)} left"


def _render_first_map_progress(view: StepView) -> None:
    if view.next_training is not None:
        progress = view.next_training.progress
        st.progress(progress.fraction if progress else 0, f"1 of 2: {_format_training(progress)}…")
    else:
        text = "2 of 2: fitting the map…"
        if view.scene.projection == "umap":
            text += " UMAP compiles for about a minute the first time ever."
        st.progress(0.6, text)
    st.skeleton(height=280)


def render_verdict(view: StepView, gensim_key: str) -> None:
    """Draw the verdict and, for an embedding, the button that asks gensim for a second one."""
    scene = view.scene
    second_opinion = view.second_opinion
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(format_verdict(view))
        fits_gensim = scene.network.n_nodes <= EMBEDDINGS[GENSIM_VICTIM_NAME].max_nodes
        if scene.victim.spec.is_embedding and fits_gensim:
            st.button(
                "Confirm with gensim",
                key=f"{gensim_key}_button",
                help="Ask gensim's DeepWalk, an independent library, at the paper's settings.",
                on_click=st.session_state.__setitem__,
                args=(gensim_key, scene.get_step(view.step)),
                disabled=second_opinion is not None,
            )
    with create_slot(gensim_key):
        if isinstance(second_opinion, Unavailable):
            st.info(escape_markdown(second_opinion.reason))
        elif second_opinion is not None:
            st.markdown(_format_victim_verdict(scene.with_gensim(), view.step, second_opinion))


def format_verdict(view: StepView) -> str:
    """Return the victim's verdict as Markdown."""
    return _format_victim_verdict(view.scene, view.step, view.verdict)


def _format_victim_verdict(scene: Scene, step: int, result: VictimVerdict | Pending) -> str:
    if isinstance(result, Pending):
        return escape_markdown(f"{messages.format_victim_name(scene)}: waiting for a verdict…")
    sentence = escape_markdown(
        messages.describe_verdict(scene, step, result.verdict, result.clean_accuracy)
    )
    accuracy = escape_markdown(messages.describe_accuracy_for_target(scene, result.clean_accuracy))
    return f"**{sentence}** Its clean accuracy is {accuracy}."
