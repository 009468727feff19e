"""Fitting the GCN's weights in torch."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
import scipy.sparse as sp
import torch
from torch.nn.functional import cross_entropy, embedding_bag
from torch.optim.adam import adam

from ..core.network import Network
from ..core.split import Split
from .convolution import build_adjacency_factors, compute_gcn_layers
from .features import InputEncoder

HIDDEN_DIM = 16
EPOCH_COUNT = 200
VALIDATION_INTERVAL = 10  # epochs
LEARNING_RATE = 0.01
WEIGHT_DECAY = 5e-4
MIN_DENSITY = 0.25  # of X, above which a dense product is faster than a sparse one

MatrixProduct = Callable[[torch.Tensor], torch.Tensor]
LossFunction = Callable[..., torch.Tensor]  # of the weights


class _SparseProduct(torch.autograd.Function):
    """A constant sparse matrix times weights. torch would transpose it in every backward pass."""

    @staticmethod
    def forward(
        context: Any,
        dense: torch.Tensor,
        multiply: MatrixProduct,
        multiply_transposed: MatrixProduct,
    ) -> torch.Tensor:
        context.multiply_transposed = multiply_transposed
        return multiply(dense.detach())

    @staticmethod
    def backward(context: Any, gradient: torch.Tensor) -> tuple[torch.Tensor, None, None]:
        return context.multiply_transposed(gradient), None, None


def _build_matrix_product(matrix: sp.csr_array) -> MatrixProduct:
    """Return a function that computes `matrix @ dense`."""
    # A weighted `embedding_bag` is a sparse product, and torch's fastest one on a CPU.
    columns = torch.tensor(matrix.indices, dtype=torch.int32)
    row_offsets = torch.tensor(matrix.indptr[:-1], dtype=torch.int32)
    values = torch.tensor(matrix.data, dtype=torch.float32)
    return lambda dense: embedding_bag(
        columns, dense, row_offsets, mode="sum", per_sample_weights=values
    )


class SparseOperand:
    """A constant sparse matrix that multiplies tensors."""

    def __init__(self, matrix: sp.csr_array) -> None:
        self._products = _build_matrix_product(matrix), _build_matrix_product(matrix.T.tocsr())

    def __matmul__(self, dense: torch.Tensor) -> torch.Tensor:
        return _SparseProduct.apply(dense, *self._products)


def to_operand(inputs: sp.csr_array) -> SparseOperand | torch.Tensor:
    """Return X in the form that multiplies a tensor fastest."""
    row_count, column_count = inputs.shape
    if inputs.nnz > max(MIN_DENSITY * column_count, 1) * row_count:
        return torch.from_numpy(inputs.astype(np.float32).toarray())
    return SparseOperand(inputs)


def _build_loss_function(
    nodes: np.ndarray,
    network: Network,
    adjacency_factors: list[sp.csr_array],
    inputs: sp.csr_array,
    activation_min: float,
) -> LossFunction:
    """Return the cross-entropy on `nodes` (Eq. 3) as a function of W₀ and W₁.

    Each factor is cut down to the rows and columns in the receptive field of `nodes`.
    """
    labels = torch.tensor(network.require_labels()[nodes])
    required_nodes = nodes
    operands = []
    for factor in adjacency_factors * 2:  # from the output towards the input
        rows = factor[required_nodes]
        required_nodes = np.unique(rows.indices)
        operands.append(SparseOperand(rows[:, required_nodes]))
    output_factors = operands[: len(adjacency_factors)]
    hidden_factors = operands[len(adjacency_factors) :]
    x = to_operand(inputs[required_nodes])

    def compute_loss(w0: torch.Tensor, w1: torch.Tensor) -> torch.Tensor:
        _, logits = compute_gcn_layers(output_factors, hidden_factors, x @ w0, w1, activation_min)
        return cross_entropy(logits, labels)

    return compute_loss


@contextmanager
def limit_torch_threads() -> Iterator[None]:
    """Run torch on one thread within the context."""
    thread_count = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(thread_count)


@limit_torch_threads()
@torch.enable_grad()
def fit_weights(
    network: Network, split: Split, encoder: InputEncoder, seed: int, activation_min: float
) -> tuple[np.ndarray, np.ndarray]:
    """Return W₀ and W₁ from the checkpoint with the lowest validation loss.

    If `split` has no validation nodes, the training nodes replace them.
    """
    factors = build_adjacency_factors(network)
    inputs = encoder.encode(network)
    validation_nodes = split.validation if len(split.validation) else split.train
    compute_training_loss, compute_validation_loss = (
        _build_loss_function(nodes, network, factors, inputs, activation_min)
        for nodes in (split.train, validation_nodes)
    )

    generator = torch.Generator().manual_seed(int(seed))

    def draw_weights(*shape: int) -> torch.Tensor:
        return torch.nn.init.xavier_uniform_(torch.empty(shape), generator=generator)

    zero_rows = torch.zeros(encoder.zero_initialized_row_count, HIDDEN_DIM)
    initial_w0 = torch.cat([draw_weights(inputs.shape[1] - len(zero_rows), HIDDEN_DIM), zero_rows])
    initial_w1 = draw_weights(HIDDEN_DIM, len(network.class_names))
    weights = [initial_w0.requires_grad_(), initial_w1.requires_grad_()]
    w0, w1 = min(
        generate_checkpoints(weights, compute_training_loss),
        key=lambda checkpoint: compute_validation_loss(*checkpoint).item(),
    )
    return w0.double().numpy(), w1.double().numpy()


def generate_checkpoints(
    weights: Sequence[torch.Tensor],
    compute_loss: LossFunction,
    learning_rate: float = LEARNING_RATE,
    weight_decay: float = WEIGHT_DECAY,
) -> Iterator[list[torch.Tensor]]:
    """Run Adam on `weights` in place, and yield a copy every `VALIDATION_INTERVAL` epochs."""
    first_moments = [torch.zeros_like(weight) for weight in weights]
    second_moments = [torch.zeros_like(weight) for weight in weights]
    step_counts = [torch.zeros(()) for _ in weights]
    for epoch in range(1, EPOCH_COUNT + 1):
        loss = compute_loss(*weights)
        gradients = [gradient.contiguous() for gradient in torch.autograd.grad(loss, weights)]
        with torch.no_grad():
            # The functional form, because constructing a torch Optimizer imports torch's compiler.
            adam(
                list(weights), gradients, first_moments, second_moments, [], step_counts,
                lr=learning_rate, weight_decay=weight_decay, beta1=0.9, beta2=0.999, eps=1e-8,
                fused=True, amsgrad=False, maximize=False,
            )  # fmt: skip
        if epoch % VALIDATION_INTERVAL == 0:
            yield [weight.detach().clone() for weight in weights]
