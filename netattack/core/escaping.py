"""Escaping of control characters in users' text, so that they are visible and have no effect."""

import re

CONTROL_CHARACTER = re.compile(
    r"[\x00-\x1f\x7f-\x9f"  # C0, DEL and C1
    r"\u2028\u2029"  # the line and paragraph separators
    r"\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069"  # Unicode's Bidi_Control
    r"\ud800-\udfff]"  # surrogates, which stand for the undecodable bytes of a file name
)


def escape_control_characters(text: str, keep: str = "") -> str:
    r"""Replace each control character that is not in `keep` with its Python escape sequence.

    >>> print(escape_control_characters("Zoë\x1b[2J\n"))
    Zoë\x1b[2J\n
    """

    def escape_match(match: re.Match[str]) -> str:
        return match[0] if match[0] in keep else match[0].encode("unicode_escape").decode()

    return CONTROL_CHARACTER.sub(escape_match, text)
