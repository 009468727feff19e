"""The dashboard's latencies, measured in Chromium."""

import os
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from playwright.sync_api import Browser, Page

import netattack as na
from benchmarks import inputs
from benchmarks.browser import create_page, launch_chromium, select_option, start_server
from benchmarks.timing import (
    format_seconds,
    get_peak_gigabytes,
    load_or_measure,
    publish_table,
    time_once,
)

TIMEOUT_MILLISECONDS = 900_000
BUILTIN_QUERIES = {
    "Dolphins": "network=dolphins",
    "Cora": "network=cora",
    "Pol.Blogs, hub": "network=polblogs&target=dailykos.com",
    "PubMed": "network=pubmed",
}
GET_TARGET_POSITION = """() =>
    [...document.querySelectorAll(".st-key-map-view .scatterlayer .point")]
    .at(-1).getAttribute("transform")"""
GET_STATUS_TEXT = '() => document.querySelector(".netattack-story").textContent'
# Sets `window.latency` to the seconds from the next key press until `probe()` changes.
START_TIMER = """probe => { window.latency = new Promise(resolve => {
    const before = eval(probe)();
    addEventListener("keydown", ({ timeStamp }) => {
        const check = () => eval(probe)() != before
            ? resolve((performance.now() - timeStamp) / 1000)
            : requestAnimationFrame(check);
        check();
    }, { once: true, capture: true });
}) }"""


def wait_for_chart(page: Page, key: str) -> None:
    page.locator(f".st-key-{key} .scatterlayer .trace").first.wait_for(state="attached")


def wait_for_verdict(page: Page) -> None:
    page.get_by_text("Its clean accuracy is").wait_for()


def measure_steps(page: Page, probe: str) -> str:
    """Return the median and the maximum latency of six steps, until the script `probe` changes."""
    times = []
    for _ in range(6):
        if probe == GET_TARGET_POSITION:
            wait_for_verdict(page)
        page.wait_for_timeout(1500)
        page.evaluate(START_TIMER, probe)
        page.keyboard.press("ArrowRight")
        times.append(page.evaluate("window.latency"))
    return f"{format_seconds(median(times))} ({format_seconds(max(times))})"


def create_timed_page(browser: Browser) -> Page:
    page = create_page(browser)
    page.set_default_timeout(TIMEOUT_MILLISECONDS)
    return page


def upload_network(page: Page, network: na.Network, file: Path) -> None:
    page.locator("input[type=file]").first.set_input_files(file)
    page.get_by_test_id("stMetricValue").get_by_text(f"{network.n_links:,}").wait_for()


def open_page(page: Page, name: str, chart: str) -> None:
    page.get_by_role("link", name=name).first.click()
    wait_for_chart(page, chart)


def select_umap(page: Page) -> None:
    page.get_by_text("More", exact=True).click()
    select_option(page, "Map", "UMAP")
    page.get_by_text("by UMAP").first.wait_for()
    page.get_by_text("fitting the map").wait_for(state="detached")
    wait_for_chart(page, "map-view")


def measure_builtin_network(browser: Browser, query: str) -> dict[str, str]:
    results = {}
    for cache_state in "no saved fits", "warm":
        page, start = create_timed_page(browser), time.perf_counter()
        with start_server() as (url, process), page:
            page.goto(f"{url}/?{query}")
            wait_for_chart(page, "map-view")
            results[f"Server start to first map, {cache_state}"] = format_seconds(
                time.perf_counter() - start
            )
            if cache_state == "warm":
                page.wait_for_timeout(4000)
                results["Key press to movement on the map"] = measure_steps(
                    page, GET_TARGET_POSITION
                )
                results["Peak GB"] = f"{get_peak_gigabytes(process.pid):.1f}"
    return results


def measure_uploaded_network(browser: Browser, source: str, directory: Path) -> dict[str, str]:
    """Time each action in one session, where it competes with the jobs of the earlier ones."""
    network = inputs.load_source(source)
    na.save(network, file := directory / "network.npz")

    def select_hub() -> None:
        page.get_by_role("button", name="Hub").first.click()
        page.get_by_text(f"{network.names[inputs.find_hub(network)]} is in").wait_for()

    def run_comparison() -> None:
        page.get_by_role("link", name="Compare").click()
        run_button = page.get_by_role("button", name="Run")
        chart = page.locator(".st-key-success-rate")
        run_button.or_(chart).first.wait_for()
        if run_button.count():
            run_button.click()
        wait_for_chart(page, "success-rate")

    with start_server() as (url, process), create_timed_page(browser) as page:
        page.goto(f"{url}/data")
        wait_for_chart(page, "network-picture")
        initial_actions = {
            "Upload to preview": partial(upload_network, page, network, file),
            "Attack page: the network": partial(open_page, page, "Attack", "network-view"),
            "Then its t-SNE map": partial(wait_for_chart, page, "map-view"),
            "Pick the top hub": select_hub,
        }
        results = {
            name: format_seconds(time_once(action)) for name, action in initial_actions.items()
        }
        results["Key press to next flip, hub"] = measure_steps(page, GET_STATUS_TEXT)
        for _ in range(6):
            page.keyboard.press("ArrowLeft")
        later_actions = {
            "Switch to UMAP": partial(select_umap, page),
            "Link privacy, first chart": partial(
                open_page, page, "Link privacy", "precision-by-alpha"
            ),
            "Compare, first chart": run_comparison,
        }
        results |= {
            name: format_seconds(time_once(action)) for name, action in later_actions.items()
        }
        return results | {"Peak GB": f"{get_peak_gigabytes(process.pid):.1f}"}


def transpose_columns(columns: list[dict[str, str]]) -> Iterator[list[str]]:
    return ([action, *(column[action] for column in columns)] for action in columns[0])


def main() -> None:
    with TemporaryDirectory() as directory, launch_chromium() as browser:
        os.environ["NETATTACK_DATA"] = directory
        columns = [
            load_or_measure(f"page-{name}", partial(measure_builtin_network, browser, query))
            for name, query in BUILTIN_QUERIES.items()
        ]
        publish_table("built-in", ["Attack page", *BUILTIN_QUERIES], transpose_columns(columns))
        columns = [
            load_or_measure(
                f"page-{name}", partial(measure_uploaded_network, browser, source, Path(directory))
            )
            for name, source in inputs.SOURCES.items()
        ]
        publish_table("uploaded", ["Action", *inputs.SOURCES], transpose_columns(columns))


if __name__ == "__main__":
    main()
