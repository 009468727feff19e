"""The loop that runs every attack."""

from collections.abc import Callable, Iterable, Sequence
from enum import Enum, auto

from .network import Network
from .perturbation import Perturbation


class PerturbationLog:
    """The perturbations of a running attack. The attack reads it, and `run_attack` extends it."""

    def __init__(self, clean: Network, perturbations: Iterable[Perturbation] = ()) -> None:
        self.clean = clean
        self.perturbations = list(perturbations)
        self._network = clean
        self._applied_count = 0  # how many of `perturbations` are in `_network`

    @property
    def network(self) -> Network:
        """`clean` after `perturbations`. It is built on access, so that a batch costs one copy."""
        if self._applied_count < len(self.perturbations):
            self._network = self._network.apply_flips(self.perturbations[self._applied_count :])
            self._applied_count = len(self.perturbations)
        return self._network

    def apply(self, *perturbations: Perturbation) -> None:
        self.perturbations.extend(perturbations)


class StopCause(Enum):
    BUDGET = auto()
    PREDICATE = auto()
    EXHAUSTED = auto()  # the attack had no more perturbations


def run_attack[Log: PerturbationLog](
    log: Log,
    attack: Iterable[Perturbation | Sequence[Perturbation]],
    budget: int,
    *,
    should_stop: Callable[[Log], bool] | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> StopCause:
    """Apply the perturbations of `attack` to `log`, and return why the loop ended.

    Parameters
    ----------
    log
        Receives the perturbations. Those that it already holds count towards `budget`.
    attack
        Yields single perturbations, or batches that were chosen together. Each item is in `log`
        before the next one is requested, and none is requested once the budget is spent.
    budget
        The most perturbations in `log`. A batch that exceeds it is truncated.
    should_stop
        Is called with `log` after each item, but not before the first. True ends the attack.
    progress
        Is called with the number of perturbations and `budget` after each item.
    """
    items = iter(attack)
    while len(log.perturbations) < budget:
        item = next(items, None)
        if item is None:
            return StopCause.EXHAUSTED
        batch = [item] if isinstance(item, Perturbation) else item
        log.apply(*batch[: budget - len(log.perturbations)])
        if progress:
            progress(len(log.perturbations), budget)
        if should_stop and should_stop(log):
            return StopCause.PREDICATE
    return StopCause.BUDGET
