"""The two-layer GCN of Eq. 2 in the FGA paper: softmax(Ā relu(Ā X W₀) W₁)."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Self

import numpy as np

from ..core.arrays import to_numeric_array
from ..core.errors import MAX_NODES, InputError, check_seed, check_type, format_short_repr
from ..core.frozen import Frozen, freeze_value
from ..core.network import Network, check_network
from ..core.split import Split
from .base import Model, TrainingRecipe
from .convolution import LINEAR, RELU, build_adjacency_factors, compute_gcn_layers
from .features import InputEncoder, InputKind, get_cached_input
from .selection import fit_with_best_input
from .splits import resolve_training_split, split_nodes


@dataclass(frozen=True, eq=False, repr=False)
class GCN(Frozen, Model):
    """A trained two-layer graph convolutional network, softmax(Ā relu(Ā X W₀) W₁).

    Ā is the normalized adjacency matrix with self-loops, and X is the input. The model has no
    biases, and is immutable. `train_gcn` returns one; call the class itself to attack weights that
    were trained elsewhere.

    Parameters
    ----------
    w0
        W₀, with a row for each column of X and a column for each hidden unit.
    w1
        W₁, with a row for each hidden unit and a column for each class.
    train_nodes, validation_nodes
        The indices of the nodes that it was trained and validated on. Accuracy is measured on
        other nodes.
    seed
        The seed with which `train_gcn` trained it. None, the default, means given weights.
    activation_min
        The lower bound of the activation: 0.0 for ReLU (the default), or `-numpy.inf` for a
        linear GCN.
    encoder
        Computes X, as `encoder.encode(network)`. The default uses the network's features
        unchanged, or the identity matrix if it has none. That of a trained GCN keeps the scaling
        of its training.

    Raises
    ------
    InputError
        If the weights are not finite matrices whose shapes multiply, if the nodes are not lists of
        indices, or if `seed`, `activation_min` or `encoder` is invalid.

    Examples
    --------
    >>> import netattack as na
    >>> network = na.load("karate")
    >>> trained = na.train_gcn(network)
    >>> model = na.GCN(trained.w0, trained.w1, trained.train_nodes, trained.validation_nodes)
    >>> model.predict_proba(network).shape
    (34, 2)

    References
    ----------
    Kipf and Welling (2017). Semi-Supervised Classification with Graph Convolutional Networks.

    Chen et al. (2018). Fast Gradient Attack on Network Embedding, Eq. 2.
    """

    w0: np.ndarray
    w1: np.ndarray
    train_nodes: np.ndarray
    validation_nodes: np.ndarray
    seed: int | None = None
    activation_min: float = RELU
    encoder: InputEncoder = field(default_factory=InputEncoder)

    name = "gcn"
    title = "GCN"

    def __post_init__(self) -> None:
        w0 = to_numeric_array("w0", self.w0, "rows of numbers")
        w1 = to_numeric_array("w1", self.w1, "rows of numbers")
        if not (w0.ndim == w1.ndim == 2 and w0.shape[1] == len(w1) and w1.size):
            raise InputError(
                "w0 and w1 must have the shapes (inputs, hidden units) and (hidden units, "
                f"classes); got {w0.shape} and {w1.shape}."
            )
        train = _validate_node_indices("train_nodes", self.train_nodes)
        validation = _validate_node_indices("validation_nodes", self.validation_nodes)
        check_seed(0 if self.seed is None else self.seed)
        if not isinstance(self.activation_min, float) or self.activation_min not in (RELU, LINEAR):
            raise InputError(
                f"activation_min must be {RELU} or {LINEAR}; "
                f"got {format_short_repr(self.activation_min)}."
            )
        check_type("encoder", self.encoder, InputEncoder, "the encoder of a trained GCN")
        self._set_fields(w0=w0.astype(float, copy=False), w1=w1.astype(float, copy=False))
        self._set_fields(train_nodes=train, validation_nodes=validation)
        super().__post_init__()

    @property
    def seen_nodes(self) -> np.ndarray:
        """The sorted indices of the training and validation nodes."""
        return np.union1d(self.train_nodes, self.validation_nodes)

    def compute_xw0(self, network: Network) -> np.ndarray:
        """Return X W₀, the part of the first layer that does not depend on the links.

        Parameters
        ----------
        network
            Provides X. The result is cached for the most recent features.

        Returns
        -------
        numpy.ndarray
            A read-only array of shape `(n_nodes, hidden units)`.

        Raises
        ------
        InputError
            If `network` is not a `Network`, or if its X does not have a column for each row of
            `w0`.

        Examples
        --------
        >>> import netattack as na
        >>> network = na.load("karate")
        >>> na.train_gcn(network).compute_xw0(network).shape
        (34, 16)
        """
        return get_cached_input(
            self, network, lambda network: freeze_value(self.encoder.compute_xw0(network, self.w0))
        )

    def compute_layer_outputs(self, network: Network) -> tuple[np.ndarray, np.ndarray]:
        """Return the output of each of the two layers.

        Parameters
        ----------
        network
            Provides Ā and X.

        Returns
        -------
        hidden : numpy.ndarray
            H = relu(Ā X W₀), of shape `(n_nodes, hidden units)`.
        logits : numpy.ndarray
            Ā H W₁, of shape `(n_nodes, classes)`.

        Raises
        ------
        InputError
            If `network` is not a `Network`, or if its X does not have a column for each row of
            `w0`.

        Examples
        --------
        >>> import netattack as na
        >>> network = na.load("karate")
        >>> hidden, logits = na.train_gcn(network).compute_layer_outputs(network)
        >>> hidden.shape, logits.shape
        ((34, 16), (34, 2))
        """
        xw0 = self.compute_xw0(network)
        factors = build_adjacency_factors(network)
        return compute_gcn_layers(factors, factors, xw0, self.w1, self.activation_min)

    def vectors(self, network: Network) -> np.ndarray:
        """Return the hidden layer, which a map projects to 2D.

        Parameters
        ----------
        network
            Provides Ā and X.

        Returns
        -------
        numpy.ndarray
            A float32 array of shape `(n_nodes, hidden units)`. A node with no links has a row of
            zeros.

        Raises
        ------
        InputError
            If `network` is not a `Network`, or if its X does not have a column for each row of
            `w0`.

        Examples
        --------
        >>> import netattack as na
        >>> network = na.load("karate")
        >>> na.train_gcn(network).vectors(network).shape
        (34, 16)
        """
        hidden, _ = self.compute_layer_outputs(network)
        has_links = network.degrees > 0
        return (hidden * has_links[:, None]).astype(np.float32)

    def predict_proba(self, network: Network) -> np.ndarray:
        _, logits = self.compute_layer_outputs(network)
        exponentials = np.exp(logits - logits.max(axis=1, keepdims=True))
        return exponentials / exponentials.sum(axis=1, keepdims=True)

    def validate_network(self, network: Network) -> None:
        """Compare only the numbers of classes: a prediction would take longer than an attack."""
        if self.w1.shape[1] != len(network.class_names):
            raise InputError(
                f"This GCN was trained on other classes than those of {network.title}: it predicts "
                f"{self.w1.shape[1]}, and the network has {len(network.class_names)}."
            )

    def get_gradient_model(self) -> Self:
        return self

    def get_certifiable_model(self) -> Self:
        return self

    def build_weighted_module(self, network: Network) -> tuple[Any, Any]:
        from .weighted_modules import build_weighted_gcn  # importing PyG takes seconds

        return build_weighted_gcn(self.compute_xw0(network), self.w1, self.activation_min)

    def get_recipe(self) -> TrainingRecipe:
        return TrainingRecipe(self.name, self.seed)

    def get_input_kind(self) -> InputKind:
        return self.encoder.kind


def _validate_node_indices(parameter: str, nodes: Any) -> np.ndarray:
    """Return `nodes` as a vector of integers. A GCN has no network to give their upper bound."""
    indices = to_numeric_array(parameter, nodes, "node indices")
    if indices.ndim != 1 or np.any((indices < 0) | (indices >= MAX_NODES) | (indices % 1 != 0)):
        raise InputError(
            f"{parameter} must be a list of node indices; got {format_short_repr(nodes)}."
        )
    return indices.astype(np.int64)


def train_gcn(network: Network, *, seed: int = 0, split: Sequence[Any] | None = None) -> GCN:
    """Train the two-layer GCN that the gradient attacks differentiate.

    It has 16 hidden units. Adam runs for 200 epochs, and the weights with the lowest validation
    loss are kept. If the network has features, the validation nodes also select the input: the
    identity matrix, the scaled features, or both.

    Parameters
    ----------
    network
        A network with at least two classes.
    seed
        Determines the initial weights, and the split if one is drawn.
    split
        A pair `(training nodes, validation nodes)`, each a list of names or indices. The default
        is the network's split. If it has none, a tenth of each class is drawn for training (at
        least one node), and as many again for validation.

    Returns
    -------
    GCN
        The trained model, with the weights `w0` and `w1`.

    Raises
    ------
    InputError
        If `network` has fewer than two classes, if `seed` is not an integer from 0 to 2**32 - 1,
        or if `split` has no training node, or has a node that is unknown or has no class.

    Examples
    --------
    >>> import netattack as na
    >>> network = na.load("karate")
    >>> model = na.train_gcn(network, split=(["1", "34"], ["2", "33"]))
    >>> model.train_nodes.tolist(), model.w0.shape, model.w1.shape
    ([0, 33], (34, 16), (16, 2))

    References
    ----------
    Kipf and Welling (2017). Semi-Supervised Classification with Graph Convolutional Networks.

    Chen et al. (2018). Fast Gradient Attack on Network Embedding, Eqs. 2 and 3.
    """
    check_network(network)
    check_seed(seed)
    if split is None:
        resolved_split = split_nodes(network, seed)
    else:
        resolved_split = resolve_training_split(network, split)
    return fit_with_best_input(partial(fit_gcn, network, seed=seed), network, resolved_split)


def fit_gcn(
    network: Network, split: Split, encoder: InputEncoder, seed: int, activation_min: float = RELU
) -> GCN:
    """Train one GCN on `split`, with the input that `encoder` computes."""
    from .gcn_training import fit_weights  # importing torch takes a second

    w0, w1 = fit_weights(network, split, encoder, seed, activation_min)
    return GCN(w0, w1, split.train, split.validation, int(seed), activation_min, encoder)
