"""Nettack, with link flips only (Zügner, Akbarnejad and Günnemann 2018)."""

from collections.abc import Iterator

import numpy as np

from ...core.network import Flip
from ...models.surrogate import get_linear_surrogate
from ..kernels.degree_test import (
    LIKELIHOOD_RATIO_CUTOFF,
    compute_likelihood_ratio,
    compute_tail_statistics,
)
from ..objectives import LinearMarginObjective, Objective, minimize_greedily
from ..state import AttackState

INFLUENCER_COUNT = 5  # neighbors of the target whose links an indirect attack flips


def generate_flips(state: AttackState, degree_test: bool = True) -> Iterator[Flip]:
    """Yield the allowed flip with the lowest margin in a linear GCN. Its score is that margin."""
    linear_gcn = get_linear_surrogate(state.clean, state.surrogate)
    node_logits = linear_gcn.compute_xw0(state.network) @ linear_gcn.w1
    objective = LinearMarginObjective(node_logits, state.target, state.label)
    if state.constraints.allows_direct:
        source_nodes = [state.target]
    else:
        source_nodes = _select_influencers(state, objective)
    clean_totals = None
    if degree_test:
        clean_totals = compute_tail_statistics(state.clean.degrees).sum(axis=1, keepdims=True)

    def select_candidates() -> np.ndarray:
        return np.vstack([_find_allowed_pairs(state, u, clean_totals) for u in source_nodes])

    if source_nodes:
        yield from minimize_greedily(state, objective, select_candidates)


def _build_pairs(u: int, partners: np.ndarray) -> np.ndarray:
    return np.column_stack([np.full(len(partners), u), partners])


def _select_influencers(state: AttackState, objective: Objective) -> list[int]:
    """Return the neighbors for which removing the link to the target lowers `objective` most."""
    neighbors = state.network.get_neighbors(state.target)
    margins = objective(state.network, _build_pairs(state.target, neighbors))
    order = np.argsort(margins, kind="stable")
    return neighbors[order[:INFLUENCER_COUNT]].tolist()


def _find_allowed_pairs(state: AttackState, u: int, clean_totals: np.ndarray | None) -> np.ndarray:
    """Return the pairs (u, v) whose flip isolates no node and passes the degree test.

    Additions come first. `clean_totals` is the sum of the clean network's tail statistics, or None
    to skip the degree test.
    """
    degrees = state.network.degrees
    signs = np.ones(len(degrees), dtype=int)  # the change of both degrees, for each v
    signs[state.network.get_neighbors(u)] = -1
    is_allowed = state.get_flippable_mask(u) & (degrees + signs > 0) & (degrees[u] + signs > 0)
    if clean_totals is not None:
        statistics = compute_tail_statistics(degrees)
        unchanged_totals = statistics.sum(axis=1, keepdims=True) - statistics[:, [u]] - statistics
        new_totals = (
            unchanged_totals
            + compute_tail_statistics(degrees + signs)
            + compute_tail_statistics(degrees[u] + signs)
        )
        is_allowed &= compute_likelihood_ratio(clean_totals, new_totals) < LIKELIHOOD_RATIO_CUTOFF
    partners = np.concatenate([np.flatnonzero(is_allowed & (signs == sign)) for sign in (1, -1)])
    return _build_pairs(u, partners)
