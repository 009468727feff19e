"""Tests of building, converting and perturbing a network, and of selecting its targets."""

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import netattack as na
from netattack.evaluation.betweenness import compute_betweenness
from netattack.evaluation.targets import select_example_target, select_targets
from tests.reference import networks, toggle_link


@given(networks())
def test_conversions_round_trip(network):
    through_networkx = na.Network.from_networkx(network.to_networkx(), label="class")
    through_scipy = na.Network.from_scipy(network.to_scipy(), labels=network.labels)
    for copy in through_networkx, through_scipy:
        assert copy.fingerprint == network.fingerprint
        assert copy.labels.tolist() == network.labels.tolist()


@given(networks(), st.lists(st.tuples(st.integers(0, 2), st.integers(0, 24))))
def test_flips_match_networkx(network, pairs):
    graph = nx.from_scipy_sparse_array(network.adjacency)
    original_links = network.links
    changed = network
    for u, v in pairs:
        if u != v < network.n_nodes:
            changed = toggle_link(changed, u, v)
            if graph.has_edge(u, v):
                graph.remove_edge(u, v)
            else:
                graph.add_edge(u, v)
    assert changed.links.tolist() == sorted(map(sorted, graph.edges))
    assert (changed.adjacency != changed.adjacency.T).nnz == 0
    assert np.array_equal(network.links, original_links)


def test_directions_duplicates_self_loops_and_weights_are_dropped():
    graph = nx.MultiDiGraph([("a", "b"), ("b", "a"), ("a", "b"), ("c", "c")])
    adjacency = na.Network.from_networkx(graph).adjacency
    assert adjacency.toarray().tolist() == [[0, 1, 0], [1, 0, 0], [0, 0, 0]]
    assert na.Network.from_scipy([[5, -2], [0, 0]]).adjacency.toarray().tolist() == [[0, 1], [1, 0]]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: na.Network.from_scipy(np.ones((2, 3))), "square"),
        (lambda: na.Network.from_scipy("text"), "matrix of numbers"),
        (lambda: na.Network.from_scipy(np.eye(2), labels=[0]), "one entry for each"),
        (lambda: na.Network.from_scipy(np.eye(2), features=[[np.nan], [1]]), "finite"),
        (lambda: na.Network.from_networkx(nx.Graph([(1, "1")])), "Two nodes are named '1'"),
        (
            lambda: na.Network.from_networkx(nx.karate_club_graph(), label="team"),
            "Attributes: club",
        ),
        (lambda: na.attack("karate", 0), "got a str"),
        (lambda: na.embed(nx.path_graph(3)), "from_networkx"),
        (lambda: na.load("karate").apply_flips([na.Flip(0, 1, True)]), "Cannot add"),
    ],
)
def test_an_invalid_network_raises_input_error(call, message):
    with pytest.raises(na.InputError, match=message):
        call()


@given(networks())
def test_betweenness_matches_networkx(network):
    expected = nx.betweenness_centrality(network.to_networkx(), normalized=False)
    assert compute_betweenness(network) == pytest.approx(list(expected.values()))


def test_target_selection_follows_the_paper():
    network = na.load("citeseer")
    uniform, hubs = (select_targets(network, kind) for kind in ("uniform", "hubs"))
    assert np.bincount(network.labels[uniform]).tolist() == [20] * 6
    assert not set(uniform) & set(na.train_gcn(network).train_nodes)
    assert network.degrees[[*uniform, select_example_target(network)]].min() > 0
    assert network.degrees[hubs].tolist() == sorted(network.degrees)[::-1][:40]
    assert len(select_targets(network, "bridges")) == 40
