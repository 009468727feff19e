"""The link gradient of the FGA paper (Eqs. 6 and 7) in closed form, and the search for its maxima.

With s = d̃^(-1/2), P = XW₀, H = relu(ĀP) and w = W₁ ∂L/∂Z_t, the derivative G = ∂L/∂Ā is zero
outside the rows of the target t and its neighbors. In those rows G_ij = u_i·P_j, with
u_i = Ā_ti w ⊙ [H_i > 0], and row t has the additional term w·H_j. Normalization adds a number c_i
for each node, which is zero beyond two hops. Then

    ĝ_ij = (h_ij + h_ji) / 2,   where h_ij = G_ij s_i s_j + c_i.
"""

from typing import NamedTuple

import numpy as np
from numba import njit

from ...core.constraints import Constraints
from ...core.network import Flip
from ...runtime.kernels import compile_kernel
from .first_layer import CsrIndices, FirstLayer, LayerArrays

# If more nodes than this would be paired with every partner, sorting the partners saves time.
PARTNER_SORT_THRESHOLD = 24

kernel = compile_kernel(nogil=True, fastmath={"reassoc", "contract"}, error_model="numpy")
# Inlined functions allocate nothing, and reference counting would cost more than their own work.
inline = njit(forceinline=True, _nrt=False, fastmath={"reassoc", "contract"}, error_model="numpy")


class GradientTerms(NamedTuple):
    """The terms of ĝ / `scale`, named as in the module's formula."""

    target: int
    s: np.ndarray
    sp: np.ndarray  # s_j P_j
    row: np.ndarray  # each node's row of `su`, or -1
    su: np.ndarray  # s_i u_i
    direct: np.ndarray  # row t's extra term, s_t s_j w·H_j
    c: np.ndarray
    scale: float  # factored out, because it underflows to zero for a saturated softmax


class LinkGradient:
    """∂L_t/∂A for one target, with the GCN's weights fixed. Valid until `layer` changes."""

    def __init__(self, layer: FirstLayer, w1: np.ndarray, target: int, label: int) -> None:
        self._links = layer.links
        self._bounds = layer.bounds
        self.logits, *terms = _compute_terms(layer.links, layer.arrays, w1, target, label)
        self._terms = GradientTerms(*terms)

    def compute_pair_gradients(self, u: np.ndarray, v: np.ndarray) -> np.ndarray:
        """Return ĝ for each pair (u[k], v[k])."""
        return _compute_pair_gradients(
            self._terms, np.asarray(u, np.int64), np.asarray(v, np.int64)
        )

    def compute_directed_gradient(self, i: int, j: int) -> float:
        """Return g_ij of Eq. 6, with each degree computed as a row sum."""
        return _compute_directed_term(self._terms, i, j) * self._terms.scale

    def find_best_flips(
        self, count: int, constraints: Constraints, flipped_codes: np.ndarray
    ) -> list[Flip]:
        """Return up to `count` allowed flips by descending |ĝ|. Of tied pairs, the lowest is first.

        An addition needs ĝ > 0 and a removal ĝ < 0. `flipped_codes` holds u · n_nodes + v, with
        u < v, for each pair that has already been flipped, sorted.
        """
        magnitudes, codes, is_added = _search_best_flips(
            self._links,
            self._terms,
            self._bounds,
            constraints.allows_direct,
            constraints.allows_indirect,
            flipped_codes,
            count,
        )
        node_count = len(self._terms.s)
        scale = self._terms.scale
        rows = zip(magnitudes.tolist(), codes.tolist(), is_added.tolist(), strict=True)
        return [
            Flip(
                code // node_count,
                code % node_count,
                is_addition,
                magnitude * scale if is_addition else -magnitude * scale,
            )
            for magnitude, code, is_addition in rows
            if magnitude > 0
        ]


@inline
def _dot_rows(a: np.ndarray, i: int, b: np.ndarray, j: int) -> float:
    total = 0.0
    for k in range(a.shape[1]):
        total += a[np.uint64(i), np.uint64(k)] * b[np.uint64(j), np.uint64(k)]
    return total


