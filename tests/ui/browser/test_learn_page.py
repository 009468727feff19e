import pytest

from tests.ui.browser.charts import expect_text, get_chart


@pytest.mark.parametrize(
    ("lesson", "key", "expected_text"),
    [
        (1, "lesson-map", "Whitetip is in Group A"),
        (2, "heat-map", "Step 1 of 8"),
        (3, "modes", "FGA indirect"),
        (4, "transfer", "Step 0 of 8"),
        (5, "secret-ranks", "Step 1 of"),
        (7, "defence", "Query direct"),
    ],
)
def test_each_lesson_responds_and_opens_its_page(page, server, lesson, key, expected_text):
    page.goto(f"{server}/learn?lesson={lesson}")
    page.get_by_role("button", name="A · ").click()
    initial_data = get_chart(page, key).evaluate("div => JSON.stringify(div.data)")
    control = (
        page.get_by_test_id("stRadio").get_by_role("radio")
        if lesson in (3, 4, 7)
        else page.get_by_role("slider")
    )
    control.first.press("ArrowLeft" if lesson == 1 else "ArrowRight")
    page.wait_for_function(
        """([key, old]) => {
            const data = document.querySelector(`.st-key-${key} .netattack-plot`)?.data;
            return data && JSON.stringify(data) != old;
        }""",
        arg=[key, initial_data],
    )
    page.get_by_role("button", name="Open this on").click()
    expect_text(page, expected_text)
