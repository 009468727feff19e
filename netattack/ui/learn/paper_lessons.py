"""Lessons 1 to 5, which cover the FGA paper and the link privacy paper."""

import streamlit as st

from ...core.formatting import pluralize
from ...figures import lessons as figures
from ...projections.layout import compute_overview_layout
from ...runtime.jobs import Job
from ...teaching import lessons, quiz_questions
from ...teaching.lessons import LESSON_BUDGET, LESSON_RUN_COUNT, WALK_STAGES
from ..attack.settings import AttackSettings
from ..background import BackgroundWork
from ..link_privacy import secrets
from ..link_privacy.settings import LinkPrivacySettings
from ..plot import render_plot
from ..text import render_heading
from .equations import render_equations
from .lesson_widgets import (
    CHART_HEIGHT,
    PREVIEW_WIDTH,
    PageLink,
    create_answer_columns,
    fetch_all_results,
    load_example,
    render_dolphin_question,
    render_example,
    render_finding,
    render_question,
)
from .settings import MODE_TARGETS, TRANSFER_TARGETS, LearnSettings

COMPARED_MODES = ("unlimited", "direct", "indirect")
MODES_LESSON_BUDGET = 15


def render_embedding_lesson(settings: LearnSettings, work: BackgroundWork) -> PageLink:
    """Render lesson 1: the DeepWalk embedding after more or fewer walks."""
    network = load_example("dolphins")
    st.markdown(
        f"These {network.n_nodes} dolphins live in two groups; a link joins two that swim "
        "together. **DeepWalk** takes random walks along the links and gives each dolphin a list "
        "of numbers, its **embedding**, so that dolphins who meet on walks get similar numbers. It "
        "is never told the groups. A method called t-SNE then flattens the numbers into a map."
    )
    work.prefetch(
        Job(lessons.compute_stage_layout, network, stage)
        for stage in reversed(range(len(WALK_STAGES)))
    )
    step_count = lessons.count_walk_steps(network, settings.stage)
    embedding_layout = None
    if settings.guess is None:
        render_question(steps=step_count)
    else:
        answer_column, control_column = create_answer_columns()
        control_column.select_slider(
            "**Try it:** walk less, and watch the map",
            range(len(WALK_STAGES)),
            format_func=lambda stage: f"{lessons.count_walk_steps(network, stage):,} steps",
            **LearnSettings.get_input_arguments("stage"),
        )
        job = Job(lessons.compute_stage_layout, network, settings.stage)
        if results := fetch_all_results(work, answer_column, job):
            embedding_layout = results[0]
            answer = quiz_questions.answer_groups_question(network, embedding_layout, step_count)
            render_finding(answer_column, answer)
    walk = work.get_result(Job(lessons.sample_example_walk, network, settings.walk), timeout=0.3)
    left, right = st.columns(2, gap="large")
    layout = work.get_result(Job(compute_overview_layout, network), timeout=0.3)
    if layout and walk is not None:
        with left:
            with st.container(horizontal=True, key="walk_heading"):
                render_heading("One random walk", "each step goes to a random neighbour")
                st.button(
                    "Show another walk",
                    type="tertiary",
                    icon=":material/refresh:",
                    on_click=lambda: LearnSettings.apply_changes(
                        walk=LearnSettings.get_current().walk + 1
                    ),
                )
            figure = figures.plot_walk(network, layout, walk)
            render_plot(figure, "walk", "A random walk", height=CHART_HEIGHT)
    if embedding_layout:
        with right:
            render_heading("The map", "similar numbers lie close; the colours are added afterwards")
            figure = figures.plot_nodes(network, embedding_layout)
            render_plot(figure, "lesson-map", "The map", height=CHART_HEIGHT, motion="glide")
    return "Attack", AttackSettings(network, network.get_node_index("Whitetip")).open_page


def render_gradient_lesson(settings: LearnSettings, work: BackgroundWork) -> PageLink:
    """Render lesson 2: the gradient behind each FGA flip."""
    network = load_example("karate")
    target = network.get_node_index("5")
    st.markdown(
        "This karate club split into two sides. A **GCN** is a neural network that guesses each "
        "member's side from the links nearby. To make it wrong about member 5, the **Fast Gradient "
        "Attack** (FGA) asks of every pair: how fast would the GCN's error grow with this link? "
        "That is the **gradient**. FGA then **flips** the steepest pair: it adds the link if the "
        "gradient is positive, and removes it if it is negative."
    )
    attack_arguments = network, target, "unlimited", LESSON_BUDGET
    jobs = (
        Job(lessons.run_fga, *attack_arguments),
        Job(lessons.compute_fixed_confidence, *attack_arguments),
        Job(compute_overview_layout, network),
    )
    if settings.guess is None:
        work.prefetch(jobs)
        render_question(number=settings.flips + 1)
        render_example(work, network, "member 5 is the star", target=target)
        return None
    answer_column, control_column = create_answer_columns()
    prompt = "**Try it:** make the flip, and see the next gradient"
    control_column.slider(
        prompt, format="flips made: %d", **LearnSettings.get_input_arguments("flips")
    )
    if results := fetch_all_results(work, answer_column, *jobs):
        trace, curve, layout = results
        step = Job(lessons.compute_gradient_step, trace, settings.flips).get()
        answer = quiz_questions.answer_next_flip_question(step, target, curve, settings.flips)
        render_finding(answer_column, answer)
        left, middle, right = st.columns([4, 3.6, 4.4])
        with left:
            render_heading("The gradient of every pair", "best ringed, illegal dimmed")
            figure = figures.plot_gradient_heat_map(step)
            render_plot(figure, "heat-map", "The gradient of every pair", height=CHART_HEIGHT)
        with middle:
            render_heading("The best legal flips", "wider is steeper")
            figure = figures.plot_top_gradients(step, layout, target)
            render_plot(figure, "best-flips", "The best flips on the network", height=CHART_HEIGHT)
        with right:
            render_equations(step)
    example = AttackSettings(network, target, budget=LESSON_BUDGET, step=settings.flips)
    return "Attack", example.open_page


