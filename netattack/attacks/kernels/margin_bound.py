"""Branch and bound over the sets of a target's links to flip, for a GCN with fixed weights.

With s = d̃^(-1/2), P = XW₀, and w the true class's column of W₁ minus another class's, the margin
Z_t of the target t satisfies

    Z_t / s_t = Σ s_i² w·σ(S_i) over t and its neighbors i,

where S_i = Σ s_j P_j over i and its neighbors j.

Once the numbers of removals and additions are fixed, so is s_t, and each flip adds a constant to
each S_i. A linear lower bound on w·σ over the range of S_i then bounds the margin by a sum of one
cost for each flip. With every flip decided, the bound equals the margin.

In all functions, `branch` holds the decision for each node's link with the target,
`remaining_counts` the number of flips of each kind that are still to be chosen, and `costs` each
undecided flip's contribution to the bound.
"""

from typing import NamedTuple

import numpy as np

from ...runtime.kernels import compile_kernel

KEPT, FLIPPED, UNDECIDED = 0, 1, 2  # the values in a branch
ADDITION, REMOVAL = 0, 1  # the kind of a flip: 1 if the clean network has the link

# No fastmath, since this is a proof. Plain loops, since NumPy's functions take seconds to compile.
kernel = compile_kernel(nogil=True, error_model="numpy")


class SearchCase(NamedTuple):
    """One subproblem: whether these numbers of flips can lower one margin to `tolerance`.

    `p`, `s`, `w` and `s_t` are named as in the module's formula.
    """

    indptr: np.ndarray
    indices: np.ndarray
    p: np.ndarray
    activation_min: float
    target: int
    flip_kinds: np.ndarray  # `ADDITION` or `REMOVAL`, for each node
    s: np.ndarray  # for each node: in column 0 without its link to the target, in column 1 with it
    tolerance: float
    w: np.ndarray
    addition_count: int
    removal_count: int
    s_t: float


@kernel
def explore_branches(
    case: SearchCase, stack: np.ndarray, depth: int, visit_budget: int
) -> tuple[int, int, bool]:
    """Continue the depth-first search for about `visit_budget` visits to nodes and links.

    Row d of `stack` is a branch with d flips. Return the new depth, which is -1 once every set is
    excluded; the remaining `visit_budget`; and whether the last row of `stack` holds a complete set
    that the bound could not exclude.
    """
    flip_kinds = case.flip_kinds
    costs = np.empty(len(case.flip_kinds))
    remaining_counts = np.empty(2, np.int64)
    while depth >= 0 and visit_budget > 0:
        branch = stack[depth]
        remaining_counts[ADDITION] = case.addition_count
        remaining_counts[REMOVAL] = case.removal_count
        for j in range(len(branch)):
            remaining_counts[flip_kinds[j]] -= branch[j] == FLIPPED
        for j in range(len(branch)):
            if branch[j] == UNDECIDED and remaining_counts[flip_kinds[j]] == 0:
                branch[j] = KEPT
        target_bound = _bound_target_term(case, branch, remaining_counts, costs)
        neighbor_bound, visit_count = _bound_neighbor_terms(case, branch, remaining_counts, costs)
        visit_budget -= visit_count
        slack = case.tolerance - target_bound - neighbor_bound
        if not _prune_branch(flip_kinds, branch, remaining_counts, costs, slack):
            depth -= 1
        elif depth == case.addition_count + case.removal_count:
            return depth - 1, visit_budget, True
        else:
            # Removals are decided first, since a neighbor that is kept has a tighter bound.
            next_kind = REMOVAL if remaining_counts[REMOVAL] else ADDITION
            best_node = -1
            for j in range(len(branch)):
                stack[depth + 1, j] = branch[j]
                if (
                    branch[j] == UNDECIDED
                    and flip_kinds[j] == next_kind
                    and (best_node < 0 or costs[j] < costs[best_node])
                ):
                    best_node = j
            stack[depth + 1, best_node] = FLIPPED
            branch[best_node] = KEPT
            depth += 1
    return depth, visit_budget, False


