"""Finding a table's header row, below any title."""

import re
from collections.abc import Sequence
from itertools import permutations

import pyarrow as pa

from ..options import ReadOptions
from ..parsed_graph import format_quoted_list
from ..table import Table, compare_cells, is_number, normalize_column_name, normalize_matrix_label
from . import Schema
from .grid import has_default_labels, has_matching_labels, is_numeric_grid, is_square_grid
from .questions import ask_about_header
from .vocabulary import (
    ITEM_WORDS,
    NODE_WORDS,
    find_affixed_pair,
    find_named_endpoints,
    find_numbered_columns,
    get_stem,
    has_id_name,
)

# Compared with `get_stem`, which gives "" for "id".
HEADER_WORDS = NODE_WORDS | ITEM_WORDS | {"", "label", "class"}
LINK_COLUMN_WORDS = {"type", "weight", "weights", "timestamp"}


def find_network_header(table: Table, options: ReadOptions) -> Schema:
    """Return the `names` and `body` of a network's table, with notes on what is skipped."""
    start = next((index for index in range(len(table.head)) if not _is_title(table, index)), 0)
    if options.header is False:
        return _split_table(table, start, has_header=False)
    for index in range(len(table.head)):
        if _is_certain_header(table, index, start, options):
            return _split_table(table, index, has_header=True)
    row, body = table.head[start], table[start + 1 :]
    if options.header or _is_label_row(row, body):
        return _split_table(table, start, has_header=True)
    if len(table.comment_cells) == len(row) and find_named_endpoints(table.comment_cells):
        return Schema(table.comment_cells, table[start:])
    if _is_count_row(row, body):
        if _has_any_node(body, row[1:]):
            raise ask_about_header(table, start, "a link, or count the nodes and links")
        return _split_table(table, start + 1, has_header=False)
    if _is_pandas_header_above_ids_from_one(row, body):
        raise ask_about_header(table, start, "pandas' header or a link, as no other row has node 0")
    is_data = any(map(is_number, row)) and not has_default_labels(row)
    if not len(body) or len(row) < 2 or is_data or _has_any_node(body, row[:2]):
        return _split_table(table, start, has_header=False)
    has_header = _is_lone_row_header(table, start)
    schema = _split_table(table, start, has_header=has_header)
    reading = "the header" if has_header else "a link"
    line_number = table.line_numbers[start]
    schema.notes.append(f"Read line {line_number} ({format_quoted_list(row)}) as {reading}.")
    return schema


def find_node_header(table: Table, known_ids: set[str]) -> Schema:
    """Return the `names` and `body` of a node table for a network with `known_ids`.

    The header is the row that names an id column, or else a first row that is not data.
    """
    filled_counts = [sum(map(bool, row)) for row in table.head]
    min_filled_count = min(2, max(filled_counts))  # a row with fewer cells is a title
    candidates = [index for index, count in enumerate(filled_counts) if count >= min_filled_count]
    start = candidates[0]
    for index in candidates:
        has_node = not known_ids.isdisjoint(table.head[index])
        if has_id_name(table.head[index]) and (index == start or not has_node):
            return Schema(table.head[index], table[index + 1 :])
        if has_node:
            break
    row, body = table.head[start], table[start + 1 :]
    if row[0] in known_ids or is_number(row[0]) or row in body.head:
        comment = table.comment_cells
        is_header_in_comment = len(comment) >= table.width > 1 and has_id_name(comment[:1])
        return Schema(comment if is_header_in_comment else [], table[start:])
    note = f"Read {format_quoted_list(row)} as the header of {table.file.name}."
    return Schema(row, body, [note])


def _split_table(table: Table, index: int, *, has_header: bool) -> Schema:
    """Return the schema of `table` from row `index`, above which all rows are a title."""
    body = table[index + 1 :] if has_header else table[index:]
    if not len(body):
        raise table.file.make_error("it has a header but no links.")
    line_number = table.line_numbers[index]
    notes = [f"Skipped the text above line {line_number} as a title."] if index else []
    return Schema(_get_names(table, index) if has_header else [], body, notes)


def _get_names(table: Table, index: int) -> list[str]:
    """Return row `index`, after a blank name if it omits one for the row labels, as R does."""
    row, body = table.get_row(index), table[index + 1 : index + 51]
    if not row[0] or not len(body) or body.widths.max() != len(row) + 1:
        return row
    labels = body.get_column(0).to_pylist()
    has_row_labels = (
        labels == [str(number + 1) for number in range(len(labels))]
        or normalize_matrix_label(row[0]) == normalize_matrix_label(labels[0])
        or (not any(map(is_number, labels)) and is_numeric_grid(body, 1))
    )
    return ["", *row] if has_row_labels else row


def _is_title(table: Table, index: int) -> bool:
    """Return whether row `index` is free text, and neither a header nor a link."""
    row = table.head[index]
    # With spaces for separators, a title has as many cells as it has words.
    is_sentence = table.separator == " " and len(row) > table.width and not is_number(row[-1])
    is_text = sum(map(bool, row)) < 2 or (is_sentence and not find_named_endpoints(row))
    return is_text and not _has_any_node(table[index + 1 :], row[:2])


