"""The objective of Metattack: the loss of a linear GCN trained on the attacked network."""

import numpy as np
import scipy.sparse as sp

from ...core.network import Network
from ...models.convolution import build_normalized_adjacency
from .meta_losses import LOSSES
from .meta_training import InnerTraining, compute_learning_rate
from .pair_gradient import FactoredMatrix, PairGradient, multiply_sparse_dense


class MetaObjective:
    """An `Objective`: the mean of `loss` over `nodes` for the logits Ā² X W.

    X is `inputs`, and W is trained on the `classes` of `train_nodes`. The value after a flip is a
    first-order estimate, from the gradient through all steps of the training.
    """

    def __init__(
        self,
        clean: Network,
        inputs: sp.csr_array,
        classes: np.ndarray,
        train_nodes: np.ndarray,
        nodes: np.ndarray,
        loss: str,
        dtype: type = np.float32,
    ) -> None:
        self._train_nodes = train_nodes
        self._nodes = nodes
        self._loss = LOSSES[loss]
        self._dtype = dtype
        self._inputs = sp.csr_array(inputs, dtype=dtype)
        self._one_hot = np.equal.outer(np.arange(len(clean.class_names)), classes).astype(dtype)
        clean_rows = self._compute_training_rows(self._normalize_adjacency(clean))
        self.learning_rate = compute_learning_rate(clean_rows, len(self._one_hot))
        self._cache: dict[Network, tuple[float, PairGradient]] = {}  # has at most one entry

    def __call__(self, network: Network, pairs: np.ndarray) -> np.ndarray:
        value, gradient = self.linearize(network)
        signs = np.where(network.adjacency[*pairs.T], -1, 1)
        return value + gradient.compute_gradients(pairs) * signs

    def linearize(self, network: Network) -> tuple[float, PairGradient]:
        """Return the value on `network` and its gradient. The last result is cached."""
        if network not in self._cache:
            self._cache.clear()  # before computing, since a gradient can take most of a gigabyte
            self._cache[network] = self._compute_linearization(network)
        return self._cache[network]

    def _normalize_adjacency(self, network: Network) -> sp.csr_array:
        return build_normalized_adjacency(network).astype(self._dtype)

    def _compute_training_rows(self, adjacency: sp.csr_array) -> np.ndarray:
        """Return the training nodes' rows of Ā² X, where `adjacency` is Ā."""
        return (adjacency[self._train_nodes] @ adjacency @ self._inputs).toarray()

    def _compute_linearization(self, network: Network) -> tuple[float, PairGradient]:
        adjacency = self._normalize_adjacency(network)
        inputs = self._inputs
        train_nodes = self._train_nodes
        training = InnerTraining(
            self._compute_training_rows(adjacency),
            self._one_hot[:, train_nodes].copy(),
            self.learning_rate,
        )
        xw = inputs @ training.weights.T
        hidden = adjacency @ xw
        logits = (adjacency @ hidden)[self._nodes].T
        values, loss_gradients = self._loss(logits, self._one_hot[:, self._nodes])

        grad_logits = np.zeros_like(hidden)
        grad_logits[self._nodes] = loss_gradients.T / len(values)
        grad_hidden = adjacency @ grad_logits
        grad_rows = training.backpropagate((inputs.T @ (adjacency @ grad_hidden)).T)
        # Ā occurs twice in the logits, and twice in the training rows of Ā² X. The gradient has a
        # term for each occurrence.
        grad_squared_adjacency = multiply_sparse_dense(inputs, grad_rows.T)
        selector = sp.eye_array(network.n_nodes, dtype=self._dtype, format="csr")[train_nodes]
        grad_adjacency = FactoredMatrix(
            left=np.hstack([grad_logits, grad_hidden]),
            right=np.hstack([hidden, xw]),
            sparse=sp.vstack([selector, adjacency[train_nodes]]).T.tocsr(),
            dense=np.hstack(
                [multiply_sparse_dense(adjacency, grad_squared_adjacency), grad_squared_adjacency]
            ),
        )
        return float(values.mean()), PairGradient(grad_adjacency, adjacency)
