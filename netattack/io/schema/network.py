"""Inferring the schema of a table that holds a network: its shape, and each column's role."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...core.errors import MAX_LINKS
from ..options import ReadOptions, Shape
from ..table import TOTAL_LABELS, Table, is_number, normalize_column_name, parse_numeric_cells
from . import Role, Schema
from .grid import (
    MAX_LINK_WIDTH,
    has_matching_labels,
    is_binary_grid,
    is_numeric_grid,
    is_square_grid,
)
from .header import find_network_header
from .link_columns import infer_link_columns
from .nominations import (
    assign_nomination_roles,
    find_list_columns,
    has_unique_ids,
    is_nomination_table,
)
from .questions import ask_about_lists, ask_about_matrix
from .vocabulary import find_affixed_pair, find_named_endpoints

LINK_SHAPES = Shape.LINKS, Shape.TWO_MODE_LINKS


def infer_network_schema(table: Table, options: ReadOptions) -> Schema:
    """Return the schema of `table`, inferring what `options` leave as None."""
    shape = options.shape and Shape(options.shape)
    is_link_list = shape in LINK_SHAPES or options.columns or options.weight is not None
    if is_link_list and shape and shape not in LINK_SHAPES:
        raise table.file.make_error(f"columns and weight are for links, not for the shape {shape}.")
    if not (shape or is_link_list or options.header):
        if _is_transposed(table):
            shape = Shape.TRANSPOSED
        elif _is_adjacency_list(rows := table.drop_networkx_command()):
            return assign_nomination_roles(Schema([], rows))
    if shape is Shape.TRANSPOSED:
        return Schema([], table, shape=shape)

    schema = find_network_header(table, options)
    if not (shape or is_link_list):
        shape = _infer_shape(schema)
    if shape is Shape.NOMINATIONS:
        return assign_nomination_roles(schema)
    if shape is Shape.MATRIX or shape is Shape.TWO_MODE_MATRIX:
        return _assign_matrix_roles(replace(schema, shape=shape))
    return infer_link_columns(schema, options)


def _infer_shape(schema: Schema) -> Shape:
    """Return the shape of a table whose header is known. Either kind of link list is `LINKS`."""
    names, body = schema.names, schema.body.drop_total_row([])
    if has_matching_labels(names, body):
        return Shape.MATRIX
    if find_list_columns(schema):
        raise ask_about_lists(body)
    if find_named_endpoints(names):
        return Shape.LINKS
    start_column = int(_has_row_labels(schema))
    size = len(names or body.get_row(0)) - start_column
    has_both_labels = bool(names and start_column)
    is_binary = size >= (2 if has_both_labels else 3) and is_binary_grid(body, start_column)
    is_square = is_square_grid(body, start_column, size)
    _, stem = find_affixed_pair(names) or (None, "")
    if stem in ("node", "vertex"):
        return Shape.LINKS
    if not is_binary and is_nomination_table(schema, is_square=is_square):
        return Shape.NOMINATIONS
    if stem and not (has_both_labels and is_binary):
        return Shape.LINKS
    if is_square and not has_both_labels:
        return Shape.MATRIX
    if is_binary and has_both_labels and not names[0] and len(body) != size:
        return Shape.TWO_MODE_MATRIX
    is_labeled_grid = has_both_labels and size >= 3 and is_numeric_grid(body, 1)
    is_indexed_links = is_number(body.head[0][0]) and size <= MAX_LINK_WIDTH and not is_square
    if (is_binary and len(body) >= 2) or (is_labeled_grid and not is_indexed_links):
        raise ask_about_matrix(body, size, is_binary=is_binary)
    return Shape.LINKS


def _is_transposed(table: Table) -> bool:
    """Return whether `table` is two rows of numbers, like PyG's `edge_index`."""
    if len(table) != 2 or not table.widths[0] == table.widths[1] > 2:
        return False
    sources, targets = table.head
    pairs = set(zip(sources, targets, strict=True))
    is_symmetric = all((target, source) in pairs for source, target in pairs)
    # Two short rows are more often two weighted links, unless each pair occurs in both directions.
    is_long = len(sources) > MAX_LINK_WIDTH
    return (is_long or is_symmetric) and all(map(is_number, sources + targets))


def _is_adjacency_list(table: Table) -> bool:
    """Return whether each node begins exactly one row, and none lists itself."""
    if len(table) < 4 or table.widths.max() < 3 or not has_unique_ids(table, 0):
        return False
    if any(len(set(row)) < len(row) or not all(row) for row in table.head):
        return False
    if table.widths.sum() > 2 * MAX_LINKS + len(table):
        return False
    third_column = table[table.widths > 2].get_column(2)
    has_link_widths = table.widths.min() > 1 and table.widths.max() == 3
    if has_link_widths and 2 * len(third_column.unique()) <= len(third_column):
        return False  # a third column of a few repeated values holds weights
    cells = table.cells.take(table.find_filled_cells()[0])
    return pc.all(pc.is_in(cells, table.get_column(0))).as_py()


def _has_row_labels(schema: Schema) -> bool:
    """Return whether the first column of a matrix holds labels, and not entries."""
    labels = [row[0] for row in schema.body.head]
    if schema.names[:1] == [""] or not any(map(is_number, labels)):
        return True
    is_unique = len(set(labels)) == len(labels) > 2
    return bool(schema.names) and is_unique and is_binary_grid(schema.body, 1)


def _assign_matrix_roles(schema: Schema) -> Schema:
    """Return `schema` with the roles of a matrix, and without a row or column of totals."""
    names, body = schema.names, schema.body
    start_column = int(has_matching_labels(names, body) or _has_row_labels(schema))
    stop_column = len(names) or max(len(body.get_row(0)), int(body.lengths.min()))
    if names and normalize_column_name(names[-1]) in TOTAL_LABELS and _has_sum_column(schema):
        stop_column -= 1
        body = replace(body, widths=np.minimum(body.widths, stop_column))
        schema.notes.append("Skipped the last column as totals.")
    is_total_a_node = schema.shape is Shape.MATRIX and len(body) == stop_column - start_column
    if (
        normalize_column_name(body.get_row(len(body) - 1)[0]) in TOTAL_LABELS
        and not is_total_a_node
    ):
        body = body[:-1]
        schema.notes.append("Skipped the last row as totals.")
    roles = {0: Role.NODE} | dict.fromkeys(range(start_column, stop_column), Role.ENTRY)
    return replace(schema, body=body, roles=roles)


def _has_sum_column(schema: Schema) -> bool:
    """Return whether the last column is the sum of the others, and so not a node named Total."""
    rows = (parse_numeric_cells(pa.array(row[1:], pa.string())) for row in schema.body.head[:-1])
    return all(
        len(row) == schema.width - 1 and np.isclose(np.nansum(row[:-1]), row[-1], 0.01)
        for row in rows
    )
