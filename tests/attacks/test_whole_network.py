"""`attack_network` with Metattack and the two baselines."""

from dataclasses import replace
from itertools import combinations, pairwise

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

import netattack as na
from netattack.attack_specs.untargeted import GLOBAL_ATTACKS
from netattack.attacks.global_attack import generate_flip_batches, validate_network_size
from netattack.attacks.global_config import GlobalAttackConfig
from netattack.attacks.kernels import meta_training
from netattack.attacks.kernels.meta_objective import MetaObjective
from netattack.core.driver import PerturbationLog, run_attack
from netattack.models.features import InputEncoder
from netattack.models.splits import split_nodes

METHODS = ["meta", "dice", "random"]


@pytest.fixture(scope="module")
def network():
    planted = na.planted(200, classes=3, degree=6, seed=1)
    return planted.with_split(*split_nodes(planted, 0))


@pytest.fixture(scope="module")
def model(network):
    return na.train_gcn(network)


def compute_autograd_reference(network, train_nodes, nodes, loss, learning_rate):
    """Return the objective and its gradient for each link, by dense training of W itself."""
    perturbation = torch.zeros(
        network.n_nodes, network.n_nodes, dtype=torch.float64, requires_grad=True
    )
    a = (
        torch.tensor(network.adjacency.toarray())
        + perturbation
        + perturbation.T
        + torch.eye(network.n_nodes)
    )
    a = a / torch.outer(a.sum(dim=1), a.sum(dim=1)).sqrt()
    h = a @ a @ torch.tensor(InputEncoder().encode(network).toarray()).double()
    y = torch.tensor(network.labels).long()
    w = torch.zeros(h.shape[1], len(network.class_names), dtype=torch.float64, requires_grad=True)
    velocity = 0
    cross_entropy = torch.nn.functional.cross_entropy
    for _ in range(100):
        (step,) = torch.autograd.grad(
            cross_entropy(h[train_nodes] @ w, y[train_nodes]), w, create_graph=True
        )
        velocity = 0.9 * velocity + step
        w = w - learning_rate * velocity
    logits = h[nodes] @ w
    one_hot = torch.nn.functional.one_hot(y[nodes], w.shape[1]).bool()
    margins = logits[one_hot] - logits.masked_fill(one_hot, -torch.inf).amax(dim=1)
    value = (
        -cross_entropy(logits, y[nodes]) if loss == "cross-entropy" else (margins / 2).tanh().mean()
    )
    return value.item(), torch.autograd.grad(value, perturbation)[0].numpy()


