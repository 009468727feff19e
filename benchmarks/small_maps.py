"""Maps of generated networks of 10 to 100 nodes, against scikit-learn's t-SNE.

python -m benchmarks.small_maps
"""

from collections.abc import Callable, Iterator
from itertools import product
from typing import NamedTuple

import networkx as nx
import numpy as np
from sklearn.manifold import TSNE, trustworthiness

import netattack as na
from benchmarks.timing import publish_table
from netattack.models.embeddings.vectors import normalize_rows
from netattack.models.victim_specs import VICTIMS
from netattack.projections.projection import PROJECTIONS
from netattack.runtime.threads import limit_blas_threads

SEED_COUNT = 40  # networks from each generator
FLIP_COUNT = 3
NEIGHBOR_COUNT = 5
MIN_ASPECT_RATIO = 0.01  # a narrower map has collapsed to a line
MIN_RELATIVE_SIZE = 0.5  # a smaller map is collapsing to a point
MAX_DEFICIT = 0.05


def generate_planted(node_count: int, seed: int) -> nx.Graph:
    return na.planted(node_count, classes=2 + seed % 3, degree=4, seed=seed).to_networkx()


def generate_disconnected(node_count: int, seed: int) -> nx.Graph:
    """Return two to four random graphs with no link between them, and some isolated nodes."""
    parts = np.array_split(range(node_count), 2 + seed % 3)
    return nx.disjoint_union_all(
        nx.gnm_random_graph(len(part), 3 * len(part) // 2, seed + index)
        for index, part in enumerate(parts)
    )


def generate_stars(node_count: int, seed: int) -> nx.Graph:
    """Return one to three stars whose hubs form a path."""
    hub_count = 1 + seed % 3
    graph = nx.path_graph(hub_count)
    graph.add_edges_from((leaf % hub_count, leaf) for leaf in range(hub_count, node_count))
    return graph


GENERATORS: dict[str, Callable[[int, int], nx.Graph]] = {
    "gnm": lambda node_count, seed: nx.gnm_random_graph(node_count, 2 * node_count, seed),
    "dense": lambda node_count, seed: nx.gnp_random_graph(node_count, 0.5, seed),
    "planted": generate_planted,
    "tree": lambda node_count, seed: nx.random_labeled_tree(node_count, seed=seed),
    "disconnected": generate_disconnected,
    "stars": generate_stars,
    "scale-free": lambda node_count, seed: nx.barabasi_albert_graph(node_count, 2, seed),
    "small-world": lambda node_count, seed: nx.watts_strogatz_graph(node_count, 4, 0.1, seed),
}


class MapQuality(NamedTuple):
    aspect_ratio: float
    relative_size: float  # root-mean-square radius, over that of the first map
    trustworthiness: float
    reference_trustworthiness: float  # of scikit-learn's t-SNE, fitted to the same vectors

    @property
    def is_collapsed(self) -> bool:
        return self.aspect_ratio < MIN_ASPECT_RATIO or self.relative_size < MIN_RELATIVE_SIZE

    @property
    def deficit(self) -> float:
        return self.reference_trustworthiness - self.trustworthiness


def generate_attack(generator: str, seed: int) -> na.Trace:
    """Return an FGA attack on a network from `generator`. `seed` also draws the node count."""
    rng = np.random.default_rng([seed, list(GENERATORS).index(generator)])
    graph = GENERATORS[generator](int(rng.integers(10, 101)), seed)
    network = na.Network.from_networkx(graph)
    if network.labels is None:
        communities = nx.community.greedy_modularity_communities(graph, cutoff=2, best_n=4)
        labels = {node: label for label, members in enumerate(communities) for node in members}
        network = network.with_classes([labels[node] for node in graph])
    return na.attack(network, rng.choice(np.flatnonzero(network.degrees)), budget=FLIP_COUNT)


def compute_aspect_ratio(points: np.ndarray) -> float:
    """Return the width of `points` along their minor axis over that along their major axis."""
    major, minor = np.linalg.svdvals(points - points.mean(axis=0))
    return float(minor / major) if major else 0.0


def compute_trustworthiness(vectors: np.ndarray, points: np.ndarray) -> float:
    # scikit-learn requires fewer neighbors than half of the points.
    neighbor_count = min(NEIGHBOR_COUNT, (len(vectors) - 1) // 2)
    return trustworthiness(vectors, points, n_neighbors=neighbor_count)


def fit_reference_map(vectors: np.ndarray) -> np.ndarray:
    """Return scikit-learn's t-SNE of `vectors`, with our perplexity and its other defaults."""
    with limit_blas_threads():
        perplexity = min(30, (len(vectors) - 1) / 3)
        return TSNE(perplexity=perplexity, random_state=0).fit_transform(vectors)


def compute_radius(points: np.ndarray) -> float:
    return float(np.sqrt(points.var(axis=0).sum()))


def measure_maps(trace: na.Trace, victim: str, step: int) -> dict[str, MapQuality]:
    """Return the quality of each projection's map at `step`, as the Attack page draws it."""
    vectors = na.Scene(trace, victim).vectors(step)
    vectors = normalize_rows(vectors[vectors.any(axis=1)])
    reference = compute_trustworthiness(vectors, fit_reference_map(vectors))
    qualities = {}
    for projection in PROJECTIONS:
        scene = na.Scene(trace, victim, projection)
        points = scene.compute_frame(step).layout.points
        qualities[projection] = MapQuality(
            compute_aspect_ratio(points),
            compute_radius(points) / compute_radius(scene.compute_frame(0).layout.points),
            compute_trustworthiness(vectors, points),
            reference,
        )
    return qualities


def generate_rows() -> Iterator[list[object]]:
    traces = [generate_attack(*key) for key in product(GENERATORS, range(SEED_COUNT))]
    for victim, is_first in product(["deepwalk", "gcn"], [True, False]):
        results = [measure_maps(t, victim, 0 if is_first else len(t.flips)) for t in traces]
        for projection in PROJECTIONS:
            qualities = [result[projection] for result in results]
            deficits = np.array([quality.deficit for quality in qualities])
            yield [
                VICTIMS[victim].title,
                "First" if is_first else f"After {FLIP_COUNT} flips",
                PROJECTIONS[projection].title,
                f"{sum(quality.is_collapsed for quality in qualities)} of {len(qualities)}",
                f"{np.mean([quality.trustworthiness for quality in qualities]):.3f}",
                f"{deficits.mean():+.3f} ({deficits.max():+.3f})",
                np.count_nonzero(deficits > MAX_DEFICIT),
            ]


if __name__ == "__main__":
    header = [
        "Victim",
        "Step",
        "Map",
        "Collapsed",
        "Trustworthiness",
        "Below scikit-learn's t-SNE: mean (worst)",
        f"Over {MAX_DEFICIT} below",
    ]
    publish_table("small-maps", header, generate_rows(), "methods.md")
