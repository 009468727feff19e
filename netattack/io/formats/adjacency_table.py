"""Parsing a matrix in delimited text, with or without row and column labels."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import scipy.sparse as sp

from ...core.errors import MAX_LINKS, MAX_NODES
from ...core.formatting import pluralize
from ..csv_export import unescape_formula
from ..options import Shape
from ..parsed_graph import ParsedGraph, build_graph_from_matrix, check_square, format_quoted_list
from ..schema import Role, Schema
from ..table import MATRIX_MARKS, MISSING_NUMBER_PATTERN, match_cells, normalize_matrix_label


def read_matrix(schema: Schema) -> ParsedGraph:
    """Return the graph of a matrix whose rows and columns are the same nodes."""
    body = schema.body
    check_square(body.file, (len(body), len(schema.get_columns(Role.ENTRY))))
    matrix = _parse_entries(schema)
    row_labels, column_labels = _get_labels(schema)
    if row_labels and column_labels and row_labels != column_labels:
        if sorted(row_labels) == sorted(column_labels):
            # Permute the columns into the order of the rows.
            matrix = matrix[:, np.argsort(column_labels)[np.argsort(np.argsort(row_labels))]]
        else:
            row_keys, column_keys = (
                np.array([normalize_matrix_label(label) for label in labels])
                for labels in (row_labels, column_labels)
            )
            if np.isin(row_keys, column_keys).any():  # else the columns are named like V1 and V2
                cause = "begins with another name than its column of the matrix has."
                body.raise_for_rows(row_keys != column_keys, cause)
    graph = build_graph_from_matrix(body.file, matrix, row_labels or column_labels or None)
    return replace(graph, notes=[*schema.notes, "Read the table as an adjacency matrix."])


def read_two_mode_matrix(schema: Schema) -> ParsedGraph:
    """Return the graph with a node for each row, followed by a node for each column."""
    matrix = _parse_entries(schema).tocoo()
    row_count, column_count = matrix.shape
    schema.body.file.check_limit(row_count + column_count, MAX_NODES, "nodes")
    schema.body.file.check_limit(matrix.nnz, MAX_LINKS, "links")
    row_labels, column_labels = _get_labels(schema)
    row_labels = row_labels or [f"row {index}" for index in range(row_count)]
    column_labels = column_labels or [f"column {index}" for index in range(column_count)]
    if not set(row_labels).isdisjoint(column_labels):
        row_labels = [f"row {label}" for label in row_labels]
        column_labels = [f"column {label}" for label in column_labels]
    return ParsedGraph(
        [*row_labels, *column_labels],
        np.column_stack([matrix.row, matrix.col + row_count]),
        is_weighted=bool((matrix.data != 1).any()),
        is_two_mode=True,
        is_negative=matrix.data < 0,
        notes=[
            *schema.notes,
            "Read the table as a two-mode matrix: each row and column is a node.",
        ],
    )


def _get_labels(schema: Schema) -> tuple[list[str], list[str]]:
    """Return the labels of the rows and of the columns; an empty list for an axis without any."""
    row_labels = schema.body.get_column(0).to_pylist() if schema.roles[0] is Role.NODE else []
    column_labels = schema.names and [
        schema.names[index] for index in schema.get_columns(Role.ENTRY)
    ]
    return list(map(unescape_formula, row_labels)), list(map(unescape_formula, column_labels))


def _parse_entries(schema: Schema) -> sp.csr_array:
    """Return the matrix in the `Role.ENTRY` columns. A missing entry is 0, with a note."""
    body, columns = schema.body, schema.get_columns(Role.ENTRY)
    if not columns or not len(body):
        raise body.file.make_error("the matrix has no entries.")
    start_column, stop_column, size = columns[0], columns[-1] + 1, len(columns)
    body.raise_for_rows(body.widths > stop_column, f"has more than the matrix's {size:,} entries.")
    body.raise_for_rows(
        body.lengths < stop_column, f"has fewer than the matrix's {size:,} entries."
    )
    blocks: list[sp.csr_array] = []
    start_row = missing_count = 0
    for rows, values in body.iterate_numeric_blocks(start_column, stop_column):
        is_text = np.isnan(values)
        if schema.shape is Shape.MATRIX:
            np.fill_diagonal(is_text[:, start_row:], False)  # the diagonal may hold any mark
        row_indices, offsets = is_text.nonzero()
        texts = body.cells.take(rows.starts[row_indices] + start_column + offsets)
        is_missing = match_cells(texts, MISSING_NUMBER_PATTERN)
        mark_indices = pc.index_in(pc.utf8_lower(texts), pa.array(MATRIX_MARKS))
        marks = pa.array(MATRIX_MARKS.values()).take(mark_indices).to_numpy(zero_copy_only=False)
        values[row_indices, offsets] = marks
        is_invalid = np.isnan(marks) & ~is_missing
        if is_invalid.any():
            index = int(is_invalid.argmax())
            cause = f"{format_quoted_list([texts[index].as_py()])} in the matrix is not a number."
            raise body.file.make_error(cause, int(rows.line_numbers[row_indices[index]]))
        missing_count += int(is_missing.sum())
        blocks.append(sp.csr_array(np.nan_to_num(values)))
        start_row += len(rows)
    if missing_count:
        schema.notes.append(f"Read {pluralize(missing_count, 'missing value')} as no link.")
    return sp.csr_array(sp.vstack(blocks))
