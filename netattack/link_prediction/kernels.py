"""Kernels that count the scores of RA, AA, CN and PA, and that find the threshold of a top L.

The threshold is the score of the last pair in the top. Indices are cast to unsigned types, which
spares numba's check for negative ones. A loop that filters writes every element and advances its
output index conditionally, so that it has no branch to mispredict.
"""

import numpy as np

from .scores import BLOCK_SIZE, TIE_TOLERANCE, compile_gil_kernel, compile_nogil_kernel, u32, u64

LANE_COUNT = 3  # predictors that share a pass; a fixed number lets their sums stay in registers


@compile_nogil_kernel
def count_neighbor_sum_scores(
    indptr: np.ndarray,
    indices: np.ndarray,
    weights: np.ndarray,
    cursors: np.ndarray,
    first_node: int,
    request: tuple,
) -> tuple[int, list]:
    """Count the scores Σ weights[lane, z] over the common neighbors z, for the pairs i < j.

    It starts at i = `first_node`, and stops when a buffer is full. Return the next i, and an item
    of `ScoreCounts` for each predictor. If `request`, a `ScoreCountRequest` as a plain tuple, has a
    `top_count`, one call covers every i. `cursors` starts as a copy of `indptr`, and holds the
    progress in each row of the CSR matrix between calls.
    """
    node_count, links, is_excluded, link_scores, initial_thresholds, top_count = request
    predictor_count = len(link_scores)
    capacity = 2 * top_count or BLOCK_SIZE
    thresholds = np.full(LANE_COUNT, np.inf)
    for lane in range(predictor_count):
        thresholds[lane] = max(initial_thresholds[lane], 0)
    buffers = np.empty((predictor_count, capacity + node_count + 2))  # scores above the threshold
    buffer_sizes = np.zeros(LANE_COUNT, np.int64)
    tie_counts = np.zeros(LANE_COUNT, np.int64)  # scores at the threshold
    sums = np.zeros((node_count, LANE_COUNT + 1))  # of the pair (i, j), by j and lane
    reached_nodes = np.empty(node_count + 1, u32)  # each j with a nonzero sum
    shortlist = np.empty(node_count, u32)  # each j whose sum reaches some lane's threshold
    link_row = np.searchsorted(links[:, 0], first_node)
    pair_count = 0

    for i in range(first_node, node_count):
        # Sum over the paths i–z–j.
        reached_count = u64(0)
        for entry in range(u32(indptr[i]), u32(indptr[i + 1])):
            z = u32(indices[entry])
            cursors[z] += 1  # rows are sorted, so z's neighbors after i start here
            lane_weights = weights[0, z], weights[1, z], weights[2, z]
            for second_entry in range(u32(cursors[z]), u32(indptr[z + 1])):
                j = u32(indices[second_entry])
                reached_nodes[reached_count] = j
                reached_count += u64(sums[j, 0] == 0)
                for lane in range(LANE_COUNT):
                    sums[j, lane] += lane_weights[lane]

        # Record the scores of the rows of `links`, and remove the excluded ones from the count.
        pair_count += node_count - 1 - i
        while link_row < len(links) and links[u64(link_row), 0] == i:
            j = u32(links[u64(link_row), 1])
            is_ranked = not is_excluded[u64(link_row)]
            for lane in range(LANE_COUNT):
                if lane < predictor_count:
                    link_scores[lane, u64(link_row)] = sums[j, lane]
                sums[j, lane] *= is_ranked
            link_row += 1
            pair_count -= not is_ranked

        # Most pairs are below every threshold, and are dropped here.
        min_0 = thresholds[0] - TIE_TOLERANCE
        min_1 = thresholds[1] - TIE_TOLERANCE
        min_2 = thresholds[2] - TIE_TOLERANCE
        shortlist_size = u64(0)
        for index in range(reached_count):
            j = reached_nodes[index]
            shortlist[shortlist_size] = j
            is_high = (sums[j, 0] >= min_0) | (sums[j, 1] >= min_1) | (sums[j, 2] >= min_2)
            shortlist_size += u64(is_high)

        is_full = False
        for lane in range(min(predictor_count, LANE_COUNT)):
            size = u64(buffer_sizes[lane])
            threshold = thresholds[lane]
            tie_count = 0
            for index in range(shortlist_size):
                score = sums[shortlist[index], lane]
                buffers[lane, size] = score
                size += u64(score > threshold + TIE_TOLERANCE)
                tie_count += abs(score - threshold) <= TIE_TOLERANCE
            buffer_sizes[lane] = size
            tie_counts[lane] += tie_count
            if top_count and buffer_sizes[lane] >= (capacity if i < node_count - 1 else top_count):
                thresholds[lane], buffer_sizes[lane], tie_counts[lane] = _prune_below_threshold(
                    buffers[lane, : buffer_sizes[lane]], top_count
                )
            is_full |= buffer_sizes[lane] >= capacity

        for index in range(reached_count):
            j = reached_nodes[index]
            sums[j, 0] = sums[j, 1] = sums[j, 2] = 0
        if is_full:
            break

    # Two more entries count the pairs below the threshold, as zeros, and those at it.
    score_counts = []
    for lane in range(predictor_count):
        scores = buffers[lane, : buffer_sizes[lane] + 2]
        counts = np.ones(buffer_sizes[lane] + 2, np.int64)
        scores[-2] = 0
        counts[-2] = pair_count - buffer_sizes[lane] - tie_counts[lane]
        scores[-1] = thresholds[lane]
        counts[-1] = tie_counts[lane]
        score_counts.append((lane, scores, counts))
    return i + 1, score_counts


