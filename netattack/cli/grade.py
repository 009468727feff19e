"""`netattack grade`: replay a directory of students' attempts, and print their grades."""

import os
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from pathlib import Path

from ..core.errors import InputError
from ..io.csv_export import encode_csv
from ..runtime.atomic_write import validate_output_path, write_file
from ..teaching.challenge import Challenge
from ..teaching.grading import (
    MAX_ATTEMPT_BYTES,
    Grade,
    build_grade_table,
    grade_attempt,
    parse_challenges,
    summarize_grades,
)
from .outputs import validate_table_path


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "directory", type=Path, nargs="?", help="the attempts, in subdirectories too"
    )
    parser.add_argument(
        "--challenge",
        action="extend",
        nargs="+",
        default=[],
        metavar="LINK",
        help="those that you set, by link or number, such as 1, 6, 7 (default: the built-in "
        "ones); an answer to any other is not legal",
    )
    parser.add_argument("--out", type=Path, metavar="FILE", help="write the table as CSV too")


def run_command(arguments: Namespace) -> None:
    if arguments.directory is None and len(arguments.challenge) < 2:
        raise InputError("the following arguments are required: directory")
    # In `--challenge 1 DIRECTORY`, argparse reads the directory as the last challenge.
    directory = arguments.directory or Path(arguments.challenge.pop())
    output_path = validate_output_path(arguments.out) if arguments.out else None
    expected_challenges = parse_challenges(" ".join(arguments.challenge))
    if not directory.is_dir():
        raise InputError(f"{directory} is not a directory.")
    if output_path:
        validate_table_path(arguments.out, b"file,challenge,", "a table of marks")
    paths = [
        path
        for path in sorted(directory.rglob("*"))
        if not path.is_dir()
        and not path.name.startswith(".")
        and Path(os.path.realpath(path)) != output_path
    ]
    if not paths:
        raise InputError(f"{directory} holds no files.")
    table = build_grade_table([_grade_file(path, directory, expected_challenges) for path in paths])
    if output_path:
        write_file(arguments.out, encode_csv(table))
    rows = [list(table), *table.astype("string").fillna("").to_numpy().tolist()]
    column_widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        print("  ".join(map(str.ljust, row, column_widths, strict=True)).rstrip())
    print(summarize_grades(table))


def _grade_file(path: Path, directory: Path, expected_challenges: Sequence[Challenge]) -> Grade:
    """Return the grade of the attempt in `path`. An unreadable file gets a grade with an error."""
    name = os.fsencode(path.relative_to(directory)).decode(errors="replace")
    try:
        if not path.is_file():  # reading a pipe would never end
            return Grade(name, error="It is no ordinary file.")
        with path.open("rb") as stream:
            data = stream.read(MAX_ATTEMPT_BYTES + 1)
    except OSError as error:
        return Grade(name, error=f"It cannot be read: {error.strerror}.")
    return grade_attempt(name, data, expected_challenges)
