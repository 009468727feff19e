"""The target's exact logits after each of many candidate flips, without applying any of them.

The logits are Z_t = s_t Σ s_i² σ(S_i) W₁ over the target t and its neighbors i, with the sums
S_i = Σ s_j P_j of `FirstLayer`. A flip of (u, v) changes only s_u, s_v and the few S_i that contain
them, so only those are recomputed. The activation is σ(x) = max(x, `activation_min`).
"""

import numpy as np
from numba import njit
from numpy.typing import ArrayLike

from ...runtime.kernels import compile_kernel
from ..state import AttackState
from .first_layer import CsrIndices, FirstLayer, LayerArrays


def compute_hidden_after_flips(
    layer: FirstLayer, target: int, pairs: np.ndarray, activation_min: float
) -> np.ndarray:
    """Return Z_t before its multiplication by W₁, with a row for each of `pairs` flipped alone.

    It is fastest if pairs with the same first node are consecutive.
    """
    return _compute_hidden_after_flips(
        layer.links, layer.arrays, target, pairs.astype(np.int64, "C"), activation_min
    )


def compute_logits_after_flips(state: AttackState, pairs: ArrayLike) -> np.ndarray:
    """Return the surrogate's logits for the target after each of `pairs` is flipped alone."""
    pairs = np.array(pairs, dtype=int).reshape(-1, 2)
    model = state.surrogate
    hidden = compute_hidden_after_flips(state.layer, state.target, pairs, model.activation_min)
    return hidden @ model.w1


def compute_logit_margins(logits: np.ndarray, label: int) -> np.ndarray:
    """Return the logit of `label` minus the largest other one. Negative means misclassified."""
    return logits[..., label] - np.delete(logits, label, axis=-1).max(axis=-1)


@njit(inline="always")
def _rescale_node(
    links: CsrIndices, buffers: tuple, p: np.ndarray, u: int, new_s: float, activation_min: float
) -> None:
    """Set s_u to `new_s`, and update the sums in `buffers` that contain it."""
    indptr, indices = links
    s, row, sums, total = buffers
    for entry in range(indptr[u], indptr[u + 1] + 1):
        i = indices[entry] if entry < indptr[u + 1] else u
        if row[i] >= 0:
            for k in range(len(total)):
                total[k] -= s[i] ** 2 * max(sums[row[i], k], activation_min)
                sums[row[i], k] += (new_s - s[u]) * p[u, k]
                total[k] += (new_s if i == u else s[i]) ** 2 * max(sums[row[i], k], activation_min)
    s[u] = new_s


@compile_kernel(nogil=True, error_model="numpy")
def _compute_hidden_after_flips(
    links: CsrIndices, layer: LayerArrays, t: int, pairs: np.ndarray, activation_min: float
) -> np.ndarray:
    indptr, indices = links
    p, _, _, all_sums = layer
    width = p.shape[1]
    degrees = indptr[1:] - indptr[:-1] + 1.0
    s = 1 / np.sqrt(degrees)
    neighborhood = np.append(indices[indptr[t] : indptr[t + 1]], t)
    row = np.full(len(s), -1)  # each node's row of `sums`, or -1
    row[neighborhood] = np.arange(len(neighborhood))
    sums = all_sums[neighborhood]
    total = np.zeros(width)  # Σ s_i² σ(S_i) over the neighborhood
    for r, i in enumerate(neighborhood):
        for k in range(width):
            total[k] += s[i] ** 2 * max(sums[r, k], activation_min)
    buffers = s, row, sums, total
    result = np.empty((len(pairs), width))
    last_u, last_sign = t, 0
    for pair_index in range(len(pairs)):
        u, v = pairs[pair_index, 0], pairs[pair_index, 1]
        if v == t:
            u, v = v, u
        v_neighbors = indices[indptr[v] : indptr[v + 1]]
        sign = -1 if u in v_neighbors else 1
        # The update for u's new degree is reused while u and the sign stay the same.
        if u != last_u or sign != last_sign:
            for node, degree_change in (last_u, 0), (u, sign):
                node_s = 1 / np.sqrt(degrees[node] + degree_change)
                _rescale_node(links, buffers, p, node, node_s, activation_min)
            last_u, last_sign = u, sign

        new_s = 1 / np.sqrt(degrees[v] + sign)
        result[pair_index] = total
        # The other nodes i whose S_i contains v, before or after the flip.
        for entry in range(len(v_neighbors) + (sign > 0)):
            i = v_neighbors[entry] if entry < len(v_neighbors) else u
            r = row[i]
            if r >= 0:
                if i != u:
                    shift = new_s - s[v]
                elif sign > 0:
                    shift = new_s
                else:
                    shift = -s[v]
                for k in range(width):
                    activation = max(sums[r, k] + shift * p[v, k], activation_min)
                    result[pair_index, k] += s[i] ** 2 * (
                        activation - max(sums[r, k], activation_min)
                    )
        # The term of v itself, if v is a neighbor of the target before or after the flip.
        was_included = row[v] >= 0
        is_included = was_included != (u == t)
        if was_included or is_included:
            s_u_change = (s[u] - 1 / np.sqrt(degrees[u])) * (sign < 0)  # if S_v contains u
            for k in range(width):
                v_sum = all_sums[v, k] + s_u_change * p[u, k]
                new_v_sum = v_sum + (new_s - s[v]) * p[v, k] + sign * s[u] * p[u, k]
                activation = max(new_v_sum, activation_min)
                result[pair_index, k] += is_included * new_s**2 * activation
                result[pair_index, k] -= was_included * s[v] ** 2 * max(v_sum, activation_min)
        for k in range(width):
            result[pair_index, k] *= s[t]
    return result
