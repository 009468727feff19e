"""Resuming saved comparisons.

In tests/data, commit f082698 wrote comparison-v1 and c47778c comparison-v2, with their tables.
"""

import json
import shutil
import warnings
from dataclasses import replace
from importlib import metadata
from pathlib import Path

import pandas as pd
import pytest

import netattack as na
from netattack.attack_specs.targeted import TARGETED_ATTACKS
from netattack.experiments.result_store import SavedWorkWarning
from netattack.runtime import library_versions
from netattack.runtime.user_code import wrap_user_callable

DATA_DIRECTORY = Path(__file__).parents[1] / "data"
SETTINGS = {
    "attacks": ["fga-direct", "nettack", "walk"],
    "victims": ["gcn", "deepwalk", "grarep"],
    "count": 4,
    "budget": 5,
    "preset": "fast",
    "jobs": 1,
}


@pytest.fixture
def format_1_directory(tmp_path):
    return shutil.copytree(DATA_DIRECTORY / "comparison-v1", tmp_path / "old")


def read_files(directory):
    return {file.name: file.read_bytes() for file in directory.iterdir()}


def read_journal_lines(directory):
    return (directory / "work.jsonl").read_text().split("\n")[1:]


def test_a_finished_directory_of_format_1_keeps_its_table(format_1_directory):
    before = read_files(format_1_directory)
    with pytest.warns(SavedWorkWarning, match="is finished"):
        table = na.compare(na.load("karate"), out=format_1_directory, **SETTINGS)
    pd.testing.assert_frame_equal(
        table, pd.read_csv(DATA_DIRECTORY / "comparison-v1-table.csv"), atol=1e-7
    )
    assert read_files(format_1_directory) == before


@pytest.mark.slow
def test_an_unfinished_directory_keeps_valid_results_and_recomputes_the_rest(format_1_directory):
    kept_lines = read_journal_lines(format_1_directory)[:-3]
    (format_1_directory / "work.jsonl").write_text("\n" + "\n".join(kept_lines))
    with pytest.warns(SavedWorkWarning, match="nettack, walk, grarep, .*the rule.* done again"):
        table = na.compare(na.load("karate"), out=format_1_directory, **SETTINGS)
    pd.testing.assert_frame_equal(table, na.compare(na.load("karate"), **SETTINGS))

    def parse_tasks(journal_lines):
        entries = map(json.loads, journal_lines)
        return {
            (json.dumps(entry["work"]), target) for entry in entries for target in entry["targets"]
        }

    assert read_journal_lines(format_1_directory)[: len(kept_lines)] == kept_lines
    repeated_tasks = parse_tasks(kept_lines) & parse_tasks(
        read_journal_lines(format_1_directory)[len(kept_lines) :]
    )
    repeated = {json.loads(task)[0] for task, _ in repeated_tasks}
    assert repeated == {"nettack", "walk", "grarep"}
    pd.testing.assert_frame_equal(
        table, na.compare(na.load("karate"), out=format_1_directory, **SETTINGS)
    )


def test_a_new_version_of_a_method_is_detected(tmp_path, monkeypatch):
    settings = SETTINGS | {"attacks": ["dice"], "victims": ["line"], "out": tmp_path}
    na.compare(na.load("karate"), **settings)
    (tmp_path / "work.jsonl").write_text("\n" + "\n".join(read_journal_lines(tmp_path)[:-1]))
    monkeypatch.setitem(TARGETED_ATTACKS, "dice", replace(TARGETED_ATTACKS["dice"], version=7))
    with pytest.warns(SavedWorkWarning, match="began: dice\\."):
        na.compare(na.load("karate"), **settings)
    assert any(
        json.loads(line)["versions"].get("dice") == 7 for line in read_journal_lines(tmp_path)
    )


@pytest.mark.slow
@pytest.mark.parametrize(
    "corrupt_line",
    [
        lambda line: line.replace('"answers":[0', '"answers":[1'),
        lambda line: line.replace('"answers":', '"answer":'),
        lambda line: json.dumps({"work": ["dice"], "targets": [1], "answers": [[[0, 99, True]]]}),
        lambda line: "[1, 2]",
        lambda line: "\xff\0",
    ],
)
def test_the_task_of_a_corrupt_line_runs_again(tmp_path, corrupt_line):
    settings = SETTINGS | {"attacks": ["dice"], "victims": ["line"], "count": 2, "out": tmp_path}
    expected = na.compare(na.load("karate"), **settings)
    (tmp_path / "work.jsonl").write_bytes(
        "\n".join(map(corrupt_line, read_journal_lines(tmp_path))).encode("latin1")
    )
    pd.testing.assert_frame_equal(na.compare(na.load("karate"), **settings), expected)