@kernel
def _compute_terms(
    links: CsrIndices, layer: LayerArrays, w1: np.ndarray, t: int, label: int
) -> tuple:
    """Return the logits of the target `t`, followed by the fields of `GradientTerms`."""
    indptr, indices = links
    _, s, sp, sums = layer
    node_count, width = sp.shape
    neighborhood = np.append(indices[indptr[t] : indptr[t + 1]], t)
    logits = np.zeros(w1.shape[1])
    for i in neighborhood:
        for k in range(width):
            for y in range(len(logits)):
                logits[y] += s[t] * s[i] ** 2 * max(sums[i, k], 0.0) * w1[k, y]

    # ∂L/∂Z_t = softmax − onehot, divided by the largest probability of another class.
    other_logits = logits.copy()
    other_logits[label] = -np.inf
    delta = np.exp(other_logits - other_logits.max())
    scale = 1 / (delta.sum() + np.exp(logits[label] - other_logits.max()))
    delta[label] = -delta.sum()
    w = (w1 * delta).sum(axis=1)

    direct = np.empty(node_count)
    for j in range(node_count):
        total = 0.0
        for k in range(width):
            total += w[k] * max(sums[j, k], 0.0)
        direct[j] = s[t] * s[j] ** 2 * total

    row = np.full(node_count, -1)
    su = np.empty((len(neighborhood), width))
    c = np.zeros(node_count)
    for r, i in enumerate(neighborhood):
        row[i] = r
        for k in range(width):
            su[r, k] = s[t] * s[i] ** 2 * w[k] * (sums[i, k] > 0)
        for entry in range(indptr[i], indptr[i + 1] + 1):
            j = indices[entry] if entry < indptr[i + 1] else i
            product = _dot_rows(su, r, sp, j) + (direct[j] if i == t else 0.0)  # G_ij Ā_ij
            c[i] -= product * s[i] ** 2 / 2
            c[j] -= product * s[j] ** 2 / 2
    return logits, t, s, sp, row, su, direct, c, scale


@inline
def _compute_directed_term(terms: GradientTerms, i: int, j: int) -> float:
    """Return h_ij / `terms.scale`."""
    h = terms.c[i]
    if terms.row[i] >= 0:
        h += _dot_rows(terms.su, terms.row[i], terms.sp, j)
    return h + terms.direct[j] if i == terms.target else h


@inline
def _compute_pair_gradient(terms: GradientTerms, i: int, j: int) -> float:
    """Return ĝ_ij / `terms.scale`."""
    return (_compute_directed_term(terms, i, j) + _compute_directed_term(terms, j, i)) / 2


@kernel
def _compute_pair_gradients(terms: GradientTerms, u: np.ndarray, v: np.ndarray) -> np.ndarray:
    values = np.zeros(len(u))
    for k in range(len(u)):
        if u[k] != v[k]:
            values[k] = _compute_pair_gradient(terms, u[k], v[k]) * terms.scale
    return values


@inline
def _contains_sorted(sorted_values: np.ndarray, value: int) -> bool:
    index = np.searchsorted(sorted_values, value)
    return index < len(sorted_values) and sorted_values[index] == value


@inline
def _insert_flip(
    best_flips: tuple, flipped_codes: np.ndarray, magnitude: float, code: int, is_addition: bool
) -> None:
    """Insert an allowed flip into the sorted arrays `best_flips`, and drop their last entry."""
    magnitudes, codes, is_added = best_flips
    if magnitude <= 0 or _contains_sorted(flipped_codes, code):
        return
    for k in range(len(magnitudes)):
        if magnitude > magnitudes[k] or (magnitude == magnitudes[k] and code < codes[k]):
            magnitudes[k], magnitude = magnitude, magnitudes[k]
            codes[k], code = code, codes[k]
            is_added[k], is_addition = is_addition, is_added[k]


@kernel
def _compute_upper_bounds(
    terms: GradientTerms, bounds: np.ndarray, active_nodes: np.ndarray
) -> np.ndarray:
    """Return, for each node i, a non-negative upper bound on h_ij over all j."""
    upper_bounds = np.zeros(len(terms.c))
    for i in active_nodes:
        upper_bound = terms.c[i]
        for k in range(bounds.shape[1] if terms.row[i] >= 0 else 0):
            u = terms.su[terms.row[i], k]
            upper_bound += max(u * bounds[0, k], u * bounds[1, k])
        upper_bounds[i] = max(upper_bound, 0.0) * (1 + 1e-9)  # so rounding cannot exclude a tie
    return upper_bounds


