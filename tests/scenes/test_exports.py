"""A model that is trained on an exported file alone gives the figure that was shown."""

from dataclasses import replace
from io import BytesIO

import numpy as np
import pandas as pd
import pytest

import netattack as na
from netattack.evaluation.accuracy_curve import compute_accuracy_curve, evaluate_victim
from netattack.models.splits import split_nodes
from netattack.models.victims import resolve_victim
from netattack.scenes import exports

SEED = 3


@pytest.fixture
def save_and_load(tmp_path):
    def round_trip(network, suffix=".npz"):
        path = tmp_path / f"network{suffix}"
        na.save(network, path)
        return na.load(path)

    return round_trip


def embed_adjacency(network, seed):
    return network.adjacency.toarray()


def train_on_split(network, seed):
    return na.train_gcn(network, seed=seed)


@pytest.mark.parametrize("suffix", [".npz", ".graphml", ".gexf", ".csv"])
def test_a_poisoned_network_gives_the_accuracy_shown(suffix, save_and_load):
    dolphins = na.load("dolphins")
    isolated = dolphins.apply_flips(
        dolphins.build_flip("Zig", node) for node in dolphins.get_neighbors("Zig")
    )
    trace = na.attack_network(isolated, budget=15, seed=SEED)
    victim = resolve_victim("gcn", seed=SEED)
    expected = compute_accuracy_curve(trace, victim, points=1, retrainings=1).mean[-1]
    exported = exports.attach_evaluation_split(trace.network_at(15), isolated, SEED)
    loaded = save_and_load(exported, suffix)
    assert loaded.get_node_index("Zig") not in loaded.split.test
    is_correct = evaluate_victim(victim, loaded, loaded, run=0).predictions == loaded.labels
    assert is_correct[loaded.split.test].mean() == expected


@pytest.mark.slow
@pytest.mark.parametrize("victim", ["gcn", "grarep", embed_adjacency, train_on_split])
@pytest.mark.parametrize("has_split", [False, True], ids=["drawn", "given"])
def test_a_step_gives_the_victims_probabilities(victim, has_split, save_and_load):
    network = na.load("dolphins")
    if has_split:
        network = network.with_split(*split_nodes(network, seed=9))
    target = int(split_nodes(network, SEED).train[0])
    scene = na.Scene(na.attack(network, target, budget=2, seed=SEED), victim)
    loaded = save_and_load(exports.attach_victim_split(scene, scene.trace.network_at(2)))
    assert (loaded.split is None) == (victim in ("grarep", embed_adjacency) and not has_split)
    assert loaded.split is None or target in loaded.split.test
    [probabilities] = scene.victim.predict_targets(loaded, [target], run=0)
    assert probabilities == pytest.approx(
        scene.get_step(2).compute_output().probabilities[target], abs=1e-5
    )


def test_under_evasion_step_0_gives_the_victim(save_and_load):
    network = na.load("dolphins")
    target = int(split_nodes(network, SEED).train[0])
    scene = na.Scene(na.attack(network, target, budget=2, seed=SEED), "gcn", setting="evasion")
    clean, attacked = (
        save_and_load(exports.attach_victim_split(scene, scene.trace.network_at(step)))
        for step in (0, 2)
    )
    assert target in clean.split.train
    probabilities = na.train_gcn(clean, seed=SEED).predict_proba(attacked)
    assert probabilities == pytest.approx(
        scene.get_step(2).compute_output().probabilities, abs=1e-5
    )


def test_tables_hold_the_settings_that_reproduce_them():
    network = na.load("karate")
    trace = na.attack(network, "5", method="nettack", budget=2, seed=SEED, degree_test=False)
    scene = na.Scene(trace, "grarep", defence="jaccard", dim=4)
    flips = pd.read_csv(BytesIO(exports.export_flips_csv(trace)), dtype={"target_node": str})
    assert flips.loc[1, "network":].to_dict() == {
        "network": "Karate club", "method": "nettack", "mode": "direct", "target_node": "5",
        "budget": 2, "options": "degree_test=False", "seed": SEED, "model": "GCN",
        "model_seed": SEED,
    }  # fmt: skip
    data = exports.export_embeddings_csv(
        network, scene.vectors(1), **exports.get_view_settings(scene, 1)
    )
    table = pd.read_csv(BytesIO(data))
    row = table.iloc[0]
    reproduced = na.Scene(trace, row.victim, **row[["defence", "task", "preset", "dim"]].to_dict())
    vectors = table.filter(regex=r"^x\d+$").to_numpy(np.float32)
    assert np.array_equal(vectors, reproduced.vectors(row.step))
    assert table["class"].tolist() == [network.class_names[label] for label in network.labels]


def test_the_script_for_another_tools_attack_keeps_the_seed(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    clean = na.load("karate")
    attacked = clean.apply_flips([clean.build_flip(4, 33)])
    _, attacked_file = exports.get_script_files(clean)
    na.save(attacked, attacked_file)
    scene = na.Scene(replace(na.diff(clean, attacked, 4), seed=SEED), "gcn", "decision")
    variables = {}
    exec(exports.export_python_script(scene, 1), variables)
    assert np.array_equal(variables["vectors"], scene.vectors(1))


def test_the_script_loads_a_network_that_needed_confirmation(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    links = np.column_stack(np.triu_indices(8, 1))
    complete = na.Network.from_links(links, names=list("abcdefgh"), labels=[0, 1] * 4)
    clean_file, _ = exports.get_script_files(complete)
    na.save(complete, clean_file)
    scene = na.Scene(na.attack(complete, 0, budget=1), "gcn", "decision")
    variables = {}
    exec(exports.export_python_script(scene, 0), variables)
    assert variables["g"].fingerprint == complete.fingerprint
