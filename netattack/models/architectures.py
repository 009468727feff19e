"""SGC, GAT, GraphSAGE and APPNP, from PyG's layers.

Each begins with a linear map of X. That is done outside the layer, where X can stay sparse and no
flip changes the product, so `forward` reads X W₀.
"""

from collections.abc import Callable, Iterator
from functools import partial
from threading import Lock
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, elu
from torch_geometric import nn as pyg

from ..core.network import Network
from ..core.split import Split
from .features import InputEncoder, InputKind
from .gcn_training import EPOCH_COUNT, generate_checkpoints, limit_torch_threads, to_operand
from .selection import ValidationResult, get_most_accurate, select_candidate
from .torch_model import TorchModel, copy_for_inference
from .torch_tensors import build_edge_index

DROPOUT = 0.5
DENSE_INITIAL_GAIN = 0.3  # of W₀; on dense columns, few labels cannot undo large random weights


class Regularization(NamedTuple):
    weight_decay: float
    patience: int = 3  # validations without a new lowest loss


FEATURE_REGULARIZATION = Regularization(5e-3)

# PyG writes and imports a module the first time that a layer is constructed.
CONSTRUCTION_LOCK = Lock()

type Dropout = Callable[[Tensor], Tensor]


def _skip_dropout(rows: Tensor) -> Tensor:
    return rows


class Architecture(nn.Module):
    """A model's layers after X W₀, which every method takes as `x`."""

    title: str
    input_dim: int  # the number of columns of X W₀
    learning_rate = 0.01
    identity_regularization = Regularization(5e-5)  # each row of W₀ learns from few nodes
    is_local = False  # whether a layer's output for a node depends only on the edges into it

    def compute_hidden(self, x: Tensor, edges: Tensor) -> Tensor:
        """Return the representation of each node, which a map shows."""
        raise NotImplementedError

    def compute_logits(
        self, x: Tensor, hidden_edges: Tensor, output_edges: Tensor, dropout: Dropout
    ) -> Tensor:
        """Return the logits. The two layers' edges may differ only if `is_local`."""
        return self.output_layer(dropout(self.compute_hidden(x, hidden_edges)), output_edges)

    def forward(self, x: Tensor, edge_index: Tensor) -> Tensor:
        return self.compute_logits(x, edge_index, edge_index, _skip_dropout)


class SGC(Architecture):
    """Wu et al. 2019: Ā² X W + b."""

    title = "SGC"
    learning_rate = 0.05

    def __init__(self, class_count: int) -> None:
        super().__init__()
        self.input_dim = class_count
        self.bias = nn.Parameter(torch.empty(class_count))
        self.propagation = pyg.GCNConv(1, 1, bias=False, cached=True)
        self.propagation.lin = nn.Identity()

    def compute_hidden(self, x: Tensor, edges: Tensor) -> Tensor:
        return self.propagation(self.propagation(x, edges), edges)

    def compute_logits(
        self, x: Tensor, hidden_edges: Tensor, output_edges: Tensor, dropout: Dropout
    ) -> Tensor:
        return self.compute_hidden(x, hidden_edges) + self.bias


class GAT(Architecture):
    """Veličković et al. 2018: eight heads of eight units, then one head."""

    title = "GAT"
    input_dim = 64
    is_local = True

    def __init__(self, class_count: int) -> None:
        super().__init__()
        self.hidden_layer = pyg.GATConv(64, 8, heads=8)
        self.output_layer = pyg.GATConv(64, class_count)
        self.hidden_layer.lin = nn.Identity()

    def compute_hidden(self, x: Tensor, edges: Tensor) -> Tensor:
        return elu(self.hidden_layer(x, edges))

    def compute_logits(
        self, x: Tensor, hidden_edges: Tensor, output_edges: Tensor, dropout: Dropout
    ) -> Tensor:
        if not self.training:
            return super().compute_logits(x, hidden_edges, output_edges, dropout)
        # The layer's own attention dropout would draw from the global generator.
        with self.hidden_layer.register_edge_update_forward_hook(
            lambda _layer, _inputs, attention: dropout(attention)
        ):
            return super().compute_logits(x, hidden_edges, output_edges, dropout)


class GraphSAGE(Architecture):
    """Hamilton et al. 2017, with the mean of all neighbors and 16 hidden units."""

    title = "GraphSAGE"
    input_dim = 32  # 16 for a node's messages, and 16 for the node itself
    is_local = True
    # Its validation loss stalls until the decay has removed each training node's own weights.
    identity_regularization = Regularization(2e-3, patience=EPOCH_COUNT)

    def __init__(self, class_count: int) -> None:
        super().__init__()
        self.hidden_layer = pyg.SimpleConv("mean")
        self.output_layer = pyg.SAGEConv(16, class_count)
        self.bias = nn.Parameter(torch.empty(16))

    def compute_hidden(self, x: Tensor, edges: Tensor) -> Tensor:
        messages, root_terms = x.chunk(2, dim=1)
        return (self.hidden_layer(messages, edges) + root_terms + self.bias).relu()


