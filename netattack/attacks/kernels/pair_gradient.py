"""A gradient for every pair of nodes, kept as factors and never as an N × N matrix."""

from typing import Any, NamedTuple

import numpy as np
import scipy.sparse as sp

from ...runtime.kernels import compile_kernel

BLOCK_ROW_COUNT = 64  # rows of the N × N gradient that are in memory at the same time


class FactoredMatrix(NamedTuple):
    """The symmetric matrix M + Mᵀ, where M = left rightᵀ + sparse denseᵀ."""

    left: np.ndarray
    right: np.ndarray
    sparse: sp.csr_array
    dense: np.ndarray

    def compute_entries(self, u: np.ndarray, v: np.ndarray) -> np.ndarray:
        """Return the entry (u[k], v[k]) for each k."""
        parts = self.left, self.right, _copy_csr_arrays(self.sparse), self.dense
        return _compute_entries(*parts, u, v) + _compute_entries(*parts, v, u)


class PairGradient:
    """The gradient of an objective with respect to each link.

    `adjacency` is the normalized matrix Ā, and `grad_adjacency` the gradient with respect to it.
    """

    def __init__(self, grad_adjacency: FactoredMatrix, adjacency: sp.csr_array) -> None:
        self._grad_adjacency = grad_adjacency
        degrees = np.diff(adjacency.indptr)  # including self-loops
        rows = np.repeat(np.arange(len(degrees)), degrees)
        columns = adjacency.indices.astype(np.int64)
        products = grad_adjacency.compute_entries(rows, columns) * adjacency.data
        # A new link also reduces every other entry in the rows and columns of its endpoints.
        self._shift = (-0.5 * np.bincount(rows, products) / degrees).astype(adjacency.dtype)
        self._scale = (degrees**-0.5).astype(adjacency.dtype)

    def compute_gradients(self, pairs: np.ndarray) -> np.ndarray:
        u, v = np.ascontiguousarray(pairs.T, dtype=np.int64)
        direct_terms = self._grad_adjacency.compute_entries(u, v) * self._scale[u] * self._scale[v]
        return direct_terms + self._shift[u] + self._shift[v]

    def find_best_additions(self, excluded: sp.csr_array) -> np.ndarray:
        """Return, for each node u, the pair (u, v) outside `excluded` with the lowest gradient.

        A node whose pairs are all excluded has no row.
        """
        left, right, sparse, dense = self._grad_adjacency
        node_count = len(self._scale)
        row_factors = np.hstack([left, right])
        column_factors = np.hstack([right, left])
        sparse_factors = _copy_csr_arrays(sparse), _copy_csr_arrays(sparse.T.tocsr())
        dense_factors = dense, _transpose_matrix(dense)
        partners = np.empty(node_count, np.int64)
        for start in range(0, node_count, BLOCK_ROW_COUNT):
            block = row_factors[start : start + BLOCK_ROW_COUNT] @ column_factors.T
            _complete_gradient_block(
                block,
                start,
                *sparse_factors,
                *dense_factors,
                self._scale,
                self._shift,
                _copy_csr_arrays(excluded),
            )
            best_columns = block.argmin(axis=1)
            has_partner = block[np.arange(len(block)), best_columns] < np.inf
            partners[start : start + BLOCK_ROW_COUNT] = np.where(has_partner, best_columns, -1)
        return np.column_stack([np.arange(node_count), partners])[partners >= 0]


def multiply_sparse_dense(sparse: sp.csr_array, dense: np.ndarray) -> np.ndarray:
    """Return `sparse @ dense`. For many columns this is several times as fast as SciPy."""
    return _multiply_matrices(_copy_csr_arrays(sparse), np.ascontiguousarray(dense))


def _copy_csr_arrays(matrix: sp.csr_array) -> tuple[np.ndarray, ...]:
    """Return `indptr`, `indices` and `data`, which is how the kernels take a sparse matrix."""
    return matrix.indptr.astype(np.uint32), matrix.indices.astype(np.uint32), matrix.data.copy()


@compile_kernel(nogil=True)
def _transpose_matrix(dense: np.ndarray) -> np.ndarray:
    """Return the transpose as a contiguous copy, made in tiles that fit the cache."""
    result = np.empty(dense.shape[::-1], dense.dtype)
    for start in range(0, len(dense), 16):
        tile = dense[start : start + 16]
        for k in range(len(result)):
            output = result[k, start:]
            for row in range(len(tile)):
                output[row] = tile[row, k]
    return result


@compile_kernel(nogil=True, fastmath={"contract"})
def _add_row_product(output: np.ndarray, sparse: Any, row: int, dense: np.ndarray) -> None:
    """Add `sparse[row] @ dense` to `output`."""
    indptr, columns, values = sparse
    for entry in range(indptr[row], indptr[row + 1]):
        value, dense_row = values[entry], dense[columns[entry]]
        for k in range(len(output)):
            output[k] += value * dense_row[k]


@compile_kernel(nogil=True)
def _multiply_matrices(sparse: Any, dense: np.ndarray) -> np.ndarray:
    result = np.zeros((len(sparse[0]) - 1, dense.shape[1]), dense.dtype)
    for row in range(len(result)):
        _add_row_product(result[row], sparse, row, dense)
    return result


@compile_kernel(nogil=True)
def _compute_entries(
    left: np.ndarray, right: np.ndarray, sparse: Any, dense: np.ndarray, u_nodes: Any, v_nodes: Any
) -> np.ndarray:
    """Return the entries (u_nodes[k], v_nodes[k]) of left rightᵀ + sparse denseᵀ."""
    indptr, columns, values = sparse
    result = np.zeros(len(u_nodes))
    for index in range(len(u_nodes)):
        u, v = u_nodes[index], v_nodes[index]
        total = 0.0
        for k in range(left.shape[1]):
            total += left[u, k] * right[v, k]
        for entry in range(indptr[u], indptr[u + 1]):
            total += values[entry] * dense[v, columns[entry]]
        result[index] = total
    return result


@compile_kernel(nogil=True)
def _complete_gradient_block(
    block: np.ndarray,
    start: int,
    sparse: Any,
    sparse_transposed: Any,
    dense: np.ndarray,
    dense_transposed: np.ndarray,
    scale: np.ndarray,
    shift: np.ndarray,
    excluded: Any,
) -> None:
    """Turn `block`, the rows of the low-rank part from `start` on, into the gradient, in place.

    Row u omits `shift[u]`, which does not affect its argmin. The diagonal and the entries of
    `excluded` become infinite.
    """
    indptr, columns, values = sparse_transposed
    excluded_indptr, excluded_columns, _ = excluded
    entry_rows = np.repeat(np.arange(len(indptr) - 1), np.diff(indptr)).astype(np.uint32)
    for u in range(start, start + len(block)):
        row = block[u - start]
        dense_row = dense[u]
        row_scale = scale[u]
        _add_row_product(row, sparse, u, dense_transposed)
        for entry in range(len(values)):
            row[columns[entry]] += values[entry] * dense_row[entry_rows[entry]]
        for v in range(len(row)):
            row[v] = row[v] * row_scale * scale[v] + shift[v]
        for entry in range(excluded_indptr[u], excluded_indptr[u + 1]):
            row[excluded_columns[entry]] = np.inf
        row[u] = np.inf
