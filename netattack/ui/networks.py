"""The selection of a network, which is shared between pages."""

from collections import Counter
from collections.abc import Callable
from typing import Any

import streamlit as st

from ..core.errors import InputError
from ..core.network import Network
from ..datasets.catalogue import CATALOGUE, load_builtin
from . import session_datasets
from .controlled_widgets import render_controlled_selectbox
from .navigation import build_page
from .notices import add_notice
from .params import ParamCodec, build_optional_codec
from .settings import declare_param
from .text import escape_markdown

NETWORK_CODEC: ParamCodec[Network] = ParamCodec(
    lambda _, text, __: session_datasets.load_by_name(text),
    lambda network, _: session_datasets.resolve_dataset(network).name,
)


def declare_network_param(default: str) -> Network:
    """Declare a page's `network` field. `default` names the built-in network to start with."""
    return declare_param(
        NETWORK_CODEC, lambda _: load_builtin(default), is_always_in_url=True, is_shared=True
    )


def declare_attacked_param() -> Network | None:
    """Declare a field for `network` after another tool's attack, which `diff` makes a trace of."""
    return declare_param(build_optional_codec(NETWORK_CODEC), None, resets_with=["network"])


def render_network_picker(network: Network, apply_changes: Callable[..., None]) -> None:
    """Draw the sidebar's selectbox. `apply_changes` is the page's `Settings.apply_changes`."""
    titles = {name: dataset_info.title for name, dataset_info in CATALOGUE.items()}
    session_titles = {
        dataset.name: f"Yours: {dataset.network.title}"
        for dataset in session_datasets.list_selectable_datasets(network)
    }
    titles |= number_duplicate_titles(session_titles)

    def select_network(name: str) -> None:
        try:
            apply_changes(network=session_datasets.load_by_name(name))
        except InputError as error:  # a download may fail
            add_notice(str(error))

    description = network.description or f"{network.title}:"
    caption = f"{description} {network.n_nodes:,} nodes, {network.n_links:,} links."
    if network.credit:
        caption += f" Data: {network.credit}."
    with st.sidebar:
        render_controlled_selectbox(
            "Network",
            titles,
            session_datasets.resolve_dataset(network).name,
            select_network,
            help="A built-in network, or your own from the Data page.",
        )
        st.caption(escape_markdown(caption))


def number_duplicate_titles(titles: dict[Any, str]) -> dict[Any, str]:
    """Append " (2)", " (3)" and so on to repeated values of `titles`, in place, and return it."""
    title_counts = Counter[str]()
    for key, title in titles.items():
        title_counts[title] += 1
        if title_counts[title] > 1:
            titles[key] += f" ({title_counts[title]})"
    return titles


def list_session_networks() -> list[Network]:
    """Return the networks that this session uploaded, generated or changed, newest first."""
    return [dataset.network for dataset in reversed(session_datasets.get_datasets())]


def require_classes(network: Network) -> None:
    """Stop the page, and say where to get classes, if `network` has fewer than two."""
    if len(network.class_names) < 2:
        st.info(
            escape_markdown(f"An attack hides a node's class, and {network.title} has no classes.")
        )
        st.page_link(
            build_page("data"), label="Detect communities or choose an attribute on the Data page"
        )
        st.stop()
