"""Removing line ends from names, such as those that a script took from `readlines`."""

LINE_END_PATTERN = r"\A[ \t]*[\r\n]|[\r\n][ \t]*\Z"  # matches a text that `strip_line_ends` changes


def strip_line_ends(text: str) -> str:
    """Return `text` without surrounding whitespace if that includes a line end, else unchanged."""
    stripped = text.strip(" \t\r\n")
    return text if stripped == text or stripped == text.strip(" \t") else stripped
