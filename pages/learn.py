"""The Learn page: eight short lessons."""

import streamlit as st

from netattack.ui.background import BackgroundWork
from netattack.ui.learn import extension_lessons, paper_lessons
from netattack.ui.learn.settings import LESSON_TITLES, LearnSettings
from netattack.ui.navigation import enter_page
from netattack.ui.notices import render_notices

LESSON_RENDERERS = (
    paper_lessons.render_embedding_lesson,
    paper_lessons.render_gradient_lesson,
    paper_lessons.render_modes_lesson,
    paper_lessons.render_transfer_lesson,
    paper_lessons.render_link_hiding_lesson,
    extension_lessons.render_poisoning_lesson,
    extension_lessons.render_defence_lesson,
    extension_lessons.render_global_attack_lesson,
)

enter_page()
settings = LearnSettings.load_for_page()
render_notices()
titles = {number: f"{number} · {title}" for number, title in LESSON_TITLES.items()}
LearnSettings.render_segmented_control("lesson", "Lesson", titles)
with BackgroundWork() as work:
    with st.container():
        page_link = LESSON_RENDERERS[settings.lesson - 1](settings, work)
    with st.container(horizontal=True, horizontal_alignment="right"):
        if page_link and settings.guess:
            page_title, open_page = page_link
            st.button(
                f"Open this on the {page_title} page",
                icon=":material/open_in_new:",
                on_click=open_page,
            )
        next_lesson = settings.lesson % len(LESSON_TITLES) + 1
        st.button(
            f"{'Next' if next_lesson > 1 else 'Start again'}: {LESSON_TITLES[next_lesson]}",
            type="primary" if settings.guess else "secondary",
            icon=":material/arrow_forward:",
            icon_position="right",
            key="next_lesson",
            on_click=lambda: LearnSettings.apply_changes(lesson=next_lesson),
        )
