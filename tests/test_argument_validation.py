"""Every public callable refuses an invalid argument with `InputError`, and raises nothing else."""

import inspect
from contextlib import suppress
from dataclasses import fields
from functools import cache, partial
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from torch_geometric.nn import GCNConv

import netattack as na
from tests.argument_domains import NODE_NAMES, get_domain
from tests.public_api import list_public_callables

LINKS = [(u + k, v + k) for k in (0, 5) for u in range(5) for v in range(u)] + [(0, 5)]
OMITTED = inspect.Parameter.empty
METHODS = "nettack", "greedy", "walk", "query"


@cache
def build_fixtures():
    network = na.Network.from_links(LINKS, names=NODE_NAMES, labels=[0] * 5 + [1] * 5)
    model = na.train_gcn(network)
    trace = na.attack(network, 1, budget=1, model=model)
    return network, model, trace, na.Scene(trace, "grarep", "decision", dim=2)


@cache
def get_sample_values():
    network, model, trace, scene = build_fixtures()
    other = na.Network.from_links([(0, 1)], names="xy")
    return [
        None, True, -1, 0, 2, 10**30, 10**400, 0.5, 2.0, float("nan"), float("inf"), 1j,
        np.int8(1), np.float32(0.5), np.True_, "", "a", "x\0y", "\ud800", "n" * 5000, b"a",
        Path("no/such.csv"), Path(), [], (), {}, set(), [None], [[]], ["a"], [-5], [99], [0.5],
        [0, 1], ([0], [1]), ([], []), ([0, 99], [1]), [(0, 1)], [(0, 1, 2)], [(0, 1), (2,)],
        [("a", "b")], [(0.5, 1)], [[1, 2]] * 10, [{}] * 10, [None] * 10, [1j] * 10, [10**30] * 10,
        {"a": 1}, {1: [2]}, range(3), np.array(1), np.array([]), np.array([1, 2]), np.eye(10),
        np.full((10, 2), np.nan), np.zeros((2, 2, 2)), np.array(["a", "b"]), sp.eye_array(3),
        pd.Series([1, 2]), pd.DataFrame({"a": [1]}), pd.NA, nx.path_graph(3), object(),
        na.Flip(0, 1, True), [na.Flip(-5, 3, True)], [na.Flip(0, 99, True)], [na.Flip(1, 1, True)],
        [na.Flip(1, 9, True)] * 2, network, other, model, trace, scene,
        na.GCN(np.ones((10, 2)), np.ones((2, 2)), np.array([50]), np.array([60])),
        na.GCN(np.ones((3, 2)), np.ones((2, 2)), np.array([0]), np.array([1])),
    ]  # fmt: skip


def get_field_values(instance):
    return {field.name: getattr(instance, field.name) for field in fields(instance)}


def build_and_use_trace(**arguments):
    trace = na.Trace(**arguments)
    with suppress(na.InputError):
        trace.to_json()
    na.Scene(trace).compute_effects()


def build_and_use_scene(**arguments):
    na.Scene(**arguments).compute_effects()


def build_and_use_gcn(**arguments):
    na.attack(build_fixtures()[0], 1, model=na.GCN(**arguments))


