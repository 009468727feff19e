"""t-SNE (van der Maaten and Hinton 2008) of embeddings of unit norm.

It reaches the same divergence as scikit-learn's in fewer iterations, since the learning rate rises
once the exaggeration ends. scikit-learn's loop also holds the GIL, which blocks all other sessions.
"""

from collections.abc import Callable

import numpy as np
import scipy.sparse as sp
from numba import njit

from ..models.embeddings.vectors import find_nearest_rows
from ..runtime.kernels import compile_kernel
from .forces import compute_forces, compute_group_order
from .layout import compute_widths

f32 = np.float32

# Maps initial points to refitted ones. For None, it fits from scratch.
ProjectionFit = Callable[[np.ndarray | None], np.ndarray]

JUMP_CANDIDATE_COUNT = 10  # nearest neighbors to which `relocate_points` may move a point
REGROUP_INTERVAL = 40  # iterations between calls of `compute_group_order`
INITIAL_WIDTH = 1e-4  # standard deviation along the first principal component
MIN_EXAGGERATED_WIDTH = INITIAL_WIDTH / 100


def prepare_tsne(embeddings: np.ndarray) -> ProjectionFit:
    """Return the function that fits t-SNE to `embeddings`, whose rows have unit norm."""
    affinities = compute_affinities(embeddings, min(30.0, (len(embeddings) - 1) / 3))
    affinities32 = affinities.astype(f32)
    base_rate = len(embeddings) / 48

    def fit(initial_points: np.ndarray | None) -> np.ndarray:
        if initial_points is not None:
            points = relocate_points(initial_points, affinities)
            return _minimize_divergence(
                affinities32, points, iteration_count=120, learning_rate=max(base_rate, 4.0)
            )
        # Initialize with the first two principal components.
        centered = embeddings - embeddings.mean(axis=0, dtype=np.float64)
        points = centered @ np.linalg.eigh(centered.T @ centered)[1][:, [-1, -2]]
        points = np.ascontiguousarray(points * INITIAL_WIDTH / (points[:, 0].std() or 1))
        points = _minimize_divergence(
            affinities32,
            points,
            iteration_count=100,
            learning_rate=max(base_rate, 1.0),
            momentum=0.5,
            exaggeration=12.0,
            is_adaptive=True,
        )
        # Forces scale with 1 / len(embeddings), so with a minimum rate few points would overshoot.
        return _minimize_divergence(
            affinities32, points, iteration_count=500, learning_rate=6 * base_rate, is_adaptive=True
        )

    return fit


def relocate_points(points: np.ndarray, affinities: sp.csr_array) -> np.ndarray:
    """Return `points`, each moved onto one of its nearest neighbors if that lowers the divergence.

    Gradient descent cannot move a point through the clusters between it and those neighbors.
    """
    return _relocate_points(
        affinities.indptr, affinities.indices, affinities.data, points.astype(np.float64)
    )


@compile_kernel(nogil=True, fastmath=True, error_model="numpy")
def _relocate_points(
    indptr: np.ndarray, indices: np.ndarray, affinities: np.ndarray, points: np.ndarray
) -> np.ndarray:
    x, y = points[:, 0].astype(f32), points[:, 1].astype(f32)
    similarity_sums = np.empty(len(x))
    for i in range(len(x)):
        similarity_sum = f32(0)
        for j in range(len(x)):
            similarity_sum += f32(1) / (f32(1) + (x[j] - x[i]) ** 2 + (y[j] - y[i]) ** 2)
        similarity_sums[i] = similarity_sum
    normalizer = similarity_sums.sum() - len(x)
    # Points move sequentially. With simultaneous moves, two could swap indefinitely.
    for i in range(len(x)):
        neighbors = indices[indptr[i] : indptr[i + 1]]
        row_affinities = affinities[indptr[i] : indptr[i + 1]]
        neighbor_x, neighbor_y = x[neighbors], y[neighbors]
        weights = row_affinities.astype(f32)
        best_cost, best_candidate = np.inf, i
        for candidate in np.append(
            i, neighbors[np.argsort(-row_affinities)[:JUMP_CANDIDATE_COUNT]]
        ):
            self_similarity = 1 / (1 + (x[i] - x[candidate]) ** 2 + (y[i] - y[candidate]) ** 2)
            attraction_cost = f32(0)
            for k in range(len(neighbors)):
                dx, dy = neighbor_x[k] - x[candidate], neighbor_y[k] - y[candidate]
                attraction_cost += weights[k] * _approximate_log(f32(1) + dx * dx + dy * dy)
            cost = attraction_cost + (similarity_sums[candidate] - self_similarity) / normalizer
            if cost < best_cost:
                best_cost, best_candidate = cost, candidate
        if best_candidate != i:
            similarity_sums += _compute_similarities(x, y, best_candidate) - _compute_similarities(
                x, y, i
            )
            x[i], y[i] = x[best_candidate], y[best_candidate]
            points[i] = points[best_candidate]
            similarity_sums[i] = similarity_sums[best_candidate]
    return points


