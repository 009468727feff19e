"""Tests that a saved attack is refused if its settings or names contradict its flips."""

import ast
import json
from dataclasses import replace
from pathlib import Path

import pytest

import netattack as na
from netattack.scenes.exports import export_python_script

DATA_DIRECTORY = Path(__file__).parents[1] / "data"
INJECTION = "x=1); injected() #'\"\n\x1b\u202e"


def read_document(version=2):
    return json.loads((DATA_DIRECTORY / f"trace-v{version}.json").read_text())


def parse_document(document, network=None):
    return na.Trace.from_json(json.dumps(document).encode(), "a.json", network)


def test_a_released_version_2_file_round_trips():
    trace = na.Trace.load(DATA_DIRECTORY / "trace-v2.json")
    assert (trace.method, trace.mode, trace.budget, trace.given) == ("query", "direct", 3, 1)
    assert [flip.by for flip in trace.flips] == ["hand", "query", "query"]
    assert json.loads(trace.to_json()) == read_document()


@pytest.mark.parametrize(
    ("version", "changes", "message"),
    [
        (2, {"mode": "indirect"}, "flip 2 contradicts the mode 'indirect'"),
        (2, {"target": 60, "target_name": "Zig"}, "flip 2 contradicts the mode 'direct'"),
        (2, {"budget": 2}, "budget of 2 is less than the 3 flips"),
        (2, {"budget": 0}, "budget of 0"),
        (2, {"budget": 1, "given": 3}, "budget of 1"),
        (2, {"target_name": "Zig"}, "names node 36 'Zig', but that node is 'SN100'"),
        (2, {"target_name": None}, "must be text"),
        (1, {"mode": "indirect"}, "flip 1 contradicts"),
        (1, {"budget": 2, "given": 2}, "budget of 2"),
    ],
)
def test_settings_that_contradict_the_flips_are_refused(version, changes, message):
    with pytest.raises(na.InputError, match=rf"a\.json: .*{message}"):
        parse_document(read_document(version) | changes)


@pytest.mark.parametrize("builtin", ["dolphins", None], ids=["with its network", "without"])
@pytest.mark.parametrize("names", [["Zig", "SN100"], ["SN100", "Zap"], ["SN100"], "ab"])
def test_names_that_contradict_the_flips_are_refused(builtin, names):
    document = read_document()
    document["network"]["builtin"] = builtin
    assert len(parse_document(document).flips) == 3
    document["flips"][0]["names"] = names
    with pytest.raises(na.InputError, match=r"a\.json"):
        parse_document(document)


def test_a_trace_that_would_be_refused_is_not_saved():
    with pytest.raises(na.InputError, match="contradicts the mode"):
        replace(parse_document(read_document()), mode="indirect").to_json()


@pytest.mark.parametrize("changes", [{"mode": "indirect"}, {"budget": 1}])
def test_a_version_1_start_outside_the_mode_or_budget_opens_and_saves_again(changes):
    trace = parse_document(read_document(1) | {"given": 3} | changes)
    assert len(trace.flips) == 3
    assert parse_document(json.loads(trace.to_json())).flips == trace.flips


def test_traces_from_other_sources_than_attack_open():
    karate = na.load("karate")
    flips = (karate.build_flip(0, 9), karate.build_flip(20, 21))
    for trace in (
        na.hide_links(karate, [(0, 1)], budget=2, decoys=2),
        na.diff(karate, karate.apply_flips(flips)),
        na.diff(karate, karate.apply_flips(flips), 0),
        na.attack_network(karate, method="random", budget=3),
        na.Trace(karate, flips, "mine", target=0),
        na.Trace(karate, flips, "fga", 0, "direct", budget=2, given=2),  # a game from a URL
    ):
        assert len(trace.flips) > 1
        assert parse_document(json.loads(trace.to_json()), karate).flips == trace.flips


@pytest.mark.parametrize(
    "changes",
    [
        {"method": INJECTION},
        {"options": {INJECTION: INJECTION, "class": 1, "a\u200d": 2}},
        {"options": {"mode": INJECTION}, "view": {"embedding": INJECTION, INJECTION: 1}},
        {"model": {"seed": 0, "logits": [0, 0], "name": INJECTION, "defence": INJECTION}},
        {"flips": [read_document()["flips"][0] | {"by": INJECTION}]},
    ],
    ids=["method", "option keys", "option values and view", "model", "author"],
)
def test_text_from_a_saved_attack_enters_the_script_only_as_literals(changes):
    trace = parse_document(read_document() | {"model": None} | changes)
    script = export_python_script(na.Scene(trace, "gcn"), 0)
    names = {node.id for node in ast.walk(ast.parse(script)) if isinstance(node, ast.Name)}
    assert names == {"na", "g", "start", "trace", "scene", "vectors", "figure"}
    assert script.replace("\n", "").isprintable()