def _is_certain_header(table: Table, index: int, start: int, options: ReadOptions) -> bool:
    """Return whether row `index` names the columns. `start` is the first row that is no title."""
    row, body = table.head[index], table[index + 1 :]
    names = {normalize_column_name(name) for name in map(str, options.columns or ())}
    names -= {name for name in names if name.isdecimal()}
    if names and names <= set(map(normalize_column_name, row)):
        return True
    if endpoints := find_named_endpoints(row):
        # In its own column, a name may only be a repeat of the header, as in concatenated files.
        is_node = [
            _has_any_node(body, [row[own]], [other]) for own, other in permutations(endpoints)
        ]
        if index <= start and all(is_node) and len(row) == 2 and not options.header:
            raise ask_about_header(table, index, "a header or a link, since both are nodes below")
        is_below_link = index > start and _has_any_node(table[index:], table.head[index - 1][:2])
        return index <= start or not (any(is_node) or is_below_link)
    if not start <= index <= start + 1:
        return False
    if has_matching_labels(_get_names(table, index), body):
        return True
    if index > start and _has_any_node(table[index:], table.head[start][:2]):
        return False
    # node1,node2 is the header of a list of people, but a link in a list that has a node3.
    columns, stem = find_affixed_pair(row) or find_numbered_columns(row)
    if len(stem) < 2:
        return False
    cells = (cell for other in table.head if other is not row for cell in other[: columns[1] + 1])
    return not any(normalize_column_name(cell).startswith(stem) for cell in cells)


def _is_label_row(row: list[str], body: Table) -> bool:
    """Return whether `row` labels the columns of a matrix or of a data frame."""
    if has_default_labels(row) and is_square_grid(body, 0, len(row)):
        return True
    is_text_above_numbers = (
        len(body) > 1
        and not any(map(is_number, row[1:]))
        and all(len(other) > 1 and is_number(other[1]) for other in body.head)
    )
    has_numbered_labels = get_stem(row[0]) in HEADER_WORDS and all(map(is_number, row[1:]))
    has_corner = not row[0] or has_numbered_labels or is_text_above_numbers
    return len(row) > 2 and has_corner and not _has_any_node(body, row[:1])


def _is_pandas_header_above_ids_from_one(row: list[str], body: Table) -> bool:
    """Return whether `row` is "0,1" above links that lack node 0, and are no path from node 1."""
    if row != ["0", "1"] or body.separator != "," or _has_any_node(body, ["0"]):
        return False
    return sum(compare_cells(body.get_column(column), "1").sum() for column in (0, 1)) > 1


def _is_count_row(row: list[str], body: Table) -> bool:
    """Return whether `row` can be the node count and the link count of `body`."""
    if len(body) < 3 or row[1:] != [str(len(body))] or not re.fullmatch("[0-9]{1,7}", row[0]):
        return False
    return int(row[0]) >= len(pa.concat_arrays([body.get_column(0), body.get_column(1)]).unique())


def _is_lone_row_header(table: Table, index: int) -> bool:
    """Return whether row `index`, whose first two cells are no nodes below, is the header."""
    row, body = table.head[index], table[index + 1 :]
    if is_number(row[0]):  # the labels of pandas
        if len(body) > 2 and is_number(body.head[0][0]):
            raise ask_about_header(table, index, "a link, or the header that pandas writes")
        return not is_number(body.head[0][0])
    is_numeric = [
        all(is_number(other[column]) for other in body.head if other[column:][:1] not in ([], [""]))
        for column in range(min(len(row), body.width, 20))
    ]
    is_above_numbers = any(is_numeric) if len(row) > 2 else all(is_numeric) and len(body) > 1
    stems = [get_stem(cell) for cell in row if cell[:1].isalpha()]
    if is_above_numbers or HEADER_WORDS & set(stems[:2]) or LINK_COLUMN_WORDS & set(stems):
        return True
    body_forms = {_compute_cell_form(cell) for other in body.head for cell in other[:2]}
    is_similar = [_compute_cell_form(cell) in body_forms for cell in row[:2]]
    is_code = all(re.search(r"[\d@]", cell) for cell in row[:2])
    if len(body) < 2 or (all(is_similar) and is_code):
        return False
    if any(is_similar):
        raise ask_about_header(table, index, "a header or a link, as no other row has these names")
    return True


def _compute_cell_form(cell: str) -> tuple[bool, ...]:
    """Return flags that tell kinds of names apart: one character, capitals, digits and marks."""
    has_digit = any(map(str.isdigit, cell))
    return len(cell) == 1, cell[:1].isupper(), has_digit, *(mark in cell for mark in "@.,:")


def _has_any_node(rows: Table, texts: Sequence[str], columns: Sequence[int] = (0, 1)) -> bool:
    """Return whether one of `texts` that is not blank occurs in `columns` of `rows`."""
    # Nodes of the first rows nearly always recur early, which saves a pass over a long file.
    return any(
        compare_cells(sample.get_column(column), text).any()
        for sample in (rows[:1000], rows)
        for column in columns
        for text in filter(None, texts)
    )
