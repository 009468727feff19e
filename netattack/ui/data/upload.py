"""The "Upload" tab. The bytes of an uploaded file are stored only in the session."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import streamlit as st

from ...io.files import InputFile
from ..text import create_slot, escape_markdown
from .dataset_spec import DatasetSpec, UploadedFiles
from .loading import (
    WaitingTable,
    discard_waiting_table,
    get_waiting_table,
    join_waiting_table,
    request_dataset,
    request_node_table,
)
from .settings import DataSettings

UPLOAD_HINT = (
    "The simplest file is a CSV with two names in each row, one row for each link. "
    "Only you can see what you upload, and only until you close or reload this tab."
)


def render_upload() -> None:
    """Render the uploaders for a network file, a node table and a split."""
    spec = DataSettings.get_current().dataset_spec
    upload = spec.upload
    render_file_uploader(
        "Network file",
        load_network_file,
        "An edge list, matrix or adjacency list, as text or a workbook; GraphML, GEXF, GML, JSON, "
        "Pajek, SIF, Matrix Market, .npy, .npz, .mat or .cites. It may be zipped.",
    )
    st.caption("Another file joins the list in the sidebar." if upload else UPLOAD_HINT)
    help_text = "A row for each node: its id, then any name, class or features. Or a Pajek .clu."
    render_file_uploader("Node table (optional)", request_node_table, help_text)
    with create_slot("table"):
        if waiting_table := get_waiting_table():
            _render_waiting_table(waiting_table, can_join=upload is not None)
        elif upload and upload.node_table:
            render_file_row(
                f"Joined: {upload.node_table.name}",
                "Remove table",
                lambda: request_dataset(spec.with_upload(upload.with_node_table(None))),
            )
    render_split_upload()


def _render_waiting_table(table: WaitingTable, *, can_join: bool) -> None:
    text = f"{table.file.name} is waiting for its network file. {table.mismatch_note}"
    st.info(escape_markdown(text))
    with st.container(horizontal=True):
        if can_join:
            help_text = "Use this table for the network on show."
            st.button("Join it anyway", on_click=join_waiting_table, help=help_text)
        st.button("Remove table", on_click=discard_waiting_table)


def render_split_upload() -> None:
    help_text = "For the network on show: JSON or .npz with idx_train, idx_val and idx_test."
    render_file_uploader("Split (optional)", _load_split_file, help_text)
    with create_slot("split"):
        split = DataSettings.get_current().dataset_spec.split
        if isinstance(split, InputFile):
            render_file_row(f"Split: {split.name}", "Remove split", lambda: _load_split_file(None))


def render_file_uploader(
    label: str, on_upload: Callable[[InputFile], None], help_text: str
) -> None:
    """Render an uploader that passes each file to `on_upload` and then resets itself.

    The file cannot stay in the widget, whose state Streamlit discards on a change of page.
    """
    upload_count = st.session_state.setdefault(label, 0)
    key = f"{label} {upload_count}"  # a new key gives an empty widget

    def handle_upload() -> None:
        if file := st.session_state.get(key):
            on_upload(InputFile(file.name, file.getvalue()))
            st.session_state[label] += 1

    st.file_uploader(label, key=key, on_change=handle_upload, help=help_text)


def render_file_row(text: str, button_label: str, on_remove: Callable[[], Any]) -> None:
    """Render `text` about an uploaded file, beside a button that calls `on_remove`."""
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption(escape_markdown(text))
        st.button(button_label, on_click=on_remove)


def load_network_file(file: InputFile) -> None:
    request_dataset(DatasetSpec(UploadedFiles(file)))


def _load_split_file(file: InputFile | None) -> None:
    """Request the current network with the split in `file`. None removes an uploaded split."""
    request_dataset(replace(DataSettings.get_current().dataset_spec, split=file))
