"""Tests of the file names that are built from users' titles."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from netattack.runtime.file_names import build_file_name


@pytest.mark.parametrize(
    ("title", "expected"),
    [
        ("Karate club", "Karate-club.npz"),
        ("..\\../etc/a:b*?", "etc-a-b.npz"),
        ("a\u202egpj.exe\n", "a-gpj-exe.npz"),
        ("Zoe\u0308 हिन्दी 李", "Zoë-हिन्दी-李.npz"),
        ("🐬", "network.npz"),
    ],
)
def test_only_the_words_of_a_title_are_kept(title, expected):
    assert build_file_name(".npz", title) == expected


def test_a_long_title_is_truncated_and_the_method_is_kept():
    assert build_file_name(".csv", "李" * 500, "fga") == "李" * 13 + "-fga.csv"


@given(st.lists(st.text(st.characters(), min_size=30), max_size=12))
def test_any_parts_give_a_valid_file_name(parts):
    name = build_file_name(".graphml", *parts)
    assert name.isprintable() and len(name.encode()) <= 255
    assert not name.startswith("-") and name.count(".") == 1 and "/" not in name
