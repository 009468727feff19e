"""Random walks, uniform or with node2vec's bias."""

from collections.abc import Iterator

import numpy as np
from numba import njit

from ...core.network import Network
from ...runtime.kernels import compile_kernel
from . import Preset

BATCH_STEP_COUNT = 2**22  # walk steps held in memory at once


def generate_walk_batches(
    network: Network, preset: Preset, seed: int, p: float = 1.0, q: float = 1.0
) -> Iterator[np.ndarray]:
    """Yield arrays with a walk in each row, biased by node2vec's `p` and `q`.

    Each of `preset.walks_per_node` rounds starts a walk at every linked node, in shuffled order.
    Each walk has its own random state, so a flip changes only the walks that visit an endpoint.
    """
    rng = np.random.default_rng(seed)
    adjacency = network.adjacency
    has_links = network.degrees > 0
    batch_size = BATCH_STEP_COUNT // preset.walk_length
    for _ in range(preset.walks_per_node):
        start_nodes = rng.permutation(network.n_nodes)
        rng_states = rng.integers(2**63, size=network.n_nodes, dtype=np.uint64)
        is_kept = has_links[start_nodes]
        start_nodes, rng_states = start_nodes[is_kept], rng_states[is_kept]
        for start in range(0, len(start_nodes), batch_size):
            batch = slice(start, start + batch_size)
            yield _sample_walks(
                adjacency.indptr,
                adjacency.indices,
                start_nodes[batch],
                rng_states[batch],
                preset.walk_length,
                1 / p,
                1 / q,
            )


@njit(inline="always")
def _draw_uniform(rng_states: np.ndarray, walk: int) -> float:
    """Advance the linear congruential generator of `walk`, and return a number in [0, 1)."""
    multiplier, increment = np.uint64(6364136223846793005), np.uint64(1442695040888963407)
    rng_states[walk] = rng_states[walk] * multiplier + increment
    return (rng_states[walk] >> np.uint64(11)) * 2.0**-53


@compile_kernel(nogil=True)
def _sample_walks(
    indptr: np.ndarray,
    indices: np.ndarray,
    start_nodes: np.ndarray,
    rng_states: np.ndarray,
    walk_length: int,
    return_weight: float,
    outward_weight: float,
) -> np.ndarray:
    """Return a walk from each of `start_nodes`.

    A step to the previous node has `return_weight`, one to a neighbor of the previous node has
    weight 1, and any other has `outward_weight`.
    """
    walks = np.empty((len(start_nodes), walk_length), np.int32)
    walks[:, 0] = start_nodes
    max_weight = max(return_weight, 1.0, outward_weight)
    for step in range(1, walk_length):
        for walk in range(len(start_nodes)):  # advanced together, so their memory reads overlap
            current = walks[walk, step - 1]
            offset = indptr[current]
            degree = indptr[current + 1] - indptr[current]
            while True:  # rejection sampling
                candidate = indices[offset + int(_draw_uniform(rng_states, walk) * degree)]
                walks[walk, step] = candidate
                if step == 1 or degree == 1 or return_weight == outward_weight == 1:
                    break
                previous = walks[walk, step - 2]
                neighbors = indices[indptr[previous] : indptr[previous + 1]]
                index = min(np.searchsorted(neighbors, candidate), len(neighbors) - 1)
                if candidate == previous:
                    weight = return_weight
                elif candidate == neighbors[index]:
                    weight = 1.0
                else:
                    weight = outward_weight
                if _draw_uniform(rng_states, walk) * max_weight < weight:
                    break
    return walks
