"""The state of an attack on one target, which the attack reads before each perturbation."""

from __future__ import annotations

from array import array
from bisect import insort
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from ..core.constraints import Constraints
from ..core.driver import PerturbationLog
from ..core.network import Flip, Network
from ..core.perturbation import Perturbation
from ..models.adapters import resolve_target_class
from ..models.base import Model
from ..models.gcn import GCN
from ..models.surrogate import get_surrogate

if TYPE_CHECKING:
    from .kernels.first_layer import FirstLayer
    from .kernels.gradient import LinkGradient


class AttackState(PerturbationLog):
    """The attack on `constraints.target` so far, beginning with the perturbations in `start`."""

    def __init__(
        self,
        clean: Network,
        constraints: Constraints,
        surrogate: GCN | None = None,
        victim: Model | None = None,
        *,
        budget: int = 20,
        seed: int = 0,
        start: Sequence[Perturbation] = (),
    ) -> None:
        assert constraints.target is not None
        super().__init__(clean)
        self.constraints = constraints
        self.target = constraints.target
        self.budget = int(budget)
        self.seed = int(seed)
        self._surrogate = surrogate
        self._victim = victim
        self._layer: FirstLayer | None = None
        # `apply` updates these, since computing them from all perturbations would be quadratic.
        self.removal_count = 0
        self._pair_codes = array("q")
        self._flipped_partners: defaultdict[int, array[int]] = defaultdict(lambda: array("q"))
        self.apply(*start)

    def apply(self, *perturbations: Perturbation) -> None:
        for perturbation in perturbations:
            super().apply(perturbation)
            self._record_links(perturbation)
            if self._layer and isinstance(perturbation, Flip):
                self._layer.apply_flip(self.network, perturbation)
            else:
                self._layer = None  # only a flip has an incremental update

    def _record_links(self, perturbation: Perturbation) -> None:
        removed_links = perturbation.removed_links
        self.removal_count += len(removed_links)
        for u, v in removed_links + perturbation.added_links:
            insort(self._pair_codes, u * self.clean.n_nodes + v)
            self._flipped_partners[u].append(v)
            self._flipped_partners[v].append(u)

    @property
    def surrogate(self) -> GCN:
        """The attacker's model, which has gradients. It is trained once, and only if needed."""
        self._surrogate = self._surrogate or get_surrogate(self.clean, self.seed)
        return self._surrogate

    @property
    def victim(self) -> Model:
        """The model under attack, which gives only predictions. By default it is `surrogate`."""
        return self._victim or self.surrogate

    @property
    def recorded_model(self) -> Model | None:
        """`victim`, or None if no model was given or needed."""
        return self._victim or self._surrogate

    @cached_property
    def label(self) -> int:
        """The target's true class, or its predicted class if that is unknown."""
        true_label = int(self.clean.require_labels()[self.target])
        if true_label >= 0:  # reading `victim` could train a GCN, which DICE does not need
            return true_label
        return resolve_target_class(self.victim, self.clean, self.target)

    @property
    def flipped_pair_codes(self) -> np.ndarray:
        """u · n_nodes + v, with u < v, for each pair that has been flipped, sorted."""
        return np.array(self._pair_codes, dtype=np.int64)

    def get_flippable_mask(self, node: int) -> np.ndarray:
        """Return, for each node, whether its link with `node` may still be flipped.

        The target's entry is False: its links are those of `get_flippable_mask(target)`.
        """
        mask = self.constraints.get_partner_mask(node, self.clean.n_nodes)
        mask[np.array(self._flipped_partners[node])] = False
        mask[self.target] = False
        return mask

    @property
    def layer(self) -> FirstLayer:
        """The first layer of `surrogate` on `network`."""
        if self._layer is None:
            from .kernels.first_layer import FirstLayer  # importing numba is slow

            self._layer = FirstLayer(self.network, self.surrogate.compute_xw0(self.network))
        return self._layer

    def compute_gradient(self) -> LinkGradient:
        """Return the link gradient of `surrogate`, which is valid until the next perturbation."""
        from .kernels.gradient import LinkGradient

        return LinkGradient(self.layer, self.surrogate.w1, self.target, self.label)

    def get_top_flips(self, count: int) -> list[Flip]:
        """Return up to `count` allowed flips with the largest gradients, best first."""
        gradient = self.compute_gradient()
        return gradient.find_best_flips(count, self.constraints, self.flipped_pair_codes)
