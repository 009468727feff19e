"""The registry of attacks on one target node."""

from dataclasses import dataclass

from ..core.constraints import DIRECT, INDIRECT, MODES, UNLIMITED
from ..core.errors import check_choice
from ..runtime.registry import Registry, UserRole
from ..runtime.user_code import UserCallable
from .base import AttackSpec


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class TargetedAttackSpec(AttackSpec):
    """The spec of an attack on one target node."""

    modes: tuple[str, ...] = tuple(MODES)  # the first is the default
    stop_reason: str = "no legal flip is left"  # why it may end before its budget is spent
    options: tuple[str, ...] = ()  # the keyword arguments of its `generate_flips`
    is_gradient_based: bool = False  # the surrogate's gradient explains its choices
    reads_split: bool = False  # it needs the nodes that the surrogate was trained on
    reads_test_labels: bool = False  # of nodes other than the target

    def resolve_mode(self, mode: str | None) -> str:
        """Return `mode` if this attack supports it, or its default mode for None."""
        if mode is None:
            return self.modes[0]
        check_choice(f"The mode of {self.name}", mode, self.modes)
        return mode


def _build_user_spec(function: UserCallable) -> TargetedAttackSpec:
    return TargetedAttackSpec(
        function.name,
        function.name,
        "is your own",
        stop_reason=f"{function.name} gave no more flips",
        version=function.version,
        user_callable=function,
    )


TARGETED_ATTACKS = Registry(
    "method",
    [
        TargetedAttackSpec(
            "fga",
            "FGA",
            "flips the link with the largest gradient",
            stop_reason="no flip that is left has a gradient against the target",
            uses_surrogate=True,
            is_gradient_based=True,
        ),
        TargetedAttackSpec(
            "nettack",
            "Nettack",
            "tries every flip on a linear GCN and keeps the degrees plausible",
            modes=(DIRECT, INDIRECT),
            stop_reason="every flip that is left would isolate a node or fail the degree test",
            options=("degree_test",),
            uses_surrogate=True,
            reads_split=True,
            version=2,
        ),
        TargetedAttackSpec(
            "dice",
            "DICE",
            "cuts the target's links and joins it to other classes",
            modes=(DIRECT,),
            is_baseline=True,
            reads_test_labels=True,  # as section 3.2 of the FGA paper defines it
        ),
        TargetedAttackSpec(
            "random",
            "Random",
            "flips links anywhere at random",
            modes=(UNLIMITED,),
            is_baseline=True,
        ),
        TargetedAttackSpec(
            "greedy",
            "Greedy",
            "tries the gradient's best flips and keeps the best true effect",
            uses_surrogate=True,
            is_gradient_based=True,
            reads_split=True,
            version=2,
        ),
        TargetedAttackSpec(
            "query",
            "Query",
            "asks the attacked model about likely flips and keeps the one that hurts it most",
            queries_victim=True,
        ),
        TargetedAttackSpec(
            "walk",
            "Walk",
            "aims at random-walk embeddings instead of the GCN",
            modes=(DIRECT,),
            uses_surrogate=True,
            reads_split=True,
            version=2,
        ),
    ],
    UserRole("an attack", (("network", "target", "budget", "seed"),), _build_user_spec),
)
