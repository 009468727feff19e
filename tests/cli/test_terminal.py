"""Control characters in users' text are escaped before they reach the terminal."""

import json
from dataclasses import replace
from pathlib import Path

import pytest

import netattack as na
from netattack.cli import main

CONTROL_CHARACTERS = "\x1b[2J\x07\x7f\x9b\u202e\u2066\u2028\r\nFORGED"
TARGET = f"5{CONTROL_CHARACTERS}"
CLEAN_FILE = f"clean{CONTROL_CHARACTERS}.npz"
ATTACKED_FILE = f"attacked{CONTROL_CHARACTERS}.npz"


@pytest.fixture
def network(tmp_path, monkeypatch):
    """Karate with control characters in its node names, class names, title and file name."""
    monkeypatch.chdir(tmp_path)
    karate = na.load("karate")
    names = [name + CONTROL_CHARACTERS for name in karate.names]
    renamed = replace(
        karate, names=names, class_names=[f"a{CONTROL_CHARACTERS}", f"b{CONTROL_CHARACTERS}"]
    )
    na.save(renamed, CLEAN_FILE)
    na.save(renamed.apply_flips([renamed.build_flip(TARGET, 33)]), ATTACKED_FILE)
    return renamed


def assert_is_escaped(captured):
    lines = (captured.out + captured.err).split("\n")
    assert all(map(str.isprintable, lines))
    assert not any(line.startswith("FORGED") for line in lines)
    assert any(r"\x1b[2J" in line for line in lines)


@pytest.mark.parametrize(
    "command",
    [
        ["info", CLEAN_FILE],
        ["attack", CLEAN_FILE, "--target", TARGET, "--budget", "1"],
        ["diff", CLEAN_FILE, ATTACKED_FILE],
        ["diff", CLEAN_FILE, ATTACKED_FILE, "--target", TARGET],
        ["grade", "."],
    ],
    ids=["info", "attack", "diff", "diff with a target", "grade"],
)
def test_commands_escape_control_characters(network, command, capsys):
    main(command)
    assert_is_escaped(capsys.readouterr())


@pytest.mark.parametrize(
    "command",
    [
        ["attack", CLEAN_FILE, "--target", "nobody"],
        ["compare", CLEAN_FILE, "--targets", "nobody", "else", "--out", "results"],
        ["info", f"missing{CONTROL_CHARACTERS}.csv"],
        ["info", CLEAN_FILE, CONTROL_CHARACTERS],
        ["--with", f"missing{CONTROL_CHARACTERS}.py", "info", CLEAN_FILE],
    ],
    ids=["attack", "compare", "missing file", "unknown argument", "methods file"],
)
def test_errors_escape_control_characters(network, command, capsys):
    with pytest.raises(SystemExit):
        main(command)
    captured = capsys.readouterr()
    assert_is_escaped(captured)
    assert captured.err.count("\n") == 1


def test_notes_escape_control_characters(network, capsys):
    Path("more.csv").write_text("source,target\na,b\nb,c\nc,c\n")
    name = f"more{CONTROL_CHARACTERS}.csv"
    Path(name).write_text("source,target\na,b\nb,c\nc,c\n")
    main(["diff", "more.csv", name])
    assert_is_escaped(capsys.readouterr())


def test_json_keeps_names_exactly(network, capsys):
    main(["attack", CLEAN_FILE, "--target", TARGET, "--budget", "1", "--json"])
    printed = capsys.readouterr().out
    assert printed == na.attack(na.load(CLEAN_FILE), TARGET, budget=1).to_json() + "\n"
    assert json.loads(printed)["target_name"] == TARGET
    assert printed.replace("\n", "").isprintable()


def test_the_table_of_compare_keeps_its_rows(network, capsys):
    options = "--attacks dice --victims gcn --count 1 --budget 1 --setting evasion --jobs 1"
    main(["compare", CLEAN_FILE, "--out", "results", *options.split()])
    first_cells = [line.split()[0] for line in capsys.readouterr().out.splitlines() if line]
    assert first_cells == ["attack", "dice", "control"] * 2  # the summary, and its one class
