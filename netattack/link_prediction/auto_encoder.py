"""Training PyG's graph auto-encoder, with the settings of Kipf and Welling 2016."""

import numpy as np
import torch
from torch_geometric.nn import GAE, GCNConv

from ..core.network import Network
from ..models.architectures import CONSTRUCTION_LOCK
from ..models.features import InputKind, fit_encoder
from ..models.gcn_training import limit_torch_threads
from .pairs import sample_unlinked_pairs

HIDDEN_WIDTH = 32
EMBEDDING_WIDTH = 16
EPOCHS = 200
LEARNING_RATE = 0.01
# Fewer feature columns cannot identify a node, so the identity matrix is appended to them.
MIN_IDENTIFYING_FEATURE_COUNT = 100


class GCNEncoder(torch.nn.Module):
    """Two graph convolutions, which map `input_width` columns to an embedding.

    It caches the first `edge_index`, so it serves one network.
    """

    def __init__(self, input_width: int) -> None:
        super().__init__()
        self.first_layer = GCNConv(input_width, HIDDEN_WIDTH, cached=True, bias=False)
        self.second_layer = GCNConv(HIDDEN_WIDTH, EMBEDDING_WIDTH, cached=True, bias=False)

    def forward(self, x: torch.Tensor, edge_index: torch.Tensor) -> torch.Tensor:
        return self.second_layer(self.first_layer(x, edge_index).relu(), edge_index)


@limit_torch_threads()
@torch.enable_grad()
def train_auto_encoder(network: Network) -> np.ndarray:
    """Return an embedding for each node. Its seed is 0, whatever the global random state."""
    feature_count = 0 if network.features is None else network.features.shape[1]
    are_features_identifying = feature_count >= MIN_IDENTIFYING_FEATURE_COUNT
    input_kind = InputKind.FEATURES if are_features_identifying else InputKind.BOTH
    inputs = fit_encoder(network, input_kind).encode(network).tocoo()
    x = torch.sparse_coo_tensor(
        np.array(inputs.coords), inputs.data, inputs.shape, dtype=torch.float, check_invariants=True
    ).coalesce()

    with CONSTRUCTION_LOCK, torch.random.fork_rng([]):
        model = GAE(GCNEncoder(x.shape[1])).float()
    rng = np.random.default_rng(0)
    for weights in model.parameters():  # Glorot initialization
        shape = weights.shape
        weights.data[:] = torch.tensor(rng.uniform(-1, 1, shape) * (6 / sum(shape)) ** 0.5)

    links = torch.tensor(network.links.T, dtype=torch.long)
    edge_index = torch.hstack([links, links.flip(0)])
    optimizer = torch.optim.Adam(model.parameters(), LEARNING_RATE)
    for _ in range(EPOCHS):
        negative_pairs = torch.tensor(sample_unlinked_pairs(network, network.n_links, rng).T)
        optimizer.zero_grad()
        model.recon_loss(model.encode(x, edge_index), links, negative_pairs).backward()
        optimizer.step()
    return model.encode(x, edge_index).detach().double().numpy()
