"""Nettack's test that two degree sequences follow one power law (Zügner et al. 2018)."""

import numpy as np

MIN_DEGREE = 2  # the power law is fitted to the tail, which starts at this degree
LIKELIHOOD_RATIO_CUTOFF = 0.004  # a perturbation passes the test if its ratio is below this


def compute_tail_statistics(degrees: np.ndarray) -> np.ndarray:
    """Return two rows: each degree's contribution to the tail's size n and to S = Σ ln d."""
    is_in_tail = degrees >= MIN_DEGREE
    return np.stack([is_in_tail, is_in_tail * np.log(np.maximum(degrees, 1))])


def compute_log_likelihood(totals: np.ndarray) -> np.ndarray:
    """Return ℓ = n ln α + nα ln 2 − (α + 1) S for `totals` = (n, S).

    The fitted exponent is α = 1 + n / (S − n ln 1.5).
    """
    n, s = totals
    alpha = 1 + n / np.where(n > 0, s - n * np.log(MIN_DEGREE - 0.5), 1)
    return n * np.log(alpha) + n * alpha * np.log(MIN_DEGREE) - (alpha + 1) * s


def compute_likelihood_ratio(before: np.ndarray, after: np.ndarray) -> np.ndarray:
    """Return 2 (ℓ_before + ℓ_after − ℓ_pooled), from two sums of `compute_tail_statistics`."""
    return 2 * (
        compute_log_likelihood(before)
        + compute_log_likelihood(after)
        - compute_log_likelihood(before + after)
    )
