"""A new kind of victim is a spec whose `fit` leads to a model."""

import numpy as np

import netattack as na
from netattack.models.base import Model
from netattack.models.victim_fits import VictimFit
from netattack.models.victim_specs import VICTIMS, VictimSpec


class NeighborVote(Model):
    def __init__(self, network):
        self.one_hot = 1.0 * (network.labels[:, None] == np.arange(len(network.class_names)))

    def vectors(self, network):
        return network.adjacency @ self.one_hot

    def predict_proba(self, network):
        votes = self.vectors(network) + 1e-3
        return votes / votes.sum(axis=1, keepdims=True)


class VoteFit(VictimFit):
    def fit_without_labels(self, nodes):
        return NeighborVote(self.network.mask_labels(nodes))


class VoteSpec(VictimSpec):
    def fit(self, network, options):
        return VoteFit(network)


def test_a_custom_victim_is_evaluated_and_shown(monkeypatch):
    monkeypatch.setitem(VICTIMS, "vote", VoteSpec("vote", "Vote"))
    network = na.load("karate")  # node 12 has one neighbor, so two added links outvote it
    table = na.compare(network, attacks=["dice"], victims=["vote"], targets=["12"], jobs=1)
    assert table[["asr", "aml"]].to_numpy().tolist() == [[1, 2], [0, 20]]
    scene = na.Scene(na.attack(network, "12", method="dice", budget=2), "vote")
    assert [scene.verdict(step).fooled for step in range(3)] == [False, False, True]
    assert "Vote, by t-SNE" in na.figure(scene).to_json()
