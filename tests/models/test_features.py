"""The victims' input: its scaling, and its selection by the validation nodes."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest
import scipy.sparse as sp
from hypothesis import given
from hypothesis import strategies as st
from sklearn import preprocessing
from torch_geometric.transforms import NormalizeFeatures

import netattack as na
from benchmarks import generated
from benchmarks.plain_pyg import train_reference_module
from netattack.models.features import InputKind, fit_encoder
from netattack.models.supervised import fit_supervised
from netattack.models.victim_specs import SUPERVISED_NAMES
from netattack.models.victims import resolve_victim


def compute_accuracy(model, network):
    is_correct = model.predict_proba(network).argmax(axis=1) == network.labels
    return is_correct[network.split.test].mean()


def train_and_test(network, name, seed=0):
    return compute_accuracy(na.train(network, name, seed=seed), network)


def encode_dense(network, kind):
    return fit_encoder(network, kind).encode(network).toarray()


def test_dense_columns_are_standardized_and_gain_a_constant():
    network = generated.build_raw_table(0, node_count=60)
    standardized = preprocessing.scale(network.features.toarray().astype(float))
    expected = np.column_stack([standardized, np.ones(60)])
    assert encode_dense(network, InputKind.FEATURES) == pytest.approx(expected, abs=1e-9)
    expected = np.hstack([np.eye(60), standardized * np.sqrt(0.5 / 6)])
    assert encode_dense(network, InputKind.BOTH) == pytest.approx(expected, abs=1e-9)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["cora", "citeseer"])
def test_sparse_binary_features_are_read_unchanged(name):
    network = na.load(name)
    assert na.train_gcn(network).encoder.encode(network) is network.features


@given(
    st.integers(0, 1000),
    st.sampled_from([0.1, 0.5, 1]),
    st.sampled_from([1e-12, 0.01, 100, 1e12]),
    st.sampled_from(list(InputKind)),
)
def test_the_input_does_not_depend_on_the_unit(seed, density, factor, kind):
    rng = np.random.default_rng(seed)
    features = rng.normal(3, 2, (34, 6)) * (rng.random((34, 6)) < density)
    features[:, 0], features[:, 1] = 0, 0.1
    original, scaled = (
        replace(na.load("karate"), features=features * scale) for scale in (1, factor)
    )
    assert encode_dense(scaled, kind) == pytest.approx(encode_dense(original, kind), abs=1e-4)


@cache
def get_cora_variants():
    cora = generated.attach_split(na.load("cora"), 0)
    return cora, replace(cora, features=NormalizeFeatures()(cora.to_pyg()).x.numpy())


@pytest.mark.slow
@pytest.mark.parametrize("name", SUPERVISED_NAMES)
def test_normalized_rows_cost_under_three_points(name):
    original, normalized = (
        compute_accuracy(
            fit_supervised(name, variant, variant.split, 0, InputKind.FEATURES), variant
        )
        for variant in get_cora_variants()
    )
    assert normalized > original - 0.03 > 0.75


@pytest.mark.slow
@pytest.mark.parametrize("column_count", [8, 99])
def test_informative_features_are_used_whatever_their_number(column_count):
    accuracy_gains = []
    for seed in range(3):
        network = generated.build_planted(
            seed, node_count=600, mixing=0.7, column_count=column_count
        )
        model = na.train(network, "sage", seed=seed)
        assert model.encoder.kind == InputKind.FEATURES
        reference_accuracy = compute_accuracy(
            na.from_torch(train_reference_module(network, "sage", seed)), network
        )
        assert reference_accuracy > 0.5  # the links alone give about 0.3
        accuracy_gains.append(compute_accuracy(model, network) - reference_accuracy)
    assert np.mean(accuracy_gains) > -0.03


@pytest.mark.slow
def test_many_columns_of_noise_do_not_replace_the_links():
    options = {"node_count": 400, "mixing": 0.1, "separation": 0}
    noisy, featureless = (
        np.mean([
            train_and_test(generated.build_planted(seed, column_count=count, **options), "gcn")
            for seed in range(4)
        ])
        for count in (200, 0)
    )  # fmt: skip
    assert noisy > featureless - 0.03 > 0.85


def test_both_are_selected_where_each_holds_a_part_of_the_class():
    network = na.planted(800, classes=2, mixing=0.02)
    is_old = np.random.default_rng(0).random(800) < 0.5
    network = replace(network, features=np.where(is_old, 70, 20)[:, None])
    network = generated.attach_split(network.with_classes(2 * network.labels + is_old), 0)
    model = na.train(network, "sage")
    assert model.encoder.kind == InputKind.BOTH
    assert compute_accuracy(model, network) > 0.6  # either alone cannot pass 0.5


def test_without_validation_nodes_the_training_nodes_select():
    network = generated.build_planted(0, node_count=600, mixing=0.7, column_count=8)
    model = na.train_gcn(network.with_split(network.split.train))
    assert model.encoder.kind == InputKind.FEATURES
    assert np.array_equal(model.train_nodes, network.split.train)


def test_a_retraining_keeps_the_input_selected_on_the_clean_network():
    network = generated.build_planted(0, node_count=200, mixing=0, column_count=8, separation=0)
    victim = resolve_victim("gcn").bind_to_clean_network(network)
    assert victim.input_kind in (InputKind.IDENTITY, InputKind.BOTH)
    informative = generated.build_planted(0, node_count=200, mixing=0.7, column_count=8)
    assert victim.fit(informative, 0).fit_without_labels([]).encoder.kind == victim.input_kind


def test_a_trained_model_keeps_its_scaling_and_refuses_other_columns():
    network = generated.build_raw_table(0, node_count=300)
    model, features = na.train_gcn(network), network.features.toarray()
    features[0] *= 100
    changed = model.compute_xw0(replace(network, features=features)) != model.compute_xw0(network)
    assert np.flatnonzero(changed.any(axis=1)).tolist() == [0]
    with pytest.raises(na.InputError, match=r"trained on 6 feature columns, and .* has 2"):
        model.predict_proba(replace(network, features=sp.csr_array(features[:, :2])))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("title", "name"),
    [
        ("Heterophilous", "sage"),
        ("Disconnected", "appnp"),
        ("A 7% class", "gcn"),
        ("32 dense columns", "gat"),
        ("Principal components", "sgc"),
    ],
)
def test_a_victim_is_as_accurate_as_the_reference_script(title, name):
    network = generated.NETWORKS[title](0)
    reference_accuracy = compute_accuracy(
        na.from_torch(train_reference_module(network, name, 0)), network
    )
    assert train_and_test(network, name) > reference_accuracy - 0.03
