"""The order of removals and additions in the random baselines (FGA paper, section 3.2)."""

from collections.abc import Callable, Iterator

import numpy as np

from ..core.network import Flip
from .state import AttackState

# Returns a random allowed flip of one kind, or None if there is none.
FlipSampler = Callable[[AttackState, np.random.Generator], Flip | None]


def generate_random_flips(
    state: AttackState, sample_removal: FlipSampler, sample_addition: FlipSampler
) -> Iterator[Flip]:
    """Yield b removals and K − b additions, for the budget K and b = min(K, target's degree) // 2.

    The removals are evenly spaced, so every prefix has about the same proportion of them.
    """
    rng = np.random.default_rng([state.seed, state.target])
    total_removal_count = min(len(state.clean.get_neighbors(state.target)), state.budget) // 2
    while True:
        step = len(state.perturbations) + 1
        # This is b · step / K, rounded half up.
        expected_count = (2 * total_removal_count * step + state.budget) // (2 * state.budget)
        flip = sample_removal(state, rng) if state.removal_count < expected_count else None
        if flip is None:
            flip = sample_addition(state, rng)
        if flip is None:
            return
        yield flip
