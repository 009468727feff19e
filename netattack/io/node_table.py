"""Joining a node table, such as Gephi exports, to the nodes of a `ParsedGraph`."""

from collections import Counter
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import scipy.sparse as sp

from ..core.errors import MAX_NODES
from ..core.formatting import pluralize
from .csv_export import unescape_formula
from .csv_tokenizer import MAX_TABLE_CELLS, read_table
from .files import InputFile
from .normalization import match_node_ids, strip_thousands_separators
from .options import ReadOptions
from .parsed_graph import (
    Column,
    ParsedGraph,
    add_features,
    format_quoted_list,
    select_common_attributes,
)
from .schema import Role, Schema
from .schema.nodes import (
    VECTOR_SEPARATOR_PATTERN,
    find_name_columns,
    infer_node_schema,
    is_split_column,
)
from .schema.vocabulary import ID_NAMES
from .table import (
    BLOCK_CELLS,
    MAX_COLUMNS,
    Table,
    compare_cells,
    normalize_column_name,
    parse_numeric_cells,
)


class NodeTableMatch(NamedTuple):
    """How the ids of a node table compare with those of a network."""

    matched_count: int  # of the ids in both
    table_count: int  # of the ids in the table
    network_count: int  # of the ids in the network

    @property
    def is_fitting(self) -> bool:
        """Whether nine tenths of the table's ids are in the network, and the reverse."""
        return self.matched_count >= 0.9 * max(self.table_count, self.network_count)


def measure_match(graph: ParsedGraph, file: InputFile, options: ReadOptions) -> NodeTableMatch:
    """Return how the ids of the node table `file` compare with those of `graph`."""
    known_ids = set(graph.ids)
    schema = _read_schema(file, known_ids, options)
    table_ids = set(_get_row_ids(schema, known_ids))
    return NodeTableMatch(len(table_ids & known_ids), len(table_ids), len(known_ids))


def join_node_table(graph: ParsedGraph, file: InputFile, options: ReadOptions) -> None:
    """Add the columns of `file` to `graph` as attributes, and its new ids as isolated nodes."""
    known_ids = set(graph.ids)
    schema = _read_schema(file, known_ids, options)
    body = schema.body
    graph.notes += schema.notes
    body.raise_for_rows(body.widths > schema.width, "has more cells than the header has.")
    table_ids = _get_row_ids(schema, known_ids)
    if known_ids.isdisjoint(table_ids):
        examples = format_quoted_list(list(graph.ids[:3]))
        raise file.make_error(f"no column has the nodes of {graph.file_name}, such as {examples}.")
    id_column_name = ""
    for id_column in schema.get_columns(Role.NODE):
        body.raise_for_rows(compare_cells(body.get_column(id_column), ""), "has no id.")
        id_column_name = schema.get_column_name(id_column)
    if schema.first_id is not None:
        graph.notes.append(f"Read the rows of {file.name} as the nodes from {schema.first_id}.")

    row_indices = _merge_node_ids(graph, file, table_ids, known_ids)
    columns = _select_attribute_columns(graph, schema)
    for name, index in columns.items():
        cells = body.get_column(index)
        if normalize_column_name(name) not in ID_NAMES:
            cells = strip_thousands_separators(cells, body.separator, name, graph.notes)
        graph.attributes[name] = convert_cells_to_column(cells.take(row_indices))
    graph.free_text_columns = [*graph.free_text_columns, *columns]
    graph.name_columns = find_name_columns(list(columns), id_column_name, graph.ids[0])
    _add_feature_matrix(graph, schema, row_indices)


def _read_schema(file: InputFile, known_ids: set[str], options: ReadOptions) -> Schema:
    table = read_table(file)
    if is_split_column(table, known_ids):
        table = read_table(file, "\t")
    file.check_limit(int(table.widths.max()), MAX_COLUMNS, "columns")
    return infer_node_schema(table, known_ids, options)


def _get_row_ids(schema: Schema, known_ids: set[str]) -> list[str]:
    """Return the node of each row, spelled as in `known_ids`."""
    if schema.first_id is not None:
        return [str(schema.first_id + index) for index in range(len(schema.body))]
    cells = schema.body.get_column(*schema.get_columns(Role.NODE)).to_pylist()
    return match_node_ids([unescape_formula(cell) for cell in cells], known_ids)


def convert_cells_to_column(cells: pa.Array) -> Column:
    """Return the unescaped text of each cell, or None where it is blank or null."""
    return [unescape_formula(text) if text else None for text in cells.to_pylist()]


