"""Accuracy with imbalanced classes."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import balanced_accuracy_score, recall_score

import netattack as na
from benchmarks.generated import build_rare_class
from netattack.cli import main
from netattack.evaluation.accuracy import compute_model_accuracy
from netattack.scenes.messages import describe_step


class FixedPredictions:
    def __init__(self, predictions):
        self.predictions = predictions
        self.seen_nodes = None

    def predict_proba(self, network):
        return np.eye(len(network.class_names))[self.predictions]


@pytest.fixture(scope="module")
def network():
    return build_rare_class(0, node_count=700)


def test_classifier_with_many_false_positives_is_not_guessing(network):
    predictions = network.labels | (np.arange(700) % 10 == 0)
    accuracy = compute_model_accuracy(FixedPredictions(predictions), network, network)
    nodes = network.split.test[network.degrees[network.split.test] > 0]
    labels_and_predictions = network.labels[nodes], predictions[nodes]
    assert accuracy.share < accuracy.largest_class
    assert accuracy.balanced == pytest.approx(balanced_accuracy_score(*labels_and_predictions))
    assert [accuracy.get_recall(0), accuracy.get_recall(1)] == pytest.approx(
        recall_score(*labels_and_predictions, average=None)
    )
    assert not accuracy.is_guessing


@pytest.mark.parametrize("positive_interval", [1, 2, 14, 10**6])
def test_predictions_that_ignore_the_class_are_guessing(network, positive_interval):
    predictions = (np.arange(1, 701) % positive_interval == 0).astype(int)
    assert compute_model_accuracy(FixedPredictions(predictions), network, network).is_guessing


def test_compare_reports_each_class(network, tmp_path):
    options = {"attacks": "fga-direct", "victims": "gcn", "setting": "evasion", "jobs": 1}
    table = na.compare(network, budget=2, count=30, out=tmp_path, **options)
    row = table.iloc[0]
    model = na.train_gcn(network)
    targets = network.get_node_indices(
        pd.read_csv(tmp_path / "per_target.csv", dtype=str)["target"].unique()
    )
    is_correct = model.predict_proba(network).argmax(axis=1) == network.labels

    def is_fooled(target):
        trace = na.attack(network, target, mode="direct", budget=2, model=model)
        predictions = (
            model.predict_proba(trace.network_at(step))[target].argmax() for step in (1, 2)
        )
        return any(prediction != network.labels[target] for prediction in predictions)

    test_nodes = network.split.test[network.degrees[network.split.test] > 0]
    for label, name in enumerate(network.class_names):
        counted_targets = [
            target for target in targets if network.labels[target] == label and is_correct[target]
        ]
        assert row[f"targets[{name}]"] == len(counted_targets) > 0
        assert row[f"asr[{name}]"] == pytest.approx(np.mean(list(map(is_fooled, counted_targets))))
        expected_recall = is_correct[test_nodes[network.labels[test_nodes] == label]].mean()
        assert row[f"recall[{name}]"] == pytest.approx(expected_recall)
    saved = pd.read_csv(tmp_path / "per_class.csv").set_index(["attack", "class"])
    assert saved.loc[("fga-direct", "fraud"), "asr"] == pytest.approx(row["asr[fraud]"])
    assert not table["transferred"].any()


def test_the_command_prints_each_class(network, tmp_path, capsys):
    path = tmp_path / "accounts.npz"
    na.save(network, path)
    options = "--attacks dice --victims gcn --setting evasion --count 4 --budget 1 --jobs 1"
    main(["compare", str(path), "--out", str(tmp_path / "results"), *options.split()])
    _, by_class = capsys.readouterr().out.split("\n\n")
    header, *rows = map(str.split, by_class.splitlines())
    assert header == ["attack", "victim", "class", "recall", "targets", "asr"]
    assert [row[2] for row in rows] == ["honest", "fraud"] * 2


def test_step_description_includes_the_recall_of_a_rare_class(network):
    scene = na.Scene(na.attack(network, 0, budget=1), "gcn")
    recall = scene.compute_effects().accuracy.get_recall(1)
    assert f"({recall:.0%} within fraud)" in describe_step(scene, scene.compute_effects(), 0)
