"""Measure `walk`, `greedy` and the defences against FGA, and write the tables of docs/beyond.md.

    python -m scripts.compare_beyond

These seeds draw splits, targets and retrainings that played no part in designing each attack.
Work is saved as it finishes, so an interrupted run goes on from there.
"""

import sys
from collections.abc import Iterator
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

import netattack as na
from benchmarks.doc_tables import format_markdown_table, replace_doc_section
from netattack.evaluation.accuracy import compute_victim_accuracy
from netattack.experiments.tables import estimate_mean_flips
from netattack.models.defences import DEFENCES
from netattack.models.victim_specs import VICTIMS
from netattack.models.victims import resolve_victim, select_quick_preset
from netattack.runtime.paths import get_cache_directory

SEED, BUDGET = 6, 20
TINY_SEEDS = range(SEED, SEED + 4)  # pooled, since one split has few targets
GREEDY_SEEDS = range(20, 24)  # pooled, since its lead depends on the split
PLANTED = {"planted, even": 0.0, "planted, skewed": 0.5}
WALK_TARGETS = {
    "cora": 140,
    "citeseer": 120,
    "karate": 40,
    "dolphins": 50,
    "polbooks": 60,
    "football": 60,
    "polblogs": 50,
    "pubmed": 30,
} | dict.fromkeys(PLANTED, 80)


@cache
def load_network(name: str) -> na.Network:
    if name in PLANTED:
        return na.planted(600, mixing=0.15, skew=PLANTED[name], seed=SEED)
    return na.load(name)


def compute_fooled_steps(
    name: str, attacks: list[str], victim: str, target_count: int, **options: Any
) -> pd.DataFrame:
    """Return, for each target and attack, the step that fooled the victim, or infinity."""
    options = {
        "seed": SEED,
        "preset": select_quick_preset(load_network(name)),
        "rule": "single",
    } | options
    title = "-".join(map(str, [name, victim, target_count, *attacks, *options.values()]))
    print(title, flush=True)
    output_directory = get_cache_directory() / "beyond" / title
    na.compare(
        load_network(name),
        attacks=attacks,
        victims=[victim],
        count=target_count,
        out=output_directory,
        **options,
    )
    trials = pd.read_csv(output_directory / "per_target.csv", dtype={"target": str}).query(
        "counted"
    )
    return trials.pivot(index="target", columns="attack", values="step").fillna(np.inf)


def format_cell(flips: pd.Series) -> str:
    aml, low, high = estimate_mean_flips(flips.clip(upper=BUDGET).to_numpy(), BUDGET)
    return f"{aml:.2f} ({low:.1f}–{high:.1f}), {np.isfinite(flips).mean():.0%}"


def compare_attack_pair(
    name: str, baseline: str, attack: str, victim: str, target_count: int, **options: Any
) -> list[object]:
    is_tiny = name in ("karate", "dolphins")
    seeds = GREEDY_SEEDS if victim == "gcn" else TINY_SEEDS if is_tiny else [SEED]
    flips = pd.concat(
        compute_fooled_steps(name, [baseline, attack], victim, target_count, seed=seed, **options)
        for seed in seeds
    )
    baseline_flips, attack_flips = flips[[baseline, attack]].clip(upper=BUDGET).to_numpy().T
    resamples = np.random.default_rng(0).integers(len(flips), size=(5000, len(flips)))
    low, high = np.quantile(
        baseline_flips[resamples].mean(axis=1) / attack_flips[resamples].mean(axis=1),
        [0.025, 0.975],
    )
    ratio = f"**{baseline_flips.mean() / attack_flips.mean():.2f}** ({low:.2f}–{high:.2f})"
    control_rate = f"{np.isfinite(flips['control']).mean():.0%}"
    return [
        len(flips),
        format_cell(flips[baseline]),
        format_cell(flips[attack]),
        ratio,
        control_rate,
    ]


def generate_walk_rows() -> Iterator[list[object]]:
    cells = [(name, "deepwalk", target_count) for name, target_count in WALK_TARGETS.items()]
    others = "node2vec", "line", "grarep", "graphgan", "deepwalk-gensim"
    for name, victim, target_count in [*cells, *(("cora", victim, 49) for victim in others)]:
        yield [
            name,
            VICTIMS[victim].title,
            *compare_attack_pair(name, "fga-direct", "walk", victim, target_count),
        ]


def generate_greedy_rows() -> Iterator[list[object]]:
    for name, target_count in ("cora", 63), ("citeseer", 72), ("polblogs", 60):
        for mode, size in (
            ("direct", target_count),
            ("unlimited", target_count // 2),
            ("indirect", target_count // 3),
        ):
            yield [
                name,
                "uniform",
                mode,
                *compare_attack_pair(name, f"fga-{mode}", f"greedy-{mode}", "gcn", size),
            ]
        hubs = compare_attack_pair(name, "fga-direct", "greedy-direct", "gcn", 10, targets="hubs")
        yield [name, "hubs", "direct", *hubs]


def generate_defence_rows() -> Iterator[list[object]]:
    for name, victim in ("cora", "gcn"), ("polblogs", "gcn"), ("polbooks", "deepwalk"):
        for defence in None, *DEFENCES:
            flips = compute_fooled_steps(name, ["fga-direct"], victim, 28, defence=defence)[
                "fga-direct"
            ]
            accuracy = compute_victim_accuracy(
                resolve_victim(
                    victim,
                    preset=select_quick_preset(load_network(name)),
                    defence=defence,
                    seed=SEED,
                ),
                load_network(name),
            ).share
            title = DEFENCES[defence].title if defence else "None"
            yield [
                name,
                VICTIMS[victim].title,
                title,
                f"{accuracy:.1%}",
                len(flips),
                format_cell(flips),
            ]


TABLES = {
    "walk": (["Victim", "Targets", "FGA direct", "Walk", "Ratio", "No flips"], generate_walk_rows),
    "greedy": (
        ["Kind", "Mode", "Targets", "FGA", "Greedy", "Ratio", "No flips"],
        generate_greedy_rows,
    ),
    "defences": (
        ["Victim", "Defence", "Clean accuracy", "Targets", "FGA direct"],
        generate_defence_rows,
    ),
}

if __name__ == "__main__":
    for section in sys.argv[1:] or TABLES:
        header, generate_rows = TABLES[section]
        replace_doc_section(
            "beyond.md", format_markdown_table(["Network", *header], generate_rows()), section
        )
