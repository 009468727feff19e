"""The first rows of an uploaded table, with the role of each column."""

from collections.abc import Mapping
from html import escape

import streamlit as st

from ...io.files import InputFile
from ...io.reader import Preview
from ...io.schema import Role
from ..text import render_heading

ROLE_TITLES: dict[str, str] = {
    Role.SOURCE: "From",
    Role.TARGET: "To",
    Role.WEIGHT: "Weight",
    Role.NODE: "Node",
    Role.NOMINEE: "Linked to",
    Role.ENTRY: "Link?",
    Role.VECTOR: "Features",
    Role.ATTRIBUTE: "Attribute",
    Role.IGNORED: "Not used",
}
NODE_ROLE_TITLES = ROLE_TITLES | {Role.ENTRY: "Feature"}
MAX_PREVIEW_ROWS = 5
MAX_PREVIEW_COLUMNS = 12
MAX_CELL_LENGTH = 20


def render_first_rows(
    file: InputFile, preview: Preview | None, role_titles: Mapping[str, str] = ROLE_TITLES
) -> None:
    """Render any `preview` of `file`, with the title of each column's role above it."""
    if preview is None:
        return
    roles = preview.roles[:MAX_PREVIEW_COLUMNS]

    def format_row(cells: list[str], tag: str, css_class: str = "") -> str:
        cells_html = "".join(
            f'<{tag} class="{role}">{escape(truncate_cell(cell))}</{tag}>'
            for role, cell in zip(roles, cells, strict=False)
        )
        return f'<tr class="{css_class}">{cells_html}</tr>'

    rows_html = [format_row([role_titles[role] for role in roles], "th", "roles")]
    if preview.names:
        rows_html.append(format_row(preview.names, "th"))
    rows_html += [format_row(row, "td") for row in preview.rows[:MAX_PREVIEW_ROWS]]
    details = [f"of {file.name} ({preview.sheet})" if preview.sheet else f"of {file.name}"]
    if len(preview.roles) > len(roles):
        details.append(f"{len(roles)} of {len(preview.roles):,} columns")
    with st.container(gap="xsmall"):
        render_heading("The first rows", ", ".join(details))
        table_html = f'<table class="netattack-table">{"".join(rows_html)}</table>'
        st.html(f'<div class="netattack-file-rows" tabindex="0">{table_html}</div>')


def truncate_cell(text: str) -> str:
    return text if len(text) <= MAX_CELL_LENGTH else f"{text[: MAX_CELL_LENGTH - 1]}…"
