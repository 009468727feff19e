"""Any GCN or PyG model as a function of link weights, which a relaxed attack differentiates."""

from collections.abc import Iterator
from copy import deepcopy
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch_geometric.nn import MessagePassing
from torch_geometric.nn.conv.gcn_conv import gcn_norm
from torch_geometric.utils import scatter

from ..runtime.user_code import get_signature
from .convolution import compute_gcn_layers
from .torch_tensors import to_logits


def build_weighted_gcn(
    xw0: np.ndarray, w1: np.ndarray, activation_min: float
) -> tuple[torch.nn.Module, Tensor]:
    """Return a GCN as a module of link weights, and its input, which is `xw0` as a tensor."""
    return _WeightedGCN(w1, activation_min), torch.tensor(xw0, dtype=torch.float32)


def generate_weighted_wrappers(module: torch.nn.Module) -> Iterator[torch.nn.Module]:
    """Yield each way to give link weights to `module`. The caller tests which one works.

    PyG's stock GAT, GraphSAGE and GIN accept `edge_weight` and ignore it.
    """
    if _accepts_edge_weight(module):
        yield _WeightedModule(module, passes_weights=True)
    yield _WeightedModule(module, passes_weights=False)


class _WeightedGCN(torch.nn.Module):
    """The built-in GCN, whose `forward` takes X W₀ as `x`."""

    def __init__(self, w1: np.ndarray, activation_min: float) -> None:
        super().__init__()
        self.w1 = torch.tensor(w1, dtype=torch.float32)
        self.activation_min = activation_min

    def forward(self, x: Tensor, edges: Tensor, weights: Tensor) -> Tensor:
        adjacency = _WeightedAdjacency(*gcn_norm(edges, weights, len(x)))
        # The second Ā multiplies H W₁, which has fewer columns than H.
        _, hw1 = compute_gcn_layers([], [adjacency], x, self.w1, self.activation_min)
        return adjacency @ hw1


class _WeightedAdjacency(NamedTuple):
    """Ā as a list of edges, with a gradient for each weight."""

    edges: Tensor
    weights: Tensor

    def __matmul__(self, rows: Tensor) -> Tensor:
        messages = rows.index_select(0, self.edges[0]) * self.weights[:, None]
        return torch.zeros_like(rows).index_add(0, self.edges[1], messages)


class _WeightedModule(torch.nn.Module):
    """A copy of `module` whose `forward` takes link weights.

    With `passes_weights`, `module` is called with `edge_weight`. Otherwise hooks pass the weights
    to each layer that accepts them, and scale the messages of the other layers.
    """

    def __init__(self, module: torch.nn.Module, passes_weights: bool) -> None:
        super().__init__()
        self.module = deepcopy(module)
        self.passes_weights = passes_weights
        self.graph: dict[str, Tensor] = {}  # that of the current `forward` call, for the hooks
        if not passes_weights:
            self._register_hooks()

    def _register_hooks(self) -> None:
        for layer in self.module.modules():
            if not isinstance(layer, MessagePassing):
                continue
            if _accepts_edge_weight(layer) and layer.aggr != "mean":
                hook = partial(_inject_edge_weight, self.graph)
                layer.register_forward_pre_hook(hook, with_kwargs=True)
            else:
                layer.register_message_forward_hook(partial(_scale_messages, self.graph))

    def forward(self, x: Tensor, edges: Tensor, weights: Tensor) -> Tensor:
        self.graph.update(nodes=torch.arange(len(x)), edges=edges, weights=weights.to(x.dtype))
        kwargs = {"edge_weight": self.graph["weights"]} if self.passes_weights else {}
        return to_logits(self.module(x, edges, **kwargs))


def _accepts_edge_weight(module: torch.nn.Module) -> bool:
    return "edge_weight" in get_signature(module.forward).parameters


def _inject_edge_weight(
    graph: dict[str, Tensor], layer: Any, args: tuple, kwargs: dict
) -> tuple[tuple, dict]:
    """Return the arguments of `layer`, with the weights of `graph` unless it already has some."""
    call = get_signature(layer.forward).bind(*args, **kwargs)
    if call.arguments.get("edge_weight") is None:
        call.arguments["edge_weight"] = graph["weights"]
    return call.args, call.kwargs


def _scale_messages(
    graph: dict[str, Tensor], layer: Any, inputs: tuple[dict], messages: Tensor
) -> Tensor:
    """Return `messages` scaled so that the layer's sum, mean or attention is a weighted one."""
    nodes = graph["nodes"]
    receivers = graph["edges"][1]
    weights = graph["weights"]
    if len(messages) == len(weights) + len(nodes):  # the layer has appended self-loops
        receivers = torch.cat([receivers, nodes])
        weights = torch.cat([weights, weights.new_ones(len(nodes))])
    if len(messages) != len(weights):
        return messages

    def sum_by_receiver(values: Tensor) -> Tensor:
        """Return, for each edge, the sum of `values` over all edges into its receiver."""
        return scatter(values, receivers, dim_size=len(nodes)).index_select(0, receivers)

    attention = inputs[0].get("alpha")
    if attention is not None:
        weights = weights[:, None] / sum_by_receiver(attention * weights[:, None]).clamp(min=1e-12)
    elif layer.aggr == "mean":
        in_degrees = sum_by_receiver(torch.ones_like(weights))
        weights = weights * in_degrees / sum_by_receiver(weights).clamp(min=1)
    return messages * weights.reshape(*weights.shape, *[1] * (messages.ndim - weights.ndim))
