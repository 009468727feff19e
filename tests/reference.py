"""Independent, dense versions of what the library computes sparsely."""

import networkx as nx
import numpy as np
import torch
from hypothesis import strategies as st

import netattack as na
from netattack.models.features import InputKind, fit_encoder


def build_dense_inputs(network, encoder):
    """Return X, for the identity or unscaled features. test_features.py checks the scaled ones."""
    if encoder.scales is not None:
        return encoder.encode(network).toarray().astype(float)
    if network.features is None or encoder.kind == InputKind.IDENTITY:
        return np.eye(network.n_nodes)
    return network.features.toarray().astype(float)


def compute_dense_logits(adjacency, network, model, relu=True):
    with_self_loops = adjacency + torch.eye(len(adjacency), dtype=torch.float64)
    scale = with_self_loops.sum(dim=1) ** -0.5
    normalized_adjacency = scale[:, None] * with_self_loops * scale[None, :]
    hidden = normalized_adjacency @ torch.tensor(
        build_dense_inputs(network, model.encoder) @ model.w0
    )
    return normalized_adjacency @ ((hidden.relu() if relu else hidden) @ torch.tensor(model.w1))


def build_dense_adjacency(network):
    return torch.tensor(network.adjacency.toarray(), dtype=torch.float64)


def compute_asymmetric_gradient(network, model, target, label):
    """Return Eq. 6 by autograd, with a loss that stays precise when the softmax saturates."""
    adjacency = build_dense_adjacency(network).requires_grad_()
    logits = compute_dense_logits(adjacency, network, model)[target]
    other_logits = torch.cat([logits[:label], logits[label + 1 :]]) - logits[label]
    torch.log1p(other_logits.exp().sum()).backward()
    return adjacency.grad.numpy()


def compute_dense_link_gradient(network, model, target, label):
    gradient = compute_asymmetric_gradient(network, model, target, label)
    return (gradient + gradient.T) / 2


def compute_dense_margin(network, model, target, relu=True):
    logits = compute_dense_logits(build_dense_adjacency(network), network, model, relu)[
        target
    ].numpy()
    label = network.labels[target]
    return logits[label] - np.delete(logits, label).max()


def toggle_link(network, u, v):
    return network.apply_flips([na.Flip(u, v, not network.has_link(u, v))])


@st.composite
def networks(draw, min_nodes=3, max_nodes=25):
    """Random labelled networks, from empty to complete, with or without features."""
    n_nodes, seed = draw(st.integers(min_nodes, max_nodes)), draw(st.integers(0, 10_000))
    graph = nx.gnp_random_graph(n_nodes, draw(st.sampled_from([0, 0.08, 0.2, 0.5, 1])), seed=seed)
    rng = np.random.default_rng(seed)
    return na.Network.from_scipy(
        nx.to_scipy_sparse_array(graph),
        labels=np.arange(n_nodes) % draw(st.integers(2, 3)),
        features=rng.normal(size=(n_nodes, 4)) if draw(st.booleans()) else None,
    )


def build_random_model(network, seed=0):
    rng = np.random.default_rng(seed)
    encoder = fit_encoder(network, InputKind.BOTH)
    inputs = build_dense_inputs(network, encoder).shape[1]
    w0, w1 = rng.normal(size=(inputs, 16)), rng.normal(size=(16, len(network.class_names)))
    return na.GCN(w0, w1, np.array([0, 1]), np.array([], dtype=int), encoder=encoder)
