"""The browser's address bar and history.

The session state holds the current query. The query that arrives with a rerun may be stale when
the user acts quickly, so it is used only on a new page and after Back or Forward.
"""

import streamlit as st
from streamlit.components import v2
from streamlit.runtime.scriptrunner import get_script_run_ctx

from ..runtime.paths import ASSETS_DIRECTORY

HISTORY_SCRIPT = (ASSETS_DIRECTORY / "history.js").read_text(encoding="utf-8")


def mount_script() -> None:
    """Add history.js to the page. It reruns the page when the server reconnects, too."""
    with st.container(key="unseen_history"):
        script = v2.component("netattack_history", js=HISTORY_SCRIPT)
        script(key="history", on_reconnected_change=lambda: None)


def record_page_change(path: str) -> None:
    """Unset the session's query, and add a history entry for the page at `path`.

    The session's first page, Back and Forward have an entry already.
    """
    is_first_page = "address" not in st.session_state
    st.session_state.update(address=None, first_page=is_first_page)
    if not is_first_page and not _is_history_navigation():
        _add_entry(st.query_params.to_dict(), f"./{path}")


def is_query_unset() -> bool:
    """Return whether `set_session_query` is yet to be called for the current page."""
    return st.session_state["address"] is None


def get_incoming_query() -> dict[str, str] | None:
    """Return the query if a URL, a reload, Back or Forward started this run, or else None.

    A click in the navigation bar carries no query.
    """
    query = st.query_params.to_dict()
    is_opened_by_url = is_query_unset() and (query or st.session_state["first_page"])
    return query if is_opened_by_url or _is_history_navigation() else None


def set_session_query(query: dict[str, str]) -> None:
    st.session_state["address"] = query


def update_address_bar(add_entry: bool = False) -> None:
    """Write the session's query to the address bar, in a new history entry if `add_entry`."""
    query = st.session_state["address"]
    if add_entry:
        _add_entry(query)
    elif st.query_params.to_dict() != query or _is_history_navigation():
        st.query_params.from_dict(query)  # after Back, a late write may have changed the entry


def _add_entry(query: dict[str, str], path: str = "") -> None:
    """Make history.js add an entry, through a `new_entry` parameter that is removed at once."""
    st.query_params.from_dict(query | {"new_entry": path})
    st.query_params.from_dict(query)


def _is_history_navigation() -> bool:
    """Return whether Back or Forward started this run.

    Streamlit has no public interface for this, so requirements.txt bounds its version.
    """
    context = get_script_run_ctx()
    return context is not None and context.is_history_navigation
