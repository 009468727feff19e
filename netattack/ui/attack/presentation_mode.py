"""The Attack page for a projector. presenting.css enlarges it, and fits it to the window."""

import streamlit as st

from ...runtime.paths import ASSETS_DIRECTORY
from ...scenes.step_view import wait_for_map
from ..background import BackgroundWork
from ..text import create_slot
from . import main_view, manual_mode
from .main_view import ShownAttack
from .settings import AttackSettings

CHART_HEIGHT = "calc(100cqh - 2.5rem)"  # that of the `fill_` container around it, less a heading


def enable_presentation() -> None:
    """Load the presentation stylesheet, and draw the button that leaves this mode."""
    st.html(ASSETS_DIRECTORY / "presenting.css")
    st.button(
        "Stop presenting",
        key="stop_presenting",
        shortcut="Esc",
        on_click=lambda: AttackSettings.apply_changes(present=False),
    )


def render_attacks(attacks: list[ShownAttack], work: BackgroundWork) -> None:
    if len(attacks) == 1:
        _render_single(attacks[0], work)
        return
    for index, attack in enumerate(attacks):
        _render_racer(index, attack, work)


def _render_single(attack: ShownAttack, work: BackgroundWork) -> None:
    with create_slot("hand_controls"):
        if AttackSettings.get_current().turn:
            manual_mode.render_manual_controls(attack, work)
    view = main_view.fetch_view(attack, work)
    main_view.render_sentence(view, line_count=2)
    left, right = st.container(key="fill_views").columns(2)
    with left:
        main_view.render_network(view, "network-view", CHART_HEIGHT)
    view = wait_for_map(view, work)
    with right:
        main_view.render_map(view, "map-view", CHART_HEIGHT)
    st.container(key="verdict").markdown(main_view.format_verdict(view))


def _render_racer(index: int, attack: ShownAttack, work: BackgroundWork) -> None:
    view = main_view.fetch_view(attack, work)
    text_column, left, right = st.container(key=f"fill_racer_{index}").columns([6, 5, 5])
    with text_column:
        main_view.render_racer_heading(view)
        main_view.render_sentence(view, line_count=4)
        st.markdown(main_view.format_verdict(view))
    with left:
        main_view.render_network(view, f"network-{index}", CHART_HEIGHT)
    with right:
        main_view.render_map(wait_for_map(view, work), f"map-{index}", CHART_HEIGHT)
