"""The steps after loading: a split file, the largest component, and detected communities."""

from dataclasses import replace

import numpy as np

from ..core.components import find_largest_component
from ..core.errors import InputError
from ..core.formatting import pluralize
from ..core.network import Network
from ..core.split import Split
from ..io.files import InputFile

MAX_COMMUNITIES = 50


def prepare_network(
    network: Network, split: InputFile | str | None, *, communities: bool, largest_component: bool
) -> Network:
    """Return `network` with these options of `load` applied.

    Only a file is joined as `split`. One that names an attribute is in the network already.
    """
    if isinstance(split, InputFile):
        from ..io.split_file import join_split  # slow to import, as it imports pandas

        network = join_split(network, split, prefer_component=largest_component)
    network = keep_largest_component(network) if largest_component else network
    return detect_communities(network) if communities else network


def keep_largest_component(network: Network) -> Network:
    """Return the largest connected component, without the classes that do not occur in it."""
    nodes = find_largest_component(network)
    if len(nodes) == network.n_nodes:
        return network
    old_labels = np.full(len(nodes), -1) if network.labels is None else network.labels[nodes]
    kept_classes = np.unique(old_labels[old_labels >= 0])
    labels = np.where(old_labels >= 0, kept_classes.searchsorted(old_labels), -1)
    split = None
    if network.split:
        split = Split(*(np.flatnonzero(np.isin(nodes, part)) for part in network.split))
        if not len(split.train):
            raise InputError(f"No training node of {network.title} is in its largest component.")
    node_list = nodes.tolist()
    dropped_nodes = pluralize(network.n_nodes - len(nodes), "node")
    return replace(
        network,
        adjacency=network.adjacency[nodes][:, nodes],
        names=tuple(network.names[node] for node in node_list),
        labels=labels if len(kept_classes) else None,
        class_names=tuple(network.class_names[label] for label in kept_classes),
        features=None if network.features is None else network.features[nodes],
        attributes={
            key: [column[node] for node in node_list] for key, column in network.attributes.items()
        },
        split=split,
        title=f"{network.title} (largest component)",
        notes=(*network.notes, f"Kept the largest component, which leaves out {dropped_nodes}."),
        builtin=None,
    )


def detect_communities(network: Network) -> Network:
    """Return `network` with its `MAX_COMMUNITIES` largest Louvain communities as the classes.

    Nodes in any other community, or alone in theirs, have no class.
    """
    from .communities import find_louvain_communities

    communities = find_louvain_communities(network.adjacency)
    class_count = min(int((np.bincount(communities) > 1).sum()), MAX_COMMUNITIES)
    if class_count < 2:
        raise InputError(f"{network.title} does not divide into two or more communities.")
    prefix = "Replaced the classes with" if network.class_names else "The classes are"
    notes = [f"{prefix} communities detected from the links (Louvain), not known groups."]
    if unlabeled_count := int((communities >= class_count).sum()):
        notes.append(
            f"Left {pluralize(unlabeled_count, 'node')} of tiny communities without a class."
        )
    return replace(
        network,
        labels=np.where(communities < class_count, communities, -1),
        class_names=tuple(f"Detected {label + 1}" for label in range(class_count)),
        notes=(*network.notes, *notes),
        builtin=None,
    )
