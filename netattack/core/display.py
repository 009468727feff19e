"""The HTML card in which a notebook displays a network or a trace."""

from collections.abc import Iterable, Sequence
from html import escape

MAX_CARD_ITEMS = 12
ALIGN_LEFT = 'style="text-align: left"'


def format_html_card(
    title: str, header: Sequence[str], rows: Iterable[Sequence[object]], *notes: str
) -> str:
    """Return HTML for `title`, a table of `rows` and the non-empty `notes`. All text is escaped.

    If `header` is empty, the table has no header row.
    """
    header_html = _format_row("th", header) if header else ""
    rows_html = "".join(_format_row("td", row) for row in rows)
    notes_html = "".join(f"<div>{escape(note)}</div>" for note in notes if note)
    # The CSS classes keep MathJax from rendering a name that contains $ as a formula.
    return (
        f'<div class="tex2jax_ignore mathjax_ignore"><b>{escape(title)}</b>'
        f'<table style="margin: 0.4em 0">{header_html}{rows_html}</table>{notes_html}</div>'
    )


def _format_row(cell_tag: str, cells: Sequence[object]) -> str:
    cells_html = (f"<{cell_tag} {ALIGN_LEFT}>{escape(str(cell))}</{cell_tag}>" for cell in cells)
    return f"<tr>{''.join(cells_html)}</tr>"


def format_preview(items: Sequence[str], max_count: int) -> str:
    """Return the first `max_count` of `items`, and an ellipsis if there are more."""
    preview = ", ".join(items[:max_count])
    return f"{preview}, …" if len(items) > max_count else preview
