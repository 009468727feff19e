"""Torch modules as users write them."""

import json

import numpy as np
import pytest
import torch
from torch.nn.functional import dropout
from torch_geometric import nn as pyg

import netattack as na


@pytest.fixture(scope="module")
def network():
    return na.load("karate").with_split(["1", "2", "33", "34"])


class TwoLayers(torch.nn.Module):
    def __init__(self, feature_count=34):
        super().__init__()
        torch.manual_seed(0)
        self.first, self.second = pyg.GCNConv(feature_count, 8), pyg.GCNConv(8, 2)

    def forward(self, x, edge_index):
        return 20 * self.second(self.first(x, edge_index).relu(), edge_index)


class TakesData(TwoLayers):
    def forward(self, data, return_hidden=False):
        return super().forward(data.x, data.edge_index)


class ReturnsProbabilities(TwoLayers):
    def forward(self, x, edge_index):
        return super().forward(x, edge_index).softmax(dim=1)


class AlwaysDropsOut(TwoLayers):
    def forward(self, x, edge_index):
        return super().forward(dropout(x, 0.5), edge_index)


def test_forward_may_take_a_data_object(network):
    models = na.from_torch(TakesData()), na.from_torch(TwoLayers())
    assert np.array_equal(*(model.predict_proba(network) for model in models))
    assert np.array_equal(*(model.vectors(network) for model in models))
    first, second = (na.attack(network, "5", model=model, budget=3) for model in models)
    assert first.flips == second.flips
    assert models[0].title == "TakesData"


@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float16])
@pytest.mark.parametrize("module_class", [TwoLayers, ReturnsProbabilities])
def test_half_precision_gives_nearly_the_same_results(network, module_class, dtype):
    half, single = na.from_torch(module_class().to(dtype)), na.from_torch(module_class())
    assert half.predict_proba(network) == pytest.approx(single.predict_proba(network), abs=0.03)
    assert half.vectors(network) == pytest.approx(single.vectors(network), abs=0.01)
    attacked = na.attack(network, "5", model=half, budget=3).network_at(3)
    assert half.predict_proba(attacked)[4, 0] < half.predict_proba(network)[4, 0]


@pytest.mark.slow
@pytest.mark.parametrize("module", [TwoLayers().bfloat16(), TakesData()])
def test_prbcd_accepts_half_precision_and_data_modules(network, module):
    assert na.attack_network(network, method="prbcd", model=module, budget=4).flips


def test_random_predictions_are_refused_with_the_cause(network):
    with pytest.raises(na.InputError, match=r"two different predictions.*training=self\.training"):
        na.attack(network, "5", model=AlwaysDropsOut())


def test_another_feature_width_is_an_input_error(network):
    with pytest.raises(na.InputError, match=r"TwoLayers fails on Karate club, whose x has 34 col"):
        na.from_torch(TwoLayers(feature_count=20)).predict_proba(network)


@pytest.mark.slow
def test_the_default_method_attacks_the_given_model(network):
    model = na.from_torch(TwoLayers())
    default, query = (
        na.attack(network, "5", model=model, method=method) for method in (None, "query")
    )
    assert (default.method, default.flips) == ("query", query.flips)
    assert not default.is_transferred
    assert na.attack(network, "5", model=na.train_gcn(network)).method == "fga"
    assert na.attack(network, "5", model=na.train(network, defence="svd")).method == "query"


@pytest.mark.parametrize("method", ["fga", "nettack", "greedy", "walk"])
def test_flips_chosen_on_a_gcn_are_called_transferred(network, method):
    trace = na.attack(network, "5", model=TwoLayers(), method=method, budget=2)
    gcn_trace = na.attack(network, "5", method=method, budget=2)
    assert trace.flips == gcn_trace.flips
    reloaded = na.Trace.from_json(trace.to_json(), "attack.json", network)
    assert [result.is_transferred for result in (trace, reloaded, gcn_trace)] == [True, True, False]
    assert "transferred" in repr(trace)


def test_the_figure_and_the_slideshow_say_transferred(network):
    scene = na.Scene(na.attack(network, "5", model=TwoLayers(), method="fga", budget=1))
    assert "transferred" in na.figure(scene).layout.title.text
    assert "The flips are transferred" in na.slideshow(scene)


def test_a_trained_module_needs_its_split_or_named_targets():
    network = na.load("karate")
    options = {"attacks": "dice", "budget": 1, "jobs": 1}
    for targets in "uniform", "hubs":
        with pytest.raises(na.InputError, match=r"with_split.*or name the targets"):
            na.compare(network, victims=TwoLayers(), targets=targets, **options)
    table = na.compare(network, victims=TwoLayers(), targets=["5", "30"], **options)
    assert table["clean_accuracy"].isna().all()
    assert (table["split"] == "unknown").all()
    scene = na.Scene(na.attack(network, "5", model=TwoLayers(), budget=1))
    assert scene.accuracy().nodes == scene.compute_effects().accuracy.nodes == 0


@pytest.mark.parametrize("name", ["gcn", "sgc"])
def test_a_built_in_model_is_not_tested_on_its_seen_nodes(name, tmp_path):
    network = na.load("polbooks")
    model = na.train(network, name, seed=3)
    options = {"attacks": "dice", "budget": 1, "jobs": 1, "count": 105, "out": tmp_path}
    table = na.compare(network, victims=model, seed=0, **options)
    unseen = np.setdiff1d(np.arange(105), model.seen_nodes)
    is_correct = model.predict_proba(network).argmax(axis=1) == network.labels
    assert table["clean_accuracy"][0] == pytest.approx(is_correct[unseen].mean())
    targets = json.loads((tmp_path / "settings.json").read_bytes())["targets"]
    assert len(targets) > 60 and set(targets) <= set(unseen)
