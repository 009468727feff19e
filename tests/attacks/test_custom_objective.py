"""A new objective is one function, which `minimize_greedily` minimizes."""

from itertools import islice

import networkx as nx
import numpy as np

import netattack as na
from netattack.attacks.objectives import minimize_greedily
from netattack.attacks.state import AttackState
from netattack.core.constraints import Constraints


def count_triangles(network, pairs):
    """Return the number of triangles after each of `pairs` is flipped alone."""
    adjacency = network.adjacency.toarray()
    path_counts = adjacency @ adjacency
    u, v = pairs.T
    return np.sum(path_counts * adjacency) / 6 + path_counts[u, v] * (1 - 2 * adjacency[u, v])


def test_each_flip_minimizes_a_custom_objective():
    state = AttackState(na.load("karate"), Constraints(0))
    for flip in islice(minimize_greedily(state, count_triangles, lambda: state.network.links), 4):
        graph = nx.from_scipy_sparse_array(state.network.adjacency)
        triangle_counts = [
            sum(nx.triangles(nx.restricted_view(graph, [], [link])).values()) / 3
            for link in graph.edges
        ]
        assert (flip.added, flip.score) == (False, min(triangle_counts))
        state.apply(flip)
    assert flip.score < 25
