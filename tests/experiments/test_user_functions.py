"""A user's function can be an attack, a victim or a defence."""

import json
import subprocess
import sys
import traceback
from functools import partial
from itertools import count

import numpy as np
import pandas as pd
import pytest

import netattack as na
from netattack.experiments.result_store import SavedWorkWarning
from netattack.runtime.user_code import wrap_user_callable

SETTINGS = {"targets": ["5", "30"], "budget": 4, "rule": "single"}


@pytest.fixture(scope="module")
def karate():
    return na.load("karate")


def custom_fga(network, target, budget, seed):
    for flip in na.attack(network, target, mode="direct", budget=budget, seed=seed).flips:
        yield network.names[flip.u], flip.v


def custom_gcn(network, seed):
    assert (network.labels[network.split.test] < 0).all()
    return na.train_gcn(network, seed=seed)


def custom_grarep(network, dim, seed):
    return na.embed(network, "grarep", dim=dim, seed=seed)


def copy_network(network):
    return network.with_links(network.links)


@pytest.mark.slow
@pytest.mark.parametrize(("setting", "jobs"), [("poisoning", 2), ("evasion", 1)])
def test_a_function_gives_the_results_of_the_method_that_it_wraps(karate, setting, jobs):
    victim_count = 2 if setting == "poisoning" else 1
    built_in = na.compare(
        karate,
        attacks="fga-direct",
        victims=["gcn", "grarep"][:victim_count],
        setting=setting,
        jobs=1,
        **SETTINGS,
    )
    custom = na.compare(
        karate,
        attacks=custom_fga,
        victims=[custom_gcn, custom_grarep][:victim_count],
        defence=copy_network,
        setting=setting,
        jobs=jobs,
        **SETTINGS,
    )
    labels = custom.loc[0, ["attack", "victim", "setting"]].tolist()
    assert labels == ["custom_fga", "custom_gcn", setting]
    assert built_in["asr"][0] > 0
    assert (custom["dropped_links"] == 0).all()
    differing = ["attack", "victim", "dropped_links", "transferred"]
    pd.testing.assert_frame_equal(built_in.drop(columns=differing), custom.drop(columns=differing))


@pytest.mark.slow
def test_a_scene_takes_functions_and_trained_models(karate):
    trace = na.attack(karate, "5", method=custom_fga, budget=4)
    assert {flip.by for flip in trace.flips} == {"custom_fga"}
    for function, name in (custom_gcn, "gcn"), (custom_grarep, "grarep"):
        custom = na.Scene(trace, function, "decision", copy_network)
        built_in = na.Scene(trace, name, "decision")
        assert np.array_equal(custom.points(4), built_in.points(4))
    gat = na.train(karate, "gat")
    scene = na.Scene(na.attack(karate, "12", method="query", model=gat, budget=4))
    attacked = scene.trace.network_at(4)
    assert np.array_equal(scene.vectors(4), gat.vectors(attacked))
    assert scene.verdict(4).fooled and gat.predict_proba(attacked)[11].argmax() != karate.labels[11]
    assert "Evasion: GAT keeps" in na.figure(scene).to_json()
    reopened = na.Scene(na.Trace.from_json(scene.trace.to_json(), "a.json", None))
    assert not reopened.attacked_model.is_fallback
    assert np.array_equal(reopened.vectors(4), scene.vectors(4))


def test_evasion_keeps_the_weights_and_poisoning_does_not(karate):
    trace = na.attack(karate, "5", budget=3)
    fixed = na.train(karate, "sage").vectors(trace.network_at(3))
    assert np.array_equal(na.Scene(trace, "sage", setting="evasion").vectors(3), fixed)
    assert not np.allclose(na.Scene(trace, "sage").vectors(3), fixed)
    for victim in "deepwalk", custom_grarep, lambda network, seed: np.eye(34):
        with pytest.raises(na.InputError, match="can only be retrained"):
            na.Scene(trace, victim, setting="evasion").vectors(0)
    with pytest.raises(na.InputError, match="already trained"):
        na.compare(karate, victims=[na.train(karate)], setting="poisoning")


@pytest.mark.slow
def test_workers_evaluate_the_trained_model_that_was_given(karate):
    options = {"attacks": "query-direct", "victims": na.train(karate, "gat"), **SETTINGS}
    tables = [na.compare(karate, jobs=jobs, **options) for jobs in (1, 2)]
    pd.testing.assert_frame_equal(*tables)
    assert tables[0].loc[0, ["victim", "setting"]].tolist() == ["GAT", "evasion"]


def test_an_infinite_generator_stops_at_the_budget(karate):
    def generate_pairs(network, target, budget, seed):
        return ((target, node) for node in count(1))

    trace = na.attack(karate, 0, method=generate_pairs, budget=3)
    assert [flip.pair for flip in trace.flips] == [(0, 1), (0, 2), (0, 3)]


