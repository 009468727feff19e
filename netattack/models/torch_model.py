"""A trained torch module as a model."""

from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import torch

from ..core.errors import InputError, check_type, format_short_repr
from ..core.network import Network
from ..runtime.user_code import accepts_arguments, get_signature
from .base import Model, TrainingRecipe
from .features import InputEncoder, InputKind, get_cached_input
from .gcn_training import limit_torch_threads
from .torch_tensors import build_edge_index, to_logits

MAX_DENSE_ENTRIES = 500_000_000  # of x, which takes 2 GB in float32
DATA_PARAMETERS = ("data", "batch", "graph")  # names of a first parameter that takes PyG's Data
TENSOR_PARAMETERS = ("x", "input")
PROBED_LINK_COUNT = 20  # given a weight of 0, to test whether a module reads its weights
ROUNDING_STEPS = 8  # by which two computations of a probability may differ in half precision


def build_feature_tensor(network: Network) -> torch.Tensor:
    """Return the features as a dense tensor, or the identity matrix if there are none."""
    column_count = network.n_nodes if network.features is None else network.features.shape[1]
    if network.n_nodes * column_count > MAX_DENSE_ENTRIES:
        raise InputError(
            f"A torch module takes a dense x, and that of {network.title} would exceed 2 GB: its "
            f"shape is ({network.n_nodes:,}, {column_count:,})."
        )
    if network.features is None:
        return torch.eye(column_count)
    return torch.tensor(network.features.toarray())


