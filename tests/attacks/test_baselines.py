"""Nettack, DICE, Random and Greedy, against dense references and brute force."""

from math import log

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

import netattack as na
from netattack.attacks.kernels.degree_test import compute_likelihood_ratio, compute_tail_statistics
from netattack.attacks.kernels.first_layer import FirstLayer
from netattack.attacks.kernels.incremental_logits import (
    compute_hidden_after_flips,
    compute_logit_margins,
)
from netattack.attacks.kernels.retraining_estimator import (
    RetrainingEstimator,
    compute_propagated_inputs,
)
from netattack.attacks.state import AttackState
from netattack.core.constraints import Constraints
from netattack.evaluation.accuracy import compute_model_accuracy
from netattack.evaluation.targets import select_targets
from netattack.models.convolution import LINEAR, RELU, build_normalized_adjacency
from netattack.models.surrogate import get_linear_surrogate
from tests.reference import (
    build_dense_adjacency,
    build_random_model,
    compute_dense_logits,
    compute_dense_margin,
    networks,
    toggle_link,
)


def compute_reference_ratio(before, after):
    def compute_log_likelihood(degrees):
        tail = [d for d in degrees if d >= 2]
        n, s = len(tail), sum(map(log, tail))
        alpha = 1 + n / (s - n * log(1.5))
        return n * log(alpha) + n * alpha * log(2) - (alpha + 1) * s

    return 2 * (
        compute_log_likelihood(before)
        + compute_log_likelihood(after)
        - compute_log_likelihood([*before, *after])
    )


@given(*[st.lists(st.integers(0, 50)).map(lambda degrees: [3, *degrees])] * 2)
def test_likelihood_ratio_matches_the_formula(before, after):
    totals = (compute_tail_statistics(np.array(degrees)).sum(axis=1) for degrees in (before, after))
    assert compute_likelihood_ratio(*totals) == pytest.approx(
        compute_reference_ratio(before, after), abs=1e-9
    )


@given(networks(max_nodes=10), st.booleans())
def test_incremental_logits_equal_those_after_applying_each_flip(network, has_relu):
    model = build_random_model(network)
    pairs = np.argwhere(1 - np.eye(network.n_nodes))
    layer = FirstLayer(network, model.compute_xw0(network))
    hidden = compute_hidden_after_flips(layer, 1, pairs, RELU if has_relu else LINEAR)
    for (u, v), logits in zip(pairs, hidden @ model.w1, strict=True):
        adjacency = build_dense_adjacency(toggle_link(network, u, v))
        expected = compute_dense_logits(adjacency, network, model, has_relu)[1]
        assert logits == pytest.approx(expected.numpy(), abs=1e-9)


@pytest.mark.parametrize("degree_test", [True, False])
@pytest.mark.parametrize(
    ("mode", "target"), [("direct", "SN100"), ("direct", "Zig"), ("indirect", "Zig")]
)
def test_nettack_equals_brute_force(mode, target, degree_test):
    network = na.load("dolphins")
    model = na.train_gcn(network)
    target_index = network.get_node_index(target)
    trace = na.attack(
        network,
        target_index,
        method="nettack",
        mode=mode,
        budget=5,
        model=model,
        degree_test=degree_test,
    )
    (u,) = [target_index] if mode == "direct" else network.get_neighbors(target_index)
    assert len(trace.flips) == 5
    for step, flip in enumerate(trace.flips):
        scores = {}
        flipped_partners = {earlier.v for earlier in trace.flips[:step]}
        for v in set(range(network.n_nodes)) - {u, target_index} - flipped_partners:
            after = toggle_link(trace.network_at(step), u, v)
            if after.degrees.min() and not (
                degree_test and compute_reference_ratio(network.degrees, after.degrees) >= 0.004
            ):
                scores[v] = compute_dense_margin(
                    after, get_linear_surrogate(network, model), target_index, relu=False
                )
        assert flip.u == u
        assert flip.score == pytest.approx(scores[flip.v]) == pytest.approx(min(scores.values()))


