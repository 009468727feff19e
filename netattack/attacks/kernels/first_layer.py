"""The GCN's first layer, updated incrementally after each flip.

With s = d̃^(-1/2) for the degrees d̃ including self-loops, and P = XW₀, the output for node i is
σ(s_i S_i), where S_i = Σ s_j P_j over i and its neighbors j.
"""

import numpy as np

from ...core.network import Flip, Network
from ...runtime.kernels import compile_kernel

CsrIndices = tuple[np.ndarray, np.ndarray]  # the adjacency matrix's indptr and indices
LayerArrays = tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]  # P, s, s_j P_j and S


class FirstLayer:
    """The sums S_i of all nodes, of which a flip changes only a few.

    `bounds` has two rows: a lower and an upper bound on every s_j P_j since construction.
    """

    def __init__(self, network: Network, xw0: np.ndarray) -> None:
        s = np.empty(network.n_nodes)
        self.arrays: LayerArrays = xw0, s, np.empty_like(xw0), np.empty_like(xw0)
        self.bounds = np.zeros((2, xw0.shape[1]))
        all_nodes = np.arange(network.n_nodes)
        self._update_arrays(network, all_nodes, all_nodes)

    def apply_flip(self, network: Network, flip: Flip) -> None:
        """Update the arrays for `network`, to which `flip` has just been applied."""
        endpoints = np.array(flip.pair, dtype=np.int64)
        stale_nodes = np.concatenate([endpoints, *map(network.get_neighbors, endpoints)])
        self._update_arrays(network, endpoints, stale_nodes)

    def _update_arrays(
        self, network: Network, rescaled_nodes: np.ndarray, stale_nodes: np.ndarray
    ) -> None:
        self.links: CsrIndices = network.adjacency.indptr, network.adjacency.indices
        _update_layer_arrays(self.links, self.arrays, self.bounds, rescaled_nodes, stale_nodes)


@compile_kernel(nogil=True, fastmath={"reassoc", "contract"}, error_model="numpy")
def _update_layer_arrays(
    links: CsrIndices,
    layer: LayerArrays,
    bounds: np.ndarray,
    rescaled_nodes: np.ndarray,
    stale_nodes: np.ndarray,
) -> None:
    """Recompute s_i, s_i P_i and `bounds` for `rescaled_nodes`, then S_i for `stale_nodes`."""
    indptr, indices = links
    p, s, sp, sums = layer
    width = p.shape[1]
    low, high = bounds[0], bounds[1]
    for i in rescaled_nodes:
        s[i] = scale = 1 / np.sqrt(indptr[i + 1] - indptr[i] + 1.0)
        for k in range(width):
            sp[i, k] = x = scale * p[i, k]
            low[k], high[k] = x if x < low[k] else low[k], x if x > high[k] else high[k]
    total = np.empty(width)
    for i in stale_nodes:
        for k in range(width):
            total[k] = sp[i, k]
        for entry in range(indptr[i], indptr[i + 1]):
            j = np.uint64(indices[np.uint64(entry)])
            for k in range(width):
                total[k] += sp[j, k]
        for k in range(width):
            sums[i, k] = total[k]
