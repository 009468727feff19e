"""The units of work of an experiment. Equal tasks have equal results, so each runs once."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from ..attacks.targeted_attack import attack
from ..core.network import Flip
from ..evaluation.accuracy import Accuracy, compute_victim_accuracy
from ..models.base import Model
from ..models.defences import defend_network
from ..models.surrogate import get_surrogate
from ..models.victim_specs import VictimSpec
from ..models.victims import Victim
from ..runtime.threads import limit_blas_threads
from .attack_variants import AttackVariant
from .experiment import Experiment


class Task[Result](ABC):
    """Gives a `Result` for each target. `journal_format` defines how both are saved."""

    @abstractmethod
    def prepare(self, experiment: Experiment) -> Any:
        """Return what is trained only once, in the main process, so that all workers share it."""

    @abstractmethod
    def run(self, experiment: Experiment, targets: Sequence[int], prepared: Any) -> list[Result]:
        """Return a result for each of `targets`, on any worker. `prepared` is from `prepare`."""

    def run_locally(self, experiment: Experiment, targets: Sequence[int]) -> list[Result]:
        return self.run(experiment, targets, self.prepare(experiment))


@dataclass(frozen=True)
class AttackTask(Task[tuple[Flip, ...]]):
    """The flips of an attack, in its order, without their scores."""

    attack: AttackVariant
    queried_victim: VictimSpec | None = None

    @staticmethod
    def for_victim(attack: AttackVariant, victim: VictimSpec) -> AttackTask:
        """Return the task of `attack`, which all victims share unless it queries them."""
        return AttackTask(attack, victim if attack.spec.queries_victim else None)

    def prepare(self, experiment: Experiment) -> Model | None:
        if self.queried_victim:
            return experiment.get_victim(self.queried_victim).get_query_model(experiment.network)
        if self.attack.spec.user_callable:
            return None
        return get_surrogate(experiment.network, experiment.seed)

    def run(
        self, experiment: Experiment, targets: Sequence[int], prepared: Model | None
    ) -> list[tuple[Flip, ...]]:
        with limit_blas_threads():
            traces = [
                attack(
                    experiment.network,
                    target,
                    method=self.attack.spec,
                    mode=self.attack.mode,
                    budget=experiment.budget,
                    model=prepared,
                    seed=experiment.seed,
                )
                for target in targets
            ]
        return [tuple(flip.normalize() for flip in trace.link_flips) for trace in traces]


@dataclass(frozen=True)
class VictimTask[Result](Task[Result]):
    """A task that evaluates `victim`."""

    victim: VictimSpec

    def prepare(self, experiment: Experiment) -> Victim:
        return experiment.get_victim(self.victim).bind_to_clean_network(experiment.network)


@dataclass(frozen=True)
class PredictionTask(VictimTask[int]):
    """The class that one retraining predicts for the target, after `flips`."""

    run_number: int
    flips: tuple[Flip, ...] = ()  # from `sort_flips`

    def run(self, experiment: Experiment, targets: Sequence[int], prepared: Victim) -> list[int]:
        attacked = experiment.network.apply_flips(self.flips)
        return prepared.predict_targets(attacked, targets, self.run_number).argmax(axis=1).tolist()


@dataclass(frozen=True)
class AccuracyTask(VictimTask[Accuracy]):
    """The victim's accuracy on the clean network, which is the same for every target."""

    def run(
        self, experiment: Experiment, targets: Sequence[int], prepared: Victim
    ) -> list[Accuracy]:
        clean = experiment.network
        return [compute_victim_accuracy(prepared, clean, prepared.fit(clean, run=0))] * len(targets)


@dataclass(frozen=True)
class DroppedLinksTask(VictimTask[int | None]):
    """How many clean links the victim's defences drop; None if an old format did not save that."""

    def run(
        self, experiment: Experiment, targets: Sequence[int], prepared: Victim
    ) -> list[int | None]:
        clean = experiment.network
        defended = prepared.apply_defence(clean)
        model = self.victim.get_trained_model()
        if model:
            defended = defend_network(defended, model.defence)
        return [len(clean.find_links_not_in(defended))] * len(targets)


def sort_flips(flips: Iterable[Flip]) -> tuple[Flip, ...]:
    """Return `flips` in the order of their pairs, so that equal sets of them share a task."""
    return tuple(sorted(flips, key=lambda flip: flip.pair))
