"""The "Type" tab: a network from typed or pasted text, which is read as a file would be."""

import streamlit as st

from ...io.files import InputFile
from ..notices import add_notice
from .dataset_spec import DatasetSpec, UploadedFiles
from .loading import request_dataset

LINKS_FILE_NAME = "Typed links"
CLASSES_FILE_NAME = "Typed classes"
LINKS_KEY = "typed_links"
CLASSES_KEY = "typed_classes"


def render_typed_links() -> None:
    """Render the text areas for links and classes, and the button that loads them."""
    st.text_area(
        "Links",
        height=220,
        placeholder="For example:\nAnn, Bob\nBob, Cy\nCy, Ann\nCy, Di",
        key=LINKS_KEY,
        persist_state="session",
        help="Two names on each line, with a comma between them. Or paste from a spreadsheet.",
    )
    st.text_area(
        "Classes (optional)",
        height=150,
        placeholder="For example:\nAnn, red\nBob, red\nCy, blue\nDi, blue",
        key=CLASSES_KEY,
        persist_state="session",
        help="A name and its class on each line.",
    )
    st.button("Use these links", type="primary", on_click=_request_typed_network)


def _request_typed_network() -> None:
    links_text = st.session_state.get(LINKS_KEY, "")
    if not links_text.strip():
        add_notice("Type or paste some links first: two names on each line.")
        return
    links_file = InputFile(LINKS_FILE_NAME, links_text.encode())
    classes_text = st.session_state.get(CLASSES_KEY, "")
    table = InputFile(CLASSES_FILE_NAME, classes_text.encode()) if classes_text.strip() else None
    request_dataset(DatasetSpec(UploadedFiles(links_file, table)))
