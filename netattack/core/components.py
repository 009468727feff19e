"""A network's connected components."""

import numpy as np

from .network import Network


def label_components(network: Network) -> np.ndarray:
    """Return the index of each node's connected component."""
    from scipy.sparse.csgraph import connected_components

    # In a symmetric matrix the strong components equal the weak ones, and need no transpose.
    return connected_components(network.adjacency, connection="strong")[1]


def find_largest_component(network: Network) -> np.ndarray:
    """Return the sorted indices of the nodes in the largest connected component."""
    component_labels = label_components(network)
    return np.flatnonzero(component_labels == np.bincount(component_labels).argmax())
