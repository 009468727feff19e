"""The first rows of a node table, and the role of each of its columns."""

from .csv_tokenizer import read_table
from .files import FileError, InputFile
from .options import AmbiguousFileError, ReadOptions, Shape
from .parsed_graph import ParsedGraph
from .reader import JOIN_FUNCTIONS, PREVIEW_ROW_COUNT, Preview, unpack_node_table
from .schema import Role, Schema
from .schema.nodes import infer_node_schema
from .table import Table


def read_node_preview(
    graph: ParsedGraph, node_file: InputFile, options: ReadOptions
) -> Preview | None:
    """Return the preview of `node_file` as the node table of `graph`; None for a fixed format.

    Raises `InputError` only if `node_file` is unreadable. Its `shape` has no meaning.
    """
    node_table, _ = unpack_node_table(node_file, options)
    if node_table.suffix in JOIN_FUNCTIONS:
        return None
    with node_table.wrap_errors("a node table"):
        schema = _infer_first_reading(read_table(node_table), set(graph.ids), options)
    rows = schema.body.head[:PREVIEW_ROW_COUNT]
    width = max(map(len, [schema.names, *rows]))
    names, *rows = (row and row + [""] * (width - len(row)) for row in [schema.names, *rows])
    roles = [schema.roles.get(column, Role.IGNORED).value for column in range(width)]
    return Preview(names, roles, rows, Shape.LINKS, sheet=None, sheets=[])


def _infer_first_reading(table: Table, known_ids: set[str], options: ReadOptions) -> Schema:
    """Return the first plausible schema of `table`, or one without roles if none fits."""
    try:
        return infer_node_schema(table, known_ids, options)
    except AmbiguousFileError as error:
        return _infer_first_reading(table, known_ids, error.readings[0].apply_to(options))
    except FileError:
        return Schema([], table)
