import json
import re
from pathlib import Path

import psutil
from playwright.sync_api import expect

import netattack as na
from benchmarks.browser import select_option, start_server
from netattack.scenes.messages import format_link_name
from tests.ui.browser.charts import click_node, expect_text, get_chart, get_target_point

VERDICT_TEXT = "Its clean accuracy is"  # appears once the victim has been evaluated


def test_a_cold_server_serves_a_deep_link_and_listens_on_loopback_only(page):
    with start_server() as (url, process):
        page.goto(f"{url}/attack?network=polbooks&target=Bias&mode=direct&seed=2&step=3")
        expect_text(page, "Step 3 of 10")
        trace = na.attack(na.load("polbooks"), "Bias", mode="direct", seed=2, budget=3)
        expect_text(page, format_link_name(trace.network, trace.flips[2], trace.target))
        assert get_target_point(page)[0] == "Bias"
        expect(page.get_by_role("link", name="Link privacy")).to_be_visible()
        expect(page.get_by_text("Page not found")).to_have_count(0)
        addresses = [
            address
            for connection in psutil.Process(process.pid).net_connections()
            for address in (connection.laddr, connection.raddr)
            if address
        ]
        assert {address.ip for address in addresses} == {"127.0.0.1"}


def test_stepping_keeps_zoom_and_writes_the_url(page, server):
    page.goto(server)
    expect_text(page, "Step 0 of 10")
    expect_text(page, VERDICT_TEXT)
    initial_point = get_target_point(page)
    chart = get_chart(page, "map-view")
    box = chart.bounding_box()
    assert box["y"] + box["height"] < 768
    page.mouse.move(box["x"] + 60, box["y"] + 40)
    page.mouse.down()
    page.mouse.move(box["x"] + 400, box["y"] + 300, steps=5)
    page.mouse.up()
    zoom = chart.evaluate("div => div._fullLayout.xaxis.range")

    page.keyboard.press("ArrowRight")
    expect_text(page, "Step 1 of 10")
    page.wait_for_function(
        "([div, x]) => div.data.at(-1).x[0] != x", arg=[chart.element_handle(), initial_point[1]]
    )
    assert chart.evaluate("div => div._fullLayout.xaxis.range") == zoom
    expect(page).to_have_url(
        re.compile("network=dolphins.*target=Whitetip.*mode=unlimited.*seed=0.*step=1")
    )
    page.keyboard.press("ArrowLeft")
    expect_text(page, "Step 0 of 10")
    page.wait_for_function(
        "([div, x]) => div.data.at(-1).x[0] == x", arg=[chart.element_handle(), initial_point[1]]
    )

    expect(chart).not_to_contain_text("SN89")
    expect(get_chart(page, "network-view")).not_to_contain_text("SN89")
    for _ in range(6):  # as fast as a held key
        page.keyboard.press("ArrowRight")
    expect_text(page, "Step 6 of 10")

    page.get_by_role("button", name="Last").click()
    expect_text(page, "Step 10 of 10")
    expect_text(page, "misclassified in 5 of 5 retrainings")
    page.get_by_role("button", name="Confirm with gensim").click()
    expect_text(page, "DeepWalk (gensim) is fooled")
    page.get_by_role("button", name="Play").click()
    expect_text(page, "Step 2 of 10")


def test_clicks_buttons_and_selectboxes_select_the_target(page, server):
    page.goto(f"{server}/?step=2")
    expect_text(page, VERDICT_TEXT)
    click_node(page, "network-view", "Zig")
    expect_text(page, "Zig is in Group B")
    expect_text(page, VERDICT_TEXT)
    page.keyboard.press("ArrowRight")
    expect_text(page, "Step 1 of 10")
    expect_text(page, VERDICT_TEXT)
    page.wait_for_timeout(1500)  # until the animation ends
    click_node(page, "map-view", "SN100")
    expect_text(page, "SN100 is in Group A")
    page.get_by_role("button", name="Hub").first.click()
    expect_text(page, "Grin is in Group A and has 12 links")
    select_option(page, "Target", "Topless")
    expect_text(page, "Topless is in Group A")
    page.keyboard.press("ArrowRight")
    expect_text(page, "Step 1 of 10")
    select_option(page, "Network", "Karate")
    expect_text(page, "is in Mr. Hi")