@dataclass(frozen=True, eq=False, repr=False)
class TorchModel(Model):
    """A torch module behind the `Model` interface: a user's module, or a built-in architecture."""

    module: torch.nn.Module  # forward(x, edge_index), in evaluation mode
    title: str = "torch module"
    build_input: Callable[[Network], torch.Tensor] = build_feature_tensor
    name: str | None = None  # of a built-in architecture; None for a user's module
    seed: int | None = None
    seen_nodes: np.ndarray | None = None
    encoder: InputEncoder | None = None  # of a model from `train`

    def __repr__(self) -> str:
        return f"<Model {self.title}>"

    def get_input(self, network: Network) -> torch.Tensor:
        """Return the `x` that the module takes for `network`."""
        return get_cached_input(self, network, self._compute_input)

    def _compute_input(self, network: Network) -> torch.Tensor:
        dtype = next(self.module.parameters(), torch.zeros(())).dtype
        x = self.build_input(network).to(dtype)
        if self.name is None:
            self._validate_module(x, network)
        return x

    def _validate_module(self, x: torch.Tensor, network: Network) -> None:
        """Refuse a user's module that fails on `x`, or whose predictions are random."""
        edges = build_edge_index(network)
        try:
            first_output = self.run_module(x, edges)
            second_output = self.run_module(x, edges)
        except (RuntimeError, IndexError, AssertionError) as error:
            source = "the identity, for lack of any" if network.features is None else "its"
            raise InputError(
                f"{self.title} fails on {network.title}, whose x has {x.shape[1]:,} columns "
                f"({source} features). Was it trained on another number of features? "
                f"torch says: {' '.join(str(error).split())}"
            ) from error
        if not np.allclose(first_output, second_output, atol=1e-4, equal_nan=True):
            raise InputError(
                f"{self.title} gives two different predictions for the same input, so the effect "
                "of a flip cannot be measured. The likely cause is dropout that stays on in "
                "evaluation mode: write F.dropout(x, p, training=self.training)."
            )

    def run_module(self, x: torch.Tensor, edges: torch.Tensor, module: Any = None) -> np.ndarray:
        """Return the log-probabilities from `module`, by default this model's.

        The module may return log-probabilities, logits or probabilities.
        """
        with torch.no_grad(), limit_torch_threads():
            scores = (module or self.module)(x, edges)
        if not (torch.is_tensor(scores) and scores.ndim == 2 and len(scores) == len(x)):
            is_tensor = torch.is_tensor(scores)
            actual = f"shape {tuple(scores.shape)}" if is_tensor else format_short_repr(scores)
            raise InputError(
                f"{self.title} must return a row of class scores for each node; got {actual}."
            )
        return to_logits(scores).double().log_softmax(dim=1).numpy()

    def predict_proba(self, network: Network) -> np.ndarray:
        return np.exp(self.run_module(self.get_input(network), build_edge_index(network)))

    def vectors(self, network: Network) -> np.ndarray:
        """Return the input of the module's last layer, which a map projects to 2D.

        If no earlier layer reads the links, the class scores are returned instead. So they are for
        SGC, which has one layer. APPNP's hidden layer is propagated over the links first.

        Parameters
        ----------
        network
            The network to run the module on.

        Returns
        -------
        numpy.ndarray
            A float32 array with a row for each node. A node with no links has a row of zeros.

        Raises
        ------
        InputError
            If `network` is not a `Network`, or if the module fails on its features.

        Examples
        --------
        >>> import netattack as na
        >>> from torch_geometric.nn import GCN
        >>> module = GCN(in_channels=34, hidden_channels=8, num_layers=2, out_channels=2)
        >>> na.from_torch(module).vectors(na.load("karate")).shape
        (34, 8)
        """
        x = self.get_input(network)
        edges = build_edge_index(network)
        has_links = (network.degrees > 0)[:, None]
        if self.name:
            with torch.no_grad(), limit_torch_threads():
                return self.module.compute_hidden(x, edges).numpy() * has_links
        return (self._compute_user_vectors(x, edges) * has_links).astype(np.float32)

    def _compute_user_vectors(self, x: torch.Tensor, edges: torch.Tensor) -> np.ndarray:
        """Return the input of the module's last layer, or else its centred class scores."""
        calls: list[_LayerCall] = []
        hooked_module = deepcopy(self.module)
        _record_layer_calls(hooked_module, calls)
        scores = self.run_module(x, edges, hooked_module)
        if any(call.is_message_passing for call in calls[:-1]):
            last_input = calls[-1].first_argument
            if torch.is_tensor(last_input) and last_input.ndim == 2 and len(last_input) == len(x):
                return last_input.float().numpy()
        return scores - scores.mean(axis=1, keepdims=True)

    def estimate_logits(
        self, network: Network, target: int, pairs: np.ndarray, hops: int, keep_degrees: bool
    ) -> np.ndarray | None:
        from .receptive_field import compute_receptive_field_logits  # importing numba is slow

        try:
            x = self.get_input(network)
            return compute_receptive_field_logits(
                self.run_module, x, network, target, pairs, hops, keep_degrees
            )
        except RuntimeError, IndexError, ValueError, AssertionError:
            return None  # the module accepts only a fixed number of nodes

    def build_weighted_module(self, network: Network) -> tuple[torch.nn.Module, torch.Tensor]:
        from .weighted_modules import generate_weighted_wrappers  # importing PyG takes seconds

        x = self.get_input(network)
        for wrapper in generate_weighted_wrappers(self.module):
            if self._is_zero_weight_no_link(wrapper, network):
                return wrapper, x
        raise InputError(
            f"prbcd cannot weigh the links of {self.title}. Give its forward a third argument, "
            "edge_weight, where 0 means no link."
        )

    def _is_zero_weight_no_link(self, wrapper: torch.nn.Module, network: Network) -> bool:
        """Return whether `wrapper` has gradients, and treats links of weight 0 as absent."""
        x = self.get_input(network)
        edges = build_edge_index(network)
        kept_edges = build_edge_index(network.with_links(network.links[PROBED_LINK_COUNT:]))
        strides = torch.tensor([network.n_nodes, 1])  # map an edge to its flat index in A
        weights = torch.isin(strides @ edges, strides @ kept_edges).float()
        scores = wrapper(x, edges, weights.requires_grad_())
        expected = torch.tensor(self.run_module(x, kept_edges)).exp().to(scores.dtype)
        tolerance = max(1e-3, ROUNDING_STEPS * torch.finfo(x.dtype).eps)
        return scores.requires_grad and torch.allclose(
            scores.softmax(dim=1), expected, atol=tolerance
        )

    def get_recipe(self) -> TrainingRecipe | None:
        return TrainingRecipe(self.name, self.seed) if self.name else None

    def get_input_kind(self) -> InputKind | None:
        return self.encoder.kind if self.encoder else None


