"""An attack on the whole network as short jobs, so that a page can show it while it runs."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..attack_specs.untargeted import GLOBAL_ATTACKS, GlobalAttackSpec
from ..attacks.global_attack import generate_flip_batches
from ..attacks.global_config import GlobalAttackConfig
from ..core.driver import PerturbationLog, run_attack
from ..core.flip import extract_flips
from ..core.formatting import pluralize
from ..core.network import Flip, Network
from ..evaluation.accuracy_curve import (
    AccuracyCurve,
    EvaluationResult,
    compute_checkpoints,
    evaluate_victim,
)
from ..evaluation.flip_statistics import FlipStatistics
from ..models.surrogate import get_surrogate
from ..models.victims import Victim
from ..projections.layout import Layout2D
from ..projections.projection import compute_initial_projection, compute_next_projection
from ..runtime.jobs import Job, cached
from ..traces.trace import Trace


@dataclass(frozen=True)
class GlobalAttackRun:
    """A built-in attack with its budget, or a finished trace. A step is a number of flips."""

    clean: Network
    source: GlobalAttackSpec | Trace
    budget: int
    seed: int

    @property
    def title(self) -> str:
        return "Your pair" if isinstance(self.source, Trace) else self.source.title

    @cached_property
    def steps(self) -> list[int]:
        """The checkpoints at which the victim is evaluated."""
        return compute_checkpoints(self.budget)

    def get_previous_step(self, step: int) -> int:
        return self.steps[self.steps.index(step) - 1]

    def get_flips(self, step: int) -> tuple[Flip, ...]:
        """Return the first `step` flips, or fewer if the attack ended early."""
        return _compute_flips(self, step)[:step]

    def get_evaluation_job(
        self, victim: Victim, step: int, run: int
    ) -> Job[tuple[int, EvaluationResult]]:
        """Return the job for the number of flips at `step`, and the result of retraining `run`."""
        return Job(_evaluate_step, self if step else self._empty_run, victim, step, run)

    def get_projection_job(self, victim: Victim, step: int) -> Job[Layout2D]:
        """Return the job for the t-SNE projection of the first retraining's hidden layer.

        Each projection starts from that of the previous step.
        """
        return Job(_project_step, self if step else self._empty_run, victim, step)

    @property
    def _empty_run(self) -> GlobalAttackRun:
        """A run with no flips, through which all attacks share the jobs of step 0."""
        return GlobalAttackRun(self.clean, GLOBAL_ATTACKS["random"], 0, self.seed)


@cached
def _compute_flips(attack_run: GlobalAttackRun, step: int) -> tuple[Flip, ...]:
    """Return whole batches of flips, up to the first batch that reaches `step`."""
    if isinstance(attack_run.source, Trace):
        return attack_run.source.link_flips
    if not step:
        return ()
    previous = _compute_flips(attack_run, attack_run.get_previous_step(step))
    if len(previous) >= step:
        return previous
    clean, spec, seed = attack_run.clean, attack_run.source, attack_run.seed
    model = get_surrogate(clean, seed) if spec.reads_model else None
    config = GlobalAttackConfig(clean, spec, attack_run.budget, seed, model)
    log = PerturbationLog(clean, previous)
    batches = generate_flip_batches(config, log)
    run_attack(log, batches, config.budget, should_stop=lambda log: len(log.perturbations) >= step)
    return extract_flips(log.perturbations)


@cached
def _evaluate_step(
    attack_run: GlobalAttackRun, victim: Victim, step: int, run: int
) -> tuple[int, EvaluationResult]:
    clean, flips = attack_run.clean, attack_run.get_flips(step)
    attacked = clean.apply_flips(flips)
    cache_key = "judged", attacked.fingerprint, run
    arrays = victim.load_or_compute(
        clean, cache_key, lambda: evaluate_victim(victim, clean, attacked, run)
    )
    return len(flips), EvaluationResult(*arrays)


@cached
def _project_step(attack_run: GlobalAttackRun, victim: Victim, step: int) -> Layout2D:
    _, evaluation = attack_run.get_evaluation_job(victim, step, 0).get()
    embeddings = evaluation.embeddings
    if not step:
        arrays = victim.load_or_compute(
            attack_run.clean, "whole map", lambda: compute_initial_projection(embeddings, "tsne")
        )
        return Layout2D(*arrays)
    previous = attack_run.get_projection_job(victim, attack_run.get_previous_step(step)).get()
    return compute_next_projection(previous, embeddings, "tsne", [])


def describe_accuracy_change(
    title: str, clean: Network, curve: AccuracyCurve, point_index: int, victim_name: str = "the GCN"
) -> str:
    """Return a sentence that compares the accuracy at `point_index` with the clean accuracy."""
    flip_count = int(curve.flip_counts[point_index])
    before, after = curve.mean[0], curve.mean[point_index]
    if not flip_count:
        return f"Before any flip, {victim_name} gets {before:.1%} of the test nodes right."
    return (
        f"{title}: after {pluralize(flip_count, 'flip')}, "
        f"{flip_count / clean.n_links:.1%} of the links, "
        f"{victim_name} gets {after:.1%} of the test nodes right, against {before:.1%} before."
    )


def describe_flip_statistics(statistics: FlipStatistics) -> str:
    flip_count, addition_count = statistics.flip_count, statistics.addition_count
    if not flip_count:
        return "No link has been flipped."
    return (
        f"It added {pluralize(addition_count, 'link')} and removed "
        f"{flip_count - addition_count:,}. Of these flips, "
        f"{statistics.between_class_count / flip_count:.0%} are between classes and "
        f"{statistics.training_flip_count / flip_count:.0%} touch a training node "
        f"(of all pairs of nodes, {statistics.training_pair_fraction:.0%} do). "
        f"Their ends had a median degree of {np.median(statistics.endpoint_degrees):g}, "
        f"against {np.median(statistics.degrees):g} for all nodes."
    )
