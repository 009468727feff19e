"""A seeded subset of `benchmarks.small_maps`, and degenerate embeddings."""

import networkx as nx
import numpy as np
import pytest

import netattack as na
from benchmarks.small_maps import (
    GENERATORS,
    MAX_DEFICIT,
    MIN_ASPECT_RATIO,
    compute_aspect_ratio,
    compute_radius,
    compute_trustworthiness,
    fit_reference_map,
    generate_attack,
    measure_maps,
)
from netattack.models.embeddings.vectors import normalize_rows
from netattack.projections.projection import (
    PROJECTIONS,
    compute_initial_projection,
    compute_next_projection,
)
from netattack.projections.tsne import compute_affinities


def generate_embeddings(node_count, seed):
    return np.random.default_rng(seed).normal(size=(node_count, 8)).astype(np.float32)


@pytest.mark.slow
def test_a_network_without_clusters_is_not_mapped_to_a_line():
    for seed in range(31):
        network = na.Network.from_networkx(nx.gnm_random_graph(38, 76, seed))
        embeddings = na.embed(network, dim=20)
        layout = compute_initial_projection(embeddings, "tsne")
        assert compute_aspect_ratio(layout.points) > 10 * MIN_ASPECT_RATIO, seed
        trustworthiness = compute_trustworthiness(
            normalize_rows(embeddings[layout.nodes]), layout.points
        )
        assert trustworthiness > 0.8, seed  # a random order scores 0.5


@pytest.mark.slow
@pytest.mark.parametrize("victim", ["deepwalk", "gcn"])
def test_maps_of_generated_networks_are_as_trustworthy_as_scikit_learns(victim):
    traces = [generate_attack(generator, seed=0) for generator in GENERATORS]
    results = [measure_maps(trace, victim, len(trace.flips)) for trace in traces]
    assert not any(quality.is_collapsed for result in results for quality in result.values())
    # The mean, since rounding can take either t-SNE of one network to another local minimum.
    assert np.mean([result["tsne"].deficit for result in results]) < MAX_DEFICIT / 2


def test_small_map_is_refitted_to_new_embeddings():
    """If the learning rate overshoots, the initial map is so wide that its forces vanish."""
    deficits = []
    for seed in range(8):
        previous = compute_initial_projection(generate_embeddings(14, seed), "tsne")
        embeddings = normalize_rows(generate_embeddings(14, seed + 8))
        points = compute_next_projection(previous, embeddings, "tsne", []).points
        reference = compute_trustworthiness(embeddings, fit_reference_map(embeddings))
        deficits.append(reference - compute_trustworthiness(embeddings, points))
    assert np.mean(deficits) < MAX_DEFICIT


@pytest.mark.parametrize("projection", PROJECTIONS)
def test_a_sequence_of_maps_keeps_its_size(projection):
    first = layout = compute_initial_projection(generate_embeddings(20, 0), projection)
    for seed in range(1, 6):
        layout = compute_next_projection(layout, generate_embeddings(20, seed), projection, [])
    assert compute_radius(layout.points) == pytest.approx(compute_radius(first.points), rel=1e-3)


@pytest.mark.parametrize("projection", PROJECTIONS)
@pytest.mark.parametrize("distinct_count", [1, 2])
def test_map_after_a_degenerate_map_is_not_degenerate(projection, distinct_count):
    duplicates = np.eye(8, dtype=np.float32)[np.arange(6) % distinct_count]
    embeddings = generate_embeddings(6, 0)
    previous = compute_initial_projection(duplicates, projection)
    points = compute_next_projection(previous, embeddings, projection, []).points
    assert compute_aspect_ratio(points) > MIN_ASPECT_RATIO


def test_duplicates_attract_each_other_and_not_themselves():
    embeddings = normalize_rows(generate_embeddings(10, 0)).repeat(2, axis=0)
    affinities = compute_affinities(embeddings, 5).toarray()
    assert not affinities.diagonal().any()
    assert np.array_equal(affinities.argmax(axis=1), np.arange(20) ^ 1)
