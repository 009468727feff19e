"""The random sampling of flips for the two baseline attacks on the whole network."""

from collections.abc import Callable, Iterator
from itertools import islice

import numpy as np

from ..core.driver import PerturbationLog
from ..core.network import Flip, Network
from .global_config import GlobalAttackConfig

# Maps the endpoint arrays u and v to a mask of the pairs that may be flipped.
PairFilter = Callable[[np.ndarray, np.ndarray], np.ndarray]

PAIRS_PER_DRAW = 1 << 16


def generate_random_flip_batches(
    config: GlobalAttackConfig, log: PerturbationLog, may_remove: PairFilter, may_add: PairFilter
) -> Iterator[list[Flip]]:
    """Yield one batch with the flips that follow those in `log`, up to `config.budget`.

    Each flip is a removal or an addition with equal probability. Once one kind is exhausted, all
    further flips are of the other kind.
    """
    kind_rng, removal_rng, addition_rng = np.random.default_rng(config.seed).spawn(3)
    links = config.clean.links
    removed_pairs = removal_rng.permutation(links[may_remove(*links.T)]).tolist()
    added_pairs = _sample_unlinked_pairs(config.clean, may_add, addition_rng)
    generators = [
        (Flip(u, v, False, by=config.spec.name) for u, v in removed_pairs),
        (Flip(u, v, True, by=config.spec.name) for u, v in added_pairs),
    ]

    def interleave_flips() -> Iterator[Flip]:
        while generators:
            generator = generators[int(kind_rng.random() * len(generators))]
            if flip := next(generator, None):
                yield flip
            else:
                generators.remove(generator)

    flips = list(islice(interleave_flips(), len(log.perturbations), config.budget))
    if flips:
        yield flips


def _sample_unlinked_pairs(
    network: Network, may_add: PairFilter, rng: np.random.Generator
) -> Iterator[tuple[int, int]]:
    """Yield distinct unlinked pairs in random order, until a draw contains no new pair."""
    seen_pairs: set[tuple[int, int]] = set()
    previous_count = -1
    while len(seen_pairs) > previous_count:
        previous_count = len(seen_pairs)
        u, v = np.sort(rng.integers(network.n_nodes, size=(PAIRS_PER_DRAW, 2))).T
        is_allowed = (u != v) & may_add(u, v) & (network.adjacency[u, v] == 0)
        for pair in zip(u[is_allowed].tolist(), v[is_allowed].tolist(), strict=True):
            if pair not in seen_pairs:
                seen_pairs.add(pair)
                yield pair