def render_modes_lesson(settings: LearnSettings, work: BackgroundWork) -> PageLink:
    """Render lesson 3: the three attack modes, on targets of different degree."""
    network = load_example("dolphins")
    target = network.get_node_index(settings.target)
    st.markdown(
        "The **target** is the dolphin to hide. The GCN is **fooled** when it is under 50% sure "
        "of the target's true group. A **direct** attack flips only the target's own links, an "
        "**indirect** one never touches them, and an **unlimited** one may do either. The GCN "
        "averages over neighbours, so a new link is one voice among many for a **hub**, a dolphin "
        "with many links."
    )
    jobs = [
        Job(lessons.compute_fixed_confidence, network, target, mode, MODES_LESSON_BUDGET)
        for mode in COMPARED_MODES
    ]
    prompt = "attack a better-connected dolphin"
    if answered := render_dolphin_question(work, "target", prompt, MODE_TARGETS, *jobs):
        answer_column, results = answered
        curves = dict(zip(COMPARED_MODES, results, strict=True))
        render_finding(answer_column, quiz_questions.answer_modes_question(settings.target, curves))
        curve_groups = {mode.capitalize(): [curve] for mode, curve in curves.items()}
        figure = figures.plot_confidence_curves(
            f"The GCN on {settings.target}", curve_groups, "Links flipped"
        )
        render_plot(figure, "modes", "The GCN's confidence under each mode", height=CHART_HEIGHT)
    example = AttackSettings(
        network, target, mode="direct", budget=MODES_LESSON_BUDGET, rival="fga-indirect"
    )
    return "Attack", example.open_page


def render_transfer_lesson(settings: LearnSettings, work: BackgroundWork) -> PageLink:
    """Render lesson 4: FGA's flips against DeepWalk, beside the noise of retraining."""
    network = load_example("dolphins")
    target = network.get_node_index(settings.retrained)
    st.markdown(
        "FGA looks only at the GCN, but its flips may **transfer** to another **victim**. Here a "
        "classifier guesses the group from DeepWalk's embedding, and a link to the other group "
        "sends walks there. DeepWalk is random, so each training gives another answer even with "
        "no attack. An attack has worked only if it moves the answer by more than that noise."
    )
    attack_arguments = network, target, "unlimited"
    jobs = [Job(lessons.compute_fixed_confidence, *attack_arguments, LESSON_BUDGET)]
    jobs += [
        Job(lessons.compute_retrained_confidence, *attack_arguments, "deepwalk", run, is_attacked)
        for is_attacked in (True, False)
        for run in range(LESSON_RUN_COUNT)
    ]
    prompt = "pick a dolphin that is hard to place"
    if answered := render_dolphin_question(work, "retrained", prompt, TRANSFER_TARGETS, *jobs):
        answer_column, (gcn_curve, *deepwalk_curves) = answered
        attacked_curves = deepwalk_curves[:LESSON_RUN_COUNT]
        clean_curves = deepwalk_curves[LESSON_RUN_COUNT:]
        answer = quiz_questions.answer_transfer_question(
            settings.retrained, gcn_curve, attacked_curves, clean_curves
        )
        render_finding(answer_column, answer)
        curve_groups = {
            "GCN, attacked": [gcn_curve],
            f"DeepWalk, attacked ({LESSON_RUN_COUNT} runs)": attacked_curves,
            f"DeepWalk, only retrained ({LESSON_RUN_COUNT} runs)": clean_curves,
        }
        figure = figures.plot_confidence_curves(
            f"Confidence about {settings.retrained}", curve_groups, "Links flipped, where attacked"
        )
        render_plot(
            figure, "transfer", "Confidence with and without the attack", height=CHART_HEIGHT
        )
    return "Attack", AttackSettings(network, target, budget=LESSON_BUDGET).open_page


def render_link_hiding_lesson(settings: LearnSettings, work: BackgroundWork) -> PageLink:
    """Render lesson 5: hiding one link from link predictors."""
    network = load_example("dolphins")
    secret = network.get_node_index("Feather"), network.get_node_index("Gallatin")
    st.markdown(
        "Feather and Gallatin keep their friendship secret, so their link is left out. Their "
        "**common friends** may still give it away: a **link predictor** ranks every unlinked pair "
        "by those. Eight are tried here, and some also count friends of friends. Deleting a link "
        "on a path between the two removes that piece of evidence."
    )
    if hiding := secrets.fetch_hiding_result(network, (secret,), LESSON_BUDGET, work):
        last_step = len(hiding.trace.flips)
        step = min(settings.deleted, last_step)
        if settings.guess is None:
            render_question(when=f", after {pluralize(step, 'deletion')}" if step else "")
            with st.container(width=PREVIEW_WIDTH):
                secrets.render_network(hiding, step, CHART_HEIGHT)
        else:
            answer_column, control_column = create_answer_columns()
            prompt = "**Try it:** delete links, until the secret is hidden"
            control_column.slider(
                prompt, 0, last_step, step, **LearnSettings.get_control_arguments("deleted")
            )
            best_rank = hiding.ranks[step].min()
            answer = quiz_questions.answer_rank_question(hiding.trace, best_rank, step)
            render_finding(answer_column, answer)
            secrets.render_charts(hiding, step, CHART_HEIGHT)
    example = LinkPrivacySettings(
        network, "secrets", secrets=(secret,), budget=LESSON_BUDGET, step=settings.deleted
    )
    return "Link privacy", example.open_page
