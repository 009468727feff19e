"""The defences, against dense references, and how results describe them."""

from dataclasses import replace

import networkx as nx
import numpy as np
import pytest
import scipy.sparse as sp
import torch
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cosine
from scipy.spatial.distance import jaccard as jaccard_distance
from scipy.stats import rankdata
from sklearn import preprocessing

import netattack as na
from benchmarks.generated import build_raw_table
from netattack.evaluation.accuracy import compute_model_accuracy, compute_victim_accuracy
from netattack.evaluation.detectability import PRUNINGS, assess_detectability
from netattack.evaluation.targets import select_example_target
from netattack.models.defences import (
    DEFENCES,
    compute_link_similarities,
    compute_low_rank_quantiles,
)
from netattack.models.defences.low_rank import round_to_links
from netattack.models.victims import resolve_victim
from netattack.scenes.messages import (
    describe_clean_accuracies,
    describe_dropped_links,
    describe_step,
    describe_verdict,
)
from tests.reference import compute_dense_logits, networks


def compute_rank_6_approximation(network):
    u, singular_values, vt = np.linalg.svd(network.adjacency.toarray().astype(float))
    return u[:, :6] * singular_values[:6] @ vt[:6]


def test_jaccard_on_neighbors_and_on_features():
    network = na.load("dolphins")
    graph = nx.from_scipy_sparse_array(network.adjacency)
    assert compute_link_similarities(network) == pytest.approx(
        [coefficient for _, _, coefficient in nx.jaccard_coefficient(graph, network.links.tolist())]
    )
    cora = na.load("cora")
    words = cora.features.toarray() > 0
    assert compute_link_similarities(cora)[:200] == pytest.approx(
        [1 - jaccard_distance(*words[link]) for link in cora.links[:200]]
    )


def test_low_rank_matches_a_dense_svd():
    network = na.load("polbooks")
    entries = compute_rank_6_approximation(network)[tuple(network.links.T)]
    assert compute_low_rank_quantiles(network) == pytest.approx(
        rankdata(entries) / network.n_links, abs=0.02
    )


@given(networks(), st.sampled_from(list(PRUNINGS)))
def test_a_pruning_only_drops_links(network, defence):
    defended = DEFENCES[defence].apply(network)
    assert (defended.adjacency > network.adjacency).nnz == 0


def test_added_links_between_classes_rank_as_anomalous():
    network = na.load("polblogs")
    trace = na.attack(network, select_example_target(network), mode="direct", budget=2)
    detectability = assess_detectability(trace, 2)
    assert len(detectability.added_links) == 2
    assert all(
        rank < detectability.n_links / 10
        for link in detectability.added_links
        for rank, _ in link.ranks
    )
    assert assess_detectability(trace, 0) == (pytest.approx(0, abs=1e-9), 16_715, [])


def test_a_node_that_a_defence_isolates_is_not_on_the_map():
    network = na.load("dolphins")
    scene = na.Scene(na.attack(network, "Whitetip", budget=2), defence="jaccard")
    for step in range(3):
        linked = np.flatnonzero(DEFENCES["jaccard"].apply(scene.trace.network_at(step)).degrees)
        assert len(linked) < network.n_nodes
        assert scene.compute_frame(step).layout.nodes.tolist() == linked.tolist()


def test_accuracy_needs_nodes_outside_the_training_set():
    network = na.Network.from_links([(0, 1)], names="ab", labels=["x", "y"])
    assert np.isnan(compute_victim_accuracy(resolve_victim("gcn"), network).share)


def test_continuous_features_are_compared_by_cosine():
    network = na.planted(200, mixing=0.3)
    values = 2 * np.eye(4)[network.labels] - 0.5 + np.random.default_rng(0).normal(0, 0.2, (200, 4))
    network = replace(network, features=sp.csr_array(values))
    assert compute_link_similarities(network) == pytest.approx(
        [1 - cosine(*preprocessing.scale(values)[link]) for link in network.links],
        abs=1e-6,  # features are float32
    )
    u, v = network.labels[network.find_links_not_in(DEFENCES["jaccard"].apply(network)).T]
    assert len(u) > network.n_links / 5
    assert (u != v).all()
    assert DEFENCES["jaccard"].get_title(network) == "Cosine pruning"


