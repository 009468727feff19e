"""Adapters from users' models to `Model`, and validation of their outputs."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..core.arrays import to_numeric_array
from ..core.errors import InputError, format_short_repr
from ..core.network import Network
from ..core.split import Split
from .base import Model, validate_probabilities
from .defences.low_rank import round_to_links

MODEL_DESCRIPTION = (
    "a trained torch module, a model from train or train_gcn, or an object with predict_proba"
)


def is_model(value: object) -> bool:
    """Return whether `value` is a torch module or an object with `predict_proba`."""
    is_instance = not isinstance(value, type)
    return is_instance and (hasattr(value, "predict_proba") or hasattr(value, "state_dict"))


def to_model(value: Any) -> Model:
    """Return `value` if it is a `Model`, or else an adapter for it."""
    if not is_model(value):
        raise InputError(f"model must be {MODEL_DESCRIPTION}; got {format_short_repr(value)}.")
    if isinstance(value, Model):
        return value
    if hasattr(value, "forward"):
        from .torch_model import from_torch  # importing torch takes a second

        return from_torch(value)
    return UserModelAdapter(value)


def record_split(model: Any, split: Split) -> Model:
    """Return `model`, which a user's function trained on `split`, with its `seen_nodes` set."""
    if model.seen_nodes is not None:
        return model
    return replace(model, seen_nodes=np.union1d(split.train, split.validation))


def resolve_model(value: Any, network: Network) -> Model | None:
    """Return the argument `model` as a `Model` that fits the nodes and classes of `network`."""
    if value is None:
        return None
    model = to_model(value)
    model.validate_network(network)
    return model


@dataclass(frozen=True, eq=False)
class UserModelAdapter(Model):
    """A user's object with `predict_proba`. If it has no `vectors`, its probabilities are used."""

    model: Any
    seen_nodes: np.ndarray | None = None

    @property
    def title(self) -> str:
        return type(self.model).__name__

    def predict_proba(self, network: Network) -> np.ndarray:
        source = f"{self.title}.predict_proba"
        probabilities = validate_node_rows(
            self.model.predict_proba(round_to_links(network)), network, source
        )
        validate_probabilities(probabilities, network, source)
        return probabilities

    def vectors(self, network: Network) -> np.ndarray:
        if not hasattr(self.model, "vectors"):
            return self.predict_proba(network).astype(np.float32)
        rows = validate_node_rows(
            self.model.vectors(round_to_links(network)), network, f"{self.title}.vectors"
        )
        return rows.astype(np.float32)


def validate_node_rows(value: Any, network: Network, source: str) -> np.ndarray:
    """Return `value` as a float matrix with a row for each node, or raise `InputError`.

    `source` is the name of the user's function that returned `value`.
    """
    if hasattr(value, "detach"):  # a torch tensor
        value = value.detach().cpu().double().numpy()
    rows = to_numeric_array(f"What {source} returns", value, "a row of numbers for each node")
    if rows.ndim != 2 or len(rows) != network.n_nodes or not rows.size:
        raise InputError(
            f"{source} must return a row for each of the {network.n_nodes:,} nodes; "
            f"got shape {rows.shape}."
        )
    return rows.astype(float)


def predict_log_proba(model: Model, network: Network) -> np.ndarray:
    """Return the logarithms of the class probabilities, clipped so that they are finite."""
    return np.log(model.predict_proba(network).clip(1e-300))


def resolve_target_class(model: Model, network: Network, node: int) -> int:
    """Return the class that an attack on `node` hides: its label, or else the prediction."""
    label = int(network.require_labels()[node])
    return label if label >= 0 else int(model.predict_proba(network)[node].argmax())
