"""Tests that replace or delete each field of a saved attack in turn."""

import json
from functools import reduce
from operator import getitem
from pathlib import Path

import pytest

import netattack as na
from netattack.scenes.exports import export_flips_csv, export_python_script
from netattack.scenes.messages import describe_step

VERSION_1_TEXT = (Path(__file__).parents[1] / "data" / "trace-v1.json").read_text()
MISSING = object()  # deletes the field
REPLACEMENTS = [
    MISSING, None, True, -1, 0, 3, 61, 10**400, 0.5, float("nan"), "", "x", "hide", "direct",
    [], [1], [[1, 2]], [[1, 1]], {}, {"a": []}, {"inherited": 2},
]  # fmt: skip


def generate_key_paths(value, path=()):
    """Yield the keys that lead to `value` and to each nested value, up to two items of a list."""
    yield path
    if isinstance(value, dict | list):
        keys = value if isinstance(value, dict) else range(min(len(value), 2))
        for key in keys:
            yield from generate_key_paths(value[key], (*path, key))


def generate_damaged_files(text):
    """Yield the JSON `text` with one field replaced, for each field and each of `REPLACEMENTS`."""
    for *parent_path, key in list(generate_key_paths(json.loads(text)))[1:]:
        for value in REPLACEMENTS:
            document = json.loads(text)
            parent = reduce(getitem, parent_path, document)
            if value is MISSING:
                del parent[key]
            else:
                parent[key] = value
            yield json.dumps(document).encode()


@pytest.mark.slow
@pytest.mark.parametrize("version", [1, 2])
def test_any_damaged_field_raises_input_error_or_gives_a_usable_trace(version):
    network = na.load("dolphins")
    text = VERSION_1_TEXT if version == 1 else na.attack(network, "SN100", budget=3).to_json()
    loaded_count = 0
    for data in generate_damaged_files(text):
        try:
            trace = na.Trace.from_json(data, "a.json", network)
        except na.InputError:
            continue
        loaded_count += 1
        scene = na.Scene(trace)
        for step in range(scene.last_step + 1):
            assert describe_step(scene, scene.compute_effects(), step)
        assert export_flips_csv(trace) and export_python_script(scene, 0)
        assert na.Trace.from_json(trace.to_json().encode(), "b.json", network).flips == trace.flips
    assert loaded_count  # some fields, such as the title, may hold any value
