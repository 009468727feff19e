"""Download buttons, and the names of the files that a page offers."""

from collections.abc import Callable
from typing import Any

import streamlit as st
from streamlit.components import v2

from ..core.errors import InputError
from ..core.network import Network
from ..io.writers import WRITERS
from ..runtime.file_names import build_file_name
from ..runtime.paths import ASSETS_DIRECTORY
from .text import escape_markdown

DOWNLOAD_SCRIPT = (ASSETS_DIRECTORY / "download.js").read_text(encoding="utf-8")


def set_file_name_prefix(*parts: object) -> None:
    """Begin the name of each of this page's downloads with `parts`: the network and the method."""
    st.session_state["file_name_prefix"] = parts


def get_file_name(suffix: str, *details: object) -> str:
    """Return a file name made of the page's prefix, `details` and the extension `suffix`."""
    return build_file_name(suffix, *st.session_state["file_name_prefix"], *details)


def render_inline_download(label: str, file_name: str, content: bytes) -> None:
    """Draw a button that saves `content`, a small UTF-8 file that is sent with the page.

    It works even while redraws keep changing `content`.
    """
    html = '<button class="netattack-download" type="button"></button>'
    button = v2.component("netattack_download", html=html, js=DOWNLOAD_SCRIPT, isolate_styles=False)
    data = {"label": label, "name": file_name, "text": content.decode()}
    button(key=f"download_{label}", data=data, width="content")


def render_server_download(
    label: str, file_name: str, content: bytes | Callable[[], bytes | str], **options: Any
) -> None:
    """Draw a button that fetches `content` from the server after the click.

    A redraw drops the pending file, unless `content` is bytes that stay the same. `options` go to
    `st.download_button`.
    """
    st.download_button(
        label, content, file_name, icon=":material/download:", on_click="ignore", **options
    )


def render_format_downloads(
    network: Network,
    *details: object,
    prepare_network: Callable[[Network], Network] | None = None,
    **options: Any,
) -> None:
    """Draw a download button for each file format.

    A format that cannot store `network` is disabled, with the reason as its tooltip.
    `prepare_network` returns the network to write, and runs only after a click. `details` end the
    file name, and `options` go to `st.download_button`.
    """
    for writer in WRITERS.values():

        def encode_network(write: Callable[[Network], bytes] = writer.write) -> bytes:
            return write(prepare_network(network) if prepare_network else network)

        error_message = None
        try:
            writer.check_can_store(network)
        except InputError as error:
            error_message = escape_markdown(str(error))
        loss_note = "no features" if writer.drops_features(network) else None
        render_server_download(
            f"{writer.label}, {loss_note}" if loss_note else writer.label,
            get_file_name(writer.suffix, *details, loss_note),
            encode_network,
            disabled=error_message is not None,
            help=error_message,
            **options,
        )
