"""The embeddings, against their published definitions and by their accuracy on Cora."""

import sys
from collections import Counter
from dataclasses import replace
from functools import cache

import networkx as nx
import numpy as np
import pytest
import scipy.sparse as sp
import torch
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import chisquare
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import KFold, cross_val_score
from sklearn.utils.extmath import randomized_svd

import netattack as na
from netattack.models.embeddings import EMBEDDINGS, PRESETS, deepwalk, graphgan, grarep
from netattack.models.embeddings.vectors import normalize_rows
from netattack.models.embeddings.walks import generate_walk_batches
from netattack.runtime.threads import limit_blas_threads

DEGENERATE_NETWORKS = {
    "no links": ([], 3),
    "one link and an isolated node": ([(0, 1)], 3),
    "a star and a pair": ([(0, 1), (0, 2), (0, 3), (4, 5)], 6),
}


@pytest.mark.parametrize("method", EMBEDDINGS)
@pytest.mark.parametrize("case", DEGENERATE_NETWORKS)
def test_degenerate_networks_give_finite_rows(method, case):
    links, n_nodes = DEGENERATE_NETWORKS[case]
    network = na.Network.from_links(links, names=range(n_nodes))
    vectors = na.embed(network, method, dim=20)
    assert vectors.shape == (n_nodes, 20)
    assert np.isfinite(vectors).all()
    assert vectors.any(axis=1).tolist() == (network.degrees > 0).tolist()


@cache
def embed_cora(method, preset):
    return na.embed(na.load("cora"), method, preset=preset)


def compute_cora_accuracy(vectors):
    model, folds = LogisticRegression(tol=1e-3), KFold(10, shuffle=True, random_state=0)
    with limit_blas_threads():
        return cross_val_score(model, vectors, na.load("cora").labels, cv=folds).mean()


def compute_row_cosines(a, b):
    return np.sum(normalize_rows(a) * normalize_rows(b), axis=1)


@pytest.mark.slow
@pytest.mark.parametrize(("method", "min_accuracy"), [("deepwalk", 0.81), ("grarep", 0.77)])
def test_ten_fold_accuracy_on_cora(method, min_accuracy):
    assert compute_cora_accuracy(embed_cora(method, "paper")) >= min_accuracy


@pytest.mark.slow
@pytest.mark.parametrize(
    ("method", "preset", "min_accuracy"),
    [("node2vec", "paper", 0.79), ("graphgan", "paper", 0.76), ("graphgan", "fast", 0.76)],
)
def test_methods_built_on_deepwalk_differ_from_it_and_classify_cora(method, preset, min_accuracy):
    vectors = embed_cora(method, preset)
    assert np.median(compute_row_cosines(vectors, embed_cora("deepwalk", preset))) < 0.99
    assert compute_cora_accuracy(vectors) >= min_accuracy


@pytest.mark.slow
@pytest.mark.parametrize("preset", PRESETS)
def test_line_and_each_of_its_halves_classify_cora(preset):
    vectors = embed_cora("line", preset)
    assert compute_cora_accuracy(vectors) >= 0.76
    # The largest class has 30%.
    assert min(map(compute_cora_accuracy, np.hsplit(vectors, 2))) >= 0.6


def test_line_halves_preserve_first_and_second_order_proximity():
    graph = nx.disjoint_union_all([nx.complete_bipartite_graph(5, 5)] * 20)
    vectors = na.embed(na.Network.from_networkx(graph), "line", dim=64)
    first_order, second_order = (half @ half.T for half in np.hsplit(vectors, 2))
    is_linked = nx.to_numpy_array(graph) > 0
    shares_neighbors = is_linked @ is_linked & ~np.eye(200, dtype=bool)
    assert first_order[is_linked].mean() > 0.8
    assert second_order[shares_neighbors].mean() > 0.8
    assert second_order[is_linked].mean() < 0.5


def test_node2vec_similarity_reaches_further_on_a_cycle_as_q_falls():
    ring = na.Network.from_networkx(nx.cycle_graph(200))

    def compute_cosine_at_distance_8(method, **options):
        vectors = na.embed(ring, method, dim=20, **options)
        return compute_row_cosines(vectors, np.roll(vectors, 8, axis=0)).mean()

    uniform = compute_cosine_at_distance_8("deepwalk")
    assert compute_cosine_at_distance_8("node2vec") > uniform + 0.05
    assert compute_cosine_at_distance_8("node2vec", q=4) < uniform - 0.05


@pytest.mark.slow
def test_the_training_for_large_networks_is_repeatable_and_classifies_cora(monkeypatch):
    separate = embed_cora("deepwalk", "fast")
    monkeypatch.setattr(deepwalk, "LARGE_NETWORK_NODES", 0)
    shared, repeated = (na.embed(na.load("cora"), preset="fast") for _ in range(2))
    assert np.array_equal(shared, repeated) and not np.array_equal(shared, separate)
    assert compute_cora_accuracy(shared) >= 0.79


