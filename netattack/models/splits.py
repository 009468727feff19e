"""The split that every model of a network uses: the one given with it, or one drawn from a seed."""

import numpy as np

from ..core.errors import InputError, format_short_repr, to_list
from ..core.network import Network
from ..core.split import Split

LABELLED_FRACTION = 0.1  # of each class for training, and the same for validation


def split_nodes(network: Network, seed: int) -> Split:
    """Return the split of the labelled nodes: the network's own, or else one drawn from `seed`.

    A drawn split trains on `LABELLED_FRACTION` of each class, and on at least one node of each.
    """
    labels = network.require_labels()
    if network.split:
        labelled_split = network.split.filter_nodes(labels >= 0)
        if not len(labelled_split.train):
            raise InputError(f"No training node of {network.title} has a class.")
        return labelled_split
    shuffled = np.random.default_rng(seed).permutation(network.n_nodes)
    nodes = shuffled[labels[shuffled] >= 0]
    training_counts = np.maximum(1, np.round(LABELLED_FRACTION * np.bincount(labels[nodes])))
    ranks = compute_rank_in_class(labels[nodes])
    part_indices = np.minimum(ranks // training_counts[labels[nodes]], 2)  # into a Split's fields
    return Split(*(np.sort(nodes[part_indices == index]) for index in range(3)))


def get_unseen_nodes(network: Network, seen_nodes: np.ndarray | None) -> np.ndarray:
    """Return the nodes with a class on which a model that learned from `seen_nodes` can be tested.

    If `seen_nodes` is None, only a split that is given with `network` can tell.
    """
    if network.split:
        nodes = network.split.test
    else:
        nodes = np.arange(0 if seen_nodes is None else network.n_nodes)
    nodes = nodes[network.require_labels()[nodes] >= 0]
    return nodes if seen_nodes is None else np.setdiff1d(nodes, seen_nodes)


def mask_test_labels(network: Network) -> Network:
    """Return `network` as a user's code gets it: with only its training and validation labels.

    If it has no split, every label is masked.
    """
    if network.labels is None:
        return network
    is_masked = np.ones(network.n_nodes, bool)
    if network.split:
        is_masked[np.append(network.split.train, network.split.validation)] = False
    return network.mask_labels(np.flatnonzero(is_masked))


def describe_network_split(network: Network) -> str:
    """Return the phrase with which a result says where its split comes from."""
    if not network.split:
        return "drawn from the seed"
    return f"given with the network: {split_nodes(network, 0)}"


def compute_rank_in_class(labels: np.ndarray) -> np.ndarray:
    """Return, for each element of `labels`, the number of earlier elements with the same value."""
    order = np.argsort(labels, kind="stable")
    ranks = np.empty(len(labels), dtype=int)
    ranks[order] = np.arange(len(labels)) - np.searchsorted(labels[order], labels[order])
    return ranks


def resolve_training_split(network: Network, split: object) -> Split:
    """Return a `Split` for the argument `split`, a pair of training and validation nodes.

    Its test nodes are the other labelled nodes, within the network's test nodes if it has a split.
    """
    parts = to_list("split", split, "training nodes and one of validation nodes")
    if len(parts) != 2 and not isinstance(split, Split):
        raise InputError(
            "split must be two lists, the training and the validation nodes; "
            f"got {format_short_repr(split)}."
        )
    train = network.get_node_indices(parts[0])
    validation = network.get_node_indices(parts[1])
    labels = network.require_labels()
    if not len(train):
        raise InputError("split must have at least one training node with a class; got none.")
    seen_nodes = np.append(train, validation)
    unlabelled_nodes = seen_nodes[labels[seen_nodes] < 0]
    if len(unlabelled_nodes):
        name = network.names[unlabelled_nodes[0]]
        raise InputError(f"In split, {name!r} has no class, so no GCN can train on it.")
    candidates = network.split.test if network.split else np.arange(network.n_nodes)
    return Split(train, validation, np.setdiff1d(candidates[labels[candidates] >= 0], seen_nodes))
