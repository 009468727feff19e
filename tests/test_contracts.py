"""What every entry of every registry promises. A new entry is tested by being listed."""

import pickle
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from sklearn.linear_model import LogisticRegression

import netattack as na
from netattack.attack_specs.targeted import TARGETED_ATTACKS
from netattack.attack_specs.untargeted import GLOBAL_ATTACKS
from netattack.attacks.kernels.incremental_logits import compute_logit_margins
from netattack.core.constraints import DIRECT, UNLIMITED
from netattack.core.network import Network
from netattack.experiments.attack_variants import list_attack_variants, parse_attack
from netattack.link_prediction.predictors import PREDICTORS
from netattack.link_prediction.scores import compute_score_rows
from netattack.models.defences import DEFENCES
from netattack.models.defences.low_rank import get_link_weight
from netattack.models.embeddings import EMBEDDINGS
from netattack.models.splits import split_nodes
from netattack.models.victim_specs import VICTIMS
from netattack.models.victims import Victim
from tests.reference import build_random_model, networks

REGISTRIES = TARGETED_ATTACKS, GLOBAL_ATTACKS, VICTIMS, EMBEDDINGS, DEFENCES, PREDICTORS
CLASS_COUNT = 3
MIN_ACCURACY = 0.6  # guessing gets a third
MIN_AUC = 0.6  # guessing gets a half
TARGETED_BUDGET, GLOBAL_BUDGET = 3, 30


def parametrize_specs(specs):
    return pytest.mark.parametrize("spec", list(specs), ids=lambda spec: spec.name)


parametrize_variants = pytest.mark.parametrize(
    "variant", list_attack_variants(), ids=lambda variant: variant.name
)


def serialize_network(network):
    """`Network.digest` is cached, so it would not show a later change."""
    matrix = network.adjacency
    arrays = matrix.indptr, matrix.indices, matrix.data, network.labels, *network.split
    return [array.tobytes() for array in arrays]


@pytest.fixture(scope="module")
def network():
    """Its classes are clear, and its degrees differ, so that every method has something to find."""
    planted = na.planted(120, classes=CLASS_COUNT, degree=10, mixing=0.1, skew=0.5, seed=1)
    return planted.with_split(*split_nodes(planted, 0))


@pytest.fixture(scope="module")
def gcn(network):
    return na.train_gcn(network)


@pytest.fixture(autouse=True)
def check_inputs_are_unchanged(network, gcn):
    def serialize_inputs():
        return serialize_network(network), gcn.w0.tobytes(), gcn.w1.tobytes()

    before = serialize_inputs()
    yield
    assert serialize_inputs() == before


def corrupt_test_labels(network, except_for=()):
    """Return `network` with a wrong class for each test node, other than those in `except_for`."""
    labels = network.labels.copy()
    nodes = np.setdiff1d(network.split.test, except_for).astype(int)
    labels[nodes] = (labels[nodes] + 1) % CLASS_COUNT
    return replace(network, labels=labels)


def compute_test_accuracy(probabilities, network):
    test = network.split.test
    return np.mean(probabilities[test].argmax(axis=1) == network.labels[test])


@pytest.mark.parametrize("registry", REGISTRIES, ids=lambda registry: next(iter(registry)))
def test_each_spec_is_a_value_that_caches_and_workers_can_hold(registry):
    for name, spec in registry.items():
        copy = pickle.loads(pickle.dumps(spec))
        assert registry.resolve(name) is spec and spec.name == name
        assert (copy, hash(copy), repr(copy)) == (spec, hash(spec), repr(spec))
        assert " at 0x" not in repr(spec)  # the repr is part of a disk-cache key
    assert len(set(registry.values())) == len(registry)