def test_deepwalk_has_gensims_geometry():
    network = na.load("polbooks")
    actual, expected = (
        normalize_rows(na.embed(network, method, dim=20))
        for method in ("deepwalk", "deepwalk-gensim")
    )
    pairs = np.triu_indices(network.n_nodes, k=1)
    assert np.corrcoef((actual @ actual.T)[pairs], (expected @ expected.T)[pairs])[0, 1] > 0.95


@pytest.mark.parametrize(("p", "q"), [(1, 1), (1, 0.5), (0.25, 4), (4, 0.25)])
def test_transition_frequencies_follow_p_and_q(p, q):
    network = na.load("karate")
    preset = replace(PRESETS["paper"], walks_per_node=100)
    walks = np.vstack(list(generate_walk_batches(network, preset, 0, p, q)))
    assert network.adjacency[walks[:, :-1].ravel(), walks[:, 1:].ravel()].all()
    for previous, current in (0, 2), (33, 8), (5, 0):
        counts = Counter(walks[:, 2:][(walks[:, :-2] == previous) & (walks[:, 1:-1] == current)])
        neighbors = network.get_neighbors(current)
        weights = np.array(
            [
                1 / p if node == previous else 1 if network.has_link(previous, node) else 1 / q
                for node in neighbors
            ]
        )
        expected_counts = weights / weights.sum() * counts.total()
        assert chisquare([counts[node] for node in neighbors], expected_counts).pvalue > 1e-3


def generate_published_matrices(network):
    transition = network.adjacency.toarray() / np.maximum(network.degrees, 1)[:, None]
    for k in 1, 2, 3, 4:
        power = np.linalg.matrix_power(transition, k)
        yield np.log(np.maximum(power / np.maximum(power.sum(axis=0), 1e-12) * network.n_nodes, 1))


@given(st.integers(2, 200), st.integers(1, 300), st.integers(0, 99))
def test_grarep_builds_the_published_matrices(n_nodes, n_links, seed):
    network = na.Network.from_networkx(nx.gnm_random_graph(n_nodes, n_links, seed))
    matrices = map(sp.hstack, grarep.compute_log_transitions(network))
    for actual, expected in zip(matrices, generate_published_matrices(network), strict=True):
        assert np.allclose(actual.toarray(), expected, rtol=0, atol=1e-5)


def test_grarep_concatenates_the_normalized_factors_of_each_step():
    # Five clear groups leave a gap after five singular values, so a randomised SVD converges.
    network = na.Network.from_networkx(nx.planted_partition_graph(5, 20, 0.8, 0.02, seed=0))
    parts = np.hsplit(na.embed(network, "grarep", dim=20), 4)
    for actual, matrix in zip(parts, generate_published_matrices(network), strict=True):
        u, singular_values, _ = np.linalg.svd(matrix)
        exact = u[:, :5] * np.sqrt(singular_values[:5])
        exact /= np.linalg.norm(exact, axis=1, keepdims=True)
        assert actual @ actual.T == pytest.approx(exact @ exact.T, abs=0.01)


def test_grarep_has_the_factors_of_scikit_learns_randomised_svd():
    network = na.load("football")
    parts = np.hsplit(na.embed(network, "grarep", dim=20, seed=3), 4)
    for actual, matrix in zip(parts, generate_published_matrices(network), strict=True):
        u, singular_values, _ = randomized_svd(matrix, 5, n_iter=4, random_state=3)
        assert actual == pytest.approx(normalize_rows(u * np.sqrt(singular_values)), abs=1e-3)


def test_grarep_refuses_a_large_star_from_a_sample_of_its_columns(monkeypatch):
    star = na.Network.from_links([(0, leaf) for leaf in range(1, 20_000)], names=range(20_000))
    # So that building the matrices would fail.
    monkeypatch.setattr(grarep, "make_progress_callback", None)
    with pytest.raises(na.InputError, match="too much memory"):
        na.embed(star, "grarep")


def test_grarep_enforces_its_limit_when_the_sample_underestimates(monkeypatch):
    star = na.Network.from_links([(0, leaf) for leaf in range(1, 20)], names=range(5_000))
    monkeypatch.setattr(grarep, "MAX_ENTRIES", 500)  # it has over 700
    monkeypatch.setattr(grarep, "SAMPLE_COLUMN_COUNT", 1)
    with pytest.raises(na.InputError, match="too much memory"):
        na.embed(star, "grarep")


def compute_graph_softmax(graph, vectors, root):
    """Return the probability that the generator takes each path down the tree of `root`."""
    tree = nx.bfs_tree(graph, root, sort_neighbors=sorted).to_undirected()

    def compute_step_probability(current, next_node):
        weights = {
            neighbor: np.exp(vectors[current] @ vectors[neighbor]) for neighbor in tree[current]
        }
        return weights[next_node] / sum(weights.values())

    return {
        tuple(path): np.prod(
            [compute_step_probability(*pair) for pair in nx.utils.pairwise([*path, path[-2]])]
        )
        for path in nx.shortest_path(tree, root).values()
        if len(path) > 1
    }


