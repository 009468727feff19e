"""The registry of attacks on a model's accuracy on the whole network."""

from dataclasses import dataclass

from ..core.errors import MAX_NODES
from ..runtime.registry import Registry
from .base import AttackSpec


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class GlobalAttackSpec(AttackSpec):
    """The spec of an attack on a model's accuracy on the whole network."""

    losses: tuple[str, ...] = ()  # the values of its option `loss`; the first is the default
    max_nodes: int = MAX_NODES
    max_training_entries: int | None = None  # of a matrix with a row for each training node
    reads_model: bool = True
    is_ordered: bool = True  # its first k flips are its attack for a budget of k
    assumes_fixed_weights: bool = False  # it is an evasion attack


GLOBAL_ATTACKS = Registry(
    "method",
    [
        GlobalAttackSpec(
            "meta",
            "Metattack variant",
            "follows the gradient through the training",
            losses=("tanh-margin", "cross-entropy"),
            max_nodes=30_000,
            max_training_entries=90_000_000,
            uses_surrogate=True,
        ),
        GlobalAttackSpec(
            "prbcd",
            "PR-BCD",
            "tunes all of its flips together against fixed weights",
            max_nodes=200_000,
            is_ordered=False,
            assumes_fixed_weights=True,
        ),
        GlobalAttackSpec(
            "dice",
            "DICE",
            "cuts links within classes and adds links between them",
            is_baseline=True,
        ),
        GlobalAttackSpec(
            "random",
            "Random",
            "removes and adds links at random",
            reads_model=False,
            is_baseline=True,
        ),
    ],
)
