"""Selecting the nodes to attack. An isolated node is a target only if it is named."""

from collections.abc import Iterable, Sequence

import numpy as np

from ..core.components import find_largest_component
from ..core.errors import (
    MAX_NODES,
    InputError,
    check_choice,
    check_flat_list,
    check_integer,
    to_list,
)
from ..core.network import Network, Node, check_network
from ..models.splits import compute_rank_in_class, split_nodes

# The FGA paper's number of targets of each kind. For "uniform" it is the number in each class.
TARGET_KINDS = {"uniform": 20, "hubs": 40, "bridges": 40}
EXAMPLE_TARGETS = {"dolphins": "Whitetip"}  # it has one link, so few flips are needed


def select_targets(
    network: Network,
    targets: str | Iterable[Node],
    *,
    count: int | None = None,
    seed: int = 0,
    seen_nodes: Sequence[int] = (),
) -> list[int]:
    """Return the indices of up to `count` labelled targets, or raise `InputError` if none exist.

    `targets` is a list of nodes, or a key of `TARGET_KINDS`, whose value is then the default count.
    Every prefix of the uniform targets is balanced across the classes. They exclude `seen_nodes`,
    on which an already trained victim was trained.

    >>> from netattack import load
    >>> select_targets(load("karate"), "hubs", count=2)
    [33, 0]
    """
    check_network(network)
    labels = network.require_labels()
    if count is not None:
        check_integer("The number of targets", count, 1, MAX_NODES)
    if isinstance(targets, str):
        check_choice("targets", targets, TARGET_KINDS)
        if targets == "uniform":
            order = _order_uniform_targets(network, seed, seen_nodes)
        else:
            order = rank_by_centrality(network, targets)
        order = order[labels[order] >= 0]
        if count is None and targets == "uniform":
            order = order[compute_rank_in_class(labels[order]) < TARGET_KINDS[targets]]
        elif count is None:
            count = TARGET_KINDS[targets]
        selected = order[:count].tolist()
    else:
        expected = f"nodes, or one of {', '.join(TARGET_KINDS)}"
        check_flat_list("targets", targets, expected)
        nodes = to_list("targets", targets, expected)
        selected = list(dict.fromkeys(map(network.get_node_index, nodes)))[:count]
        for node in selected:
            if labels[node] < 0:
                name = network.names[node]
                raise InputError(f"{name!r} has no class, so an attack on it cannot be judged.")
    if not selected:
        raise InputError(f"{network.title} has no linked node with a class left to attack.")
    return selected


def rank_by_centrality(network: Network, kind: str) -> np.ndarray:
    """Return the linked nodes by descending degree ("hubs") or betweenness ("bridges")."""
    from .betweenness import compute_betweenness

    scores = network.degrees if kind == "hubs" else compute_betweenness(network)
    order = np.argsort(-scores, kind="stable")
    return order[network.degrees[order] > 0]


def select_example_target(network: Network) -> int:
    """Return a target for a first demonstration.

    It prefers a labelled node of the largest component with a low degree, whose neighborhood is
    mostly of its own class.
    """
    if network.builtin in EXAMPLE_TARGETS:
        return network.get_node_index(EXAMPLE_TARGETS[network.builtin])
    labels = network.require_labels()
    degrees = network.degrees
    links = network.links
    within_class_links = links[labels[links[:, 0]] == labels[links[:, 1]]]
    purity = np.bincount(within_class_links.ravel(), minlength=len(labels)) / np.maximum(degrees, 1)
    for _ in range(2):
        purity *= network.adjacency @ purity / np.maximum(degrees, 1)
    is_outside_component = ~np.isin(np.arange(network.n_nodes), find_largest_component(network))
    return int(np.lexsort([0.05 * degrees - purity, labels < 0, is_outside_component])[0])


def _order_uniform_targets(network: Network, seed: int, seen_nodes: Sequence[int]) -> np.ndarray:
    """Return the GCN's linked test nodes, shuffled, in round-robin order of their classes."""
    split = split_nodes(network, seed)
    linked_nodes = np.flatnonzero(network.degrees)
    if network.split:
        test_nodes = split.test
    else:
        test_nodes = np.setdiff1d(linked_nodes, np.append(split.train, split.validation))
    test_nodes = np.setdiff1d(test_nodes, np.array(seen_nodes, dtype=int))
    nodes = np.random.default_rng([seed, 1]).permutation(np.intersect1d(linked_nodes, test_nodes))
    return nodes[np.argsort(compute_rank_in_class(network.require_labels()[nodes]), kind="stable")]
