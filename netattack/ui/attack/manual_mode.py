"""Manual mode ("Your turn"), in which the user selects the flips."""

from collections.abc import Callable

import streamlit as st

from ...attack_specs.targeted import TARGETED_ATTACKS
from ...core.formatting import pluralize
from ...core.network import Network
from ...core.perturbation import MANUAL_AUTHOR
from ...runtime.jobs import Job
from ...scenes.manual_attack import count_fga_flips, describe_manual_result, format_hint
from ..background import RESULT_TIMEOUT_SECONDS, BackgroundWork
from ..controlled_widgets import control_widget
from ..nodes import render_node_picker
from ..text import create_slot, escape_markdown
from .main_view import ShownAttack, add_manual_flip
from .settings import AttackSettings


def render_manual_toggle(attack: ShownAttack) -> None:
    def set_manual_mode(is_manual: bool) -> None:
        flips = attack.scene.trace.flips[: attack.step] if is_manual else ()
        AttackSettings.apply_changes(turn=is_manual, flips=flips, step=len(flips))

    is_manual = AttackSettings.get_current().turn
    help_text = "Take over from this step and flip links yourself. It ends any race."
    st.toggle(
        "Your turn", is_manual, help=help_text, **control_widget("turn", is_manual, set_manual_mode)
    )


def _count_discarded_flips(old: AttackSettings, new: AttackSettings) -> int:
    """Return the number of manual flips in `old` that `new` lacks, or 0 if they were undone."""
    is_same_target = (old.network, old.target) == (new.network, new.target)
    is_undo = (
        is_same_target
        and old.turn
        and new.turn
        and old.constraints == new.constraints
        and new.flips == old.flips[: len(new.flips)]
    )
    if is_undo:
        return 0
    kept_flips = new.flips if is_same_target else ()
    return sum(flip.by == MANUAL_AUTHOR and flip not in kept_flips for flip in old.flips)


def render_discarded_flips_warning() -> None:
    """Offer to restore manual flips that any control, page or file has discarded."""
    state = st.session_state
    current = AttackSettings.get_current()
    previous = state.get("previous_attack_settings", current)
    if _count_discarded_flips(previous, current):
        state["restorable_attack_settings"] = previous
    state["previous_attack_settings"] = current
    restorable = state.get("restorable_attack_settings", current)
    with create_slot("status"):
        discarded_count = _count_discarded_flips(restorable, current)
        if not discarded_count:
            state.pop("restorable_attack_settings", None)
            return
        with st.container(horizontal=True, vertical_alignment="center"):
            st.warning(f"That dropped {pluralize(discarded_count, 'flip')} of yours.")
            st.button(
                "Bring them back", on_click=lambda: AttackSettings.apply_changes(**vars(restorable))
            )
            st.button(
                "Dismiss",
                key="dismiss_game",
                on_click=state.pop,
                args=("restorable_attack_settings", None),
            )


def _can_undo(settings: AttackSettings) -> bool:
    return bool(settings.flips) and settings.flips[-1].by == MANUAL_AUTHOR


def _undo_flip() -> None:
    settings = AttackSettings.get_current()
    if _can_undo(settings):
        AttackSettings.apply_changes(flips=settings.flips[:-1], step=len(settings.flips) - 1)


def render_endpoint_pickers(
    network: Network,
    first_endpoint: int | None,
    on_select_first: Callable[[int], None] | None,
    on_select_second: Callable[[int], None],
) -> None:
    """Draw a selectbox for each endpoint of a link. Without `on_select_first`, that is fixed."""
    if on_select_first:
        render_node_picker(
            "Flip the link from",
            network,
            first_endpoint,
            on_select_first,
            key="turn_from",
            help="One end of the link. A click on a node chooses the other.",
        )
    render_node_picker(
        "to" if on_select_first else "Flip the target's link to",
        network,
        None,
        on_select_second,
        key="turn_to",
        linked_only=False,
        help="The link is added if it is missing, and removed if it is there.",
    )


def render_manual_controls(attack: ShownAttack, work: BackgroundWork) -> None:
    """Draw the controls that add and undo flips, and the user's result compared with FGA's."""
    settings = AttackSettings.get_current()
    scene = attack.scene
    network = settings.network
    is_budget_spent = len(settings.flips) >= settings.budget
    with st.container(border=True):
        with st.container(horizontal=True, vertical_alignment="bottom"):
            render_endpoint_pickers(
                network,
                settings.first_end,
                lambda node: AttackSettings.apply_changes(first_end=node),
                add_manual_flip,
            )
            st.button(
                "Undo",
                icon=":material/undo:",
                on_click=_undo_flip,
                disabled=not _can_undo(settings),
            )
            st.toggle(
                "Hint",
                help="Show the flip with the largest gradient.",
                **AttackSettings.get_input_arguments("hint"),
            )
            st.button(
                f"Let {TARGETED_ATTACKS[settings.method].title} finish",
                help="Raise the Budget first."
                if is_budget_spent
                else "It goes on from your flips.",
                on_click=lambda: AttackSettings.apply_changes(turn=False),
                disabled=is_budget_spent,
            )
        model = scene.attacked_model.model
        baseline_job = Job(
            count_fga_flips, network, settings.constraints, model, scene.defence, settings.seed
        )
        baseline_flip_count = work.get_result(baseline_job, RESULT_TIMEOUT_SECONDS)
        if baseline_flip_count is None:
            status = "FGA is playing…"
        else:
            status = describe_manual_result(
                scene.trace, attack.effects.fooled_step, baseline_flip_count, model.title
            )
        if settings.hint:
            top_flips = [candidate.flip for candidate in attack.effects.top_candidates[-1]]
            status += f" {format_hint(network, settings.target, top_flips)}"
        st.markdown(escape_markdown(status))