@cache
def build_valid_calls():
    """Return, for each public name, a function and a valid value for each of its parameters."""
    network, model, trace, scene = build_fixtures()
    with_network, step = {"network": network}, {"step": 1}
    metadata = {"title": "T", "attributes": {}, "notes": (), "unknown_option": OMITTED}
    hiding_trace = na.hide_links(network, [(0, 1)], budget=1)
    table = {
        "attack": with_network | {"target": 1, "budget": 2, "model": model},
        "compare": with_network
        | {
            "attacks": ["dice"],
            "victims": ["grarep"],
            "count": 1,
            "budget": 1,
            "rule": "single",
            "jobs": 1,
        },
        "deletion_sweep": with_network | {"alphas": [0], "fractions": [0.1], "repeats": 1},
        "embed": with_network | {"method": "node2vec", "dim": 2, "p": 1},
        "figure": {"scene": scene},
        "hide_links": with_network | {"secret": [(0, 1)], "budget": 1},
        "shortest_attack": with_network | {"target": 1, "model": model},
        "diff": {"clean": network, "attacked": trace.network_at(1), "target": 1},
        "view": {"trace": trace},
        "Network.from_pyg": {"data": network.to_pyg(), "names": network.names, "class_names": "xy"}
        | metadata,
        "attack_network": with_network | {"budget": 2, "model": model},
        "privacy_cost": {"trace": hiding_trace, "indices": ["RA"], "points": 1},
        "secret_ranks": {"trace": hiding_trace, "indices": ["RA"]},
        "build_published_network": {"trace": hiding_trace},
        "tabulate_changes": {"trace": hiding_trace},
        "load": {"source": "g.csv"},
        "planted": {"n_nodes": 10},
        "save": with_network | {"path": "out.npz"},
        "slideshow": {"scene": scene},
        "train": with_network,
        "train_gcn": with_network,
        "from_torch": {"module": GCNConv(10, 2)},
        "Flip": {"u": 0, "v": 1, "added": True},
        "GCN": get_field_values(model),
        "Network": get_field_values(network),
        "Network.build_flip": {"u": 0, "v": 1},
        "Network.apply_flips": {"flips": trace.flips},
        "Network.from_links": {"links": LINKS, "names": network.names, "labels": network.labels}
        | metadata,
        "Network.from_networkx": {"graph": network.to_networkx(), "label": "class"},
        "Network.from_scipy": {
            "adjacency": network.adjacency,
            "labels": network.labels,
            "class_names": "xy",
        },
        "Network.has_link": {"u": 0, "v": 1},
        "Network.mask_labels": {"nodes": [0]},
        "Network.find_links_not_in": {"other": network},
        "Network.get_neighbors": {"node": 0},
        "Network.get_node_index": {"node": 0},
        "Network.get_node_indices": {"nodes": [0]},
        "Network.with_classes": {"labels": network.labels},
        "Network.with_split": {"train": [0, 5]},
        "Network.with_links": {"links": LINKS},
        "Scene": get_field_values(scene),
        "Trace": get_field_values(trace),
        "Trace.from_json": {"data": trace.to_json().encode(), "file_name": "a", "network": network},
        "Trace.load": with_network | {"path": "trace.json"},
        "Trace.network_at": step,
        "Trace.save": {"path": "out.json"},
    }
    table |= {
        f"GCN.{name}": with_network
        for name in ("compute_layer_outputs", "predict_proba", "compute_xw0", "vectors")
    }
    table |= {
        f"Scene.{name}": step
        for name in ("get_step", "compute_frame", "points", "vectors", "verdict")
    }
    owners = {"": na, "GCN": model, "Network": network, "Scene": scene, "Trace": trace}
    calls = {}
    for name, arguments in table.items():
        owner, _, member = name.rpartition(".")
        function = getattr(owners[owner], member)
        parameters = inspect.signature(function).parameters.values()
        named = [p.name for p in parameters if p.kind not in (p.VAR_KEYWORD, p.VAR_POSITIONAL)]
        calls[name] = function, dict.fromkeys(named, OMITTED) | arguments
    for method in METHODS:
        function = partial(na.attack, network, 1, method=method, budget=2)
        calls[f"attack by {method}"] = function, {"model": model, "start": ()}
    # An instance that a constructor accepts must be usable.
    calls["Trace"] = build_and_use_trace, calls["Trace"][1]
    calls["Scene"] = build_and_use_scene, calls["Scene"][1]
    calls["GCN"] = build_and_use_gcn, calls["GCN"][1]
    return calls


NAMES = [
    name
    for name, function in list_public_callables()
    if name != "InputError" and set(inspect.signature(function).parameters) - {"self"}
]
NAMES += [f"attack by {method}" for method in METHODS]


