"""Inferring the schema of a node table: which node each row describes, and each column's role."""

import re
from dataclasses import replace

from ..csv_export import unescape_formula
from ..files import FileError
from ..normalization import match_node_ids
from ..options import NO_COLUMN, ReadOptions
from ..table import Table, is_number, match_cells, normalize_column_name
from . import Role, Schema
from .grid import has_default_labels
from .header import find_node_header
from .questions import ask_about_extra_row, ask_about_ids, ask_about_row_order
from .vocabulary import ID_NAMES, MAX_SEARCHED_COLUMNS

FEATURE_NAME_PATTERN = re.compile("feat|embedding|vector|attributes", re.IGNORECASE)
VECTOR_SEPARATOR_PATTERN = r"[\s,;]+"
THOUSANDS_PATTERN = r"^[+-]?[1-9]\d{0,2}([, ]\d{3})+([.,]\d*)?$"
ROW_COUNT_CAUSE = "are not one for each node, numbered from 0 or from 1. Add a column of ids."
PARTIAL_NAME_PATTERN = re.compile("first|given|fore|middle|last|family|sur|nick|user|file")


class RowCountError(FileError):
    """A node table without ids does not have a row for each node of the network."""


def infer_node_schema(table: Table, known_ids: set[str], options: ReadOptions) -> Schema:
    """Return the schema of the node table `table`, for a network with `known_ids`."""
    if {"source", "target"} <= set(map(normalize_column_name, table.head[0])):
        raise table.file.make_error("this is an edge list, given as the node table.")
    schema = find_node_header(table, known_ids)
    if not len(schema.body):
        raise table.file.make_error("it has a header but no nodes.")
    body = schema.body.drop_header_underline().drop_total_row(schema.notes, known_ids)
    schema = replace(schema, body=body)
    if options.id_column == NO_COLUMN or (
        not options.id_column and _has_row_order(schema, known_ids)
    ):
        schema = replace(schema, first_id=_find_first_id(body, known_ids))
        if schema.first_id is None:
            raise RowCountError(f"{table.file.name}: its {len(body):,} rows {ROW_COUNT_CAUSE}")
        has_extra_row = len(body) == len(known_ids) + 1
        if has_extra_row and has_default_labels(body.head[0]) and not options.id_column:
            raise ask_about_extra_row(table.file)
        is_array = schema.width > 1 or FEATURE_NAME_PATTERN.search(table.file.name)
        if is_array and not schema.names and all(map(is_number, body.head[0])):
            return replace(schema, roles=dict.fromkeys(range(schema.width), Role.ENTRY))
    roles = {
        column: Role.VECTOR if _is_vector_column(schema, column) else Role.ATTRIBUTE
        for column in range(schema.width)
        if not schema.names or schema.names[column]
    }
    if schema.first_id is None:
        roles[_find_id_column(schema, known_ids, options)] = Role.NODE
    schema = replace(schema, roles=roles)
    if not schema.names and schema.get_columns(Role.ATTRIBUTE) == [last := schema.width - 1]:
        # A lone unnamed column holds names if its values are unique, and classes otherwise.
        name = "name" if len(body.get_column(last).unique()) == len(body) else "class"
        return replace(schema, names=[""] * last + [name])
    return schema


def is_split_column(table: Table, known_ids: set[str]) -> bool:
    """Return whether `table` is one column without ids, split at the spaces in its cells."""
    is_ragged = table.separator == " " and table.widths.min() == 1 < table.widths.max()
    return is_ragged and not any(row[0] in known_ids or is_number(row[0]) for row in table.head)


