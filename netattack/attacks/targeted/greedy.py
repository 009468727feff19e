"""The greedy attack: exact margins for the gradient's best flips, corrected for retraining."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ...core.network import Flip, Network
from ..kernels.incremental_logits import compute_logit_margins, compute_logits_after_flips
from ..kernels.retraining_estimator import RetrainingEstimator
from ..objectives import minimize_greedily
from ..state import AttackState

GRADIENT_CANDIDATE_COUNT = 256
MAX_RETRAINING_ESTIMATES = 36  # flips at training nodes that get the slower retraining estimate
HIGH_RESIDUAL_NODE_COUNT = 4  # training nodes that are always candidates for a new link
SOURCE_NEIGHBOR_COUNT = 3  # neighbors of the target that they may be linked to


def generate_flips(state: AttackState) -> Iterator[Flip]:
    """Yield the candidate flip with the lowest estimated margin after the victim is retrained.

    Its score is the exact margin after the flip, with the weights fixed.
    """
    estimator = RetrainingEstimator(state)
    train_nodes = set(estimator.nodes.tolist())
    # Training nodes of other classes to which the GCN gives a high probability of the target's
    # class. Their residuals change the weights most in retraining.
    order = np.argsort(estimator.residuals[estimator.nodes, state.label], kind="stable")
    high_residual_nodes = estimator.nodes[order[:HIGH_RESIDUAL_NODE_COUNT]]

    def select_candidates() -> np.ndarray:
        top_flips = state.get_top_flips(GRADIENT_CANDIDATE_COUNT)
        flips = [*_generate_additions(state, high_residual_nodes), *top_flips] if top_flips else []
        return np.array(list(dict.fromkeys(flip.pair for flip in flips)))

    def estimate_retrained_margins(network: Network, pairs: np.ndarray) -> np.ndarray:
        logits = compute_logits_after_flips(state, pairs)
        training_endpoints = [
            (index, node)
            for index, pair in enumerate(pairs.tolist())
            for node in pair
            if node in train_nodes
        ][:MAX_RETRAINING_ESTIMATES]
        logit_changes = estimator.estimate_logit_changes(
            [(network.build_flip(*pairs[index]), node) for index, node in training_endpoints]
        )
        np.add.at(logits, [index for index, _ in training_endpoints], logit_changes)
        return compute_logit_margins(logits, state.label)

    for flip in minimize_greedily(state, estimate_retrained_margins, select_candidates):
        logits = compute_logits_after_flips(state, [flip.pair])[0]
        yield replace(flip, score=float(compute_logit_margins(logits, state.label)))


def _generate_additions(state: AttackState, candidates: np.ndarray) -> Iterator[Flip]:
    """Yield the allowed links from the target and its lowest-degree neighbors to `candidates`."""
    network = state.network
    neighbors = network.get_neighbors(state.target)
    order = np.argsort(network.degrees[neighbors], kind="stable")
    source_nodes = [state.target, *neighbors[order[:SOURCE_NEIGHBOR_COUNT]].tolist()]
    for u in source_nodes:
        for v in candidates[state.get_flippable_mask(u)[candidates]].tolist():
            if not network.has_link(u, v):
                yield Flip(min(u, v), max(u, v), added=True)
