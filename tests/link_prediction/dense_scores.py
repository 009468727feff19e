"""The similarity indices as dense formulas."""

import numpy as np


def compute_dense_scores(adjacency):
    """Return the score matrix of each index, by name. `a` is the adjacency, and `k` the degrees."""
    a = adjacency.astype(float)
    k = a.sum(axis=0)
    inner_degrees = np.maximum(k, 2)
    common_counts = a @ a
    scaled = a / np.sqrt(inner_degrees)
    beta = 0.5 / max(np.linalg.eigvalsh(a)[-1], 1)
    identity = np.eye(len(a))
    return {
        "RA": a / inner_degrees @ a,
        "AA": a / np.log(inner_degrees) @ a,
        "CN": common_counts,
        "PA": np.outer(k, k),
        "Jaccard": common_counts / np.maximum(np.add.outer(k, k) - common_counts, 1),
        "L3": scaled @ scaled @ a,
        "LP": common_counts + 0.01 * common_counts @ a,
        "Katz": (np.linalg.inv(identity - beta * a) - identity) / beta**2,
    }
