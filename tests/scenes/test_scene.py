"""A scene's results, and the messages and figures that report them."""

import json
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import netattack as na
from netattack.core.formatting import format_percent
from netattack.figures.slides import plot_before_and_after
from netattack.models.defences import DEFENCES
from netattack.models.victim_specs import VICTIMS
from netattack.scenes import exports, messages
from netattack.scenes.flip_effects import compute_flip_effects

FINGERPRINT_SCRIPT = """
import hashlib, netattack as na
g = na.load("polbooks")
trace = na.attack(g, 3, seed=7)
print(trace.to_json())
for method in "deepwalk", "deepwalk-gensim", "node2vec", "line", "grarep", "graphgan":
    vectors = na.embed(trace.network_at(5), method, preset="fast", dim=20, seed=7)
    print(hashlib.sha256(vectors.tobytes()).hexdigest())
"""


@pytest.mark.slow
def test_one_seed_gives_one_result_in_two_processes(monkeypatch):
    outputs = []
    for thread_count in "1", "2":
        for name in "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "PYTHONHASHSEED":
            monkeypatch.setenv(name, thread_count)
        outputs.append(subprocess.check_output([sys.executable, "-c", FINGERPRINT_SCRIPT]))
    assert outputs[0] == outputs[1]


def test_each_step_is_a_training_from_scratch():
    scene = na.Scene(na.attack(na.load("dolphins"), "Whitetip", budget=3))
    expected = na.embed(
        scene.trace.network_at(3), dim=20, seed=scene.victim.derive_training_seed(0)
    )
    assert np.array_equal(scene.vectors(3), expected)
    assert len({scene.trace.seed, *map(scene.victim.derive_training_seed, range(6))}) == 7


@pytest.mark.slow
@pytest.mark.parametrize("victim", VICTIMS)
def test_every_victim_is_projected_and_affected(victim):
    scene = na.Scene(na.attack(na.load("karate"), "5", budget=4), victim)
    before, after = (
        scene.get_step(step).compute_output().probabilities[scene.target, 0] for step in (0, 4)
    )
    assert np.isfinite(scene.points(4)).all()
    assert after < before - 0.15


def test_an_isolated_target_gets_no_position():
    network = na.load("dolphins")
    target = network.get_node_index("Zig")
    removal = na.Flip(target, int(network.get_neighbors(target)[0]), added=False)
    scene = na.Scene(na.attack(network, target, budget=1, start=[removal]))
    assert scene.compute_frame(0).layout.get_point(target) is not None
    assert scene.compute_frame(1).layout.get_point(target) is None
    assert "isolated" in messages.describe_step(scene, scene.compute_effects(), 1)


@pytest.mark.parametrize("links", [[], [(0, 1)], [(0, 1), (1, 2), (2, 3), (3, 4), (4, 5)]])
def test_tiny_networks_can_be_shown(links):
    network = na.Network.from_links(links, names="abcdef", labels=[0, 0, 0, 1, 1, 1])
    scene = na.Scene(na.attack(network, "a", budget=20))
    for step in range(scene.last_step + 1):
        assert np.isfinite(scene.compute_frame(step).layout.points).all()
    assert plot_before_and_after(scene, scene.last_step)["data"]


def test_flip_effects_match_the_models_predictions():
    network = na.load("dolphins")
    model = na.train_gcn(network)
    trace = na.attack(network, "SN100", method="dice", budget=4)
    effects = compute_flip_effects(trace, model)
    expected = np.array(
        [model.predict_proba(trace.network_at(step))[trace.target] for step in range(5)]
    )
    assert effects.probabilities == pytest.approx(expected)
    loss_increases = -np.diff(np.log(expected[:, effects.label]))
    assert [
        candidate.actual_loss_increase for candidate in effects.applied_candidates
    ] == pytest.approx(loss_increases)


