"""The widgets that all lessons share.

A lesson first asks for a prediction. It then shows the answer beside one control to try.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from ...core.formatting import pluralize
from ...core.network import Network
from ...datasets import load
from ...figures.lessons import plot_example_network
from ...projections.layout import compute_overview_layout
from ...runtime.jobs import Job
from ...teaching.quiz_questions import QuizAnswer
from ..background import BackgroundWork
from ..download import set_file_name_prefix
from ..plot import render_plot
from ..text import escape_markdown, render_heading, render_status_text
from .settings import LESSON_TITLES, LESSONS, LearnSettings, get_answer_choices

CHART_HEIGHT = "clamp(280px, 100vh - 28rem, 36vw)"
PREVIEW_WIDTH = 800

# What a lesson returns: a page's title, and a callback that opens the lesson's example there.
# The button for it appears once the student has made a prediction.
PageLink = tuple[str, Callable[[], None]] | None


def load_example(name: str) -> Network:
    """Load the built-in network `name`, and prefix download names with it and with the lesson."""
    network = load(name)
    lesson = LearnSettings.get_current().lesson
    set_file_name_prefix(network.title, f"lesson{lesson}", LESSON_TITLES[lesson])
    return network


def render_question(**placeholders: object) -> None:
    """Render the lesson's question, formatted with `placeholders`, and a button for each choice."""
    settings = LearnSettings.get_current()
    _, question = LESSONS[settings.lesson]
    with st.container(border=True, key="question"):
        st.markdown(f"**Predict:** {escape_markdown(question.text.format(**placeholders))}")
        with st.container(horizontal=True):
            for letter, choice in get_answer_choices(settings).items():
                st.button(
                    f"{letter} · {choice}",
                    on_click=LearnSettings.apply_changes,
                    kwargs={"guess": letter},
                )


def render_example(
    work: BackgroundWork,
    network: Network,
    subtitle: str,
    target: int | None = None,
    training_nodes: Sequence[int] = (),
) -> None:
    """Render `network` with `target` and `training_nodes` marked. Flips would reveal the answer."""
    if layout := work.get_result(Job(compute_overview_layout, network), timeout=0.3):
        render_heading("The network", subtitle)
        with st.container(width=PREVIEW_WIDTH):
            figure = plot_example_network(network, layout, target, training_nodes=training_nodes)
            render_plot(figure, "example", "The network", height=CHART_HEIGHT)


def create_answer_columns() -> Sequence[DeltaGenerator]:
    """Return two columns: one for the answer, and one for the lesson's "Try it" control."""
    return st.container(key="finding").columns([8, 4], gap="large")


def fetch_all_results(
    work: BackgroundWork, container: DeltaGenerator, *jobs: Job[Any]
) -> list[Any]:
    """Return the results of `jobs`, or [] with a progress bar in `container` if any is pending."""
    results = [work.get_result(job, timeout=0.3 / len(jobs)) for job in jobs]
    ready_results = [result for result in results if result is not None]
    if len(ready_results) == len(jobs):
        return ready_results
    container.progress(len(ready_results) / len(jobs), "Computing the answer…")
    return []


def render_finding(container: DeltaGenerator, answer: QuizAnswer) -> None:
    """Render whether the student's prediction matches `answer`, and the explanation.

    `answer` is for the current example, so a prediction may hold for one example and not the next.
    """
    settings = LearnSettings.get_current()
    choices = get_answer_choices(settings)
    predicted_choice = choices[str(settings.guess)]
    correct_choice = list(choices.values())[answer.choice_index]
    if predicted_choice == correct_choice:
        outcome = ":material/check_circle: **That holds here.**"
    else:
        outcome = f":material/cancel: **Not so here:** “{correct_choice}”."
    with container.container(border=True, gap="xsmall"):
        st.markdown(f"You predicted “{predicted_choice}”. {outcome}")
        render_status_text(answer.explanation)


def render_dolphin_question(
    work: BackgroundWork, field: str, prompt: str, targets: Mapping[str, str], *jobs: Job[Any]
) -> tuple[DeltaGenerator, list[Any]] | None:
    """Render the question about one dolphin or, after the prediction, a choice among `targets`.

    `field` is the setting that holds the dolphin's name, and `targets` maps names to descriptions.
    Return the answer's column and the results of `jobs`, or None while the prediction or any result
    is missing.
    """
    network = load_example("dolphins")
    settings = LearnSettings.get_current()
    target_name = getattr(settings, field)
    degree_texts = {name: pluralize(len(network.get_neighbors(name)), "link") for name in targets}
    if settings.guess is None:
        work.prefetch(jobs)
        render_question(name=target_name)
        subtitle = f"{target_name}, the star, has {degree_texts[target_name]}"
        render_example(work, network, subtitle, target=network.get_node_index(target_name))
        return None
    answer_column, control_column = create_answer_columns()
    titles = {name: f"{name}, {targets[name]} ({degree_texts[name]})" for name in targets}
    control_column.radio(
        f"**Try it:** {prompt}",
        targets,
        index=list(targets).index(target_name),
        format_func=titles.__getitem__,
        **LearnSettings.get_control_arguments(field),
    )
    results = fetch_all_results(work, answer_column, *jobs)
    return (answer_column, results) if results else None