@kernel
def _prune_branch(
    flip_kinds: np.ndarray,
    branch: np.ndarray,
    remaining_counts: np.ndarray,
    costs: np.ndarray,
    slack: float,
) -> bool:
    """Return whether any set of undecided flips has a total cost of at most `slack`.

    Flips that are in no such set become `KEPT` in `branch`.
    """
    last_costs = np.zeros(2)  # for each kind, the highest cost in the cheapest set
    for kind in range(2):
        total, last_costs[kind] = _sum_smallest(
            costs, flip_kinds, kind, branch, remaining_counts[kind]
        )
        slack -= total
    for j in range(len(branch)):
        if branch[j] == UNDECIDED and costs[j] - last_costs[flip_kinds[j]] > slack:
            branch[j] = KEPT
    return slack >= 0


@kernel
def _sum_smallest(
    values: np.ndarray, flip_kinds: np.ndarray, kind: int, branch: np.ndarray, count: int
) -> tuple[float, float]:
    """Return the sum and the maximum of the `count` smallest `values` of undecided flips of `kind`.

    Both are infinite if there are fewer such flips.
    """
    if count == 0:
        return 0.0, 0.0
    smallest = np.full(count, np.inf)
    for j in range(len(branch)):
        if branch[j] == UNDECIDED and flip_kinds[j] == kind and values[j] < smallest[-1]:
            index = count - 1
            while index and values[j] < smallest[index - 1]:
                smallest[index] = smallest[index - 1]
                index -= 1
            smallest[index] = values[j]
    total = 0.0
    for value in smallest:
        total += value
    return total, smallest[-1]


@kernel
def _bound_target_term(
    case: SearchCase, branch: np.ndarray, remaining_counts: np.ndarray, costs: np.ndarray
) -> float:
    """Set `costs` and return a constant, which together bound the target's term from below."""
    p, s, s_t = case.p, case.s, case.s_t
    flip_kinds = case.flip_kinds
    width = len(case.w)
    sums = np.zeros(width)  # S_t with the decided flips
    low, high = np.zeros(width), np.zeros(width)  # bounds on its change by the remaining flips
    slope = np.zeros(width)
    shifts = np.zeros(len(branch))
    negated_shifts = np.zeros(len(branch))
    for k in range(width):
        sums[k] = s_t * p[case.target, k]
        for j in range(len(branch)):
            sums[k] += (flip_kinds[j] ^ (branch[j] == FLIPPED)) * s[j, 1] * p[j, k]
            shifts[j] = (1 - 2 * flip_kinds[j]) * s[j, 1] * p[j, k]
            negated_shifts[j] = -shifts[j]
        for kind in range(2):
            min_shift = _sum_smallest(shifts, flip_kinds, kind, branch, remaining_counts[kind])[0]
            if min_shift == np.inf:  # too few flips are undecided to complete a set
                return np.inf
            low[k] += min_shift
            high[k] -= _sum_smallest(
                negated_shifts, flip_kinds, kind, branch, remaining_counts[kind]
            )[0]
    constant = _compute_linear_lower_bound(case.w, case.activation_min, sums, low, high, slope)
    for j in range(len(branch)):
        if branch[j] == UNDECIDED:
            costs[j] = s_t**2 * (1 - 2 * flip_kinds[j]) * s[j, 1] * _dot_row(slope, p, j)
    return s_t**2 * constant


