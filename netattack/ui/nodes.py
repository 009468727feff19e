"""The widget that selects a node by name."""

from collections.abc import Callable

import numpy as np
import streamlit as st

from ..core.errors import InputError
from ..core.network import Network
from .controlled_widgets import control_widget
from .text import escape_markdown

MAX_LISTED_NODES = 4000  # a longer list slows every step; other names can still be typed


def render_node_picker(
    label: str,
    network: Network,
    node: int | None,
    on_select: Callable[[int], None],
    *,
    key: str,
    help: str,
    linked_only: bool = True,
) -> None:
    """Draw a selectbox of node names, with the index `node` selected.

    `on_select` receives the index of the selected node. If `linked_only`, isolated nodes are not
    listed.
    """
    error_key = f"{key}_error"

    def select_node(name: str | None) -> None:
        try:
            if name is not None:
                on_select(network.get_node_index(name))
        except InputError as error:
            st.session_state[error_key] = str(error)

    selectable_nodes = (
        np.flatnonzero(network.degrees) if linked_only else np.arange(network.n_nodes)
    )
    listed_nodes = np.union1d(
        selectable_nodes[:MAX_LISTED_NODES], [] if node is None else [node]
    ).astype(int)
    name = None if node is None else network.names[node]
    st.selectbox(
        label,
        [network.names[index] for index in listed_nodes.tolist()],
        index=None if node is None else int(listed_nodes.searchsorted(node)),
        **control_widget(f"{key}_{id(network)}", name, select_node),
        help=help,
        placeholder="Type a name",
        accept_new_options=len(selectable_nodes) > MAX_LISTED_NODES,
    )
    error_message = st.session_state.pop(error_key, None)
    if error_message:
        st.warning(escape_markdown(error_message))