class _LayerCall(NamedTuple):
    is_message_passing: bool  # otherwise the layer is linear
    first_argument: Any


def _record_layer_calls(module: torch.nn.Module, calls: list[_LayerCall]) -> None:
    """Register hooks that append each call of a message-passing or linear layer to `calls`.

    The layers inside a message-passing layer are not recorded.
    """
    from torch_geometric.nn import Linear, MessagePassing

    is_message_passing = isinstance(module, MessagePassing)

    def record_call(_: torch.nn.Module, args: tuple) -> None:
        if args:
            calls.append(_LayerCall(is_message_passing, args[0]))

    if is_message_passing or isinstance(module, Linear | torch.nn.Linear):
        module.register_forward_pre_hook(record_call)
    if not is_message_passing:
        for child in module.children():
            _record_layer_calls(child, calls)


class DataAdapter(torch.nn.Module):
    """Calls a module with `forward(data)` as one with `forward(x, edge_index)`."""

    def __init__(self, module: torch.nn.Module) -> None:
        super().__init__()
        self.module = module

    def forward(self, x: torch.Tensor, edge_index: torch.Tensor) -> torch.Tensor:
        from torch_geometric.data import Data

        return self.module(Data(x=x, edge_index=edge_index))


def from_torch(module: torch.nn.Module) -> TorchModel:
    """Wrap a copy of a trained torch module as a model.

    Parameters
    ----------
    module
        A `torch.nn.Module` with `forward(x, edge_index)` or `forward(data)`, which returns a row
        of logits, log-probabilities or probabilities for each node. `x` is a network's features,
        unscaled, or the identity matrix if it has none. `module` itself is not modified.

    Returns
    -------
    TorchModel
        A model with `predict_proba(network)` and `vectors(network)`. It runs in evaluation mode,
        on the CPU and in the module's precision, with PyG's `cached` option switched off.

    Raises
    ------
    InputError
        If `module` is not a torch module, or if its `forward` takes other arguments. The model's
        first prediction raises it if the module does not fit the network's features, or if its
        predictions are random.

    Examples
    --------
    >>> import netattack as na
    >>> from torch_geometric.nn import GCNConv
    >>> network = na.load("karate")
    >>> model = na.from_torch(GCNConv(network.n_nodes, 2))
    >>> model.predict_proba(network).shape
    (34, 2)
    """
    check_type("module", module, torch.nn.Module, "a trained torch module")
    title = type(module).__name__
    first_parameter = next(iter(get_signature(module.forward).parameters), None)
    takes_tensors = accepts_arguments(module.forward, "x", "edge_index")
    expects_data = first_parameter in DATA_PARAMETERS or not (
        takes_tensors or first_parameter in TENSOR_PARAMETERS
    )
    if expects_data and accepts_arguments(module.forward, "data"):
        return TorchModel(copy_for_inference(DataAdapter(module)), title)
    if takes_tensors:
        return TorchModel(copy_for_inference(module), title)
    raise InputError(f"As a model, {title}.forward must take (x, edge_index) or (data).")


def copy_for_inference(module: torch.nn.Module) -> torch.nn.Module:
    """Return a copy of `module` on the CPU, in evaluation mode and without gradients.

    The copy's caches are cleared and disabled: a PyG layer with `cached=True` would ignore flips.
    """
    # `deepcopy` refuses tensors that are not leaves, so its memo maps each to a detached one.
    memo = {
        id(value): value.detach()
        for layer in module.modules()
        for value in vars(layer).values()
        if torch.is_tensor(value) and not value.is_leaf
    }
    copy = deepcopy(module, memo).cpu().eval().requires_grad_(False)
    for layer in copy.modules():
        if getattr(layer, "cached", False):
            vars(layer).update({name: None for name in vars(layer) if name.startswith("_cached")})
            layer.cached = False
    return copy