@parametrize_variants
def test_targeted_attack(variant, network, gcn):
    spec, targets = variant.spec, network.split.test[:4].tolist()
    assert parse_attack(variant.name) == variant

    def run_attack(network, target, method=spec, mode=variant.mode):
        return na.attack(
            network, target, method=method, mode=mode, budget=TARGETED_BUDGET, model=gcn, seed=1
        )

    def compute_mean_margin(traces):
        values = []
        for trace in traces:
            logits = gcn.compute_layer_outputs(trace.network_at(len(trace.flips)))[1][trace.target]
            values.append(compute_logit_margins(logits, network.labels[trace.target]))
        return np.mean(values)

    traces = [run_attack(network, target) for target in targets]
    assert [len(trace.flips) for trace in traces] == [TARGETED_BUDGET] * len(targets)
    assert {flip.by for trace in traces for flip in trace.flips} == {spec.name}
    assert run_attack(network, targets[0]).flips == traces[0].flips

    corrupted = run_attack(corrupt_test_labels(network, except_for=targets[:1]), targets[0])
    assert spec.reads_test_labels or corrupted.flips == traces[0].flips

    if not spec.is_baseline:
        noise = [run_attack(network, target, "random", None) for target in targets]
        clean = [replace(trace, flips=()) for trace in traces]
        assert compute_mean_margin(traces) < min(map(compute_mean_margin, (noise, clean)))


@parametrize_variants
@settings(max_examples=8)
@given(tiny=networks(max_nodes=6))
def test_targeted_attack_keeps_its_constraints_until_no_flip_is_left(variant, tiny):
    mode = variant.mode
    trace = na.attack(
        tiny, 0, method=variant.spec, mode=mode, budget=30, model=build_random_model(tiny)
    )
    trace.check_flips()
    assert len({flip.pair for flip in trace.flips}) == len(trace.flips) <= 15
    assert trace.stop_reason == variant.spec.stop_reason
    assert mode == UNLIMITED or all((0 in flip.pair) == (mode == DIRECT) for flip in trace.flips)


@pytest.mark.slow
@parametrize_specs(GLOBAL_ATTACKS.values())
def test_global_attack(spec, network, gcn):
    def run_attack(network, method=spec.name, **options):
        return na.attack_network(
            network, method=method, budget=GLOBAL_BUDGET, model=gcn, seed=1, **options
        )

    def compute_accuracy(attacked):
        model = gcn if spec.assumes_fixed_weights else na.train_gcn(attacked)
        return compute_test_accuracy(model.predict_proba(attacked), network)

    trace = run_attack(network)
    assert 0 < len({flip.pair for flip in trace.flips}) == len(trace.flips) <= GLOBAL_BUDGET
    assert (trace.stop_reason is None) == (len(trace.flips) == GLOBAL_BUDGET)
    assert {flip.by for flip in trace.flips} == {spec.name}
    # Equal flips show both that the seed decides them and that no test label does.
    assert run_attack(corrupt_test_labels(network)).flips == trace.flips
    for loss in spec.losses[1:]:
        assert run_attack(network, loss=loss).flips != trace.flips

    attacked = trace.network_at(len(trace.flips))
    if not spec.is_baseline:
        noisy = run_attack(network, "random").network_at(GLOBAL_BUDGET)
        assert compute_accuracy(attacked) < min(map(compute_accuracy, (noisy, network)))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("spec", "task"),
    [(spec, task) for spec in VICTIMS.values() for task in spec.tasks],
    ids=lambda value: getattr(value, "name", value),
)
def test_victim(spec, task, network):
    victim = Victim(spec, preset="fast", task=task, dim=20)
    victim.validate(network)
    test, training_node = network.split.test, int(network.split.train[0])

    def predict(network, hidden):
        fit = victim.fit(network, run=1)
        return fit.fit_without_labels(hidden).predict_proba(fit.network)

    probabilities = predict(network, test)
    assert probabilities.shape == (network.n_nodes, CLASS_COUNT)
    assert probabilities.sum(axis=1) == pytest.approx(1)
    assert compute_test_accuracy(probabilities, network) > MIN_ACCURACY
    assert np.array_equal(predict(corrupt_test_labels(network), test), probabilities)

    labels = network.labels.copy()
    labels[training_node] = (labels[training_node] + 1) % CLASS_COUNT
    assert np.array_equal(
        predict(replace(network, labels=labels), [training_node]), predict(network, [training_node])
    )