FORMAT_2_SETTINGS = {
    "attacks": ["fga-direct", "query-direct", "dice"],
    "victims": ["gcn", "sgc"],
    "count": 4,
    "budget": 4,
    "jobs": 1,
}
FORMAT_2_RUNS = [
    ("comparison-v2", "karate", {}),
    (
        "comparison-v2-three-features",
        DATA_DIRECTORY / "three-features.npz",
        {"defence": "jaccard", "setting": "evasion"},
    ),
]


@pytest.mark.parametrize(("name", "source", "options"), FORMAT_2_RUNS)
def test_a_finished_directory_of_format_2_keeps_its_table(name, source, options, tmp_path):
    directory = shutil.copytree(DATA_DIRECTORY / name, tmp_path / name)
    with pytest.warns(SavedWorkWarning, match="is finished"):
        table = na.compare(na.load(source), out=directory, **FORMAT_2_SETTINGS, **options)
    expected = pd.read_csv(DATA_DIRECTORY / f"{name}-table.csv", keep_default_na=False)
    pd.testing.assert_frame_equal(table, expected, atol=1e-7)
    assert read_files(directory) == read_files(DATA_DIRECTORY / name)


@pytest.mark.slow
@pytest.mark.parametrize(("name", "source", "options"), FORMAT_2_RUNS)
def test_an_unfinished_directory_of_format_2_gives_the_current_table(
    name, source, options, tmp_path
):
    directory = shutil.copytree(DATA_DIRECTORY / name, tmp_path / name)
    (directory / "work.jsonl").write_text("\n" + "\n".join(read_journal_lines(directory)[:-1]))
    with pytest.warns(SavedWorkWarning, match="done again"):
        table = na.compare(na.load(source), out=directory, **FORMAT_2_SETTINGS, **options)
    expected = na.compare(na.load(source), **FORMAT_2_SETTINGS, **options)
    pd.testing.assert_frame_equal(table, expected)


def install_library(directory, name, version, requirement=""):
    metadata_directory = directory / f"{name}.dist-info"
    metadata_directory.mkdir(exist_ok=True)
    (metadata_directory / "METADATA").write_text(f"Name: {name}\nVersion: {version}\n{requirement}")
    (directory / f"{name}.py").write_text("")


def attack_with_library(network, target, budget, seed):
    import toy_library  # noqa: F401

    return [(target, 9)]


@pytest.mark.parametrize("upgraded", ["toy_library", "toy_requirement", "toy_unrelated"])
def test_an_upgraded_library_behind_a_function_reruns_its_tasks(upgraded, tmp_path, monkeypatch):
    requirements = {"toy_library": "Requires-Dist: toy_requirement>=1"}
    for name in "toy_library", "toy_requirement", "toy_unrelated":
        install_library(tmp_path, name, "1.0", requirements.get(name, ""))
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(
        library_versions, "_get_distributions_by_package", lambda: {"toy_library": ["toy_library"]}
    )
    directory = tmp_path / "results"
    settings = {"attacks": attack_with_library, "victims": "gcn", "targets": ["5"], "jobs": 1}
    settings |= {"setting": "evasion", "budget": 1, "out": directory}
    na.compare(na.load("karate"), **settings)
    saved = json.loads((directory / "settings.json").read_bytes())["libraries"]
    assert saved == {"attack_with_library": {"toy_library": "1.0", "toy_requirement": "1.0"}}

    line_count = len(read_journal_lines(directory))
    install_library(tmp_path, upgraded, "2.0", requirements.get(upgraded, ""))
    with warnings.catch_warnings(record=True) as caught:
        na.compare(na.load("karate"), **settings)
    rerun_tasks = [json.loads(line)["work"] for line in read_journal_lines(directory)[line_count:]]
    assert rerun_tasks == ([] if upgraded == "toy_unrelated" else [["attack_with_library"]])
    assert len(caught) == len(rerun_tasks)


def test_the_libraries_behind_a_trained_module_are_found():
    packages = wrap_user_callable(na.train(na.load("karate"), "sgc").module).find_packages()
    versions = library_versions.get_library_versions(packages)
    assert versions["torch"] == metadata.version("torch")
    assert "pytest" not in versions
