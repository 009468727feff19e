import re

from playwright.sync_api import expect

from tests.ui.browser.charts import expect_text, get_chart

FITS_IN_VIEWPORT = """() => {
    const main = document.querySelector('[data-testid="stMain"]');
    const parts = [...main.querySelectorAll(".netattack-plot, .netattack-story, strong")];
    return main.scrollHeight <= innerHeight
        && parts.every((part) => part.getBoundingClientRect().bottom <= innerHeight);
}"""
GET_MARK_SIZES = """div => {
    const target = div.data.find((trace) => trace.meta == "target");
    return [target.marker.size, target.textfont.size, div._fullLayout.legend.font.size];
}"""


def test_presentation_mode_fits_and_scales_steps_on_page_keys_and_exits_on_escape(page, server):
    page.set_viewport_size({"width": 1280, "height": 720})
    page.goto(f"{server}/?network=dolphins&target=Whitetip")
    normal_sizes = get_chart(page, "map-view").evaluate(GET_MARK_SIZES)
    page.get_by_text("More", exact=True).click()
    page.get_by_text("Present", exact=True).click()
    expect(page).to_have_url(re.compile("present=on"))
    expect(page.get_by_test_id("stSidebar")).to_be_hidden()
    for key, step in ("PageDown", 1), ("PageDown", 2), ("PageUp", 1):
        page.keyboard.press(key)
        expect_text(page, f"Step {step} of 10")
    expect_text(page, "Its clean accuracy is")
    assert page.evaluate(FITS_IN_VIEWPORT)
    presented_sizes = get_chart(page, "map-view").evaluate(GET_MARK_SIZES)
    assert all(
        presented > 1.5 * normal
        for presented, normal in zip(presented_sizes, normal_sizes, strict=True)
    )

    page.keyboard.press("Escape")
    expect_text(page, "Your turn")
    expect(page).not_to_have_url(re.compile("present"))
    page.keyboard.press("PageDown")
    page.keyboard.press("ArrowLeft")
    expect_text(page, "Step 0 of 10")
    assert get_chart(page, "map-view").evaluate(GET_MARK_SIZES) == normal_sizes


def test_a_race_fits_in_the_viewport(page, server):
    page.set_viewport_size({"width": 1280, "height": 720})
    page.goto(f"{server}/?target=Whitetip&mode=direct&rival=fga-indirect&present=on")
    expect(page.get_by_text("Its clean accuracy is")).to_have_count(2)
    for key in "network-0", "map-0", "network-1", "map-1":
        assert get_chart(page, key).bounding_box()["height"] > 240
    assert page.evaluate(FITS_IN_VIEWPORT)
    page.get_by_role("button", name="Stop presenting").click()
    expect(page.get_by_role("combobox", name="Network")).to_be_visible()
