"""The supervised victims as a plain PyG script trains them, with dense x and 200 epochs."""

from copy import deepcopy

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, dropout, elu
from torch_geometric import nn as pyg

from netattack.core.network import Network


class ReferenceModule(nn.Module):
    def __init__(self, name: str, input_width: int, class_count: int) -> None:
        super().__init__()
        layers = {
            "gcn": lambda: [pyg.GCNConv(input_width, 16), pyg.GCNConv(16, class_count)],
            "sgc": lambda: [pyg.SGConv(input_width, class_count, K=2, cached=True)],
            "gat": lambda: [
                pyg.GATConv(input_width, 8, 8, dropout=0.6),
                pyg.GATConv(64, class_count),
            ],
            "sage": lambda: [pyg.SAGEConv(input_width, 16), pyg.SAGEConv(16, class_count)],
            "appnp": lambda: [
                nn.Linear(input_width, 64),
                nn.Linear(64, class_count),
                pyg.APPNP(10, 0.1),
            ],
        }
        self.name, self.layers = name, nn.ModuleList(layers[name]())

    def forward(self, x: Tensor, edge_index: Tensor) -> Tensor:
        first, *rest = self.layers
        if self.name == "sgc":
            return first(x, edge_index)
        if self.name == "appnp":
            return rest[1](rest[0](dropout(first(x).relu(), 0.5, self.training)), edge_index)
        hidden = (elu if self.name == "gat" else torch.relu)(first(x, edge_index))
        return rest[0](dropout(hidden, 0.5, self.training), edge_index)


def train_reference_module(
    network: Network, name: str, seed: int, epochs: int = 200
) -> ReferenceModule:
    """Return the weights with the best validation accuracy. `network` must have a split."""
    torch.manual_seed(seed)
    data = network.to_pyg()
    x = torch.eye(network.n_nodes) if data.x is None else data.x
    module = ReferenceModule(name, x.shape[1], len(network.class_names))
    optimizer = torch.optim.Adam(module.parameters(), 0.01, weight_decay=5e-4)
    best_accuracy, best_state = -1.0, module.state_dict()
    for epoch in range(1, epochs + 1):
        optimizer.zero_grad()
        scores = module.train()(x, data.edge_index)
        cross_entropy(scores[data.train_mask], data.y[data.train_mask]).backward()
        optimizer.step()
        if epoch % 10 == 0:
            with torch.no_grad():
                is_correct = module.eval()(x, data.edge_index).argmax(dim=1) == data.y
            if (accuracy := is_correct[data.val_mask].float().mean().item()) > best_accuracy:
                best_accuracy, best_state = accuracy, deepcopy(module.state_dict())
    module.load_state_dict(best_state)
    return module.eval()
