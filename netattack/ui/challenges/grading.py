"""The tab that grades the attempts that a teacher uploads."""

from collections.abc import Sequence

import streamlit as st

from ...core.errors import InputError
from ...io.csv_export import encode_csv
from ...runtime.file_names import build_file_name
from ...runtime.jobs import Job
from ...teaching.challenge import Challenge
from ...teaching.course import get_course_index
from ...teaching.grading import MAX_ATTEMPT_BYTES, grade_files, parse_challenges, summarize_grades
from ..background import BackgroundWork
from ..download import render_inline_download
from ..text import escape_markdown, render_html_table

COLUMN_TITLES = {
    "file": "File",
    "challenge": "Challenge",
    "legal": "Legal",
    "fooled": "Fooled",
    "flips": "Flips",
    "par": "Par",
    "over_par": "Over par",
    "fga": "FGA's flips",
    "identical": "Identical",
    "why_not": "Why not legal",
}


def _store_uploads() -> None:
    """Copy the uploads to the session state: the uploader is cleared when it leaves the page.

    A file is cut one byte beyond `MAX_ATTEMPT_BYTES`, so that grading still finds it too large.
    """
    files = (
        (file.name, file.getvalue()[: MAX_ATTEMPT_BYTES + 1])
        for file in st.session_state["attempt_files"]
    )
    st.session_state["attempts"] = tuple(sorted(files))


def _build_grades_file_name(expected: Sequence[Challenge]) -> str:
    """Return a file name that lists `expected`, each by its number or its network and target."""
    names = (
        f"{challenge.network.title} {challenge.target_name}"
        if (index := get_course_index(challenge)) is None
        else str(index + 1)
        for challenge in expected
    )
    return build_file_name(".csv", "marks", "challenges", " ".join(names) or "built in")


def render_grading(work: BackgroundWork) -> None:
    challenges_text = st.text_input(
        "The challenges that you set",
        placeholder="Numbers or links, such as 1, 6, 7. Leave it empty for all the built-in ones.",
        help="An answer to any other challenge is not legal. Neither is one that used hints, "
        "unless your link offered them.",
        key="challenges_set",
        persist_state="session",
    )
    uploads = st.file_uploader(
        "Attempts",
        accept_multiple_files=True,
        max_upload_size=1,
        key="attempt_files",
        on_change=_store_uploads,
        help="Each is replayed here. Nothing in it is trusted but its flips.",
    )
    try:
        expected = parse_challenges(challenges_text)
    except InputError as error:
        st.error(escape_markdown(str(error)))
        return
    files = st.session_state.get("attempts")
    if not files:
        return
    if not uploads:
        st.caption("These are the files that you gave last. New ones replace them.")
    grades = work.get_result(Job(grade_files, files, expected), timeout=1)
    if grades is None:
        st.progress(0.1, "Replaying the attempts…")
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f"**{escape_markdown(summarize_grades(grades))}**")
        render_inline_download("Marks (CSV)", _build_grades_file_name(expected), encode_csv(grades))
    render_html_table(
        [COLUMN_TITLES[name] for name in grades],
        grades.astype("string").fillna("").to_numpy().tolist(),
    )
    st.caption(
        "Attempts with the same number under Identical made the same flips. That is no sign of "
        "copying where a challenge has few solutions. Par is given only where it is proved."
    )
