"""The built-in GCN: its forward pass, its split and its use of features."""

from dataclasses import replace

import numpy as np
import pytest
import scipy.sparse as sp
import torch

import netattack as na
from netattack.evaluation.accuracy import compute_model_accuracy
from netattack.models.gcn_training import SparseOperand
from tests.reference import build_dense_adjacency, compute_dense_logits


def test_cora_accuracy_and_split():
    network = na.load("cora")
    model = na.train_gcn(network)
    labelled = np.concatenate([model.train_nodes, model.validation_nodes])
    test = np.setdiff1d(np.arange(network.n_nodes), labelled)
    assert len(test) == network.n_nodes - len(labelled)
    assert np.bincount(network.labels[model.train_nodes]) == pytest.approx(
        np.bincount(network.labels) / 10, abs=0.5
    )
    assert (model.predict_proba(network).argmax(axis=1) == network.labels)[test].mean() > 0.8


def test_prediction_is_equation_2():
    network = na.load("polbooks")
    model = na.train_gcn(network)
    expected = (
        compute_dense_logits(build_dense_adjacency(network), network, model).softmax(dim=1).numpy()
    )
    assert model.predict_proba(network) == pytest.approx(expected)


def test_the_sparse_product_and_its_gradient_match_dense_torch():
    matrix = sp.random_array((7, 5), density=0.3, format="csr", rng=0)
    weights = torch.arange(15.0).reshape(5, 3).requires_grad_()
    results = SparseOperand(matrix) @ weights, torch.tensor(matrix.toarray()).float() @ weights
    actual, expected = (torch.autograd.grad((result**2).sum(), weights)[0] for result in results)
    assert torch.allclose(*results)
    assert torch.allclose(actual, expected)


def test_every_class_trains_and_unlabelled_nodes_never_do():
    labels = ["a", "b", "b", None, None, "c"]
    network = na.Network.from_links([(0, 1), (2, 3), (4, 5)], names=range(6), labels=labels)
    model = na.train_gcn(network)
    assert sorted(network.labels[model.train_nodes]) == [0, 1, 2]
    assert network.labels[model.validation_nodes].tolist() == [1]


def train_and_compute_accuracy(network, seed):
    return compute_model_accuracy(na.train_gcn(network, seed=seed), network, network).share


def append_feature_columns(network, columns):
    existing_columns = [] if network.features is None else [network.features]
    return replace(
        network, features=sp.hstack([*existing_columns, sp.csr_array(columns)], format="csr")
    )


@pytest.mark.slow
@pytest.mark.parametrize("name", ["dolphins", "polbooks", "football", "cora"])
def test_a_noise_column_costs_little_accuracy_at_any_scale(name):
    network = na.load(name)
    for seed, (mean, deviation) in enumerate([(40, 12), (2000, 8), (0, 1e-4), (5e6, 1e6)]):
        noise = np.random.default_rng(seed).normal(mean, deviation, (network.n_nodes, 1))
        noisy_accuracy = train_and_compute_accuracy(append_feature_columns(network, noise), seed)
        assert noisy_accuracy >= train_and_compute_accuracy(network, seed) - 0.03


def test_an_informative_column_helps():
    network = na.planted(600, classes=4, mixing=0.35, seed=5)
    income = 1e4 * (network.labels + np.random.default_rng(0).normal(5, 0.5, 600))
    accuracy = train_and_compute_accuracy(append_feature_columns(network, income[:, None]), 0)
    assert accuracy > train_and_compute_accuracy(network, 0) + 0.04


def test_a_node_table_with_an_age_gives_the_same_gcn(tmp_path):
    network = na.load("dolphins")
    ages = np.random.default_rng(0).integers(18, 80, 62)
    (tmp_path / "links.csv").write_text("".join(f"{u},{v}\n" for u, v in network.links))
    rows = (f"{node},group {network.labels[node]},{ages[node]}\n" for node in range(62))
    (tmp_path / "nodes.csv").write_text("Id,Class,Age\n" + "".join(rows))
    with_age, without_age = (
        na.load(tmp_path / "links.csv", nodes=tmp_path / "nodes.csv", features=features)
        for features in (["Age"], [])
    )
    baseline_accuracy = train_and_compute_accuracy(without_age, 0)
    assert train_and_compute_accuracy(with_age, 0) >= baseline_accuracy - 0.03 > 0.85


def test_the_cached_input_is_recomputed_when_the_features_change():
    rng, karate = np.random.default_rng(0), na.load("karate")
    first, second = (
        na.Network.from_scipy(karate.adjacency, labels=karate.labels, features=features)
        for features in rng.random((2, 34, 100), dtype=np.float32)
    )
    model = na.GCN(rng.normal(size=(100, 4)), np.ones((4, 2)), [0], [])
    for network in first, second, first.apply_flips([first.build_flip(0, 9)]):
        assert np.allclose(model.compute_xw0(network), network.features.toarray() @ model.w0)
