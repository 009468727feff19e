import pandas as pd
import pytest
from playwright.sync_api import expect

import netattack as na
from benchmarks.browser import select_option, start_server
from tests.ui.browser.charts import expect_text, get_chart


def test_link_privacy_on_a_cold_server(page):
    with start_server() as (url, _):
        page.goto(f"{url}/links")
        expect_text(page, "With 30% of the links deleted")
        expect(page.get_by_role("link", name="Learn")).to_be_visible()
        get_chart(page, "precision-by-alpha")
        select_option(page, "Network", "Karate")
        page.get_by_text("Leave deleted links out").first.click()
        expect_text(page, "We hide 8 links")
        for tab, key in (
            ("Which links go", "degree-grid"),
            ("Against the", "precision-by-f"),
            ("The α × f", "precision-map"),
        ):
            page.get_by_role("tab", name=tab).click()
            get_chart(page, key)
        expect_text(page, "100 of 100 repeats")
        with page.expect_download() as download:
            page.get_by_role("button", name="Table (CSV)").click()
        table = pd.read_csv(download.value.path()).query("alpha == 1 and fraction == 0.3")
    expected = na.deletion_sweep(
        na.load("karate"), alphas=[1], fractions=[0.3], exclude_deleted=True
    )
    assert table["precision"].tolist() == pytest.approx(expected["precision"].tolist())


def test_hiding_lowers_the_rank_of_secret_links(page, server):
    page.goto(f"{server}/links?network=polbooks")
    page.get_by_text("Keep chosen links secret").click()
    expect_text(page, "hold 0 of the 3 secrets")
    page.get_by_role("button", name="First").click()
    expect_text(page, "hold 3 of the 3 secrets")
    page.get_by_role("link", name="Attack").click()
    expect_text(page, "Books on US politics")


def test_the_network_to_publish_is_the_original_with_the_listed_changes(page, server, tmp_path):
    def download_file(label):
        with page.expect_download() as download:
            page.get_by_role("button", name=label).click()
        path = tmp_path / download.value.suggested_filename
        download.value.save_as(path)
        return path

    page.goto(f"{server}/links?network=karate&section=secrets&secrets=0-1&budget=3&report=publish")
    published_path = download_file("Network to publish")
    assert published_path.name == "Karate-club-hide-links-to-publish.csv"
    changes = pd.read_csv(download_file("Secrets and deletions"), dtype=str)
    assert changes.loc[0, ["source", "target", "by"]].tolist() == ["1", "2", "secret"]
    karate = na.load("karate")
    expected = karate.apply_flips(
        karate.build_flip(row.source, row.target) for row in changes.itertuples()
    )
    assert na.load(published_path).fingerprint == expected.fingerprint
    assert na.load(published_path).labels is None


def test_selectboxes_and_downloads_work_while_a_sweep_redraws_the_page(page, server):
    page.goto(f"{server}/links?network=polblogs&repeats=200")
    for index in "AA", "CN", "PA":
        select_option(page, "Index", index)
        expect_text(page, f"{index} precision is")
        with page.expect_download() as download:
            page.get_by_role("button", name="Table (CSV)").click()
        repeat_count = pd.read_csv(download.value.path())["repeats_done"][0]
        expected = f"Pol-Blogs-deletion-sweep-seed0-partial-{repeat_count}-of-200.csv"
        assert download.value.suggested_filename == expected


def test_a_long_name_is_not_truncated(page, server):
    page.goto(f"{server}/links?network=polbooks&section=secrets&secrets=3-8.12-66")
    get_chart(page, "secret-links")
    names = page.locator("[data-tag] > span").filter(visible=True)
    assert max(map(len, names.all_inner_texts())) > 35
    assert names.evaluate_all("all => all.every(name => name.scrollWidth <= name.clientWidth)")
