"""Every feature of the library, as a task: it sets up on a network and returns the work to time."""

from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import networkx as nx
import numpy as np

import netattack as na
from benchmarks.inputs import find_hub, find_median_degree_node
from netattack.datasets.communities import find_louvain_communities
from netattack.evaluation.targets import rank_by_centrality
from netattack.experiments.attack_variants import (
    format_attack_title,
    list_attack_names,
    parse_attack,
)
from netattack.io.writers import WRITERS
from netattack.link_prediction.deletion_experiment import DeletionExperiment
from netattack.models.defences import DEFENCES
from netattack.models.embeddings import EMBEDDINGS
from netattack.projections.projection import PROJECTIONS, compute_initial_projection
from netattack.scenes.exports import export_embeddings_csv

FLIP_COUNT = 5
SCRATCH_DIRECTORY = TemporaryDirectory()

Workload = Callable[[], Any]
Task = Callable[[na.Network], Workload]

get_trained_gcn = cache(na.train_gcn)


@cache
def get_embeddings(network: na.Network) -> np.ndarray:
    return na.embed(network, preset="fast")


@cache
def write_network_file(network: na.Network, suffix: str) -> str:
    path = Path(SCRATCH_DIRECTORY.name, f"{network.fingerprint}{suffix}")
    if suffix == ".txt":
        path.write_text("".join(f"n{u} n{v}\n" for u, v in network.links.tolist()))
    elif suffix == ".gml":
        nx.write_gml(network.to_networkx(), path)
    else:
        na.save(network, path)
    return str(path)


def prepare_read(suffix: str, network: na.Network) -> Workload:
    return partial(na.load, write_network_file(network, suffix))


def prepare_attack(
    name: str, select_target: Callable[[na.Network], int], network: na.Network
) -> Workload:
    variant = parse_attack(name)
    options: dict[str, Any] = {
        "method": variant.spec,
        "mode": variant.mode,
        "model": get_trained_gcn(network),
    }
    return partial(na.attack, network, select_target(network), budget=FLIP_COUNT, **options)


def prepare_projection(projection: str, network: na.Network) -> Workload:
    return partial(compute_initial_projection, get_embeddings(network), projection)


def prepare_link_prediction(network: na.Network) -> Workload:
    experiment = DeletionExperiment(network)
    hidden, _ = experiment.split_links(0)
    return partial(experiment.evaluate_deletion, hidden, hidden[:0])


def prepare_link_hiding(network: na.Network) -> Workload:
    secret_links = np.random.default_rng(0).permutation(network.links)[:50]
    return partial(na.hide_links, network, secret_links, budget=FLIP_COUNT)


def make_task(function: Callable[..., Any], *arguments: Any, **options: Any) -> Task:
    return lambda network: partial(function, network, *arguments, **options)


READ_FORMATS = {
    "edge list": ".txt",
    "GraphML": ".graphml",
    "GEXF": ".gexf",
    "GML": ".gml",
    "npz": ".npz",
}
TASKS: dict[str, Task] = {
    **{f"Read {title}": partial(prepare_read, suffix) for title, suffix in READ_FORMATS.items()},
    "Detect communities": lambda network: partial(find_louvain_communities, network.adjacency),
    "Train the GCN": make_task(na.train_gcn),
    "Train GAT": make_task(na.train, "gat"),
    **{
        format_attack_title(name) + title: partial(prepare_attack, name, select_target)
        for name in list_attack_names()
        for title, select_target in [("", find_median_degree_node), (", hub", find_hub)]
    },
    **{
        spec.title: make_task(na.embed, name, preset="fast")
        for name, spec in EMBEDDINGS.items()
        if "gensim" not in name
    },
    "Metattack": lambda network: partial(
        na.attack_network, network, budget=FLIP_COUNT, model=get_trained_gcn(network)
    ),
    "Shortest attack": lambda network: partial(
        na.shortest_attack,
        network,
        find_median_degree_node(network),
        model=get_trained_gcn(network),
    ),
    "Diff": lambda network: partial(na.diff, network, network.with_links(network.links[100:])),
    **{spec.title: partial(prepare_projection, name) for name, spec in PROJECTIONS.items()},
    **{spec.title: make_task(spec.apply) for spec in DEFENCES.values()},
    "Rank bridges": make_task(rank_by_centrality, "bridges"),
    "Compare": make_task(
        na.compare, attacks=["fga", "dice"], victims=["gcn"], count=2, budget=2, jobs=1
    ),
    "Predict links": prepare_link_prediction,
    "Sweep": make_task(na.deletion_sweep, alphas=[-5, 0, 5], fractions=[0.1, 0.3], repeats=2),
    "Hide links": prepare_link_hiding,
    **{f"Write {writer.title}": make_task(writer.write) for writer in WRITERS.values()},
    "Write vectors": lambda network: partial(
        export_embeddings_csv, network, get_embeddings(network)
    ),
}
