"""Lessons 6 to 8, which cover topics outside the two papers."""

import streamlit as st

from ...attack_specs.untargeted import GLOBAL_ATTACKS
from ...figures import lessons as figures
from ...figures.global_attack import AccuracySeries, plot_accuracy_curves
from ...models.splits import split_nodes
from ...models.victim_specs import EVASION
from ...projections.layout import compute_overview_layout
from ...runtime.jobs import Job
from ...teaching import lessons, quiz_questions
from ...teaching.lessons import (
    GLOBAL_BUDGET_FRACTION,
    LESSON_BUDGET,
    LESSON_DEFENCE,
    LESSON_RUN_COUNT,
)
from ..attack.settings import AttackSettings
from ..background import BackgroundWork
from ..plot import render_plot
from ..text import render_heading
from ..untargeted.settings import GlobalAttackSettings
from .lesson_widgets import (
    CHART_HEIGHT,
    PageLink,
    create_answer_columns,
    fetch_all_results,
    load_example,
    render_dolphin_question,
    render_example,
    render_finding,
    render_question,
)
from .settings import ATTACK_DESCRIPTIONS, DEFENCE_TARGETS, POISONING_TARGETS, LearnSettings


def render_poisoning_lesson(settings: LearnSettings, work: BackgroundWork) -> PageLink:
    """Render lesson 6: the same flips under evasion and under poisoning."""
    network = load_example("dolphins")
    target = network.get_node_index(settings.poisoned)
    st.markdown(
        "A GCN first **trains** on a few dolphins whose group it is told, and then answers for the "
        "rest. In **evasion** the flips come after training: the GCN stays fixed, and only reads "
        "the changed links. In **poisoning** they come before: the GCN is retrained on them, so "
        "what it learns changes too. That may help the attacker, or undo the attack."
    )
    attack_arguments = network, target, "direct", LESSON_BUDGET
    jobs = (
        Job(compute_overview_layout, network),
        Job(lessons.run_fga, *attack_arguments),
        Job(lessons.compute_fixed_confidence, *attack_arguments),
    )
    retraining_jobs = [
        Job(lessons.compute_retrained_confidence, network, target, "direct", "gcn", run)
        for run in range(LESSON_RUN_COUNT)
    ]
    prompt = "see whether that is so for others"
    if answered := render_dolphin_question(
        work, "poisoned", prompt, POISONING_TARGETS, *jobs, *retraining_jobs
    ):
        answer_column, (layout, trace, fixed_curve, *retrained_curves) = answered
        answer = quiz_questions.answer_settings_question(
            settings.poisoned, fixed_curve, retrained_curves
        )
        render_finding(answer_column, answer)
        left, right = st.columns([5, 7], gap="large")
        with left:
            render_heading(f"FGA's {len(trace.flips)} direct flips", "the same for both")
            training_nodes = split_nodes(network, 0).train.tolist()
            figure = figures.plot_example_network(
                network, layout, target, trace.flips, training_nodes=training_nodes
            )
            render_plot(figure, "same-flips", "The flips on the network", height=CHART_HEIGHT)
        with right:
            render_heading(f"The two GCNs on {settings.poisoned}")
            curve_groups = {
                "Evasion: fixed": [fixed_curve],
                f"Poisoning: retrained ({LESSON_RUN_COUNT} runs)": retrained_curves,
            }
            figure = figures.plot_confidence_curves("", curve_groups, "Links flipped")
            render_plot(
                figure, "poisoning", "Confidence under evasion and poisoning", height=CHART_HEIGHT
            )
    example = AttackSettings(network, target, mode="direct", budget=LESSON_BUDGET, embedding="gcn")
    return "Attack", example.open_page


