"""The victims from PyG's layers, and users' torch modules."""

import numpy as np
import pytest
import torch
from torch_geometric import nn as pyg

import netattack as na
from benchmarks.plain_pyg import ReferenceModule, train_reference_module
from netattack.models.splits import split_nodes

ARCHITECTURE_NAMES = ["sgc", "gat", "sage", "appnp"]


@pytest.fixture(scope="module")
def network():
    polbooks = na.load("polbooks")
    return polbooks.with_split(*split_nodes(polbooks, 0))


def compute_test_accuracy(model, network):
    return np.mean(
        (model.predict_proba(network).argmax(axis=1) == network.labels)[network.split.test]
    )


def convert_to_reference_model(model, network):
    """Return a model of PyG's complete layers, which include X W₀, with the weights of `model`."""
    module = model.module
    w0 = model.get_input(network).T  # x is the identity
    reference = ReferenceModule(model.name, network.n_nodes, 3).eval()
    first_layer, *later_layers = reference.layers
    if model.name == "sgc":
        first_layer.lin.load_state_dict({"weight": w0, "bias": module.bias})
    elif model.name == "gat":
        first_layer.load_state_dict(module.hidden_layer.state_dict() | {"lin.weight": w0})
    elif model.name == "sage":
        first_layer.lin_l.load_state_dict({"weight": w0[:16], "bias": module.bias})
        first_layer.lin_r.load_state_dict({"weight": w0[16:]})
    else:
        first_layer.load_state_dict({"weight": w0, "bias": module.bias})
    if later_layers:
        later_layers[0].load_state_dict(module.output_layer.state_dict())
    return na.from_torch(reference)


@pytest.mark.parametrize("name", ARCHITECTURE_NAMES)
def test_an_architecture_matches_pyg_and_learns(name, network):
    rng_state = torch.get_rng_state()
    model = na.train(network, name)
    attacked = network.apply_flips([network.build_flip(0, 100), network.build_flip(0, 1)])
    assert torch.equal(rng_state, torch.get_rng_state())
    assert compute_test_accuracy(model, network) > 0.78  # the largest class has 47%
    expected = convert_to_reference_model(model, network).predict_proba(attacked)
    assert np.allclose(model.predict_proba(attacked), expected, atol=1e-5)
    assert not np.allclose(model.vectors(attacked)[0], model.vectors(network)[0])


@pytest.mark.slow
@pytest.mark.parametrize("name", ["gcn", "sgc", "deepwalk"])
def test_every_victim_learns_from_the_given_split_alone(name):
    network = na.load("karate").with_split(["1", "2", "33", "34"], test=["5", "30"])
    swapped_labels = network.labels.copy()
    swapped_labels[network.split.train] = 1 - swapped_labels[network.split.train]
    for variant, expected_accuracy in (network, 1), (network.with_classes(swapped_labels), 0):
        table = na.compare(variant, attacks="dice", victims=name, budget=1, rule="single", jobs=1)
        assert table["clean_accuracy"][0] == expected_accuracy
        assert table["split"][0].endswith("4 training, 0 validation and 2 test nodes")


def test_a_module_is_copied_and_its_cache_is_cleared(network):
    module = train_reference_module(network, "sgc", 0, epochs=20).train()
    model = na.from_torch(module)
    attacked = network.apply_flips([network.build_flip(0, 100)])
    uncached_layer = pyg.SGConv(network.n_nodes, 3, K=2)
    uncached_layer.load_state_dict(module.layers[0].state_dict())
    expected = (
        uncached_layer(torch.eye(network.n_nodes), attacked.to_pyg().edge_index)
        .softmax(dim=1)
        .detach()
    )
    assert module.training and module.layers[0].cached
    module.layers[0].reset_parameters()
    assert np.allclose(model.predict_proba(attacked), expected, atol=1e-6)


@pytest.mark.parametrize(
    "last_layer", [torch.nn.Identity(), torch.nn.Softmax(1), torch.nn.LogSoftmax(1)]
)
def test_any_kind_of_score_gives_the_same_probabilities_and_hidden_layer(last_layer, network):
    x, edges = torch.eye(network.n_nodes), network.to_pyg().edge_index
    first, second = pyg.GCNConv(network.n_nodes, 5), pyg.GCNConv(5, 3)
    layer_signature = "x, e -> x"
    layers = [(first, layer_signature), torch.nn.ReLU(), (second, layer_signature), last_layer]
    model = na.from_torch(pyg.Sequential("x, e", layers))
    hidden = first(x, edges).relu().detach()
    assert np.allclose(
        model.predict_proba(network), second(hidden, edges).softmax(1).detach(), atol=1e-6
    )
    assert np.allclose(model.vectors(network), hidden)


def test_an_incompatible_module_is_refused(network):
    with pytest.raises(na.InputError, match=r"must take \(x, edge_index\)"):
        na.from_torch(torch.nn.Linear(3, 3))
    with pytest.raises(na.InputError, match=r"gives 5 scores for a node, and .* has 3 classes"):
        na.attack(network, 0, method="query", model=pyg.GCNConv(network.n_nodes, 5))
