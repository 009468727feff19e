"""Statistics of the flips of an attack on the whole network, and the flips near one node."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..core.flip import stack_flip_pairs
from ..core.network import Flip, Network
from ..models.splits import split_nodes

GCN_HOP_COUNT = 2  # the GCN reads the features and degrees of nodes up to this distance


class FlipStatistics(NamedTuple):
    """Counts of flips. Classes are the true ones, and degrees those of the clean network."""

    flip_count: int
    addition_count: int
    between_class_count: int
    within_class_count: int  # a flip with an endpoint of unknown class is in neither count
    training_flip_count: int  # flips with a training node as an endpoint
    training_pair_fraction: float  # the fraction of all pairs with such an endpoint
    endpoint_degrees: np.ndarray
    degrees: np.ndarray  # of all nodes


def compute_flip_statistics(clean: Network, flips: Sequence[Flip], seed: int) -> FlipStatistics:
    """Return the statistics of `flips`, with the training nodes of the split of `seed`."""
    pairs = stack_flip_pairs(flips)
    train_nodes = split_nodes(clean, seed).train
    node_count = clean.n_nodes
    other_count = node_count - len(train_nodes)
    labels = clean.require_labels()[pairs]
    u_labels, v_labels = labels[(labels >= 0).all(axis=1)].T
    return FlipStatistics(
        flip_count=len(flips),
        addition_count=sum(flip.added for flip in flips),
        between_class_count=int(np.sum(u_labels != v_labels)),
        within_class_count=int(np.sum(u_labels == v_labels)),
        training_flip_count=int(np.isin(pairs, train_nodes).any(axis=1).sum()),
        training_pair_fraction=1
        - other_count * (other_count - 1) / (node_count * (node_count - 1)),
        endpoint_degrees=clean.degrees[pairs].ravel(),
        degrees=clean.degrees,
    )


def find_nearby_flips(clean: Network, flips: Sequence[Flip], node: int) -> tuple[Flip, ...]:
    """Return the flips that can change a fixed GCN's prediction for `node`, nearest first."""
    from scipy.sparse.csgraph import dijkstra

    union_adjacency = clean.apply_flips(flip for flip in flips if flip.added).to_scipy()
    distances = dijkstra(union_adjacency, indices=node, unweighted=True, limit=GCN_HOP_COUNT + 1)
    min_distances, max_distances = np.sort(distances[stack_flip_pairs(flips)]).T
    order = np.lexsort((max_distances, min_distances))
    return tuple(flips[index] for index in order if min_distances[index] <= GCN_HOP_COUNT)
