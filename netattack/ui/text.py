"""Text elements that escape their content, since it may contain names from users' files."""

import re
from collections.abc import Iterable, Sequence
from html import escape

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

WORD_JOINER = "\u2060"


def escape_markdown(text: str) -> str:
    """Return Markdown that renders as `text` literally, with its whitespace collapsed."""
    escaped = re.sub(r"[!-/:-@\[-`{-~]", r"\\\g<0>", " ".join(text.split()))
    # Streamlit detects URLs, emoji codes and arrows after unescaping. The invisible `WORD_JOINER`
    # breaks those patterns.
    return re.sub(
        r"(\\[:@](?=\S)|(?<=www)\\\.|\\-(?=\\[->])|\\[<>](?=\\[-=]))", rf"\1{WORD_JOINER}", escaped
    )


def create_slot(name: str) -> DeltaGenerator:
    """Return a container for conditional content, which takes no space while it is empty.

    Streamlit identifies a container by its position. Without a slot, the elements below would be
    remounted, which closes an open dropdown and loses a click.
    """
    return st.container(key=f"slot_{name}")


def render_status_text(sentences: str, line_count: int = 2) -> None:
    """Draw `sentences` in large type, at least `line_count` lines high. Screen readers read it."""
    style = f"min-height: {1.4 * line_count:.1f}em"  # so that the charts below do not move
    st.html(f'<p class="netattack-story" role="status" style="{style}">{escape(sentences)}</p>')


def render_heading(title: str, subtitle: str = "") -> None:
    """Draw `title` in bold, followed on the same line by `subtitle` in smaller type."""
    st.html(f'<p class="netattack-heading">{escape(title)} <span>{escape(subtitle)}</span></p>')


def render_html_table(
    header: Sequence[str], rows: Iterable[Sequence[object]], highlighted_index: int | None = None
) -> None:
    """Draw a small table of literal text, which redraws faster than `st.dataframe`."""

    def format_row(cells: Sequence[object], tag: str, css_class: str = "") -> str:
        cells_html = "".join(f"<{tag}>{escape(str(cell))}</{tag}>" for cell in cells)
        return f'<tr class="{css_class}">{cells_html}</tr>'

    body = "".join(
        format_row(row, "td", "chosen" if index == highlighted_index else "")
        for index, row in enumerate(rows)
    )
    st.html(f'<table class="netattack-table">{format_row(header, "th")}{body}</table>')
