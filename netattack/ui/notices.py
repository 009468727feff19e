"""Warnings about rejected input.

They stay until they are dismissed, or the page or a setting other than a minor one changes.
"""

import streamlit as st

from .text import create_slot, escape_markdown


def _get_notices() -> list[str]:
    return st.session_state.setdefault("notices", [])


def add_notice(message: str) -> None:
    if message not in _get_notices():
        _get_notices().append(message)


def clear_notices() -> None:
    _get_notices().clear()


def render_notices() -> None:
    with create_slot("notices"):
        if _get_notices():
            with st.container(horizontal=True, vertical_alignment="center", wrap=False):
                st.warning(escape_markdown(" ".join(_get_notices())))
                st.button("Dismiss", on_click=clear_notices)
