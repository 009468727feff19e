"""The t-SNE and UMAP projections of the steps of an attack.

Each is a function of the embeddings and the previous layout. None reads a class.
"""

import threading
import warnings
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from ..models.embeddings.vectors import find_nearest_rows, normalize_rows
from ..runtime.kernels import use_recovering_cache
from ..runtime.precompile import wait_for_compilation
from ..runtime.threads import limit_blas_threads
from .layout import Layout2D, align_principal_axes, compute_widths
from .tsne import ProjectionFit, compute_affinities, prepare_tsne, relocate_points

MAX_PROJECTED_NODES = 4000  # of a larger network, a sample of this size is projected
MIN_FITTED_NODES = 5
CONVERGENCE_TOLERANCE = 0.003  # relative to the diagonal of the bounding box
DEGENERATE_RATIO = 1e-3  # of a layout's minor width to its major width
STEP_REFIT_BUDGET = 400  # nodes × refits for one step; a larger layout is refitted once

_umap_lock = threading.Lock()  # its parallel kernels abort if two threads enter them


def prepare_umap(embeddings: np.ndarray) -> ProjectionFit:
    """Return the function that fits UMAP to `embeddings`, whose rows have unit norm."""
    # Exact neighbors from a matrix product are faster than UMAP's search, and need no compilation.
    neighbors, cosines = find_nearest_rows(embeddings, embeddings, min(15, len(embeddings) - 1))
    distances = np.sqrt(2 * (cosines[:, :1] - cosines))
    affinities = compute_affinities(embeddings, neighbors.shape[1] / 3)

    def fit(initial_points: np.ndarray | None) -> np.ndarray:
        refit_options = {} if initial_points is None else {"n_epochs": 100, "learning_rate": 0.02}
        with _umap_lock:
            wait_for_compilation("umap")
            with use_recovering_cache():
                from umap import UMAP

            warnings.filterwarnings("ignore", "precomputed_knn.2. ", module="umap")
            return UMAP(
                n_neighbors=neighbors.shape[1],
                precomputed_knn=(neighbors.copy(), distances.copy()),
                init="pca"
                if initial_points is None
                else relocate_points(initial_points, affinities),
                min_dist=0.6,
                random_state=0,
                n_jobs=1,
                compatibility_layout=False,
                **refit_options,
            ).fit_transform(embeddings)

    return fit


class Projection(NamedTuple):
    title: str
    prepare: Callable[[np.ndarray], ProjectionFit]  # takes embeddings of unit norm
    max_refits: int  # of one layout; UMAP's refits are stochastic, so they never converge


PROJECTIONS = {
    "tsne": Projection("t-SNE", prepare_tsne, 20),
    "umap": Projection("UMAP", prepare_umap, 1),
}


def sample_projected_nodes(node_count: int) -> np.ndarray:
    """Return a fixed, sorted sample of at most `MAX_PROJECTED_NODES` node indices."""
    return np.sort(np.random.default_rng(0).permutation(node_count)[:MAX_PROJECTED_NODES])


def compute_initial_projection(embeddings: np.ndarray, projection: str) -> Layout2D:
    """Return the layout of `embeddings` by the method `projection`, fitted from scratch."""
    nodes = _filter_embedded_nodes(sample_projected_nodes(len(embeddings)), embeddings)
    unit_embeddings = normalize_rows(embeddings[nodes])
    if len(nodes) < MIN_FITTED_NODES or (unit_embeddings == unit_embeddings[0]).all():
        return Layout2D(nodes, unit_embeddings[:, :2])
    with limit_blas_threads():
        fit = PROJECTIONS[projection].prepare(unit_embeddings)
        # Without convergence here, the remaining movement would appear to be caused by the first
        # flip.
        max_refits = min(PROJECTIONS[projection].max_refits, 6 * MAX_PROJECTED_NODES // len(nodes))
        points = _refit_until_converged(fit, fit(None), max_refits)
    return Layout2D(nodes, align_principal_axes(points))


def compute_next_projection(
    previous: Layout2D,
    embeddings: np.ndarray,
    projection: str,
    required_nodes: Sequence[int],
) -> Layout2D:
    """Return the layout of `embeddings`, refitted from `previous` and aligned with it.

    If the network is sampled, the sample includes `required_nodes`.
    """
    nodes = np.union1d(sample_projected_nodes(len(embeddings)), required_nodes).astype(int)
    nodes = _filter_embedded_nodes(nodes, embeddings)
    is_old = np.isin(nodes, previous.nodes)
    if is_old.sum() < MIN_FITTED_NODES or _is_degenerate(previous.points):
        return compute_initial_projection(embeddings, projection)
    unit_embeddings = normalize_rows(embeddings[nodes])
    initial_points = np.empty((len(nodes), 2))
    initial_points[is_old] = previous.points[previous.nodes.searchsorted(nodes[is_old])]
    with limit_blas_threads():
        # A new node starts at the point of the old node with the most similar embedding.
        nearest_indices, _ = find_nearest_rows(unit_embeddings[~is_old], unit_embeddings[is_old], 1)
        initial_points[~is_old] = initial_points[is_old][nearest_indices[:, 0]]
        fit = PROJECTIONS[projection].prepare(unit_embeddings)
        # One flip changes a small network's embeddings by more than one refit can follow.
        max_refits = min(PROJECTIONS[projection].max_refits, STEP_REFIT_BUDGET // len(nodes))
        points = _refit_until_converged(fit, initial_points, max(max_refits, 1))
    return Layout2D(nodes, align_points(points, initial_points, anchors=is_old))


def _is_degenerate(points: np.ndarray) -> bool:
    """Whether `points` lie on one line or at one point, as for one or two distinct vectors.

    No force acts across that line, so a refit from `points` would never leave it.
    """
    major_width, minor_width = compute_widths(points)
    return minor_width < DEGENERATE_RATIO * max(major_width, 1)


def _refit_until_converged(fit: ProjectionFit, points: np.ndarray, max_refits: int) -> np.ndarray:
    """Apply `fit` up to `max_refits` times, until no point moves by `CONVERGENCE_TOLERANCE`."""
    for _ in range(max_refits):
        previous_points = points
        points = align_points(fit(previous_points), previous_points)
        displacements = np.linalg.norm(points - previous_points, axis=1)
        if displacements.max() <= CONVERGENCE_TOLERANCE * np.linalg.norm(np.ptp(points, axis=0)):
            break
    return points


def _filter_embedded_nodes(nodes: np.ndarray, embeddings: np.ndarray) -> np.ndarray:
    """Return those of `nodes` with a non-zero embedding, which excludes isolated nodes."""
    return nodes[embeddings[nodes].any(axis=1)]


def align_points(
    points: np.ndarray, reference: np.ndarray, anchors: np.ndarray | slice = slice(None)
) -> np.ndarray:
    """Rotate, scale and translate `points` to match `reference` in the rows `anchors` (Procrustes).

    Those rows get the root-mean-square radius that they have in `reference`. The least-squares
    scale is always smaller, so it would shrink a sequence of layouts towards one point.
    """
    centered = points - points[anchors].mean(axis=0)
    reference_center = reference[anchors].mean(axis=0)
    centered_reference = reference[anchors] - reference_center
    u, singular_values, vt = np.linalg.svd(centered[anchors].T @ centered_reference)
    if not singular_values.sum():
        return points
    scale = np.linalg.norm(centered_reference) / np.linalg.norm(centered[anchors])
    return centered @ u @ vt * scale + reference_center
