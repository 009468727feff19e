"""The losses of Metattack, which are higher for a node that is classified better.

Arrays have a row for each class and a column for each node, which makes sums over classes fast.
"""

from collections.abc import Callable

import numpy as np

# Maps logits and one-hot classes to each node's value and its gradient with respect to the logits.
Loss = Callable[[np.ndarray, np.ndarray], tuple[np.ndarray, np.ndarray]]


def compute_column_softmax(logits: np.ndarray) -> np.ndarray:
    exponentials = np.exp(logits - logits.max(axis=0))
    return exponentials / exponentials.sum(axis=0)


def _compute_tanh_margin(logits: np.ndarray, one_hot: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return tanh(margin / 2) for each node, and its gradient."""
    other_classes = np.where(one_hot, -np.inf, logits).argmax(axis=0)
    signs = one_hot - (np.arange(len(one_hot))[:, None] == other_classes)
    values = np.tanh((signs * logits).sum(axis=0) / 2)
    return values, signs * (1 - values**2) / 2


def _compute_log_likelihood(
    logits: np.ndarray, one_hot: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return the log-probability of each node's class, and its gradient."""
    shifted_logits = logits - logits.max(axis=0)
    values = (one_hot * shifted_logits).sum(axis=0) - np.log(np.exp(shifted_logits).sum(axis=0))
    return values, one_hot - compute_column_softmax(logits)


LOSSES: dict[str, Loss] = {
    "tanh-margin": _compute_tanh_margin,
    "cross-entropy": _compute_log_likelihood,
}
