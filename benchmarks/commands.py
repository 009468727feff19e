"""The command line, from the start of the process to its end."""

import os
import subprocess
import sys
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from shutil import rmtree
from tempfile import TemporaryDirectory

import netattack as na
from benchmarks import inputs
from benchmarks.timing import format_seconds, load_or_measure, publish_table

COMMANDS = (
    "--help",
    "info FILE",
    "attack FILE --target HUB",
    "attack FILE --target HUB --method greedy",
    "attack FILE --target HUB --method walk",
    "attack FILE --target HUB --budget 2 --html attack.html",
    "attack FILE --target HUB --method query --budget 5",
    "attack-network FILE --method dice",
    "compare FILE --attacks fga dice --victims gcn --count 2 --budget 2 --defence svd --out out",
    "sweep FILE --alphas -5 0 5 --fractions 0.1 0.3 --repeats 2 --out sweep.csv",
)


def time_command(command: str, network: na.Network, directory: Path) -> tuple[float, float]:
    """Return the seconds, and the peak gigabytes of the largest process."""
    substitutions = {"FILE": "network.npz", "HUB": network.names[inputs.find_hub(network)]}
    arguments = [
        sys.executable,
        "-m",
        "netattack",
        *(substitutions.get(word, word) for word in command.split()),
    ]
    rmtree(directory / "out", ignore_errors=True)
    start = time.perf_counter()
    environment = os.environ | {"NUMBA_CACHE_DIR": str(directory)}
    process = subprocess.Popen(arguments, cwd=directory, env=environment, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise RuntimeError(f"{command!r} ended with wait status {status}.")
    return time.perf_counter() - start, usage.ru_maxrss / 2**20


def measure_network(source: str, directory: Path) -> list[tuple[float, float]]:
    na.save(network := inputs.load_source(source), directory / "network.npz")
    return [time_command(command, network, directory) for command in COMMANDS]


def generate_rows(directory: Path) -> Iterator[list[str]]:
    """Yield a row for each command. The first column starts with an empty numba cache."""
    cold = measure_network(inputs.SIZES[0], directory)
    warm = [
        load_or_measure(f"commands-{source_name}", partial(measure_network, source, directory))
        for source_name, source in inputs.SOURCES.items()
    ]
    for command, *cells in zip(COMMANDS, cold, *warm, strict=True):
        times, peaks = zip(*cells, strict=True)
        yield [f"`{command}`", *map(format_seconds, times), f"{max(peaks):.1f}"]


if __name__ == "__main__":
    with TemporaryDirectory() as directory:
        header = ["`netattack`", "First run", *inputs.SOURCES, "Peak GB"]
        publish_table("commands", header, generate_rows(Path(directory)))
