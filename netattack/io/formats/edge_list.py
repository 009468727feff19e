"""Parsing a row for each link: CSV, TSV or text, as Gephi, SNAP, KONECT and networkx write it."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...core.errors import MAX_LINKS, MAX_NODES
from ...core.formatting import pluralize
from ..node_table import convert_cells_to_column
from ..normalization import encode_node_ids
from ..options import Reading, Shape, make_question
from ..parsed_graph import NEGATIVE_PATTERN, ParsedGraph, describe_ignored_parts, format_quoted_list
from ..schema import Role, Schema
from ..schema.grid import MAX_LINK_WIDTH
from ..schema.link_columns import MAX_ATTRIBUTE_COLUMNS, ONE_PATTERN, has_common_nodes
from ..table import NUMBER_PATTERN, Table, compare_cells, match_cells, normalize_column_name

QUOTES_HINT = "Put a name that holds the separator in double quotes."


def read_edge_list(schema: Schema, *, check_widths: bool) -> ParsedGraph:
    """Return the graph with a link for each row. `check_widths` refuses unexplained cells."""
    notes = schema.notes
    body = _drop_repeated_headers(schema)
    attribute_columns = schema.attribute_pairs
    # `save` writes position columns. In its files every cell is literal, and a row without a
    # target is an isolated node.
    is_from_save = "position" in attribute_columns
    if not is_from_save:
        if schema.names:
            body = body.drop_header_underline()
        body = body.drop_total_row(notes)
    endpoint_columns = schema.get_columns(Role.SOURCE) + schema.get_columns(Role.TARGET)
    sources, targets = map(body.get_column, endpoint_columns)
    body.file.check_limit(len(body), MAX_LINKS, "links")
    if check_widths:
        _check_widths(body, schema.names)
    has_source = ~compare_cells(sources, "")
    has_target = ~compare_cells(targets, "")
    body.raise_for_rows(
        ~has_source if is_from_save else ~(has_source & has_target),
        "is not a link: it needs two nodes, separated as in the other rows.",
    )

    # Interleave the sources and targets, so that nodes are numbered in order of first appearance.
    order = np.arange(2 * len(body)).reshape(2, -1).T[np.column_stack([has_source, has_target])]
    endpoints = pa.concat_arrays([sources, targets]).take(order)
    ids, nodes = encode_node_ids(body, endpoints, notes, normalize=not is_from_save)
    if schema.shape is Shape.TWO_MODE_LINKS:
        side_names = [
            schema.names[column] for column in endpoint_columns if column < len(schema.names)
        ]
        ids, nodes = _separate_sides(body, ids, nodes, order >= len(body), side_names, notes)
    graph = ParsedGraph(ids, nodes[has_target[order % len(body)]].reshape(-1, 2), notes=notes)
    graph.is_two_mode = schema.shape is Shape.TWO_MODE_LINKS
    for name, columns in attribute_columns.items():
        cells = pa.concat_arrays([body.get_column(column) for column in columns]).take(order)
        cell_indices = _find_first_filled_cells(cells, nodes, name, notes)
        graph.attributes[name] = convert_cells_to_column(cells.take(cell_indices))
    graph.free_text_columns = () if is_from_save else list(attribute_columns)
    _restore_node_order(graph)
    _apply_weights(graph, body[has_target], schema)
    _describe_other_columns(graph, body, schema)
    return graph


def read_transposed(schema: Schema) -> ParsedGraph:
    """Return the graph of two rows with a link in each column, like PyG's `edge_index`."""
    body = schema.body
    if len(body) != 2 or body.widths[0] != body.widths[1]:
        raise body.file.make_error("a transposed edge list is two rows of equal length.")
    endpoints = body.cells.take((np.arange(body.widths[0])[:, None] + body.starts).ravel())
    if compare_cells(endpoints, "").any():
        raise body.file.make_error("a link of this transposed edge list lacks a node.")
    notes = ["Read the two rows as a transposed edge list, with a link in each column."]
    ids, nodes = encode_node_ids(body, endpoints, notes)
    return ParsedGraph(ids, nodes.reshape(-1, 2), notes=notes)