@pytest.mark.slow
@pytest.mark.parametrize("loss", ["tanh-margin", "cross-entropy"])
@pytest.mark.parametrize(("node_count", "width"), [(30, 0), (70, 120), (260, 100)])
def test_meta_gradient_matches_dense_autograd(node_count, width, loss):
    network = na.planted(node_count, classes=3, degree=7, skew=0.4, seed=node_count)
    rng = np.random.default_rng(0)
    if width:
        network = replace(
            network,
            features=rng.random((node_count, width)) * (rng.random((node_count, width)) < 0.2),
        )
    # 208 training rows of width 100 cover the case without a stored Gram matrix.
    train_nodes, nodes = np.split(rng.permutation(node_count), [node_count * 4 // 5])
    objective = MetaObjective(
        network,
        InputEncoder().encode(network),
        network.labels,
        train_nodes,
        nodes,
        loss,
        np.float64,
    )
    value, expected = compute_autograd_reference(
        network, train_nodes, nodes, loss, objective.learning_rate
    )

    pairs = np.array(list(combinations(range(node_count), 2)))
    signs = 1 - 2 * network.adjacency.toarray()
    assert objective(network, pairs) - value == pytest.approx(
        (signs * expected)[*pairs.T], abs=1e-9
    )
    assert np.abs(expected).max() > 1e-3
    u, v = objective.linearize(network)[1].find_best_additions(network.adjacency).T
    expected[(signs < 0) | np.eye(node_count, dtype=bool)] = np.inf
    assert expected[u, v] == pytest.approx(expected.min(axis=1), abs=1e-9)


def test_first_flip_minimizes_the_linearized_objective(network, model):
    trace = na.attack_network(network, budget=1, model=model)
    config = GlobalAttackConfig(network, GLOBAL_ATTACKS["meta"], 1, 0, model)
    inputs = InputEncoder().encode(network)
    objective = MetaObjective(
        network, inputs, config.classes, config.split.train, config.attacked_nodes, "tanh-margin"
    )
    pairs = np.array(list(combinations(range(network.n_nodes), 2)))
    assert trace.flips[0].pair == tuple(pairs[objective(network, pairs).argmin()])
    assert trace.target is None


def test_inner_training_fits_its_rows():
    rows = np.eye(6)
    classes = np.array([0, 1, 2, 0, 1, 2])
    fitted = meta_training.InnerTraining(
        rows, np.eye(3)[classes].T, meta_training.compute_learning_rate(rows, 3)
    )
    assert (fitted.weights.argmax(axis=0) == classes).all()


def test_meta_lowers_accuracy_more_than_the_baselines(network, model):
    def compute_retrained_accuracy(attacked):
        predictions = na.train_gcn(attacked, seed=1).predict_proba(attacked).argmax(axis=1)
        return np.mean((predictions == attacked.labels)[attacked.split.test])

    traces = {
        method: na.attack_network(network, method=method, budget=0.1, model=model)
        for method in METHODS
    }
    clean_accuracy = compute_retrained_accuracy(network)
    accuracy_drops = {
        method: clean_accuracy - compute_retrained_accuracy(trace.network_at(60))
        for method, trace in traces.items()
    }
    assert accuracy_drops["meta"] > max(
        0.15, 2 * accuracy_drops["dice"], 2 * accuracy_drops["random"]
    )


def test_dice_flips_by_class_and_random_ignores_classes(network, model):
    classes = GlobalAttackConfig(network, GLOBAL_ATTACKS["dice"], 0, 0, model).classes

    def collect_flip_kinds(method):
        flips = na.attack_network(network, method=method, budget=300, model=model).flips
        assert 120 < sum(flip.added for flip in flips) < 180
        return {(flip.added, classes[flip.u] == classes[flip.v]) for flip in flips}

    assert collect_flip_kinds("dice") == {(True, False), (False, True)}
    assert len(collect_flip_kinds("random")) == 4


@pytest.mark.parametrize("method", METHODS)
def test_an_attack_resumes_after_a_batch(method):
    network = na.planted(300, degree=10)  # two flips from each gradient
    weights = np.random.default_rng(0).normal(size=(300, 4)), np.eye(4)
    config = GlobalAttackConfig(network, GLOBAL_ATTACKS[method], 9, 0, na.GCN(*weights, [], []))

    def run_batches(config, start=()):
        log = PerturbationLog(network, start)
        counts = [len(start)]
        batches = generate_flip_batches(config, log)
        run_attack(log, batches, config.budget, progress=lambda count, _: counts.append(count))
        return [log.perturbations[first:last] for first, last in pairwise(counts)]

    batches = run_batches(config)
    assert run_batches(config, batches[0]) == batches[1:]
    all_flips = [flip for batch in batches for flip in batch]
    assert [
        flip for batch in run_batches(replace(config, budget=5)) for flip in batch
    ] == all_flips[:5]


@settings(max_examples=12)
@given(
    st.sets(st.sampled_from(list(combinations(range(5), 2)))),
    st.sampled_from(METHODS),
    st.integers(0, 12),
)
def test_any_small_network_gives_a_valid_trace(links, method, budget):
    network = na.Network.from_links(np.reshape(sorted(links), (-1, 2)).astype(int), names="abcde")
    network = network.with_classes([0, 1, 0, 1, None])
    model = na.GCN(np.eye(5), np.eye(5)[:, :2], [], [])
    trace = na.attack_network(network, method=method, budget=budget, model=model)
    assert len({flip.pair for flip in trace.flips}) == len(trace.flips) <= budget
    assert (trace.stop_reason is None) == (len(trace.flips) == budget)
    attacked = na.Trace.from_json(trace.to_json(), "saved", network).network_at(len(trace.flips))
    if method == "meta":
        assert attacked.degrees[network.degrees > 0].all()
    if method == "random":
        assert len(trace.flips) == min(budget, 10)


def test_budget_is_a_count_or_a_fraction():
    pubmed = na.load("pubmed")
    for budget, expected_count in (0.25, 11_081), (1, 1), (0.0, 0), (np.int64(7), 7):
        assert (
            len(na.attack_network(pubmed, method="random", budget=budget).flips) == expected_count
        )
    for budget in -1, 1.0, 2.5, True, "5%", np.nan, 10**6:
        with pytest.raises(na.InputError, match="budget must be"):
            na.attack_network(pubmed, budget=budget)


def test_oversized_network_is_rejected_before_training():
    with pytest.raises(na.InputError, match="at most 30,000 nodes"):
        na.attack_network(na.planted(30_001, degree=2))
    pubmed = na.load("pubmed")
    validate_network_size(pubmed, GLOBAL_ATTACKS["meta"], 0)
    with pytest.raises(na.InputError, match="training nodes"):
        na.attack_network(pubmed.with_split(np.arange(12_000)))
