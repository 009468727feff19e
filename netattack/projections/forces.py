"""The gradient of t-SNE.

The repulsion of nearby points is exact, and a distant group acts as one point, as in Barnes–Hut.
The groups are large enough for SIMD instructions.
"""

import numpy as np
import scipy.sparse as sp
from numba import njit

from ..runtime.kernels import compile_kernel

GROUP_SIZE = 32  # points
# A group acts as one point if its radius is below `OPENING_ANGLE` times its distance. Distances are
# clamped to at least `LINEAR_FORCE_DISTANCE`, within which the force is nearly linear.
OPENING_ANGLE = 0.3
LINEAR_FORCE_DISTANCE = 0.3
VECTOR_WIDTH = 64  # a SIMD loop over a multiple of this needs no scalar remainder loop

u64, f32 = np.uint64, np.float32
kernel = compile_kernel(nogil=True, fastmath=True, error_model="numpy")


def compute_group_order(points: np.ndarray) -> np.ndarray:
    """Return an order in which every `GROUP_SIZE` consecutive points are a leaf of a k-d tree."""

    def order_subtree(indices: np.ndarray) -> np.ndarray:
        if len(indices) <= GROUP_SIZE:
            return indices
        subtree_points = points[indices]
        widest_axis = np.ptp(subtree_points, axis=0).argmax()
        # Half of the points, rounded up to whole groups.
        left_count = -(-len(indices) // (2 * GROUP_SIZE)) * GROUP_SIZE
        indices = indices[subtree_points[:, widest_axis].argpartition(left_count)]
        left, right = indices[:left_count], indices[left_count:]
        return np.concatenate([order_subtree(left), order_subtree(right)])

    return order_subtree(np.arange(len(points)))


def compute_forces(
    affinities: sp.csr_array, points: np.ndarray, order: np.ndarray, exaggeration: float
) -> np.ndarray:
    """Return the negative gradient of the Kullback–Leibler divergence at `points`.

    `order` is from `compute_group_order`, for these points or those of an earlier iteration.
    """
    points32 = points.astype(f32, order="C")
    packed_points = points32.view(u64).ravel()
    attraction = _compute_attraction(
        affinities.indptr, affinities.indices, affinities.data, packed_points
    )
    return 4 * (exaggeration * attraction - _compute_repulsion(points32, order))


@njit(inline="always")
def _unpack_point(packed_point: np.uint64) -> tuple[np.float32, np.float32]:
    return np.uint32(packed_point).view(f32), np.uint32(packed_point >> u64(32)).view(f32)


@kernel
def _compute_attraction(
    indptr: np.ndarray, indices: np.ndarray, affinities: np.ndarray, packed_points: np.ndarray
) -> np.ndarray:
    """Return Σ_j p_ij (y_j − y_i) / (1 + |y_j − y_i|²) for each point y_i.

    Each of `packed_points` holds both float32 coordinates, so that one load fetches them.
    """
    forces = np.empty((len(packed_points), 2))
    for i in range(len(packed_points)):
        x, y = _unpack_point(packed_points[i])
        force_x, force_y = f32(0), f32(0)
        for entry in range(u64(indptr[i]), u64(indptr[i + 1])):
            other_x, other_y = _unpack_point(packed_points[u64(indices[entry])])
            dx, dy = other_x - x, other_y - y
            weight = affinities[entry] / (f32(1) + dx * dx + dy * dy)
            force_x, force_y = force_x + weight * dx, force_y + weight * dy
        forces[i, 0], forces[i, 1] = force_x, force_y
    return forces


@kernel
def _compute_repulsion(points: np.ndarray, order: np.ndarray) -> np.ndarray:
    """Return Σ_j q_ij (y_j − y_i) / (1 + |y_j − y_i|²) for each point y_i, approximately."""
    point_count = len(order)
    group_count = -(-len(order) // GROUP_SIZE)
    x, y = np.empty(point_count, f32), np.empty(point_count, f32)
    for i in range(point_count):
        x[i], y[i] = points[order[i], 0], points[order[i], 1]

    # The sources that repel one group: the centroids of all groups, then the points of the groups
    # that are too near to be approximated. The centroids of those groups get mass 0.
    capacity = group_count + point_count + VECTOR_WIDTH
    source_x, source_y = np.zeros(capacity, f32), np.zeros(capacity, f32)
    mass = np.zeros(capacity, f32)
    radii = np.empty(group_count, f32)
    sizes = np.empty(group_count, f32)
    for g in range(group_count):
        start, stop = u64(g * GROUP_SIZE), u64(min(point_count, (g + 1) * GROUP_SIZE))
        sizes[g] = stop - start
        sum_x, sum_y = f32(0), f32(0)
        squared_radius = f32(0)
        for i in range(start, stop):
            sum_x, sum_y = sum_x + x[i], sum_y + y[i]
        source_x[g], source_y[g] = sum_x / sizes[g], sum_y / sizes[g]
        for i in range(start, stop):
            squared_radius = max(
                squared_radius, (x[i] - source_x[g]) ** 2 + (y[i] - source_y[g]) ** 2
            )
        radii[g] = np.sqrt(squared_radius)

    forces = np.empty(points.shape)
    normalizer = -1.0 * point_count  # cancels each point's similarity of 1 to itself
    for g in range(group_count):
        for h in range(group_count):
            distance = np.sqrt((source_x[h] - source_x[g]) ** 2 + (source_y[h] - source_y[g]) ** 2)
            max_radius = f32(OPENING_ANGLE) * max(distance - radii[g], f32(LINEAR_FORCE_DISTANCE))
            mass[h] = sizes[h] * f32(radii[h] < max_radius)
        mass[g] = 0
        source_count = u64(group_count)
        for h in range(group_count):
            if not mass[h]:
                start = u64(h * GROUP_SIZE)
                for k in range(u64(sizes[h])):
                    source_x[source_count + k] = x[start + k]
                    source_y[source_count + k] = y[start + k]
                    mass[source_count + k] = 1
                source_count += u64(sizes[h])
        while source_count % u64(VECTOR_WIDTH):
            mass[source_count] = 0
            source_count += u64(1)
        for i in range(g * GROUP_SIZE, min(point_count, (g + 1) * GROUP_SIZE)):
            similarity_sum = force_x = force_y = f32(0)
            for j in range(source_count):
                dx, dy = source_x[j] - x[i], source_y[j] - y[i]
                similarity = f32(1) / (f32(1) + dx * dx + dy * dy)
                weight = mass[j] * similarity
                similarity_sum += weight
                force_x += weight * similarity * dx
                force_y += weight * similarity * dy
            normalizer += float(similarity_sum)
            forces[order[i], 0], forces[order[i], 1] = force_x, force_y
    return forces / normalizer
