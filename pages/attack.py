"""Step through an attack, one link at a time."""

import streamlit as st

from netattack.scenes import messages
from netattack.scenes.step_view import Panel, StepView, is_map_ready, prefetch_steps, wait_for_map
from netattack.ui.attack import (
    details,
    export,
    main_view,
    manual_mode,
    presentation_mode,
    shortest,
    sidebar,
)
from netattack.ui.attack.main_view import ShownAttack
from netattack.ui.attack.settings import TABS, AttackSettings
from netattack.ui.background import BackgroundWork
from netattack.ui.navigation import enter_page
from netattack.ui.networks import render_network_picker, require_classes
from netattack.ui.notices import render_notices
from netattack.ui.playback import (
    advance_step,
    is_next_step_due,
    mount_key_listener,
    render_playback_controls,
)
from netattack.ui.plot import VIEW_HEIGHT
from netattack.ui.text import create_slot, escape_markdown

RACE_HEIGHT = "clamp(280px, 100vh - 27rem, 40vw)"
MANUAL_MODE_HEIGHT = "clamp(280px, 100vh - 25rem, 45vw)"
TAB_PANELS = {"inspect": Panel.INSPECTOR, "figure": Panel.FIGURE}


def set_step(step: int) -> None:
    AttackSettings.apply_changes(step=step)


def render_player(attacks: list[ShownAttack], work: BackgroundWork) -> None:
    """Apply key presses and playback to the step, and draw the playback controls."""

    def is_next_step_ready() -> bool:
        return all(
            is_map_ready(attack.scene, min(attack.step + 1, attack.scene.last_step))
            for attack in attacks
        )

    last_step = max(attack.scene.last_step for attack in attacks)
    advance_step(AttackSettings.get_current().step, last_step, set_step, is_next_step_ready())
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", key="player"):
        render_playback_controls(lambda: AttackSettings.get_current().step, last_step, set_step)
        if not (AttackSettings.get_current().attacked or AttackSettings.get_current().present):
            manual_mode.render_manual_toggle(attacks[0])
    if st.session_state.get("playing"):
        work.add_redraw_condition(lambda: is_next_step_due(is_next_step_ready()))


def get_tab_panel() -> Panel:
    """Return the part of the step view that the open tab needs."""
    return TAB_PANELS.get(AttackSettings.get_current().tab, Panel.NONE)


def render_race(attacks: list[ShownAttack], work: BackgroundWork) -> None:
    """Draw two attacks side by side, and the tabs for the first."""
    views = []
    columns = st.columns(2, gap="medium")
    for index, attack in enumerate(attacks):
        gensim_key = f"gensim_{index}"
        panels = get_tab_panel() if index == 0 else Panel.NONE
        view = main_view.fetch_view(attack, work, panels, gensim_key=gensim_key, is_map_first=True)
        with columns[index]:
            main_view.render_racer_heading(view)
            main_view.render_sentence(view, line_count=3)
            view = wait_for_map(view, work)
            main_view.render_map(view, f"map-{index}", RACE_HEIGHT)
            main_view.render_verdict(view, gensim_key)
            main_view.render_network(view, f"network-{index}", RACE_HEIGHT)
        views.append(view)
    render_tabs(attacks[0], views[0], work)


def render_single(attack: ShownAttack, work: BackgroundWork) -> None:
    is_manual = AttackSettings.get_current().turn
    with create_slot("hand_controls"):
        if is_manual:
            manual_mode.render_manual_controls(attack, work)
    panels = Panel.CLASS_SCORES | get_tab_panel()
    view = main_view.fetch_view(attack, work, panels, gensim_key="gensim")
    main_view.render_sentence(view, line_count=1 if is_manual else 2)
    height = MANUAL_MODE_HEIGHT if is_manual else VIEW_HEIGHT
    left, right = st.columns(2)
    with left:
        main_view.render_network(view, "network-view", height)
    view = wait_for_map(view, work)
    with right:
        main_view.render_map(view, "map-view", height)
    main_view.render_verdict(view, "gensim")
    st.caption(escape_markdown(messages.describe_projection(view.scene)))
    left, middle, right = st.columns([5, 4.4, 2.8], gap="medium")
    with left:
        details.render_probabilities(view)
    with middle:
        details.render_gradients(view)
    with right:
        details.render_flip_history(view)
    render_tabs(attack, view, work)


def render_tabs(attack: ShownAttack, view: StepView, work: BackgroundWork) -> None:
    with AttackSettings.render_tabs("tab", TABS):
        match AttackSettings.get_current().tab:
            case "inspect":
                details.render_inspector(view)
            case "notice":
                details.render_detectability(view, work)
            case "shortest":
                shortest.render_shortest_attack(attack, work)
            case "figure":
                export.render_before_and_after(view)
            case "files":
                export.render_exports(view, work)


enter_page()
network = AttackSettings.load_for_page().network
with create_slot("presenting"):
    is_presenting = AttackSettings.get_current().present
    if is_presenting:
        presentation_mode.enable_presentation()
if not is_presenting:
    render_network_picker(network, AttackSettings.apply_changes)
render_notices()
require_classes(network)
mount_key_listener()
with BackgroundWork() as work:
    sidebar.apply_pending_target(work)
    manual_mode.render_discarded_flips_warning()
    if not is_presenting:
        with st.sidebar:
            sidebar.render_controls()
    export.set_attack_file_name_prefix(AttackSettings.get_current())
    racers = AttackSettings.get_current().list_racers()
    attacks = [attack for racer in racers if (attack := main_view.fetch_attack(racer, work))]
    with create_slot("stand_in"):
        settings = AttackSettings.get_current()
        if settings.stand_in and settings.step:  # at step 0 the status text has this notice
            st.warning(messages.FALLBACK_MODEL_NOTICE)
    if len(attacks) < len(racers):
        st.progress(0.1, "Training the GCN and choosing the flips. The first time takes longer.")
        st.skeleton(height=420)
    else:
        render_player(attacks, work)
        if is_presenting:
            presentation_mode.render_attacks(attacks, work)
        elif len(attacks) > 1:
            render_race(attacks, work)
        else:
            render_single(attacks[0], work)
        for attack in attacks:
            prefetch_steps(attack.scene, attack.step, work)
