"""The commands, their errors, and the libraries that they import."""

import json
import re
import subprocess
import sys
from dataclasses import replace
from io import BytesIO, TextIOWrapper
from pathlib import Path

import pandas as pd
import pytest

import netattack as na
from netattack.cli import main

REPOSITORY_ROOT = Path(__file__).parents[2]


def test_attack_prints_the_saved_format_and_writes_html(capsys, tmp_path):
    main(
        [
            "attack",
            "dolphins",
            "--target",
            "SN100",
            "--budget",
            "2",
            "--json",
            "--html",
            str(tmp_path / "a.html"),
        ]
    )
    expected = na.attack(na.load("dolphins"), "SN100", budget=2)
    assert json.loads(capsys.readouterr().out) == json.loads(expected.to_json())
    assert "SN100" in (tmp_path / "a.html").read_text()


def test_sweep_writes_the_librarys_table(tmp_path, capsys):
    for _ in range(2):
        main(
            f"sweep karate --alphas -1 0 --fractions 0.2 --repeats 3 --out {tmp_path}/a.csv".split()
        )
    expected = na.deletion_sweep(na.load("karate"), alphas=[-1.0, 0.0], fractions=[0.2], repeats=3)
    settings = {"test_share": 0.1, "top": float("nan"), "interval": 0.01, "exclude_deleted": False}
    expected = expected.assign(network="Karate club", repeats=3, **settings, seed=0)
    pd.testing.assert_frame_equal(pd.read_csv(tmp_path / "a.csv"), expected)
    assert "With 20% of the links deleted" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("attack dolphins --target nobody", "no node named 'nobody'"),
        ("attack dolphins --target SN100 --budget many", "--budget"),
        ("attack dolphins --target SN100 --seed -1", "seed"),
        ("attack neural --target 1", "classes"),
        ("info atlantis", "atlantis"),
        ("sweep karate --fractions 2 --out a.csv", "fraction f"),
        ("sweep karate --out links.csv", "is not a sweep's table"),
        ("compare karate --attacks magic --out results", "attack must be"),
        ("attack karate --target 1 --html links.csv", "ends in .html"),
        ("dance", "invalid choice"),
    ],
)
def test_an_error_prints_one_line_and_exits_with_status_2(
    command, message, capsys, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    Path("links.csv").write_text("source,target\na,b\n")
    with pytest.raises(SystemExit) as exit_info:
        main(command.split())
    (line,) = capsys.readouterr().err.splitlines()
    assert exit_info.value.code == 2
    assert message in line


def test_heavy_libraries_load_only_on_first_use():
    script = (
        "import sys, netattack as na; na.load('cora'), na.attack, na.embed; print(*sys.modules)"
    )
    loaded = set(subprocess.check_output([sys.executable, "-c", script], text=True).split())
    assert not loaded & {"torch", "gensim", "umap", "streamlit", "numba", "sklearn", "loky"}


def test_only_the_dashboard_and_its_launcher_import_streamlit():
    package = REPOSITORY_ROOT / "netattack"
    pattern = re.compile(r"^\s*(import streamlit|from streamlit|from \.+ui\b)", re.MULTILINE)
    importers = {path for path in package.rglob("*.py") if pattern.search(path.read_text())}
    assert {path for path in importers if package / "ui" not in path.parents} == {
        package / "cli/__init__.py"
    }


@pytest.mark.parametrize("encoding", ["ascii", "cp1252"])
def test_any_name_prints_in_any_encoding(encoding, tmp_path, monkeypatch):
    karate = na.load("karate")
    file = tmp_path / "李.npz"
    na.save(replace(karate, names=[f"李{name}" for name in karate.names]), file)
    stream = TextIOWrapper(BytesIO(), encoding=encoding)
    monkeypatch.setattr(sys, "stdout", stream)
    main(["info", str(file)])
    main(["attack", str(file), "--target", "李5", "--budget", "1"])
    stream.seek(0)
    assert "\\u674e5 is in" in stream.read()


@pytest.mark.parametrize(
    "command", ["attack atlantis --target 1 --html no/a.html", "sweep atlantis --out no/a.csv"]
)
def test_the_output_is_checked_before_the_network_is_read(command, capsys):
    with pytest.raises(SystemExit):
        main(command.split())
    assert "its directory does not exist" in capsys.readouterr().err
