"""The tensors that a torch module takes and returns."""

import numpy as np
import torch

from ..core.network import Network
from .base import SUM_TOLERANCE
from .defences.low_rank import round_to_links


def to_logits(scores: torch.Tensor) -> torch.Tensor:
    """Return logits of at least single precision, from logits or from probabilities."""
    is_half_precision = scores.dtype in (torch.float16, torch.bfloat16)
    tolerance = SUM_TOLERANCE if is_half_precision else 1e-4
    if is_half_precision:
        scores = scores.float()
    if scores.min() >= 0 and (scores.sum(dim=1) - 1).abs().max() < tolerance:
        return scores.clamp(min=torch.finfo(scores.dtype).tiny).log()
    return scores


def build_edge_index(network: Network) -> torch.Tensor:
    """Return PyG's `edge_index`, which holds each link in both directions."""
    adjacency = round_to_links(network).adjacency
    rows = np.repeat(np.arange(network.n_nodes), np.diff(adjacency.indptr))
    return torch.from_numpy(np.stack([rows, adjacency.indices]))
