"""The file format of students' attempts, and their grading.

An attempt holds only a challenge and flips. Grading replays them, and trusts no stated result.
"""

from __future__ import annotations

import json
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from ..core.errors import InputError, format_short_repr
from ..core.escaping import escape_control_characters
from ..core.formatting import pluralize
from ..core.network import Flip
from ..scenes import shortest_search
from .challenge import Challenge
from .course import COURSE, format_challenge_title

if TYPE_CHECKING:
    import pandas as pd

ATTEMPT_FORMAT = "netattack-attempt"
ATTEMPT_VERSION = 1
MAX_ATTEMPT_BYTES = 100_000  # far above a hundred flips between the longest names
# A target's name may contain spaces, commas and numbers. So a separator counts only if nothing but
# numbers lies between it and the end of the text or the next URL.
CHALLENGE_SEPARATOR = re.compile(r"[\s,;]+(?=(?:\d+[\s,;]+)*(?:\d+$|(?:[^\s,;]*\?)?\w+=))")


def serialize_attempt(challenge: Challenge, flips: Sequence[Flip]) -> bytes:
    names = challenge.network.names
    document = {
        "format": ATTEMPT_FORMAT,
        "version": ATTEMPT_VERSION,
        "challenge": challenge.query_string,
        "flips": [[names[flip.u], names[flip.v]] for flip in flips],
    }
    return json.dumps(document).encode()


def parse_challenges(text: str) -> tuple[Challenge, ...]:
    """Parse URLs and course numbers that are separated by commas, semicolons or spaces."""
    items = CHALLENGE_SEPARATOR.split(text.strip().strip(" ,;"))
    return tuple(_parse_challenge(item) for item in items if item)


def _parse_challenge(text: str) -> Challenge:
    by_number = {str(number): exercise.challenge for number, exercise in enumerate(COURSE, start=1)}
    if text.strip().isdigit() and text.strip() not in by_number:
        raise InputError(
            f"The challenges are numbered from 1 to {len(COURSE)}; got {format_short_repr(text)}."
        )
    return by_number.get(text.strip()) or Challenge.from_url(text)


@dataclass(frozen=True)
class Grade:
    """The result of replaying one file. `challenge` is None if the file cannot be parsed."""

    file_name: str
    challenge: Challenge | None = None
    flips: tuple[Flip, ...] = ()
    is_fooled: bool = False
    error: str | None = None  # why the attempt is not legal

    @property
    def duplicate_key(self) -> tuple[Challenge | None, frozenset[tuple[int, int]]]:
        """A value that is equal for identical attempts, in whatever order their flips are."""
        return self.challenge, frozenset(flip.pair for flip in self.flips)


def grade_attempt(file_name: str, data: bytes, expected: Sequence[Challenge] = ()) -> Grade:
    """Replay the attempt in `data`. An invalid one gives a `Grade` with an `error`.

    Only an answer to one of `expected`, by default the built-in challenges, is legal.
    """
    grade = Grade(file_name)
    try:
        challenge, named_pairs = _parse_attempt(data)
        grade = replace(grade, challenge=challenge)
        _check_is_expected(challenge, expected)
        get_node_index = challenge.network.get_node_index
        flips = challenge.build_flips(
            [(get_node_index(u), get_node_index(v)) for u, v in named_pairs]
        )
        if challenge.is_fooled_by(()):
            raise InputError("The victim of this challenge is wrong before any flip.")
        return replace(grade, flips=flips, is_fooled=challenge.is_fooled_by(flips))
    except InputError as error:
        return replace(grade, error=str(error))


def _check_is_expected(challenge: Challenge, expected: Sequence[Challenge]) -> None:
    """Raise `InputError` unless `challenge` is in `expected`, by default the built-in challenges.

    A challenge with hints also accepts an answer without them, but not the reverse.
    """
    allowed = expected or [exercise.challenge for exercise in COURSE]
    if challenge in allowed or replace(challenge, hints=True) in allowed:
        return
    if replace(challenge, hints=False) in allowed:
        raise InputError("It used hints, and the challenge was set without them.")
    if expected:
        raise InputError("It answers another challenge than those that were set.")
    raise InputError("It answers no built-in challenge. If you set this one, give its link.")


