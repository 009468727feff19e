import re

from playwright.sync_api import expect

from tests.ui.browser.charts import expect_text, get_chart


def test_a_comparison_finishes_and_a_row_opens_the_attack(page, server):
    page.goto(f"{server}/compare")
    expect_text(page, "How many flips does each attack need?")
    expect(page.get_by_role("row", name="FGA unlimited*")).to_contain_text("100%, 3.6")
    page.get_by_role("tab", name="Running time").click()
    get_chart(page, "running-time")
    page.get_by_role("tab", name="Each target").click()
    page.get_by_test_id("stDataFrame").click(position={"x": 16, "y": 35 * 5 + 17})
    expect(page).to_have_url(re.compile("method=dice"))
    expect_text(page, re.compile(r"Step \d+ of 20"))
    expect_text(page, "Retrained DeepWalk with K-means is fooled")
    page.go_back()
    expect_text(page, "How many flips does each attack need?")
    expect(page.get_by_test_id("stDataFrame")).to_be_visible()


def test_a_long_comparison_shows_its_cost_and_can_be_cancelled(page, server):
    page.goto(f"{server}/compare?network=cora")
    expect_text(page, re.compile(r"will take about \d+ seconds"))
    page.get_by_role("button", name="Run", exact=True).dblclick()
    page.get_by_role("button", name="Cancel").dblclick(delay=100)
    expect_text(page, "Stopped, so the results are partial")
