"""Compute our side of the FGA paper's Tables III to VI and write it into docs/reproduction.md.

    python -m scripts.reproduce_fga --minutes 180

Work is saved as it finishes, so running it again goes further. `--minutes 0` only writes the page.
"""

import argparse
import time
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd

import netattack as na
from benchmarks.doc_tables import format_markdown_table, replace_doc_section
from netattack.evaluation.targets import select_targets
from netattack.experiments.arguments import build_experiment
from netattack.experiments.attack_variants import CONTROL, PAPER_ATTACKS, format_attack_title
from netattack.experiments.experiment import Experiment
from netattack.experiments.journal import Journal
from netattack.experiments.result_store import open_result_store
from netattack.experiments.runner import replay_outcomes, run_trials
from netattack.experiments.tables import build_summary_table, load_paper_results
from netattack.experiments.workers import open_executor
from netattack.models.victim_specs import VICTIMS
from netattack.runtime.paths import get_cache_directory

LARGE_NETWORKS, SMALL_NETWORKS = ("polblogs", "cora", "citeseer"), ("polbooks", "dolphins")
EMBEDDINGS = ("grarep", "deepwalk", "node2vec", "line", "graphgan")
ALL_VICTIMS = ("gcn", *EMBEDDINGS)
TABLES = {
    "community": ("VI: community deception", SMALL_NETWORKS, EMBEDDINGS),
    "uniform": ("III: uniform targets", LARGE_NETWORKS, ALL_VICTIMS),
    "hubs": ("IV: hubs", LARGE_NETWORKS, ALL_VICTIMS),
    "bridges": ("V: bridges", LARGE_NETWORKS, ALL_VICTIMS),
}
MAX_TARGET_COUNT = 140
MIN_TARGET_COUNT = 10  # a cell with fewer targets is not printed
# Experiments, victims and how many targets must count: the cells of highest priority first.
STAGES = [
    (["uniform", "hubs", "bridges"], ["gcn"], 20),
    (["community", "uniform"], ALL_VICTIMS, 20),
    (["hubs", "bridges"], ["deepwalk"], 20),
    *((list(TABLES), ALL_VICTIMS, count) for count in (20, 40, MAX_TARGET_COUNT)),
]


@cache
def build_full_experiment(name: str, table_name: str) -> Experiment:
    network, is_community = na.load(name), table_name == "community"
    targets = select_targets(network, "uniform" if is_community else table_name)
    if table_name in ("hubs", "bridges"):  # so that the first few are a fair sample of the 40
        targets = np.random.default_rng(0).permutation(targets).tolist()
    settings = {"task": "community", "preset": "paper"} if is_community else {"preset": "fast"}
    return build_experiment(
        network, PAPER_ATTACKS, TABLES[table_name][2], targets, rule="single", **settings
    )


@cache
def get_journal(output_directory: Path, name: str) -> Journal:
    """Return one journal for each network, since hubs, bridges and uniform targets share work."""
    experiment = build_full_experiment(name, "community" if name in SMALL_NETWORKS else "uniform")
    return open_result_store(
        output_directory / name, experiment, changeable_settings=["targets"]
    ).journal


def generate_experiments(output_directory: Path) -> Iterator[tuple[str, Experiment]]:
    """Yield experiments that grow until each cell of each stage has enough targets that count."""
    for table_names, victims, required_count in STAGES:
        for victim, table_name in product(victims, table_names):
            for name in TABLES[table_name][1] if victim in TABLES[table_name][2] else ():
                full, size, counted = build_full_experiment(name, table_name), 0, 0
                while counted < required_count and size < len(full.targets):
                    size += required_count - counted
                    experiment = replace(
                        full, victims=(VICTIMS[victim],), targets=full.targets[:size]
                    )
                    print(time.strftime("%X"), table_name, name, victim, size, flush=True)
                    yield name, experiment
                    counted = build_summary_table(
                        experiment, replay_outcomes(experiment, get_journal(output_directory, name))
                    ).targets[0]


def run_experiments(
    output_directory: Path, minutes: float, jobs: int | None, scheduler: str | None
) -> None:
    deadline = time.monotonic() + 60 * minutes
    with open_executor(jobs, scheduler) as (executor, worker_count):
        for name, experiment in generate_experiments(output_directory):
            for _ in run_trials(
                experiment, get_journal(output_directory, name), executor, worker_count
            ):
                if time.monotonic() > deadline:
                    return


def build_result_table(output_directory: Path, name: str, table_name: str) -> pd.DataFrame:
    experiment = build_full_experiment(name, table_name)
    journal = get_journal(output_directory, name)
    parts = (replace(experiment, victims=(victim,)) for victim in experiment.victims)
    table = pd.concat(build_summary_table(part, replay_outcomes(part, journal)) for part in parts)
    table = (
        table[table["targets"] >= MIN_TARGET_COUNT]
        .drop(columns=["note", "setting", "split"])
        .merge(load_paper_results(name, table_name), how="left")
    )
    return table.assign(network=name, experiment=table_name, preset=experiment.preset)


def format_cell(row: pd.Series) -> str:
    our_result = f"**{row.asr:.0%}, {row.aml:.1f}**"
    return (
        our_result
        if row.attack == CONTROL.name
        else f"{our_result} ({row.paper_asr:.0%}, {row.paper_aml:.1f})"
    )


def format_section(table: pd.DataFrame, table_name: str) -> str:
    header = [
        "Network",
        "Victim",
        "Preset",
        "Targets",
        *map(format_attack_title, (*PAPER_ATTACKS, CONTROL.name)),
    ]
    rows = [
        [
            na.load(name).title,
            VICTIMS[victim].title,
            "" if victim in ("gcn", "grarep") else group.preset.iloc[0],
            group.targets.iloc[0],
            *group.apply(format_cell, axis=1),
        ]
        for (name, victim), group in table.groupby(["network", "victim"], sort=False)
    ]
    return f"### Table {TABLES[table_name][0]}\n\n{format_markdown_table(header, rows)}"


def write_page(output_directory: Path) -> None:
    tables = {
        table_name: pd.concat(
            build_result_table(output_directory, name, table_name) for name in TABLES[table_name][1]
        )
        for table_name in ("uniform", "hubs", "bridges", "community")
    }
    page = replace_doc_section(
        "reproduction.md",
        "\n\n".join(format_section(table, table_name) for table_name, table in tables.items()),
    )
    pd.concat(tables.values()).round(3).to_csv(page.with_suffix(".csv"), index=False)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=120)
    parser.add_argument("--out", type=Path, default=get_cache_directory() / "reproduction")
    parser.add_argument("--jobs", type=int)
    parser.add_argument("--scheduler")
    options = parser.parse_args()
    if options.minutes:
        run_experiments(options.out, options.minutes, options.jobs, options.scheduler)
    write_page(options.out)
