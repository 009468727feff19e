"""The panels below the network and the map."""

from dataclasses import replace

import streamlit as st

from ...attack_specs.targeted import TARGETED_ATTACKS
from ...evaluation.detectability import PRUNINGS, assess_detectability
from ...figures.probabilities import plot_class_probabilities
from ...models.defences import DEFENCES
from ...models.victim_specs import CLASSIFICATION, GCN_SPEC
from ...runtime.jobs import Job
from ...scenes import messages
from ...scenes.messages import format_applied, format_link_name, format_proposed
from ...scenes.step import MAX_CHAINED_STEPS
from ...scenes.step_view import Pending, StepView
from ..background import BackgroundWork
from ..defences import render_defence_costs
from ..nodes import render_node_picker
from ..plot import render_plot
from ..text import escape_markdown, render_heading, render_html_table
from .settings import AttackSettings


def render_probabilities(view: StepView) -> None:
    """Draw the target's class probabilities by step, in the attacked model and in the victim."""
    scene = view.scene
    network = scene.network
    victim_probabilities = view.victim_probabilities
    assert victim_probabilities is not None  # the page requests Panel.CLASS_SCORES
    probabilities_by_model = {
        f"Evasion: {messages.format_attacked_model(scene)}": view.effects.probabilities
    }
    if not messages.is_victim_attacked_model(scene):
        probabilities_by_model[
            f"{scene.victim.setting.capitalize()}: {scene.victim.spec.title}"
        ] = victim_probabilities
    accuracy = messages.format_accuracy(view.effects.accuracy)
    render_heading(
        "Class scores", f"{scene.attacked_model.model.title}'s clean accuracy: {accuracy}"
    )
    figure = plot_class_probabilities(
        probabilities_by_model, network.class_names, view.effects.label, view.step
    )
    render_plot(figure, "probabilities", "Class probabilities by step", height="19rem")


def render_gradients(view: StepView) -> None:
    """Draw the top candidates for the flip that led to this step, or at step 0 for the first."""
    scene = view.scene
    flip_index = max(0, view.step - 1)
    applied_candidates = view.effects.applied_candidates
    applied = applied_candidates[flip_index] if flip_index < len(applied_candidates) else None
    candidates = list(view.effects.top_candidates[flip_index])
    highlighted_index = None
    if applied:
        if all(candidate.flip.pair != applied.flip.pair for candidate in candidates):
            candidates.append(applied)
        pairs = [candidate.flip.pair for candidate in candidates]
        highlighted_index = pairs.index(applied.flip.pair)

    attack_spec = TARGETED_ATTACKS.get(scene.trace.method)
    author_spec = TARGETED_ATTACKS.get(applied.flip.by) if applied else attack_spec
    if author_spec and author_spec.is_gradient_based:
        title = "Why this link" if view.step else "What comes first"
    else:
        title = "What FGA would pick"
    scores = [candidate.flip.score for candidate in candidates]
    unit, unit_name = messages.select_gradient_unit(scores)
    render_heading(title, f"the top gradients{unit_name}")

    rows = [
        (
            format_proposed(scene.network, candidate.flip, scene.target),
            messages.format_gradient(candidate.flip.score / unit),
            messages.format_gradient(candidate.predicted_loss_increase / unit),
            messages.format_gradient(candidate.actual_loss_increase / unit),
        )
        for candidate in candidates
    ]
    render_html_table(["Flip", "Gradient", "Predicted", "True"], rows, highlighted_index)
    caption = (
        "How much the GCN's loss on the target rises: as the gradient predicts (twice its size, "
        "since a link runs both ways), and in truth."
    )
    if attack_spec:
        caption += f" {escape_markdown(attack_spec.title)} {attack_spec.summary}."
    if scene.defence:
        caption += " These leave the defence out."
    st.caption(caption)


def render_flip_history(view: StepView) -> None:
    """Draw the last flips up to this step, with their authors if any is not the attack's own."""
    scene = view.scene
    trace = scene.trace
    render_heading("Flips so far")
    if not view.step:
        st.caption("None yet. Press the right arrow.")
        return
    header = ["Step", "Flip"]
    if any(flip.by != trace.method for flip in trace.flips):
        header.append("By")
    rows = [
        (step, format_applied(scene.network, flip, scene.target), messages.format_author(flip))
        for step, flip in enumerate(trace.flips[: view.step], start=1)
    ]
    latest_rows = [row[: len(header)] for row in rows[-MAX_CHAINED_STEPS:]]
    render_html_table(header, latest_rows, highlighted_index=len(latest_rows) - 1)


def render_inspector(view: StepView) -> None:
    """Draw the inspected node's degree and nearest embeddings, at step 0 and at this step."""
    scene = view.scene
    network = scene.network
    node = AttackSettings.get_current().inspected

    def inspect_node(node: int | None) -> None:
        AttackSettings.apply_changes(inspected=node)

    picker_column, table_column = st.columns([1, 3])
    with picker_column:
        help_text = "It is boxed in both views, with its nearest neighbours in the embedding."
        render_node_picker("Node", network, node, inspect_node, key="inspect_node", help=help_text)
        if node is None:
            return
        st.button("Clear the selection", on_click=inspect_node, args=(None,))

    def describe_node(node_index: int) -> str:
        label = network.require_labels()[node_index]
        class_name = messages.format_class_name(network, label) if label >= 0 else "no class"
        return f"{network.names[node_index]} ({class_name})"

    rows = []
    assert view.inspected_neighbors is not None  # the page requests Panel.INSPECTOR
    clean_neighbors, current_neighbors = view.inspected_neighbors
    for step, row_title, neighbors in (
        (0, "Before the attack", clean_neighbors),
        (view.step, f"At step {view.step}", current_neighbors),
    ):
        neighbor_names = (
            "training…"
            if isinstance(neighbors, Pending)
            else ", ".join(map(describe_node, neighbors))
        )
        rows.append(
            (row_title, scene.trace.network_at(step).degrees[node], neighbor_names or "none")
        )
    with table_column:
        render_heading(describe_node(node))
        render_html_table(["When", "Links", "Nearest in the embedding"], rows)


def render_detectability(view: StepView, work: BackgroundWork) -> None:
    """Draw the degree test, each added link's rank in each defence, and the defences' costs."""
    scene = view.scene
    network = scene.network
    report = work.get_result(Job(assess_detectability, scene.trace, view.step), timeout=0.3)
    if report is None:
        st.progress(0, "Scoring every link…")
        return
    st.markdown(escape_markdown(messages.describe_degree_test(report.degree_ratio)))
    titles = [DEFENCES[name].get_title(network) for name in PRUNINGS]
    if report.added_links:
        st.markdown(
            f"Where each added link ranks among all {report.n_links:,}; 1 is the most suspicious."
        )
        rows = [
            (
                format_link_name(network, link.flip, scene.target),
                *(
                    f"{rank:,.0f}, {'dropped' if is_dropped else 'kept'}"
                    for rank, is_dropped in link.ranks
                ),
            )
            for link in report.added_links[:MAX_CHAINED_STEPS]
        ]
        render_html_table(["Added link", *titles], rows)
    else:
        st.markdown("No link has been added yet, and a removed link leaves nothing to inspect.")
    victims = dict.fromkeys(
        [replace(scene.victim, spec=GCN_SPEC, task=CLASSIFICATION), scene.victim]
    )
    render_defence_costs(network, list(victims), work)
