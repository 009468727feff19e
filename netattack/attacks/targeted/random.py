"""The random attack of section 3.2 of the FGA paper."""

from collections.abc import Iterator

import numpy as np

from ...core.network import Flip
from ..random_sampling import generate_random_flips
from ..state import AttackState


def generate_flips(state: AttackState) -> Iterator[Flip]:
    """Remove random links and link random pairs, anywhere in the network."""
    return generate_random_flips(state, _sample_removal, _sample_addition)


def _sample_removal(state: AttackState, rng: np.random.Generator) -> Flip | None:
    links = state.network.links.astype(np.int64)
    link_codes = links[:, 0] * state.clean.n_nodes + links[:, 1]
    candidates = links[~np.isin(link_codes, state.flipped_pair_codes)]
    if not len(candidates):
        return None
    u, v = candidates[rng.choice(len(candidates))].tolist()
    return Flip(u, v, added=False)


def _sample_addition(state: AttackState, rng: np.random.Generator) -> Flip | None:
    """Return the addition of a random pair that was never linked, by rejection sampling."""
    network = state.network
    node_count = state.clean.n_nodes
    while network.n_links + state.removal_count < node_count * (node_count - 1) // 2:
        u, v = sorted(rng.integers(node_count, size=2).tolist())
        if u != v and not (state.clean.has_link(u, v) or network.has_link(u, v)):
            return Flip(u, v, added=True)
    return None
