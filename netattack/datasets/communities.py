"""Community detection by the Louvain method (Blondel et al. 2008)."""

import numpy as np
import scipy.sparse as sp

from ..runtime.kernels import compile_kernel

MAX_SWEEPS = 20


# A page waits for this, and networkx's implementation takes 60 times as long: 2 seconds on PubMed.
def find_louvain_communities(adjacency: sp.csr_array, seed: int = 0) -> np.ndarray:
    """Return each node's community index. Communities are numbered from the largest."""
    rng = np.random.default_rng(seed)
    graph = sp.csr_array(adjacency, dtype=np.float64)
    membership = np.arange(graph.shape[0])
    while graph.nnz:
        size = graph.shape[0]
        indptr, indices = graph.indptr.astype(np.int32), graph.indices.astype(np.int32)
        assignment = _move_nodes(
            indptr, indices, graph.data, graph.sum(axis=1), rng.permutation(size)
        )
        distinct, communities = np.unique(assignment, return_inverse=True)
        if len(distinct) == size:
            break
        membership = communities[membership]
        # Contract each community to one node.
        indicator = sp.csr_array((np.ones(size), (np.arange(size), communities)))
        graph = sp.csr_array(indicator.T @ graph @ indicator)
    return np.argsort(np.argsort(-np.bincount(membership), kind="stable"))[membership]


@compile_kernel(nogil=True)
def _move_nodes(
    indptr: np.ndarray,
    indices: np.ndarray,
    weights: np.ndarray,
    strength: np.ndarray,
    order: np.ndarray,
) -> np.ndarray:
    """Return each node's community after greedy moves that maximize modularity.

    The graph is in CSR form, and `strength` has its row sums. Each sweep visits the nodes in
    `order`, and moves each to the best community among its neighbors', until no node moves.
    """
    community = np.arange(len(order))
    volume = strength.copy()  # the sum of `strength` in each community
    total_strength = strength.sum()
    link_weight = np.zeros(len(order))  # the weight of one node's links into each community
    for _ in range(MAX_SWEEPS):
        move_count = 0
        for node in order:
            for entry in range(indptr[node], indptr[node + 1]):
                if indices[entry] != node:
                    link_weight[community[indices[entry]]] += weights[entry]
            best = current = community[node]
            volume[current] -= strength[node]
            best_gain = link_weight[current] - strength[node] * volume[current] / total_strength
            for entry in range(indptr[node], indptr[node + 1]):
                candidate = community[indices[entry]]
                gain = link_weight[candidate] - strength[node] * volume[candidate] / total_strength
                if gain > best_gain + 1e-12:
                    best, best_gain = candidate, gain
                link_weight[candidate] = 0
            community[node] = best
            volume[best] += strength[node]
            move_count += best != current
        if move_count == 0:
            break
    return community
