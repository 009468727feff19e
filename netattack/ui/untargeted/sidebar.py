"""The sidebar controls of the Whole network page."""

import streamlit as st

from ...attack_specs.untargeted import GLOBAL_ATTACKS
from ...models.victim_specs import SETTINGS
from ..networks import list_session_networks, number_duplicate_titles
from .settings import GlobalAttackSettings


def render_controls(settings: GlobalAttackSettings) -> None:
    attack_titles = {name: spec.title for name, spec in GLOBAL_ATTACKS.items()}
    summaries = " ".join(f"{spec.title} {spec.summary}." for spec in GLOBAL_ATTACKS.values())
    GlobalAttackSettings.render_multiselect("attacks", "Attacks", attack_titles, summaries)
    help_text = "The flips that each attack may make, as a share of the links."
    st.slider(
        "Budget",
        format="%d%%",
        help=help_text,
        **GlobalAttackSettings.get_input_arguments("percent"),
    )
    help_text = "Whether the GCN is trained after the attack, or before it."
    GlobalAttackSettings.render_selectbox("setting", "Setting", SETTINGS, help_text)
    with st.expander("More"):
        help_text = "This network as another tool left it. Load it on the Data page first."
        other_networks = [
            network
            for network in (*list_session_networks(), settings.attacked)
            if network and network is not settings.network
        ]
        titles = number_duplicate_titles(
            {None: "None"} | {network: network.title for network in other_networks}
        )
        GlobalAttackSettings.render_selectbox(
            "attacked", "Another tool's attack", titles, help_text
        )
        help_text = "For each point, under poisoning. The band spans them."
        st.number_input(
            "Retrainings",
            help=help_text,
            **GlobalAttackSettings.get_input_arguments("retrainings"),
        )
        st.number_input(
            "Seed",
            help="Fixes every random choice.",
            **GlobalAttackSettings.get_input_arguments("seed"),
        )
