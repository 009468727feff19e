"""Degree-preferential deletion (Wang, Wang, Lin and Wang 2020), reconstructed from their text.

The link (i, j) has the weight (k_i k_j)^α, where k is a degree. A node's log weight is α ln k.
"""

import numpy as np

from .scores import compile_nogil_kernel, u32

MAX_SCAN_COUNT = 1000  # if the links make more batches than this, the sum tree is faster


def sample_deletions(
    links: np.ndarray,
    node_count: int,
    alpha: float,
    deletion_count: int,
    interval: float,
    rng: np.random.Generator,
) -> np.ndarray:
    """Return the indices of `deletion_count` rows of `links`, in the order of their deletion.

    Degrees are recomputed each time that the fraction `interval` of the links has been deleted.
    """
    batch_size = max(1, round(interval * len(links)))
    is_scan_faster = len(links) <= MAX_SCAN_COUNT * batch_size
    sample = sample_deletions_by_scan if is_scan_faster else sample_deletions_by_tree
    return sample(links, node_count, float(alpha), deletion_count, batch_size, rng)


@compile_nogil_kernel
def sample_deletions_by_scan(
    links: np.ndarray,
    node_count: int,
    alpha: float,
    deletion_count: int,
    batch_size: int,
    rng: np.random.Generator,
) -> np.ndarray:
    """Implement `sample_deletions` with a scan of all links for each batch.

    Degrees are recomputed after every `batch_size` deletions. A batch is the links with the highest
    keys, where a key is the log weight plus Gumbel noise. That samples without replacement, and
    cannot overflow.
    """
    degrees = np.bincount(links.ravel(), minlength=node_count)
    log_weights = alpha * np.log(np.maximum(degrees, 1))
    deleted_mask = np.zeros(len(links))  # additive: −inf for a deleted link
    deleted_rows = np.empty(deletion_count, np.int64)
    keys = np.empty(len(links))
    candidate_rows = np.empty(len(links), np.int64)
    min_key = 2 * log_weights.max()
    for start in range(0, deletion_count, batch_size):
        size = min(batch_size, deletion_count - start)
        exponentials = rng.standard_exponential(len(links))
        # Start from the previous batch's lowest key, and lower it until enough keys exceed it.
        candidate_count = 0
        decrement = 0.25
        while candidate_count < size:
            candidate_count = 0
            min_key = min_key - decrement
            decrement = 2 * decrement
            for row in range(len(links)):
                u, v = u32(links[row, 0]), u32(links[row, 1])
                log_weight = log_weights[u] + log_weights[v] + deleted_mask[row]
                # The bound −ln x ≤ 1/x − 1 rejects most links without a logarithm.
                if (min_key - log_weight + 1) * exponentials[row] < 1:
                    keys[candidate_count] = log_weight - np.log(exponentials[row])
                    candidate_rows[candidate_count] = row
                    candidate_count += keys[candidate_count] > min_key
        best = np.argsort(-keys[:candidate_count])[:size]
        batch_rows = candidate_rows[best]
        deleted_rows[start : start + size] = batch_rows
        deleted_mask[batch_rows] = -np.inf
        min_key = keys[best[-1]]
        for node in links[batch_rows].ravel():
            degrees[node] -= 1
            log_weights[node] = alpha * np.log(max(degrees[node], 1))
    return deleted_rows


@compile_nogil_kernel
def sample_deletions_by_tree(
    links: np.ndarray,
    node_count: int,
    alpha: float,
    deletion_count: int,
    batch_size: int,
    rng: np.random.Generator,
) -> np.ndarray:
    """Implement `sample_deletions` for small batches, where scans would take quadratic time.

    A sum tree proposes links by their endpoints' log weights rounded up, and rejection sampling
    makes that exact. So a node's leaves are updated only when its log weight crosses an integer.
    """
    link_count = len(links)
    degrees = np.bincount(links.ravel(), minlength=node_count)
    incident_rows = np.split(np.argsort(links.ravel(), kind="mergesort") // 2, degrees.cumsum())
    log_weights = alpha * np.log(np.maximum(degrees, 1))
    tree = np.full(2 * link_count, -np.inf)  # logarithms of sums; the second half is the leaves
    deleted_rows = np.empty(deletion_count, np.int64)
    deleted_count = 0

    def update_leaf(row: int, is_present: bool) -> None:
        index = link_count + row
        if is_present:
            tree[index] = np.ceil(log_weights[links[row, 0]]) + np.ceil(log_weights[links[row, 1]])
        else:
            tree[index] = -np.inf
        while index > 1:
            index //= 2
            tree[index] = np.logaddexp(tree[2 * index], tree[2 * index + 1])

    for row in range(link_count):
        update_leaf(row, True)
    while deleted_count < deletion_count:
        index = 1
        while index < link_count:
            index = 2 * index + (rng.random() >= np.exp(tree[2 * index] - tree[index]))
        proposed_row = index - link_count
        if rng.random() < np.exp(log_weights[links[proposed_row]].sum() - tree[index]):
            deleted_rows[deleted_count] = proposed_row
            deleted_count += 1
            update_leaf(proposed_row, False)
            if deleted_count % batch_size:
                continue
            for node in links[deleted_rows[deleted_count - batch_size : deleted_count]].ravel():
                degrees[node] -= 1
                previous_log_weight = log_weights[node]
                log_weights[node] = alpha * np.log(max(degrees[node], 1))
                if np.ceil(previous_log_weight) != np.ceil(log_weights[node]):
                    for row in incident_rows[node]:
                        update_leaf(row, tree[link_count + row] > -np.inf)
    return deleted_rows
