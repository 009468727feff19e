"""Every feature from Python, beside the fastest peer, on networks that it was not tuned on."""

import os
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import redirect_stdout, suppress
from functools import partial
from io import StringIO
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple
from unittest.mock import patch

import netattack as na
from benchmarks import inputs
from benchmarks.tasks import FLIP_COUNT, TASKS, get_trained_gcn, prepare_attack
from benchmarks.timing import (
    format_seconds,
    format_speedup,
    get_peak_gigabytes,
    load_or_measure,
    publish_table,
    time_fastest,
    time_once,
)


class Measurement(NamedTuple):
    seconds: float
    gigabytes: float
    peers: dict[str, float]


def run_in_new_process[T](function: Callable[..., T], *arguments: Any) -> T:
    with ProcessPoolExecutor(1, get_context("spawn")) as executor:
        return executor.submit(function, *arguments).result()


def time_first_calls() -> dict[str, float]:
    """Return each task's time, with the imports and compilation that no earlier task needed."""
    network = inputs.load_source(inputs.SIZES[0])
    return {name: time_once(task(network)) for name, task in TASKS.items()}


def time_with_empty_cache() -> dict[str, float]:
    with (
        TemporaryDirectory() as cache_directory,
        patch.dict(os.environ, NUMBA_CACHE_DIR=cache_directory),
    ):
        return run_in_new_process(time_first_calls)


def measure_time_and_memory(workload: Callable[[], object]) -> Measurement:
    Path("/proc/self/clear_refs").write_text("5")  # resets the peak
    return Measurement(time_fastest(workload), get_peak_gigabytes(os.getpid()), {})


def measure_tasks(source: str) -> dict[str, Measurement]:
    network, warm_up_network, results = inputs.load_source(source), inputs.generate_network(400), {}
    for name, task in TASKS.items():
        task(warm_up_network)()
        with suppress(na.InputError):  # over the method's limit
            results[name] = measure_time_and_memory(task(network))
            print(source, name, results[name], flush=True)

    from benchmarks.peers import PEERS  # only now, or their imports would count as our memory

    for name, result in results.items():
        for peer in (peer for peer in PEERS.get(name, ()) if network.n_nodes <= peer.max_nodes):
            with redirect_stdout(StringIO()):
                peer.task(warm_up_network)()
                result.peers[peer.name] = time_fastest(peer.task(network), 3)
            print(source, name, result.peers, flush=True)
    return results


def measure_fga_scaling(n_nodes: int) -> list[object]:
    network = inputs.generate_network(n_nodes)
    prepare_attack("fga", inputs.find_hub, na.load("karate"))()
    get_trained_gcn(network)
    results = [
        measure_time_and_memory(prepare_attack("fga", select_target, network))
        for select_target in (inputs.find_median_degree_node, inputs.find_hub)
    ]
    flips = [format_seconds(result.seconds / FLIP_COUNT) for result in results]
    return [f"{n_nodes:,}", *flips, f"{results[1].gigabytes:.1f} GB"]


def generate_time_rows(columns: list[dict[str, Measurement]]) -> Iterator[list[object]]:
    for name, first_call_seconds in load_or_measure("cold", time_with_empty_cache).items():
        times = [
            format_seconds(column[name].seconds) if name in column else "" for column in columns
        ]
        peak = max(column[name].gigabytes for column in columns if name in column)
        yield [name, format_seconds(first_call_seconds), *times, f"{peak:.1f}"]


def generate_peer_rows(columns: list[dict[str, Measurement]]) -> Iterator[list[object]]:
    for name in TASKS:
        fastest, ratios = {}, []
        for our_seconds, _, peers in (
            column.get(name, Measurement(0, 0, {})) for column in columns
        ):
            ratios.append(format_speedup(our_seconds, min(peers.values())) if peers else "")
            fastest |= dict.fromkeys(sorted(peers, key=peers.__getitem__)[:1])
        if fastest:
            yield [name, ", ".join(fastest), *ratios]


def main() -> None:
    sources = inputs.SOURCES
    columns = [
        load_or_measure(name, partial(run_in_new_process, measure_tasks, sources[name]))
        for name in sources
    ]
    publish_table(
        "features", ["Task", "First call", *sources, "Peak GB"], generate_time_rows(columns)
    )
    publish_table("peers", ["Task", "Fastest peer", *sources], generate_peer_rows(columns))
    sizes = 2000, 20_000, 200_000, 1_000_000
    header = ["Nodes", "Ordinary target", "Top hub", "Peak memory"]
    publish_table("size", header, (run_in_new_process(measure_fga_scaling, size) for size in sizes))


if __name__ == "__main__":
    main()