@pytest.mark.parametrize(
    ("target", "budget", "removal_count"), [("Grin", 20, 6), ("Grin", 8, 4), ("Zig", 20, 0)]
)
@pytest.mark.parametrize("method", ["dice", "random"])
def test_random_baselines_follow_section_3_2(method, target, budget, removal_count):
    network = na.load("dolphins")
    trace = na.attack(network, target, method=method, budget=budget)
    cumulative_removals = np.cumsum([not flip.added for flip in trace.flips])
    assert len({flip.pair for flip in trace.flips}) == budget
    assert cumulative_removals == pytest.approx(
        removal_count * np.arange(1, budget + 1) / budget, abs=0.5
    )
    assert all(trace.target in flip.pair for flip in trace.flips) == (method == "dice")
    if method == "dice":
        added_partners = [flip.v for flip in trace.flips if flip.added]
        assert (network.labels[added_partners] != network.labels[trace.target]).all()


def compute_sparse_margin(network, model, target):
    return compute_logit_margins(
        model.compute_layer_outputs(network)[1][target], network.labels[target]
    )


def test_nettack_surrogate_is_trained_without_an_activation():
    network = na.load("football")
    model = na.train_gcn(network)
    linear_gcn = get_linear_surrogate(network, model)
    train_nodes = model.train_nodes.tolist()

    def compute_loss(gcn):
        adjacency = build_dense_adjacency(network)
        logits = compute_dense_logits(adjacency, network, gcn, relu=False)[train_nodes]
        return torch.nn.functional.cross_entropy(logits, torch.tensor(network.labels[train_nodes]))

    assert compute_loss(linear_gcn) < 0.8 * compute_loss(model)
    assert np.array_equal(linear_gcn.train_nodes, train_nodes)
    assert compute_model_accuracy(linear_gcn, network, network).share > 0.8


@pytest.mark.slow
@pytest.mark.parametrize("mode", ["unlimited", "direct", "indirect"])
def test_greedy_reports_the_exact_margin_and_outperforms_fga_after_retraining(mode):
    network = na.load("cora")
    model = na.train_gcn(network)
    margins_by_method = {"greedy": [], "fga": []}
    split = model.train_nodes, model.validation_nodes
    for target in select_targets(network, "uniform", count=7):
        for method, margins in margins_by_method.items():
            trace = na.attack(network, target, method=method, mode=mode, budget=2, model=model)
            attacked = trace.network_at(2)
            margins.append(
                compute_sparse_margin(attacked, na.train_gcn(attacked, split=split), target)
            )
            if method == "greedy":
                assert trace.flips[-1].score == pytest.approx(
                    compute_sparse_margin(attacked, model, target)
                )
    assert np.mean(margins_by_method["greedy"]) < np.mean(margins_by_method["fga"])


@pytest.mark.slow
def test_retraining_estimate_lowers_the_margins_of_greedy(monkeypatch):
    network = na.load("polblogs")
    model = na.train_gcn(network)
    split = model.train_nodes, model.validation_nodes

    def generate_retrained_margins():
        for target in select_targets(network, "uniform", count=6):
            trace = na.attack(network, target, method="greedy", budget=2, model=model)
            attacked = trace.network_at(2)
            yield compute_sparse_margin(attacked, na.train_gcn(attacked, split=split), target)

    mean_with_estimate = np.mean(list(generate_retrained_margins()))
    monkeypatch.setattr("netattack.attacks.targeted.greedy.MAX_RETRAINING_ESTIMATES", 0)
    assert mean_with_estimate < np.mean(list(generate_retrained_margins()))


def test_propagated_inputs_equal_the_sparse_product():
    network = na.load("cora")
    adjacency = build_normalized_adjacency(network)
    assert compute_propagated_inputs(network, [5, 99], network.features) == pytest.approx(
        (adjacency[[5, 99]] @ adjacency @ network.features).toarray()
    )


@pytest.mark.slow
def test_retraining_estimate_correlates_with_actual_retraining():
    network = na.load("polblogs")
    model = na.train_gcn(network)
    target = select_targets(network, "uniform", count=3)[2]
    state = AttackState(network, Constraints(target), model)
    partners = [j for j in model.train_nodes[::8].tolist() if not network.has_link(j, target)]
    flips = [na.Flip(target, partner, added=True) for partner in partners]
    split = model.train_nodes, model.validation_nodes
    measured_changes = [
        compute_dense_margin(attacked, na.train_gcn(attacked, split=split), target)
        - compute_dense_margin(attacked, model, target)
        for attacked in (network.apply_flips([flip]) for flip in flips)
    ]
    estimated_changes = RetrainingEstimator(state).estimate_logit_changes(
        list(zip(flips, partners, strict=True))
    )
    assert (
        np.corrcoef(measured_changes, compute_logit_margins(estimated_changes, state.label))[0, 1]
        > 0.8
    )
