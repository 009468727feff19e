"""The downloads of the "Keep chosen links secret" section."""

import pandas as pd
import streamlit as st

from ...core.errors import InputError
from ...core.formatting import pluralize
from ...io.csv_export import append_settings, encode_csv
from ...io.writers import WRITERS
from ...link_prediction.publishing import build_published_network
from ...runtime.jobs import Job
from ...traces.trace import Trace
from ..background import RESULT_TIMEOUT_SECONDS, BackgroundWork
from ..download import get_file_name, render_inline_download, render_server_download
from ..text import create_slot, escape_markdown
from .settings import LinkPrivacySettings


def render_table_download(
    label: str, table: pd.DataFrame, trace: Trace, file_name_part: str, **settings: object
) -> None:
    """Offer `table` as CSV, with `settings` and the arguments of `hide_links` that gave `trace`."""
    arguments = {"budget": trace.budget - trace.options["decoys"], **trace.options}
    table = append_settings(table, trace.network.title, arguments | settings)
    render_inline_download(label, get_file_name(".csv", file_name_part), encode_csv(table))


def _encode_network(trace: Trace, file_format: str, with_attributes: bool) -> tuple[bytes, bool]:
    """Return the file to publish, and whether `file_format` leaves features out of it."""
    published = build_published_network(trace, with_attributes=with_attributes)
    writer = WRITERS[file_format]
    return writer.write(published), writer.drops_features(published)


def render_network_download(trace: Trace, work: BackgroundWork) -> None:
    """Offer the network after all flips of `trace`, in the format that the settings name."""
    settings = LinkPrivacySettings.get_current()
    st.markdown(
        f"This is the network without the {pluralize(len(trace.secret), 'secret link')}, after "
        f"{pluralize(len(trace.flips), 'flip')}. Its nodes are sorted by name, because their order "
        "could give a secret away. **Publish only this file.** The tables of deletions and ranks "
        "name the secrets."
    )
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        with st.container(width=220):
            labels = {name: writer.label for name, writer in WRITERS.items()}
            LinkPrivacySettings.render_selectbox(
                "format", "Format", labels, "Only .npz can hold features."
            )
        help_text = "Otherwise the file holds only names and links."
        st.toggle(
            "With classes and features",
            help=help_text,
            **LinkPrivacySettings.get_input_arguments("attributes"),
        )
        job = Job(_encode_network, trace, settings.format, settings.attributes)
        try:
            content, drops_features = work.get_result(job, RESULT_TIMEOUT_SECONDS) or (b"", False)
        except InputError as error:
            st.error(escape_markdown(str(error)))
            return
        file_name = get_file_name(WRITERS[settings.format].suffix, "to publish")
        render_server_download("Network to publish", file_name, content, disabled=not content)
    with create_slot("publishing"):
        if settings.attributes:
            st.warning(
                "A class or feature that was computed from the links, such as a detected community "
                "or a degree, can give the secrets away."
            )
        if drops_features:
            st.caption("This format cannot hold the features. Choose .npz to keep them.")
