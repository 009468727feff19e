"""The interface of a trained model, and the optional capabilities that it may offer."""

from abc import ABC, abstractmethod
from typing import Any, NamedTuple

import numpy as np

from ..core.errors import InputError
from ..core.network import Network
from .defences import DefenceSpec
from .features import InputKind

SUM_TOLERANCE = 0.01  # of a row of probabilities; bfloat16 rounds each by up to 0.4%

type GCNInstance = Any  # of `gcn.GCN`, which imports this module


class TrainingRecipe(NamedTuple):
    """The arguments with which `train` rebuilds a model."""

    name: str
    seed: int | None  # None if the weights were given
    defence: str | None = None


class Model(ABC):
    """A trained classifier of nodes. It is immutable, and hashed by identity.

    A subclass sets `title`, implements `predict_proba` and `vectors`, and overrides each capability
    that it offers. Other code tests for a capability, and never for a subclass.
    """

    defence: DefenceSpec | None = None  # that it applies to every network before it predicts

    @property
    def title(self) -> str:
        return type(self).__name__

    @property
    def seed(self) -> int | None:
        """The seed with which `train` trained the model, or None for any other model."""
        return None

    @property
    def seen_nodes(self) -> np.ndarray | None:
        """The nodes whose classes it trained or validated on, or None if they are unknown."""
        return None

    @abstractmethod
    def predict_proba(self, network: Network) -> np.ndarray:
        """Return the class probabilities of every node.

        Parameters
        ----------
        network
            The network to predict on: usually the one that the model was trained on, or an attacked
            copy of it. The model's weights stay fixed.

        Returns
        -------
        numpy.ndarray
            Of shape `(n_nodes, classes)`, with columns in the order of `network.class_names`.
            Each row sums to 1.

        Raises
        ------
        InputError
            If `network` is not a `Network`, or if its nodes or features do not match the model's
            input.

        Examples
        --------
        >>> import netattack as na
        >>> network = na.load("karate")
        >>> probabilities = na.train(network).predict_proba(network)
        >>> probabilities.shape
        (34, 2)
        >>> bool(probabilities[0].argmax() == network.labels[0])
        True
        """

    @abstractmethod
    def vectors(self, network: Network) -> np.ndarray:
        """Return the model's representation of every node, which a map projects to 2D.

        Parameters
        ----------
        network
            The network to compute the representations on. The model's weights stay fixed.

        Returns
        -------
        numpy.ndarray
            A row for each node. A row of zeros is not drawn: the built-in models return one for a
            node that has no links, or none after the model's defence.

        Raises
        ------
        InputError
            If `network` is not a `Network`, or if its nodes or features do not match the model's
            input.

        Examples
        --------
        >>> import netattack as na
        >>> network = na.load("karate")
        >>> na.train(network, defence="svd").vectors(network).shape
        (34, 16)
        """

    def validate_network(self, network: Network) -> None:
        """Raise `InputError` unless it predicts probabilities for the classes of `network`."""
        validate_probabilities(self.predict_proba(network), network, self.title)

    # The capabilities. Each default says that the model does not offer it.

    def get_gradient_model(self) -> GCNInstance | None:
        """Return an equivalent `GCN`, whose link gradients and flip effects have a closed form."""
        return None

    def get_certifiable_model(self) -> GCNInstance | None:
        """Return an equivalent `GCN`, for which a lower bound on the flips can be proved."""
        return None

    def estimate_logits(
        self, network: Network, target: int, pairs: np.ndarray, hops: int, keep_degrees: bool
    ) -> np.ndarray | None:
        """Return the logits of `target` with no flip, and then after each row of `pairs` alone.

        They are computed in one batch, from the nodes within `hops` of `target`. With
        `keep_degrees`, the outermost of these keep their degrees.
        """
        return None

    def build_weighted_module(self, network: Network) -> tuple[Any, Any] | None:
        """Return a torch module that is differentiable in the link weights, and its input `x`.

        Its `forward(x, edge_index, edge_weight)` returns logits. A weight of 0 means no link.
        """
        return None

    def get_undefended_model(self) -> Model:
        """Return the model behind `defence`, which is this one if it has none."""
        return self

    def get_recipe(self) -> TrainingRecipe | None:
        """Return the arguments with which `train` rebuilds the model."""
        return None

    def get_input_kind(self) -> InputKind | None:
        """Return the kind of input that its training selected, which a retraining can keep."""
        return None


def validate_probabilities(probabilities: np.ndarray, network: Network, source: str) -> None:
    """Raise `InputError`, naming `source`, unless each row is a distribution over the classes."""
    if probabilities.shape[1] != len(network.class_names):
        raise InputError(
            f"{source} gives {probabilities.shape[1]} scores for a node, and {network.title} has "
            f"{len(network.class_names)} classes."
        )
    row_sums = probabilities.sum(axis=1)
    if not (probabilities.min() >= 0 and np.allclose(row_sums, 1, atol=SUM_TOLERANCE)):
        raise InputError(f"{source} must give probabilities, which sum to 1 for each node.")
