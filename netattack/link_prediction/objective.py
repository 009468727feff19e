"""The number of secrets in one similarity index's top L, as a smooth function of the links.

A key is a pair of nodes from `encode_pairs`. The threshold is the score of the last pair in the
top. The competitors are the other unlinked pairs with high scores. k is a degree.
"""

from typing import NamedTuple

import numpy as np
import scipy.sparse as sp

from ..core.network import Network
from .gradients import compute_path_gradients, compute_path_sums
from .pairs import decode_pairs, encode_pairs
from .paths import PathSum
from .scores import split_into_blocks

SHARPNESS = 8  # a pair's odds of being in the top are (score / threshold) to this power
COMPETITORS_PER_TOP_PAIR = 3
# A step of 1, a whole link, would cancel the gain from deleting a path of a low-degree node.
FINITE_DIFFERENCE_STEP = 1e-3
MIN_SEARCHED_NODE_COUNT = 300  # nodes whose rows of scores are searched for competitors


class CandidateLinks:
    """The pairs that may be flipped, and their state: the links of `network`, then `addable_keys`.

    `graph` is the argument of the kernels in `gradients`. It has two entries for each pair, one in
    each direction, and `entry_indices[:, row]` are their indices.
    """

    def __init__(self, network: Network, addable_keys: np.ndarray | None = None) -> None:
        self.node_count = network.n_nodes
        self.degrees = network.degrees.astype(float)
        link_keys = encode_pairs(network.links, self.node_count)
        self.keys = link_keys if addable_keys is None else np.append(link_keys, addable_keys)
        self.pairs = decode_pairs(self.keys, self.node_count)
        self.is_linked = np.arange(len(self.keys)) < network.n_links
        self.is_flipped = np.zeros(len(self.keys), bool)

        sources = self.pairs.ravel()
        destinations = self.pairs[:, ::-1].ravel()
        order = np.argsort(sources, kind="stable")
        self.entry_indices = np.argsort(order).reshape(-1, 2).T.copy()
        indptr = np.append(0, np.bincount(sources, minlength=self.node_count).cumsum())
        indices = destinations[order].astype(np.int32)
        self.graph = indptr, indices, self.is_linked[order // 2].astype(float)

    def flip_pair(self, row: int) -> None:
        """Delete `pairs[row]` if it is linked, and otherwise add it."""
        self.is_linked[row] = not self.is_linked[row]
        self.is_flipped[row] = True
        _, _, x = self.graph
        x[self.entry_indices[:, row]] = self.is_linked[row]
        self.degrees[self.pairs[row]] += 1 if self.is_linked[row] else -1

    def sort_for_kernels(self, pairs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return `pairs` in the order that the kernels process fastest, and that permutation.

        Each pair has its node of higher degree first, and the pairs are sorted by that node.
        """
        is_reversed = self.degrees[pairs[:, 0]] < self.degrees[pairs[:, 1]]
        pairs = np.where(is_reversed[:, None], pairs[:, ::-1], pairs)
        order = np.argsort(pairs[:, 0], kind="stable")
        return pairs[order], order


class ExposureGradient(NamedTuple):
    """The smooth count of the secrets in the top, and its partial derivatives."""

    exposed_count: float
    grad_entries: np.ndarray  # by each entry of `CandidateLinks.graph`
    grad_degrees: np.ndarray  # by each node's degree
    grad_competing: np.ndarray  # by each candidate's presence in the ranking, which omits links


class ExposureObjective:
    """The smooth count for the index `similarity`, which follows the flips of `candidates`.

    It scores only `pairs`: the secrets, and the competitors selected at construction.
    """

    def __init__(
        self,
        similarity: PathSum,
        candidates: CandidateLinks,
        secret_keys: np.ndarray,
        top_count: int,
    ) -> None:
        self._similarity = similarity
        self._candidates = candidates
        self._top_count = top_count
        self._unlinked_scores = self._score_candidates_as_unlinked()
        competitor_keys = np.setdiff1d(self._find_competitors(), secret_keys)
        keys = np.append(secret_keys, competitor_keys)
        self.pairs, order = candidates.sort_for_kernels(decode_pairs(keys, candidates.node_count))
        self.is_secret = order < len(secret_keys)
        self._keys = keys[order]
        self._was_flipped = candidates.is_flipped.copy()

    def _compute_node_weights(self, degrees: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the kernels' arguments `two_hop` and `three_hop` for nodes of these `degrees`."""
        inner_degrees = np.maximum(degrees, 2)
        two_hop = self._similarity.two_hop_weight(inner_degrees)
        if self._similarity.three_hop_weight is None:
            return two_hop, np.empty(0)
        return two_hop, self._similarity.three_hop_weight(inner_degrees)

    def _score_candidates_as_unlinked(self) -> np.ndarray:
        """Return the score that each candidate would have if only its own link were absent."""
        candidates = self._candidates
        two_hop, three_hop = self._compute_node_weights(candidates.degrees)
        sorted_pairs, order = candidates.sort_for_kernels(candidates.pairs)
        sums = np.empty(len(candidates.pairs))
        sums[order] = compute_path_sums(candidates.graph, two_hop, three_hop, sorted_pairs)
        u, v = candidates.pairs.T
        if len(three_hop):  # subtract the walks that use the link itself
            round_trips = three_hop * (self._similarity.adjacency @ three_hop)
            walks_over_link = round_trips[u] + round_trips[v] - three_hop[u] * three_hop[v]
            sums -= candidates.is_linked * walks_over_link
        k_u = candidates.degrees[u] - candidates.is_linked
        k_v = candidates.degrees[v] - candidates.is_linked
        return self._similarity.score_from_sum(sums.clip(0), k_u, k_v)

    def _find_competitors(self) -> np.ndarray:
        """Return the keys of the best unlinked pairs of the nodes whose candidates score best."""
        node_count = self._candidates.node_count
        competitor_count = COMPETITORS_PER_TOP_PAIR * self._top_count
        node_scores = np.zeros(node_count)
        np.maximum.at(node_scores, self._candidates.pairs.ravel(), self._unlinked_scores.repeat(2))
        searched_count = max(competitor_count, MIN_SEARCHED_NODE_COUNT)
        nodes = np.sort(np.argsort(-node_scores, kind="stable")[:searched_count])
        is_searched = np.isin(np.arange(node_count), nodes)

        keys = np.empty(0, int)
        scores = np.empty(0)
        for block in split_into_blocks(nodes, self._similarity.row_sizes[nodes]):
            rows = self._similarity.compute_sparse_rows(block)
            unlinked = sp.coo_array(rows - rows * self._similarity.adjacency[block])
            i, j = block[unlinked.row], unlinked.col
            is_first_occurrence = (i < j) | ~is_searched[j]
            min_score = scores.min() if len(scores) == competitor_count else 0
            is_new = is_first_occurrence & (unlinked.data > min_score)
            new_pairs = np.column_stack([i[is_new], j[is_new]])
            keys = np.append(keys, encode_pairs(new_pairs, node_count))
            scores = np.append(scores, unlinked.data[is_new])
            if len(scores) > competitor_count:
                best = np.argpartition(-scores, competitor_count)[:competitor_count]
                keys, scores = keys[best], scores[best]
        return keys

    def _update_competitors(self) -> None:
        """Add the newly deleted links to the competitors, and remove the newly added ones."""
        candidates = self._candidates
        flipped_rows = np.flatnonzero(candidates.is_flipped != self._was_flipped)
        self._was_flipped = candidates.is_flipped.copy()
        is_kept = ~np.isin(self._keys, candidates.keys[flipped_rows])
        deleted_rows = flipped_rows[~candidates.is_linked[flipped_rows]]
        self._keys = np.append(self._keys[is_kept], candidates.keys[deleted_rows])
        self.pairs = np.vstack([self.pairs[is_kept], candidates.pairs[deleted_rows]])
        self.is_secret = np.append(self.is_secret[is_kept], np.zeros(len(deleted_rows), bool))

    def compute_gradient(self) -> ExposureGradient:
        """Return the count and its gradient in the current state of the candidates.

        The threshold depends on the competitors, so raising one's score lowers the count.
        """
        self._update_competitors()
        graph, degrees = self._candidates.graph, self._candidates.degrees
        score_from_sum = self._similarity.score_from_sum
        step = FINITE_DIFFERENCE_STEP

        two_hop, three_hop = self._compute_node_weights(degrees)
        sums = compute_path_sums(graph, two_hop, three_hop, self.pairs)
        u, v = self.pairs.T
        k_u, k_v = degrees[u], degrees[v]
        scores = score_from_sum(sums, k_u, k_v)
        top_scores = np.sort(scores[scores > 0])[-self._top_count :]
        threshold = top_scores[0] if len(top_scores) else 1.0
        top_probabilities = _compute_top_probabilities(scores, threshold)

        variances = top_probabilities * (1 - top_probabilities)
        # The fraction of the pairs near the threshold that are secrets.
        secret_fraction = variances[self.is_secret].sum() / (variances.sum() or 1)
        grad_scores = (
            SHARPNESS * variances / scores.clip(1e-12) * (self.is_secret - secret_fraction)
        )
        grad_sums = grad_scores * (scores - score_from_sum(sums - step, k_u, k_v)) / step

        # The weights at degree k − 1: a path that loses a link must not also gain from the lower
        # degree of its inner node.
        reduced_two_hop, reduced_three_hop = self._compute_node_weights(degrees - 1)
        grad_entries, grad_two_hop, grad_three_hop = compute_path_gradients(
            graph, reduced_two_hop, three_hop, self.pairs, grad_sums
        )
        grad_degrees = grad_two_hop * (two_hop - reduced_two_hop)
        if len(three_hop):
            grad_degrees += grad_three_hop * (three_hop - reduced_three_hop)
        for endpoints, reduced_degrees in (u, (k_u - step, k_v)), (v, (k_u, k_v - step)):
            grad_endpoints = grad_scores * (scores - score_from_sum(sums, *reduced_degrees)) / step
            grad_degrees += np.bincount(endpoints, grad_endpoints, len(degrees))

        return ExposureGradient(
            top_probabilities[self.is_secret].sum(),
            grad_entries,
            grad_degrees,
            -secret_fraction * _compute_top_probabilities(self._unlinked_scores, threshold),
        )


def _compute_top_probabilities(scores: np.ndarray, threshold: float) -> np.ndarray:
    """Return a smooth indicator of `scores > threshold`."""
    odds = (scores / threshold) ** SHARPNESS
    return odds / (1 + odds)
