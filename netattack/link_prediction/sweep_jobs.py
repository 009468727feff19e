"""A sweep split into short jobs, so that curves appear early and stale work can be cancelled."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..core.network import Network
from ..runtime.jobs import Job
from .deletion_experiment import SAVED_SWEEP_SETTINGS, DeletionExperiment
from .predictors import PAPER_PREDICTOR_NAMES, PREDICTORS, estimate_ranking_seconds
from .sweep import PAPER_ALPHAS, tabulate_sweep
from .time_estimates import count_wedges

SWEEP_FRACTIONS = (0.01, 0.05, 0.1, 0.15, 0.2, 0.25, 0.3, 0.35, 0.4)
COARSE_ALPHAS = (-20, -10, -5, -2, -1, 0, 1, 2, 5, 10, 20)
# `COARSE_ALPHAS`, ordered so that the first few already show the shape of the curve.
PREVIEW_ALPHA_ORDER = (0, 2, -20, 20, 1, -2, 5, -5, 10, -1, -10)
MAX_QUICK_COST = 2_000_000  # up to this cost in `_is_quick`, a repeat takes about a second
DEFAULT_SWEEP_SECONDS = 30  # limits the default number of repeats if there are extra predictors

type RepeatJobs = list[list[Job[np.ndarray]]]  # the jobs of each repeat


def _estimate_seconds(network: Network, predictor_names: tuple[str, ...]) -> float:
    return estimate_ranking_seconds(network, [PREDICTORS[name] for name in predictor_names])


def _is_quick(network: Network, extra_predictor_names: tuple[str, ...]) -> bool:
    """Return whether a repeat over all of `PAPER_ALPHAS` is short enough to be one job."""
    cost = 2 * count_wedges(network) + 20 * network.n_links
    ranking_seconds = _estimate_seconds(network, extra_predictor_names)
    extra_seconds = ranking_seconds * len(PAPER_ALPHAS) * len(SWEEP_FRACTIONS)
    return cost <= MAX_QUICK_COST and extra_seconds <= 1


def _select_alphas(network: Network, extra_predictor_names: tuple[str, ...]) -> tuple[int, ...]:
    return PAPER_ALPHAS if _is_quick(network, extra_predictor_names) else COARSE_ALPHAS


def estimate_repeat_seconds(network: Network, extra_predictor_names: tuple[str, ...]) -> float:
    """Return the time on one core for one repeat, with the paper's predictors and the extra."""
    ranking_seconds = _estimate_seconds(network, PAPER_PREDICTOR_NAMES + extra_predictor_names)
    alpha_count = len(_select_alphas(network, extra_predictor_names))
    return ranking_seconds * alpha_count * len(SWEEP_FRACTIONS)


def get_default_repeat_count(network: Network, extra_predictor_names: tuple[str, ...] = ()) -> int:
    """Return the paper's 100 repeats if they take only seconds, and otherwise fewer."""
    max_count = 100 if network.n_links < 5000 and _is_quick(network, ()) else 5
    if not extra_predictor_names:
        return max_count
    repeat_seconds = estimate_repeat_seconds(network, extra_predictor_names)
    return int(np.clip(DEFAULT_SWEEP_SECONDS / repeat_seconds, 2, max_count))


class SweepResult(NamedTuple):
    """A sweep's table from the repeats that have finished, or from a preview if none has."""

    table: pd.DataFrame
    finished_repeat_count: int
    planned_repeat_count: int

    @property
    def partial_note(self) -> str:
        """The label for every display of an unfinished result. It is empty for a finished one."""
        if not self.finished_repeat_count:
            return (
                "Partial: the first repeat, at one f and "
                f"{self.table['alpha'].nunique()} of {len(COARSE_ALPHAS)} values of α"
            )
        if self.finished_repeat_count < self.planned_repeat_count:
            return f"Partial: {self.finished_repeat_count} of {self.planned_repeat_count} repeats"
        return ""

    def build_export_table(self) -> pd.DataFrame:
        """Return `table`, with columns that mark it as partial if it is."""
        if not self.partial_note:
            return self.table
        return self.table.assign(
            partial=True,
            repeats_done=self.finished_repeat_count,
            repeats_planned=self.planned_repeat_count,
        )


@dataclass(frozen=True)
class Sweep:
    """Builds the jobs of `experiment` over `alphas` and `SWEEP_FRACTIONS`, and tabulates them."""

    experiment: DeletionExperiment
    extra_predictor_names: tuple[str, ...] = ()  # of its predictors after the paper's four

    @cached_property
    def is_quick(self) -> bool:
        return _is_quick(self.experiment.network, self.extra_predictor_names)

    @property
    def alphas(self) -> tuple[int, ...]:
        return PAPER_ALPHAS if self.is_quick else COARSE_ALPHAS

    def get_settings(self, repeats: int) -> dict[str, object]:
        """Return the arguments of `deletion_sweep` that its table does not show."""
        settings = {name: getattr(self.experiment, name) for name in SAVED_SWEEP_SETTINGS}
        return {"repeats": repeats} | settings

    def build_jobs(self, repeats: int) -> RepeatJobs:
        """Return one job for each repeat of a quick sweep, and otherwise one for each α in each."""
        alpha_groups = [self.alphas] if self.is_quick else [(alpha,) for alpha in self.alphas]
        return [
            [self._build_job(repeat, alphas, SWEEP_FRACTIONS) for alphas in alpha_groups]
            for repeat in range(repeats)
        ]

    def collect_result(self, jobs: RepeatJobs) -> SweepResult | None:
        """Tabulate the repeats of `jobs` that have finished, or return None if none has."""
        finished_repeats = []
        for repeat_jobs in jobs:
            results = [job.get_cached_result() for job in repeat_jobs]
            parts = [result for result in results if result is not None]
            if len(parts) == len(repeat_jobs):
                finished_repeats.append(np.concatenate(parts))
        if not finished_repeats:
            return None
        table = self._tabulate_results(np.array(finished_repeats), self.alphas, SWEEP_FRACTIONS)
        return SweepResult(table, len(finished_repeats), len(jobs))

    def build_preview_jobs(self, fraction: float) -> dict[int, Job[np.ndarray]]:
        """Return a job for each α of the first repeat at `fraction`, unless the sweep is quick."""
        alphas = () if self.is_quick else PREVIEW_ALPHA_ORDER
        return {alpha: self._build_job(0, (alpha,), (fraction,)) for alpha in alphas}

    def tabulate_preview(
        self, results_by_alpha: dict[int, np.ndarray], fraction: float, planned_repeat_count: int
    ) -> SweepResult:
        """Tabulate the results of those of `build_preview_jobs` that have finished."""
        alphas = tuple(sorted(results_by_alpha))
        results = np.concatenate([results_by_alpha[alpha] for alpha in alphas])[None]
        table = self._tabulate_results(results, alphas, (fraction,))
        return SweepResult(table, 0, planned_repeat_count)

    def _build_job(self, repeat: int, alphas: tuple, fractions: tuple) -> Job[np.ndarray]:
        return Job(DeletionExperiment.run_repeat, self.experiment, repeat, alphas, fractions)

    def _tabulate_results(
        self, results: np.ndarray, alphas: tuple, fractions: tuple
    ) -> pd.DataFrame:
        predictor_names = PAPER_PREDICTOR_NAMES + self.extra_predictor_names
        return tabulate_sweep(results, alphas, fractions, self.experiment.auc, predictor_names)