@parametrize_specs(spec for spec in VICTIMS.values() if Victim(spec).can_be_queried)
def test_fixed_victim_offers_the_capabilities_that_it_claims(spec, network):
    model = Victim(spec, seed=2).get_clean_model(network)
    target = int(network.split.test[0])
    flip = network.build_flip(target, int(network.get_neighbors(target)[0]))
    attacked = network.apply_flips([flip])
    expected = model.predict_proba(attacked)
    assert not np.allclose(expected[target], model.predict_proba(network)[target], atol=1e-9)

    equivalents = [pickle.loads(pickle.dumps(model))]
    equivalents += filter(None, [model.get_gradient_model(), model.get_certifiable_model()])
    if recipe := model.get_recipe():
        equivalents.append(na.train(network, recipe.name, seed=recipe.seed, defence=recipe.defence))
    for equivalent in equivalents:
        assert np.array_equal(equivalent.predict_proba(attacked), expected)

    pairs = np.array([flip.pair])
    estimates = model.estimate_logits(network, target, pairs, network.n_nodes, keep_degrees=True)
    assert estimates is None or np.exp(estimates[1]) == pytest.approx(expected[target], abs=1e-5)


@parametrize_specs(EMBEDDINGS.values())
def test_embedding(spec, network):
    def embed(network, seed):
        return na.embed(network, spec.name, preset="fast", dim=20, seed=seed)

    embeddings = embed(network, seed=1)
    assert (embeddings.shape, embeddings.dtype) == ((network.n_nodes, 20), np.float32)
    assert np.array_equal(embed(network.with_classes(None), seed=1), embeddings)
    assert not np.array_equal(embed(network, seed=2), embeddings)

    train = network.split.train
    classifier = LogisticRegression().fit(embeddings[train], network.labels[train])
    assert compute_test_accuracy(classifier.predict_proba(embeddings), network) > MIN_ACCURACY


@parametrize_specs(DEFENCES.values())
def test_defence(spec, network):
    attack = na.attack_network(network, method="dice", budget=GLOBAL_BUDGET)
    attacked = attack.network_at(GLOBAL_BUDGET)

    def compute_weights(defended, links):
        return np.array([get_link_weight(defended, u, v) for u, v in links])

    defended = spec.apply(attacked)
    assert isinstance(defended, Network) and defended.names == network.names
    assert np.array_equal(defended.labels, network.labels)
    assert not len(defended.find_links_not_in(attacked))
    assert spec.reweights_links == (defended.n_links == attacked.n_links)
    assert np.array_equal(
        compute_weights(spec.apply(corrupt_test_labels(attacked)), attacked.links),
        compute_weights(defended, attacked.links),
    )

    added = attacked.find_links_not_in(network)
    genuine = attacked.find_links_not_in(attacked.with_links(added))
    assert compute_weights(defended, added).mean() < compute_weights(defended, genuine).mean()


@parametrize_specs(PREDICTORS.values())
def test_predictor(spec, network):
    def compute_scores(network):
        rows = compute_score_rows(spec(network), np.arange(network.n_nodes), network.n_nodes)
        return rows + np.zeros(rows.shape)  # dense

    scores = compute_scores(network)
    assert np.array_equal(compute_scores(network.with_classes(None)), scores)
    assert scores == pytest.approx(scores.T)
    assert spec.estimate_seconds(network) > 0

    table = na.deletion_sweep(
        network, indices=spec.name, alphas=0, fractions=0, repeats=1, auc=True, jobs=1
    )
    assert table["auc"].item() > MIN_AUC