def _separate_sides(
    body: Table,
    ids: list[str],
    nodes: np.ndarray,
    is_target: np.ndarray,
    side_names: list[str],
    notes: list[str],
) -> tuple[list[str], np.ndarray]:
    """Return `ids` and `nodes` with a node for each side that an id is on, named after the side.

    A table with a header keeps its ids if no id is on both sides.
    """
    encoded = pa.array(2 * nodes.astype(np.int64) + is_target).dictionary_encode()
    if side_names and len(encoded.dictionary) == len(ids):
        return ids, nodes
    body.file.check_limit(len(encoded.dictionary), MAX_NODES, "nodes")
    left, right = side_names if len(set(side_names) - {""}) == 2 else ("left", "right")
    notes.append(f"Named the two sides of this bipartite network {left} and {right}.")
    keys = encoded.dictionary.to_pylist()
    side_ids = [f"{right if key % 2 else left} {ids[key // 2]}" for key in keys]
    return side_ids, encoded.indices.to_numpy()


def _drop_repeated_headers(schema: Schema) -> Table:
    """Return `schema.body` without the copies of the header that concatenated files have."""
    is_header = schema.body.widths == len(schema.names)
    for index, name in enumerate(schema.names[:MAX_ATTRIBUTE_COLUMNS]):
        if is_header.any():
            is_header &= compare_cells(schema.body.get_column(index), name)
    if is_header.all():
        raise schema.body.file.make_error("it has a header but no links.")
    if is_header.any():
        schema.notes.append(f"Skipped {pluralize(is_header.sum(), 'repeated header')}.")
    return schema.body[~is_header]


def _check_widths(body: Table, names: list[str]) -> None:
    """Raise for a row whose extra cells suggest an unquoted name or a list of neighbors."""
    if names:
        is_too_wide = body.widths > len(names)
        body.raise_for_rows(is_too_wide, f"has more cells than the header. {QUOTES_HINT}")
    elif body.widths.max() > 2:
        third_column = body.get_column(2)
        is_annotation = match_cells(third_column, "^[{#%]")  # a comment, or networkx's link data
        is_text = ~is_annotation & ~match_cells(third_column, f"{NUMBER_PATTERN}|^$")
        widths = np.where(is_annotation, 2, body.widths)
        # Text in every row may be a link type, such as "friend", unless it names a node.
        has_node_name = pc.any(pc.is_in(third_column.filter(is_text), body.get_column(1))).as_py()
        # With spaces for separators it is more likely the rest of a name, unless names are quoted.
        may_have_split_names = body.separator == " " and not (
            '"' in body.file.text and has_common_nodes(body, (0, 1))
        )
        if may_have_split_names or (widths == 2).any() or len(body) == 1 or has_node_name:
            _ask_about_rows(body, is_text, f"is more than two nodes and a weight. {QUOTES_HINT}")
        _ask_about_rows(
            body,
            widths > min(MAX_LINK_WIDTH, max(2, widths.min()) + 1),
            "has too many cells for a link, and the file is no square matrix.",
        )


def _ask_about_rows(body: Table, is_too_wide: np.ndarray, cause: str) -> None:
    """Raise `AmbiguousFileError` with the first row in the mask `is_too_wide`, if any."""
    if not is_too_wide.any():
        return
    readings = [Reading("A node and its neighbours", {"shape": Shape.NOMINATIONS.value})]
    if body.widths.min() > 1:
        readings.insert(0, Reading("A link in the first two columns", {"columns": (1, 2)}))
    index = int(is_too_wide.argmax())
    text = f"{format_quoted_list(body.get_row(index))} {cause} What does each row hold?"
    raise make_question(body.file, text, readings, int(body.line_numbers[index]))


