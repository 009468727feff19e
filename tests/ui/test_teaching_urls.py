"""Every dashboard URL in docs/teaching.md opens the lesson or challenge that its label names."""

import re
from pathlib import Path
from urllib.parse import parse_qsl

import pytest

from netattack.teaching.course import EXERCISE_TITLES
from tests.ui.app_session import AppSession

TEACHING_GUIDE = (Path(__file__).parents[2] / "docs" / "teaching.md").read_text(encoding="utf-8")
GUIDE_URLS = re.findall(r"\[([^]]+)\]\(http://localhost:8501/(\w*)\?([^)]+)\)", TEACHING_GUIDE)


def test_schedule_covers_50_minutes_and_every_url_is_matched():
    starts, ends = zip(*re.findall(r"^\| (\d+)–(\d+) ", TEACHING_GUIDE, re.MULTILINE), strict=True)
    assert (*starts, "50") == ("0", *ends)
    assert len(GUIDE_URLS) == TEACHING_GUIDE.count("](http")


@pytest.mark.parametrize(("label", "page", "query"), GUIDE_URLS)
def test_url_opens_without_errors_or_ignored_parameters(label, page, query):
    requested_query = dict(parse_qsl(query))
    session = AppSession(page or "attack", **requested_query)
    assert not [*session.app.error, *session.app.warning]
    (page_settings,) = session.app.session_state["settings"].values()
    assert requested_query.items() <= page_settings.to_query().items()
    if page == "learn":
        assert page_settings.lesson == int(label)
    elif label.isdigit():
        assert session.get_widgets()["Challenge"].value == EXERCISE_TITLES[int(label) - 1]