def test_a_scene_describes_the_model_that_was_attacked(tmp_path):
    network = na.load("dolphins")
    custom_model = na.train_gcn(network, seed=3, split=(np.arange(30), np.arange(30, 40)))
    trace = na.attack(network, "SN100", budget=2, model=custom_model)
    expected = custom_model.predict_proba(trace.network_at(2))[trace.target]
    assert na.Scene(trace).compute_effects().probabilities[2] == pytest.approx(expected)
    assert format_percent(expected[0]).replace("<", "&lt;") in na.slideshow(na.Scene(trace))

    trace.save(tmp_path / "mine.json")
    reopened = na.Scene(na.Trace.load(tmp_path / "mine.json"))
    assert messages.FALLBACK_MODEL_NOTICE in messages.describe_step(
        reopened, reopened.compute_effects(), 0
    )
    assert "cannot be" in na.figure(reopened).layout.title.text
    assert messages.FALLBACK_MODEL_NOTICE in na.slideshow(reopened)
    assert replace(reopened, model=custom_model).compute_effects().probabilities[
        2
    ] == pytest.approx(expected)


def test_a_saved_attack_rebuilds_a_model_from_its_seed(tmp_path):
    network = na.load("dolphins")
    trace = na.attack(network, "SN100", budget=2, model=na.train_gcn(network, seed=3))
    trace.save(tmp_path / "a.json")
    scene = na.Scene(na.Trace.load(tmp_path / "a.json"))
    assert not scene.attacked_model.is_fallback
    assert np.array_equal(scene.attacked_model.model.w1, trace.model.w1)
    variables = {}
    exec(exports.export_python_script(scene, 1), variables)
    assert variables["trace"].flips == trace.flips


def test_a_version_1_files_model_is_recognised_by_its_gradient():
    document = json.loads((Path(__file__).parents[1] / "data" / "trace-v1.json").read_text())
    for seed, is_fallback in (0, False), (1, True):
        trace = na.Trace.from_json(json.dumps(document | {"seed": seed}).encode(), "a", None)
        assert na.Scene(trace).attacked_model.is_fallback == is_fallback


def test_a_verdict_is_confirmed_by_real_retrainings():
    scene = na.Scene(na.attack(na.load("dolphins"), "Grin", budget=20))
    first, last = scene.verdict(1), scene.verdict(20)
    assert (first.fooled, first.wrong, first.retrainings) == (False, 0, 1)
    assert (last.fooled, last.wrong, last.retrainings) == (True, 5, 5)
    assert messages.describe_verdict(scene, 20, last, scene.accuracy()) == (
        "Retrained DeepWalk is fooled: misclassified in 5 of 5 retrainings, as Group B."
    )


def test_messages_report_a_victim_at_chance_level():
    network = na.load("polbooks").with_classes(np.random.default_rng(0).random(105) < 0.25)
    scene = na.Scene(na.attack(network, 3, budget=1))
    assert "no better than guessing" in messages.describe_verdict(
        scene, 1, scene.verdict(1), scene.accuracy()
    )
    assert "no better than guessing" in messages.describe_step(scene, scene.compute_effects(), 0)


def test_every_slide_has_the_same_traces():
    scene = na.Scene(na.attack(na.load("football"), 3, budget=4), defence="jaccard")
    slides = [plot_before_and_after(scene, step)["data"] for step in range(5)]
    assert (
        len({tuple((trace.get("name"), trace.get("meta")) for trace in slide) for slide in slides})
        == 1
    )


def test_message_explains_a_vanishing_gradient():
    network = na.load("cora")
    scene = na.Scene(na.attack(network, "35", budget=1))
    assert "gradients are tiny" in messages.describe_step(scene, scene.compute_effects(), 1)


def test_step_message_names_the_defence():
    network = na.load("dolphins")
    trace = na.attack(network, "SN100", mode="direct", budget=3)
    undefended, defended = (na.Scene(trace, "gcn", defence=name) for name in (None, "jaccard"))
    first_message, last_message = (
        messages.describe_step(defended, defended.compute_effects(), step) for step in (0, 3)
    )
    confidence = trace.model.predict_proba(DEFENCES["jaccard"].apply(network))[
        undefended.target, undefended.label
    ]
    assert "The attacker's defended GCN" in first_message
    assert f"is {format_percent(confidence)} sure" in first_message
    assert "trained with no defence, and now answers behind Jaccard pruning" in first_message
    assert "defended GCN's confidence" in last_message
    assert "defen" not in messages.describe_step(undefended, undefended.compute_effects(), 0)


def test_a_numeric_class_name_gets_a_prefix():
    karate = na.load("karate")
    scene = na.Scene(na.attack(karate.with_classes(karate.labels), "1", budget=1))
    assert messages.describe_step(scene, scene.compute_effects(), 0).startswith(
        "1 is in class 0 and has"
    )
