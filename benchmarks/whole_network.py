"""The timings of docs/whole-network.md: python -m benchmarks.whole_network [cora] [page] [pubmed]

With no names it measures all three.
"""

import os
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import redirect_stderr, redirect_stdout
from io import StringIO

import numpy as np

import netattack as na
from benchmarks.timing import format_seconds, format_speedup, get_peak_gigabytes, publish_table
from netattack.evaluation.accuracy_curve import compute_accuracy_curve

DOC_PAGE = "whole-network.md"
PEER_FLIPS = 2
CURVE_SELECTOR = ".st-key-accuracy-curves .netattack-plot"
HAS_POINTS_SCRIPT = (
    f"minimum => document.querySelector('{CURVE_SELECTOR}')?.data?.[2].x.length >= minimum"
)


def measure_clocks(workload: Callable[[], object]) -> np.ndarray:
    """Return the elapsed and the processor seconds of `workload()`."""
    start = np.array([time.perf_counter(), time.process_time()])
    workload()
    return np.array([time.perf_counter(), time.process_time()]) - start


def measure_pubmed() -> None:
    network, traces = na.load("pubmed"), []
    elapsed, processor_seconds = measure_clocks(
        lambda: traces.append(na.attack_network(network, budget=0.05))
    )
    accuracy_change = "{:.3f} → {:.3f}".format(*compute_accuracy_curve(traces[0], points=1).mean)
    row = (
        format_seconds(elapsed),
        format_seconds(processor_seconds),
        f"{get_peak_gigabytes(os.getpid()):.1f} GB",
    )
    header = "", "Elapsed", "Processor", "Peak memory", "Our GCN's accuracy"
    publish_table(
        "pubmed", header, [["PubMed at 5%, 2,216 flips", *row, accuracy_change]], DOC_PAGE
    )


def measure_cora() -> None:
    from benchmarks.robust import DeepRobust

    network = na.load("cora", largest_component=True)
    model = na.train_gcn(network)
    na.attack_network(network, budget=1, model=model)  # compiles
    our_times = measure_clocks(lambda: na.attack_network(network, budget=253, model=model)) / 253
    peer = DeepRobust(network, model)
    surrogate = peer.train_gcn(with_relu=False)
    with redirect_stdout(StringIO()), redirect_stderr(StringIO()):
        peer_times = measure_clocks(lambda: peer.run_metattack(surrogate, PEER_FLIPS)) / PEER_FLIPS
    rows = [
        [
            clock,
            format_seconds(our_seconds),
            format_seconds(peer_seconds),
            format_speedup(our_seconds, peer_seconds),
        ]
        for clock, our_seconds, peer_seconds in zip(
            ["Elapsed", "Processor"], our_times, peer_times, strict=True
        )
    ]
    publish_table("cora", ["A flip on Cora", "`meta`", "DeepRobust", "Ratio"], rows, DOC_PAGE)


def measure_page() -> None:
    """Time the Whole network page on a new server with an empty disk cache."""
    from benchmarks.browser import create_page, launch_chromium, select_option, start_server

    def wait_for_points(point_count: int) -> str:
        browser_page.wait_for_function(HAS_POINTS_SCRIPT, arg=point_count, polling=50)
        return format_seconds(time.perf_counter() - start)

    def wait_until_finished() -> str:
        browser_page.get_by_role("button", name="Cancel").wait_for(state="detached")
        return format_seconds(time.perf_counter() - start)

    with (
        tempfile.TemporaryDirectory() as directory,
        start_server(env=os.environ | {"NETATTACK_DATA": directory}) as (url, _),
        launch_chromium() as browser,
    ):
        browser_page, start = create_page(browser), time.perf_counter()
        browser_page.goto(f"{url}/network")
        rows = [
            [
                "Dolphins, on a cold server",
                wait_for_points(2),
                wait_for_points(11),
                wait_until_finished(),
            ]
        ]
        select_option(browser_page, "Network", "Cora")
        start = time.perf_counter()
        browser_page.get_by_text("Machine-learning papers").wait_for()
        browser_page.wait_for_function(f"!({HAS_POINTS_SCRIPT})(11)", polling=50)
        rows.append(["Then Cora", wait_for_points(2), wait_for_points(11), wait_until_finished()])
    publish_table(
        "page", ["The page", "Two points", "Metattack's curve", "Everything"], rows, DOC_PAGE
    )


if __name__ == "__main__":
    # PubMed is first, or DeepRobust's memory would count in its peak.
    for name, measure in {
        "pubmed": measure_pubmed,
        "cora": measure_cora,
        "page": measure_page,
    }.items():
        if name in sys.argv[1:] or len(sys.argv) == 1:
            measure()