def test_invalid_url_parameters_get_a_plain_message(page, server):
    page.goto(
        f"{server}/?network=atlantis&target=**nobody**&mode=sideways&seed=-4&step=many&flips=1-1"
    )
    expect_text(page, "Step 0 of 10")
    for text in (
        "got 'atlantis'",
        "no node named '**nobody**'",
        "got 'sideways'",
        "got '-4'",
        "got 'many'",
    ):
        expect(page.get_by_role("alert")).to_contain_text(text)


def test_a_manual_attack_with_undo_saves_and_reopens(page, server, tmp_path):
    page.goto(f"{server}/?embedding=line")
    expect_text(page, VERDICT_TEXT)
    page.get_by_text("Your turn").click()
    expect_text(page, "FGA needs")
    click_node(page, "network-view", "Zig")
    expect_text(page, "You added Whitetip – Zig")
    select_option(page, re.compile("^to$"), "Wave")
    expect_text(page, "Step 2 of 2")
    expect(page.get_by_role("combobox", name="to", exact=True).first).to_be_focused()
    page.get_by_role("button", name="Undo").click()
    expect_text(page, "Step 1 of 1")
    page.get_by_text("Hint", exact=True).click()
    expect_text(page, "Hint: add Whitetip")
    page.get_by_role("button", name="Let FGA finish").first.click()
    expect_text(page, "Step 1 of 10")
    page.reload()
    expect_text(page, "You added Whitetip – Zig")

    page.get_by_role("tab", name="Save, share or reopen").click()
    with page.expect_download() as download:
        page.get_by_role("button", name="Saved attack (JSON)").click()
    saved_path = tmp_path / "mine.json"
    download.value.save_as(saved_path)
    trace = na.Trace.load(saved_path)
    assert (trace.given, len(trace.flips), trace.network.names[trace.flips[0].v]) == (1, 10, "Zig")

    page.goto(f"{server}/?network=karate")
    page.get_by_role("tab", name="Save, share or reopen").click()
    newer_version_path = tmp_path / "newer.json"
    newer_version_path.write_text(json.dumps(json.loads(saved_path.read_text()) | {"version": 9}))
    page.locator("input[type=file]").set_input_files(newer_version_path)
    expect_text(page, "Upgrade netattack")
    page.locator("input[type=file]").set_input_files(saved_path)
    expect_text(page, "Step 1 of 10")
    expect_text(page, "You added Whitetip – Zig")
    assert get_target_point(page)[0] == "Whitetip"
    expect_text(page, "LINE, by t-SNE")


def test_manual_mode_does_not_attribute_earlier_flips_to_the_user(page, server):
    page.goto(f"{server}/?step=4")
    expect_text(page, VERDICT_TEXT)
    page.get_by_text("Your turn").click()
    expect_text(page, "before you took over")
    expect(page.get_by_text("You added")).to_have_count(0)


def test_a_race_shows_both_attacks_and_the_tabs(page, server):
    page.goto(f"{server}/?target=SN100&rival=dice&step=3&defence=svd")
    expect_text(page, "DICE direct")
    expect(page.get_by_text(VERDICT_TEXT)).to_have_count(2)
    expect(page.get_by_text("similar nodes lie close")).to_have_count(2)
    assert get_target_point(page, "map-0") != get_target_point(page, "map-1")
    select_option(page, re.compile("^Node$"), "Grin")
    expect_text(page, "Nearest in the embedding")
    for key in "map-0", "network-0":
        expect(get_chart(page, key)).to_contain_text("Grin")
    page.get_by_role("tab", name="Would anyone notice?").click()
    expect_text(page, "Nettack's test")
    expect_text(page, "No defence")


