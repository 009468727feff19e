"""Tests that networks and scenes are immutable, and share no array with their caller."""

import copy
import pickle
from dataclasses import replace

import networkx as nx
import numpy as np
import pytest
import scipy.sparse as sp
from hypothesis import given
from hypothesis import strategies as st

import netattack as na

# AttributeError is not among them, so that a misspelled name in a statement fails the test.
READ_ONLY_ERRORS = (ValueError, TypeError)

NETWORK_MUTATIONS = (
    "network.labels[0] = 1",
    "network.features.data[0] = 2",
    "network.features[0, 1] = 2",
    "network.features[0, 0] = 2",
    "network.features.data = network.features.data * 2",
    "network.features.resize((3, 9))",
    "network.adjacency.indices[0] = 2",
    "network.adjacency.setdiag(1)",
    "network.index_by_name['a'] = 2",
    "network.attributes['new'] = 1",
    "network.attributes['age'][0] = 9",
    "network.attributes['location'][0][0] = 9",
    "network.attributes['location'][1][0] = 9",
    "network.attributes['location'][2]['x'] = 9",
)
SCENE_MUTATIONS = (
    "scene.compute_effects().probabilities[0] = 0",
    "del scene.compute_effects().applied_candidates[:]",
    "scene.compute_layout().points[0] = 0",
    "scene.compute_frame(1).layout.points[0] = 0",
    "del scene.compute_frame(1).nearest_nodes[:]",
    "scene.attacked_model.model.w0[0] = 0",
    "scene.get_step(1).compute_output().embeddings[0] = 0",
    "scene.trace.options['degree_test'] = False",
)


def build_mutable_arguments():
    return {
        "labels": np.array([0, 1, 0]),
        "features": sp.csr_array(np.eye(3, dtype=np.float32)),
        "attributes": {"age": [1, 2, 3], "location": [np.zeros(2), [0], {"x": 0}]},
    }


def build_path_network(arguments):
    return na.Network.from_links([(0, 1), (1, 2)], names="abc", class_names="xy", **arguments)


@pytest.mark.filterwarnings("ignore::scipy.sparse.SparseEfficiencyWarning")
@pytest.mark.parametrize(
    "transform",
    [
        lambda network: network,
        lambda network: pickle.loads(pickle.dumps(network)),
        copy.deepcopy,
        lambda network: network.apply_flips([na.Flip(0, 2, True)]),
        lambda network: network.mask_labels([0]),
        lambda network: network.with_classes(["x", "y", "x"]).with_links([(0, 1)]),
        lambda network: replace(network, adjacency=network.to_scipy(), **build_mutable_arguments()),
    ],
)
def test_every_field_of_a_network_is_read_only(transform):
    network = transform(build_path_network(build_mutable_arguments()))
    for statement in NETWORK_MUTATIONS:
        with pytest.raises(READ_ONLY_ERRORS):
            exec(statement, {"network": network})
    features = network.features
    assert np.array_equal(features.toarray(), np.eye(3))
    assert not network.adjacency.diagonal().any()
    for writable in network.to_scipy(), features.copy(), features * 2, features[[0, 1]]:
        writable.data[0] = 7
        writable.data = writable.data + 1


@pytest.mark.parametrize(
    "build_network",
    [
        build_path_network,
        lambda arguments: replace(build_path_network({}), class_names="xy", **arguments),
    ],
)
def test_a_network_copies_the_callers_arrays(build_network):
    arguments = build_mutable_arguments()
    network = build_network(arguments)
    arguments["labels"][0] = arguments["features"].data[0] = arguments["attributes"]["age"][0] = 5
    arguments["attributes"]["location"][0][0] = 5
    assert (network.labels[0], network.features[0, 0], network.attributes["age"][0]) == (0, 1, 1)
    assert network.attributes["location"][0][0] == 0


def test_the_results_of_a_scene_are_read_only_or_copies():
    scene = na.Scene(na.attack(na.load("karate"), "5", budget=2))
    for statement in SCENE_MUTATIONS:
        with pytest.raises(READ_ONLY_ERRORS):
            exec(statement, {"scene": scene})
    scene.vectors(1)[:] = 0
    scene.points(1)[:] = 0
    scene.compute_effects().top_candidates[0].clear()
    assert scene.vectors(1).any()
    assert scene.points(1).any()
    assert scene.compute_effects().top_candidates[0]


@given(st.lists(st.permutations(range(6)), max_size=30))
def test_a_batch_of_flips_matches_networkx(permutations):
    graph = nx.path_graph(6)
    network = na.Network.from_networkx(graph)
    flips = []
    for u, v, *_ in permutations:
        flips.append(na.Flip(u, v, not graph.has_edge(u, v)))
        if flips[-1].added:
            graph.add_edge(u, v)
        else:
            graph.remove_edge(u, v)
    actual = network.apply_flips(flips).adjacency
    expected = nx.to_scipy_sparse_array(graph).sorted_indices()
    assert actual.indptr.tolist() == expected.indptr.tolist()
    assert actual.indices.tolist() == expected.indices.tolist()