def _parse_attempt(data: bytes) -> tuple[Challenge, list[list[str]]]:
    """Return the challenge in `data`, and the node names of each flip, or raise `InputError`."""
    if len(data) > MAX_ATTEMPT_BYTES:
        raise InputError("It is too large to be an attempt.")
    try:
        document = json.loads(data)
    except ValueError, RecursionError:
        document = None
    match document:
        case {"format": format_name, "version": int(version)} if (
            format_name == ATTEMPT_FORMAT and version > ATTEMPT_VERSION
        ):
            raise InputError("A newer netattack wrote it. Upgrade to mark it.")
        case {"format": format_name, "challenge": str(url), "flips": list(pairs)} if (
            format_name == ATTEMPT_FORMAT
        ):
            if all(type(pair) is list and list(map(type, pair)) == [str, str] for pair in pairs):
                return Challenge.from_url(url), pairs
    raise InputError("It is no attempt from the Challenges page, or it is damaged.")


def build_grade_table(grades: Sequence[Grade]) -> pd.DataFrame:
    """Return a table with a row for each of `grades`.

    Identical attempts have the same number in `identical`. `par` is empty unless it is proved.
    """
    import pandas as pd

    legal_grades = [grade for grade in grades if not grade.error]
    challenges = {grade.challenge for grade in legal_grades if grade.challenge}
    pars = {challenge: _compute_par(challenge) for challenge in challenges}
    key_counts = Counter(grade.duplicate_key for grade in legal_grades)
    duplicate_keys = [key for key, count in key_counts.items() if count > 1]
    group_numbers = {key: number for number, key in enumerate(duplicate_keys, start=1)}
    rows = []
    for grade in grades:
        challenge = grade.challenge
        row: dict[str, object] = {
            "file": escape_control_characters(grade.file_name),  # a student chooses the name
            "challenge": challenge and format_challenge_title(challenge),
            "legal": "no",
            "why_not": grade.error,
        }
        if challenge and not grade.error:
            par = pars[challenge]
            flip_count = len(grade.flips)
            row |= {
                "legal": "yes",
                "fooled": "yes" if grade.is_fooled else "no",
                "flips": flip_count,
                "par": par,
                "over_par": flip_count - par if grade.is_fooled and par else None,
                "fga": challenge.count_baseline_flips() or None,
                "identical": group_numbers.get(grade.duplicate_key),
            }
        rows.append(row)
    integer_columns = ["flips", "par", "over_par", "fga", "identical"]
    columns = ["file", "challenge", "legal", "fooled", *integer_columns, "why_not"]
    return pd.DataFrame(rows, columns=columns).astype(dict.fromkeys(integer_columns, "Int64"))


def _compute_par(challenge: Challenge) -> int | None:
    """Return the minimum number of flips that solves `challenge`, or None if none is proved."""
    if not challenge.has_par:
        return None
    shortest = shortest_search.run_search_jobs(challenge.build_par_search_jobs())
    return shortest.lower_bound if shortest.proved else None


def grade_files(files: Iterable[tuple[str, bytes]], expected: Sequence[Challenge]) -> pd.DataFrame:
    """Return the grade table for `files`, each a name and its contents."""
    return build_grade_table([grade_attempt(name, data, expected) for name, data in files])


def summarize_grades(table: pd.DataFrame) -> str:
    """Return the totals of a table from `build_grade_table`, as a sentence."""
    legal_rows = table[table["legal"] == "yes"]
    summary = (
        f"{pluralize(len(table), 'file')}: {len(legal_rows):,} legal, "
        f"{(legal_rows['fooled'] == 'yes').sum():,} fooled the victim, "
        f"{(legal_rows['over_par'] == 0).sum():,} at par."
    )
    challenge_count = legal_rows["challenge"].nunique()
    if challenge_count > 1:
        summary += f" They answer {challenge_count} different challenges."
    return summary