def find_name_columns(column_names: list[str], id_column_name: str, example_id: str) -> list[str]:
    """Return the columns that may hold node names, such as "Student name", the likeliest first.

    If the ids are names themselves, such a column names someone else, so only "Full name" counts.
    """
    normalized = {name: normalize_column_name(name) for name in column_names}
    full_name_columns = [name for name in column_names if normalized[name].endswith("fullname")]
    id_column_name = normalize_column_name(id_column_name)
    has_code_ids = re.search(r"\d", example_id) or id_column_name.endswith("id")
    if "name" in id_column_name or not has_code_ids:
        return full_name_columns
    name_columns = [name for name in column_names if re.search("^name|names?$", normalized[name])]
    name_columns.sort(key=lambda name: bool(PARTIAL_NAME_PATTERN.search(normalized[name])))
    return full_name_columns + name_columns


def _find_id_column(schema: Schema, known_ids: set[str], options: ReadOptions) -> int:
    """Return `options.id_column`, or else the column with the most `known_ids`."""
    if options.id_column:
        return schema.resolve_column(options.id_column)
    body = schema.body
    names = [normalize_column_name(name) for name in schema.names]
    named_columns = [names.index(name) for name in ID_NAMES if name in names]
    counts: dict[int, int] = {}
    for column in dict.fromkeys([*named_columns, *range(min(schema.width, MAX_SEARCHED_COLUMNS))]):
        ids = list(map(unescape_formula, body.get_column(column).unique().to_pylist()))
        if not counts and known_ids.isdisjoint(ids):
            ids = match_node_ids(ids, known_ids)
        counts[column] = len(known_ids.intersection(ids))
    # A column of ages or ranks may match some ids by chance, so one named like an id counts double.
    best = max(counts, key=lambda column: counts[column] * (2 if column in named_columns else 1))
    has_few_ids = len(body) == len(known_ids) >= 2 * counts[best] and "id" not in names
    if has_few_ids and _find_first_id(body, known_ids) is not None:
        raise ask_about_row_order(schema, best if counts[best] else None)
    rivals = [column for column, count in counts.items() if count == counts[best] == len(body) > 2]
    if best not in named_columns and any(
        body.get_column(column) != body.get_column(best) for column in rivals
    ):
        raise ask_about_ids(schema, rivals)
    return best


def _has_row_order(schema: Schema, known_ids: set[str]) -> bool:
    """Return whether the table is a bare column or array, with no ids in its first column."""
    body = schema.body
    cells = body.get_column(0).unique()
    has_fractions = bool(match_cells(cells, r"^-?\d*\.\d*[1-9]").any())
    if schema.width == 1:
        is_id_list = not {"id", "node"}.isdisjoint(map(normalize_column_name, schema.names))
        return not is_id_list and (has_fractions or len(cells) < min(len(body), len(known_ids)))
    if schema.names or _find_first_id(body, known_ids) is None:
        return False
    return has_fractions or 2 * len(cells) <= len(known_ids)


def _find_first_id(body: Table, known_ids: set[str]) -> int | None:
    """Return 0 or 1 if `known_ids` can only be numbers of the rows of `body` from that; or None."""
    if not all(re.fullmatch("0|[1-9][0-9]{0,8}", node_id) for node_id in known_ids):
        return None
    last_id = max(map(int, known_ids))
    if "0" in known_ids:
        return 0 if last_id < len(body) else None
    return 1 if last_id == len(body) else None


def _is_vector_column(schema: Schema, column: int) -> bool:
    """Return whether the first cells of `column` are lists of equally many numbers."""
    cells = [row[column] for row in schema.body.head if row[column : column + 1] not in ([], [""])]
    is_named = FEATURE_NAME_PATTERN.search(schema.get_column_name(column))
    if not cells or not (is_named or re.search(r"^\[|,", cells[0])):
        return False
    vectors = [re.split(VECTOR_SEPARATOR_PATTERN, cell.strip("[] ")) for cell in cells]
    # A pair may be a decimal comma or coordinates, and a longer list may be grouped thousands.
    min_length = 2 if is_named and not all(map(is_number, cells)) else 3
    if len(set(map(len, vectors))) > 1 or len(vectors[0]) < min_length:
        return False
    is_grouped_number = all(re.match(THOUSANDS_PATTERN, cell) for cell in cells)
    return not is_grouped_number and all(map(is_number, vectors[0]))
