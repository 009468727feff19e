"""The similarity between the two endpoints of each link.

SciPy's sparse products copy a hub's row for each of its links: 25 times as slow on BlogCatalog.
"""

import numpy as np
import scipy.sparse as sp

from ...runtime.kernels import compile_kernel

u64 = np.uint64


def compute_jaccard_indices(adjacency: sp.csr_array, sets: sp.csr_array) -> np.ndarray:
    """Return, for each link in sorted order, the Jaccard index of its endpoints' rows of `sets`.

    Each stored entry of a row is a member of its set.
    """
    dense_row = np.zeros(sets.shape[1], np.uint8)
    return _compute_similarities(
        adjacency.indptr, adjacency.indices, sets.indptr, sets.indices, None, dense_row
    )


def compute_link_cosines(adjacency: sp.csr_array, rows: sp.csr_array) -> np.ndarray:
    """Return, for each link in sorted order, the cosine between its endpoints' `rows`."""
    dense_row = np.zeros(rows.shape[1])
    return _compute_similarities(
        adjacency.indptr, adjacency.indices, rows.indptr, rows.indices, rows.data, dense_row
    )


@compile_kernel(nogil=True, fastmath={"reassoc"}, error_model="numpy")
def _compute_similarities(
    indptr: np.ndarray,
    indices: np.ndarray,
    offsets: np.ndarray,
    columns: np.ndarray,
    values: np.ndarray | None,
    dense_row: np.ndarray,
) -> np.ndarray:
    """Return the cosine for each link (u, v), or the Jaccard index if `values` is None.

    `indptr` and `indices` are the adjacency matrix. `offsets`, `columns` and `values` are the CSR
    arrays of the rows to compare. `dense_row` is a buffer of zeros, into which u's row is expanded.
    """
    node_count = len(indptr) - 1
    sizes = np.diff(offsets)
    similarities = np.empty(len(indices) // 2)
    squared_norms = np.zeros(0 if values is None else node_count)
    if values is not None:
        for u in range(node_count):
            squared_norm = 0.0
            for entry in range(u64(offsets[u]), u64(offsets[u + 1])):
                squared_norm += np.float64(values[entry]) * values[entry]
            squared_norms[u] = squared_norm or 1
    # For each node, the index of its next link to a later node, as that node's loop reaches it.
    next_link_index = np.empty(node_count, np.int64)
    link_count = 0
    for u in range(node_count):
        next_link_index[u] = link_count
        for entry in range(u64(offsets[u]), u64(offsets[u + 1])):
            dense_row[u64(columns[entry])] = 1 if values is None else values[entry]
        for edge in range(indptr[u], indptr[u + 1]):
            v = indices[u64(edge)]
            link = link_count if v > u else next_link_index[u64(v)]
            link_count += v > u
            next_link_index[u64(v)] += v < u
            if (sizes[u64(v)], v) < (sizes[u], u):  # iterate over only the shorter of the two rows
                dot = 0
                for entry in range(u64(offsets[u64(v)]), u64(offsets[u64(v + 1)])):
                    dot += dense_row[u64(columns[entry])] * (1 if values is None else values[entry])
                if values is None:
                    similarities[u64(link)] = dot / max(sizes[u] + sizes[u64(v)] - dot, 1)
                else:
                    norm_product = np.sqrt(squared_norms[u] * squared_norms[u64(v)])
                    similarities[u64(link)] = dot / norm_product
        for entry in range(u64(offsets[u]), u64(offsets[u + 1])):
            dense_row[u64(columns[entry])] = 0
    return similarities
