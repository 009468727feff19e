"""History, keys, clicks and contrast, which all pages share."""

import re
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from benchmarks.browser import select_option, start_server
from tests.ui.browser.charts import expect_text, get_chart, get_target_point, hover_node

FIND_LOW_CONTRAST_TEXT = (Path(__file__).parent / "contrast.js").read_text(encoding="utf-8")
SECRETS_PATH = "links?network=karate&section=secrets"


def test_back_undoes_one_change_of_settings_or_page_and_no_step(page, server):
    page.goto(f"{server}/{SECRETS_PATH}&step=0")
    get_chart(page, "secret-ranks")
    entry_count = page.evaluate("history.length")
    for step in 1, 2:
        page.keyboard.press("ArrowRight")
        expect_text(page, f"Step {step} of 10")
    select_option(page, "Network", "Dolphins")
    expect_text(page, "Step 19 of 19")
    page.get_by_role("link", name="Learn").click()
    page.get_by_text("5 · Hiding a link").click()
    page.get_by_role("button", name="It is in the top 10").click()
    get_chart(page, "secret-ranks")
    page.get_by_role("button", name="Open this on").click()
    expect_text(page, "Step 0 of 7")
    assert page.evaluate("history.length") == entry_count + 4

    earlier_texts = [
        "Feather and Gallatin keep",
        "These 62 dolphins",
        "Step 19 of 19",
        "Step 2 of 10",
    ]
    for text in earlier_texts:
        page.go_back()
        expect_text(page, text)
    expect(page.get_by_role("combobox", name="Network")).to_have_value("Karate club")
    page.keyboard.press("ArrowRight")
    expect_text(page, "Step 3 of 10")
    page.reload()
    expect_text(page, "Step 3 of 10")
    for text in [*earlier_texts[-2::-1], "Step 0 of 7"]:
        page.go_forward()
        expect_text(page, text)
    assert page.evaluate("history.length") == entry_count + 4


def test_back_leaves_a_page_that_is_still_being_drawn(page, server):
    page.goto(f"{server}/learn?lesson=5&guess=A")
    get_chart(page, "secret-ranks")
    entry_count = page.evaluate("history.length")
    for _ in range(4):
        page.get_by_role("link", name="Link privacy").click()
        page.get_by_label("Repeats", exact=True).wait_for()
        page.go_back()
        expect_text(page, "Feather and Gallatin keep")
        expect(page).to_have_url(f"{server}/learn?lesson=5&guess=A")
        assert page.evaluate("history.length") == entry_count + 1


def test_one_press_is_one_step_after_the_server_restarts(page):
    with start_server() as (url, _):
        page.goto(f"{url}/{SECRETS_PATH}&step=0")
        get_chart(page, "secret-ranks")
        for step in range(2):
            expect_text(page, f"Step {step} of 10")
            page.keyboard.press("ArrowRight")
        expect(page).to_have_url(re.compile("step=2"))
    button = page.get_by_role("button", name="Next")
    expect(button).to_be_disabled()
    with start_server(port=urlsplit(url).port):
        expect(button).to_be_enabled()
        page.keyboard.press("ArrowRight")  # while the new server is still computing
        expect_text(page, "Step 3 of 10")
        button.click()
        expect_text(page, "Step 4 of 10")


def test_a_double_click_on_a_node_resets_the_zoom_and_selects_nothing(page, server):
    page.goto(f"{server}/?network=dolphins&target=Whitetip")
    chart = get_chart(page, "network-view")
    get_x_range = "div => div._fullLayout.xaxis.range.join()"
    full_range = chart.evaluate(get_x_range)
    x, y = hover_node(page, "network-view", "Grin")
    page.mouse.move(x - 60, y - 60)
    page.mouse.down()
    page.mouse.move(x + 60, y + 60, steps=5)
    page.mouse.up()
    page.wait_for_function(
        f"([div, range]) => ({get_x_range})(div) != range", arg=[chart.element_handle(), full_range]
    )
    page.wait_for_timeout(500)  # or the drag's press would begin the double click
    page.mouse.dblclick(*hover_node(page, "network-view", "Grin"))
    page.wait_for_function(
        f"([div, range]) => ({get_x_range})(div) == range", arg=[chart.element_handle(), full_range]
    )
    page.wait_for_timeout(500)
    chart.evaluate(
        "div => [[], [{}], [{customdata: null}]].map(points => div.emit('plotly_click', {points}))"
    )
    chart.click(position={"x": 8, "y": 30})
    page.wait_for_timeout(500)
    page.keyboard.press("ArrowRight")
    expect_text(page, "Step 1 of")
    assert get_target_point(page, "network-view")[0] == "Whitetip"


@pytest.mark.parametrize(
    "path",
    [
        "?step=2&seed=bad",
        "compare",
        "links?network=karate&repeats=2&figure=which",
        SECRETS_PATH,
        "data?network=neural",
        "learn?lesson=2&guess=A",
    ],
)
def test_text_meets_wcag_aa_in_both_themes(page, server, path):
    page.goto(f"{server}/{path}")
    for theme in "light", "dark":
        page.emulate_media(color_scheme=theme)
        expect(page.get_by_test_id("stApp")).to_have_css("color-scheme", theme)
        text_color = page.get_by_test_id("stApp").evaluate("app => getComputedStyle(app).color")
        expect(page.locator(".netattack-plot text").first).to_have_css("fill", text_color)
        page.wait_for_function(
            "() => document.querySelectorAll('.netattack-plot:empty').length == 0"
        )
        page.wait_for_timeout(500)  # colours fade from one theme to the other
        assert page.evaluate(FIND_LOW_CONTRAST_TEXT) == []
    page.add_style_tag(content="p { color: #555 !important }")
    assert page.evaluate(FIND_LOW_CONTRAST_TEXT)
