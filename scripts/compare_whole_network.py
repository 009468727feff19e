"""The accuracy tables of docs/whole-network.md.

    python -m scripts.compare_whole_network DIRECTORY ...

The directories hold the published networks and splits that the page lists. Finished cells are kept,
so a stopped run goes on where it was.
"""

import json
import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import numpy as np
import torch
from torch_geometric.nn import GCNConv

import netattack as na
from benchmarks.timing import load_or_measure, publish_table
from netattack.evaluation.accuracy_curve import (
    compute_evaluation_accuracy,
    evaluate_victim,
    get_evaluation_nodes,
)
from netattack.models.defences import DEFENCES
from netattack.models.victim_specs import EVASION
from netattack.models.victims import Victim, resolve_victim

DOC_PAGE = "whole-network.md"
NETWORKS = {"cora": "Cora", "citeseer": "Citeseer", "polblogs": "Pol.Blogs"}
SEEDS = range(3)
BUDGET_FRACTIONS = 0.05, 0.2


class PyGGCN(torch.nn.Module):
    def __init__(self, input_width: int, class_count: int) -> None:
        super().__init__()
        self.first = GCNConv(input_width, 16, cached=True)
        self.second = GCNConv(16, class_count, cached=True)

    def forward(self, x: torch.Tensor, edge_index: torch.Tensor) -> torch.Tensor:
        hidden = torch.dropout(self.first(x, edge_index).relu(), 0.5, self.training)
        return self.second(hidden, edge_index)


def train_pyg_gcn(network: na.Network, seed: int) -> PyGGCN:
    """Train with biases and dropout, for 200 epochs with no early stopping."""
    torch.manual_seed(seed)
    data = network.to_pyg()
    x = torch.eye(network.n_nodes) if network.features is None else data.x
    module, train = PyGGCN(x.shape[1], len(network.class_names)), data.train_mask
    x, adam = x.to_sparse_csr(), torch.optim.Adam(module.parameters(), 0.01, weight_decay=5e-4)
    for _ in range(200):
        adam.zero_grad()
        logits = module(x, data.edge_index)
        torch.nn.functional.cross_entropy(logits[train], data.y[train]).backward()
        adam.step()
    return module


GCN_VICTIMS = {"Our GCN": {"victim": "gcn"}, "PyG's GCN": {"victim": train_pyg_gcn}}
TRANSFER_VICTIMS = {
    "GAT": {"victim": "gat"},
    "DeepWalk": {"victim": "deepwalk", "preset": "fast"},
} | {f"GCN, {spec.title}": {"victim": "gcn", "defence": name} for name, spec in DEFENCES.items()}


def find_input_file(name: str) -> Path:
    for directory in sys.argv[1:]:
        if (path := Path(directory, name)).exists():
            return path
    sys.exit(f"None of the directories {sys.argv[1:]} holds {name}.")


@cache
def load_clean_network(name: str) -> na.Network:
    split = json.loads(find_input_file(f"{name}_prognn_splits.json").read_text())
    network = na.load(find_input_file(f"{name}.npz"), largest_component=True)
    return network.with_split(split["idx_train"], split["idx_val"], split["idx_test"])


@cache
def get_attacked_network(name: str, attack: str, fraction: float, seed: int) -> na.Network:
    if not fraction:
        return load_clean_network(name)
    if attack == "published":
        trace = na.diff(
            load_clean_network(name), na.load(find_input_file(f"{name}_meta_adj_{fraction}.npz"))
        )
        return trace.network_at(len(trace.flips))
    options = {"loss": attack} if attack == "cross-entropy" else {"method": attack}
    flips = load_or_measure(
        f"whole-{name}-{attack}-{fraction}-{seed}",
        lambda: (
            na.attack_network(load_clean_network(name), budget=fraction, seed=seed, **options).flips
        ),
    )
    return load_clean_network(name).apply_flips(flips)


def compute_accuracy(victim: Victim, network: na.Network, attacked: na.Network) -> float:
    return compute_evaluation_accuracy(
        network, get_evaluation_nodes(network, 0), evaluate_victim(victim, network, attacked, run=0)
    )


def compute_mean_accuracy(
    name: str, title: str, attack: str = "none", fraction: float = 0
) -> float:
    def measure() -> float:
        victims = (
            resolve_victim(**(GCN_VICTIMS | TRANSFER_VICTIMS)[title], seed=seed) for seed in SEEDS
        )
        return np.mean(
            [
                compute_accuracy(
                    victim,
                    load_clean_network(name),
                    get_attacked_network(name, attack, fraction, victim.seed),
                )
                for victim in victims
            ]
        )

    return load_or_measure(f"whole-{name}-{title}-{attack}-{fraction}", measure)


def compare_with_published(name: str, title: str, fraction: float) -> list[str]:
    clean_accuracy = compute_mean_accuracy(name, title)
    published_accuracy, our_accuracy = (
        compute_mean_accuracy(name, title, attack, fraction) for attack in ("published", "meta")
    )
    gain = (
        f"{(clean_accuracy - our_accuracy) / (clean_accuracy - published_accuracy):.2f}×"
        if clean_accuracy - published_accuracy >= 0.005
        else "–"
    )
    return [*(f"{value:.3f}" for value in (clean_accuracy, published_accuracy, our_accuracy)), gain]


def generate_strength_rows() -> Iterator[list[str]]:
    for title in GCN_VICTIMS:
        for fraction in BUDGET_FRACTIONS:
            for name, network in NETWORKS.items():
                yield [
                    title,
                    f"{fraction:.0%}",
                    network,
                    *compare_with_published(name, title, fraction),
                ]


def generate_baseline_rows() -> Iterator[list[str]]:
    for name, network in NETWORKS.items():
        attacks = "meta", "cross-entropy", "dice", "random"
        values = (
            compute_mean_accuracy(name, "Our GCN"),
            *(compute_mean_accuracy(name, "Our GCN", a, 0.05) for a in attacks),
        )
        yield [network, *(f"{value:.3f}" for value in values)]


def generate_transfer_rows() -> Iterator[list[str]]:
    for title in TRANSFER_VICTIMS:
        cells = (" / ".join(compare_with_published(name, title, 0.05)[:3]) for name in NETWORKS)
        yield [title, *cells]


def measure_evasion(name: str) -> list[str]:
    network, victim = load_clean_network("cora"), resolve_victim(name, setting=EVASION)
    model = victim.get_clean_model(network)
    traces = (
        na.attack_network(network, method=method, model=model)
        for method in ("prbcd", "meta", "dice", "random")
    )
    attacked = network, *(trace.network_at(len(trace.flips)) for trace in traces)
    return [victim.spec.title, *(f"{compute_accuracy(victim, network, g):.3f}" for g in attacked)]


if __name__ == "__main__":
    header = "Judge", "Budget", "Network", "Clean", "Published", "`meta`", "Our loss over theirs"
    publish_table("computed", header, generate_strength_rows(), DOC_PAGE)
    header = "Network", "Clean", "`meta`", "`meta`, cross-entropy", "`dice`", "`random`"
    publish_table("baselines", header, generate_baseline_rows(), DOC_PAGE)
    publish_table("transfer", ["Victim", *NETWORKS.values()], generate_transfer_rows(), DOC_PAGE)
    rows = (
        load_or_measure(f"whole-evasion-{n}", lambda n=n: measure_evasion(n))
        for n in ("gcn", "gat", "sage")
    )
    publish_table(
        "evasion", ["Model", "Clean", "`prbcd`", "`meta`", "`dice`", "`random`"], rows, DOC_PAGE
    )
