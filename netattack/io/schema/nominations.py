"""Inferring the roles in a table of nominations: a row for each node, and those that it names."""

import re
from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc

from ..normalization import MISSING_VALUE_MARKERS
from ..options import Shape
from ..table import Table, is_number, normalize_column_name
from . import Role, Schema
from .questions import ask_about_nominations
from .vocabulary import (
    MAX_SEARCHED_COLUMNS,
    NOMINEE_PATTERN,
    QUANTITY_NAMES,
    find_named_endpoints,
    find_numbered_columns,
)

LIST_SEPARATOR_PATTERN = r"\s*[,;]\s*"


def is_nomination_table(schema: Schema, *, is_square: bool) -> bool:
    """Return whether each node has one row, and several columns name others. Asks if unsure."""
    series, stem = find_numbered_columns(schema.names)
    node_column = _find_node_column(schema)
    if not any(schema.names[node_column:][:1]) or node_column in series:
        return False
    if not has_unique_ids(schema.body, node_column):
        return False
    if not NOMINEE_PATTERN.search(stem) and len(_find_id_columns(schema, node_column)) < 2:
        return False
    if len(series) > 2 or not (
        series or any(map(is_number, schema.body.head[0][node_column:][:1]))
    ):
        return True
    raise ask_about_nominations(schema.body, is_square=is_square)


def assign_nomination_roles(schema: Schema) -> Schema:
    """Return `schema` with nominees in lists, in columns such as Friend1, or else in any of ids."""
    node_column, list_columns = _find_node_column(schema), find_list_columns(schema)
    nominee_columns = (
        list_columns
        or find_numbered_columns(schema.names)[0]
        or _find_id_columns(schema, node_column)
        or range(node_column + 1, schema.width)
    )
    roles = {column: Role.ATTRIBUTE for column, name in enumerate(schema.names) if name}
    roles |= dict.fromkeys(nominee_columns, Role.NOMINEE) | {node_column: Role.NODE}
    return replace(schema, shape=Shape.NOMINATIONS, roles=roles, has_lists=bool(list_columns))


def find_list_columns(schema: Schema) -> list[int]:
    """Return the columns of targets or nominees in which a cell lists several nodes."""
    _, target = find_named_endpoints(schema.names) or (0, 1)
    rows = [row[:MAX_SEARCHED_COLUMNS] for row in schema.body.head]
    known_cells = {cell for row in rows for cell in row if cell}
    columns = set()
    for row in rows:
        for column, (name, cell) in enumerate(zip(schema.names, row, strict=False)):
            if (column == target or NOMINEE_PATTERN.search(name)) and not is_number(cell):
                items = re.split(LIST_SEPARATOR_PATTERN, cell)
                if len(known_cells.intersection(items)) > 1:
                    columns.add(column)
    return sorted(columns)


def has_unique_ids(body: Table, column: int) -> bool:
    """Return whether no two cells of `column` are equal. A long edge list fails early."""
    return all(len(rows.get_column(column).unique()) == len(rows) for rows in (body[:10_000], body))


def _find_node_column(schema: Schema) -> int:
    """Return the source column, or else the one before the nominees that has most of them."""
    if endpoints := find_named_endpoints(schema.names):
        return endpoints[0]
    names = schema.names[:MAX_SEARCHED_COLUMNS]
    nominee_columns = [column for column, name in enumerate(names) if NOMINEE_PATTERN.search(name)]
    stop_column = min(nominee_columns or find_numbered_columns(names)[0], default=0)
    sample = schema.body[:10_000]
    cells = sample[:1000].get_column(stop_column)
    nominees = set(pc.split_pattern_regex(cells, LIST_SEPARATOR_PATTERN).flatten().to_pylist()) - {
        ""
    }
    counts = {
        column: len(nominees.intersection(sample.get_column(column).to_pylist()))
        for column in range(stop_column)
        if names[column]
    }
    first_column = int(names[:1] == [""])  # after the index of a data frame
    return max(counts, key=counts.__getitem__, default=first_column)


def _find_id_columns(schema: Schema, node_column: int) -> list[int]:
    """Return the later columns, other than quantities, whose cells are mostly in `node_column`."""
    ids = schema.body.get_column(node_column)
    columns = []
    for column, name in enumerate(schema.names[:MAX_SEARCHED_COLUMNS]):
        cells = set(schema.body[:1000].get_column(column).to_pylist())
        cells -= {"", "0", *MISSING_VALUE_MARKERS}
        if column > node_column and cells and normalize_column_name(name) not in QUANTITY_NAMES:
            known_count = len(ids.filter(pc.is_in(ids, pa.array(cells))).unique())
            columns += [column] if known_count > len(cells) / 2 else []
    return columns
