"""The Data page: uploads, generates, previews and saves a network."""

import streamlit as st

from netattack.ui import session_datasets
from netattack.ui.data import preview
from netattack.ui.data.dataset_options import render_dataset_options
from netattack.ui.data.generator import render_generator
from netattack.ui.data.loading import get_load_failure, run_requests
from netattack.ui.data.pair_diff import get_pair_diff, render_pair_diff, render_pair_upload
from netattack.ui.data.reading import is_reading_failure, render_failure, render_reading
from netattack.ui.data.settings import SOURCES, DataSettings
from netattack.ui.data.typed_links import render_typed_links
from netattack.ui.data.upload import render_upload
from netattack.ui.download import set_file_name_prefix
from netattack.ui.navigation import build_page, enter_page
from netattack.ui.networks import render_network_picker
from netattack.ui.notices import render_notices
from netattack.ui.text import create_slot, escape_markdown

SOURCE_RENDERERS = {
    "upload": render_upload,
    "type": render_typed_links,
    "generate": render_generator,
    "pair": render_pair_upload,
}


def remove_current_network() -> None:
    """Remove the current network from the session, unless it is built in, and show the default."""
    network = DataSettings.get_current().network
    if not network.builtin:
        DataSettings.apply_changes(network=DataSettings().network, attacked=None)
        session_datasets.remove_network(network)


enter_page()
DataSettings.load_for_page()
render_notices()
failure_slot = create_slot("failure")
source_column, preview_column = st.columns([3, 7], gap="medium")
with preview_column, create_slot("status"):
    run_requests()
failure = get_load_failure()
if failure:
    with failure_slot:
        render_failure(failure)

settings = DataSettings.get_current()
network = settings.network
attacked = settings.attacked if settings.source == "pair" else None
set_file_name_prefix(network.title)
render_network_picker(network, DataSettings.apply_changes)
if not network.builtin:
    st.sidebar.button(
        "Remove from the list",
        on_click=remove_current_network,
        help="Forget this network, in all of its versions.",
    )
with source_column, st.container(key="source_controls"):
    with DataSettings.render_tabs("source", SOURCES):
        SOURCE_RENDERERS[settings.source]()
    preview.render_notes(network)
with preview_column:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.subheader(escape_markdown(network.title), anchor=False)
        preview.render_downloads(network)
        if len(network.class_names) > 1 and not attacked:
            st.button(
                "Attack this network",
                type="primary",
                on_click=lambda: st.switch_page(build_page("attack")),
            )
    with create_slot("survey"):
        network_preview = preview.get_preview(network)
    preview.render_counts(network_preview)
    is_connected = len(network_preview.component_sizes) == 1
    render_dataset_options(settings.dataset_spec, network, is_connected)
    with create_slot("advice"):
        if network.split:
            st.caption(f"Split: {network.split}. Every model uses it.")
        if len(network.class_names) < 2:
            st.info("An attack needs two or more classes. Choose where they come from, just above.")
        pair_diff = get_pair_diff(network, attacked) if attacked else None
    with create_slot("reading"):
        # The reading options appear once, because their widgets have the same keys for any file.
        if not (failure and is_reading_failure(failure)):
            if attacked:
                attacked_spec = session_datasets.resolve_dataset(attacked).spec
                render_reading(attacked_spec, "attacked", "How the attacked file was read")
            else:
                render_reading(settings.dataset_spec, "network", "How the file was read")
    if pair_diff:
        render_pair_diff(pair_diff)
    else:
        preview.render_charts(network_preview)
