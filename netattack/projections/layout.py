"""2D layouts of a network or of a subgraph, by stress minimization."""

from typing import NamedTuple

import numpy as np
import scipy.sparse as sp
from scipy.sparse.csgraph import shortest_path

from ..core.flip import extract_flips
from ..core.network import Network
from ..core.perturbation import Perturbation
from ..runtime.kernels import compile_kernel

MAX_LAYOUT_NODES = 500  # in an overview
MAX_NEIGHBORHOOD_NODES = 70  # in a layout around selected nodes
MAX_FULL_LAYOUT_NODES = 200  # up to this size, the layout of an attack shows the whole network
ITERATION_COUNT = 40


class Layout2D(NamedTuple):
    """The coordinates of some nodes: row k of `points` belongs to `nodes[k]`."""

    nodes: np.ndarray  # sorted; a projection omits isolated nodes
    points: np.ndarray

    def get_point(self, node: int) -> np.ndarray | None:
        """Return the coordinates of `node`, or None if it is not in the layout."""
        indices = np.flatnonzero(self.nodes == node)
        return self.points[indices[0]] if len(indices) else None


def compute_neighborhood_layout(
    network: Network, center_nodes: tuple[int, ...], limit: int = MAX_NEIGHBORHOOD_NODES
) -> Layout2D:
    """Return the layout of `select_nearby_nodes` for `center_nodes` and `limit`."""
    nodes = select_nearby_nodes(network, np.array(center_nodes), limit)
    return compute_subgraph_layout(network, nodes)


def compute_overview_layout(network: Network) -> Layout2D:
    """Return the layout of a small network, or of the nodes near a large one's largest hub."""
    return compute_neighborhood_layout(network, (int(network.degrees.argmax()),), MAX_LAYOUT_NODES)


def compute_attack_layout(
    network: Network, target: int, perturbations: tuple[Perturbation, ...]
) -> Layout2D:
    """Return the layout of a small network, or else of the nodes near the attack.

    Those are `target`, the nodes of `perturbations`, and the nodes nearest to them.
    """
    if network.n_nodes <= MAX_FULL_LAYOUT_NODES:
        return compute_overview_layout(network)
    perturbed_nodes = [node for perturbation in perturbations for node in perturbation.nodes]
    center_nodes = np.unique([target, *perturbed_nodes])
    with_additions = network.apply_flips(
        flip for flip in extract_flips(perturbations) if flip.added
    )
    near_target = select_nearby_nodes(network, np.array([target]), MAX_NEIGHBORHOOD_NODES // 2)
    near_centers = select_nearby_nodes(with_additions, center_nodes, MAX_NEIGHBORHOOD_NODES)
    nodes = np.union1d(near_target, near_centers)
    return compute_subgraph_layout(with_additions, nodes, stretched_node=target)


def compute_subgraph_layout(
    network: Network, nodes: np.ndarray, stretched_node: int | None = None
) -> Layout2D:
    """Return the layout of the subgraph induced by `nodes`.

    The links of `stretched_node` get twice the length, so that they can be distinguished.
    """
    stretch = sp.diags_array(np.where(nodes == stretched_node, 2.0, 1.0))
    link_lengths = stretch @ network.adjacency[nodes][:, nodes] @ stretch
    return Layout2D(nodes, compute_stress_layout(link_lengths))


def select_nearby_nodes(
    network: Network, center_nodes: np.ndarray, limit: int = MAX_LAYOUT_NODES
) -> np.ndarray:
    """Return `center_nodes` and the nodes nearest to them, up to `limit` in all, sorted.

    Every center node is included, even beyond `limit`. So is every node of a network that has at
    most `limit`.
    """
    if network.n_nodes <= limit:
        return np.arange(network.n_nodes)
    is_center = np.zeros(network.n_nodes, dtype=bool)
    is_center[center_nodes] = True
    # A lazy random walk ranks the neighbors of the center nodes above those of a nearby hub.
    proximity = is_center.astype(np.float64)
    for _ in range(3):
        proximity += 0.5 * (network.adjacency @ (proximity / np.maximum(network.degrees, 1)))
    proximity[is_center] = np.inf
    nearest_nodes = np.argsort(-proximity, kind="stable")[: max(limit, is_center.sum())]
    return np.sort(nearest_nodes[proximity[nearest_nodes] > 0])


def compute_stress_layout(adjacency: sp.csr_array) -> np.ndarray:
    """Return points whose distances approximate path lengths (Zheng, Pawar and Goodman 2018).

    The entries of `adjacency` are link lengths. Time and memory are quadratic in the nodes, so
    restrict a large network with `select_nearby_nodes` first.
    """
    distances = shortest_path(sp.csr_array(adjacency, dtype=float, copy=True))
    is_disconnected = np.isinf(distances)
    distances[is_disconnected] = distances[~is_disconnected].max() * 0.7 + 1
    rng = np.random.default_rng(0)
    pairs = rng.permutation(np.column_stack(np.triu_indices(len(distances), k=1)))
    points = rng.random((len(distances), 2))
    learning_rates = np.geomspace(distances.max() ** 2 + 1, 0.05, ITERATION_COUNT)
    _minimize_stress(points, distances, pairs, learning_rates)
    return align_principal_axes(points)


def align_principal_axes(points: np.ndarray) -> np.ndarray:
    """Return `points` centered and rotated so that their major principal axis is horizontal."""
    points = points - points.mean(axis=0)
    _, axes = np.linalg.eigh(points.T @ points)
    points = points @ axes[:, ::-1]
    # Positive skewness on each axis tends to give a layout and a projection the same orientation.
    return np.where(np.sum(points**3, axis=0) < 0, -points, points)


def compute_widths(points: np.ndarray) -> np.ndarray:
    """Return the standard deviations of `points` along their major and minor principal axes."""
    return np.linalg.svdvals(points - points.mean(axis=0)) / np.sqrt(len(points))


@compile_kernel(nogil=True)
def _minimize_stress(
    points: np.ndarray, distances: np.ndarray, pairs: np.ndarray, learning_rates: np.ndarray
) -> None:
    """Update `points` in place by SGD, with one pass over `pairs` for each learning rate."""
    for learning_rate in learning_rates:
        for k in range(len(pairs)):
            i, j = pairs[k, 0], pairs[k, 1]
            dx, dy = points[i, 0] - points[j, 0], points[i, 1] - points[j, 1]
            length = np.sqrt(dx * dx + dy * dy) + 1e-9
            step_size = min(learning_rate / distances[i, j] ** 2, 1.0)
            correction = step_size * (length - distances[i, j]) / (2 * length)
            points[i, 0] -= correction * dx
            points[i, 1] -= correction * dy
            points[j, 0] += correction * dx
            points[j, 1] += correction * dy
