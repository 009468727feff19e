"""The sidebar controls of the Compare page."""

import streamlit as st

from ...evaluation.targets import TARGET_KINDS
from ...experiments.attack_variants import list_attack_variants
from ...models.defences import DEFENCES
from ...models.embeddings import PRESETS
from ...models.victim_specs import TASK_TITLES, VICTIMS
from ..attack.sidebar import render_setting_selectbox
from .settings import CompareSettings, list_compatible_settings, list_compatible_victims


def render_controls(settings: CompareSettings) -> None:
    CompareSettings.render_selectbox(
        "task", "Task", TASK_TITLES, "Fool a classifier, or K-means on 20 dimensions."
    )
    attack_titles = {variant.name: variant.title for variant in list_attack_variants()}
    CompareSettings.render_multiselect(
        "attacks", "Attacks", attack_titles, "Each is run once on each target."
    )
    victim_titles = {name: VICTIMS[name].title for name in list_compatible_victims(settings)}
    CompareSettings.render_multiselect("victims", "Victims", victim_titles, "The models to fool.")
    left, right = st.columns(2)
    with left:
        help_text = "Random nodes of each class, or those of highest degree or betweenness."
        kind_titles = {kind: kind.capitalize() for kind in TARGET_KINDS}
        CompareSettings.render_selectbox("targets", "Targets", kind_titles, help_text)
    right.number_input(
        "How many",
        help="The paper: 20 a class, or 40.",
        **CompareSettings.get_input_arguments("count"),
    )
    with st.expander("More"):
        render_setting_selectbox(CompareSettings, list_compatible_settings(settings))
        st.number_input(
            "Budget",
            help="The most flips on a target.",
            **CompareSettings.get_input_arguments("budget"),
        )
        preset_titles = {name: name.capitalize() for name in PRESETS}
        CompareSettings.render_selectbox(
            "preset", "Preset", preset_titles, "Fast takes a fifth of the paper's walk steps."
        )
        defence_titles = {None: "None"} | {
            name: spec.get_title(settings.network) for name, spec in DEFENCES.items()
        }
        CompareSettings.render_selectbox(
            "defence", "Defence", defence_titles, "The victims train behind it."
        )
        st.number_input(
            "Seed", help="Fixes every random choice.", **CompareSettings.get_input_arguments("seed")
        )