@kernel
def _bound_neighbor_terms(
    case: SearchCase, branch: np.ndarray, remaining_counts: np.ndarray, costs: np.ndarray
) -> tuple[float, int]:
    """Add to `costs` and return a constant, which bound the neighbors' terms from below.

    The second result is the number of visits. A flip of (t, j) changes the sum S_i of each neighbor
    i of j, through the degree of j.
    """
    p, s, t = case.p, case.s, case.target
    flip_kinds = case.flip_kinds
    width = len(case.w)
    sums = np.zeros(width)  # S_i with the decided flips
    low, high = np.zeros(width), np.zeros(width)  # bounds on its change by the remaining flips
    min_shift, max_shift = np.zeros(width), np.zeros(width)  # bounds on its change by one flip
    slope = np.zeros(width)
    constant = 0.0
    visit_count = 4 * len(branch) + 100
    for i in range(len(branch)):
        is_linked = flip_kinds[i] ^ (branch[i] == FLIPPED)
        if not (is_linked or branch[i] == UNDECIDED):
            continue
        neighbors = case.indices[case.indptr[i] : case.indptr[i + 1]]
        visit_count += len(neighbors) + 4
        for k in range(width):
            sums[k] = case.s_t * p[t, k] + s[i, 1] * p[i, k]
            low[k] = high[k] = min_shift[k] = max_shift[k] = 0
        for j in neighbors:
            s_j = s[j, flip_kinds[j] ^ (branch[j] == FLIPPED)] * (j != t)
            for k in range(width):
                sums[k] += s_j * p[j, k]
            if branch[j] == UNDECIDED:
                for k in range(width):
                    shift = (s[j, 1 - flip_kinds[j]] - s_j) * p[j, k]
                    low[k] += min(shift, 0.0)
                    high[k] += max(shift, 0.0)
                    min_shift[k] = min(min_shift[k], shift)
                    max_shift[k] = max(max_shift[k], shift)
        # If i is not linked to the target, adding that link uses one of the flips.
        other_flip_count = remaining_counts[ADDITION] + remaining_counts[REMOVAL] - (not is_linked)
        for k in range(width):
            low[k] = max(low[k], other_flip_count * min_shift[k])
            high[k] = min(high[k], other_flip_count * max_shift[k])
        term = s[i, 1] ** 2 * _compute_linear_lower_bound(
            case.w, case.activation_min, sums, low, high, slope
        )
        negative_cost_sum = min_cost = 0.0
        for j in neighbors:
            if branch[j] == UNDECIDED:
                cost = (
                    s[i, 1] ** 2
                    * (s[j, 1 - flip_kinds[j]] - s[j, flip_kinds[j]])
                    * _dot_row(slope, p, j)
                )
                if branch[i] == UNDECIDED:
                    # The cost applies only if i becomes or stays a neighbor, so it is bounded as
                    # part of the term of i.
                    negative_cost_sum += min(cost, 0.0)
                    min_cost = min(min_cost, cost)
                else:
                    costs[j] += cost
        term += max(negative_cost_sum, other_flip_count * min_cost)
        constant += is_linked * term
        if branch[i] == UNDECIDED:
            costs[i] += (1 - 2 * flip_kinds[i]) * term
    return constant, visit_count


@kernel
def _compute_linear_lower_bound(
    w: np.ndarray,
    activation_min: float,
    x: np.ndarray,
    low: np.ndarray,
    high: np.ndarray,
    slope: np.ndarray,
) -> float:
    """Fill `slope` and return c, so that w·σ(x + d) ≥ c + slope·d for all low ≤ d ≤ high."""
    total = 0.0
    for k in range(len(w)):
        start, end = x[k] + low[k], x[k] + high[k]
        if w[k] < 0 and start < activation_min < end:  # σ is at most its chord
            activation_slope = end / (end - start)
            total -= w[k] * activation_slope * low[k]
        else:  # σ is at least each of its two linear pieces
            activation_slope = 1.0 if start + end > activation_min else 0.0
            total += w[k] * activation_slope * x[k]
        slope[k] = w[k] * activation_slope
    return total


@kernel
def _dot_row(slope: np.ndarray, p: np.ndarray, j: int) -> float:
    total = 0.0
    for k in range(len(slope)):
        total += slope[k] * p[j, k]
    return total
