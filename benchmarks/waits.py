"""The longest latencies: python -m benchmarks.waits [blogcatalog.mat]"""

import os
import subprocess
import sys
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

from playwright.sync_api import Browser, Page

import netattack as na
from benchmarks import inputs
from benchmarks.browser import launch_chromium, start_server
from benchmarks.dashboard import (
    GET_TARGET_POSITION,
    create_timed_page,
    measure_steps,
    open_page,
    select_umap,
    upload_network,
    wait_for_chart,
)
from benchmarks.timing import format_seconds, publish_table, time_once
from netattack.runtime.precompile import WARM_UP_COMMAND, get_marker_path

BLOGCATALOG_PATH = [*sys.argv[1:], "../shared/networks/blogcatalog.mat"][0]
NETATTACK_COMMAND = sys.executable, "-m", "netattack"
UPTIME_SECONDS = 60  # seconds that the server has run when UMAP is chosen

Row = tuple[str, str]


def open_attack_page(page: Page, url: str) -> None:
    page.goto(url)
    wait_for_chart(page, "map-view")


def measure_new_installation(browser: Browser) -> Iterator[Row]:
    subprocess.run([sys.executable, "-c", "import umap"], check=True)  # as `make run` does
    start = time.perf_counter()
    with start_server(NETATTACK_COMMAND) as (url, _), create_timed_page(browser) as page:
        ready_time = time.perf_counter()
        yield "The first start ever, until the server is up", format_seconds(ready_time - start)
        yield "Then the first view", format_seconds(time_once(partial(open_attack_page, page, url)))
        yield "A Dolphins step, while UMAP compiles", measure_steps(page, GET_TARGET_POSITION)
        open_attack_page(page, url)
        time.sleep(max(0, ready_time + UPTIME_SECONDS - time.perf_counter()))
        yield (
            "The first choice of UMAP, after a minute",
            format_seconds(time_once(partial(select_umap, page))),
        )


def measure_pubmed(browser: Browser) -> Iterator[Row]:
    with start_server(NETATTACK_COMMAND) as (url, _), create_timed_page(browser) as page:
        first_view_seconds = time_once(partial(open_attack_page, page, f"{url}/?network=pubmed"))
        yield "PubMed's first view", format_seconds(first_view_seconds)
        page.wait_for_timeout(4000)
        yield "A PubMed step", measure_steps(page, GET_TARGET_POSITION)


def time_link_privacy(browser: Browser, network: na.Network, directory: Path) -> float:
    with start_server(NETATTACK_COMMAND) as (url, _), create_timed_page(browser) as page:
        page.goto(f"{url}/data")
        wait_for_chart(page, "network-picture")
        na.save(network, file := directory / "network.npz")
        upload_network(page, network, file)
        return time_once(partial(open_page, page, "Link privacy", "precision-by-alpha"))


def time_embedding(network: na.Network, method: str) -> float:
    na.embed(na.load("karate"), method)
    return time_once(partial(na.embed, network, method, preset="fast"))


def time_deepwalk_step(network: na.Network) -> float:
    """Time the retraining after a flip, with its classifier and the target's nearest nodes."""
    # Compiles the kernel for large networks.
    na.embed(inputs.generate_network(20_001), preset="fast")
    scene = na.Scene(na.attack(network, inputs.find_median_degree_node(network), budget=1))
    return time_once(partial(scene.vectors, 1))


def generate_rows(directory: Path) -> Iterator[Row]:
    blogcatalog, large = inputs.load_source(BLOGCATALOG_PATH), inputs.generate_network(200_000)
    empty_caches = {"NUMBA_CACHE_DIR": str(directory), "NETATTACK_DATA": str(directory)}
    with patch.dict(os.environ, empty_caches), launch_chromium() as browser:
        yield from measure_new_installation(browser)
        # The other rows are for an installation whose kernels are compiled.
        if not get_marker_path("others").exists():
            subprocess.run([*WARM_UP_COMMAND, "others"], check=True)
        yield from measure_pubmed(browser)
        for name, network in ("BlogCatalog", blogcatalog), ("200,000 nodes", large):
            seconds = time_link_privacy(browser, network, directory)
            yield f"Link privacy's first chart, {name}", format_seconds(seconds)
    yield "GraRep, BlogCatalog", format_seconds(time_embedding(blogcatalog, "grarep"))
    yield "GraphGAN, BlogCatalog", format_seconds(time_embedding(blogcatalog, "graphgan"))
    yield "A DeepWalk step, 200,000 nodes", format_seconds(time_deepwalk_step(large))


if __name__ == "__main__":
    with TemporaryDirectory() as name:
        publish_table("waits", ["Wait", "Time"], generate_rows(Path(name)))
