"""Tests of resolving names and users' functions to specs, and of pickling them."""

import importlib
import pickle
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

import netattack as na
from netattack.attack_specs.targeted import TARGETED_ATTACKS
from netattack.attack_specs.untargeted import GLOBAL_ATTACKS
from netattack.models.defences import DEFENCES
from netattack.models.victim_specs import VICTIMS
from netattack.runtime.registry import Registry, Spec
from netattack.runtime.user_code import PickledByValue, wrap_user_callable


def drop_first_link(network):
    return network.with_links(network.links[1:])


def test_a_function_resolves_to_equal_specs_and_is_not_registered():
    spec = DEFENCES.resolve(drop_first_link)
    assert len({spec, DEFENCES.resolve(drop_first_link), DEFENCES.resolve(spec)}) == 1
    assert spec.version == wrap_user_callable(drop_first_link).version
    assert spec.name == "drop_first_link" and spec.name not in DEFENCES


def test_a_function_with_a_built_in_name_resolves_to_a_different_spec():
    def dice(network, target, budget, seed):
        return []

    assert TARGETED_ATTACKS.resolve(dice) != TARGETED_ATTACKS["dice"] != GLOBAL_ATTACKS["dice"]


@pytest.mark.parametrize(
    ("registry", "value", "message"),
    [
        (DEFENCES, "moat", "defence must be one of jaccard, .* got 'moat'"),
        (DEFENCES, ["svd"], "defence must be one of"),
        (DEFENCES, lambda: None, r"As a defence, lambda must take \(network\)"),
        (VICTIMS, drop_first_link, r"As a victim, drop_first_link must take \(network, seed\)"),
        (GLOBAL_ATTACKS, drop_first_link, "method must be one of meta"),
    ],
)
def test_an_unusable_value_is_refused(registry, value, message):
    with pytest.raises(na.InputError, match=message):
        registry.resolve(value)


def test_a_name_is_registered_once():
    with pytest.raises(ValueError, match="'red' is already registered"):
        Registry("colour", [Spec("red", "Red"), Spec("red", "Crimson")])


def test_the_version_of_a_value_that_holds_a_spec_depends_only_on_its_name():
    def compute_version(value):
        return wrap_user_callable(lambda: value).version

    retitled = replace(DEFENCES["svd"], title="Another title")
    assert compute_version(retitled) == compute_version("svd") != compute_version("jaccard")


def test_a_trained_model_with_a_users_defence_can_be_pickled():
    network = na.load("karate")
    model = na.train(network, defence=drop_first_link)
    copy = pickle.loads(pickle.dumps(VICTIMS.resolve(model))).get_trained_model()
    assert np.array_equal(copy.predict_proba(network), model.predict_proba(network))


def test_a_value_can_be_unpickled_without_the_users_module(tmp_path, monkeypatch):
    (tmp_path / "only_here.py").write_text("class Classifier:\n    class_count = 7")
    with monkeypatch.context() as patch:
        patch.syspath_prepend(tmp_path)
        value = importlib.import_module("only_here").Classifier()
        data = pickle.dumps(PickledByValue("A model", value))
        del sys.modules["only_here"]
    assert pickle.loads(data).value.class_count == 7


def test_importing_the_registries_of_attacks_and_victims_loads_no_heavy_library():
    script = (
        "import sys, netattack.attack_specs.lookup, netattack.models.victims\n"
        "print(*{'torch', 'torch_geometric', 'numba', 'pandas', 'sklearn'} & sys.modules.keys())"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).split() == []
