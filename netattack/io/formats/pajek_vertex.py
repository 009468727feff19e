"""Parsing a Pajek vertex line: `number label [x y [z]] [shape] [key value ...] [times]`."""

import re

QUOTED_TEXT = r'"((?:[^"\\]++|\\.)*+)"(?!\S)'  # networkx escapes quotes and backslashes
NUMBER = r"[+-]?(?:[\d.,]++(?:[eE][+-]?\d++)?|nan|inf)(?!\S)"
# Captures the label as quoted, as quoted without escaping, or as a word; the coordinates; the rest.
VERTEX_PATTERN = re.compile(
    rf'\S+\s+(?:{QUOTED_TEXT}|"(.*?)"(?!\S)|(\S+))((?:\s+{NUMBER})*+)\s*(.*)'
)
TOKEN_PATTERN = re.compile(rf"{QUOTED_TEXT}|(\S+)")
ESCAPE_PATTERN = re.compile(r'\\(["\\])')
SHAPES = {"ellipse", "box", "diamond", "triangle", "cross", "empty", "house", "man", "woman"}


def parse_vertex_line(line: str) -> tuple[str | None, dict[str, str]]:
    """Return the label in the stripped `line`, or None, and the attributes by key."""
    vertex = VERTEX_PATTERN.match(line)
    if vertex is None:
        return None, {}
    escaped_label, literal_label, word, coordinates, rest = vertex.groups("")
    label = _unescape_text(escaped_label) or literal_label or word or None
    # After an unquoted label without coordinates, `rest` may be further words of that label.
    if not rest or rest in SHAPES or (word and not coordinates):
        return label, {}
    return label, _parse_attributes(rest)


def _parse_attributes(text: str) -> dict[str, str]:
    """Return the pairs in `text`, which may begin with a shape and end with times, as [1-5]."""
    tokens = [word or _unescape_text(quoted) for quoted, word in TOKEN_PATTERN.findall(text)]
    # networkx writes any value of the attribute "shape", which leaves an odd number of tokens.
    if tokens[0] in SHAPES or (len(tokens) % 2 and not text.endswith("]")):
        del tokens[0]
    attributes = {}
    for key, value in zip(tokens[::2], tokens[1::2], strict=False):
        if key.startswith("["):
            break
        attributes[key] = value
    return attributes


def _unescape_text(text: str) -> str:
    return ESCAPE_PATTERN.sub(r"\1", text) if "\\" in text else text
