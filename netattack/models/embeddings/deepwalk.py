"""DeepWalk (Perozzi et al. 2014) and node2vec (Grover and Leskovec 2016)."""

import numpy as np
from scipy.sparse.csgraph import connected_components

from ...core.errors import check_number
from ...core.network import Network
from . import LARGE_NETWORK_NODES, Preset
from .skipgram import train_skip_gram
from .walks import generate_walk_batches


def train_deepwalk(network: Network, preset: Preset, dim: int, seed: int) -> np.ndarray:
    """Return the skip-gram embedding of uniform random walks."""
    return train_node2vec(network, preset, dim, seed, p=1.0, q=1.0)


def train_node2vec(
    network: Network, preset: Preset, dim: int, seed: int, p: float = 1.0, q: float = 0.5
) -> np.ndarray:
    """Return the skip-gram embedding of walks that return with weight 1/p, and leave with 1/q."""
    check_number("p", p, 0.01, 100)
    check_number("q", q, 0.01, 100)
    return train_skip_gram(
        generate_walk_batches(network, preset, seed, p, q),
        walk_count=preset.walks_per_node * int(np.count_nonzero(network.degrees)),
        frequencies=compute_visit_frequencies(network),
        dim=dim,
        window=preset.window,
        learning_rate=preset.learning_rate,
        seed=seed,
        shares_negatives=network.n_nodes > LARGE_NETWORK_NODES,
    )


def compute_visit_frequencies(network: Network) -> np.ndarray:
    """Return the relative frequency with which long walks visit each node.

    That is the node's fraction of its component's total degree, times the component's size.
    """
    _, component_ids = connected_components(network.adjacency, connection="strong")
    volumes = np.maximum(np.bincount(component_ids, weights=network.degrees), 1)
    return network.degrees * (np.bincount(component_ids) / volumes)[component_ids]