def _find_first_filled_cells(
    cells: pa.Array, nodes: np.ndarray, attribute: str, notes: list[str]
) -> pa.Array:
    """Return, for each node, the index of its first non-blank cell, or null.

    `cells[i]` is a value of `attribute` for the node `nodes[i]`.
    """
    filled_indices = np.flatnonzero(~compare_cells(cells, ""))
    filled_nodes = nodes[filled_indices]
    first_indices = np.full(nodes.max() + 1, len(cells))
    np.minimum.at(first_indices, filled_nodes, filled_indices)
    values = cells.dictionary_encode().indices.to_numpy()
    is_conflict = values[filled_indices] != values[first_indices[filled_nodes]]
    if conflict_count := len(np.unique(filled_nodes[is_conflict])):
        notes.append(
            f"Kept the first of several values of {attribute!r} "
            f"for {pluralize(conflict_count, 'node')}."
        )
    return pa.array(first_indices, mask=first_indices == len(cells))


def _restore_node_order(graph: ParsedGraph) -> None:
    """Sort the nodes by the attribute "position" and remove it, if it is a permutation."""
    positions = graph.attributes.get("position", ())
    if positions and set(positions) == set(map(str, range(len(graph.ids)))):
        new_indices = np.array(graph.attributes.pop("position"), dtype=np.int64)
        old_indices = new_indices.argsort().tolist()
        graph.ids = [graph.ids[node] for node in old_indices]
        graph.links = new_indices[graph.links]
        for name, column in graph.attributes.items():
            graph.attributes[name] = [column[node] for node in old_indices]


def _apply_weights(graph: ParsedGraph, rows: Table, schema: Schema) -> None:
    """Drop the links whose weight means none, and mark the negative ones. `rows` are the links."""
    for column in schema.get_columns(Role.WEIGHT):
        encoded = rows.get_column(column).dictionary_encode()
        weights, indices = encoded.dictionary, encoded.indices.to_numpy()
        is_absent = np.zeros(len(weights), bool)
        if schema.no_link_pattern:
            is_absent = match_cells(weights, schema.no_link_pattern)
        graph.is_weighted = not (is_absent | match_cells(weights, ONE_PATTERN)).all()
        if is_absent.any():
            absent_rows = pluralize(is_absent[indices].sum(), "row")
            graph.notes.append(f"Read {absent_rows} of weight 0 as no link.")
            graph.links, indices = graph.links[~is_absent[indices]], indices[~is_absent[indices]]
        graph.is_negative = match_cells(weights, NEGATIVE_PATTERN)[indices]
    if graph.is_negative is None and "'weight': -" in rows.file.text:  # networkx's link data
        lines = pa.array(rows.file.text.split("\n")).take(rows.line_numbers - 1)
        graph.is_negative = match_cells(lines, r"'weight': -[0.]*[1-9]")


def _describe_other_columns(graph: ParsedGraph, body: Table, schema: Schema) -> None:
    """Record the directions and networkx's weights in `graph`, and note the unused columns."""
    ignored_names = []
    width = len(schema.names) or min(schema.width, MAX_LINK_WIDTH)
    for index in sorted(set(range(width)) - set(schema.roles)):
        name = schema.names[index] if schema.names else f"column {index + 1}"
        if index >= MAX_ATTRIBUTE_COLUMNS:
            ignored_names.append(name)
            continue
        values = body.get_column(index).unique()
        is_type = normalize_column_name(name) == "type"
        if is_type and match_cells(values, "(?i)^((un)?directed|)$").all():
            graph.is_directed = bool(match_cells(values, "(?i)^directed$").any())
        elif match_cells(values, "^{'weight'").any():
            graph.is_weighted = True
        elif name and not match_cells(values, r"^(\{\})?$").all():
            ignored_names.append(name)
    graph.is_directed |= body.file.text.startswith(("% asym", "# Directed"))  # KONECT and SNAP
    graph.notes += describe_ignored_parts(ignored_names)
