"""The GCN's forward pass (Eq. 2 of the FGA paper), for both NumPy arrays and torch tensors."""

from collections.abc import Sequence
from functools import reduce
from typing import Any

import numpy as np
import scipy.sparse as sp

from ..core.network import Network
from .defences.low_rank import LowRankNetwork

# The values of `activation_min` in the activation σ(x) = max(x, activation_min).
RELU = 0.0
LINEAR = -np.inf


def compute_gcn_layers(
    output_factors: Sequence[Any],
    hidden_factors: Sequence[Any],
    xw0: Any,
    w1: Any,
    activation_min: float,
) -> tuple[Any, Any]:
    """Return H = σ(Ā X W₀) and the logits Ā H W₁.

    The Ā of H is the product of `hidden_factors`, and that of the logits of `output_factors`.
    """
    hidden = _multiply_factors(hidden_factors, xw0).clip(min=activation_min)
    return hidden, _multiply_factors(output_factors, hidden) @ w1


def _multiply_factors(factors: Sequence[Any], dense: Any) -> Any:
    """Return `factors[0] @ ... @ factors[-1] @ dense`, evaluated from the right."""
    return reduce(lambda product, factor: factor @ product, reversed(factors), dense)


def build_normalized_adjacency(network: Network) -> sp.csr_array:
    """Return Ā = D̃^(-1/2) (A + I) D̃^(-1/2)."""
    scale = (network.degrees + 1.0) ** -0.5
    normalized = network.adjacency + sp.eye_array(network.n_nodes, format="csr")
    normalized.data = np.repeat(scale, network.degrees + 1) * scale[normalized.indices]
    return normalized


def build_adjacency_factors(network: Network) -> list[sp.csr_array]:
    """Return sparse matrices whose product is Ā: one, or two for a low-rank network."""
    if not isinstance(network, LowRankNetwork):
        return [build_normalized_adjacency(network)]
    degrees = network.left @ network.right.sum(axis=0)
    scale = sp.diags_array((np.maximum(degrees, 0) + 1) ** -0.5)  # a row's sum can be negative
    left, right = (
        sp.hstack([sp.csr_array(scale @ factor), scale], format="csr")
        for factor in (network.left, network.right)
    )
    return [left, right.T.tocsr()]
