"""The shell around every page: navigation, shared styles and plain error messages."""

import gc

import streamlit as st

from ..core.errors import InputError
from ..runtime.memory import use_huge_pages
from ..runtime.paths import APP_DIRECTORY, ASSETS_DIRECTORY
from ..runtime.precompile import precompile_in_background
from . import history
from .download import set_file_name_prefix
from .notices import clear_notices
from .plot import preload_plotly
from .text import escape_markdown

PAGE_TITLES = {
    "attack": "Attack",
    "compare": "Compare",
    "network": "Whole network",
    "links": "Link privacy",
    "data": "Data",
    "learn": "Learn",
    "challenges": "Challenges",
}
HOME_PAGE = "attack"


def build_page(name: str) -> st.Page:
    """Return the Streamlit page for `name`, a key of `PAGE_TITLES`."""
    path = APP_DIRECTORY / "pages" / f"{name}.py"
    return st.Page(
        path,
        title=PAGE_TITLES[name],
        url_path=name if name != HOME_PAGE else "home",
        default=name == HOME_PAGE,
    )


def run_app() -> None:
    """Draw the shell and run the selected page. An `InputError` is shown as a message."""
    gc.set_threshold(50_000)  # with torch loaded, each full collection stalls every session
    use_huge_pages()
    precompile_in_background()
    st.set_page_config(page_icon=ASSETS_DIRECTORY / "icon.svg", layout="wide")
    st.html(ASSETS_DIRECTORY / "dashboard.css")
    # The default page is served at "/", so the path with its name needs a hidden page.
    home_alias = st.Page(
        APP_DIRECTORY / "pages" / f"{HOME_PAGE}.py",
        title=PAGE_TITLES[HOME_PAGE],
        visibility="hidden",
    )
    current_page = st.navigation([*map(build_page, PAGE_TITLES), home_alias], position="top")
    if st.session_state.get("page_title") != current_page.title:
        st.session_state.update(page_title=current_page.title, playing=False)
        history.record_page_change(current_page.url_path)
        clear_notices()
    history.mount_script()
    preload_plotly()
    set_file_name_prefix()
    st.session_state["inside_shell"] = True
    try:
        current_page.run()
    except InputError as error:
        st.error(escape_markdown(str(error)))


def enter_page() -> None:
    """Make sure that the page runs inside `run_app`. Every page calls this first.

    On a cold server, Streamlit runs the page of a deep link without app.py.
    """
    if not st.session_state.pop("inside_shell", False):
        run_app()
        st.stop()
