"""The decision view, whose diagonal is the classifier's exact boundary for one class."""

from collections.abc import Sequence

import numpy as np

from .layout import Layout2D
from .projection import PROJECTIONS, sample_projected_nodes

DECISION = "decision"
MAP_TITLES = {
    **{name: projection.title for name, projection in PROJECTIONS.items()},
    DECISION: "Decision view",
}


def compute_decision_layout(
    scores: np.ndarray, label: int, required_nodes: Sequence[int]
) -> Layout2D:
    """Return each node's score for the class `label` as x, and its largest other score as y.

    A large network is sampled, and the sample includes `required_nodes`.
    """
    nodes = np.union1d(sample_projected_nodes(len(scores)), required_nodes)
    other_scores = np.delete(scores[nodes], label, axis=1).max(axis=1)
    return Layout2D(nodes, np.column_stack([scores[nodes, label], other_scores]))
