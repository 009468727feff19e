"""Parsing a row for each node and its neighbors: adjacency lists, nominations and SIF."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...core.errors import MAX_LINKS
from ..csv_tokenizer import read_table
from ..files import InputFile
from ..node_table import convert_cells_to_column
from ..normalization import MISSING_VALUE_MARKERS, encode_node_ids
from ..options import ReadOptions
from ..parsed_graph import ParsedGraph, format_quoted_list
from ..schema import Role, Schema
from ..schema.link_columns import MAX_ATTRIBUTE_COLUMNS
from ..schema.nominations import LIST_SEPARATOR_PATTERN
from ..table import Table, compare_cells, match_cells


def read_graph(file: InputFile, options: ReadOptions) -> ParsedGraph:
    if file.suffix != ".sif":
        return read_neighbor_rows(read_table(file).drop_networkx_command())
    # In Cytoscape's SIF, the second column is the type of the row's links.
    table = read_table(file, "\t" if "\t" in file.text else " ")
    table.raise_for_rows(table.widths == 2, "needs a node, a kind of link and another node.")
    graph = read_neighbor_rows(table, skipped_column_count=1)
    if len(table[table.widths > 1].get_column(1).unique()) > 1:
        graph.notes.append("Merged the kinds of link.")
    return graph


def read_neighbor_rows(table: Table, skipped_column_count: int = 0) -> ParsedGraph:
    """Return the graph from rows of a node, `skipped_column_count` cells, and its neighbors."""
    table.raise_for_rows(compare_cells(table.get_column(0), ""), "does not begin with a node.")
    has_link_data = match_cells(table.get_column(1), r"^\{")
    table.raise_for_rows(has_link_data, "is not a node and its neighbours.")
    neighbor_count = int((table.widths - 1 - skipped_column_count).sum())
    table.file.check_limit(neighbor_count // 2, MAX_LINKS, "or more links")
    cell_indices, columns = table.find_filled_cells()
    is_node = (columns == 0) | (columns > skipped_column_count)
    cells = table.cells.take(cell_indices[is_node])
    is_source = columns[is_node] == 0
    if match_cells(table.get_column(0), ".:$").all():  # rows such as "1: 2 3"
        cells = pc.if_else(is_source, pc.utf8_slice_codeunits(cells, 0, -1), cells)
    notes: list[str] = []
    ids, nodes = encode_node_ids(table, cells, notes)
    sources = nodes[is_source][is_source.cumsum() - 1]
    return ParsedGraph(ids, np.column_stack([sources, nodes])[~is_source], notes=notes)


def read_nominations(schema: Schema) -> ParsedGraph:
    """Return the graph of rows that hold a node, those it names, and any attributes."""
    note = "Read each row as a node and its neighbours."
    if not schema.names:
        graph = read_neighbor_rows(schema.body)
        graph.notes += [*schema.notes, note]
        return graph
    notes = [*schema.notes, note]
    body = schema.body.drop_header_underline().drop_total_row(notes)
    body.raise_for_rows(body.widths > schema.width, "has more cells than the header.")
    [node_column] = schema.get_columns(Role.NODE)
    sources = body.get_column(node_column)
    body.raise_for_rows(compare_cells(sources, ""), f"has no node in column {node_column + 1}.")
    cell_indices, columns = body.find_filled_cells()
    cell_indices = cell_indices[np.isin(columns, schema.get_columns(Role.NOMINEE))]
    cells = body.cells.take(cell_indices)
    row_indices = body.starts.searchsorted(cell_indices, "right") - 1
    if schema.has_lists:
        lists = pc.split_pattern_regex(cells, LIST_SEPARATOR_PATTERN)
        cells, row_indices = lists.flatten(), row_indices[lists.value_parent_indices().to_numpy()]
    # A survey marks an unused nomination by NA or 0.
    markers = pa.array(["", "0", *MISSING_VALUE_MARKERS])
    is_unused = pc.and_not(pc.is_in(cells, markers), pc.is_in(cells, sources))
    if unused_markers := list(filter(None, cells.filter(is_unused).unique().to_pylist())):
        notes.append(f"Read {format_quoted_list(unused_markers)} as no nomination.")
    is_nominee = ~is_unused.to_numpy(zero_copy_only=False)
    body.file.check_limit(int(is_nominee.sum()), MAX_LINKS, "links")

    ids, nodes = encode_node_ids(body, pa.concat_arrays([sources, cells.filter(is_nominee)]), notes)
    row_nodes, nominees = nodes[: len(body)], nodes[len(body) :]
    row_indices = row_indices[is_nominee]
    graph = ParsedGraph(
        ids, np.column_stack([row_nodes[row_indices], nominees]), is_directed=True, notes=notes
    )
    _, first_rows = np.unique(row_nodes, return_index=True)  # the nodes with a row come first
    if absent_ids := ids[len(first_rows) :]:
        notes.append(f"Added {format_quoted_list(absent_ids)}, named by others but without a row.")
    for column in schema.get_columns(Role.ATTRIBUTE)[:MAX_ATTRIBUTE_COLUMNS]:
        values = convert_cells_to_column(body.get_column(column).take(first_rows))
        graph.attributes[schema.get_column_name(column)] = [*values, *[None] * len(absent_ids)]
    graph.free_text_columns = list(graph.attributes)
    return graph
