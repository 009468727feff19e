"""Kernels for the `PathSum` of chosen pairs, and for its gradient.

`graph` is a CSR matrix as (indptr, indices, x), where each entry of `x` is 1 for a link and 0 for a
pair that could become one. `two_hop` and `three_hop` hold each node's weight as an inner node of a
path of that length. `three_hop` is empty if paths of three links do not count. The kernels are
fastest if the rows of `pairs` that have the same first node are consecutive.
"""

import numpy as np

from .scores import compile_nogil_kernel, u32


@compile_nogil_kernel
def compute_path_sums(
    graph: tuple, two_hop: np.ndarray, three_hop: np.ndarray, pairs: np.ndarray
) -> np.ndarray:
    """Return the total weight of the paths between the nodes of each row of `pairs`."""
    indptr, indices, x = graph
    sums = np.zeros(len(pairs))
    prefix_sums = np.zeros(len(two_hop))
    for start, end in _group_by_first_node(pairs):
        visit_count = _accumulate_prefix_sums(
            graph, two_hop, three_hop, pairs[start, 0], prefix_sums
        )
        for row in range(start, end):
            j = pairs[row, 1]
            total = 0.0
            for entry in range(u32(indptr[j]), u32(indptr[j + 1])):
                total += prefix_sums[u32(indices[entry])] * x[entry]
            sums[row] = total
        _clear_prefix_sums(graph, pairs[start, 0], prefix_sums, visit_count)
    return sums


@compile_nogil_kernel
def compute_path_gradients(
    graph: tuple, two_hop: np.ndarray, three_hop: np.ndarray, pairs: np.ndarray, weights: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the gradients of `weights @ compute_path_sums(...)` by x, `two_hop`, `three_hop`."""
    indptr, indices, x = graph
    grad_x = np.zeros(len(x))
    grad_two_hop = np.zeros(len(two_hop))
    grad_three_hop = np.zeros(len(three_hop))
    prefix_sums = np.zeros(len(two_hop))
    grad_prefix = np.zeros(len(two_hop))
    for start, end in _group_by_first_node(pairs):
        i = pairs[start, 0]
        visit_count = _accumulate_prefix_sums(graph, two_hop, three_hop, i, prefix_sums)
        # Backpropagate through the last link of each path.
        for row in range(start, end):
            for entry in range(u32(indptr[pairs[row, 1]]), u32(indptr[pairs[row, 1] + 1])):
                grad_x[entry] += weights[row] * prefix_sums[u32(indices[entry])]
                grad_prefix[u32(indices[entry])] += weights[row] * x[entry]
        # Backpropagate through the prefixes i–u and i–u–v.
        for entry in range(u32(indptr[i]), u32(indptr[i + 1])):
            u = u32(indices[entry])
            grad_x[entry] += two_hop[u] * grad_prefix[u]
            grad_two_hop[u] += x[entry] * grad_prefix[u]
            if len(three_hop):
                first_weight = x[entry] * three_hop[u]
                grad_first_weight = 0.0
                for second_entry in range(u32(indptr[u]), u32(indptr[u + 1])):
                    v = u32(indices[second_entry])
                    if grad_prefix[v] != 0:
                        grad_first_weight += x[second_entry] * three_hop[v] * grad_prefix[v]
                        grad_x[second_entry] += first_weight * three_hop[v] * grad_prefix[v]
                        grad_three_hop[v] += first_weight * x[second_entry] * grad_prefix[v]
                grad_x[entry] += three_hop[u] * grad_first_weight
                grad_three_hop[u] += x[entry] * grad_first_weight
        _clear_prefix_sums(graph, i, prefix_sums, visit_count)
        for j in pairs[start:end, 1]:
            for entry in range(u32(indptr[j]), u32(indptr[j + 1])):
                grad_prefix[u32(indices[entry])] = 0
    return grad_x, grad_two_hop, grad_three_hop


@compile_nogil_kernel
def _group_by_first_node(pairs: np.ndarray) -> list[tuple[int, int]]:
    """Return (start, end) for each run of rows of `pairs` that have the same first node."""
    groups = []
    start = 0
    for end in range(1, len(pairs) + 1):
        if end == len(pairs) or pairs[end, 0] != pairs[start, 0]:
            groups.append((start, end))
            start = end
    return groups


@compile_nogil_kernel
def _accumulate_prefix_sums(
    graph: tuple, two_hop: np.ndarray, three_hop: np.ndarray, i: int, prefix_sums: np.ndarray
) -> int:
    """Add to `prefix_sums[v]` the weight of each path from node `i` whose last inner node is v.

    Return the number of entries visited in the rows of the neighbors of `i`.
    """
    indptr, indices, x = graph
    visit_count = 0
    for entry in range(u32(indptr[i]), u32(indptr[i + 1])):
        if x[entry]:
            u = u32(indices[entry])
            prefix_sums[u] += two_hop[u]
            if len(three_hop):
                visit_count = visit_count + indptr[u + 1] - indptr[u]
                first_weight = three_hop[u]
                for second_entry in range(u32(indptr[u]), u32(indptr[u + 1])):
                    v = u32(indices[second_entry])
                    prefix_sums[v] += first_weight * x[second_entry] * three_hop[v]
    return visit_count


@compile_nogil_kernel
def _clear_prefix_sums(graph: tuple, i: int, prefix_sums: np.ndarray, visit_count: int) -> None:
    """Zero `prefix_sums`: all of it, or if that is faster, the entries reached from node `i`."""
    indptr, indices, _ = graph
    if 4 * visit_count > len(prefix_sums):
        prefix_sums[:] = 0
        return
    for u in indices[indptr[i] : indptr[i + 1]]:
        prefix_sums[u] = 0
        if visit_count:
            for second_entry in range(indptr[u], indptr[u + 1]):
                prefix_sums[u32(indices[second_entry])] = 0
