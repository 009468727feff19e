"""A user's object with `predict_proba` is a model."""

import numpy as np
import pytest

import netattack as na


class NeighborVote:
    def __init__(self, labels):
        self.one_hot = np.eye(labels.max() + 1)[labels]

    def predict_proba(self, network):
        votes = network.adjacency @ self.one_hot + 1
        return votes / votes.sum(axis=1, keepdims=True)


class NeighborVoteWithVectors(NeighborVote):
    def vectors(self, network):
        return network.adjacency.toarray()


@pytest.mark.parametrize(
    ("model_class", "method_name"),
    [(NeighborVote, "predict_proba"), (NeighborVoteWithVectors, "vectors")],
)
def test_the_map_shows_its_vectors_or_else_its_probabilities(model_class, method_name):
    network = na.load("karate")
    model = model_class(network.labels)
    trace = na.attack(network, "5", model=model, budget=1)
    expected = getattr(model, method_name)(trace.network_at(1))
    assert na.Scene(trace, model).vectors(1) == pytest.approx(expected)
