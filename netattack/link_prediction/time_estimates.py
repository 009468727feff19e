"""The seconds that each predictor takes for one ranking on one core.

The constants are fitted to the built-in networks, within a factor of about 3.
"""

import numpy as np

from ..core.network import Network
from ..models.victims import select_quick_preset


def count_wedges(network: Network) -> int:
    """Return Σ k²/2 over the degrees k, which approximates the number of paths of two links."""
    return int(np.sum(network.degrees.astype(np.int64) ** 2)) // 2


def estimate_neighbor_sum_seconds(network: Network) -> float:
    """Return the time for one of RA, AA and CN, which each take a third of a shared pass."""
    return 1e-9 * count_wedges(network) / 3 + 4e-8 * network.n_links


def _estimate_sparse_rows_seconds(network: Network, path_length: int) -> float:
    walk_counts = network.degrees.astype(float)
    for _ in range(path_length - 1):
        walk_counts = network.adjacency @ walk_counts
    operation_count = walk_counts.clip(max=2 * network.n_links).sum()
    pair_count = walk_counts.clip(max=network.n_nodes).sum()
    return 1e-3 + 3e-9 * operation_count + 1.5e-8 * pair_count


def _estimate_dense_rows_seconds(network: Network) -> float:
    return 4e-9 * network.n_nodes**2


def estimate_degree_product_seconds(network: Network) -> float:
    return 1e-8 * network.n_links


def estimate_two_hop_seconds(network: Network) -> float:
    return _estimate_sparse_rows_seconds(network, 2)


def estimate_three_hop_seconds(network: Network) -> float:
    return _estimate_sparse_rows_seconds(network, 3)


def estimate_katz_seconds(network: Network) -> float:
    entry_count = network.n_links + network.n_nodes
    return 2e-3 + 1.2e-8 * network.n_nodes * entry_count + _estimate_dense_rows_seconds(network)


def estimate_deepwalk_seconds(network: Network) -> float:
    seconds_per_node = 1e-3 if select_quick_preset(network) == "paper" else 2e-4
    return network.n_nodes * seconds_per_node + _estimate_dense_rows_seconds(network)


def estimate_auto_encoder_seconds(network: Network) -> float:
    return 0.4 + 2e-4 * network.n_links + _estimate_dense_rows_seconds(network)
