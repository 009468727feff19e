"""`query` against brute force, on models that it was not written for."""

import numpy as np
import pytest
import torch
from torch_geometric import nn as pyg

import netattack as na
from netattack.attacks.kernels.incremental_logits import compute_logit_margins
from netattack.attacks.state import AttackState
from netattack.attacks.targeted import query
from netattack.core.constraints import Constraints


class NodeEmbeddingModule(torch.nn.Module):
    """Ignores `x` and has a parameter row for each node, so it cannot run on a subgraph."""

    def __init__(self, node_count):
        super().__init__()
        self.rows = torch.nn.Parameter(torch.randn(node_count, 4))
        self.conv = pyg.GCNConv(4, 2)

    def forward(self, x, edge_index):
        return self.conv(self.rows, edge_index)


class NeighborSumModel:
    def __init__(self, node_count):
        self.weights = np.random.default_rng(0).random((node_count, 2))

    def predict_proba(self, network):
        scores = network.adjacency @ self.weights + 0.1
        return scores / scores.sum(axis=1, keepdims=True)


MODELS = {
    "one layer": lambda width: pyg.SAGEConv(width, 2),
    "attention": lambda width: pyg.GAT(width, 8, 2, 2, heads=2),
    "three layers": lambda width: pyg.GCN(width, 8, 3, 2),
    "five layers": lambda width: pyg.GIN(width, 8, 5, 2),
    "normalised over the graph": lambda width: pyg.GCN(width, 8, 2, 2, norm="graph_norm"),
    "by out-degree": lambda width: pyg.ChebConv(width, 2, K=3, normalization="rw"),
    "by node index": NodeEmbeddingModule,
    "no torch": NeighborSumModel,
}


def compute_margin(model, network, target):
    return compute_logit_margins(
        np.log(model.predict_proba(network)[target]), network.labels[target]
    )


@pytest.mark.slow
@pytest.mark.parametrize("kind", MODELS)
@pytest.mark.parametrize("mode", ["direct", "indirect", "unlimited"])
def test_each_flip_is_the_best_candidate_and_its_score_is_exact(kind, mode, monkeypatch):
    torch.manual_seed(0)
    network = na.load("dolphins")
    candidates_by_step = []
    select_candidates = query.QueryMarginObjective.select_candidates

    def record_candidates(objective):
        candidates_by_step.append(select_candidates(objective))
        return candidates_by_step[-1]

    monkeypatch.setattr(query.QueryMarginObjective, "select_candidates", record_candidates)
    trace = na.attack(
        network, 3, method="query", mode=mode, budget=2, model=MODELS[kind](network.n_nodes)
    )
    assert len(trace.flips) == 2
    for step, (flip, pairs) in enumerate(zip(trace.flips, candidates_by_step, strict=True)):
        current = trace.network_at(step)
        exact_margins = [
            compute_margin(trace.model, current.apply_flips([current.build_flip(u, v)]), 3)
            for u, v in pairs
        ]
        assert flip.score == pytest.approx(
            compute_margin(trace.model, current.apply_flips([flip]), 3), abs=1e-6
        )
        assert flip.score == pytest.approx(min(exact_margins), abs=2e-4)
        assert mode == "unlimited" or ((pairs == 3).any(axis=1) == (mode == "direct")).all()


@pytest.mark.parametrize(
    ("kind", "receptive_field"), [("attention", (2, False)), ("three layers", (3, True))]
)
def test_receptive_field_estimates_equal_full_predictions(kind, receptive_field):
    network = na.load("dolphins")
    model = na.from_torch(MODELS[kind](network.n_nodes))
    pairs = np.vstack([network.links, [[3, 7], [8, 60]]])
    expected = [
        model.predict_proba(network.apply_flips([network.build_flip(u, v)]))[3] for u, v in pairs
    ]
    assert np.allclose(
        np.exp(model.estimate_logits(network, 3, pairs, *receptive_field))[1:], expected, atol=1e-6
    )


def test_exact_estimates_need_one_query_for_each_flip(monkeypatch):
    network = na.load("dolphins")
    model = na.from_torch(MODELS["attention"](network.n_nodes))
    flips = query.generate_flips(AttackState(network, Constraints(3), victim=model))
    queries = []
    predict_proba = type(model).predict_proba

    def record_query(*arguments):
        queries.append(arguments)
        return predict_proba(*arguments)

    monkeypatch.setattr(type(model), "predict_proba", record_query)
    next(flips)
    assert len(queries) == 1


@pytest.mark.slow
@pytest.mark.parametrize(("victim", "defence"), [("gat", None), ("gcn", "jaccard")])
def test_query_needs_fewer_flips_than_a_transferred_attack(victim, defence):
    table = na.compare(
        na.load("cora" if victim == "gat" else "polbooks"),
        attacks=["fga-direct", "query-direct"],
        victims=victim,
        defence=defence,
        setting="evasion",
        count=21,
        budget=10,
        jobs=1,
    )
    transfer_aml, query_aml, control_aml = table["aml"]
    assert query_aml * 1.3 <= transfer_aml <= control_aml == 10


def test_attacks_on_one_network_share_their_surrogate():
    network = na.planted(40, seed=3)
    first, second = (AttackState(network, Constraints(target)).surrogate for target in (0, 1))
    assert first is second
    assert np.array_equal(first.w0, na.train_gcn(network).w0)
