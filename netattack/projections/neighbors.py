"""The nearest neighbors of a node in an embedding."""

import numpy as np

from ..models.embeddings.vectors import find_nearest_rows

NEAREST_NODE_COUNT = 10


def find_nearest_nodes(embeddings: np.ndarray, node: int) -> list[int]:
    """Return up to `NEAREST_NODE_COUNT` other nodes, by descending cosine similarity to `node`.

    A node with a zero embedding, such as an isolated one, has no neighbors and is never returned.
    """
    if not embeddings[node].any():
        return []
    other_nodes = np.setdiff1d(np.flatnonzero(embeddings.any(axis=1)), node, assume_unique=True)
    indices, _ = find_nearest_rows(embeddings[[node]], embeddings[other_nodes], NEAREST_NODE_COUNT)
    return other_nodes[indices[0]].tolist()
