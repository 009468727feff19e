"""The rank-k approximation of a network that the SVD defence trains on (Entezari et al. 2020)."""

from dataclasses import dataclass, fields

import numpy as np

from ...core.errors import InputError
from ...core.network import Network
from ...runtime.threads import limit_blas_threads

MAX_RANK = 15
MAX_ROUNDED_NODES = 20_000  # `round_to_links` computes the weight of every pair
BLOCK_ENTRIES = 2**22  # held in memory at once
ZERO_TOLERANCE = 1e-6  # smaller weights are numerical errors of the SVD


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class LowRankNetwork(Network):
    """A network whose adjacency matrix is taken to be `left @ right.T`, which is never formed."""

    left: np.ndarray
    right: np.ndarray

    def compute_pair_weights(self, pairs: np.ndarray) -> np.ndarray:
        """Return the entry of `left @ right.T` for each row of `pairs`."""
        blocks = np.array_split(pairs, len(pairs) * MAX_RANK // BLOCK_ENTRIES + 1)
        return np.concatenate(
            [np.vecdot(self.left[block[:, 0]], self.right[block[:, 1]]) for block in blocks]
        )


def build_low_rank_network(network: Network) -> LowRankNetwork:
    """Return the truncated SVD of `network`, with a rank of √N / 1.5 and at most `MAX_RANK`."""
    from sklearn.utils.extmath import randomized_svd

    rank = int(np.clip(np.sqrt(network.n_nodes) / 1.5, 1, MAX_RANK))
    with limit_blas_threads():
        u, singular_values, vt = randomized_svd(
            network.adjacency.astype(float), rank, random_state=0
        )
    return LowRankNetwork(**_get_network_fields(network), left=u * singular_values, right=vt.T)


def get_link_weight(network: Network, u: int, v: int) -> float:
    """Return the entry (u, v) of the adjacency matrix: 0 or 1, unless `network` is low-rank."""
    if isinstance(network, LowRankNetwork):
        return float(network.left[u] @ network.right[v])
    return float(network.has_link(u, v))


def round_to_links(network: Network) -> Network:
    """Return a low-rank `network` as an unweighted one, for methods that cannot read weights.

    Each node links to the nodes with its largest weights, as many as its original degree. Any other
    network is returned unchanged.
    """
    if not isinstance(network, LowRankNetwork):
        return network
    if network.n_nodes > MAX_ROUNDED_NODES:
        raise InputError(
            f"Only the GCN takes the SVD defence on over {MAX_ROUNDED_NODES:,} nodes; "
            f"{network.title} has {network.n_nodes:,}. Low-rank pruning has no limit."
        )
    links = [np.empty((0, 2), int)]
    degrees = network.degrees
    with limit_blas_threads():
        for node in np.flatnonzero(degrees):
            weights = network.right @ network.left[node]
            weights[node] = 0
            neighbors = np.argpartition(weights, -degrees[node])[-degrees[node] :]
            neighbors = neighbors[weights[neighbors] > ZERO_TOLERANCE]
            links.append(np.column_stack([np.full_like(neighbors, node), neighbors]))
    return Network(**_get_network_fields(network)).with_links(np.vstack(links))


def _get_network_fields(network: Network) -> dict:
    """Return the constructor arguments of `network`, for a copy that is not a built-in dataset."""
    return {field.name: getattr(network, field.name) for field in fields(Network)} | {
        "builtin": None
    }
