"""The constraints on the perturbations of an attack."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import numpy as np

from .errors import InputError, check_choice
from .flip import Flip
from .network import Network, Node
from .perturbation import Perturbation

UNLIMITED, DIRECT, INDIRECT = "unlimited", "direct", "indirect"
MODES = {
    UNLIMITED: "any link",
    DIRECT: "the target's links",
    INDIRECT: "all but its links",
}


@dataclass(frozen=True)
class Constraints:
    """The rules that every perturbation of an attack follows.

    `mode` says whether a perturbation must touch `target` (direct), must not (indirect), or may
    (unlimited). In every mode, no part of the network is changed twice.

    >>> Constraints(0, "direct").allows(Flip(1, 2, added=True))
    False
    """

    target: int | None = None
    mode: str = UNLIMITED

    def __post_init__(self) -> None:
        check_choice("mode", self.mode, MODES)

    @property
    def allows_direct(self) -> bool:
        """Whether a perturbation may touch the target."""
        return self.mode != INDIRECT

    @property
    def allows_indirect(self) -> bool:
        """Whether a perturbation may touch other nodes only."""
        return self.mode != DIRECT

    def allows(self, perturbation: Perturbation) -> bool:
        """Return whether `perturbation` is allowed as the first one of an attack."""
        return self.allows_direct if self.target in perturbation.nodes else self.allows_indirect

    def get_partner_mask(self, node: int, node_count: int) -> np.ndarray:
        """Return, for each node, whether its link with `node` is allowed as a first flip."""
        is_target = node == self.target
        mask = np.full(node_count, self.allows_direct if is_target else self.allows_indirect)
        if self.target is not None:
            mask[self.target] = self.allows_direct
        mask[node] = False
        return mask

    def check_all(self, network: Network, perturbations: Sequence[Perturbation]) -> None:
        """Raise `InputError` at the first of `perturbations` that is not allowed."""
        step_by_key: dict[Hashable, int] = {}
        for step, perturbation in enumerate(perturbations, start=1):
            self._check(network, perturbation, step_by_key.get(perturbation.key))
            step_by_key[perturbation.key] = step

    def build_flip(
        self, network: Network, previous: Sequence[Perturbation], u: Node, v: Node
    ) -> Flip:
        """Return the flip of (u, v) in `network`, if it is allowed after `previous`.

        `network` is the one before `previous`, which are not checked themselves.
        """
        flip = network.build_flip(u, v)
        if flip.u == flip.v:
            raise InputError("A link needs two different nodes.")
        key = flip.key
        steps = (step for step, other in enumerate(previous, start=1) if other.key == key)
        self._check(network, flip, next(steps, None))
        return flip

    def _check(
        self, network: Network, perturbation: Perturbation, repeated_step: int | None
    ) -> None:
        """Raise `InputError` if `mode` forbids `perturbation`, or if it repeats an earlier one.

        `repeated_step` is the earlier step with the same `key`, or None if there is none.
        """
        if repeated_step is not None:
            raise InputError(perturbation.describe_repetition(network.names, repeated_step))
        if not self.allows(perturbation):
            name = "the target" if self.target is None else network.names[self.target]
            quantifier = "only" if self.allows_direct else "none of"
            raise InputError(
                f"In {self.mode} mode, {quantifier} the links of {name} may be flipped."
            )
