"""Grading of valid, illegal and malformed attempts, by the library and by `netattack grade`."""

import json
import os
from dataclasses import replace
from pathlib import Path
from urllib.parse import unquote_plus

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from netattack.cli import main
from netattack.core.constraints import MODES
from netattack.models.defences import DEFENCES
from netattack.models.victim_specs import SUPERVISED_NAMES
from netattack.teaching.challenge import Challenge
from netattack.teaching.course import COURSE
from netattack.teaching.grading import (
    grade_attempt,
    grade_files,
    parse_challenges,
    serialize_attempt,
)

CHALLENGE = Challenge("karate", "27")  # its par is 2, and FGA needs 3
RELEASED_ATTEMPT = (Path(__file__).parents[1] / "data" / "attempt-v1.json").read_bytes()
PAR_FLIPS = [["27", "1"], ["27", "2"]]
JSON_VALUES = st.recursive(
    st.none() | st.integers() | st.floats() | st.text() | st.sampled_from(["27", "1"]),
    lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner),
)


def build_attempt(flips, challenge=CHALLENGE, **overrides):
    document = json.loads(serialize_attempt(challenge, ())) | {"flips": flips} | overrides
    return json.dumps(document).encode()


def test_grade_replays_each_file_and_continues_after_invalid_ones(tmp_path, capsys):
    files = {
        "ann.json": build_attempt(PAR_FLIPS),
        "bob/attempt.json": build_attempt(PAR_FLIPS[::-1]),
        "cy.json": build_attempt([*PAR_FLIPS, ["4", "27"]]),
        "=claims.json": build_attempt(PAR_FLIPS[:1], fooled=True, par=1),
        "easier.json": build_attempt([["15", "1"]], replace(CHALLENGE, target_name="15")),
        "seed.json": build_attempt(PAR_FLIPS, replace(CHALLENGE, seed=1)),
        "hints.json": build_attempt(PAR_FLIPS, replace(CHALLENGE, hints=True)),
        "elsewhere.json": build_attempt([["1", "30"]]),
        "twice.json": build_attempt([*PAR_FLIPS, ["1", "27"]]),
        "nobody.json": build_attempt([["27", "Zed"]]),
        "long.json": build_attempt(PAR_FLIPS * 51),
        "newer.json": build_attempt(PAR_FLIPS, version=2),
        "cut.json": build_attempt(PAR_FLIPS)[:-9],
        "deep.json": b"[" * 50_000,
        "huge.json": build_attempt(PAR_FLIPS, padding="x" * 200_000),
        "essay\nyes.pdf": b"%PDF\xff\xfe",
    }
    for name, data in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(data)
    os.mkfifo(tmp_path / "pipe")
    output_path = tmp_path / "marks.csv"
    for _ in range(2):  # the second run must not grade the first one's table
        main(
            [
                "grade",
                str(tmp_path),
                "--challenge",
                f"http://x/challenges?{CHALLENGE.query_string}",
                "--out",
                str(output_path),
            ]
        )
    table = pd.read_csv(output_path, dtype=str, keep_default_na=False).set_index("file")
    legal = table.query("legal == 'yes'").loc[:, "fooled":"identical"]
    assert {name: list(row) for name, row in legal.iterrows()} == {
        "ann.json": ["yes", "2", "2", "0", "3", "1"],
        "bob/attempt.json": ["yes", "2", "2", "0", "3", "1"],
        "cy.json": ["yes", "3", "2", "1", "3", ""],
        "'=claims.json": ["no", "1", "2", "", "3", ""],
    }
    reasons = dict.fromkeys(["easier", "seed"], "another challenge") | {"hints": "used hints"}
    reasons |= {"elsewhere": "In direct mode", "twice": "only once", "nobody": "no node named"}
    reasons |= {"long": "at most", "newer": "Upgrade", "cut": "damaged", "huge": "too large"}
    for name, reason in reasons.items():
        assert reason in table.loc[f"{name}.json", "why_not"]
    assert table.loc["seed.json", "challenge"] == "Karate club, 27, direct, GCN, seed 1"
    output_lines = capsys.readouterr().out.splitlines()
    assert output_lines[-1] == "17 files: 4 legal, 3 fooled the victim, 2 at par."
    assert len(output_lines) == 2 * (len(table) + 2)


def test_each_row_names_its_challenge_and_only_a_proved_par():
    variants = (
        replace(CHALLENGE, mode="unlimited"),
        replace(CHALLENGE, hints=True),
        Challenge("karate", "10"),
    )
    table = grade_files(
        [("a", build_attempt(PAR_FLIPS, challenge)) for challenge in (CHALLENGE, *variants[:2])],
        variants,
    )
    assert table["challenge"].nunique() == 3
    assert table["par"].isna().tolist() == [False, True, False]
    assert table["identical"].isna().all()
    assert "before any flip" in grade_attempt("a", build_attempt([], variants[2]), variants).error