@pytest.fixture(autouse=True)
def working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    network, _, trace, _ = build_fixtures()
    na.save(network, "g.csv")
    trace.save("trace.json")


def call_with_overrides(name, overrides):
    function, arguments = build_valid_calls()[name]
    function(
        **{key: value for key, value in (arguments | overrides).items() if value is not OMITTED}
    )


def is_safe_argument(parameter, value):
    """Return False if the call would contact an address or start processes."""
    if parameter == "scheduler":
        return not isinstance(value, str)
    return parameter != "jobs" or not (value is None or (type(value) is int and value == 2))


@pytest.mark.parametrize("name", NAMES)
def test_a_value_outside_the_domain_is_refused(name):
    call_with_overrides(name, {})
    failures = []
    for parameter in build_valid_calls()[name][1]:
        is_in_domain = get_domain(name, parameter)
        for value in filter(partial(is_safe_argument, parameter), get_sample_values()):
            try:
                call_with_overrides(name, {parameter: value})
            except na.InputError:
                continue
            except Exception as error:
                failures.append(f"{parameter}={value!r:.40} raised {error!r:.100}")
            else:
                if not is_in_domain(value):
                    failures.append(f"{parameter}={value!r:.40} was accepted")
    assert not failures, "\n".join(failures)


@pytest.mark.slow
@settings(max_examples=400, suppress_health_check=list(HealthCheck))
@given(st.sampled_from(NAMES), st.data())
def test_combinations_of_nested_values_raise_only_input_error(name, data):
    samples = get_sample_values()
    atoms = st.sampled_from(range(len(samples))).map(samples.__getitem__)
    values = st.recursive(atoms, lambda v: st.lists(v, max_size=3) | st.tuples(v, v), max_leaves=4)
    parameters = st.sampled_from(sorted(build_valid_calls()[name][1]))
    drawn = data.draw(st.dictionaries(parameters, values, min_size=1, max_size=3))
    overrides = {key: value for key, value in drawn.items() if is_safe_argument(key, value)}
    try:
        call_with_overrides(name, overrides)
    except na.InputError as error:
        assert len(str(error).splitlines()) == 1


@pytest.mark.parametrize(
    ("name", "overrides", "message"),
    [
        ("attack", {"start": [na.Flip(-5, 3, True)]}, "indices from 0 to 9"),
        ("attack", {"start": [na.Flip(2, 9, True)], "mode": "direct"}, "direct mode"),
        ("attack", {"start": [na.Flip(2, 9, True)], "budget": 0}, "budget is 0"),
        ("attack", {"start": [na.Flip(2, 9, True), na.Flip(9, 2, False)]}, "twice"),
        ("Flip", {"u": "a"}, "whole number"),
        ("Flip", {"added": "no"}, "True or False"),
        ("Network.from_links", {"links": [(0, 1, 2), (1, 2, 3)]}, "two indices"),
        ("Network.from_links", {"links": [(0.5, 1.5)]}, "whole-number indices"),
        ("Network.get_neighbors", {"node": -1}, "from 0 to 9"),
        ("train_gcn", {"split": ([-1], [2])}, "from 0 to 9"),
        ("train_gcn", {"split": ([], [2])}, "one training node"),
        ("Network.with_split", {"train": "af"}, "list of nodes"),
        ("load", {"communities": "no"}, "True or False"),
    ],
)
def test_the_error_names_the_cause(name, overrides, message):
    with pytest.raises(na.InputError, match=message):
        call_with_overrides(name, overrides)


def test_equivalent_containers_give_the_same_result():
    network = build_fixtures()[0]
    for links in np.array(LINKS, dtype=float), set(LINKS), iter(LINKS), pd.DataFrame(LINKS):
        assert na.Network.from_links(links, names=network.names).fingerprint == network.fingerprint
    for train in [0, 5], ["a", "f"], np.arange(10) % 5 == 0:
        assert na.train_gcn(network, split=(train, [])).train_nodes.tolist() == [0, 5]
