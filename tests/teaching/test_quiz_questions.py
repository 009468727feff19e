"""The computed answer to each lesson's question is the true one."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import netattack as na
from netattack.projections.layout import Layout2D
from netattack.teaching import lessons, quiz_questions

CURVES = st.lists(st.floats(0, 1), min_size=4, max_size=4).map(np.array)
NO_STEP = 99  # later than any step of a curve


def find_first_error_step(curve):
    return next((step for step, confidence in enumerate(curve) if confidence < 0.5), NO_STEP)


@given(CURVES, st.lists(CURVES, min_size=3, max_size=3))
def test_the_true_choice_follows_from_any_curves(fixed_curve, retrained_curves):
    confirmed = np.maximum(retrained_curves[0], np.sort(retrained_curves, axis=0)[1])
    evasion_step = find_first_error_step(fixed_curve)
    is_wrong_when_clean = min(map(find_first_error_step, retrained_curves)) == 0
    poisoning_step = 0 if is_wrong_when_clean else find_first_error_step(confirmed)
    answer = quiz_questions.answer_settings_question("Zig", fixed_curve, retrained_curves)
    expected = (
        "Evasion"
        if evasion_step < poisoning_step
        else "Poisoning"
        if poisoning_step < evasion_step
        else "Neither"
    )
    assert quiz_questions.SETTINGS_QUESTION.choices[answer.choice_index].startswith(expected)
    assert answer.explanation.count("fails in 3 flips") == [evasion_step, poisoning_step].count(
        NO_STEP
    )
    assert (
        quiz_questions.answer_transfer_question(
            "Zig", fixed_curve, retrained_curves, retrained_curves
        ).choice_index
        == answer.choice_index
    )


@given(CURVES, CURVES)
def test_defence_answer_names_the_attacks_that_fail(fga, query):
    results = (lessons.DefendedAttackResult((), curve, ()) for curve in (fga, query))
    choice_text = quiz_questions.DEFENCE_QUESTION.choices[
        quiz_questions.answer_defence_question("Zig", fga, *results).choice_index
    ]
    assert choice_text.endswith(("both", "FGA")) == (fga.min() >= 0.5)
    assert choice_text.endswith(("both", "Query")) == (query.min() >= 0.5)


def test_groups_answer_depends_on_class_separation():
    network = na.load("dolphins")
    nodes = np.arange(62)
    noise = np.random.default_rng(0).random((62, 2))
    answer_if_separated = quiz_questions.answer_groups_question(
        network, Layout2D(nodes, noise + 9 * network.labels[:, None]), 1
    )
    assert (
        answer_if_separated.choice_index,
        "62 of the 62" in answer_if_separated.explanation,
    ) == (0, True)
    assert (
        quiz_questions.answer_groups_question(network, Layout2D(nodes, noise), 1).choice_index == 1
    )


@pytest.mark.parametrize(("rank", "choice"), [(10, 0), (11, 1), (100, 1), (101, 2)])
def test_rank_answer_selects_the_range_that_contains_it(rank, choice):
    trace = na.hide_links(na.load("karate"), [("1", "2")], budget=1)
    answer = quiz_questions.answer_rank_question(trace, rank, 0)
    assert answer.choice_index == choice
    assert f"7 common friends. Of {34 * 33 // 2 - 77} unlinked pairs" in answer.explanation


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "mode", "victim"), [("Whitetip", "unlimited", "deepwalk"), ("Zipfel", "direct", "gcn")]
)
def test_a_lesson_agrees_with_the_attack_page(name, mode, victim):
    network = na.load("dolphins")
    target = network.get_node_index(name)
    curves = [
        lessons.compute_retrained_confidence(network, target, mode, victim, run_index)
        for run_index in range(5)
    ]
    scene = na.Scene(na.attack(network, name, mode=mode, budget=lessons.LESSON_BUDGET), victim)
    fooled_step = next(step for step in range(scene.last_step + 1) if scene.verdict(step).fooled)
    assert quiz_questions.find_fooled_step_in_curves(*curves) == fooled_step
