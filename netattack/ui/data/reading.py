"""How an upload is read: the question or error about it, or else an expander with its reading."""

from dataclasses import replace

import streamlit as st
from streamlit.components import v2

from ...io.options import ReadOptions
from ...runtime.paths import ASSETS_DIRECTORY
from ..text import escape_markdown, render_heading, render_status_text
from .dataset_spec import DatasetSpec, UploadedFiles
from .first_rows import NODE_ROLE_TITLES, render_first_rows
from .loading import LoadFailure, NetworkField, discard_load_failure, request_dataset
from .reading_options import render_reading_options
from .settings import DataSettings

SCROLL_SCRIPT = (ASSETS_DIRECTORY / "scroll-to-top.js").read_text(encoding="utf-8")
DISCARD_HELP = "Keep the network below as it is."


def render_failure(failure: LoadFailure) -> None:
    """Render the question or the error, with the file's first rows and options if they may help."""
    with st.container(key="unseen_scroll"):
        v2.component("netattack_scroll", js=SCROLL_SCRIPT)(key=f"scroll_{hash(failure.spec)}")
    upload = failure.spec.upload
    if upload and failure.readings:
        with st.container(border=True, key="question"):
            _render_question(failure, upload)
            if upload.preview or upload.table_preview:
                with st.expander("Read it another way", type="compact"):
                    render_reading_options(failure.spec, upload, failure.field)
        return
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        st.error(escape_markdown(failure.message))
        st.button("Discard", on_click=discard_load_failure, help=DISCARD_HELP)
    if not upload or not is_reading_failure(failure):
        return
    has_preview = upload.preview or upload.table_preview
    if has_preview or failure.is_encoding_error or upload.options != ReadOptions():
        with st.container(border=True):
            options_column, rows_column = st.columns(2, gap="medium")
            with options_column:
                render_heading("Read it another way")
                render_reading_options(failure.spec, upload, failure.field)
            with rows_column:
                _render_failed_rows(upload)


def is_reading_failure(failure: LoadFailure) -> bool:
    """Return whether `failure` came from a new file or from a change of `ReadOptions`."""
    current_spec = DataSettings.get_current().dataset_spec
    return failure.spec.upload not in (None, current_spec.upload)


def render_reading(spec: DatasetSpec, field: NetworkField, label: str) -> None:
    """Render an expander called `label` with the first rows and options of the loaded `spec`."""
    upload = spec.upload
    if not upload:
        return
    expander = st.expander(label, type="compact", key="reading", on_change="rerun")
    if not expander.open:  # a preview parses its file again
        return
    with expander:
        if upload.preview or upload.table_preview or upload.options != ReadOptions():
            render_reading_options(spec, upload, field)
        else:
            st.caption("This file's format says what each part means, so there is no choice.")
        render_first_rows(upload.network_file, upload.preview)
        if upload.node_table:
            render_first_rows(upload.node_table, upload.table_preview, NODE_ROLE_TITLES)


def _render_question(failure: LoadFailure, upload: UploadedFiles) -> None:
    """Render the question and a button for each reading, beside the first rows of the file."""
    question_column, rows_column = st.columns(2, gap="medium")
    with question_column:
        render_status_text(failure.message, line_count=1)
        with st.container(horizontal=True):
            for index, reading in enumerate(failure.readings):
                answered_upload = replace(upload, options=reading.apply_to(upload.options))
                st.button(
                    escape_markdown(reading.label),
                    key=f"answer_{index}_{hash(upload)}",  # a new question gets new buttons
                    on_click=request_dataset,
                    args=(failure.spec.with_upload(answered_upload), failure.field),
                    wrap=True,
                )
            st.button(
                "Discard",
                key=f"discard_{hash(upload)}",
                on_click=discard_load_failure,
                help=DISCARD_HELP,
                type="tertiary",
            )
    with rows_column:
        _render_failed_rows(upload)


def _render_failed_rows(upload: UploadedFiles) -> None:
    """Render the first rows of the file at fault: the node table, if the network loads alone."""
    if upload.node_table and upload.table_preview:
        render_first_rows(upload.node_table, upload.table_preview, NODE_ROLE_TITLES)
    else:
        render_first_rows(upload.network_file, upload.preview)
