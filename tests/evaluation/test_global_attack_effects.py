"""Accuracy curves and flip statistics for attacks on the whole network."""

import numpy as np
import pytest

import netattack as na
from netattack.attack_specs.untargeted import GLOBAL_ATTACKS
from netattack.evaluation.accuracy_curve import compute_accuracy_curve
from netattack.evaluation.flip_statistics import compute_flip_statistics, find_nearby_flips
from netattack.models.splits import split_nodes
from netattack.models.victims import resolve_victim
from netattack.scenes.global_attack_run import GlobalAttackRun, describe_flip_statistics

# A path 0 - 1 - … - 7, whose last node has no class.
PATH = na.Network.from_links(
    [(k, k + 1) for k in range(7)], names="abcdefgh", labels=[0, 0, 0, 0, 1, 1, 1, None]
).with_split([0, 6])
FLIPS = [PATH.build_flip(*pair) for pair in [(5, 7), (2, 6), (3, 4), (0, 1), (1, 3)]]


def test_accuracy_curve_matches_explicit_retraining():
    network = na.load("karate")
    victim = resolve_victim("gcn", seed=2)
    trace = na.attack_network(network, budget=8, seed=2)
    split = split_nodes(network, 2)

    def compute_accuracy(model, step):
        predictions = model.predict_proba(trace.network_at(step)).argmax(1)
        return np.mean((predictions == network.labels)[split.test])

    curve = compute_accuracy_curve(trace, points=2, retrainings=2)
    assert curve.flip_counts.tolist() == [0, 4, 8]
    seeds = map(victim.derive_training_seed, range(2))
    models = [na.train_gcn(trace.network_at(8), seed=seed, split=split) for seed in seeds]
    accuracies = [compute_accuracy(model, 8) for model in models]
    expected = min(accuracies), np.mean(accuracies), max(accuracies)
    assert (curve.low[2], curve.mean[2], curve.high[2]) == expected
    evasion_curve = compute_accuracy_curve(
        trace, resolve_victim("gcn", seed=2, setting="evasion"), points=1
    )
    assert evasion_curve.mean.tolist() == [
        compute_accuracy(trace.model, 0),
        compute_accuracy(trace.model, 8),
    ]


def test_flip_statistics_and_their_description():
    statistics = compute_flip_statistics(PATH, FLIPS, seed=0)
    assert statistics[:5] == (5, 3, 2, 2, 2)
    assert statistics.training_pair_fraction == pytest.approx(13 / 28)
    assert sorted(statistics.endpoint_degrees) == [1, 1, *[2] * 8]
    description = describe_flip_statistics(statistics)
    assert "added 3 links and removed 2. Of these flips, 40% are between" in description
    empty_statistics = compute_flip_statistics(PATH, [], seed=0)
    assert describe_flip_statistics(empty_statistics) == "No link has been flipped."


def test_nearby_flips_are_sorted_by_distance():
    pairs = [flip.pair for flip in find_nearby_flips(PATH, FLIPS, 0)]
    assert pairs == [(0, 1), (1, 3), (2, 6), (3, 4)]


def test_only_nearby_flips_change_the_prediction_of_a_fixed_gcn():
    network = na.planted(120, degree=3, seed=3)
    trace = na.attack_network(network, method="random", budget=25)
    model = na.train_gcn(network)
    expected = model.predict_proba(trace.network_at(25))
    omitted_count = 0
    for node in range(0, 120, 4):
        nearby_flips = find_nearby_flips(network, trace.flips, node)
        omitted_count += 25 - len(nearby_flips)
        assert model.predict_proba(network.apply_flips(nearby_flips))[node] == pytest.approx(
            expected[node]
        )
    assert omitted_count > 300


@pytest.mark.parametrize("method", ["meta", "dice"])
def test_incremental_run_equals_attack_network(method):
    network = na.planted(260, degree=10)  # a batch has two flips, so a step may split one
    run = GlobalAttackRun(network, GLOBAL_ATTACKS[method], 15, 1)
    trace = na.attack_network(network, method=method, budget=15, seed=1)
    for step in run.steps:
        assert run.get_flips(step) == trace.flips[:step]
