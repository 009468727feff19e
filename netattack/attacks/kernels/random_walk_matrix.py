"""The matrix of expected random-walk visits, and its update after a flip.

G = (D − βA)⁻¹ holds the expected visits to j of a walk from i, divided by the degree of j, if the
walk continues with probability β at each step. A flip changes four entries of D − βA, so Woodbury's
identity gives the new G from two rows of the old one.
"""

import numpy as np
import scipy.sparse as sp

from ...core.network import Network

CONTINUE_PROBABILITY = 0.75  # β; four steps on average, as in a skip-gram window of 10
ISOLATED_DEGREE = 1e-3  # replaces a degree of 0, with which D − βA is singular
ITERATION_COUNT = 9  # for an error below 1%
# With this momentum, each iteration halves the error.
MOMENTUM = 2 / (1 + (1 - CONTINUE_PROBABILITY**2) ** 0.5) - 1
# One link's contribution to D − βA.
LINK_BLOCK = np.array([[1, -CONTINUE_PROBABILITY], [-CONTINUE_PROBABILITY, 1]], dtype=np.float32)


def multiply_by_walk_matrix(network: Network, columns: np.ndarray) -> np.ndarray:
    """Return G @ `columns`, by Jacobi iteration with momentum."""
    inverse_degrees = (1 / np.maximum(network.degrees, ISOLATED_DEGREE)[:, None]).astype(np.float32)
    row_scales = inverse_degrees * np.float32(CONTINUE_PROBABILITY * (1 + MOMENTUM))
    iteration_matrix = sp.csr_array(network.adjacency * row_scales)
    constant_term = columns * inverse_degrees * np.float32(1 + MOMENTUM)
    previous = np.zeros_like(constant_term)
    current = constant_term.copy()
    for _ in range(ITERATION_COUNT):
        previous *= np.float32(-MOMENTUM)
        previous += iteration_matrix @ current
        previous += constant_term
        previous, current = current, previous
    return current


def compute_walk_rows(network: Network, nodes: np.ndarray) -> np.ndarray:
    """Return the rows of G for `nodes`."""
    one_hot = np.zeros((network.n_nodes, len(nodes)), dtype=np.float32)
    one_hot[nodes, np.arange(len(nodes))] = 1
    if network.degrees[nodes[1:]].any():
        return multiply_by_walk_matrix(network, one_hot).T
    # All nodes after the first are isolated, so their rows have only a diagonal entry.
    first_column = multiply_by_walk_matrix(network, one_hot[:, :1])
    return np.hstack([first_column, one_hot[:, 1:] / ISOLATED_DEGREE]).T


def compute_first_row_after_flips(
    rows: np.ndarray, partners: np.ndarray, signs: np.ndarray
) -> np.ndarray:
    """Return row 0 after each link (0, partner) alone is added (sign 1) or removed (sign −1).

    `rows` is a submatrix of G whose first columns belong to the same nodes as its rows.
    """
    endpoints = np.column_stack([np.zeros_like(partners), partners])
    corrections = _compute_woodbury_correction(rows, endpoints, signs)
    first_weights, partner_weights = (rows[0, endpoints][:, None] @ corrections)[:, 0].T
    return (1 - first_weights[:, None]) * rows[0] - partner_weights[:, None] * rows[partners]


def compute_rows_after_flip(rows: np.ndarray, partner: int, sign: int) -> np.ndarray:
    """Return all of `rows` after one flip. See `compute_first_row_after_flips`."""
    endpoints = np.array([0, partner])
    correction = _compute_woodbury_correction(rows, endpoints[None], np.array([sign]))[0]
    return rows - rows[:, endpoints] @ correction @ rows[endpoints]


def _compute_woodbury_correction(
    rows: np.ndarray, endpoints: np.ndarray, signs: np.ndarray
) -> np.ndarray:
    """Return the inverse 2 × 2 capacitance matrix of the flip of each row of `endpoints`."""
    blocks = rows[endpoints[:, :, None], endpoints[:, None, :]]
    capacitances = signs[:, None, None] * np.linalg.inv(LINK_BLOCK) + blocks
    return np.linalg.inv(capacitances).astype(np.float32)
