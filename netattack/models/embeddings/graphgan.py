"""GraphGAN (Wang et al. 2018), with the generator and discriminator initialized from DeepWalk.

The generator samples a node for a root by graph softmax: it walks down the root's breadth-first
tree, chooses among a node's parent and children by softmax, and stops when it chooses the parent.
The discriminator learns to distinguish the root's neighbors from those samples. As in the authors'
code, the generator then raises the scores of the nodes that are close on its paths, weighted by the
discriminator's reward for each pair.
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
import scipy.sparse as sp
from numba import njit

from ...core.network import Network
from ...runtime.kernels import compile_kernel
from ...runtime.progress import make_progress_callback
from . import Preset
from .deepwalk import train_deepwalk

SAMPLES_PER_ROOT = 20  # in each epoch
ADAM_STEP_COUNT = 20  # in each epoch, for the generator and for the discriminator
LEARNING_RATE = 0.01  # the authors' 0.001 is for batches of 64 pairs; a step here sees all of them
MAX_SCORE = 10.0  # scores are clipped to ±MAX_SCORE in a reward
ROOTS_PER_BATCH = 256  # between two reports of progress
SAMPLING_TIME_FRACTION = 0.8  # of an epoch on a large network, for the progress reports

u64 = np.uint64
compile_fastmath_kernel = compile_kernel(nogil=True, fastmath=True, error_model="numpy")


class TreeVisits(NamedTuple):
    """An entry for each node below a root that some of the root's walks reached."""

    root: np.ndarray
    node: np.ndarray
    parent: np.ndarray
    grandparent: np.ndarray
    visit_count: np.ndarray  # the number of walks that reached the node
    sample_count: np.ndarray  # the number of them that ended there


class AdamEmbedding:
    """The generator's or the discriminator's vectors, with Adam's state."""

    def __init__(self, initial_vectors: np.ndarray) -> None:
        self.vectors = initial_vectors.copy()
        self.first_moment = np.zeros_like(initial_vectors)
        self.second_moment = np.zeros_like(initial_vectors)
        self.step_count = 0

    def score_pairs(self, pairs: sp.csr_array) -> np.ndarray:
        """Return v_i·v_j for each stored entry (i, j) of `pairs`."""
        return _compute_pair_scores(self.vectors, pairs.indptr, pairs.indices)

    def train_on_pairs(self, pairs: sp.csr_array) -> None:
        """Increase Σ |w| ln σ(sign(w) v_i·v_j) over the entries w at (i, j) of `pairs`."""
        pairs = sp.triu(pairs + pairs.T, format="csr")
        for _ in range(ADAM_STEP_COUNT):
            self.step_count += 1
            gradient = _compute_gradient(self.vectors, pairs.indptr, pairs.indices, pairs.data)
            _apply_adam_step(
                self.vectors, gradient, self.first_moment, self.second_moment, self.step_count
            )


def train_graphgan(network: Network, preset: Preset, dim: int, seed: int) -> np.ndarray:
    """Return the generator's vectors."""
    initial_vectors = train_deepwalk(network, preset, dim, seed)
    epoch_count = preset.walks_per_node // 2
    generator, _ = train_adversarially(network, initial_vectors, epoch_count, seed)
    return generator.vectors


def train_adversarially(
    network: Network, initial_vectors: np.ndarray, epoch_count: int, seed: int
) -> tuple[AdamEmbedding, AdamEmbedding]:
    """Return the generator and the discriminator, both trained from `initial_vectors`."""
    generator = AdamEmbedding(initial_vectors)
    discriminator = AdamEmbedding(initial_vectors)
    rng = np.random.default_rng([seed, 3])
    report_progress = make_progress_callback("training GraphGAN")
    for epoch in range(epoch_count):
        report_sampling = partial(_report_sampling_progress, report_progress, epoch, epoch_count)
        visits = sample_tree_visits(network, generator, SAMPLES_PER_ROOT, rng, report_sampling)
        discriminator.train_on_pairs(network.adjacency - build_negative_samples(network, visits))
        pairs = count_path_pairs(network, visits)
        scores = discriminator.score_pairs(pairs).clip(-MAX_SCORE, MAX_SCORE)
        pairs.data *= np.logaddexp(0, scores)  # the reward, −ln(1 − D)
        generator.train_on_pairs(pairs)
        report_progress((epoch + 1) / epoch_count)
    return generator, discriminator


def _report_sampling_progress(
    report_progress: Callable[[float], None], epoch: int, epoch_count: int, sampled_fraction: float
) -> None:
    report_progress((epoch + SAMPLING_TIME_FRACTION * sampled_fraction) / epoch_count)


def sample_tree_visits(
    network: Network,
    generator: AdamEmbedding,
    samples_per_root: int,
    rng: np.random.Generator,
    report_progress: Callable[[float], None] = lambda fraction: None,
) -> TreeVisits:
    """Sample the graph softmax of `generator`, with every linked node as a root."""
    adjacency = network.adjacency
    roots = np.flatnonzero(network.degrees)
    scores = generator.score_pairs(adjacency)
    batches = []
    for start in range(0, len(roots), ROOTS_PER_BATCH):
        batch_roots = roots[start : start + ROOTS_PER_BATCH]
        batches.append(
            _sample_tree_walks(
                adjacency.indptr, adjacency.indices, scores, batch_roots, samples_per_root, rng
            )
        )
        report_progress(min(1, (start + ROOTS_PER_BATCH) / len(roots)))
    return TreeVisits(*np.vstack(batches).T)


