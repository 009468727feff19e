"""The controls that step through an attack: buttons, a slider and the arrow keys.

During playback, `st.session_state["playing"]` is the `time.monotonic()` of the last step.
Otherwise it is false.
"""

import time
from collections.abc import Callable

import streamlit as st
from streamlit.components import v2

from ..runtime.paths import ASSETS_DIRECTORY
from .controlled_widgets import control_widget

KEYS_SCRIPT = (ASSETS_DIRECTORY / "keys.js").read_text(encoding="utf-8")
STEP_SECONDS = 1.3
FIRST_STEP_ADVANCE_SECONDS = 1  # the first step after Play comes this much sooner than the others


def is_next_step_due(is_next_ready: bool = True) -> bool:
    """Return whether playback is on, and the current step has been shown for `STEP_SECONDS`."""
    step_time = st.session_state.get("playing", 0)
    return bool(step_time) and is_next_ready and time.monotonic() - step_time > STEP_SECONDS


def mount_key_listener() -> None:
    """Add keys.js to the page. Call it before slow work, so that presses during that count."""
    with st.container(key="unseen_keys"):
        v2.component("netattack_keys", js=KEYS_SCRIPT)(key="keys", on_presses_change=lambda: None)


def advance_step(
    step: int, last_step: int, set_step: Callable[[int], None], is_next_ready: bool = True
) -> None:
    """Call `set_step` with `step` moved by new key presses, or by one if playback is due.

    A key press stops playback, and so does reaching `last_step`.
    """
    # keys.js reports a running sum, +1 for each press of the right arrow and -1 for the left.
    counter = st.session_state["keys"].get("presses") or {"id": "", "sum": 0}
    applied_sums = st.session_state.setdefault("presses_applied", {})
    key_offset = counter["sum"] - applied_sums.get(counter["id"], 0)
    step_time = st.session_state.get("playing")
    if not key_offset and step < last_step and is_next_step_due(is_next_ready):
        step += 1
        step_time = time.monotonic()
    should_stop = key_offset != 0 or step >= last_step
    st.session_state["playing"] = False if should_stop else step_time
    set_step(max(0, min(step + key_offset, last_step)))
    # Unlike an access to the session state, a write to a plain dict cannot be interrupted by a
    # newer run, which would apply the same presses again.
    applied_sums[counter["id"]] = counter["sum"]


def render_playback_controls(
    get_step: Callable[[], int], last_step: int, set_step: Callable[[int], None]
) -> None:
    """Draw the buttons and the slider into the current container, which is horizontal.

    `get_step` is called again when a button is pressed, since the step may have changed by then.
    """

    def seek_step(get_new_step: Callable[[], int]) -> None:
        st.session_state["playing"] = False
        set_step(max(0, min(last_step, get_new_step())))

    def toggle_playback() -> None:
        if st.session_state.get("playing"):
            st.session_state["playing"] = False
            return
        st.session_state["playing"] = time.monotonic() - FIRST_STEP_ADVANCE_SECONDS
        if get_step() >= last_step:
            set_step(0)

    def render_seek_button(label: str, icon: str, get_new_step: Callable[[], int]) -> None:
        st.button(
            label,
            icon=f":material/{icon}:",
            on_click=seek_step,
            args=(get_new_step,),
            key=f"go_{label}",
        )

    render_seek_button("First", "first_page", lambda: 0)
    render_seek_button("Back", "chevron_left", lambda: get_step() - 1)
    label, icon = ("Pause", "pause") if st.session_state.get("playing") else ("Play", "play_arrow")
    st.button(
        label,
        icon=f":material/{icon}:",
        type="primary",
        on_click=toggle_playback,
        key="go_play",
        width=90,
    )
    render_seek_button("Next", "chevron_right", lambda: get_step() + 1)
    render_seek_button("Last", "last_page", lambda: last_step)
    slider_arguments = control_widget("step", get_step(), lambda step: seek_step(lambda: step))
    st.slider(
        "Step",
        0,
        max(last_step, 1),
        get_step(),
        label_visibility="collapsed",
        disabled=not last_step,
        **slider_arguments,
    )
    st.markdown(f"**Step {get_step()} of {last_step}**", width=115)
