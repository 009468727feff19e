"""The Attack page's controls."""

from collections.abc import Sequence

import numpy as np
import streamlit as st

from ...attack_specs.targeted import TARGETED_ATTACKS, TargetedAttackSpec
from ...core.constraints import MODES
from ...evaluation.targets import TARGET_KINDS, rank_by_centrality
from ...experiments.attack_variants import list_attack_variants
from ...models.defences import DEFENCES
from ...models.embeddings import PRESETS
from ...models.victim_specs import EVASION, SETTINGS, TASK_TITLES, VICTIMS
from ...projections.decision import MAP_TITLES
from ...runtime.jobs import Job
from ...traces.difference import FLIP_ORDER_NOTE
from ..background import BackgroundWork
from ..nodes import render_node_picker
from ..settings import Settings
from ..text import create_slot, escape_markdown
from .settings import CLICK_ACTIONS, AttackSettings, get_available_tasks, list_available_victims

TARGET_BUTTON_HELP = {
    "random": "A linked node at random.",
    "hubs": "The node with the most links; press again for the next.",
    "bridges": "The node on the most shortest paths; press again for the next.",
}


def apply_pending_target(work: BackgroundWork) -> None:
    """Select the target that a Random, Hub or Bridge button requested, once its ranking is ready.

    A repeated press of the same button selects the next node in the ranking.
    """
    kind = st.session_state.get("picking")
    if kind is None:
        return
    settings = AttackSettings.get_current()
    if kind == "random":
        candidates = np.random.default_rng().permutation(np.flatnonzero(settings.network.degrees))
    else:
        ranking = work.get_result(Job(rank_by_centrality, settings.network, kind), timeout=0.5)
        if ranking is None:
            return
        candidates = ranking[: TARGET_KINDS[kind]]
    if len(candidates):
        index = 0
        if st.session_state.get("picked") == (kind, settings.target):
            index = int(np.flatnonzero(candidates == settings.target).max(initial=-1)) + 1
        AttackSettings.apply_changes(target=int(candidates[index % len(candidates)]))
        st.session_state["picked"] = kind, AttackSettings.get_current().target
    del st.session_state["picking"]


def render_controls() -> None:
    settings = AttackSettings.get_current()
    render_node_picker(
        "Target",
        settings.network,
        settings.target,
        lambda node: AttackSettings.apply_changes(target=node),
        key="attack_target",
        help="The node to hide. You can also click one in either view.",
    )
    with st.container(horizontal=True, gap="xsmall", wrap=False):
        for kind, help_text in TARGET_BUTTON_HELP.items():
            st.button(
                kind.removesuffix("s").capitalize(),
                help=help_text,
                on_click=st.session_state.__setitem__,
                args=("picking", kind),
                width="stretch",
            )
    with create_slot("picking"):
        if "picking" in st.session_state:
            st.caption("Ranking the nodes…")
    if settings.attacked:
        st.caption(
            escape_markdown(f"The flips that lead to {settings.attacked.title}. {FLIP_ORDER_NOTE}")
        )
        st.button(
            "Use our attacks instead", on_click=lambda: AttackSettings.apply_changes(attacked=None)
        )
    else:
        _render_attack_controls(TARGETED_ATTACKS[settings.method])
    with st.expander("More", key="attack_more", on_change="rerun") as expander:
        if expander.open:  # every widget drawn makes a step slower
            _render_advanced_controls(settings)


def _render_attack_controls(attack_spec: TargetedAttackSpec) -> None:
    summaries = " ".join(f"{spec.title} {spec.summary}." for spec in TARGETED_ATTACKS.values())
    AttackSettings.render_selectbox(
        "method",
        "Attack",
        {name: spec.title for name, spec in TARGETED_ATTACKS.items()},
        summaries,
    )
    modes = {mode: f"{mode.capitalize()}: {MODES[mode]}" for mode in attack_spec.modes}
    AttackSettings.render_selectbox(
        "mode", "Mode", modes, "Which links the attack may add or remove."
    )
    st.number_input(
        "Budget", help="The most links to flip.", **AttackSettings.get_input_arguments("budget")
    )


def render_setting_selectbox(settings_class: type[Settings], setting_names: Sequence[str]) -> None:
    """Draw the choice of poisoning or evasion, for the `setting` field of `settings_class`."""
    help_text = "Poisoning changes what a model learns from; evasion, only what it is asked about."
    settings_class.render_selectbox(
        "setting", "Setting", {name: SETTINGS[name] for name in setting_names}, help_text
    )
    with create_slot("only_poisoning"):
        if EVASION not in setting_names:
            st.caption("An embedding can only be retrained.")


def _render_advanced_controls(settings: AttackSettings) -> None:
    help_text = "Fill the window, for a projector. Page Up and Page Down step; Escape leaves."
    st.toggle("Present", help=help_text, **AttackSettings.get_input_arguments("present"))
    AttackSettings.render_selectbox(
        "map",
        "Map",
        MAP_TITLES,
        "t-SNE and UMAP flatten the victim's vectors. The decision view shows its class scores.",
    )
    victims = {name: VICTIMS[name].title for name in list_available_victims(settings)}
    AttackSettings.render_selectbox(
        "embedding", "Victim", victims, "The model that is mapped and judged."
    )
    render_setting_selectbox(AttackSettings, VICTIMS[settings.embedding].settings)
    defences = {None: "None"} | {
        name: spec.get_title(settings.network) for name, spec in DEFENCES.items()
    }
    AttackSettings.render_selectbox(
        "defence", "Defence", defences, "The victims train behind it. Only Query knows of it."
    )
    rivals: dict[str | None, str] = {
        None: "No race during your turn" if settings.turn else "No other attack"
    }
    if not settings.turn:
        rivals |= {variant.name: variant.title for variant in list_attack_variants()}
    AttackSettings.render_selectbox(
        "rival", "Race against", rivals, "A second attack on the same target, side by side."
    )
    AttackSettings.render_selectbox(
        "click",
        "Clicking a node",
        CLICK_ACTIONS,
        "Inspecting marks it in both views and lists its nearest neighbours.",
    )
    tasks = {task: TASK_TITLES[task] for task in get_available_tasks(settings)}
    AttackSettings.render_selectbox(
        "task", "Task", tasks, "An embedding feeds a classifier, or K-means."
    )
    presets = {None: "By the network's size"} | {name: name.capitalize() for name in PRESETS}
    AttackSettings.render_selectbox(
        "preset", "Preset", presets, "Fast takes a fifth of the paper's walk steps."
    )
    dims = {None: "By the network's size"} | {
        dim: str(dim) for dim in (20, 128, settings.dim or 20)
    }
    AttackSettings.render_selectbox(
        "dim", "Dimensions", dims, "The length of each node's embedding."
    )
    st.number_input(
        "Seed", help="Fixes every random choice.", **AttackSettings.get_input_arguments("seed")
    )
    if "degree_test" in TARGETED_ATTACKS[settings.method].options:
        help_text = "Refuse flips that change the degree distribution. Strict on tiny networks."
        st.toggle(
            "Degree test", help=help_text, **AttackSettings.get_input_arguments("degree_test")
        )
