"""Exercises to play against FGA and a proved minimum of flips (par), and their grading."""

import streamlit as st

from netattack.teaching.course import COURSE, EXERCISE_TITLES, format_challenge_title
from netattack.ui.background import BackgroundWork
from netattack.ui.challenges.grading import render_grading
from netattack.ui.challenges.play import render_challenge
from netattack.ui.challenges.settings import TABS, ChallengeSettings
from netattack.ui.controlled_widgets import render_controlled_selectbox
from netattack.ui.navigation import enter_page
from netattack.ui.notices import render_notices

enter_page()
settings = ChallengeSettings.load_for_page()
with st.container(horizontal=True, vertical_alignment="center"):
    ChallengeSettings.render_segmented_control("tab", "Section", TABS)
    if settings.tab == "play":
        titles = {
            exercise.challenge: title
            for exercise, title in zip(COURSE, EXERCISE_TITLES, strict=True)
        }
        titles = titles | {settings.challenge: format_challenge_title(settings.challenge)}
        render_controlled_selectbox(
            "Challenge",
            titles,
            settings.challenge,
            ChallengeSettings.select_challenge,
            label_visibility="collapsed",
        )
render_notices()
with BackgroundWork() as work:
    if settings.tab == "play":
        render_challenge(work)
    else:
        render_grading(work)
