"""Each victim's accuracy on data unlike the built-in networks, for docs/models.md.

    python -m benchmarks.victim_accuracy [generated] [scale] [noise]

The victims' settings were chosen with other seeds than these.
"""

import sys
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache

import numpy as np
import scipy.sparse as sp
import torch
from torch_geometric.transforms import NormalizeFeatures

import netattack as na
from benchmarks.generated import NETWORKS, attach_split
from benchmarks.plain_pyg import train_reference_module
from benchmarks.timing import load_or_measure, publish_table
from netattack.models.base import Model
from netattack.models.victim_specs import SUPERVISED_NAMES, VICTIMS

SEEDS = (21, 22, 23)
NOISE_SEEDS = range(21, 31)  # on a small network, one test node is worth several points


def compute_test_accuracy(model: Model, network: na.Network) -> float:
    """Return the accuracy in percent."""
    is_correct = model.predict_proba(network).argmax(axis=1) == network.labels
    return 100 * is_correct[network.split.test].mean()


def measure_victims(
    build_network: Callable[[int], na.Network], seeds: range | tuple[int, ...] = SEEDS
) -> np.ndarray:
    """Return each victim's mean accuracy over `seeds`."""
    accuracies = [
        [
            compute_test_accuracy(na.train(network, name, seed=seed), network)
            for name in SUPERVISED_NAMES
        ]
        for seed, network in zip(seeds, map(build_network, seeds), strict=True)
    ]
    return np.mean(accuracies, axis=0)


def measure_plain_scripts(build_network: Callable[[int], na.Network]) -> np.ndarray:
    accuracies = [
        [
            compute_test_accuracy(
                na.from_torch(train_reference_module(network, name, seed)), network
            )
            for name in SUPERVISED_NAMES
        ]
        for seed, network in zip(SEEDS, map(build_network, SEEDS), strict=True)
    ]
    return np.mean(accuracies, axis=0)


def format_cells(accuracies: np.ndarray, baselines: np.ndarray) -> list[str]:
    return [
        f"{accuracy:.1f} ({accuracy - baseline:+z.1f})".replace("-", "−")
        for accuracy, baseline in zip(accuracies, baselines, strict=True)
    ]


def generate_network_rows() -> Iterator[list[str]]:
    for title, build in NETWORKS.items():
        reference_accuracies = load_or_measure(
            f"plain {title}", lambda build=build: measure_plain_scripts(build)
        )
        yield [title, *format_cells(measure_victims(build), reference_accuracies)]


def generate_scale_rows() -> Iterator[list[str]]:
    cora = na.load("cora")
    variants = {
        "Rows normalised": NormalizeFeatures()(cora.to_pyg()).x.numpy(),
        "Times 0.01": cora.features * 0.01,
        "Times 100": cora.features * 100,
    }
    baselines = measure_victims(lambda seed: attach_split(cora, seed))
    for title, features in variants.items():
        scaled = replace(cora, features=features)
        accuracies = measure_victims(lambda seed, scaled=scaled: attach_split(scaled, seed))
        yield [title, *format_cells(accuracies, baselines)]


def add_noise_column(network: na.Network, seed: int) -> na.Network:
    noise = np.random.default_rng(seed).normal(40, 12, (network.n_nodes, 1))
    columns = [] if network.features is None else [network.features]
    return replace(network, features=sp.hstack([*columns, sp.csr_array(noise)], format="csr"))


def generate_noise_rows() -> Iterator[list[str]]:
    for name in "karate", "dolphins", "polbooks", "football", "cora":
        seeds = SEEDS if name == "cora" else NOISE_SEEDS
        build_clean = cache(lambda seed, name=name: attach_split(na.load(name), seed))
        noisy = measure_victims(
            lambda seed, build=build_clean: add_noise_column(build(seed), seed), seeds
        )
        yield [name, *format_cells(noisy, measure_victims(build_clean, seeds))]


TABLES = {
    "generated": ("Network", generate_network_rows),
    "scale": ("Cora's features", generate_scale_rows),
    "noise": ("With a column of noise", generate_noise_rows),
}

if __name__ == "__main__":
    torch.set_num_threads(1)
    for section in sys.argv[1:] or TABLES:
        subject, generate_rows = TABLES[section]
        header = [subject, *(VICTIMS[name].title for name in SUPERVISED_NAMES)]
        publish_table(section, header, generate_rows(), "models.md")