def test_the_gcn_trains_and_predicts_on_the_low_rank_weights():
    network = na.load("polbooks")
    low_rank_network = DEFENCES["svd"].apply(network)
    model = na.train_gcn(low_rank_network)
    adjacency = torch.tensor(compute_rank_6_approximation(network))
    expected = compute_dense_logits(adjacency, network, model).softmax(dim=1)
    assert model.predict_proba(low_rank_network) == pytest.approx(expected.numpy(), abs=0.01)
    assert compute_model_accuracy(model, network, low_rank_network).share > 0.75
    undefended_model = na.train_gcn(network)
    assert np.abs(model.w0 - undefended_model.w0).max() > 0.1


def test_rounding_keeps_the_largest_low_rank_weights_of_each_node():
    network = na.load("polbooks")
    entries = compute_rank_6_approximation(network) - 9 * np.eye(105)
    is_selected = rankdata(-entries, axis=1) <= network.degrees[:, None]
    rounded = round_to_links(DEFENCES["svd"].apply(network))
    assert (
        np.sum(rounded.adjacency.toarray() != (is_selected | is_selected.T))
        < 0.02 * is_selected.sum()
    )
    assert len(rounded.find_links_not_in(network)) > 50


def test_dropped_links_are_counted_and_an_isolated_target_is_explained():
    scene = na.Scene(na.attack(na.load("dolphins"), "Whitetip", budget=1), defence="jaccard")
    graph = scene.network.to_networkx()
    dropped_count = sum(not list(nx.common_neighbors(graph, u, v)) for u, v in graph.edges)
    assert describe_dropped_links(scene, 0, scene.get_step(0).compute_output()) == (
        f"The defence drops {dropped_count} of 159 links, and 1 of Whitetip's 1, which cuts it off."
    )


@pytest.mark.slow
def test_a_stored_zero_is_no_shared_feature():
    features = sp.csr_array(([1, 0, 1, 1], [0, 1, 0, 1], [0, 2, 4]), dtype=np.float32)
    network = replace(na.Network.from_links([(0, 1)], names="ab"), features=features)
    assert compute_link_similarities(network).tolist() == [0.5]


def test_raw_columns_are_standardized_before_the_cosine():
    network = build_raw_table(0, node_count=300)
    standardized = preprocessing.scale(network.features.toarray().astype(float))
    expected = [1 - cosine(*standardized[link]) for link in network.links]
    assert compute_link_similarities(network) == pytest.approx(expected, abs=1e-5)
    u, v = network.labels[network.find_links_not_in(DEFENCES["jaccard"].apply(network)).T]
    assert len(u) > network.n_links / 5 and np.mean(u != v) > 0.7


def test_every_title_says_what_is_compared():
    network = na.load("karate")
    assert DEFENCES["jaccard"].get_title(na.load("cora")) == "Jaccard pruning"
    assert DEFENCES["jaccard"].get_title(network) == "Jaccard pruning on neighbours"
    assert na.train(network, defence="jaccard").title == "GCN behind Jaccard pruning on neighbours"


def test_a_defended_result_states_the_dropped_links():
    network = na.load("karate")
    options = {"attacks": "dice", "count": 2, "budget": 1, "jobs": 1}
    graph = network.to_networkx()
    expected = sum(not nx.common_neighbors(graph, u, v) for u, v in graph.edges)
    model = na.train(network, defence="jaccard")
    for victim in {"victims": "gcn", "defence": "jaccard"}, {"victims": model}:
        table = na.compare(network, setting="evasion", **victim, **options)
        assert table["dropped_links"].tolist() == [expected] * 2
    trace = na.attack(network, "5", budget=1)
    for scene in na.Scene(trace, "gcn", defence="jaccard"), na.Scene(trace, model=model):
        sentence = f"which drops {expected} of 78 links"
        assert sentence in describe_step(scene, scene.compute_effects(), 0)
        assert sentence in describe_clean_accuracies(scene, scene.accuracy())


@pytest.mark.slow
@pytest.mark.parametrize("victim", ["gcn", "sage", "deepwalk"])
def test_a_defence_that_leaves_no_link_gives_no_success_rate(victim):
    graph = nx.complete_bipartite_graph(10, 10)
    network = na.Network.from_networkx(graph, label="bipartite")
    table = na.compare(network, attacks="dice", victims=victim, defence="jaccard", jobs=1)
    assert table["asr"].isna().all()
    assert table["dropped_links"].tolist() == [100] * 2
    assert table["note"].tolist() == ["the defence drops every link"] * 2
    scene = na.Scene(na.attack(network, 0, budget=1), victim, defence="jaccard")
    assert "no verdict: the defence drops" in describe_verdict(
        scene, 1, scene.verdict(1), scene.accuracy()
    )
    assert "drops all 100 links" in describe_clean_accuracies(scene, scene.accuracy())
    assert na.figure(scene).data
