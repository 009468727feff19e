"""Tests of the conversion from and to PyTorch Geometric."""

import numpy as np
import pytest
import torch
from torch_geometric.data import Data
from torch_geometric.datasets import KarateClub

import netattack as na

EDGE_INDEX = torch.tensor([[0, 1], [1, 2]])


def test_pygs_karate_club_round_trips():
    data = KarateClub()[0]
    network = na.Network.from_pyg(data)
    assert (network.n_links, network.notes, len(network.split.test)) == (78, (), 30)
    for key in "x", "y", "edge_index", "train_mask":
        assert torch.equal(network.to_pyg()[key], data[key])


def test_feature_values_and_class_indices_are_preserved():
    x = torch.tensor([[0, -2.5, 0], [0, 1e6, 0], [0, 0.1, 0], [0, 0, 0]], requires_grad=True)
    network = na.Network.from_pyg(Data(x, EDGE_INDEX, y=torch.tensor([[11], [2], [-100], [2]])))
    assert np.array_equal(network.features.toarray(), x.detach())
    assert (network.labels.tolist(), len(network.class_names), network.split) == (
        [11, 2, -1, 2],
        12,
        None,
    )
    assert network.notes == ("Merged directions: every link now runs both ways.",)


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"y": torch.tensor([0.5, 1, 2])}, "class numbers"),
        ({"y": torch.tensor([1])}, "each of 3 nodes"),
        ({"train_mask": torch.ones(3, 10, dtype=bool)}, "Choose one split"),
        ({"train_mask": torch.ones(3), "test_mask": torch.ones(3)}, "both train and test"),
    ],
)
def test_invalid_labels_and_masks_are_refused(fields, message):
    with pytest.raises(na.InputError, match=message):
        na.Network.from_pyg(Data(edge_index=EDGE_INDEX, num_nodes=3, **fields))
