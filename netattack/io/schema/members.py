"""Selecting the network and its node tables among a workbook's sheets or an archive's members."""

import re
from collections.abc import Collection, Mapping
from typing import NamedTuple

from ..csv_tokenizer import read_table
from ..files import InputFile
from ..parsed_graph import format_quoted_list
from .grid import has_matching_labels
from .link_columns import has_common_nodes
from .questions import ask_about_sheets
from .vocabulary import find_named_endpoints, has_id_name

LINK_SHEET_PATTERN = re.compile(r"edge|link|\bties\b|relation|matrix|adjacency", re.IGNORECASE)
NODE_SHEET_PATTERN = re.compile(r"node|vert[ei]|attribute", re.IGNORECASE)
LINK_FILE_PATTERN = re.compile(r"(^|[_-])[Ee]dges?\.|_A\.txt$")  # the last is TU's
NODE_FILE_PATTERN = re.compile(
    r"(node|vert[ei]|label)[^.]*\.(csv|tsv|txt)$|\.(nodes|content|clu)$", re.IGNORECASE
)
NODE_ARRAY_PATTERN = re.compile(r"node[_-](labels?|feat|attributes)\.(csv|txt)$")  # OGB and TU


class Selection(NamedTuple):
    """Names of sheets or of archive members."""

    network: str
    node_tables: list[str]


def select_sheets(file: InputFile, sheets: Mapping[str, InputFile], sheet: str | None) -> Selection:
    """Return the sheets of the links and of any nodes. `sheet` names the former, or is None."""
    scores = {name: _score_sheet(name, content) for name, content in sheets.items()}
    network = _select_best(file, scores, sheet, "sheets")
    node_sheet = find_node_sheet({name: sheets[name] for name in sheets if name != network})
    return Selection(network, [node_sheet] if node_sheet else [])


def find_node_sheet(sheets: Mapping[str, InputFile]) -> str | None:
    """Return the sheet named like "Nodes", or else the first with an id column and no links."""
    for name in filter(NODE_SHEET_PATTERN.search, sheets):
        return name
    for name, sheet in sheets.items():
        rows = read_table(sheet).head[:5]
        if any(map(has_id_name, rows)) and not any(map(find_named_endpoints, rows)):
            return name
    return None


def select_members(
    file: InputFile, members: Mapping[str, InputFile], sheet: str | None, suffixes: Collection[str]
) -> Selection:
    """Return the members of an archive to read. `suffixes` are those of the network formats."""
    scores = {
        name: (
            not NODE_FILE_PATTERN.search(name),
            member.suffix in suffixes or name.startswith("out."),  # KONECT's edge list
            bool(LINK_FILE_PATTERN.search(name)),
        )
        for name, member in members.items()
    }
    network = _select_best(file, scores, sheet, "files")
    tables = [name for name in members if name != network and NODE_FILE_PATTERN.search(name)]
    arrays = list(filter(NODE_ARRAY_PATTERN.search, tables))
    return Selection(network, arrays or (tables if len(tables) == 1 else []))


def _score_sheet(name: str, sheet: InputFile) -> tuple[bool, ...]:
    """Return the evidence that `sheet` holds links, the strongest first."""
    table = read_table(sheet)[:1000]
    has_link_header = any(map(find_named_endpoints, table.head[:5]))
    has_link_header |= has_matching_labels(table.head[0], table[1:])
    return (
        not NODE_SHEET_PATTERN.search(name),
        name.casefold() in ("edges", "links"),
        has_link_header or bool(LINK_SHEET_PATTERN.search(name)),
        table.width > 1,
        has_link_header or has_common_nodes(table, (0, 1)),
    )


def _select_best(
    file: InputFile, scores: Mapping[str, tuple[bool, ...]], sheet: str | None, unit: str
) -> str:
    """Return `sheet`, or else the name with the best of `scores`. Asks if several have it."""
    if sheet is not None:
        if sheet not in scores:
            raise file.make_error(
                f"it has no {sheet!r}, only the {unit} {format_quoted_list(list(scores))}."
            )
        return sheet
    best_score = max(scores.values())
    names = [name for name, score in scores.items() if score == best_score]
    if len(names) > 1:
        raise ask_about_sheets(file, names, unit)
    return names[0]
