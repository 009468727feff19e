"""The URL of a challenge with the Attack page's current settings."""

from urllib.parse import urljoin

import streamlit as st

from ...models.victim_specs import SUPERVISED_NAMES
from ...runtime.jobs import Job
from ...teaching import challenge_messages
from ...teaching.challenge import CHALLENGE_NETWORKS, Challenge
from ..attack.settings import AttackSettings
from ..background import RESULT_TIMEOUT_SECONDS, BackgroundWork
from ..text import escape_markdown, render_heading


def render_challenge_url(settings: AttackSettings, work: BackgroundWork) -> None:
    render_heading("Set it as a challenge")
    network_name = settings.network.builtin
    if network_name is None or network_name not in CHALLENGE_NETWORKS:
        st.caption("A challenge needs a built-in network as it comes, which every student has.")
        return
    has_hints = st.toggle("With hints", help="The player is always told what FGA would flip next.")
    victim = settings.embedding if settings.embedding in SUPERVISED_NAMES else "gcn"
    target_name = settings.network.names[settings.target]
    challenge = Challenge(
        network_name, target_name, settings.mode, victim, settings.defence, settings.seed, has_hints
    )
    if work.get_result(Job(Challenge.is_fooled_by, challenge, ()), RESULT_TIMEOUT_SECONDS):
        st.caption(
            escape_markdown(f"The {challenge.victim_name} is already wrong about this target.")
        )
        return
    url = urljoin(st.context.url or "", f"challenges?{challenge.query_string}")
    st.code(url, language=None, wrap_lines=True)
    rules_text = challenge_messages.describe_challenge_rules(
        challenge, is_victim_replaced=victim != settings.embedding
    )
    st.caption(escape_markdown(rules_text))