@compile_nogil_kernel
def _prune_below_threshold(scores: np.ndarray, top_count: int) -> tuple[float, int, int]:
    """Move the `scores` above the threshold of the top `top_count` to the front, in place.

    Return the threshold, the number of scores above it, and the number tied with it.
    """
    threshold = _select_kth_highest(scores.copy(), None, top_count)
    size = u64(0)
    tie_count = 0
    for score in scores:
        scores[size] = score
        size += u64(score > threshold + TIE_TOLERANCE)
        tie_count += abs(score - threshold) <= TIE_TOLERANCE
    return threshold, int(np.int64(size)), tie_count


@compile_gil_kernel
def count_degree_products(
    degrees: np.ndarray, links: np.ndarray, is_excluded: np.ndarray, link_scores: np.ndarray
) -> tuple:
    """Return the products k_i k_j and the number of pairs with each, and fill `link_scores`.

    Nodes are grouped by degree, and there are few groups, so no pair is visited.
    """
    degree_counts = np.bincount(degrees)
    group_degrees = np.flatnonzero(degree_counts)
    group_sizes = degree_counts[degree_counts > 0]
    node_groups = np.cumsum(degree_counts > 0)[degrees] - 1
    group_count = len(group_degrees)

    excluded_counts = np.zeros((group_count, group_count), np.int64)
    for row in range(len(links)):
        u_group = u32(node_groups[u32(links[row, 0])])
        v_group = u32(node_groups[u32(links[row, 1])])
        link_scores[row] = group_degrees[u_group] * group_degrees[v_group]
        excluded_counts[u_group, v_group] += is_excluded[row]

    scores = np.empty(excluded_counts.size)
    counts = np.empty(excluded_counts.size, np.int64)
    size = 0
    for first in range(group_count):
        for second in range(first + 1):
            is_same_group = first == second  # each of its pairs is then counted in both orders
            pair_count = group_sizes[first] * (group_sizes[second] - is_same_group)
            pair_count -= excluded_counts[first, second] + excluded_counts[second, first]
            scores[size] = group_degrees[first] * group_degrees[second]
            counts[size] = pair_count // 2 if is_same_group else pair_count
            size += pair_count > 0
    return scores[:size], counts[:size]


@compile_gil_kernel
def merge_top_scores(top: tuple, scores: np.ndarray, counts: np.ndarray, top_count: int) -> tuple:
    """Merge `scores` and their `counts` into `top`, and keep the highest `top_count` pairs.

    `top` is (scores, counts), and its last entry holds all ties at the threshold. Return the new
    `top`, its threshold, and the fraction of the tied pairs that fit in it.
    """
    scores = np.concatenate((top[0], scores))
    counts = np.concatenate((top[1], counts))
    threshold = _select_kth_highest(scores.copy(), counts.copy(), top_count)
    size = u64(0)
    tie_count = 0
    for index in range(len(scores)):
        score, count = scores[index], counts[index]
        scores[size] = score
        counts[size] = count
        size += u64(score > threshold + TIE_TOLERANCE)
        tie_count += count * (abs(score - threshold) <= TIE_TOLERANCE)
    scores[size] = threshold
    counts[size] = tie_count
    end = size + u64(1)
    tie_fraction = (top_count - counts[:size].sum()) / max(tie_count, 1)
    return (scores[:end], counts[:end]), threshold, tie_fraction


@compile_nogil_kernel
def _select_kth_highest(scores: np.ndarray, counts: np.ndarray | None, k: int) -> float:
    """Return the `k`-th highest of `scores`, each repeated by `counts`, or −inf if there are fewer.

    It is a branch-free quickselect, and overwrites both arrays. Without `counts`, each count is 1.
    """
    pivot_index = -1  # scores that were pruned before end with their threshold, a good pivot
    while len(scores):
        pivot = scores[pivot_index]
        above_count = 0
        equal_count = 0
        for index in range(len(scores)):
            count = 1 if counts is None else counts[index]
            above_count += count * (scores[index] > pivot)
            equal_count += count * (scores[index] == pivot)
        if above_count < k <= above_count + equal_count:
            return pivot
        if k <= above_count:
            sign = 1  # continue with the scores above the pivot
        else:
            sign = -1
            k = k - above_count - equal_count
        size = u64(0)
        for index in range(len(scores)):
            score = scores[index]
            scores[size] = score
            if counts is not None:
                counts[size] = counts[index]
            size += u64(sign * (score - pivot) > 0)
        scores = scores[:size]
        pivot_index = int(np.int64(size)) // 2
    return -np.inf
