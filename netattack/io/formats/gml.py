"""Parsing GML, which is nested lists of keys and values.

Links and labels may repeat, and labels may be missing.
"""

import re
import sys
from collections.abc import Iterator
from functools import cache
from html.entities import name2codepoint

from ...core.errors import MAX_LINKS, MAX_NODES
from ..files import InputFile, find_line_number
from ..options import ReadOptions
from ..parsed_graph import ParsedGraph
from .graph_builder import GraphBuilder

MAX_DEPTH = 200
MAX_VALUES = 100_000  # of one key in one list
WHITESPACE_PATTERN = r"(?:\s|#.*)*+"  # includes comments
# A key with its value, or the end of a list, or anything else. graph-tool's keys begin with _.
ENTRY_PATTERN = re.compile(
    rf'{WHITESPACE_PATTERN}(?:_*+([A-Za-z]\w*+){WHITESPACE_PATTERN}("[^"]*+"|\[|[\w.+-]++)'
    r"|(\]|\S|\Z))",
    re.ASCII,
)
ENTITY_PATTERN = re.compile(r"&(?:#([0-9]+)|#x([0-9A-Fa-f]+)|([0-9A-Za-z]+));")

Block = dict[str, list[str]]  # the content of one list: for each key, its undecoded values


def read_graph(file: InputFile, options: ReadOptions) -> ParsedGraph:
    for key, limit, unit in ("node", MAX_NODES, "nodes"), ("edge", MAX_LINKS, "links"):
        if file.text.count(key) > limit:
            count = sum(1 for _ in re.finditer(rf"{key}\s*\[", file.text))
            file.check_limit(count, limit, unit)
    file.check_element_density(b"[")
    builder = GraphBuilder(file)
    decode_value = cache(_decode_value)

    def pop_value(block: Block, key: str) -> str | None:
        return decode_value(block.pop(key)[0]) if key in block else None

    def join_values(key: str, raw_values: list[str]) -> str | None:
        text = "; ".join(map(decode_value, raw_values))
        is_quoted = raw_values[0][0] == '"'
        return text if is_quoted else builder.normalize_number(key, text)

    for path, block in _iterate_blocks(file):
        if path == ["graph", "edge"]:
            source, target = pop_value(block, "source"), pop_value(block, "target")
            for key, raw_values in block.items():
                if key not in ("id", "key"):
                    builder.add_link_value(key, decode_value(raw_values[0]))
            builder.add_link(source, target)
        elif path == ["graph", "node"]:
            node_id = pop_value(block, "id")
            builder.add_node(node_id, {key: join_values(key, block[key]) for key in block})
        elif path == ["graph"]:
            builder.is_directed = pop_value(block, "directed") not in (None, "0")
            builder.add_graph()
        elif path[-2:] in (["graph", "node"], ["graph", "edge"]):
            raise file.make_error("it has a graph inside another. Export it as GraphML.")
    return builder.build_graph()


def _iterate_blocks(file: InputFile) -> Iterator[tuple[list[str], Block]]:
    """Yield each list when it closes: the keys that lead to it, and its scalar values."""
    block: Block = {}
    enclosing_blocks: list[Block] = []
    path: list[str] = []
    for entry in ENTRY_PATTERN.finditer(file.text):
        key, value, other_token = entry.groups()
        if value == "[":
            enclosing_blocks.append(block)
            path.append(key)
            block = {}
            if len(path) > MAX_DEPTH:
                raise file.make_error(f"its lists are nested more than {MAX_DEPTH} deep.")
        elif key:
            values = block.setdefault(key, [])
            values.append(value)
            if len(values) > MAX_VALUES:
                raise file.make_error(
                    f"one list has the key {key[:40]!r} over {MAX_VALUES:,} times."
                )
        elif other_token == "]" and enclosing_blocks:
            yield path, block
            path.pop()
            block = enclosing_blocks.pop()
        elif other_token or enclosing_blocks:
            offset = entry.start(3)
            excerpt = file.text[offset : offset + 40].partition("\n")[0]
            cause = f"cannot read {excerpt!r}" if other_token else "a [ is never closed"
            line_number = find_line_number(file.text, offset)
            raise file.make_error(f"this is not valid GML: {cause}.", line_number)


def _decode_value(raw_value: str) -> str:
    """Return a string without its quotes and entities, or a number in its shortest form."""
    if raw_value[0] == '"':
        single_line = re.sub(r"(?<!\s)\s*\n\s*", " ", raw_value[1:-1])
        return ENTITY_PATTERN.sub(_decode_entity, single_line)
    if re.fullmatch(r"[+-]?\d+", raw_value):
        return str(int(raw_value))
    if re.fullmatch(r"[+-]?(\d++\.?\d*|\.\d+)([eE][+-]?\d+)?|[+-]?INF", raw_value):
        return str(float(raw_value))
    return "" if raw_value == "NAN" else raw_value


def _decode_entity(entity: re.Match[str]) -> str:
    """Return the character of `entity` as networkx decodes it, or its text if it is invalid.

    `html.unescape` differs for some entities, and saved attacks depend on the node names.
    """
    decimal, hexadecimal, name = entity.groups()
    code = name2codepoint.get(name) if name else int(decimal or hexadecimal, 10 if decimal else 16)
    if code is None or code > sys.maxunicode or 0xD800 <= code <= 0xDFFF:
        return entity[0]
    return chr(code)
