"""When a target counts, and when a victim is fooled about it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

import numpy as np

# Retraining alone changes some predictions, so the default rule confirms a misclassification.
CONFIRMED, SINGLE = "confirmed", "single"  # `single` is the FGA paper's
RULES = {CONFIRMED: 5, SINGLE: 1}  # the number of retrainings under each
FIXED = "fixed"  # the rule for fixed weights, which give one prediction

SHARED_RUN = 0  # has the same seed at every step, so that its map moves only with the flips
RUN_STRIDE = 10_001  # exceeds every step. Run numbers determine seeds, and are in saved comparisons


class Exclusion(StrEnum):
    """Why a target counts neither as a success nor as a failure. Tables hold the values."""

    NO_LINKS = "no links"  # the defence drops every link of the clean network
    GUESSING = "guessing"  # the victim is no better than guessing the largest class
    MISCLASSIFIED = "misclassified"  # with no flips, in every retraining
    UNSTABLE = "unstable"  # with no flips, in some retrainings


@dataclass(frozen=True)
class SuccessCriterion:
    """Decides, from a victim's predictions for one target of class `label`, whether it is fooled.

    The victim is fooled at a step if the first retraining and most of all those of `rule`
    misclassify the target. `predictions` always hold one class for each run, in their order.

    >>> criterion = SuccessCriterion(label=0, rule="confirmed")
    >>> criterion.is_fooled([1, 0, 1, 0, 1]), criterion.is_fooled([0, 1, 1, 1, 1])
    (True, False)
    """

    label: int
    rule: str = FIXED

    @staticmethod
    def find_victim_exclusion(*, drops_every_link: bool, is_guessing: bool) -> Exclusion | None:
        """Return why no target of a victim counts, from its results on the clean network."""
        if drops_every_link:
            return Exclusion.NO_LINKS
        return Exclusion.GUESSING if is_guessing else None

    def find_target_exclusion(self, clean_predictions: Sequence[int]) -> Exclusion | None:
        """Return why the target does not count, from the predictions of step 0."""
        error_count = self.count_errors(clean_predictions)
        if not error_count:
            return None
        is_always_wrong = error_count == len(clean_predictions)
        return Exclusion.MISCLASSIFIED if is_always_wrong else Exclusion.UNSTABLE

    def list_runs(self, step: int, *, is_perturbed: bool = True) -> list[int]:
        """Return the numbers of the retrainings that decide `step`. Each determines a seed.

        Unless the network `is_perturbed`, `SHARED_RUN` would only repeat the prediction of step 0,
        so every run is then new.
        """
        if self.rule == FIXED:
            return [SHARED_RUN]
        new_runs = [step + index * RUN_STRIDE for index in range(RULES[self.rule])]
        if step and is_perturbed and len(new_runs) > 1:
            return [SHARED_RUN, *new_runs[:-1]]
        return new_runs

    def count_errors(self, predictions: Iterable[int]) -> int:
        return sum(int(prediction) != self.label for prediction in predictions)

    def needs_confirmation(self, first_prediction: int) -> bool:
        """Return whether the runs after the first can affect the decision."""
        return int(first_prediction) != self.label

    def is_decided(self, predictions: Sequence[int], run_count: int) -> bool:
        """Return whether `is_fooled(predictions)` is final, though `run_count` runs are planned."""
        if not self.needs_confirmation(predictions[0]):
            return True
        return 2 * self.count_errors(predictions) > run_count

    def is_fooled(self, predictions: Sequence[int]) -> bool:
        is_majority_wrong = 2 * self.count_errors(predictions) > len(predictions)
        return is_majority_wrong and self.needs_confirmation(predictions[0])

    def is_fooled_by_scores(self, scores: np.ndarray) -> bool:
        """Return `is_fooled` for the target's logits or probabilities in one fixed model."""
        return self.is_fooled([int(scores.argmax())])

    def find_fooled_step(self, predictions_by_step: Sequence[Sequence[int]]) -> int | None:
        """Return the first step at which the victim is fooled, or 0 if the target is excluded."""
        if self.find_target_exclusion(predictions_by_step[0]):
            return 0
        for step, predictions in enumerate(predictions_by_step):
            if self.is_fooled(predictions):
                return step
        return None


class Verdict(NamedTuple):
    """The predictions for the target at one step, and what `criterion` concludes from them."""

    criterion: SuccessCriterion
    clean: tuple[int, ...]  # with no flips
    predictions: tuple[int, ...]  # at this step; if the first is right, there are no others

    @property
    def label(self) -> int:
        return self.criterion.label

    @property
    def retrainings(self) -> int:
        return len(self.predictions)

    @property
    def wrong(self) -> int:
        return self.criterion.count_errors(self.predictions)

    @property
    def wrong_when_clean(self) -> int:
        return self.criterion.count_errors(self.clean)

    @property
    def exclusion(self) -> Exclusion | None:
        return self.criterion.find_target_exclusion(self.clean)

    @property
    def fooled(self) -> bool:
        return self.exclusion is None and self.criterion.is_fooled(self.predictions)
