"""`ReadOptions`, which override the inferred schema, and the error that asks for one of them."""

import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from io import BytesIO, TextIOWrapper
from numbers import Integral
from typing import Any

from ..core.errors import (
    InputError,
    check_choice,
    check_flag,
    check_integer,
    check_type,
    format_short_repr,
)
from .files import FileError, InputFile

ALL_FEATURES = "all"  # the value of `features` that selects every numeric attribute
NO_COLUMN = "none"  # the value of `weight` and `id_column` for a table without that column
MAX_COLUMN_NUMBER = 100_000
NEGATIVE_POLICIES = ("drop", "keep")


class Shape(StrEnum):
    """How a table lays out a network."""

    LINKS = "links"  # a row for each link
    TWO_MODE_LINKS = "two-mode-links"  # the same, but equal ids in the two columns are two nodes
    TRANSPOSED = "transposed"  # a column for each link, like PyG's `edge_index`
    NOMINATIONS = "nominations"  # a row for each node, followed by its neighbors
    MATRIX = "matrix"
    TWO_MODE_MATRIX = "two-mode-matrix"  # rows and columns are different nodes


@dataclass(frozen=True)
class ReadOptions:
    """The parameters of `load` that determine how a file is read. A field of None is inferred.

    A column is given by name, or by number from 1.
    """

    columns: tuple[str | int, ...] | None = None  # the two endpoint columns
    header: bool | None = None  # whether the first row of the network's table names its columns
    sheet: str | None = None  # the worksheet, or the archive member, that holds the network
    shape: str | None = None  # a value of `Shape`
    weight: str | int | None = None  # the column in which 0 means no link, or `NO_COLUMN`
    negative: str | None = None  # one of `NEGATIVE_POLICIES`, for links of negative weight
    id_column: str | int | None = None  # of the node table; `NO_COLUMN` if rows are in node order
    encoding: str | None = None  # of text files; None is UTF-8
    force: bool = False  # whether to accept an implausible network


def validate_read_options(options: ReadOptions) -> ReadOptions:
    """Return `options` with built-in types, or raise `InputError` for an invalid field."""
    columns = options.columns
    if columns is not None and not (isinstance(columns, list | tuple) and len(columns) == 2):
        raise InputError(f"columns must be two names or numbers; got {format_short_repr(columns)}.")
    for column in columns or ():
        check_type("Each item of columns", column, str | Integral, "a name or a number")
    for name, value in ("weight", options.weight), ("id_column", options.id_column):
        check_type(name, value, str | Integral | None, "a column's name or number")
        if isinstance(value, Integral):
            check_integer(name, value, 1, MAX_COLUMN_NUMBER)
    check_type("sheet", options.sheet, str | None, "the name of a sheet")
    check_type("encoding", options.encoding, str | None, "the name of an encoding")
    check_flag("force", options.force)
    if options.header is not None:
        check_flag("header", options.header)
    if options.shape is not None:
        check_choice("shape", options.shape, list(Shape))
    if options.negative is not None:
        check_choice("negative", options.negative, NEGATIVE_POLICIES)
    if options.encoding is not None:
        try:
            TextIOWrapper(BytesIO(), encoding=options.encoding)
        except (LookupError, ValueError) as error:
            raise InputError(
                "encoding must be the name of a text encoding, such as cp1252; "
                f"got {format_short_repr(options.encoding)}."
            ) from error
    header = None if options.header is None else bool(options.header)
    return replace(
        options, columns=columns and tuple(columns), header=header, force=bool(options.force)
    )


@dataclass(frozen=True)
class Reading:
    """One answer to an `AmbiguousFileError`."""

    label: str  # a few words for a button; may contain text from the file
    options: Mapping[str, Any]  # the fields of `ReadOptions` that select this reading

    def apply_to(self, options: ReadOptions) -> ReadOptions:
        """Return `options` with this reading selected."""
        return replace(options, **self.options)

    def format_arguments(self) -> str:
        """Return `options` as keyword arguments of `load`."""
        return ", ".join(f"{name}={value!r}" for name, value in self.options.items())

    def format_flags(self) -> str:
        """Return `options` as command-line flags, quoted for a shell."""
        words = []
        for name, value in self.options.items():
            flag = name.replace("_", "-")
            if isinstance(value, bool):
                words.append(f"--{flag}" if value else f"--no-{flag}")
            elif isinstance(value, tuple):
                words += [f"--{flag}", *map(str, value)]
            elif str(value).startswith("-"):  # argparse would take a separate word for a flag
                words.append(f"--{flag}={value}")
            else:
                words += [f"--{flag}", str(value)]
        return shlex.join(words)


class AmbiguousFileError(FileError):
    """A file has several plausible `readings`, or an implausible one that needs confirmation.

    `question` names the file and no option. The message adds each reading's keyword arguments.
    """

    def __init__(self, question: str, readings: Sequence[Reading]) -> None:
        super().__init__(question, readings)
        self.question = question
        self.readings = tuple(readings)

    def __str__(self) -> str:
        return self.format_message(use_flags=False)

    def format_message(self, *, use_flags: bool) -> str:
        """Return one line with the question and the options that select each reading."""
        format_options = Reading.format_flags if use_flags else Reading.format_arguments
        answers = (f"{reading.label}: {format_options(reading)}" for reading in self.readings)
        return " ".join(f"{self.question} {' | '.join(answers)}".splitlines())


def make_question(
    file: InputFile, text: str, readings: Sequence[Reading], line_number: int | None = None
) -> AmbiguousFileError:
    """Return the error that asks `text` about `file`."""
    return AmbiguousFileError(str(file.make_error(text, line_number)), readings)
