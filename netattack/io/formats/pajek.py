"""Parsing Pajek networks and partitions.

networkx's parser does not suffice: it needs a line for every vertex, and reads the heading of a
second section as a link.
"""

import re
from array import array

import numpy as np

from ...core.errors import MAX_LINKS, MAX_NODES, InputError
from ..files import FileError, InputFile
from ..options import ReadOptions
from ..parsed_graph import (
    NEGATIVE_PATTERN,
    Column,
    ParsedGraph,
    describe_ignored_parts,
    select_common_attributes,
)
from .pajek_vertex import parse_vertex_line

RENAMED_LABEL_ATTRIBUTE = "label attribute"  # "label" holds the vertices' own labels
MAX_TITLE_LINES = 3
LINK_SECTIONS = "*edges", "*arcs", "*edgeslist", "*arcslist", "*matrix"


class PajekParser:
    """Accumulates the content of a file from calls of `parse_line`, in the order of its lines."""

    def __init__(self, file: InputFile) -> None:
        self.file = file
        self.section = ""  # the current heading in lower case, such as "*edges"
        self.row_index = 0  # within the section
        self.names: list[str | None] = []
        self.attributes: dict[str, dict[int, str]] = {}  # by key, the value for each node index
        self.first_mode_size = 0  # in a two-mode network, the vertices that are its matrix's rows
        self.classes: list[str | None] = []
        self.endpoints = array("i")  # the source and the target of each link in turn
        self.negative_links = array("i")  # the indices of the links of negative weight
        self.is_directed = False
        self.is_weighted = False
        self.ignored_lines: dict[str, None] = {}  # an ordered set

    def parse_line(self, line: str) -> None:
        """Parse a stripped line that is neither blank nor a comment, or raise `InputError`."""
        cells = line.split(maxsplit=MAX_NODES + 1)
        if line.startswith("*"):
            self.start_section(cells[0].lower(), cells[1:])
            if self.section in ("*vector", "*permutation") and cells[0].lower() != "*vertices":
                self.ignored_lines[line] = None
            return
        if self.section == "*vertices":
            index = self.parse_vertex_index(cells[0])
            self.names[index], attributes = parse_vertex_line(line)
            for key, value in attributes.items():
                self.attributes.setdefault(key, {})[index] = value
        elif self.section == "*partition":
            self.classes.append(cells[0])
            self.file.check_limit(len(self.classes), MAX_NODES, "or more nodes in its partition")
        elif self.section in LINK_SECTIONS:
            self.parse_links(cells)
        elif not self.section:
            has_vertices = re.search(r"(?i)\*vertices", self.file.text[:4096])
            if self.row_index == MAX_TITLE_LINES or not has_vertices:
                raise InputError("a Pajek file begins with *Vertices and their number.")
            self.ignored_lines[line] = None
        self.row_index += 1

    def start_section(self, section: str, arguments: list[str]) -> None:
        """Parse a heading: `section` is its first word in lower case, and `arguments` the rest."""
        if section == "*vertices" and self.section in ("*partition", "*vector", "*permutation"):
            return  # within these sections, the line only gives their length
        if section == "*vertices":
            if self.names:
                raise InputError("a second network begins here. Give one at a time.")
            if not arguments or not arguments[0].isdecimal():
                raise InputError("*Vertices must be followed by their number.")
            self.file.check_limit(int(arguments[0]), MAX_NODES, "nodes")
            self.names = [None] * int(arguments[0])
            if arguments[1:] and arguments[1].isdecimal():
                self.first_mode_size = int(arguments[1])
        elif section == "*partition" and self.classes:
            section = "*vector"  # ignored, as only the first partition gives classes
        elif section not in (*LINK_SECTIONS, "*network", "*partition", "*vector", "*permutation"):
            raise InputError(f"{section[:40]!r} is not a section of a Pajek network.")
        self.section = section
        self.row_index = 0

    def parse_links(self, cells: list[str]) -> None:
        """Add the links in one row of any of `LINK_SECTIONS`."""
        if self.section == "*matrix":
            if len(cells) != len(self.names) - self.first_mode_size:
                raise InputError("this row of the matrix needs an entry for each vertex.")
            weights = np.array([self.parse_weight(cell) for cell in cells])
            source = self.parse_vertex_index(str(self.row_index + 1))
            targets = (np.flatnonzero(weights) + self.first_mode_size).tolist()
            negative_offsets = np.flatnonzero(weights[weights != 0] < 0).tolist()
        else:
            source = self.parse_vertex_index(cells[0])
            is_list = self.section.endswith("list")
            target_cells = cells[1:] if is_list else cells[1:2]
            targets = [self.parse_vertex_index(cell) for cell in target_cells]
            if not is_list and not targets:
                raise InputError("a link needs two vertices.")
            self.is_weighted |= not is_list and cells[2:3] not in ([], ["1"], ["1.0"])
            is_negative = not is_list and cells[2:] and re.match(NEGATIVE_PATTERN, cells[2])
            negative_offsets = [0] if is_negative else []
        for offset in negative_offsets:
            self.negative_links.append(len(self.endpoints) // 2 + offset)
        self.is_directed |= self.section.startswith("*arcs")
        for target in targets:
            self.endpoints.extend((source, target))

    def parse_weight(self, cell: str) -> float:
        """Return a matrix entry, and set `is_weighted` if it is neither 0 nor 1."""
        try:
            weight = float(cell)
        except ValueError:
            raise InputError(f"{cell[:40]!r} in the matrix is not a number.") from None
        self.is_weighted |= weight not in (0, 1)
        return weight

    def parse_vertex_index(self, cell: str) -> int:
        """Return the node index for `cell`, which is a vertex number from 1."""
        if not (cell.isdecimal() and 1 <= int(cell) <= len(self.names)):
            raise InputError(f"{cell[:40]!r} is not a vertex from 1 to {len(self.names):,}.")
        return int(cell) - 1

    def build_attribute_columns(self, notes: list[str]) -> dict[str, Column]:
        """Return a column for each attribute on the vertex lines."""
        if not self.attributes:
            return {}
        node_count = len(self.names)
        value_counts = {key: len(values) for key, values in self.attributes.items()}
        columns: dict[str, Column] = {}
        for key in select_common_attributes(value_counts, node_count, notes):
            title = RENAMED_LABEL_ATTRIBUTE if key == "label" else key
            columns[title] = [
                self.attributes[key].get(index) or None for index in range(node_count)
            ]
        return columns


def read_graph(file: InputFile, options: ReadOptions) -> ParsedGraph:
    line_count = file.text.count("\n")
    if line_count > MAX_LINKS:  # check the limits now, as the loop takes long to reach them
        sections = re.split(r"\n[ \t]*\*", file.text)
        link_sections = (text for text in sections if text[:4].lower() in ("edge", "arcs"))
        link_count = sum(text.strip().count("\n") for text in link_sections)
        file.check_limit(link_count, MAX_LINKS, "links")
        file.check_limit(line_count, 2 * MAX_LINKS, "lines")
    parser = PajekParser(file)
    for line_number, line in enumerate(map(str.strip, file.iterate_lines()), start=1):
        if line and not line.startswith(("%", "#")):
            try:
                parser.parse_line(line)
            except FileError:
                raise
            except InputError as error:
                raise file.make_error(str(error), line_number) from None
        file.check_limit(len(parser.endpoints) // 2, MAX_LINKS, "or more links")
    graph = ParsedGraph(
        [str(index + 1) for index in range(len(parser.names))],
        np.array(parser.endpoints).reshape(-1, 2),
        {"label": parser.names} if any(parser.names) else {},
        is_directed=parser.is_directed,
        is_weighted=parser.is_weighted,
        is_two_mode=parser.first_mode_size > 0,
        is_negative=np.isin(np.arange(len(parser.endpoints) // 2), parser.negative_links),
        notes=describe_ignored_parts(parser.ignored_lines),
    )
    graph.attributes |= parser.build_attribute_columns(graph.notes)
    if parser.classes:
        if len(parser.classes) != len(parser.names):
            raise file.make_error("its partition needs one class for each vertex.")
        if "class" in graph.attributes:
            graph.notes.append("Took the classes from the partition, not the attribute 'class'.")
        graph.attributes["class"] = parser.classes
    return graph


def join_partition(graph: ParsedGraph, file: InputFile) -> None:
    """Add the classes in the .clu `file`, which has a line for each vertex in order, to `graph`."""
    file.check_limit(file.text.count("\n"), 2 * MAX_NODES, "lines")
    lines = map(str.strip, file.iterate_lines())
    values = (line for line in lines if line and not line.startswith(("%", "#", "*")))
    class_by_id = {str(vertex): value for vertex, value in enumerate(values, start=1)}
    if class_by_id.keys() != set(graph.ids):
        raise file.make_error(
            f"it has classes for the vertices 1 to {len(class_by_id):,}, which are not "
            f"the {len(graph.ids):,} nodes of {graph.file_name}."
        )
    graph.attributes["class"] = [class_by_id[node_id] for node_id in graph.ids]
