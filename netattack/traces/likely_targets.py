"""Estimation of an attack's targets from its flips alone."""

import heapq
from collections import defaultdict
from typing import NamedTuple

import numpy as np

from ..core.flip import stack_flip_pairs
from ..core.formatting import pluralize
from .trace import Trace

# A budget rule must explain this fraction of the flips. For random flips, it is at most about 0.6.
MIN_EXPLAINED_FRACTION = 0.7
# Budgets of a target's degree plus an offset, as used for Nettack: the description by the offset.
DEGREE_BUDGETS = {0: "as many flips as links", 2: "two more flips than links"}


class TargetEstimate(NamedTuple):
    nodes: np.ndarray  # sorted by descending flip count
    flip_counts: np.ndarray  # for each of `nodes`
    is_targeted: bool  # if False, `nodes` are only the most changed nodes
    reason: str  # a sentence for the user


def estimate_targets(trace: Trace) -> TargetEstimate:
    """Return the likely targets of `trace`: nodes that together touch every flip.

    An attack on many targets gives each the same budget, or one that depends on its degree. Nodes
    whose flip count equals that budget are preferred, because a node to which many targets were
    linked has more flips than any of them. The target of an indirect attack has no flips, and
    cannot be found.
    """
    pairs = stack_flip_pairs(trace.link_flips)
    flip_counts = np.bincount(pairs.ravel(), minlength=trace.network.n_nodes)
    if not len(pairs):
        return TargetEstimate(flip_counts[:0], flip_counts[:0], False, "No link differs.")
    if len(pairs) == 1:
        return TargetEstimate(
            pairs[0], flip_counts[pairs[0]], True, "Either end of one flip may be its target."
        )
    budget_by_rule = {
        f"{count:,} flips": count for count in np.unique(flip_counts[flip_counts > 1]).tolist()
    }
    budget_by_rule |= {
        rule: trace.network.degrees + offset for offset, rule in DEGREE_BUDGETS.items()
    }
    match_mask_by_rule = {
        rule: (flip_counts == budget) & (flip_counts > 0) for rule, budget in budget_by_rule.items()
    }
    fraction_by_rule = {
        rule: mask[pairs].any(axis=1).mean() for rule, mask in match_mask_by_rule.items()
    }
    rule = max(fraction_by_rule, key=fraction_by_rule.__getitem__)
    is_targeted = bool(fraction_by_rule[rule] >= MIN_EXPLAINED_FRACTION)
    preferred_nodes = np.flatnonzero(match_mask_by_rule[rule]).tolist() if is_targeted else []
    nodes = _find_vertex_cover(pairs, set(preferred_nodes))
    nodes = nodes[np.lexsort((nodes, -flip_counts[nodes]))]
    if not is_targeted:
        reason = (
            "No budget for each target fits these flips, so the attack may be on the whole "
            "network. These nodes changed most."
        )
    elif len(nodes) == 1:
        reason = "Every flip is at this node."
    else:
        exact_matches = pluralize(int(match_mask_by_rule[rule][nodes].sum()), "node")
        reason = (
            f"Every flip is at one of these nodes; {exact_matches} among them got exactly {rule}."
        )
    return TargetEstimate(nodes, flip_counts[nodes], is_targeted, reason)


def _find_vertex_cover(pairs: np.ndarray, preferred: set[int]) -> np.ndarray:
    """Return sorted nodes that include an endpoint of each of `pairs`.

    The cover starts as `preferred`, and greedily gains the node with the most uncovered pairs.
    Redundant nodes are then removed, those outside `preferred` first.
    """
    neighbors = defaultdict(set)
    for u, v in pairs.tolist():
        neighbors[u].add(v)
        neighbors[v].add(u)
    cover = set(preferred)
    uncovered_counts = {
        node: len(others - cover) for node, others in neighbors.items() if node not in cover
    }
    queue = [(-count, node) for node, count in uncovered_counts.items() if count]
    heapq.heapify(queue)
    while queue:
        negated_count, node = heapq.heappop(queue)
        if -negated_count == uncovered_counts[node]:
            for other in neighbors[node] - cover:
                uncovered_counts[other] -= 1
            cover.add(node)
        elif uncovered_counts[node]:  # the queue entry was stale
            heapq.heappush(queue, (-uncovered_counts[node], node))
    for node in sorted(cover, key=lambda node: (node in preferred, -len(neighbors[node]), node)):
        # If three targets were linked to the same three nodes, either side may be the targets.
        is_ambiguous = all(
            other in preferred and neighbors[other] <= preferred for other in neighbors[node]
        )
        if neighbors[node] <= cover and not is_ambiguous:
            cover.remove(node)
    return np.array(sorted(cover))
