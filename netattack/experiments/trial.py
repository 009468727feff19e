"""The sequence of tasks that decides one trial."""

from collections.abc import Generator
from typing import Any, NamedTuple

from ..core.network import Flip
from ..core.success_criterion import Exclusion, SuccessCriterion
from ..evaluation.accuracy import Accuracy
from ..models.victim_specs import VictimSpec
from .attack_variants import Control
from .experiment import Experiment, Trial
from .tasks import AccuracyTask, AttackTask, DroppedLinksTask, PredictionTask, Task, sort_flips

# Yields a task, is sent its result for the trial's target, and finally returns a T.
type TaskGenerator[T] = Generator[Task[Any], Any, T]


class Outcome(NamedTuple):
    """The result of one trial."""

    trial: Trial
    accuracy: Accuracy  # the victim's, on the clean network
    exclusion: Exclusion | None = None  # why the target does not count
    step: int | None = None  # the first at which the victim is fooled
    dropped_link_count: int | None = None  # by a defence, from the clean network


def run_trial(experiment: Experiment, trial: Trial) -> TaskGenerator[Outcome]:
    """Check that the target counts, and then add one flip at a time until the victim is fooled."""
    network, victim = experiment.network, trial.victim
    label = int(network.require_labels()[trial.target])
    criterion = experiment.get_victim(victim).build_success_criterion(label, experiment.rule)

    accuracy = yield AccuracyTask(victim)
    dropped_link_count = None
    if experiment.is_defended(victim):
        dropped_link_count = yield DroppedLinksTask(victim)
    exclusion = criterion.find_victim_exclusion(
        drops_every_link=dropped_link_count == network.n_links, is_guessing=accuracy.is_guessing
    )
    if exclusion is None:
        clean_predictions = []
        for run in criterion.list_runs(step=0):
            clean_predictions.append((yield PredictionTask(victim, run)))
        exclusion = criterion.find_target_exclusion(clean_predictions)
    step = None
    if exclusion is None:
        step = yield from _find_fooled_step(trial, criterion, experiment.budget)
    return Outcome(trial, accuracy, exclusion, step, dropped_link_count)


def _find_fooled_step(
    trial: Trial, criterion: SuccessCriterion, budget: int
) -> TaskGenerator[int | None]:
    flips: tuple[Flip, ...] = ()
    step_count = budget
    if not isinstance(trial.attack, Control):
        flips = yield AttackTask.for_victim(trial.attack, trial.victim)
        step_count = len(flips)
    for step in range(1, step_count + 1):
        if (yield from _is_fooled(trial.victim, criterion, step, sort_flips(flips[:step]))):
            return step
    return None


def _is_fooled(
    victim: VictimSpec, criterion: SuccessCriterion, step: int, flips: tuple[Flip, ...]
) -> TaskGenerator[bool]:
    runs = criterion.list_runs(step, is_perturbed=bool(flips))
    predictions = []
    for run in runs:
        predictions.append((yield PredictionTask(victim, run, flips)))
        if criterion.is_decided(predictions, len(runs)):
            break
    return criterion.is_fooled(predictions)
