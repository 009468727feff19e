"""The attacker's surrogate models, each trained once for a network and a seed."""

import numpy as np

from ..core.errors import check_seed
from ..core.network import Network
from ..runtime.disk_cache import load_or_compute
from ..runtime.jobs import cached
from .base import Model
from .convolution import LINEAR, RELU
from .features import InputKind, fit_encoder
from .gcn import GCN, fit_gcn, train_gcn
from .splits import resolve_training_split, split_nodes


@cached
def get_surrogate(network: Network, seed: int) -> GCN:
    """Return `train_gcn(network, seed=seed)`, cached in memory and on disk.

    A cache hit does not import torch.
    """
    check_seed(seed)
    split = split_nodes(network, seed)

    def compute_arrays() -> list[np.ndarray]:
        model = train_gcn(network, seed=seed)
        return [model.w0, model.w1, np.array(model.encoder.kind)]

    w0, w1, input_kind = load_or_compute(network, ("gcn", seed), compute_arrays)
    encoder = fit_encoder(network, InputKind(int(input_kind)))
    return GCN(w0, w1, split.train, split.validation, int(seed), RELU, encoder)


def select_surrogate(model: Model | None, network: Network, seed: int) -> GCN:
    """Return the GCN whose gradients guide an attack on `model`: itself, or that of `seed`."""
    return (model and model.get_gradient_model()) or get_surrogate(network, seed)


@cached
def get_linear_surrogate(network: Network, model: GCN) -> GCN:
    """Return a GCN trained with no activation, on the input, split and seed of `model`."""
    split = resolve_training_split(network, (model.train_nodes, model.validation_nodes))
    seed = model.seed or 0
    encoder = model.encoder

    def compute_arrays() -> list[np.ndarray]:
        linear_gcn = fit_gcn(network, split, encoder, seed, LINEAR)
        return [linear_gcn.w0, linear_gcn.w1]

    arrays = split.train, split.validation, encoder.means, encoder.scales
    key = "linear gcn", seed, encoder.kind, [np.asarray(array).tolist() for array in arrays]
    w0, w1 = load_or_compute(network, key, compute_arrays)
    return GCN(w0, w1, split.train, split.validation, seed, LINEAR, encoder)
