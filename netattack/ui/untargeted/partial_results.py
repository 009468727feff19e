"""The Whole network page's jobs in order of priority, and the results that are ready."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import takewhile
from typing import Any

import numpy as np

from ...evaluation.accuracy_curve import (
    AccuracyCurve,
    EvaluationResult,
    compute_evaluation_accuracy,
    get_evaluation_nodes,
    list_evaluation_runs,
)
from ...projections.layout import Layout2D
from ...runtime.jobs import Job
from ...scenes.global_attack_run import GlobalAttackRun
from .settings import GlobalAttackSettings

FIRST_MAP_INDEX = 3  # the first map is slow, so it waits for the curve's point at this index

type Evaluation = tuple[int, EvaluationResult]  # the number of flips, and one retraining's result


def generate_jobs(
    settings: GlobalAttackSettings, attack_runs: Sequence[GlobalAttackRun]
) -> Iterator[Job[Any]]:
    """Yield the jobs for the curve and the maps of `attack_runs[0]`, then for the other curves.

    The further retrainings, which give the bands, come last.
    """
    victim = settings.victim
    selected_run, *other_runs = attack_runs
    for index, step in enumerate(selected_run.steps):
        yield selected_run.get_evaluation_job(victim, step, 0)
        if index == FIRST_MAP_INDEX:
            yield selected_run.get_projection_job(victim, 0)
    for step in selected_run.steps:
        yield selected_run.get_projection_job(victim, step)
    for retraining in list_evaluation_runs(victim, settings.retrainings):
        for attack_run in attack_runs if retraining else other_runs:
            for step in attack_run.steps:
                yield attack_run.get_evaluation_job(victim, step, retraining)


@dataclass(frozen=True)
class GlobalAttackResults:
    """What the jobs of `generate_jobs` have produced so far."""

    selected_run: GlobalAttackRun  # the attack that the map shows
    test_nodes: np.ndarray
    evaluations: dict[GlobalAttackRun, dict[int, list[Evaluation]]]  # by step, then by retraining
    layouts: dict[int, Layout2D]  # by step

    def get_ready_steps(self, attack_run: GlobalAttackRun) -> list[int]:
        """Return the steps that are evaluated, up to the first that is not."""
        return list(self.evaluations[attack_run])

    def get_first_evaluation(self, step: int) -> EvaluationResult:
        """Return the result of the retraining that the map shows."""
        _, evaluation = self.evaluations[self.selected_run][step][0]
        return evaluation

    def build_curve(self, attack_run: GlobalAttackRun) -> AccuracyCurve:
        """Return the test accuracy of `attack_run` at the steps that are evaluated."""
        accuracies = {}
        for evaluations in self.evaluations[attack_run].values():
            flip_count, _ = evaluations[0]
            accuracies[flip_count] = [
                compute_evaluation_accuracy(attack_run.clean, self.test_nodes, result)
                for _, result in evaluations
            ]
        return AccuracyCurve.from_accuracies(accuracies)


def collect_results(
    settings: GlobalAttackSettings, attack_runs: Sequence[GlobalAttackRun]
) -> GlobalAttackResults:
    """Read the finished jobs from the cache. The map shows `attack_runs[0]`."""
    selected_run = attack_runs[0]
    layouts = {
        step: selected_run.get_projection_job(settings.victim, step).get_cached_result()
        for step in selected_run.steps
    }
    return GlobalAttackResults(
        selected_run,
        get_evaluation_nodes(selected_run.clean, settings.seed),
        {attack_run: _collect_evaluations(settings, attack_run) for attack_run in attack_runs},
        {step: layout for step, layout in layouts.items() if layout is not None},
    )


def _collect_evaluations(
    settings: GlobalAttackSettings, attack_run: GlobalAttackRun
) -> dict[int, list[Evaluation]]:
    """Return the cached evaluations of `attack_run`, keyed by step.

    Stop at the first step with no result, and within a step at the first missing retraining.
    """
    victim = settings.victim
    evaluations: dict[int, list[Any]] = {}
    for step in attack_run.steps:
        jobs = (
            attack_run.get_evaluation_job(victim, step, retraining)
            for retraining in list_evaluation_runs(victim, settings.retrainings)
        )
        ready_results = list(
            takewhile(lambda result: result is not None, (job.get_cached_result() for job in jobs))
        )
        if not ready_results:
            break
        evaluations[step] = ready_results
    return evaluations