def test_graphgan_samples_the_published_graph_softmax():
    graph = nx.disjoint_union_all([nx.karate_club_graph(), nx.empty_graph(1), nx.path_graph(4)])
    network = na.Network.from_networkx(graph)
    rng = np.random.default_rng(0)
    sample_count = 50_000
    vectors = rng.normal(size=(39, 4)).astype(np.float32) / 2
    expected_samples, expected_pairs = np.zeros((2, 39, 39))
    for root in graph:
        for path, probability in compute_graph_softmax(graph, vectors, root).items():
            expected_samples[root, path[-1]] = probability
            for distance in 1, 2:
                expected_pairs[path[:-distance], path[distance:]] += probability
    assert expected_samples.sum(axis=1) == pytest.approx(np.sign(network.degrees))

    generator = graphgan.AdamEmbedding(vectors)
    visits = graphgan.sample_tree_visits(network, generator, sample_count, rng)
    samples = sp.coo_array((visits.sample_count, (visits.root, visits.node)), shape=(39, 39))
    assert samples.toarray() / sample_count == pytest.approx(expected_samples, abs=0.01)
    pair_counts = graphgan.count_path_pairs(network, visits).toarray()
    assert pair_counts / sample_count == pytest.approx(expected_pairs, abs=0.03)

    non_neighbors = expected_samples * (network.adjacency.toarray() == 0)
    expected_fractions = non_neighbors / np.maximum(non_neighbors.sum(axis=1, keepdims=True), 1e-12)
    negatives = graphgan.build_negative_samples(network, visits).toarray()
    fractions = negatives / np.maximum(network.degrees, 1)[:, None]
    assert fractions == pytest.approx(expected_fractions, abs=0.02)


def test_graphgan_training_matches_torch_autograd_and_adam():
    network, rng = na.load("dolphins"), np.random.default_rng([0, 3])
    initial_vectors = np.random.default_rng(0).normal(size=(62, 8)).astype(np.float32) / 2
    generator, discriminator = (torch.tensor(initial_vectors, requires_grad=True) for _ in range(2))
    optimizers = {
        vectors: torch.optim.Adam([vectors], graphgan.LEARNING_RATE)
        for vectors in (generator, discriminator)
    }

    def run_adam(vectors, positive_weights, negative_weights):
        for _ in range(graphgan.ADAM_STEP_COUNT):
            optimizers[vectors].zero_grad()
            probabilities = torch.sigmoid(vectors @ vectors.T)
            positive_losses = -positive_weights * probabilities.log()
            negative_losses = -negative_weights * (1 - probabilities + 1e-12).log()
            (positive_losses + negative_losses).sum().backward()
            optimizers[vectors].step()

    for _ in range(2):
        sampler = graphgan.AdamEmbedding(generator.detach().numpy())
        visits = graphgan.sample_tree_visits(network, sampler, graphgan.SAMPLES_PER_ROOT, rng)
        links = torch.tensor(network.adjacency.toarray())
        negatives = torch.tensor(graphgan.build_negative_samples(network, visits).toarray())
        pair_counts = torch.tensor(graphgan.count_path_pairs(network, visits).toarray())
        run_adam(discriminator, links, negatives)
        reward = -torch.log(1 - torch.sigmoid(discriminator @ discriminator.T) + 1e-12).detach()
        run_adam(generator, pair_counts * reward, 0)

    embeddings = graphgan.train_adversarially(network, initial_vectors, epoch_count=2, seed=0)
    for actual, expected in zip(embeddings, (generator, discriminator), strict=True):
        assert actual.vectors == pytest.approx(expected.detach().numpy(), abs=1e-3)


@pytest.mark.slow
def test_graphgan_learns_from_a_random_start():
    network, rng = na.load("cora"), np.random.default_rng(0)
    initial_vectors = rng.normal(size=(network.n_nodes, 128)).astype(np.float32) / 10
    generator, discriminator = graphgan.train_adversarially(
        network, initial_vectors, epoch_count=5, seed=0
    )
    assert compute_cora_accuracy(generator.vectors) > 0.6  # the largest class has 30%

    negatives = graphgan.build_negative_samples(
        network, graphgan.sample_tree_visits(network, generator, graphgan.SAMPLES_PER_ROOT, rng)
    )
    link_scores = discriminator.score_pairs(network.adjacency)
    negative_scores = discriminator.score_pairs(negatives > 0)
    is_link = np.repeat([1, 0], [len(link_scores), len(negative_scores)])
    assert roc_auc_score(is_link, np.r_[link_scores, negative_scores]) > 0.8


def test_limits_and_bad_arguments_are_refused():
    large = na.Network.from_links([(0, 1)], names=range(20_001))
    with pytest.raises(na.InputError, match="at most 20,000 nodes"):
        na.embed(large, "grarep")
    for arguments in {"dim": 0}, {"preset": "slow"}, {"method": "node2vec", "p": 0}, {"q": 2}:
        with pytest.raises(na.InputError):
            na.embed(na.load("karate"), **arguments)


def test_missing_gensim_raises_an_error_with_the_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "gensim.models", None)
    with pytest.raises(na.InputError, match=r"install_gensim\.py"):
        na.embed(na.load("karate"), "deepwalk-gensim")
