from pathlib import Path

from netattack.teaching.grading import grade_attempt
from tests.ui.browser.charts import click_node, expect_text

FIND_LOW_CONTRAST_TEXT = (Path(__file__).parent / "contrast.js").read_text(encoding="utf-8")


def test_a_click_solves_the_first_challenge_and_the_download_is_graded_as_solved(page, server):
    page.goto(f"{server}/challenges")
    click_node(page, "board", "Grin")
    expect_text(page, "That is par!")
    page.get_by_text("Hand in").click()
    page.get_by_label("Your name", exact=True).fill("Zoë")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download my attempt").click()
    assert download.value.suggested_filename == "Zoë-Dolphins-challenge-1.json"
    assert grade_attempt("", download.value.path().read_bytes()).is_fooled
    assert page.evaluate(FIND_LOW_CONTRAST_TEXT) == []

    page.get_by_role("radio", name="Mark attempts").click()
    page.locator("input[type=file]").set_input_files(download.value.path())
    expect_text(page, "1 legal")
    page.get_by_role("radio", name="Play").click()
    expect_text(page, "That is par!")
    page.get_by_role("radio", name="Mark attempts").click()
    expect_text(page, "1 legal")