@kernel
def _compute_partner_bounds(terms: GradientTerms, nodes: np.ndarray) -> np.ndarray:
    """Return, for each j in `nodes`, a number r such that h_ij ≤ c_i + s_i² r for all i."""
    low, high = np.zeros(terms.sp.shape[1]), np.zeros(terms.sp.shape[1])
    for i in np.flatnonzero(terms.row >= 0):
        for k in range(len(low)):
            u = terms.su[terms.row[i], k] / terms.s[i] ** 2
            low[k], high[k] = min(low[k], u), max(high[k], u)
    partner_bounds = np.zeros(len(nodes))
    for index, j in enumerate(nodes):
        for k in range(len(low)):
            partner_bounds[index] += max(low[k] * terms.sp[j, k], high[k] * terms.sp[j, k])
    return partner_bounds * (1 + 1e-9)


@kernel
def _search_best_flips(
    links: CsrIndices,
    terms: GradientTerms,
    bounds: np.ndarray,
    allows_direct: bool,
    allows_indirect: bool,
    flipped_codes: np.ndarray,
    count: int,
) -> tuple:
    """Return the magnitudes, pair codes and addition flags of the `count` best allowed flips.

    A magnitude is |ĝ| / `terms.scale`, or 0 for an unused entry.
    """
    indptr, indices = links
    node_count = len(terms.s)
    t = terms.target
    magnitudes = np.zeros(count)
    best_flips = magnitudes, np.zeros(count, np.int64), np.zeros(count, np.bool_)
    if allows_direct:
        for j in range(node_count):
            is_addition = terms.row[j] < 0
            magnitude = _compute_pair_gradient(terms, t, j) * (1 if is_addition else -1)
            if magnitude >= magnitudes[-1] and j != t:
                code = min(t, j) * node_count + max(t, j)
                _insert_flip(best_flips, flipped_codes, magnitude, code, is_addition)
    if not allows_indirect:
        return best_flips

    # Removals: a link's gradient is zero unless one of its endpoints is active.
    is_active = (terms.c != 0) | (terms.row >= 0)
    active_nodes = np.nonzero(is_active)[0]
    for i in active_nodes:
        for entry in range(indptr[i], indptr[i + 1]):
            j = np.int64(indices[entry])
            if (is_active[j] and j < i) or t in (i, j):
                continue
            magnitude = -_compute_pair_gradient(terms, i, j)
            if magnitude >= magnitudes[-1]:
                code = min(i, j) * node_count + max(i, j)
                _insert_flip(best_flips, flipped_codes, magnitude, code, False)

    # Additions: visit pairs by descending upper bound, until none can enter `best_flips`.
    upper_bounds = _compute_upper_bounds(terms, bounds, active_nodes)
    upper_bounds[t] = -1.0
    positive_nodes = active_nodes[upper_bounds[active_nodes] > 0]
    if np.sort(upper_bounds[positive_nodes])[-2:].sum() < 2 * magnitudes[-1]:
        return best_flips
    zero_nodes = np.flatnonzero(upper_bounds == 0)
    # A long attack gives the target many neighbors. Without `partner_bounds`, each of them would be
    # paired with all of `zero_nodes`.
    partner_bounds = np.full(node_count, np.inf)
    if np.sum(upper_bounds[positive_nodes] >= 2 * magnitudes[-1]) > PARTNER_SORT_THRESHOLD:
        partner_bounds[zero_nodes] = _compute_partner_bounds(terms, zero_nodes)
        zero_nodes = zero_nodes[np.argsort(-partner_bounds[zero_nodes])]
    order = np.append(positive_nodes[np.argsort(-upper_bounds[positive_nodes])], zero_nodes)
    for rank in range(len(positive_nodes)):
        i = order[rank]
        neighbors = indices[indptr[i] : indptr[i + 1]]
        offset, weight = terms.c[i] + 1e-9 * abs(terms.c[i]), terms.s[i] ** 2
        for partner_rank in range(rank + 1, len(order)):
            j = order[partner_rank]
            pair_bound = min(upper_bounds[i] + upper_bounds[j], offset + weight * partner_bounds[j])
            if pair_bound < 2 * magnitudes[-1]:
                break
            magnitude = _compute_pair_gradient(terms, i, j)
            if magnitude >= magnitudes[-1] and not _contains_sorted(neighbors, j):
                code = min(i, j) * node_count + max(i, j)
                _insert_flip(best_flips, flipped_codes, magnitude, code, True)
    return best_flips
