"""Timing, and writing the results into the docs."""

import csv
import pickle
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from benchmarks.doc_tables import DOCS_DIRECTORY, format_markdown_table, replace_doc_section
from netattack.runtime.disk_cache import compute_code_digest
from netattack.runtime.paths import get_cache_directory

MIN_TOTAL_SECONDS = 1.0
RESULTS_PATH = DOCS_DIRECTORY / "performance.csv"
CHECKPOINT_DIRECTORY = get_cache_directory() / "benchmarks" / compute_code_digest().hex()[:12]


def time_once(function: Callable[[], object]) -> float:
    start = time.perf_counter()
    function()
    return time.perf_counter() - start


def time_fastest(function: Callable[[], object], repeats: int = 7) -> float:
    """Return the shortest time of `repeats` runs, or fewer once `MIN_TOTAL_SECONDS` have passed."""
    times = [time_once(function)]
    while len(times) < repeats and sum(times) < MIN_TOTAL_SECONDS:
        times.append(time_once(function))
    return min(times)


def load_or_measure[T](key: str, measure: Callable[[], T]) -> T:
    """Return `measure()`, or its saved result from an earlier run of the same library code."""
    if not (path := CHECKPOINT_DIRECTORY / f"{key}.pickle").exists():
        CHECKPOINT_DIRECTORY.mkdir(parents=True, exist_ok=True)
        path.write_bytes(pickle.dumps(measure()))
    return pickle.loads(path.read_bytes())


def publish_table(
    section: str,
    header: Sequence[str],
    rows: Iterable[Sequence[object]],
    page: str = "performance.md",
) -> None:
    """Write the rows to performance.csv, and to the page if it has a table named `section`."""
    table = []
    for row in rows:
        print(*row, sep=" | ", flush=True)
        table.append(row)
    if f"<!-- {section} -->" in (DOCS_DIRECTORY / page).read_text(encoding="utf-8"):
        replace_doc_section(page, format_markdown_table(header, table), section)
    if page == "performance.md":
        _write_csv_rows(section, header, table)


def _write_csv_rows(section: str, header: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    """Write a line for each cell, replacing the earlier lines of `section`."""
    with RESULTS_PATH.open(encoding="utf-8", newline="") as file:
        lines: list[Sequence[object]] = [line for line in csv.reader(file) if line[0] != section]
    for row_number, (task, *cells) in enumerate(rows, 1):
        named_cells = zip(header[1:], cells, strict=True)
        lines += [
            [section, row_number, task, column, cell] for column, cell in named_cells if cell != ""
        ]
    with RESULTS_PATH.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows(lines)


def get_peak_gigabytes(pid: int) -> float:
    return int(Path(f"/proc/{pid}/status").read_text().split("VmHWM:")[1].split()[0]) / 2**20


def format_seconds(value: float) -> str:
    return f"{value:.3g} s" if value >= 0.9995 else f"{value * 1000:.3g} ms"


def format_speedup(our_seconds: float, peer_seconds: float) -> str:
    return f"{peer_seconds / our_seconds:,.{0 if peer_seconds > 10 * our_seconds else 1}f}×"
