"""The ranks of chosen pairs among all the pairs that a predictor scores."""

from collections.abc import Iterable
from itertools import groupby

import numpy as np

from ..core.network import Network, replace_links_unchecked
from .kernels import merge_top_scores
from .predictors import PAPER_PREDICTORS, Predictor
from .scores import (
    TIE_TOLERANCE,
    ScoreCountRequest,
    ScoreCounts,
    ScoreFunction,
    compile_gil_kernel,
    count_row_scores,
    u32,
)

# The initial `top` of `merge_top_scores`: only the last entry, which holds the threshold.
EMPTY_TOP = np.full(1, -np.inf), np.zeros(1, np.int64)


class PairRanking:
    """Each predictor's ranking of all pairs of nodes, other than the excluded ones.

    `links` are sorted rows (u, v) with u < v, and both masks have an element for each. The
    predictors are fitted to the rows that `is_present` selects. `scores` has the score of every
    row, and `thresholds` the score of the last pair in the top `top_count`. The first axis of every
    array is the predictor.
    """

    def __init__(
        self,
        network: Network,
        links: np.ndarray,
        is_present: np.ndarray,
        is_excluded: np.ndarray,
        top_count: int = 1,
        predictors: Iterable[Predictor] = PAPER_PREDICTORS,
    ) -> None:
        self._node_count = network.n_nodes
        self._links = links
        self._is_excluded = is_excluded
        indptr, indices = _build_csr_indices(links, is_present, self._node_count)
        observed = replace_links_unchecked(network, indptr, indices)
        self._score_functions = [predictor(observed) for predictor in predictors]

        predictor_count = len(self._score_functions)
        self.scores = np.empty((predictor_count, len(links)))
        self.thresholds = np.full(predictor_count, -np.inf)
        # The probability that a pair tied with the threshold is in the top.
        self._tie_fractions = np.zeros(predictor_count)
        tops = [EMPTY_TOP] * predictor_count
        request = ScoreCountRequest(
            self._node_count, links, is_excluded, self.scores, self.thresholds, top_count
        )
        for index, scores, counts in _count_predictor_scores(self._score_functions, request):
            tops[index], self.thresholds[index], self._tie_fractions[index] = merge_top_scores(
                tops[index], scores, counts, top_count
            )

    def count_in_top(self, rows: np.ndarray) -> np.ndarray:
        """Return the expected number of `links[rows]` in the top, with ties broken at random."""
        return _count_rows_in_top(self.scores, self.thresholds, self._tie_fractions, rows)

    def compute_ranks(self, rows: np.ndarray) -> np.ndarray:
        """Return the ranks of `links[rows]`. The best is 1, and tied pairs get their mean rank."""
        return compute_pair_ranks(
            self.scores[:, rows],
            self._score_functions,
            self._node_count,
            self._links,
            self._is_excluded,
        )


def compute_pair_ranks(
    pair_scores: np.ndarray,
    score_functions: list[ScoreFunction],
    node_count: int,
    links: np.ndarray,
    is_excluded: np.ndarray,
) -> np.ndarray:
    """Return the ranks of some pairs among all pairs other than `links[is_excluded]`.

    `pair_scores` has a row for each of `score_functions`, and a column for each pair, none of which
    is excluded. The result has the same shape.
    """
    predictor_count = len(pair_scores)
    # The pairs that reach a lower bound include the ties; those that reach an upper bound do not.
    lower_bounds = pair_scores - TIE_TOLERANCE
    upper_bounds = np.nextafter(pair_scores + TIE_TOLERANCE, np.inf)
    bounds = np.hstack([lower_bounds, upper_bounds])
    bin_edges = np.sort(bounds)
    bin_count = bounds.shape[1] + 1
    histograms = np.zeros((predictor_count, bin_count))
    request = ScoreCountRequest(
        node_count,
        links,
        is_excluded,
        link_scores=np.empty((predictor_count, len(links))),
        thresholds=pair_scores.min(axis=1),
        top_count=0,
    )
    for index, scores, counts in _count_predictor_scores(score_functions, request):
        histograms[index] += np.bincount(
            bin_edges[index].searchsorted(scores, "right"), counts, bin_count
        )
    suffix_sums = histograms[:, ::-1].cumsum(axis=1)[:, ::-1]
    counts_reaching_bounds = [
        suffix_sums[index, bin_edges[index].searchsorted(bounds[index], "right")]
        for index in range(predictor_count)
    ]
    return np.reshape(counts_reaching_bounds, (predictor_count, 2, -1)).mean(axis=1) + 0.5


def _count_predictor_scores(
    score_functions: list[ScoreFunction], request: ScoreCountRequest
) -> ScoreCounts:
    """Count the scores of each function. Consecutive ones with one `count_scores` share a call."""
    start = 0
    for count_scores, group in groupby(
        score_functions, lambda function: getattr(function, "count_scores", count_row_scores)
    ):
        functions = list(group)
        end = start + len(functions)
        group_request = request._replace(
            link_scores=request.link_scores[start:end], thresholds=request.thresholds[start:end]
        )
        for index, scores, counts in count_scores(functions, group_request):
            yield start + index, scores, counts
        start = end


@compile_gil_kernel
def _build_csr_indices(
    links: np.ndarray, is_present: np.ndarray, node_count: int
) -> tuple[np.ndarray, ...]:
    """Return `indptr` and `indices` of the adjacency matrix of `links[is_present]`.

    It is several times as fast as `Network.with_links`, because `links` are sorted.
    """
    present_rows = np.flatnonzero(is_present)
    indptr = np.zeros(node_count + 1, np.int32)
    for row in present_rows:
        indptr[u32(links[row, 0] + 1)] += 1
        indptr[u32(links[row, 1] + 1)] += 1
    indptr = indptr.cumsum().astype(np.int32)
    indices = np.empty(indptr[-1], np.int32)
    cursors = indptr.astype(u32)
    for row in present_rows:
        u, v = u32(links[row, 0]), u32(links[row, 1])
        indices[cursors[u]], indices[cursors[v]] = v, u
        cursors[u], cursors[v] = cursors[u] + 1, cursors[v] + 1
    return indptr, indices


@compile_gil_kernel
def _count_rows_in_top(
    scores: np.ndarray, thresholds: np.ndarray, tie_fractions: np.ndarray, rows: np.ndarray
) -> np.ndarray:
    counts = np.zeros(len(thresholds))
    for index, threshold in enumerate(thresholds):
        above_count = 0
        tie_count = 0
        for row in rows:
            difference = scores[index, u32(row)] - threshold
            above_count += difference > TIE_TOLERANCE
            tie_count += abs(difference) <= TIE_TOLERANCE
        counts[index] = above_count + tie_count * tie_fractions[index]
    return counts
