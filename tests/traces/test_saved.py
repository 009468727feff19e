"""Tests of saving, loading and exporting a trace."""

import json
from contextlib import suppress
from io import BytesIO
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import netattack as na
from netattack.attack_specs.targeted import TARGETED_ATTACKS
from netattack.io.writers import save
from netattack.scenes import exports
from netattack.traces.url_format import parse_perturbations, serialize_perturbations
from tests.reference import build_random_model, networks

VERSION_1_PATH = Path(__file__).parents[1] / "data" / "trace-v1.json"
UNSAFE_NAMES = ["=1+1", "<b>b</b>", "</script><script>alert(1)</script>", "it's", "007", "%{x}"]


def build_scene_with_unsafe_names():
    links = [(0, 1), (1, 2), (0, 2), (3, 4), (4, 5), (3, 5), (2, 3)]
    network = na.Network.from_links(links, names=UNSAFE_NAMES, labels=["<i>a"] * 3 + ["**b**"] * 3)
    return na.Scene(na.attack(network, 2, budget=3))


def test_a_version_1_file_opens():
    trace = na.Trace.load(VERSION_1_PATH)
    assert (trace.method, trace.mode, trace.budget, trace.seed) == ("fga", "unlimited", 3, 0)
    assert trace.network.names[trace.target] == "SN100"
    old = json.loads(VERSION_1_PATH.read_text())
    new = json.loads(trace.to_json())
    assert new.pop("flips") == [flip | {"by": "fga"} for flip in old.pop("flips")]
    model = {"seed": 0, "logits": [], "name": "gcn", "defence": None}
    assert new == old | {"version": 2, "model": model}


def test_a_version_1_file_keeps_its_authors_and_its_defence():
    view = {"embedding": "line", "map": "tsne", "defence": "svd", "inherited": 1}
    document = json.loads(VERSION_1_PATH.read_text()) | {"given": 2, "view": view}
    trace = na.Trace.from_json(json.dumps(document).encode(), "a.json", None)
    assert [flip.by for flip in trace.flips] == ["fga", "hand", "fga"]
    assert trace.view == {"embedding": "line", "map": "tsne", "defence": "low-rank-pruning"}


@given(networks(), st.sampled_from(list(TARGETED_ATTACKS)))
def test_a_trace_round_trips(network, method):
    trace = na.attack(network, 0, method=method, budget=4, model=build_random_model(network))
    reloaded = na.Trace.from_json(trace.to_json().encode(), "a.json", network)
    assert reloaded.flips == trace.flips
    assert reloaded.to_json() == trace.to_json()


def test_hidden_links_round_trip(tmp_path):
    trace = na.hide_links(na.load("karate"), [("1", "2")], budget=3)
    trace.save(tmp_path / "a.json")
    reloaded = na.Trace.load(tmp_path / "a.json")
    assert reloaded.network_at(3).fingerprint == trace.network_at(3).fingerprint


def test_a_trace_on_a_users_network_requires_that_network(tmp_path):
    trace = build_scene_with_unsafe_names().trace
    path = tmp_path / "a.json"
    trace.save(path)
    assert na.Trace.load(path).flips == trace.flips
    with pytest.raises(na.InputError, match="needs its network"):
        na.Trace.load(path).network_at(1)
    with pytest.raises(
        na.InputError, match=r"a\.json: it was saved on .* does not match 'Karate club'"
    ):
        na.Trace.load(path, network=na.load("karate"))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "line 1: not valid JSON"),
        ("[1]", "not a saved attack"),
        (VERSION_1_PATH.read_text().replace('"version": 1', '"version": 3'), "Upgrade netattack"),
        (VERSION_1_PATH.read_text().replace('"added": true', '"added": false'), "Cannot remove"),
    ],
    ids=["empty", "other JSON", "newer", "impossible flip"],
)
def test_an_invalid_file_raises_input_error(text, message):
    with pytest.raises(na.InputError, match=message):
        na.Trace.from_json(text.encode(), "a.json", None)


@pytest.mark.parametrize("value", [None, -1, 10**30, "x", [], [[1]], {"a": 1}, True])
def test_a_damaged_field_raises_input_error_or_gives_a_valid_trace(value):
    for key in json.loads(VERSION_1_PATH.read_text()):
        damaged = json.dumps(json.loads(VERSION_1_PATH.read_text()) | {key: value})
        with suppress(na.InputError):
            trace = na.Trace.from_json(damaged.encode(), "a.json", None)
            assert json.loads(trace.to_json())["version"] == 2


def test_flips_keep_their_authors_in_a_url_a_file_and_a_table():
    network = na.load("karate")
    greedy_flips = na.attack(network, "1", method="greedy", budget=1).flips
    start = (*greedy_flips, network.build_flip(0, 1))
    trace = na.attack(network, "1", budget=3, start=start)
    url_flips = parse_perturbations(network, serialize_perturbations(trace.flips), 5)
    for flips in url_flips, na.Trace.from_json(trace.to_json().encode(), "a", None).flips:
        assert [flip.by for flip in flips] == ["greedy", "hand", "fga"]
        for actual, expected in zip(flips, trace.flips, strict=True):
            assert (actual.pair, actual.added) == (expected.pair, expected.added)
            assert actual.score == pytest.approx(expected.score, rel=1e-5)
    table = pd.read_csv(BytesIO(exports.export_flips_csv(trace)))
    assert table["by"].tolist() == ["greedy", "hand", "fga"]
    assert "You removed 1 – 2" in na.slideshow(na.Scene(trace))
    for text in "1-1", "1-99", "x", "1-2.2-1", "1-2~<b>~0":
        with pytest.raises(na.InputError):
            parse_perturbations(network, text, 5)


def test_tables_and_the_slideshow_keep_names_as_text():
    scene = build_scene_with_unsafe_names()
    vectors = scene.vectors(1)
    table = pd.read_csv(
        BytesIO(exports.export_embeddings_csv(scene.network, vectors)), dtype={"node": str}
    )
    assert table["node"].tolist() == ["'=1+1", *UNSAFE_NAMES[1:]]
    assert np.array_equal(table.filter(regex=r"^x\d+$").to_numpy(np.float32), vectors)
    flips = pd.read_csv(BytesIO(exports.export_flips_csv(scene.trace)))
    assert flips["score"].tolist() == pytest.approx([flip.score for flip in scene.trace.flips])
    assert "<script>alert" not in na.slideshow(scene)


@pytest.mark.parametrize("is_user_network", [False, True])
def test_the_exported_script_reproduces_the_view(is_user_network, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    trace = na.attack(
        na.load("dolphins"), 60, mode="direct", budget=4, seed=3, start=[na.Flip(60, 1, True)]
    )
    scene = (
        build_scene_with_unsafe_names()
        if is_user_network
        else na.Scene(trace, "line", defence="svd")
    )
    save(scene.network, exports.get_script_files(scene.network)[0])
    variables = {}
    exec(exports.export_python_script(scene, 2), variables)
    assert variables["trace"].flips == scene.trace.flips
    assert np.array_equal(variables["vectors"], scene.vectors(2))
    assert [flip.by for flip in variables["trace"].flips] == [flip.by for flip in scene.trace.flips]
    assert variables["figure"] == na.figure(scene, 2)