class UnnormalizedModel:
    def predict_proba(self, network):
        return np.ones((34, 2))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("parameter", "function", "message"),
    [
        ("attacks", lambda *_: None, "must return or yield pairs of nodes"),
        ("attacks", lambda *_: [1, 2], "pairs of nodes.*one was 1"),
        ("attacks", lambda _, target, *__: [(target, target)], "two different nodes"),
        ("attacks", lambda _, target, *__: [(target, 9), (9, target)], "flipped only once"),
        ("attacks", lambda _, target, *__: [(target, 99)], "from 0 to 33"),
        ("attacks", lambda network: [], r"must take \(network, target, budget, seed\)"),
        ("victims", lambda network, seed: None, "must return a trained torch module"),
        ("victims", lambda network, seed: np.ones((3, 2)), "a row for each of the 34 nodes"),
        ("victims", lambda network, seed: np.full((34, 2), np.nan), "a row of numbers"),
        ("victims", lambda network, seed: UnnormalizedModel(), "sum to 1"),
        ("defence", lambda network: network.adjacency, "must return a Network"),
    ],
)
def test_an_invalid_function_raises_an_error_that_says_what_was_expected(
    karate, parameter, function, message
):
    with pytest.raises(na.InputError, match=message):
        na.compare(
            karate, **{"attacks": "dice", "victims": "gcn", parameter: function}, jobs=1, **SETTINGS
        )


@pytest.mark.slow
def test_an_exception_in_a_worker_is_raised_with_its_traceback(karate):
    def raise_key_error(network, target, budget, seed):
        return {}["missing"]

    with pytest.raises(KeyError) as caught:
        na.compare(karate, attacks=raise_key_error, victims="gcn", jobs=2, **SETTINGS)
    assert '{}["missing"]' in "".join(traceback.format_exception(caught.value))


def test_resuming_reruns_only_an_edited_function(karate, tmp_path):
    def compile_function(source):
        namespace = {"__name__": "__main__"}
        exec(source, namespace)
        return namespace["user_function"]

    def run_comparison(source):
        options = {"victims": "gcn", "setting": "evasion", "out": tmp_path, "jobs": 1}
        table = na.compare(
            karate, attacks=[compile_function(source), "dice"], **options, **SETTINGS
        )
        return table["asr"][0], (tmp_path / "work.jsonl").read_text()

    source = "K = 0\ndef list_pairs(u): return [(u, v) for v in (33, 32, 23, 26)][:K]\n"
    source += "def user_function(network, target, budget, seed): return list_pairs(target)"
    first_asr, first_journal = run_comparison(source)
    assert run_comparison("# moved\n" + source) == (first_asr, first_journal)
    with pytest.warns(SavedWorkWarning, match="user_function"):
        asr, journal = run_comparison(source.replace("K = 0", "K = 2"))
    assert journal.count('"work":["dice"]') == first_journal.count('"work":["dice"]')
    assert journal.count('"work":["user_function"]') == 2 * first_journal.count(
        '"work":["user_function"]'
    )
    assert first_asr == 0 <= asr


def test_a_version_depends_on_the_values_in_a_closure(karate):
    def compute_closure_version(value):
        return wrap_user_callable(lambda network: value).version

    values = [
        1,
        1.0,
        "1",
        np.ones(2),
        np.zeros(2),
        karate,
        na.train(karate, "sgc"),
        na.train(karate, "sgc", seed=1),
    ]
    values += [partial(copy_network, 1), partial(copy_network, 2), pd.Series([1]), pd.Series([2])]
    assert len(set(map(compute_closure_version, values))) == len(values)
    assert compute_closure_version(na.train(karate, "sgc")) == compute_closure_version(values[6])


def test_a_version_depends_on_a_slice_but_not_on_cached_class_annotations():
    def compute_version(source):
        namespace = {"__name__": "user_module"}
        exec(source, namespace)
        before = wrap_user_callable(namespace["user_function"]).version
        assert namespace["Helper"].__annotations__ == {"size": int}
        assert wrap_user_callable(namespace["user_function"]).version == before
        return before

    source = "class Helper:\n  size: int = 1\n"
    source += "def user_function(network): return Helper, network.names[:5]"
    assert (
        compute_version(source)
        == compute_version("# moved\n" + source)
        != compute_version(source.replace("5", "6"))
    )


def test_annotations_may_name_types_that_are_not_imported(karate):
    def user_function(network: Absent, target, budget, seed):  # noqa: F821
        return [(target, 33)]

    assert len(na.attack(karate, 0, method=user_function).flips) == 1


def test_functions_with_one_name_get_a_row_each(karate):
    def dice(network, target, budget, seed):
        return []

    attacks = ["dice", dice, lambda *_: [], lambda *_: []]
    table = na.compare(
        karate, attacks=attacks, victims="gcn", setting="evasion", jobs=1, **SETTINGS
    )
    assert table["attack"].tolist() == ["dice", "dice 2", "lambda", "lambda 2", "control"]


def test_the_command_line_loads_functions_from_a_file(tmp_path):
    (tmp_path / "sibling.py").write_text(
        "def list_links(network, u): return [(u, v) for v in network.get_neighbors(u)]"
    )
    (tmp_path / "methods.py").write_text(
        "from sibling import list_links\n"
        "def isolate_target(network, target, budget, seed, unused=1):\n"
        "    return list_links(network, target)"
    )
    command = [sys.executable, "-m", "netattack", "--with", tmp_path / "methods.py"]
    command += ["attack", "karate", "--target", "12", "--method", "isolate_target", "--json"]
    (flip,) = json.loads(subprocess.check_output(command))["flips"]
    assert (flip["names"], flip["by"]) == (["12", "1"], "isolate_target")
