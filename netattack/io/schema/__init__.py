"""Inferring what a table means. No other package guesses; the readers only apply a `Schema`.

`members` selects the sheet or archive member, `header` the header row, `network` the shape and
`link_columns` or `nominations` the columns' roles. `nodes` does the same for a node table. Each
takes what `ReadOptions` give, and raises one of `questions` where two readings are plausible.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property

from ..options import NO_COLUMN, Shape
from ..parsed_graph import format_quoted_list
from ..table import Table, normalize_column_name


class Role(StrEnum):
    """The meaning of a column."""

    SOURCE = "source"
    TARGET = "target"
    WEIGHT = "weight"
    NODE = "node"  # the node that the row describes
    NOMINEE = "nominee"  # one of that node's neighbors
    ENTRY = "entry"  # of an adjacency matrix or a feature matrix
    VECTOR = "vector"  # all features of a node in one cell
    ATTRIBUTE = "attribute"
    IGNORED = "ignored"


@dataclass(frozen=True)
class Schema:
    """The structure of a table."""

    names: list[str]  # of the columns; empty if there is no header row
    body: Table  # the rows of data
    notes: list[str] = field(default_factory=list)
    shape: Shape | None = None  # None for a node table
    roles: Mapping[int, Role] = field(default_factory=dict)  # by column; the others are ignored
    # In a link list, the columns that hold each node attribute for the source and the target.
    attribute_pairs: Mapping[str, tuple[int, int]] = field(default_factory=dict)
    no_link_pattern: str | None = None  # matches the weights that mean no link
    has_lists: bool = False  # whether a cell of nominees may name several nodes
    first_id: int | None = None  # of a node table without ids, whose rows are in node order

    @cached_property
    def width(self) -> int:
        """The number of columns."""
        return len(self.names) or int(self.body.widths.max())

    def get_columns(self, role: Role) -> list[int]:
        return sorted(column for column, other_role in self.roles.items() if other_role is role)

    def get_column_name(self, column: int) -> str:
        """Return the name of `column`, or else a name such as "column 3"."""
        return (self.names[column] if column < len(self.names) else "") or f"column {column + 1}"

    def get_column_reference(self, column: int) -> str | int:
        """Return the name of `column` if that identifies it in an option, or else its number."""
        name = self.get_column_name(column)
        is_usable = self.names.count(name) == 1 and name != NO_COLUMN and name[0].isalnum()
        return name if is_usable and name.isprintable() else column + 1

    def resolve_column(self, column: str | int) -> int:
        """Return the index of `column`, which is one of `names` or a number from 1."""
        normalized_names = [normalize_column_name(name) for name in self.names]
        if isinstance(column, str):
            if column in self.names:
                return self.names.index(column)
            if normalize_column_name(column) in normalized_names:
                return normalized_names.index(normalize_column_name(column))
        width = max(len(self.names), int(self.body.widths.max()))
        if re.fullmatch("[0-9]{1,9}", str(column)) and 1 <= int(column) <= width:
            return int(column) - 1
        name_list = f" ({format_quoted_list(self.names)})" if self.names else ""
        raise self.body.file.make_error(
            f"it has no column {column!r}, only columns 1 to {width}{name_list}."
        )
