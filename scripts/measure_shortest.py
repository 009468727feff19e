"""How often the shortest attack is proved, and how far FGA and `greedy` are from it."""

import time

import numpy as np

import netattack as na
from benchmarks.doc_tables import format_markdown_table, replace_doc_section
from netattack.models.surrogate import get_surrogate
from netattack.scenes.manual_attack import MAX_MANUAL_FLIPS, count_fga_flips

NETWORKS = "karate", "dolphins", "polbooks", "football", "cora"
MAX_TARGET_COUNT = 200  # of a larger network's targets
HEADER = "Network", "Targets", "Proved", "Slowest", "Mean par", "Longest par", "FGA", "`greedy`"


def count_greedy_flips(network: na.Network, target: int, model: na.GCN) -> int:
    """Return the number of flips with which `greedy` fools `model`, or 0 if it fails."""
    flips: tuple[na.Flip, ...] = ()
    for budget in range(1, MAX_MANUAL_FLIPS + 1):
        options = {"method": "greedy", "mode": "direct", "model": model}
        flips = na.attack(network, target, budget=budget, start=flips, **options).flips
        if (
            model.predict_proba(network.apply_flips(flips))[target].argmax()
            != network.labels[target]
        ):
            return len(flips)
    return 0


def format_excess_flips(flip_counts: np.ndarray, minima: np.ndarray) -> str:
    assert (flip_counts >= minima)[flip_counts > 0].all(), "an attack beat a proof"
    failed = "" if flip_counts.all() else f", fails on {np.sum(flip_counts == 0)}"
    excess = (flip_counts - minima)[flip_counts > 0].mean()
    return f"+{excess:.2f}, at par {np.mean(flip_counts == minima):.0%}{failed}"


def measure_network(name: str) -> list[object]:
    network = na.load(name)
    model = get_surrogate(network, 0)
    correct_nodes = np.flatnonzero(model.predict_proba(network).argmax(axis=1) == network.labels)
    targets = np.random.default_rng(0).permutation(correct_nodes)[:MAX_TARGET_COUNT].tolist()
    na.shortest_attack(network, targets[0], model=model, seconds=0)  # compiles
    results, slowest = [], 0.0
    for target in targets:
        start = time.process_time()
        best = na.shortest_attack(network, target, model=model, seconds=10)
        slowest = max(slowest, time.process_time() - start)
        if best.proved:
            fga = count_fga_flips(network, best.trace.constraints, model, None)
            results.append((best.lower_bound, fga, count_greedy_flips(network, target, model)))
    minima, *baseline_counts = np.array(results).T
    counts = len(targets), len(minima), f"{slowest:.2f} s", f"{minima.mean():.2f}", minima.max()
    return [
        network.title,
        *counts,
        *(format_excess_flips(flip_counts, minima) for flip_counts in baseline_counts),
    ]


if __name__ == "__main__":
    print(table := format_markdown_table(HEADER, map(measure_network, NETWORKS)))
    replace_doc_section("teaching.md", table, "shortest")
