import re

from playwright.sync_api import expect

import netattack as na
from benchmarks.browser import create_page, select_option
from tests.ui.browser.charts import expect_text, get_chart

MARKUP = "<b>*x*</b> ![a](http://127.0.0.1/a.png)"
LINKS_CSV = f"Source;Target\n{MARKUP};b\nb;c\nc;{MARKUP}\nc;d\nd;e\ne;f\nf;d\nf;f\ny;z\n"
NODES_CSV = f"Id,party\n{MARKUP},{MARKUP}\nb,{MARKUP}\nd,blue\ne,blue\n"


def upload_file(page, label, name, text):
    file = {"name": name, "mimeType": "text/csv", "buffer": text.encode()}
    uploader = page.get_by_test_id("stFileUploader").filter(has_text=label)
    uploader.locator("input[type=file]").set_input_files(file)


def expect_metrics(page, **expected_values):
    for label, expected in expected_values.items():
        metric = page.get_by_test_id("stMetric").filter(has_text=label)
        expect(metric.get_by_test_id("stMetricValue")).to_have_text(f"{expected:,}")


def test_an_upload_is_prepared_saved_and_available_on_the_attack_page(
    server, page, browser, cache_directory, tmp_path
):
    page.goto(f"{server}/data")
    expect_metrics(page, Nodes=62, Links=159, Classes=2, Components=1)
    cached_paths = set(cache_directory.rglob("*"))
    upload_file(page, "Network file", "club.csv", LINKS_CSV)
    expect_metrics(page, Nodes=8, Links=8, Classes=0, Components=2)
    expect_text(page, "Dropped 1 self-loop")
    upload_file(page, "Node table", "members.csv", NODES_CSV)
    expect_text(page, "could be taken from 'party'")
    select_option(page, "Classes from", "Attribute: party")
    expect(get_chart(page, "network-picture").locator(".legend")).to_contain_text(MARKUP)
    page.get_by_text("Largest component only").click()
    expect_metrics(page, Nodes=6, Classes=2, Components=1)

    page.get_by_role("button", name="Download").last.click()
    with page.expect_download() as download:
        page.get_by_role("button", name="GraphML").click()
    saved_path = tmp_path / download.value.suggested_filename
    download.value.save_as(saved_path)
    assert na.load(saved_path).names == (MARKUP, "b", "c", "d", "e", "f")
    page.keyboard.press("Escape")

    other_page = create_page(browser)
    other_page.goto(page.url)
    expect_text(other_page, "It names an uploaded network")
    expect_metrics(other_page, Nodes=62)
    other_page.context.close()
    assert set(cache_directory.rglob("*")) == cached_paths

    page.get_by_role("button", name="Attack this network").click()
    expect_text(page, "Step 0 of")
    expect_text(page, "6 nodes, 7 links")


def test_a_question_is_above_the_fold_and_its_answer_can_be_overridden(server, page):
    page.goto(f"{server}/data?network=karate")
    rows = (f"{index}.5,{index + 1}.5,{index + 11},{index + 12}\n" for index in range(5))
    text = "start,end,*speaker*,listener\n" + "".join(rows)
    upload_file(page, "Network file", "*talk*.csv", text)
    expect_text(page, "*talk*.csv: no columns are named Source and Target")
    expect(page.locator(".st-key-question")).to_be_in_viewport(ratio=1)
    expect_metrics(page, Nodes=34)
    page.get_by_role("button", name="*speaker* and listener").dblclick()
    expect_metrics(page, Nodes=6, Links=5)
    page.get_by_text("How the file was read").click()
    expect(page.locator(".roles th")).to_have_text(["Not used", "Not used", "From", "To"])
    select_option(page, re.compile(r"\bTo$"), "Column 2: end")
    expect_metrics(page, Nodes=10, Links=5)


def test_generating_and_detecting_do_not_lose_the_upload(server, page):
    page.goto(f"{server}/data")
    upload_file(page, "Network file", "club.csv", LINKS_CSV)
    expect_metrics(page, Nodes=8)
    page.get_by_role("tab", name="Generate").click()
    page.get_by_role("button", name="Generate", exact=True).click()
    expect_metrics(page, Nodes=200, Links=800, Classes=4)
    select_option(page, "Classes from", "Detected communities")
    expect(get_chart(page, "network-picture").locator(".legend")).to_contain_text("Detected 1")
    generated_url = page.url
    select_option(page, "Network", "Yours: club.csv")
    expect_metrics(page, Nodes=8)
    page.goto(generated_url)
    expect(get_chart(page, "network-picture").locator(".legend")).to_contain_text("Detected 1")
    expect_metrics(page, Nodes=200, Links=800)
