"""The score functions of the similarity indices: weighted sums over the paths between two nodes.

k is a degree, and A the adjacency matrix.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp

from .kernels import LANE_COUNT, count_degree_products, count_neighbor_sum_scores
from .scores import ScoreCountRequest, ScoreCounts, compile_nogil_kernel, count_row_scores

# Maps the degrees of a path's inner nodes, which are at least 2, to their weights.
DegreeWeight = Callable[[np.ndarray], np.ndarray]


@dataclass
class PathSum:
    """A `ScoreFunction` that sums over the paths of two and three links between i and j.

    A path i–z–j adds `two_hop_weight(k_z)`, and a path i–u–v–j adds the product of
    `three_hop_weight(k_u)` and `three_hop_weight(k_v)`. The score is
    `score_from_sum(sums, k_i, k_j)`.
    """

    adjacency: sp.csr_array
    two_hop_weight: DegreeWeight = np.zeros_like
    three_hop_weight: DegreeWeight | None = None
    score_from_sum: Callable[..., np.ndarray] = lambda sums, *degrees: sums

    @property
    def degrees(self) -> np.ndarray:
        return self.adjacency.indptr[1:] - self.adjacency.indptr[:-1]

    @property
    def row_sizes(self) -> np.ndarray:
        """An upper bound on the number of nonzero scores in each node's row."""
        walk_counts = self.adjacency @ self.degrees.astype(float)
        if self.three_hop_weight:
            walk_counts = walk_counts + self.adjacency @ walk_counts
        return np.minimum(walk_counts, len(walk_counts))

    def compute_sparse_rows(self, nodes: np.ndarray) -> sp.csr_array:
        """Return a row of scores for each of `nodes`, with entries only where there is a path."""
        degrees = self.degrees.astype(float)
        inner_degrees = np.maximum(degrees, 2)
        first_links = self.adjacency[nodes]
        # The weights of the paths without their last link, by their last inner node.
        prefix_sums = first_links * self.two_hop_weight(inner_degrees)
        if self.three_hop_weight:
            weights = self.three_hop_weight(inner_degrees)
            prefix_sums = prefix_sums + (first_links * weights @ self.adjacency) * weights
        rows = prefix_sums @ self.adjacency
        k_i = degrees[nodes].repeat(np.diff(rows.indptr))
        rows.data = self.score_from_sum(rows.data, k_i, degrees[rows.indices])
        return rows

    __call__ = compute_sparse_rows


class NeighborSum(PathSum):
    """Has only a positive `two_hop_weight`, so that one pass counts the scores of RA, AA and CN."""

    @staticmethod
    def count_scores(functions: list[NeighborSum], request: ScoreCountRequest) -> ScoreCounts:
        """Do the work of `count_row_scores` in a kernel. All `functions` share one network."""
        if len(functions) > LANE_COUNT:
            yield from count_row_scores(list(functions), request)
            return
        indptr, indices = functions[0].adjacency.indptr, functions[0].adjacency.indices
        inner_degrees = np.maximum(functions[0].degrees, 2.0)
        weights = np.empty((LANE_COUNT, request.node_count))
        for lane in range(LANE_COUNT):
            is_used = lane < len(functions)  # the sums of an unused lane are never read
            weights[lane] = functions[lane].two_hop_weight(inner_degrees) if is_used else 1
        cursors = indptr.copy()
        next_node = 0
        while next_node < request.node_count:
            next_node, score_counts = count_neighbor_sum_scores(
                indptr, indices, weights, cursors, next_node, (*request,)
            )
            yield from score_counts


class DegreeProduct(PathSum):
    """The score k_i k_j, whether or not there is a path."""

    def __init__(self, adjacency: sp.csr_array) -> None:
        super().__init__(adjacency, np.ones_like, score_from_sum=lambda _, k_i, k_j: k_i * k_j)

    def __call__(self, nodes: np.ndarray) -> np.ndarray:
        return np.outer(self.degrees[nodes].astype(float), self.degrees)

    @staticmethod
    def count_scores(functions: list[DegreeProduct], request: ScoreCountRequest) -> ScoreCounts:
        """Do the work of `count_row_scores` from the distribution of the degrees."""
        for index, function in enumerate(functions):
            scores, counts = count_degree_products(
                function.degrees, request.links, request.is_excluded, request.link_scores[index]
            )
            yield index, scores, counts


class KatzSeries(PathSum):
    """The score Σ β^l A^l over l ≥ 1, divided by β².

    Its weights, and so `compute_sparse_rows`, give the first two terms for an unlinked pair.
    """

    TERM_COUNT = 24  # with β at half its limit, the remainder has a norm of 2⁻²⁴
    BATCH_SIZE = 32  # rows that are computed together

    def __init__(self, adjacency: sp.csr_array, beta: float) -> None:
        super().__init__(adjacency, np.ones_like, lambda k: np.full_like(k, beta**0.5))
        self.beta = beta

    @property
    def row_sizes(self) -> np.ndarray:
        return np.full(self.adjacency.shape[0], self.adjacency.shape[0])

    def __call__(self, nodes: np.ndarray) -> np.ndarray:
        indptr, indices = self.adjacency.indptr, self.adjacency.indices
        batch_count = math.ceil(len(nodes) / self.BATCH_SIZE)
        rows = [
            _sum_katz_series(indptr, indices, batch, self.beta, self.TERM_COUNT).T
            for batch in np.array_split(nodes, batch_count)
        ]
        return np.vstack(rows) / self.beta**2


@compile_nogil_kernel
def _sum_katz_series(
    indptr: np.ndarray, indices: np.ndarray, nodes: np.ndarray, beta: float, term_count: int
) -> np.ndarray:
    """Return the columns `nodes` of Σ β^l A^l, by Horner's rule: x ← βA(x + I[:, nodes])."""
    x = np.zeros((len(indptr) - 1, len(nodes)))
    next_x = np.empty((len(indptr) - 1, len(nodes)))
    for _ in range(term_count):
        for column, node in enumerate(nodes):
            x[node, column] += 1
        next_x[:] = 0
        for i in range(len(x)):
            for j in indices[indptr[i] : indptr[i + 1]]:
                for column in range(len(nodes)):
                    next_x[i, column] += beta * x[np.uint32(j), column]
        x, next_x = next_x, x
    return x
