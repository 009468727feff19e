"""The objectives that targeted attacks minimize, and their shared greedy search."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from ..core.network import Flip, Network
from ..models.convolution import LINEAR
from .kernels.first_layer import FirstLayer
from .kernels.incremental_logits import compute_hidden_after_flips, compute_logit_margins
from .state import AttackState

# Maps a network and an array of pairs to the value after each pair alone is flipped.
Objective = Callable[[Network, np.ndarray], np.ndarray]


def minimize_greedily(
    state: AttackState, objective: Objective, select_candidates: Callable[[], np.ndarray]
) -> Iterator[Flip]:
    """Yield the flip with the lowest `objective`, until `select_candidates` returns no pair.

    The score of a flip is its value of `objective`. Of tied pairs, the lowest is flipped.
    """
    while len(pairs := select_candidates()):
        values = objective(state.network, pairs)
        u, v = min(pairs[values == values.min()].tolist(), key=sorted)
        yield state.network.build_flip(u, v, float(values.min()))


@dataclass(frozen=True)
class LinearMarginObjective:
    """The target's logit for `label` minus its largest other logit, in a linear GCN."""

    node_logits: np.ndarray  # X W₀ W₁, before any propagation
    target: int
    label: int

    def __call__(self, network: Network, pairs: np.ndarray) -> np.ndarray:
        layer = FirstLayer(network, self.node_logits)
        logits = compute_hidden_after_flips(layer, self.target, pairs, LINEAR)
        return compute_logit_margins(logits, self.label)
