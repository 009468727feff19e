"""A table as LaTeX source that needs no package."""

from collections.abc import Sequence

from ..core.escaping import escape_control_characters

REPLACEMENTS = str.maketrans(
    {symbol: f"\\{symbol}" for symbol in "&%$#_{}"}
    | {symbol: f"{{{symbol}}}" for symbol in "[]*"}  # else a preceding \\ parses them as options
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "–": "--"}
)


def format_latex_table(rows: Sequence[Sequence[str]], caption: str) -> str:
    """Return a `table` environment whose header is the first of `rows`."""
    header, *body = (" & ".join(map(_escape_latex, row)) + r" \\" for row in rows)
    return "\n".join([
        r"\begin{table}", r"\centering", rf"\caption{{{_escape_latex(caption)}}}",
        rf"\begin{{tabular}}{{ll{'r' * (len(rows[0]) - 2)}}}",
        r"\hline", header, r"\hline", *body, r"\hline", r"\end{tabular}", r"\end{table}", "",
    ])  # fmt: skip


def _escape_latex(text: str) -> str:
    return escape_control_characters(" ".join(text.split())).translate(REPLACEMENTS)
