"""Tests of when a victim counts as fooled, and when a target is excluded."""

from itertools import product

import numpy as np
import pytest

from netattack.core.success_criterion import (
    CONFIRMED,
    FIXED,
    RULES,
    SHARED_RUN,
    Exclusion,
    SuccessCriterion,
    Verdict,
)

RIGHT, WRONG = 0, 1
CRITERION = SuccessCriterion(RIGHT, CONFIRMED)
ALL_PREDICTIONS = list(product([RIGHT, WRONG], repeat=RULES[CONFIRMED]))


def test_the_first_retraining_and_a_majority_must_be_wrong():
    for predictions in ALL_PREDICTIONS:
        expected = predictions[0] == WRONG and predictions.count(WRONG) >= 3
        assert CRITERION.is_fooled(predictions) == expected


def test_stopping_once_decided_never_changes_the_decision():
    for predictions in ALL_PREDICTIONS:
        for count in range(1, len(predictions) + 1):
            if CRITERION.is_decided(predictions[:count], len(predictions)):
                assert CRITERION.is_fooled(predictions[:count]) == CRITERION.is_fooled(predictions)
    assert CRITERION.is_decided([RIGHT], 5) and not CRITERION.is_decided([WRONG, WRONG], 5)


@pytest.mark.parametrize("rule", RULES)
def test_the_control_never_repeats_a_retraining(rule):
    criterion = SuccessCriterion(RIGHT, rule)
    runs = [run for step in range(50) for run in criterion.list_runs(step, is_perturbed=False)]
    assert len(set(runs)) == 50 * RULES[rule]


def test_a_perturbed_step_begins_with_the_shared_run():
    assert CRITERION.list_runs(3)[0] == SHARED_RUN
    assert SuccessCriterion(RIGHT, FIXED).list_runs(3) == [SHARED_RUN]


def test_an_excluded_target_is_never_fooled():
    for clean, expected in ((RIGHT, WRONG), "unstable"), ((WRONG, WRONG), "misclassified"):
        verdict = Verdict(CRITERION, clean, (WRONG,) * 5)
        assert verdict.exclusion == expected and not verdict.fooled
    assert Verdict(CRITERION, (RIGHT, RIGHT), (WRONG,) * 5).fooled


def test_the_no_links_exclusion_takes_precedence_over_guessing():
    find_exclusion = SuccessCriterion.find_victim_exclusion
    assert find_exclusion(drops_every_link=True, is_guessing=True) == Exclusion.NO_LINKS
    assert find_exclusion(drops_every_link=False, is_guessing=True) == Exclusion.GUESSING
    assert find_exclusion(drops_every_link=False, is_guessing=False) is None


def test_a_fixed_model_is_fooled_at_its_first_wrong_step():
    criterion = SuccessCriterion(RIGHT)
    assert criterion.is_fooled_by_scores(np.array([0.4, 0.6]))
    assert criterion.find_fooled_step([[RIGHT], [RIGHT], [WRONG], [RIGHT]]) == 2
    assert criterion.find_fooled_step([[WRONG], [RIGHT]]) == 0
    assert criterion.find_fooled_step([[RIGHT], [RIGHT]]) is None
