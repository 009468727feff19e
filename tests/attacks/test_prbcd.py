"""PR-BCD, and the weighted modules that it differentiates."""

import numpy as np
import pytest
import torch
from torch_geometric import nn as pyg

import netattack as na
from netattack.models.defences import DEFENCES
from netattack.models.defended import wrap_with_defence
from netattack.models.splits import split_nodes
from netattack.models.torch_tensors import build_edge_index


@pytest.fixture(scope="module")
def network():
    dolphins = na.load("dolphins")
    return dolphins.with_split(*split_nodes(dolphins, 0))


class TwoLayerModule(torch.nn.Module):
    def __init__(self, layer, **options):
        super().__init__()
        torch.manual_seed(0)
        self.first = layer(62, 4, **options)
        self.second = layer(4, 2, **options)

    def forward(self, x, edge_index):
        return self.second(9 * self.first(x, edge_index).tanh(), edge_index).softmax(dim=1)


def build_stock_model(model_class):
    torch.manual_seed(0)
    module = model_class(62, 8, num_layers=2, out_channels=2)
    for weights in module.parameters():
        torch.nn.init.normal_(weights, std=0.5)
    return na.from_torch(module)


MODELS = {
    "ours": lambda network: na.train_gcn(network),
    "gcn": lambda network: na.from_torch(TwoLayerModule(pyg.GCNConv, cached=True)),
    "gat": lambda network: na.from_torch(TwoLayerModule(pyg.GATConv, heads=2, concat=False)),
    "sage": lambda network: na.from_torch(TwoLayerModule(pyg.SAGEConv)),
    "mean": lambda network: na.from_torch(TwoLayerModule(pyg.GraphConv, aggr="mean")),
    "stock gat": lambda network: build_stock_model(pyg.GAT),
    "stock sage": lambda network: build_stock_model(pyg.GraphSAGE),
    "stock gin": lambda network: build_stock_model(pyg.GIN),
    "stock gcn": lambda network: build_stock_model(pyg.GCN),
    "sum": lambda network: na.from_torch(TwoLayerModule(pyg.SAGEConv, aggr="sum")),
}


@pytest.mark.parametrize("name", MODELS)
def test_binary_link_weights_reproduce_predict_proba(network, name):
    model = MODELS[name](network)
    subgraph = network.with_links(network.links[::2])
    edge_index = build_edge_index(network)
    weights = torch.tensor(subgraph.adjacency[*edge_index.numpy()], dtype=torch.float32)
    module, x = model.build_weighted_module(network)
    expected = model.predict_proba(subgraph)
    assert module(x, edge_index, weights).softmax(dim=1).numpy() == pytest.approx(
        expected, abs=1e-5
    )
    assert np.abs(expected - model.predict_proba(network)).max() > 0.01


@pytest.mark.slow
def test_outperforms_dice_without_test_labels_or_the_global_generator(network):
    model = na.train_gcn(network)
    test_nodes = network.split.test

    def count_errors(trace):
        predictions = model.predict_proba(trace.network_at(len(trace.flips))).argmax(axis=1)
        return np.sum((predictions != network.labels)[test_nodes])

    trace = na.attack_network(network, method="prbcd", budget=15, model=model)
    assert count_errors(trace) >= 3 + count_errors(
        na.attack_network(network, method="dice", budget=15)
    )
    scores = [flip.score for flip in trace.flips]
    assert scores == sorted(scores, reverse=True)
    rng_state = torch.manual_seed(1).get_state()
    masked_trace = na.attack_network(network.mask_labels(test_nodes), method="prbcd", budget=15)
    assert masked_trace.flips == trace.flips
    assert torch.equal(torch.get_rng_state(), rng_state)


def test_model_without_link_weight_gradients_is_rejected(network):
    for model, message in (
        (TwoLayerModule(pyg.SAGEConv, aggr="max"), "cannot weigh the links of TwoLayerModule"),
        (wrap_with_defence(na.train_gcn(network), DEFENCES["jaccard"], network), "needs gradients"),
    ):
        with pytest.raises(na.InputError, match=message):
            na.attack_network(network, method="prbcd", model=model)


def test_budget_larger_than_the_number_of_pairs():
    network = na.Network.from_links([(0, 1), (1, 2)], names="abc", labels=[0, 0, 1])
    trace = na.attack_network(network, method="prbcd", budget=9)
    trace.check_flips()
    assert trace.stop_reason
