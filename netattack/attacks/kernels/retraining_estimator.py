"""Estimates how retraining changes the target's logits after a flip at a training node.

In a linear GCN, Z = ΦW with Φ = Ā²X. Training with weight decay converges to W = c Σ_j Φ_jᵀ r_j,
where the residual r_j is the one-hot label of training node j minus its probabilities. A flip at j
changes Φ_j, so r_j contributes to different weights. Retraining then restores the logits of j with
the smallest change of W, which changes those of the target t in proportion to Φ_t·Φ_j.
"""

import numpy as np
import scipy.sparse as sp
from scipy.special import softmax

from ...core.network import Flip, Network
from ...models.convolution import (
    build_adjacency_factors,
    build_normalized_adjacency,
    compute_gcn_layers,
)
from ..state import AttackState
from .incremental_logits import compute_hidden_after_flips

DAMPING = 0.4  # training stops after 200 epochs, before it converges


class RetrainingEstimator:
    """Holds the training `nodes` other than the target, and `residuals` on the clean network."""

    def __init__(self, state: AttackState) -> None:
        self._state = state
        network = state.clean
        train_nodes = state.surrogate.train_nodes
        self.nodes = nodes = train_nodes[train_nodes != state.target]
        logits = _compute_logits(state, network)
        self.residuals = np.zeros_like(logits)
        self.residuals[nodes] = -softmax(logits[nodes], axis=1)
        self.residuals[nodes, network.require_labels()[nodes]] += 1

        # Fit c to the actual logits by least squares.
        adjacency = build_normalized_adjacency(network)
        self._x = state.surrogate.encoder.encode(network)
        propagated_residuals = adjacency @ (adjacency @ self.residuals)
        fitted_logits = adjacency @ (adjacency @ (self._x @ (self._x.T @ propagated_residuals)))
        self._c = DAMPING * np.sum(fitted_logits * logits) / (np.sum(fitted_logits**2) or 1)

    def estimate_logit_changes(self, flips_with_nodes: list[tuple[Flip, int]]) -> np.ndarray:
        """Return the change of the target's logits for each flip and its training endpoint."""
        state = self._state
        logits = _compute_logits(state, state.network)
        nodes = [node for _, node in flips_with_nodes]
        old_rows = compute_propagated_inputs(state.network, nodes, self._x)
        changes = np.zeros((len(flips_with_nodes), logits.shape[1]))
        for change, (flip, node), old_row in zip(changes, flips_with_nodes, old_rows, strict=True):
            target_row, new_row = compute_propagated_inputs(
                state.network.apply_flips([flip]), [state.target, node], self._x
            )
            hidden = compute_hidden_after_flips(
                state.layer, node, np.array([flip.pair]), state.surrogate.activation_min
            )
            node_change = hidden[0] @ state.surrogate.w1 - logits[node]
            overlap = np.sum(new_row * target_row) / (np.sum(new_row * new_row) or 1)
            residual_weight = np.sum((new_row - old_row) * (target_row - overlap * new_row))
            change += self._c * residual_weight * self.residuals[node] - overlap * node_change
        return changes


def _compute_logits(state: AttackState, network: Network) -> np.ndarray:
    """Return the surrogate's logits for all nodes of `network`."""
    model = state.surrogate
    factors = build_adjacency_factors(network)
    xw0 = model.compute_xw0(network)
    return compute_gcn_layers(factors, factors, xw0, model.w1, model.activation_min)[1]


def compute_propagated_inputs(network: Network, nodes: list[int], x: sp.csr_array) -> np.ndarray:
    """Return the rows of Φ = Ā²X for `nodes`. Without features, X is the identity."""
    scale = (network.degrees + 1.0) ** -0.5
    rows = np.zeros((len(nodes), network.n_nodes))
    for row, node in zip(rows, nodes, strict=True):
        neighborhood = np.append(network.get_neighbors(node), node)
        weights = scale[node] * scale[neighborhood] ** 2
        row += network.adjacency[neighborhood].T @ weights
        row[neighborhood] += weights
    rows *= scale
    return rows if network.features is None else (sp.csr_array(rows) @ x).toarray()
