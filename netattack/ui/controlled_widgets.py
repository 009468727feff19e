"""Widgets whose value the program may change, as well as the user."""

from collections.abc import Callable, Mapping
from typing import Any

import streamlit as st


def control_widget(name: str, value: object, on_change: Callable[[Any], object]) -> dict[str, Any]:
    """Return the `key` and `on_change` arguments for a widget whose default is `value`.

    `name` is unique on the page, and `on_change` receives each value that the user enters.
    When the program changes `value`, the key changes, which replaces the widget. Setting it through
    the session state would race with the browser, which may send the old value back as user input.
    """
    versions = st.session_state.setdefault("widget_versions", {})
    versions.setdefault(name, 0)

    def get_current_key() -> str:
        return f"{name}_{versions[name]}"

    if st.session_state.get(get_current_key(), value) != value:
        versions[name] += 1
    key = get_current_key()

    def handle_change() -> None:
        is_replaced = key != get_current_key()
        if not is_replaced and st.session_state.get(key, value) != value:
            on_change(st.session_state[key])

    return {"key": key, "on_change": handle_change}


def render_controlled_selectbox(
    label: str,
    titles: Mapping[Any, str],
    value: object,
    on_change: Callable[[Any], object],
    **options: Any,
) -> None:
    """Draw a choice among the keys of `titles`, with `value` selected.

    The titles must be unique. A key may be None. `on_change` receives the selected key, and
    `options` go to `st.selectbox`.
    """
    keys_by_title = {title: key for key, title in titles.items()}
    widget_arguments = control_widget(
        "|".join([label, *keys_by_title]),
        titles[value],
        lambda title: on_change(keys_by_title[title]),
    )
    st.selectbox(label, keys_by_title, list(titles).index(value), **widget_arguments, **options)
