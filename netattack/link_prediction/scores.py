"""Counting the scores of all pairs i < j a block at a time, so that no N×N array is needed.

`count_row_scores` accepts any `ScoreFunction`. One with structure may have a faster static method
`count_scores` of the same signature, and a sparse one may bound its rows' sizes in `row_sizes`.
"""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np
import scipy.sparse as sp

from ..core.errors import InputError
from ..runtime.kernels import compile_kernel

# Maps node indices to their rows of the score matrix, dense or sparse.
ScoreFunction = Callable[[np.ndarray], Any]
# Each item is a predictor's index, some scores, and the number of pairs with each of those scores.
ScoreCounts = Iterator[tuple[int, np.ndarray, np.ndarray]]

BLOCK_SIZE = 2**20  # entries of the score matrix
TIE_TOLERANCE = 1e-9  # closer scores are equal, so the order of a sum's terms cannot matter

compile_nogil_kernel = compile_kernel(nogil=True, error_model="numpy")
# For kernels that take milliseconds at most, and usually less time than releasing the GIL would.
compile_gil_kernel = compile_kernel(error_model="numpy")
u32 = np.uint32
u64 = np.uint64


class ScoreCountRequest(NamedTuple):
    """The pairs whose scores to count. `link_scores` and `thresholds` are indexed by predictor."""

    node_count: int
    links: np.ndarray  # sorted rows (u, v) with u < v
    is_excluded: np.ndarray  # the rows of `links` that are not counted
    link_scores: np.ndarray  # output: the score of each row of `links`, excluded or not
    thresholds: np.ndarray  # a lower score may be omitted, or counted as 0
    top_count: int  # unless it is 0, only this many of the highest scores are needed


def split_into_blocks(nodes: np.ndarray, sizes: np.ndarray) -> list[np.ndarray]:
    """Split `nodes` into consecutive parts whose `sizes` each sum to about `BLOCK_SIZE`."""
    return np.split(nodes, np.flatnonzero(np.diff(np.cumsum(sizes) // BLOCK_SIZE)) + 1)


def count_row_scores(functions: list[ScoreFunction], request: ScoreCountRequest) -> ScoreCounts:
    """Yield the scores of `functions` for each block of rows, and fill `request.link_scores`.

    The caller may raise `request.thresholds` between blocks.
    """
    node_count = request.node_count
    u, v = request.links.T.copy()
    for index, function in enumerate(functions):
        row_sizes = getattr(function, "row_sizes", np.full(node_count, node_count))
        for nodes in split_into_blocks(np.arange(node_count), row_sizes):
            rows = compute_score_rows(function, nodes, node_count)
            link_rows = np.arange(*u.searchsorted([nodes[0], nodes[-1] + 1]))
            if len(link_rows):
                request.link_scores[index, link_rows] = rows[u[link_rows] - nodes[0], v[link_rows]]
            if sp.issparse(rows):
                stored_scores = rows.data[np.repeat(nodes, np.diff(rows.indptr)) < rows.indices]
            else:
                stored_scores = rows[nodes[:, None] < np.arange(node_count)]
            implicit_zero_count = np.sum(node_count - 1 - nodes) - len(stored_scores)
            excluded_scores = request.link_scores[index, link_rows[request.is_excluded[link_rows]]]

            min_score = request.thresholds[index] - TIE_TOLERANCE
            parts = [
                part[part >= min_score] for part in (stored_scores, excluded_scores, np.zeros(1))
            ]
            # The count −1 of an excluded link cancels its count among the other scores.
            counts = np.repeat([1, -1, implicit_zero_count], list(map(len, parts)))
            yield index, np.concatenate(parts), counts


def compute_score_rows(function: ScoreFunction, nodes: np.ndarray, node_count: int) -> Any:
    """Return `function(nodes)` as floats, dense or CSR. Raise `InputError` if it is invalid."""
    result: Any = function(nodes) if callable(function) else None
    has_expected_shape = getattr(result, "shape", None) == (len(nodes), node_count)
    if has_expected_shape and result.dtype.kind in "biuf":
        if sp.issparse(result):  # conversion through CSC sorts each row in linear time
            rows = sp.csr_array(result.tocsc(), dtype=float)
            rows.sum_duplicates()
        else:
            rows = np.asarray(result, dtype=float)
        if np.isfinite(rows.data if sp.issparse(rows) else rows).all():
            return rows
    raise InputError(
        "A predictor in indices must return a function that maps nodes to "
        f"rows of {node_count:,} finite scores."
    )
