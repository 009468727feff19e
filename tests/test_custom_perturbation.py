"""A new kind of perturbation needs only one class, which is defined in this file alone."""

import json
from dataclasses import dataclass, replace
from io import BytesIO

import numpy as np
import pandas as pd
import pytest

import netattack as na
from netattack.core.errors import MAX_NODES, check_integer
from netattack.core.formatting import format_percent
from netattack.core.perturbation import MANUAL_AUTHOR, Description, Perturbation
from netattack.figures.views import plot_network_view
from netattack.scenes import exports, messages
from netattack.traces.url_format import parse_perturbations, serialize_perturbations


@dataclass(frozen=True)
class ZeroFeatures(Perturbation, kind="zero-features"):
    node: int
    score: float = 0.0
    by: str = MANUAL_AUTHOR

    def __post_init__(self):
        check_integer("node", self.node, 0, MAX_NODES - 1)

    def apply(self, editor):
        editor.check_node(self.node)
        features = editor.features.toarray()
        features[self.node] = 0
        editor.features = features

    @property
    def nodes(self):
        return (self.node,)

    def describe(self, names, first_node=None):
        return Description("zero", "zeroed", f"the features of {names[self.node]}")

    def to_url_text(self):
        return str(self.node)

    @classmethod
    def from_url_text(cls, text, editor):
        return cls(int(text))


TARGET, NEIGHBOR, OTHER_CLASS_NODE = 0, 1, 10
START = (ZeroFeatures(NEIGHBOR), na.Flip(TARGET, OTHER_CLASS_NODE, True), ZeroFeatures(TARGET))


@pytest.fixture(scope="module")
def network():
    """Ten pairs of linked nodes in two classes, which only the features distinguish."""
    labels = np.repeat([0, 1], 10)
    return na.Network.from_links(
        np.arange(20).reshape(10, 2),
        names=[f"n{node}" for node in range(20)],
        labels=labels,
        features=np.eye(2)[labels],
    ).with_split(train=[2, 4, 12, 14], validation=[6, 7, 8, 16, 17, 18])


@pytest.fixture(scope="module")
def trace(network, tmp_path_factory):
    """FGA's continuation of START, saved and loaded again."""
    path = tmp_path_factory.mktemp("custom") / "attack.json"
    na.attack(network, TARGET, budget=len(START) + 1, start=START).save(path)
    return na.Trace.load(path, network=network)


def zero_rows(network, nodes):
    features = network.features.toarray()
    features[nodes] = 0
    return replace(network, features=features)


def test_a_custom_perturbation_is_saved_reloaded_and_applied(network, trace):
    assert trace.flips[: len(START)] == START
    expected = zero_rows(network, [NEIGHBOR, TARGET]).apply_flips([START[1]])
    assert trace.network_at(len(START)).digest == expected.digest
    assert '<td style="text-align: left">the features of n1</td>' in trace._repr_html_()


@pytest.mark.parametrize("defence", [None, "svd"])
def test_each_step_description_has_the_perturbation_and_the_prediction(trace, defence):
    scene = na.Scene(trace, "gcn", defence=defence)
    effects = scene.compute_effects()
    sentences = [
        messages.describe_step(scene, effects, step) for step in range(scene.last_step + 1)
    ]
    assert sentences[1].startswith("You zeroed the features of n1. The attacker's")
    assert sentences[2].startswith("You added n0 – n10 (")
    assert format_percent(effects.probabilities[1, scene.label]) in sentences[1]
    assert effects.probabilities[1, scene.label] < effects.probabilities[0, scene.label]


def test_the_attacked_model_and_the_attack_use_the_perturbed_features(network, trace):
    scene = na.Scene(trace, "gcn")
    model, is_fallback = scene.attacked_model
    assert not is_fallback
    expected = [
        model.predict_proba(trace.network_at(step))[TARGET] for step in range(scene.last_step + 1)
    ]
    assert scene.compute_effects().probabilities == pytest.approx(np.array(expected))
    changed = zero_rows(network, [NEIGHBOR, TARGET])
    continued = na.attack(changed, TARGET, budget=2, model=model, start=[START[1]])
    assert trace.flips[-1].pair == continued.flips[-1].pair
    assert trace.flips[-1].score == pytest.approx(continued.flips[-1].score)


@pytest.mark.parametrize("setting", ["evasion", "poisoning"])
def test_the_victim_is_fooled_at_the_step_that_zeroes_the_targets_features(trace, setting):
    scene = na.Scene(trace, "gcn", "decision", setting=setting)
    assert [scene.verdict(step).fooled for step in range(4)] == [False, False, False, True]
    assert "is fooled" in messages.describe_verdict(scene, 3, scene.verdict(3), scene.accuracy())


def test_the_figures_mark_and_describe_a_custom_perturbation(trace):
    scene = na.Scene(trace, "gcn", setting="evasion")
    rings = [
        mark["customdata"]
        for mark in plot_network_view(scene, scene.compute_layout(), 1, None)["data"]
        if mark.get("marker", {}).get("symbol") == "circle-open"
    ]
    assert rings == [[NEIGHBOR]]
    assert "The network after 3 flips" in na.figure(scene, 3).to_json()
    assert "You zeroed the features of n0." in na.slideshow(scene)


def test_a_custom_perturbation_exports_to_csv_url_and_python(network, trace, tmp_path, monkeypatch):
    table = pd.read_csv(BytesIO(exports.export_flips_csv(trace)))
    assert table.loc[0, ["source", "change"]].tolist() == ["n1", "zeroed the features of n1"]

    perturbations = (*START, ZeroFeatures(5, 0.25, "mine"))
    text = serialize_perturbations(perturbations)
    assert text == "zero-features:1.0-10.zero-features:0.zero-features:5~mine~0_25"
    assert parse_perturbations(network, text, max_count=4) == perturbations

    monkeypatch.chdir(tmp_path)
    na.save(network, exports.get_script_files(network)[0])
    variables = {"ZeroFeatures": ZeroFeatures}
    exec(exports.export_python_script(na.Scene(trace, "gcn"), 1), variables)
    assert variables["trace"].flips == trace.flips


@pytest.mark.parametrize(
    ("start", "message"),
    [([ZeroFeatures(NEIGHBOR)], "In direct mode"), ([ZeroFeatures(TARGET)] * 2, "Step 1 changed")],
)
def test_the_constraints_apply_to_a_custom_perturbation(network, start, message):
    with pytest.raises(na.InputError, match=message):
        na.attack(network, TARGET, mode="direct", start=start)


@pytest.mark.parametrize(
    ("changes", "message"),
    [({"kind": "other"}, "kind must be one of flip"), ({"node": 2}, "names node 2 'n1'")],
)
def test_a_damaged_entry_is_refused(network, trace, changes, message):
    document = json.loads(trace.to_json())
    document["flips"][0] |= changes
    with pytest.raises(na.InputError, match=message):
        na.Trace.from_json(json.dumps(document).encode(), "a.json", network)


@pytest.mark.parametrize("text", ["other:1", "zero-features:x", "zero-features:20"])
def test_a_damaged_url_is_refused(network, text):
    with pytest.raises(na.InputError):
        parse_perturbations(network, text, max_count=1)