@njit(inline="always")
def _compute_similarities(x: np.ndarray, y: np.ndarray, i: int) -> np.ndarray:
    """Return the Student-t similarity 1 / (1 + distance²) of every point to point `i`."""
    return f32(1) / (f32(1) + (x - x[i]) ** 2 + (y - y[i]) ** 2)


@njit(inline="always")
def _approximate_log(value: np.float32) -> np.float32:
    """Return ln(value) to about 1e-6, in a form that compiles to SIMD instructions."""
    bits = f32(value).view(np.int32)
    mantissa = np.int32(bits & 0x7FFFFF | 0x3F800000).view(f32)  # from 1 to 2
    z = (mantissa - f32(1)) / (mantissa + f32(1))
    s = z * z
    series = f32(2) + s * (f32(2 / 3) + s * (f32(2 / 5) + s * (f32(2 / 7) + s * f32(2 / 9))))
    return f32(np.int32((bits >> 23) - 127)) * f32(np.log(2)) + z * series


def compute_affinities(embeddings: np.ndarray, perplexity: float) -> sp.csr_array:
    """Return the joint probabilities p_ij, for each row's 3 × `perplexity` nearest neighbors."""
    row_count = len(embeddings)
    neighbors, cosines = find_nearest_rows(embeddings, embeddings, int(3 * perplexity) + 2)
    # Drop each row's own index, which need not come first if the row has duplicates.
    is_other = neighbors != np.arange(row_count)[:, None]
    kept_columns = np.argsort(is_other, axis=1, kind="stable")[:, 1:]
    neighbors = np.take_along_axis(neighbors, kept_columns, axis=1)
    cosines = np.take_along_axis(cosines, kept_columns, axis=1)
    distances = (cosines[:, :1] - cosines).astype(np.float64)
    probabilities = _compute_conditional_probabilities(distances, perplexity)
    indptr = np.arange(row_count + 1) * neighbors.shape[1]
    conditional = sp.csr_array(
        (probabilities.ravel(), neighbors.ravel(), indptr), shape=(row_count, row_count)
    )
    return sp.csr_array(conditional + conditional.T) / (2 * row_count)


@compile_kernel(nogil=True, error_model="numpy")
def _compute_conditional_probabilities(distances: np.ndarray, perplexity: float) -> np.ndarray:
    """Return rows proportional to exp(−β · `distances`), each with the β for `perplexity`."""
    probabilities = np.empty(distances.shape)
    for i, row in enumerate(probabilities):
        low, high = -7.0, 14.0  # bisect on ln β
        for _ in range(20):
            middle = (low + high) / 2
            beta = np.exp(middle)
            total = 0.0
            weighted_distance = 0.0
            for k in range(len(row)):
                row[k] = np.exp(-beta * distances[i, k])
                total += row[k]
                weighted_distance += row[k] * distances[i, k]
            entropy = np.log(total) + beta * weighted_distance / total
            if entropy > np.log(perplexity):
                low = middle
            else:
                high = middle
        for k in range(len(row)):
            row[k] /= total
    return probabilities


def _minimize_divergence(
    affinities: sp.csr_array,
    points: np.ndarray,
    iteration_count: int,
    learning_rate: float,
    momentum: float = 0.8,
    exaggeration: float = 1.0,
    is_adaptive: bool = False,
) -> np.ndarray:
    """Return `points` after gradient descent. If `is_adaptive`, each coordinate has its own rate.

    Without three well-separated clusters, an `exaggeration` above 1 makes attraction exceed
    repulsion, and the layout contracts exponentially along one axis or both. Once its coordinates
    are equal in float32, no force separates them again. So such a descent stops when the layout is
    narrower than `MIN_EXAGGERATED_WIDTH`.
    """
    velocity = np.zeros(points.shape)
    gains = np.ones(points.shape)
    for iteration in range(iteration_count):
        if exaggeration > 1 and compute_widths(points)[-1] < MIN_EXAGGERATED_WIDTH:
            break
        if iteration % REGROUP_INTERVAL == 0:
            order = compute_group_order(points)
        forces = compute_forces(affinities, points, order, exaggeration)
        if is_adaptive:
            gains = np.where(forces * velocity > 0, gains + 0.2, np.maximum(gains * 0.8, 0.01))
        velocity = momentum * velocity + learning_rate * gains * forces
        points = points + velocity
    return points