def build_negative_samples(network: Network, visits: TreeVisits) -> sp.csr_array:
    """Return a matrix with a row for each root, of its samples that are not its neighbors.

    A row that has any is scaled to sum to the root's degree, as its positive samples do.
    """
    sample_counts = visits.sample_count * (visits.parent != visits.root)
    totals = np.bincount(visits.root, sample_counts, network.n_nodes)
    weights = sample_counts * (network.degrees / np.maximum(totals, 1))[visits.root]
    return _build_pair_matrix(network, visits.root, visits.node, weights)


def count_path_pairs(network: Network, visits: TreeVisits) -> sp.csr_array:
    """Return how often each pair was one or two steps apart on a path from a root to a sample."""
    two_step_counts = visits.visit_count * (visits.parent != visits.root)
    one_step = _build_pair_matrix(network, visits.parent, visits.node, visits.visit_count)
    return one_step + _build_pair_matrix(network, visits.grandparent, visits.node, two_step_counts)


def _build_pair_matrix(
    network: Network, rows: np.ndarray, columns: np.ndarray, weights: np.ndarray
) -> sp.csr_array:
    return sp.csr_array((weights, (rows, columns)), shape=network.adjacency.shape, dtype=np.float32)


@compile_fastmath_kernel
def _sample_tree_walks(
    indptr: np.ndarray,
    indices: np.ndarray,
    scores: np.ndarray,
    roots: np.ndarray,
    samples_per_root: int,
    rng: np.random.Generator,
) -> np.ndarray:
    """Return the entries of `TreeVisits` for `roots`, as rows. `scores` has one for each edge.

    All walks of a root descend together, and its breadth-first search stops when the last ends.
    """
    node_count = len(indptr) - 1
    visits = []
    parents = np.full(node_count, -1, np.int32)
    queue = np.empty(node_count, np.int32)
    walk_counts = np.zeros(node_count, np.int64)  # of the walks that are at each node
    tree_edges = np.empty(node_count, np.int64)  # from the current node to its parent and children
    for root in roots:
        parents[root] = root
        queue[0] = root
        walk_counts[root] = samples_per_root
        head, tail = 0, 1
        active_count = samples_per_root
        while active_count:
            node = queue[head]
            edge_count = 0
            head += 1
            if not walk_counts[node]:  # true for nearly every node, so this loop is specialized
                for edge in range(u64(indptr[node]), u64(indptr[node + 1])):
                    if parents[u64(indices[edge])] < 0:
                        parents[u64(indices[edge])], queue[tail] = node, indices[edge]
                        tail += 1
                continue
            for edge in range(indptr[node], indptr[node + 1]):
                neighbor = indices[edge]
                if parents[neighbor] < 0:
                    parents[neighbor] = node
                    queue[tail] = neighbor
                    tail += 1
                elif neighbor != parents[node]:
                    continue
                tree_edges[edge_count] = edge
                edge_count += 1
            logits = scores[tree_edges[:edge_count]]
            sample_count = 0
            cumulative_weights = np.cumsum(np.exp(logits - np.float64(logits.max())))
            for _ in range(walk_counts[node]):
                choice = np.searchsorted(cumulative_weights, rng.random() * cumulative_weights[-1])
                neighbor = indices[tree_edges[choice]]
                if neighbor == parents[node]:
                    sample_count += 1
                else:
                    walk_counts[neighbor] += 1
            if node != root:
                parent = parents[node]
                visit_count = walk_counts[node]
                visits.extend([root, node, parent, parents[parent], visit_count, sample_count])
            active_count -= sample_count
            walk_counts[node] = 0
        parents[queue[:tail]] = -1
    return np.array(visits).reshape(-1, 6)


@njit(inline="always")
def _dot(a: np.ndarray, b: np.ndarray) -> float:
    total = np.float32(0)
    for k in range(len(a)):
        total += a[k] * b[k]
    return total


@compile_fastmath_kernel
def _compute_pair_scores(
    vectors: np.ndarray, indptr: np.ndarray, indices: np.ndarray
) -> np.ndarray:
    scores = np.empty(len(indices), np.float32)
    for i in range(len(vectors)):
        for entry in range(indptr[i], indptr[i + 1]):
            scores[entry] = _dot(vectors[i], vectors[indices[entry]])
    return scores


@compile_fastmath_kernel
def _compute_gradient(
    vectors: np.ndarray, indptr: np.ndarray, indices: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    """Return the gradient of the objective of `AdamEmbedding.train_on_pairs`."""
    gradient = np.zeros_like(vectors)
    scores = _compute_pair_scores(vectors, indptr, indices)
    for i in range(len(vectors)):
        for entry in range(indptr[i], indptr[i + 1]):
            j = indices[entry]
            margin = np.sign(weights[entry]) * scores[entry]
            coefficient = np.float32(weights[entry] / (1 + np.exp(min(margin, 30.0))))
            for k in range(vectors.shape[1]):
                gradient[i, k] += coefficient * vectors[j, k]
            for k in range(vectors.shape[1]):
                gradient[j, k] += coefficient * vectors[i, k]
    return gradient


@compile_fastmath_kernel
def _apply_adam_step(
    vectors: np.ndarray,
    gradient: np.ndarray,
    first_moment: np.ndarray,
    second_moment: np.ndarray,
    step: int,
) -> None:
    """Update `vectors` and both moments in place, by gradient ascent. `step` starts at 1."""
    f32 = np.float32
    step_size = f32(LEARNING_RATE / (1 - 0.9**step))
    bias_correction = f32(1 / (1 - 0.999**step))
    for i in range(len(vectors)):
        for k in range(vectors.shape[1]):
            first_moment[i, k] += f32(0.1) * (gradient[i, k] - first_moment[i, k])
            second_moment[i, k] += f32(0.001) * (gradient[i, k] ** 2 - second_moment[i, k])
            vectors[i, k] += (
                step_size
                * first_moment[i, k]
                / (np.sqrt(second_moment[i, k] * bias_correction) + f32(1e-8))
            )
