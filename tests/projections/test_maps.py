"""The t-SNE, UMAP and decision maps of a scene, and the t-SNE kernels."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.distance import pdist, squareform
from scipy.stats import entropy
from sklearn.manifold import TSNE
from sklearn.neighbors import NearestNeighbors

import netattack as na
from benchmarks.maps import build_scenes, compute_neighbor_recall, compute_target_drift
from netattack.evaluation.targets import select_example_target
from netattack.figures.views import plot_projection_view
from netattack.models.embeddings.vectors import normalize_rows
from netattack.projections import projection as projection_module
from netattack.projections.forces import compute_forces, compute_group_order
from netattack.projections.tsne import compute_affinities, prepare_tsne


@pytest.mark.slow
@pytest.mark.parametrize("projection", ["tsne", "umap"])
def test_a_map_reads_no_class_and_refits_every_node(projection):
    trace = na.attack(na.load("polbooks"), "Bias", budget=3)
    labels = np.random.default_rng(0).permutation(trace.network.labels)
    shuffled = replace(trace, source=trace.network.with_classes(labels))
    scene, shuffled_scene = (
        na.Scene(variant, projection=projection) for variant in (trace, shuffled)
    )
    for step in range(4):
        assert np.array_equal(scene.points(step), shuffled_scene.points(step))
    assert (scene.points(3) != scene.points(2)).any(axis=1).all()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "projection", "target_count", "budget"),
    [
        ("dolphins", "tsne", 6, 10),
        ("polbooks", "tsne", 8, 10),
        ("polbooks", "umap", 8, 10),
        ("cora", "tsne", 4, 3),
    ],
)
def test_the_target_lies_among_its_nearest_nodes(name, projection, target_count, budget):
    """The baseline is the map of step 0, which a refit without any effect would return."""
    scenes = build_scenes(name, projection, target_count, budget)
    refitted, unchanged = (
        np.nanmean(
            [
                compute_neighbor_recall(scene.points(step), scene.vectors(budget), scene.target)
                for scene in scenes
            ]
        )
        for step in (budget, 0)
    )
    assert refitted > unchanged + 0.1
    assert refitted > 0.5
    assert projection == "umap" or max(map(compute_target_drift, scenes)) < 0.005


def test_sampled_map_includes_the_target_its_nearest_nodes_and_flip_endpoints(monkeypatch):
    monkeypatch.setattr(projection_module, "MAX_PROJECTED_NODES", 60)
    network = na.planted(250)
    target = np.setdiff1d(
        np.flatnonzero(network.degrees), projection_module.sample_projected_nodes(250)
    )[0]
    scene = na.Scene(na.attack(network, target, budget=2))
    is_drawn = np.isfinite(scene.points(2)).all(axis=1)
    assert is_drawn[
        [target, *scene.compute_frame(2).nearest_nodes, *scene.trace.flips[1].pair]
    ].all()
    assert is_drawn.sum() < 80


def test_lines_to_the_nearest_nodes_have_their_class_colors():
    scene = na.Scene(na.attack(na.load("dolphins"), "SN100", budget=2))
    index = NearestNeighbors(n_neighbors=10, metric="cosine").fit(scene.vectors(2))
    nearest = index.kneighbors(return_distance=False)[scene.target]
    data = plot_projection_view(scene, [scene.compute_frame(step) for step in range(3)])["data"]
    lines = [trace for trace in data if trace.get("meta") == "thread"]
    endpoints = np.array([[line["x"][1], line["y"][1]] for line in lines])
    assert endpoints == pytest.approx(scene.points(2)[nearest], abs=1e-3)
    colors = {
        node: trace["marker"]["color"]
        for trace in data
        if "legendgroup" in trace
        for node in trace["customdata"]
    }
    assert [line["line"]["color"] for line in lines] == [colors[node] for node in nearest]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("victim", "task"),
    [("deepwalk", "classification"), ("gcn", "classification"), ("line", "community")],
)
def test_target_is_above_the_diagonal_exactly_if_misclassified(victim, task):
    trace = na.attack(na.load("football"), select_example_target(na.load("football")), budget=14)
    scene = na.Scene(trace, victim, "decision", task=task, preset="fast")
    is_above_diagonal = []
    is_misclassified = []
    for step in range(0, 15, 2):
        x, y = scene.points(step)[scene.target]
        is_above_diagonal.append(y > x)
        scores = scene.victim.predict_targets(trace.network_at(step), [scene.target], 0)
        is_misclassified.append(scores.argmax() != scene.label)
    assert is_above_diagonal == is_misclassified
    assert set(is_misclassified) == {False, True}


def compute_divergence_ratios(seed):
    """Return the divergences of our first map, a noisy map and its refit, over scikit-learn's."""
    embeddings = normalize_rows(na.embed(na.load("dolphins"), dim=20, seed=seed)).astype(float)
    affinities = compute_affinities(embeddings, 61 / 3).toarray()
    model = TSNE(perplexity=61 / 3, method="exact", random_state=0).fit(embeddings)

    def compute_ratio(points):
        return entropy(squareform(affinities), 1 / (1 + pdist(points) ** 2)) / model.kl_divergence_

    assert compute_ratio(model.embedding_) == pytest.approx(1, rel=1e-3)
    fit = prepare_tsne(embeddings)
    noisy = model.embedding_ + np.random.default_rng(seed).normal(size=(62, 2))
    return [compute_ratio(points) for points in (fit(None), noisy, fit(noisy))]


def test_tsne_divergence_is_close_to_scikit_learn():
    """The mean of several, since rounding decides which local minimum each of the two finds."""
    first, noisy, refitted = np.mean([compute_divergence_ratios(seed) for seed in range(4)], axis=0)
    assert max(first, refitted) < 1.2 < noisy


@pytest.mark.parametrize("scale", [1e-4, 1, 30])
def test_grouped_forces_approximate_the_exact_gradient(scale):
    rng = np.random.default_rng(0)
    points = scale * (rng.normal(size=(1000, 2)) / 5 + rng.normal(size=(10, 2)).repeat(100, 0))
    affinities = compute_affinities(normalize_rows(rng.normal(size=(1000, 5))), 30).astype(
        np.float32
    )
    similarities = squareform(1 / (1 + pdist(points) ** 2))
    differences = points[None] - points[:, None]
    attraction, repulsion = (
        4 * np.einsum("ij,ijk->ik", probabilities * similarities, differences)
        for probabilities in (affinities.toarray(), similarities / similarities.sum())
    )
    error = compute_forces(affinities, points, compute_group_order(points), 12.0) - (
        12 * attraction - repulsion
    )
    assert np.linalg.norm(error) < 0.02 * np.linalg.norm(repulsion)
