"""Disconnect Internally, Connect Externally, as section 3.2 of the FGA paper defines it."""

from collections.abc import Iterator

import numpy as np

from ...core.network import Flip
from ..random_sampling import generate_random_flips
from ..state import AttackState


def generate_flips(state: AttackState) -> Iterator[Flip]:
    """Remove random links of the target, and link it to random nodes of other classes."""
    return generate_random_flips(state, _sample_removal, _sample_addition)


def _sample_removal(state: AttackState, rng: np.random.Generator) -> Flip | None:
    neighbors = state.network.get_neighbors(state.target)
    candidates = neighbors[state.get_flippable_mask(state.target)[neighbors]]
    return Flip(state.target, int(rng.choice(candidates)), added=False) if len(candidates) else None


def _sample_addition(state: AttackState, rng: np.random.Generator) -> Flip | None:
    labels = state.clean.require_labels()
    is_candidate = state.get_flippable_mask(state.target) & (labels >= 0) & (labels != state.label)
    is_candidate[state.network.get_neighbors(state.target)] = False
    candidates = np.flatnonzero(is_candidate)
    return Flip(state.target, int(rng.choice(candidates)), added=True) if len(candidates) else None