class APPNP(Architecture):
    """Gasteiger et al. 2019: a perceptron's scores after ten steps of personalised PageRank."""

    title = "APPNP"
    input_dim = 64

    def __init__(self, class_count: int) -> None:
        super().__init__()
        self.bias = nn.Parameter(torch.empty(64))
        self.output_layer = nn.Linear(64, class_count)
        self.propagation = pyg.APPNP(K=10, alpha=0.1, cached=True)

    def compute_hidden(self, x: Tensor, edges: Tensor) -> Tensor:
        return self.propagation((x + self.bias).relu(), edges)

    def compute_logits(
        self, x: Tensor, hidden_edges: Tensor, output_edges: Tensor, dropout: Dropout
    ) -> Tensor:
        return self.propagation(self.output_layer(dropout((x + self.bias).relu())), hidden_edges)


ARCHITECTURES = {"sgc": SGC, "gat": GAT, "sage": GraphSAGE, "appnp": APPNP}


@limit_torch_threads()
@torch.enable_grad()
def fit_architecture(
    name: str, network: Network, split: Split, encoder: InputEncoder, seed: int
) -> TorchModel:
    """Train `ARCHITECTURES[name]` on `split`, with the input that `encoder` computes.

    The result does not depend on the global random state, which other threads share.
    """
    with CONSTRUCTION_LOCK, torch.random.fork_rng([]):
        module = ARCHITECTURES[name](len(network.class_names))
    inputs = encoder.encode(network)
    labels = torch.tensor(network.require_labels())
    weight_generator = torch.Generator().manual_seed(int(seed))
    dropout_rng = np.random.default_rng(seed)

    w0 = nn.Parameter(torch.zeros(inputs.shape[1], module.input_dim))
    weights = [w0, *module.parameters()]
    for weight in w0[: len(w0) - encoder.zero_initialized_row_count], *weights[1:]:
        if weight.ndim > 1:
            nn.init.xavier_uniform_(weight.view(-1, weight.shape[-1]), generator=weight_generator)
        else:
            nn.init.zeros_(weight)
    has_identity = encoder.kind in (InputKind.IDENTITY, InputKind.BOTH)
    if encoder.has_dense_columns and not has_identity:
        w0.data *= DENSE_INITIAL_GAIN
    x = to_operand(inputs)
    edges = build_edge_index(network)

    def apply_dropout(rows: Tensor) -> Tensor:
        is_kept = torch.from_numpy(dropout_rng.random(rows.shape, np.float32) > DROPOUT)
        return rows * is_kept / (1 - DROPOUT)

    def build_forward(nodes: np.ndarray, dropout: Dropout) -> Callable[[], Tensor]:
        """Return a function that gives the logits of `nodes` under the current weights."""
        hidden_edges = output_edges = edges
        if module.is_local:
            output_edges = edges[:, np.isin(edges[1], nodes)]
            hidden_edges = edges[:, np.isin(edges[1], np.union1d(output_edges[0], nodes))]
        rows = torch.tensor(nodes)
        return lambda: module.compute_logits(x @ w0, hidden_edges, output_edges, dropout)[rows]

    validation_nodes = split.validation if len(split.validation) else split.train
    forward_training = build_forward(split.train, apply_dropout)
    forward_validation = build_forward(validation_nodes, _skip_dropout)
    training_labels = labels[torch.tensor(split.train)]
    validation_labels = labels[torch.tensor(validation_nodes)].numpy()

    def compute_training_loss(*_: Tensor) -> Tensor:
        return cross_entropy(forward_training(), training_labels)

    @torch.no_grad()
    def validate_weights() -> ValidationResult:
        probabilities = forward_validation().double().softmax(dim=1).numpy()
        return ValidationResult.from_probabilities(probabilities, validation_labels)

    regularization = module.identity_regularization if has_identity else FEATURE_REGULARIZATION
    checkpoints = generate_checkpoints(
        weights, compute_training_loss, module.learning_rate, regularization.weight_decay
    )
    best_w0, *best_parameters = _select_checkpoint(
        checkpoints, validate_weights, regularization.patience
    )
    for parameter, best_value in zip(module.parameters(), best_parameters, strict=True):
        parameter.data = best_value
    return TorchModel(
        module=copy_for_inference(module),
        title=module.title,
        build_input=partial(_compute_xw0_tensor, encoder, best_w0.numpy()),
        name=name,
        seed=int(seed),
        seen_nodes=np.union1d(split.train, split.validation),
        encoder=encoder,
    )


def _select_checkpoint(
    checkpoints: Iterator[list[Tensor]],
    validate_weights: Callable[[], ValidationResult],
    patience: int,
) -> list[Tensor]:
    """Train until the validation loss stops falling, and return the selected weights."""
    weights: dict[int, list[Tensor]] = {}
    results: dict[int, ValidationResult] = {}
    for index, checkpoint in enumerate(checkpoints):
        weights[index] = checkpoint
        results[index] = validate_weights()
        lowest_loss = min(results, key=lambda key: results[key].losses.mean())
        most_accurate = get_most_accurate(results)
        weights = {key: weights[key] for key in (lowest_loss, most_accurate)}  # W₀ can be large
        if index - lowest_loss >= patience:
            break
    return weights[select_candidate(results, list(results))]


def _compute_xw0_tensor(encoder: InputEncoder, w0: np.ndarray, network: Network) -> Tensor:
    return torch.tensor(encoder.compute_xw0(network, w0))
