"""Whether the maps put the target among its nearest nodes, and how far points drift."""

from collections.abc import Iterator
from itertools import product

import numpy as np
from scipy.spatial.distance import cdist

import netattack as na
from benchmarks.timing import publish_table
from netattack.evaluation.targets import select_targets
from netattack.projections.projection import PROJECTIONS, compute_next_projection

NEIGHBOR_COUNT = 10


def build_scenes(name: str, projection: str, target_count: int, budget: int) -> list[na.Scene]:
    network = na.load(name)
    model = na.train_gcn(network)
    return [
        na.Scene(na.attack(network, target, budget=budget, model=model), projection=projection)
        for target in select_targets(network, "uniform", count=target_count)
    ]


def compute_neighbor_recall(points: np.ndarray, embeddings: np.ndarray, target: int) -> float:
    """Return the fraction of the target's nearest nodes in `embeddings` that `points` keep."""
    if np.isnan(points[target]).any():
        return np.nan
    nearest_on_map = np.argsort(cdist(points[[target]], points)[0])[: NEIGHBOR_COUNT + 1]
    nearest_in_embedding = np.argsort(cdist(embeddings[[target]], embeddings, "cosine")[0])[
        : NEIGHBOR_COUNT + 1
    ]
    return len({*nearest_on_map} & {*nearest_in_embedding} - {target}) / NEIGHBOR_COUNT


def compute_relative_displacements(before: np.ndarray, after: np.ndarray) -> np.ndarray:
    """Return each point's displacement, as a fraction of the diagonal of `before`."""
    diagonal = np.linalg.norm(np.nanmax(before, axis=0) - np.nanmin(before, axis=0))
    return np.linalg.norm(after - before, axis=1) / diagonal


def compute_target_drift(scene: na.Scene) -> float:
    """Return the target's relative displacement in a step that flips nothing."""
    first, target = scene.compute_frame(0).layout, scene.target
    refitted = compute_next_projection(
        first, scene.vectors(0), scene.projection, first.nodes.tolist()
    )
    return compute_relative_displacements(first.points, refitted.points)[
        first.nodes.searchsorted(target)
    ]


def generate_rows() -> Iterator[list[object]]:
    for name, projection in product(["dolphins", "polbooks", "cora"], PROJECTIONS):
        scenes = build_scenes(name, projection, target_count=42, budget=4)
        steps = [(scene, step) for scene in scenes for step in range(1, scene.last_step + 1)]
        recalls = [
            compute_neighbor_recall(scene.points(step), scene.vectors(step), scene.target)
            for scene, step in steps
        ]
        median_displacements = [
            np.nanmedian(compute_relative_displacements(scene.points(step - 1), scene.points(step)))
            for scene, step in steps
        ]
        drifts = list(map(compute_target_drift, scenes))
        yield [
            name,
            PROJECTIONS[projection].title,
            f"{np.nanmean(recalls):.0%}",
            f"{np.mean(drifts):.2%} ({max(drifts):.2%})",
            f"{np.median(median_displacements):.1%}",
        ]


if __name__ == "__main__":
    header = [
        "Network",
        "Map",
        "Nearest nodes kept",
        "Target's move with no flip",
        "Median node's move",
    ]
    publish_table("maps", header, generate_rows(), "methods.md")