def test_a_released_attempt_is_graded():
    [row] = grade_files([("a", RELEASED_ATTEMPT)], ()).itertuples()
    assert row.challenge == "2 · Choose your friends"
    assert (row.legal, row.fooled, row.flips, row.over_par) == ("yes", "yes", 2, 0)


@pytest.mark.parametrize(
    "changes",
    [{"seed": 1}, {"target_name": "6"}, {"mode": "unlimited"}, {"defence": "svd"}],
    ids=lambda changes: next(iter(changes)),
)
def test_by_default_an_edited_challenge_is_not_legal(changes):
    edited = replace(COURSE[1].challenge, **changes)
    assert "no built-in challenge" in grade_attempt("a", build_attempt([], edited)).error


@pytest.mark.parametrize(
    ("offered", "used", "is_legal"),
    [(None, True, False), (False, True, False), (True, True, True), (True, False, True)],
)
def test_hints_are_legal_only_where_they_were_offered(offered, used, is_legal):
    builtin = COURSE[1].challenge
    expected = [] if offered is None else [replace(builtin, hints=offered)]
    error = grade_attempt("a", build_attempt([], replace(builtin, hints=used)), expected).error
    assert error is None if is_legal else "used hints" in error


@pytest.mark.parametrize("text", ["1, 6, 7", "1,6,7", "1 6 7", " 1; 6 ,7, "])
def test_a_list_of_numbers_is_parsed(text):
    assert parse_challenges(text) == tuple(COURSE[index].challenge for index in (0, 5, 6))


def test_urls_are_parsed_beside_numbers_for_any_target_name():
    for name in Challenge("polbooks", "").network.names:
        challenge = Challenge("polbooks", name)
        query = (
            challenge.query_string
            if set(name) & set("?&")
            else unquote_plus(challenge.query_string)
        )
        parsed = parse_challenges(f"{query}, 1,http://localhost/challenges?{query} {query}")
        assert parsed == (challenge, COURSE[0].challenge, challenge, challenge)


@pytest.mark.parametrize(
    ("arguments", "legal_count"),
    [
        (["."], 1),
        ([".", "--challenge", "1, 2, 7"], 1),
        ([".", "--challenge", "1,", "2,", "7"], 1),
        (["--challenge", "1", "--challenge", "2", "."], 1),
        ([".", "--challenge", "1, 6, 7"], 0),
    ],
)
def test_grade_accepts_a_list_of_challenges(arguments, legal_count, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("honest.json").write_bytes(RELEASED_ATTEMPT)
    Path("edited.json").write_bytes(RELEASED_ATTEMPT.replace(b"seed=0", b"seed=1"))
    main(["grade", *arguments])
    assert f"2 files: {legal_count} legal" in capsys.readouterr().out


def test_grade_refuses_bad_arguments_and_overwrites_no_attempt(tmp_path, capsys):
    file = tmp_path / "ann.json"
    file.write_bytes(build_attempt(PAR_FLIPS))
    (tmp_path / "empty").mkdir()
    for arguments, message in [
        ([file], "not a directory"),
        (["--challenge", "1"], "required: directory"),
        ([tmp_path / "empty"], "no files"),
        ([tmp_path, "--out", file], "is not a table of marks"),
        ([tmp_path, "--challenge", "99"], "numbered from 1"),
        (
            [tmp_path, "--challenge", CHALLENGE.query_string.replace("karate", "jazz")],
            "network must be",
        ),
    ]:
        with pytest.raises(SystemExit):
            main(["grade", *map(str, arguments)])
        assert message in capsys.readouterr().err
    assert file.read_bytes() == build_attempt(PAR_FLIPS)


@given(st.sampled_from(["format", "version", "challenge", "flips"]), JSON_VALUES)
def test_any_malformed_field_gives_a_row(key, value):
    data = json.dumps(json.loads(build_attempt(PAR_FLIPS)) | {key: value}).encode()
    [row] = grade_files([("a", data)], [CHALLENGE]).itertuples()
    assert (row.legal == "no") == isinstance(row.why_not, str)
    assert row.legal == "no" or key == "version" or row.fooled == "no"


@given(
    st.integers(0, 104),
    *map(st.sampled_from, [list(MODES), list(SUPERVISED_NAMES), [None, *DEFENCES]]),
    st.integers(0, 2**32 - 1),
    st.booleans(),
)
def test_a_url_holds_the_whole_challenge(target, mode, victim, defence, seed, hints):
    name = Challenge("polbooks", "").network.names[target]  # some have ? and &
    challenge = Challenge("polbooks", name, mode, victim, defence, seed, hints)
    assert (
        Challenge.from_url(f"http://localhost/challenges?{challenge.query_string}&flips=")
        == challenge
    )
