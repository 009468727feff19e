"""Pairs of nodes: as rows of two node indices, or as integer keys for sorting and searching."""

import numpy as np

from ..core.network import Network


def encode_pairs(pairs: np.ndarray, node_count: int) -> np.ndarray:
    """Return a key for each row of `pairs`, which is the same for (u, v) and (v, u)."""
    return pairs.min(axis=1).astype(np.int64) * node_count + pairs.max(axis=1)


def decode_pairs(keys: np.ndarray, node_count: int) -> np.ndarray:
    """Invert `encode_pairs`. Each row has its lower index first."""
    return np.column_stack(np.divmod(keys, node_count))


def sample_unlinked_pairs(network: Network, count: int, rng: np.random.Generator) -> np.ndarray:
    """Draw `count` random pairs, and return those of two different nodes that are not linked."""
    u, v = rng.integers(network.n_nodes, size=(2, count))
    return np.column_stack([u, v])[(network.adjacency[u, v] == 0) & (u != v)]