def _merge_node_ids(
    graph: ParsedGraph, file: InputFile, table_ids: list[str], known_ids: set[str]
) -> pa.Array:
    """Append the `table_ids` that are not in `known_ids` to `graph`.

    Returns, for each node of `graph`, the index of its first row in the table, or null.
    """
    row_by_id: dict[str, int] = {}
    for row_index, node_id in enumerate(table_ids):
        row_by_id.setdefault(node_id, row_index)
    if duplicate_count := len(table_ids) - len(row_by_id):
        graph.notes.append(
            f"Ignored {pluralize(duplicate_count, 'row')} of {file.name} for nodes listed earlier: "
            "a node with several classes keeps the first."
        )
    if missing_ids := [node_id for node_id in graph.ids if node_id not in row_by_id]:
        graph.notes.append(
            f"{file.name} lacks {pluralize(len(missing_ids), 'node')}: "
            f"{format_quoted_list(missing_ids)}."
        )
    new_ids = [node_id for node_id in row_by_id if node_id not in known_ids]
    if new_ids:
        graph.notes.append(
            f"Added {pluralize(len(new_ids), 'node')} without links: {format_quoted_list(new_ids)}."
        )
    file.check_limit(len(known_ids) + len(new_ids), MAX_NODES, "nodes")
    if new_ids and graph.features is not None:
        raise file.make_error(
            f"it lists nodes that {graph.file_name} has no features for: "
            f"{format_quoted_list(new_ids)}."
        )
    graph.ids = [*graph.ids, *new_ids]
    graph.attributes = {
        name: [*column, *[None] * len(new_ids)] for name, column in graph.attributes.items()
    }
    return pa.array([row_by_id.get(node_id) for node_id in graph.ids], pa.int64())


def _select_attribute_columns(graph: ParsedGraph, schema: Schema) -> dict[str, int]:
    """Return the index of each non-empty `Role.ATTRIBUTE` column, under a unique name."""
    names = {index: schema.get_column_name(index) for index in schema.get_columns(Role.ATTRIBUTE)}
    if not names:
        return {}
    _, filled_cell_columns = schema.body.find_filled_cells()
    filled_counts = np.bincount(filled_cell_columns, minlength=schema.width)
    name_counts = Counter(schema.names)
    columns = {
        f"{name} (column {index + 1})" if name_counts[name] > 1 else name: index
        for index, name in names.items()
        if filled_counts[index]
    }
    value_counts = {name: filled_counts[index] for name, index in columns.items()}
    node_count = max(len(graph.ids), len(schema.body))
    kept_names = select_common_attributes(value_counts, node_count, graph.notes)
    return {name: columns[name] for name in kept_names}


def _add_feature_matrix(graph: ParsedGraph, schema: Schema, row_indices: pa.Array) -> None:
    """Set the features of `graph` to any array or vectors in the table; 0 for a node it lacks."""
    body = schema.body
    vector_columns = schema.get_columns(Role.VECTOR)
    if not vector_columns and not schema.get_columns(Role.ENTRY):
        return
    if graph.features is not None:
        graph.notes.append(f"Ignored the features in {body.file.name}: the network has its own.")
        return
    if vector_columns:
        matrix = sp.hstack([_parse_vectors(body, column) for column in vector_columns], "csr")
        names = [schema.get_column_name(column) for column in vector_columns]
        graph.notes.append(f"Took the node features from {format_quoted_list(names)}.")
    else:
        body.raise_for_rows(body.widths != schema.width, f"is not {schema.width:,} features.")
        blocks = []
        for rows, values in body.iterate_numeric_blocks(0, schema.width):
            rows.raise_for_rows(
                ~np.isfinite(values).all(axis=1), "has a feature that is not a number."
            )
            blocks.append(sp.csr_array(values))
        matrix = sp.vstack(blocks, "csr")
    matrix.resize(len(body) + 1, matrix.shape[1])  # a row of zeros
    add_features(body.file, graph, matrix[row_indices.fill_null(len(body)).to_numpy()])


def _parse_vectors(body: Table, column: int) -> sp.csr_array:
    """Return a row for each list of numbers in `column`. A blank cell gives zeros."""
    cells = pc.utf8_trim(body.get_column(column), "[] ")
    is_filled = ~compare_cells(cells, "")
    lengths = pc.count_substring_regex(cells, VECTOR_SEPARATOR_PATTERN).to_numpy() + 1
    length = int(lengths[is_filled.argmax()])
    body.raise_for_rows(is_filled & (lengths != length), f"does not have {length:,} features.")
    body.file.check_limit(len(body) * length, MAX_TABLE_CELLS, "feature values")
    blocks = []
    rows_per_block = max(1, BLOCK_CELLS // length)
    for start in range(0, len(body), rows_per_block):
        block = slice(start, start + rows_per_block)
        texts = pc.split_pattern_regex(
            cells[block].filter(is_filled[block]), VECTOR_SEPARATOR_PATTERN
        )
        values = np.zeros((len(is_filled[block]), length), np.float32)
        values[is_filled[block]] = parse_numeric_cells(texts.flatten()).reshape(-1, length)
        body[block].raise_for_rows(
            ~np.isfinite(values).all(axis=1), "has a feature that is not a number."
        )
        blocks.append(sp.csr_array(values))
    return sp.csr_array(sp.vstack(blocks))