def test_a_figure_downloads_as_svg_and_png(page, server):
    page.goto(f"{server}/?step=2")
    page.get_by_role("tab", name="Before and after").click()
    figure = get_chart(page, "before-and-after")
    for file_format, signature in ("SVG", b"<svg"), ("PNG", b"\x89PNG"):
        figure.hover()
        with page.expect_download() as download:
            figure.get_by_label(f"Save as {file_format}").click()
        assert Path(download.value.path()).read_bytes().startswith(signature)
        stem = "Dolphins-fga-unlimited-Whitetip-deepwalk-seed0-before-and-after"
        assert download.value.suggested_filename == f"{stem}.{file_format.lower()}"


def test_the_slideshow_plays_with_every_request_blocked(page, tmp_path):
    path = tmp_path / "attack.html"
    path.write_text(
        na.slideshow(na.Scene(na.attack(na.load("dolphins"), "Whitetip", budget=3))),
        encoding="utf-8",
    )
    blocked_urls = []
    page.route(
        lambda url: url != path.as_uri(),
        lambda route: (blocked_urls.append(route.request.url), route.abort()),
    )
    page.goto(path.as_uri())
    expect_text(page, "Step 0 of 3")
    page.keyboard.press("ArrowRight")
    expect_text(page, "Step 1 of 3")
    expect(page.locator(".story:visible")).to_contain_text("FGA added Whitetip")
    page.locator(".updatemenu-button", has_text="Play").click()
    expect_text(page, "Step 3 of 3")
    assert not blocked_urls


def test_back_returns_to_the_previous_attack(page, server):
    page.goto(f"{server}/?step=2")
    expect_text(page, VERDICT_TEXT)
    select_option(page, "Target", "Topless")
    expect_text(page, "Topless is in Group A")
    page.go_back()
    expect_text(page, "Step 2 of 10")
    expect_text(page, "FGA added Whitetip")


def test_every_slide_with_a_defence_shows_the_target_and_does_not_overflow(page, tmp_path):
    scene = na.Scene(na.attack(na.load("cora"), "70520", budget=3), defence="svd")
    path = tmp_path / "attack.html"
    path.write_text(na.slideshow(scene), encoding="utf-8")
    page.set_viewport_size({"width": 800, "height": 700})
    page.goto(path.as_uri())
    for step in range(4):
        expect_text(page, f"Step {step} of 3")
        expect(page.locator(".scatterlayer text", has_text="70520")).to_have_count(2)
        assert page.evaluate("document.documentElement.scrollWidth") <= 800
        page.keyboard.press("ArrowRight")


def test_an_uploaded_spreadsheet_with_an_age_column_is_attacked(page, server, tmp_path):
    network = na.load("dolphins")
    links_path = tmp_path / "links.csv"
    na.save(network.with_classes(None), links_path)
    rows = (
        f"{name},{'AB'[network.labels[index]]},{20 + index * 7 % 40}\n"
        for index, name in enumerate(network.names)
    )
    nodes_path = tmp_path / "nodes.csv"
    nodes_path.write_text("Id,Class,Age\n" + "".join(rows))
    page.goto(f"{server}/data")
    page.locator("input[type=file]").first.set_input_files(links_path)
    expect_text(page, "links.csv")
    expect_text(page, "An attack needs two or more classes")
    page.locator("input[type=file]").nth(1).set_input_files(nodes_path)
    page.locator(".st-key-slot_features").get_by_text("Age", exact=True).click()
    expect(page.get_by_test_id("stMetric").filter(has_text="Features")).to_contain_text("1")
    page.get_by_role("button", name="Attack this network").click()
    expect_text(page, re.compile(r"a classifier with a clean accuracy of (9\d|100)%"))
    page.get_by_role("button", name="Last").click()
    expect_text(page, "Retrained DeepWalk is fooled")
