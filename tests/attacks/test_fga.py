"""FGA's flips and gradients, against dense autograd."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import netattack as na
from netattack.attacks.kernels.gradient import PARTNER_SORT_THRESHOLD
from netattack.attacks.state import AttackState
from netattack.core.constraints import Constraints
from tests.reference import (
    build_random_model,
    compute_asymmetric_gradient,
    compute_dense_link_gradient,
    networks,
)

MODES = ["unlimited", "direct", "indirect"]


@cache
def load_with_model(name):
    return na.load(name), na.train_gcn(na.load(name))


def compute_allowed_gains(trace, step, model, label):
    """Return a matrix with |ĝ| for each allowed flip and zero elsewhere, and the largest |ĝ|."""
    network = trace.network_at(step)
    target = trace.target
    gradient = compute_dense_link_gradient(network, model, target, label)
    gains = np.maximum(gradient * (1 - 2 * network.adjacency.toarray()), 0)
    is_incident = np.zeros_like(gains, dtype=bool)
    is_incident[target] = is_incident[:, target] = True
    if trace.mode == "direct":
        gains[~is_incident] = 0
    elif trace.mode == "indirect":
        gains[is_incident] = 0
    for flip in trace.flips[:step]:
        gains[flip.u, flip.v] = gains[flip.v, flip.u] = 0
    np.fill_diagonal(gains, 0)
    return gains, np.abs(gradient).max()


def check_every_flip(network, model, target, mode, budget, label=None):
    """Run FGA, assert that each flip has the largest allowed gradient, and return the trace."""
    label = network.labels[target] if label is None else label
    trace = na.attack(network, int(target), mode=mode, budget=budget, model=model)
    for step, flip in enumerate(trace.flips):
        gains, scale = compute_allowed_gains(trace, step, model, label)
        assert gains[flip.u, flip.v] == pytest.approx(gains.max(), rel=1e-8, abs=1e-12 * scale)
        signed_gain = gains[flip.u, flip.v] * (1 if flip.added else -1)
        assert flip.score == pytest.approx(signed_gain, rel=1e-8, abs=1e-12 * scale)
    if len(trace.flips) < budget:
        gains, scale = compute_allowed_gains(trace, len(trace.flips), model, label)
        assert gains.max() <= 1e-12 * scale
        assert trace.stop_reason
    return trace


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("name", ["karate", "dolphins", "polbooks", "football"])
def test_leaf_hub_and_misclassified_targets(name, mode):
    network, model = load_with_model(name)
    misclassified_nodes = np.flatnonzero(
        model.predict_proba(network).argmax(axis=1) != network.labels
    )
    for target in network.degrees.argmin(), network.degrees.argmax(), misclassified_nodes[0]:
        check_every_flip(network, model, target, mode, budget=12)


@pytest.mark.slow
@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("name", ["cora", "polblogs"])
def test_hubs_of_large_networks(name, mode):
    network, model = load_with_model(name)
    check_every_flip(network, model, network.degrees.argmax(), mode, budget=2)


@pytest.mark.parametrize("mode", MODES)
def test_isolated_target(mode):
    network, model = load_with_model("karate")
    isolated = network.apply_flips(na.Flip(4, int(v), False) for v in network.get_neighbors(4))
    trace = check_every_flip(isolated, model, 4, mode, budget=5)
    assert len(trace.flips) == (0 if mode == "indirect" else 5)


@pytest.mark.parametrize("mode", MODES)
def test_saturated_softmax(mode):
    network, model = load_with_model("dolphins")
    saturated_model = replace(model, w1=model.w1 * 60)
    target = network.get_node_index("Grin")
    assert saturated_model.predict_proba(network)[target].max() == 1
    assert len(check_every_flip(network, saturated_model, target, mode, budget=5).flips) == 5


def test_gradient_underflow_does_not_change_the_flips():
    network, model = load_with_model("dolphins")
    ordinary, extreme = (
        na.attack(network, "Grin", budget=5, model=replace(model, w1=model.w1 * scale))
        for scale in (1, 2**20)
    )
    assert [flip.pair for flip in extreme.flips] == [flip.pair for flip in ordinary.flips]


@given(networks(), st.sampled_from(MODES), st.integers(0, 99))
def test_generated_networks(network, mode, seed):
    check_every_flip(
        network, build_random_model(network, seed), seed % network.n_nodes, mode, budget=10
    )


@pytest.mark.parametrize("mode", MODES)
def test_budget_larger_than_the_number_of_allowed_flips(mode):
    network = na.Network.from_links([(0, 1), (1, 2), (3, 4)], names="abcde", labels=[0, 0, 0, 1, 1])
    trace = check_every_flip(network, na.train_gcn(network), 0, mode, budget=50)
    assert 0 < len(trace.flips) == len({flip.pair for flip in trace.flips}) <= 10


def test_ties_select_the_lowest_pair():
    network = na.Network.from_links(
        [(0, 1)], names="abcde", labels=[0, 0, 1, 1, 1], features=np.eye(100)[[0, 0, 1, 1, 1]]
    )
    model = na.GCN(np.eye(100, 2), np.eye(2), np.array([0]), np.array([2]))
    trace = na.attack(network, "a", mode="direct", budget=1, model=model)
    assert trace.flips[0].pair == (0, 2)


def test_an_unlabelled_target_is_attacked_on_its_predicted_class():
    network, model = load_with_model("karate")
    partial = network.with_classes([None if i == 5 else y for i, y in enumerate(network.labels)])
    predicted = model.predict_proba(network)[5].argmax()
    check_every_flip(partial, model, 5, "unlimited", budget=4, label=predicted)


@pytest.mark.parametrize("mode", MODES)
def test_top_flips_and_all_gradients_match_autograd(mode):
    network, model = load_with_model("polbooks")
    state = AttackState(network, Constraints(7, mode), model)
    gains, _ = compute_allowed_gains(
        na.attack(network, 7, mode=mode, budget=0, model=model), 0, model, state.label
    )
    expected_scores = np.sort(np.triu(gains).ravel())[::-1][:30]
    assert [abs(flip.score) for flip in state.get_top_flips(30)] == pytest.approx(expected_scores)
    u, v = np.triu_indices(network.n_nodes, k=1)
    expected = compute_dense_link_gradient(network, model, 7, state.label)[u, v]
    assert state.compute_gradient().compute_pair_gradients(u, v) == pytest.approx(
        expected, abs=1e-14
    )
    assert state.compute_gradient().compute_directed_gradient(7, 50) == pytest.approx(
        compute_asymmetric_gradient(network, model, 7, state.label)[7, 50]
    )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"target": "sn100"}, "Did you mean 'SN100'"),
        ({"target": 62}, "0 to 61"),
        ({"target": -1}, "0 to 61"),
        ({"mode": "sideways"}, "unlimited, direct, indirect"),
        ({"method": "dice", "mode": "indirect"}, "mode of dice"),
        ({"method": "magic"}, "method must be"),
        ({"budget": -1}, "budget"),
        ({"budget": 2.5}, "budget"),
        ({"seed": -1}, "seed"),
        ({"model": "gcn"}, "train_gcn"),
        ({"colour": "red"}, "no option 'colour'"),
    ],
)
def test_invalid_arguments_are_rejected(arguments, message):
    with pytest.raises(na.InputError, match=message):
        na.attack(na.load("dolphins"), **{"target": "SN100"} | arguments)


def test_unlabelled_network_and_model_of_another_network_are_rejected():
    with pytest.raises(na.InputError, match="two node classes"):
        na.attack(na.load("neural"), 0)
    with pytest.raises(na.InputError, match="another network"):
        na.attack(na.load("dolphins"), 0, model=load_with_model("karate")[1])


@pytest.mark.parametrize("mode", ["unlimited", "indirect"])
def test_long_attack_on_a_hub_selects_the_best_flips(mode):
    """Above `PARTNER_SORT_THRESHOLD` neighbors, the search also prunes by the partner bounds."""
    network = na.planted(300, degree=8, skew=0.9)
    hub = int(network.degrees.argmax())
    assert network.degrees[hub] > 2 * PARTNER_SORT_THRESHOLD
    check_every_flip(network, build_random_model(network), hub, mode, 60)