def render_defence_lesson(settings: LearnSettings, work: BackgroundWork) -> PageLink:
    """Render lesson 7: FGA and the adaptive Query attack against a defence."""
    network = load_example("dolphins")
    target = network.get_node_index(settings.defended)
    st.markdown(
        "A link between strangers looks suspicious. This **defence**, a variant of Jaccard "
        "pruning, drops every link whose two ends have no friend in common, before the GCN sees "
        "the network. FGA knows nothing of it. **Query** is an **adaptive** attack: it tries flips "
        "on the defended GCN itself and keeps what hurts most, so it can find links that the "
        "defence lets through."
    )
    jobs = (
        Job(compute_overview_layout, network),
        Job(lessons.compute_fixed_confidence, network, target, "direct", LESSON_BUDGET),
    )
    attack_jobs = [
        Job(lessons.run_defended_attack, network, target, is_adaptive)
        for is_adaptive in (False, True)
    ]
    prompt = "defend another dolphin"
    if answered := render_dolphin_question(
        work, "defended", prompt, DEFENCE_TARGETS, *jobs, *attack_jobs
    ):
        answer_column, (layout, undefended_curve, fga_result, query_result) = answered
        answer = quiz_questions.answer_defence_question(
            settings.defended, undefended_curve, fga_result, query_result
        )
        render_finding(answer_column, answer)
        left, middle, right = st.columns([3.6, 3.6, 4.8])
        for column, name, result in (left, "FGA", fga_result), (middle, "Query", query_result):
            with column:
                addition_count = sum(flip.added for flip in result.flips)
                dropped_count = len(result.dropped_flips)
                render_heading(
                    name, f"the defence drops {dropped_count} of its {addition_count} new links"
                )
                figure = figures.plot_example_network(
                    network, layout, target, result.flips, result.dropped_flips
                )
                render_plot(
                    figure, f"flips-{name}", f"{name}'s flips on the network", height=CHART_HEIGHT
                )
        with right:
            render_heading(f"The GCN on {settings.defended}")
            curve_groups = {
                "FGA, no defence": [undefended_curve],
                "FGA, defended": [fga_result.confidence],
                "Query, defended": [query_result.confidence],
            }
            figure = figures.plot_confidence_curves("", curve_groups, "Links flipped")
            render_plot(
                figure, "defence", "Confidence with and without the defence", height=CHART_HEIGHT
            )
    example = AttackSettings(network, target, "query", "direct", LESSON_BUDGET, rival="fga-direct")
    example = example.with_changes(embedding="gcn", setting=EVASION, defence=LESSON_DEFENCE.name)
    return "Attack", example.open_page


def render_global_attack_lesson(settings: LearnSettings, work: BackgroundWork) -> PageLink:
    """Render lesson 8: attacks on the GCN's accuracy over the whole network."""
    network = load_example("dolphins")
    training_nodes = split_nodes(network, 0).train.tolist()
    titles = {method: GLOBAL_ATTACKS[method].title for method in ATTACK_DESCRIPTIONS}
    st.markdown(
        "Now there is no target: the attacker wants the GCN wrong about as many dolphins as "
        f"possible. The GCN is retrained after the flips, from {len(training_nodes)} **training** "
        "dolphins whose group it is told, and is scored on **test** dolphins whose group it is "
        "not. Our variant of **Metattack** asks of every pair how flipping it would change what "
        "the GCN learns."
    )
    jobs = [Job(lessons.evaluate_global_attack, network, method) for method in ATTACK_DESCRIPTIONS]
    if settings.guess is None:
        work.prefetch(jobs)
        render_question(attacker=titles[settings.attacker])
        subtitle = f"{network.n_links} links"
        if random_result := work.get_result(jobs[-1]):  # the fastest of the three attacks
            subtitle += f"; with no flips, the GCN gets {random_result.curve.mean[0]:.0%} right"
        render_example(work, network, subtitle, training_nodes=training_nodes)
        return None
    answer_column, control_column = create_answer_columns()
    control_column.radio(
        "**Try it:** give the flips to a simpler attacker",
        ATTACK_DESCRIPTIONS,
        list(ATTACK_DESCRIPTIONS).index(settings.attacker),
        lambda method: f"{titles[method]} {ATTACK_DESCRIPTIONS[method]}",
        **LearnSettings.get_control_arguments("attacker"),
    )
    layout_job = Job(compute_overview_layout, network)
    if results := fetch_all_results(work, answer_column, layout_job, *jobs):
        layout, *attack_results = results
        results_by_method = dict(zip(ATTACK_DESCRIPTIONS, attack_results, strict=True))
        selected_result = results_by_method[settings.attacker]
        title = titles[settings.attacker]
        answer = quiz_questions.answer_accuracy_question(title, selected_result)
        render_finding(answer_column, answer)
        left, right = st.columns(2, gap="large")
        with left:
            render_heading(f"{title}'s flips")
            figure = figures.plot_example_network(
                network, layout, flips=selected_result.flips, training_nodes=training_nodes
            )
            render_plot(figure, "all-flips", "The flips on the network", height=CHART_HEIGHT)
        with right:
            render_heading("How often the GCN is right", "the mean and range of three trainings")
            series = [
                AccuracySeries(titles[method], color_index, result.curve)
                for color_index, (method, result) in enumerate(results_by_method.items())
            ]
            flip_count = len(selected_result.flips)
            last_point = flip_count, selected_result.curve.mean[-1]
            figure = plot_accuracy_curves(
                series, network.n_links, flip_count, last_point, is_partial=False
            )
            render_plot(figure, "accuracy", "Accuracy as links are flipped", height=CHART_HEIGHT)
    percent = round(100 * GLOBAL_BUDGET_FRACTION)
    example = GlobalAttackSettings(network, percent=percent, shown=settings.attacker)
    return "Whole network", example.open_page
