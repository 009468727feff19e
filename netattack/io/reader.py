"""Reading files into a `ParsedGraph`: unpacking, parsing the network, joining the node table."""

from dataclasses import dataclass, replace
from typing import NamedTuple

from .csv_tokenizer import read_table
from .files import FileError, InputFile, unpack_file
from .formats import DELIMITED, FORMATS, detect_format
from .formats.linqs import join_content
from .formats.pajek import join_partition
from .node_table import NodeTableMatch, join_node_table, measure_match
from .options import AmbiguousFileError, ReadOptions, Shape
from .parsed_graph import ParsedGraph, describe_ignored_parts, format_quoted_list
from .plausibility import check_plausibility, resolve_negative_links
from .schema import Role
from .schema.members import find_node_sheet, select_members, select_sheets
from .schema.network import infer_network_schema
from .schema.nodes import RowCountError
from .workbook import read_sheets

# For the node tables that `join_node_table` does not read, by suffix.
JOIN_FUNCTIONS = {".content": join_content, ".clu": join_partition}
PREVIEW_ROW_COUNT = 8


@dataclass(frozen=True)
class Preview:
    """The first rows of a network's table, and how they are read."""

    names: list[str]  # of the columns; empty if there is no header row
    roles: list[str]  # a value of `Role` for each column
    rows: list[list[str]]  # below the header, each with a cell for each column
    shape: Shape
    sheet: str | None  # the sheet or archive member that is shown
    sheets: list[str]  # all of them; empty for a plain file


class _Contents(NamedTuple):
    """What a file holds, once it is unpacked."""

    network: InputFile
    node_tables: list[InputFile]
    parts: dict[str, InputFile]  # every sheet or archive member by name; empty for a plain file


def read_parsed_graph(
    file: InputFile, node_file: InputFile | None = None, options: ReadOptions | None = None
) -> ParsedGraph:
    """Return the graph in `file`, joined with the node table `node_file`.

    Without a `node_file`, any node tables in the same archive or workbook are joined. Raises
    `AmbiguousFileError` if `options` leave several readings, or the graph is implausible.
    """
    options = options or ReadOptions()
    network_file, node_tables, parts = _unpack_network(file, options)
    graph = detect_format(network_file).read_graph(network_file, options)
    graph.file_name = network_file.name
    resolve_negative_links(network_file, graph, options)
    check_plausibility(network_file, graph, options)
    all_parts = list(parts.values())
    if node_file:
        node_table, sheets = unpack_node_table(node_file, options)
        node_tables = [node_table]
        all_parts += sheets
    for node_table in node_tables:
        _join_table(graph, node_table, options)
    unread_names = (part.name for part in all_parts if part not in (network_file, *node_tables))
    graph.notes += describe_ignored_parts(dict.fromkeys(unread_names))
    return graph


def read_preview(file: InputFile, options: ReadOptions | None = None) -> Preview | None:
    """Return the preview of `file`, or None if it is no table. Of several readings, the first."""
    options = options or ReadOptions()
    try:
        network_file, _, parts = _unpack_network(file, options)
        if detect_format(network_file) is not DELIMITED:
            return None
        with network_file.wrap_errors(DELIMITED.title):
            schema = infer_network_schema(read_table(network_file), options)
    except AmbiguousFileError as error:
        return read_preview(file, error.readings[0].apply_to(options))
    rows = schema.body.head[:PREVIEW_ROW_COUNT]
    width = max(map(len, [schema.names, *rows]))
    default_role = Role.NODE if schema.shape is Shape.TRANSPOSED else Role.IGNORED
    return Preview(
        names=schema.names and _pad_row(schema.names, width),
        roles=[schema.roles.get(column, default_role).value for column in range(width)],
        rows=[_pad_row(row, width) for row in rows],
        shape=schema.shape or Shape.LINKS,
        sheet=next((name for name, part in parts.items() if part is network_file), None),
        sheets=list(parts),
    )


def match_node_table(
    graph: ParsedGraph, node_file: InputFile, options: ReadOptions | None = None
) -> NodeTableMatch:
    """Return how the ids in `node_file` compare with those of `graph`, which is not changed."""
    options = options or ReadOptions()
    node_table, _ = unpack_node_table(node_file, options)
    if node_table.suffix == ".clu":  # it has no ids, and joins only if it has a line for each node
        try:
            _join_table(replace(graph, attributes={}, notes=[]), node_table, options)
        except FileError:
            return NodeTableMatch(0, 0, len(graph.ids))
        return NodeTableMatch(len(graph.ids), len(graph.ids), len(graph.ids))
    try:
        with node_table.wrap_errors("a node table"):
            return measure_match(graph, node_table, options)
    except AmbiguousFileError as error:
        return match_node_table(graph, node_file, error.readings[0].apply_to(options))
    except RowCountError:
        return NodeTableMatch(0, 0, len(graph.ids))


def _pad_row(row: list[str], width: int) -> list[str]:
    return row + [""] * (width - len(row))


def _join_table(graph: ParsedGraph, node_table: InputFile, options: ReadOptions) -> None:
    with node_table.wrap_errors("a node table"):
        if node_table.suffix in JOIN_FUNCTIONS:
            JOIN_FUNCTIONS[node_table.suffix](graph, node_table)
        else:
            join_node_table(graph, node_table, options)


def _unpack_members(file: InputFile, options: ReadOptions) -> list[InputFile]:
    return [replace(member, encoding=options.encoding) for member in unpack_file(file)]


def _unpack_network(file: InputFile, options: ReadOptions) -> _Contents:
    members = _unpack_members(file, options)
    parts = {member.name: member for member in members}
    if len(parts) < len(members):
        raise _make_several_files_error(file, members)
    if len(members) > 1:
        suffixes = {suffix for file_format in FORMATS for suffix in file_format.suffixes}
        selection = select_members(file, parts, options.sheet, suffixes)
        if read_sheets(parts[selection.network]):
            raise _make_several_files_error(file, members)
    elif parts := read_sheets(members[0]):
        selection = select_sheets(members[0], parts, options.sheet)
    else:
        return _Contents(_check_is_network(members[0]), [], {})
    node_tables = [parts[name] for name in selection.node_tables]
    return _Contents(_check_is_network(parts[selection.network]), node_tables, parts)


def _check_is_network(file: InputFile) -> InputFile:
    """Return `file`, or raise if its suffix is that of a node table."""
    if file.suffix in JOIN_FUNCTIONS:
        expected_suffix = ".cites" if file.suffix == ".content" else ".net"
        raise file.make_error(
            f"this is a node table. Give the {expected_suffix} file as the network."
        )
    return file


def unpack_node_table(file: InputFile, options: ReadOptions) -> tuple[InputFile, list[InputFile]]:
    """Return the node table in `file`, and all its sheets if it is a workbook."""
    members = _unpack_members(file, options)
    if len(members) > 1:
        raise _make_several_files_error(file, members)
    sheets = read_sheets(members[0])
    if not sheets:
        return members[0], []
    return sheets[find_node_sheet(sheets) or next(iter(sheets))], list(sheets.values())


def _make_several_files_error(archive: InputFile, members: list[InputFile]) -> FileError:
    names = format_quoted_list([member.name for member in members])
    return archive.make_error(f"it holds several files ({names}). Unpack it and give one.")
