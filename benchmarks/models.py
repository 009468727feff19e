"""The PyG victims beside a plain script, `query` beside FGA, and the tables of docs/models.md.

    python -m benchmarks.models [victims] [query] [adaptive]

Times are processor time on one thread. Settings were chosen with other seeds than these.
"""

import sys
import time
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any

import numpy as np
import torch

import netattack as na
from benchmarks.doc_tables import format_markdown_table, replace_doc_section
from benchmarks.plain_pyg import train_reference_module
from netattack.evaluation.targets import select_targets
from netattack.models.defences import DEFENCES
from netattack.models.splits import split_nodes
from netattack.models.victim_specs import VICTIMS

SEEDS, PYG_VICTIMS = (11, 12), ("sgc", "gat", "sage", "appnp")
NETWORKS = ("cora", "citeseer", "polblogs")


@cache
def load_with_split(name: str, seed: int) -> na.Network:
    return na.load(name).with_split(*split_nodes(na.load(name), seed))


def call_with_timing(function: Callable, *arguments: Any, **options: Any) -> tuple[Any, float]:
    start = time.process_time()
    return function(*arguments, **options), time.process_time() - start


@cache
def train_reference(name: str, victim: str, seed: int) -> tuple[Any, float]:
    module, seconds = call_with_timing(
        train_reference_module, load_with_split(name, seed), victim, seed
    )
    return na.from_torch(module), seconds


def compute_test_accuracy(model: Any, network: na.Network) -> float:
    return np.mean(
        (model.predict_proba(network).argmax(axis=1) == network.labels)[network.split.test]
    )


def generate_victim_rows() -> Iterator[list[object]]:
    for name in NETWORKS:
        for victim in PYG_VICTIMS:
            na.train(na.load("karate"), victim)  # the first one imports
            runs = []
            for seed in SEEDS:
                network = load_with_split(name, seed)
                pair = (
                    call_with_timing(na.train, network, victim, seed=seed),
                    train_reference(name, victim, seed),
                )
                runs.append(
                    [(compute_test_accuracy(model, network), seconds) for model, seconds in pair]
                )
            (our_accuracy, our_seconds), (reference_accuracy, reference_seconds) = np.mean(
                runs, axis=0
            )
            cells = (
                f"{our_accuracy:.1%}",
                f"{reference_accuracy:.1%}",
                f"{our_seconds:.2f} s",
                f"{reference_seconds / our_seconds:.0f}×",
            )
            yield [name, VICTIMS[victim].title, *cells]


def compare_fga_with_query(
    network: na.Network, model: Any, target_count: int, mode: str = "direct", **options: Any
) -> tuple:
    """Return the clean accuracy, the target count, the AML and ASR of each, and the AML ratio."""
    names = [f"fga-{mode}", f"query-{mode}"]
    table = na.compare(
        network, attacks=names, victims=[model], count=target_count, seed=SEEDS[0],
        setting="evasion", jobs=1, **options,
    )  # fmt: skip
    fga, query = (table.iloc[row] for row in (0, 1))
    cells = (f"{row.aml:.2f}, {row.asr:.0%}" for row in (fga, query))
    return f"{fga.clean_accuracy:.0%}", fga.targets, *cells, f"**{fga.aml / query.aml:.2f}**"


def measure_query_flip(network: na.Network, model: Any) -> str:
    targets = select_targets(network, "uniform", count=8)
    runs = [
        call_with_timing(na.attack, network, target, method="query", model=model, budget=10)
        for target in targets
    ][1:]
    total_seconds = sum(seconds for _, seconds in runs)
    flip_count = sum(len(trace.flips) for trace, _ in runs)
    return f"{1000 * total_seconds / flip_count:.0f} ms"


def generate_query_rows() -> Iterator[list[object]]:
    for name in NETWORKS:
        network = load_with_split(name, SEEDS[0])
        for victim in PYG_VICTIMS:
            model = na.train(network, victim, seed=SEEDS[0])
            modes = ("direct", "unlimited", "indirect") if (name, victim) == ("cora", "gat") else ()
            for mode in modes or ["direct"]:
                cells = compare_fga_with_query(network, model, 42, mode)[1:]
                yield [
                    name,
                    VICTIMS[victim].title,
                    mode,
                    *cells,
                    measure_query_flip(network, model),
                ]
    network = load_with_split("cora", SEEDS[0])
    for victim in "gat", "sage":
        model, _ = train_reference("cora", victim, SEEDS[0])
        title = f"{VICTIMS[victim].title}, plain script"
        yield [
            "cora",
            title,
            "direct",
            *compare_fga_with_query(network, model, 42)[1:],
            measure_query_flip(network, model),
        ]


def generate_adaptive_rows() -> Iterator[list[object]]:
    for name in "cora", "polbooks":
        for defence in None, *DEFENCES:
            title = DEFENCES[defence].title if defence else "None"
            yield [
                name,
                title,
                *compare_fga_with_query(
                    load_with_split(name, SEEDS[0]), "gcn", 21, defence=defence
                ),
            ]


COMPARISON_COLUMNS = ["Targets", "FGA, transferred", "Query", "Ratio"]
TABLES = {
    "victims": (
        ["Victim", "Accuracy", "Plain script's", "Training", "Faster by"],
        generate_victim_rows,
    ),
    "query": (["Victim", "Mode", *COMPARISON_COLUMNS, "A flip"], generate_query_rows),
    "adaptive": (["Defence", "Clean accuracy", *COMPARISON_COLUMNS], generate_adaptive_rows),
}

if __name__ == "__main__":
    torch.set_num_threads(1)
    for section in sys.argv[1:] or TABLES:
        header, generate_rows = TABLES[section]
        replace_doc_section(
            "models.md", format_markdown_table(["Network", *header], generate_rows()), section
        )
