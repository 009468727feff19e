"""Metattack's inner training, and backpropagation through it."""

from collections.abc import Callable

import numpy as np

from .meta_losses import compute_column_softmax

STEP_COUNT = 100
MOMENTUM = 0.9
BASE_LEARNING_RATE = 0.045


def compute_learning_rate(rows: np.ndarray, class_count: int) -> float:
    """Return a rate that is inversely proportional to the curvature of the loss.

    The curvature grows with the mean squared norm of `rows`, and falls with `class_count`.
    """
    return BASE_LEARNING_RATE * class_count / (float(np.square(rows).sum()) / len(rows) or 1)


class InnerTraining:
    """Softmax regression on `rows`, from zero weights, by gradient descent with momentum.

    The weights stay in the span of the rows H. They are B H for coefficients B, so a step needs
    only the Gram matrix H Hᵀ.
    """

    def __init__(self, rows: np.ndarray, one_hot: np.ndarray, learning_rate: float) -> None:
        self.rows = rows
        self._step_size = learning_rate / len(rows)
        self._multiply_by_gram = _build_gram_multiplier(rows)
        # B before each step, and after the last.
        self._coefficients = np.zeros((STEP_COUNT + 1, *one_hot.shape), rows.dtype)
        self._probabilities = np.empty_like(self._coefficients[1:])
        velocity = np.zeros_like(self._coefficients[0])
        for step in range(STEP_COUNT):
            logits = self._multiply_by_gram(self._coefficients[step])
            self._probabilities[step] = compute_column_softmax(logits)
            velocity = MOMENTUM * velocity + self._probabilities[step] - one_hot
            self._coefficients[step + 1] = self._coefficients[step] - self._step_size * velocity
        self.weights = self._coefficients[-1] @ rows

    def backpropagate(self, grad_weights: np.ndarray) -> np.ndarray:
        """Return the gradient with respect to `rows`, from that with respect to `weights`."""
        grad_coefficients = grad_weights @ self.rows.T
        grad_velocity = np.zeros_like(grad_coefficients)
        grad_logits = np.empty_like(self._probabilities)
        for step in reversed(range(STEP_COUNT)):
            grad_velocity = MOMENTUM * grad_velocity - self._step_size * grad_coefficients
            probabilities = self._probabilities[step]
            weighted_mean = (probabilities * grad_velocity).sum(axis=0)
            grad_logits[step] = probabilities * (grad_velocity - weighted_mean)
            grad_coefficients += self._multiply_by_gram(grad_logits[step])
        # One product sums over all steps and classes.
        flat_shape = -1, len(self.rows)
        grad_gram = grad_logits.reshape(flat_shape).T @ self._coefficients[:-1].reshape(flat_shape)
        return (grad_gram + grad_gram.T) @ self.rows + self._coefficients[-1].T @ grad_weights


def _build_gram_multiplier(rows: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
    """Return the function M ↦ M H Hᵀ for H = `rows`. It stores H Hᵀ only if that is faster."""
    if 2 * rows.shape[1] < len(rows):
        return lambda matrix: matrix @ rows @ rows.T
    gram = rows @ rows.T
    return lambda matrix: matrix @ gram
