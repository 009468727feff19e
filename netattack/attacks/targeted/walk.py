"""An attack on random-walk embeddings.

Skip-gram fits a node's embedding to the logarithms of its co-occurrence counts with the other nodes
in random walks (Qiu et al. 2018). A sum of those logarithms, with a weight for each node and class,
is the surrogate classifier. The attack builds sequences of flips towards each other class, and
follows the sequence that fools the surrogate with the fewest flips.
"""

from collections.abc import Iterator
from itertools import chain, islice

import numpy as np

from ...core.network import Flip, Network
from ..kernels.random_walk_matrix import (
    compute_first_row_after_flips,
    compute_rows_after_flip,
    compute_walk_rows,
    multiply_by_walk_matrix,
)
from ..state import AttackState

# About how many pairs skip-gram samples for a node. Rarer co-occurrences have little effect.
PAIRS_PER_NODE = np.float32(1333)
PROBABILITY_EXPONENT = 3  # sharpens the GCN's output, since the victim trains on hard labels
RIDGE_PENALTY = 1000  # prevents inflated weights for a class with few nodes

# These limit the running time.
FIT_SAMPLE_SIZE = 128  # nodes on which the class weights are fitted; half as many fit worse
CANDIDATE_COUNT = 48  # partners of each kind; a third as many miss good ones
OTHER_CLASS_COUNT = 6  # the class that needs the fewest flips is often not among the nearest three
MAX_SEQUENCE_LENGTH = 20  # the default budget
EXACT_NODE_COUNT = 4096  # all other nodes are visited so rarely that ln(1 + x) ≈ x

# Lazy sequences of flips, each with the class towards which it moves the target.
FlipSequences = Iterator[tuple[int, Iterator[Flip]]]


def generate_flips(state: AttackState) -> Iterator[Flip]:
    """Yield flips of the target's links towards one other class. No flip isolates a node.

    The score of a flip is the margin of the surrogate classifier after it.
    """
    probabilities = _estimate_class_probabilities(state)
    class_weights = _fit_class_weights(state.network, probabilities)
    other_classes = [k for k in range(probabilities.shape[1]) if k != state.label]
    sequences = _generate_flip_sequences(state, probabilities, class_weights, other_classes)
    other_class, sequence = _select_shortest_sequence(sequences)
    while first_flip := next(sequence, None):
        yield first_flip
        yield from sequence
        sequences = _generate_flip_sequences(state, probabilities, class_weights, [other_class])
        _, sequence = _select_shortest_sequence(sequences)


def _estimate_class_probabilities(state: AttackState) -> np.ndarray:
    """Return a row for each node: its label if the attacker knows it, else the GCN's prediction.

    The rows of the target, and of isolated nodes without a known label, are zero.
    """
    model = state.surrogate
    network = state.clean
    known_nodes = np.concatenate([model.train_nodes, model.validation_nodes])
    probabilities = model.predict_proba(network) ** PROBABILITY_EXPONENT
    probabilities /= probabilities.sum(axis=1, keepdims=True)
    probabilities[network.degrees == 0] = 0
    known_labels = network.require_labels()[known_nodes]
    probabilities[known_nodes] = np.eye(probabilities.shape[1])[known_labels]
    probabilities[state.target] = 0
    return probabilities.astype(np.float32)


def _fit_class_weights(network: Network, probabilities: np.ndarray) -> np.ndarray:
    """Return the surrogate's weight for each node and class, a linear map of `probabilities`.

    Ridge regression fits the map so that the surrogate reproduces the classes of a sample of nodes.
    Without it, a large sparse class would outweigh a small dense one.
    """
    eligible_nodes = np.flatnonzero(probabilities.any(axis=1) & (network.degrees > 0))
    nodes = np.random.default_rng(0).permutation(eligible_nodes)[:FIT_SAMPLE_SIZE]
    if not len(nodes):
        return probabilities
    class_scores = []
    for chunk in np.array_split(nodes, 4):  # in chunks, to limit the memory
        rows = compute_walk_rows(network, chunk)
        rows[np.arange(len(chunk)), chunk] = 0
        class_scores.append(_compute_log_cooccurrences(rows) @ probabilities)
    expected = probabilities[nodes]
    penalty = RIDGE_PENALTY * len(nodes) / network.n_nodes * np.eye(expected.shape[1])
    system = expected.T @ np.vstack(class_scores) + penalty
    coefficients = np.linalg.lstsq(system, expected.T @ (expected - expected.mean(axis=0)))[0]
    return probabilities @ coefficients.astype(np.float32)


def _compute_log_cooccurrences(visits: np.ndarray) -> np.ndarray:
    return np.log1p(PAIRS_PER_NODE * np.maximum(visits, 0))


def _generate_flip_sequences(
    state: AttackState,
    probabilities: np.ndarray,
    class_weights: np.ndarray,
    other_classes: list[int],
) -> FlipSequences:
    """Yield up to two sequences for each of the `other_classes` nearest to the target.

    The first links the target to nodes near that class, and removes links to its own. The second
    links it to isolated nodes of that class. Walks return from those to the target, so it works
    even if the target has many links. A mix of the two needs more flips than either.
    """
    network = state.network
    degrees = network.degrees
    # The expected visits of a walk from each node to each class.
    class_visits = multiply_by_walk_matrix(
        network, probabilities * degrees[:, None].astype(np.float32)
    )
    is_flippable = state.get_flippable_mask(state.target)
    neighbors = network.get_neighbors(state.target)
    removable_neighbors = neighbors[is_flippable[neighbors] & (degrees[neighbors] > 1)]
    is_addable = is_flippable.copy()
    is_addable[neighbors] = False
    non_neighbors = np.flatnonzero(is_addable & (degrees > 0))
    # A node with many paths of length 2 leads walks to more distinct nodes.
    log_path_counts = np.log1p(network.adjacency @ degrees)

    nearest_classes = sorted(other_classes, key=lambda k: -class_visits[state.target, k])
    for other_class in nearest_classes[:OTHER_CLASS_COUNT]:
        visit_differences = class_visits[:, other_class] - class_visits[:, state.label]
        margin_weights = class_weights[:, state.label] - class_weights[:, other_class]
        addition_partners = _select_candidates(non_neighbors, visit_differences * log_path_counts)
        removal_partners = _select_candidates(removable_neighbors, -visit_differences)
        partners = np.append(addition_partners, removal_partners)
        yield other_class, _generate_flip_sequence(state, partners, margin_weights)

        is_in_class = probabilities[:, other_class] == 1
        isolated_nodes = np.flatnonzero(is_addable & (degrees == 0) & is_in_class)[:CANDIDATE_COUNT]
        if len(isolated_nodes):
            yield other_class, _generate_flip_sequence(state, isolated_nodes, margin_weights)


def _select_candidates(nodes: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """Return the `CANDIDATE_COUNT` of `nodes` with the highest `scores`."""
    return nodes[np.argsort(-scores[nodes], kind="stable")[:CANDIDATE_COUNT]]


def _generate_flip_sequence(
    state: AttackState, partners: np.ndarray, margin_weights: np.ndarray
) -> Iterator[Flip]:
    """Yield flips between the target and `partners`, each of which lowers the margin most.

    The margin is Σ_j margin_weights[j] · ln(1 + co-occurrences of the target with j).
    """
    nodes = np.append(state.target, partners)
    neighbors = state.network.get_neighbors(state.target)
    signs = np.where(np.isin(nodes, neighbors), -1, 1)
    rows = compute_walk_rows(state.network, nodes)

    # Each of `exact_nodes` keeps its column. The last column is the weighted sum of all others.
    most_visited_nodes = np.argsort(-rows.max(axis=0), kind="stable")[:EXACT_NODE_COUNT]
    exact_nodes = np.append(nodes, np.setdiff1d(most_visited_nodes, nodes))
    linear_weights = margin_weights.copy()
    linear_weights[exact_nodes] = 0
    rows = np.column_stack([np.ascontiguousarray(rows[:, exact_nodes]), rows @ linear_weights])

    remaining_indices = np.arange(1, len(nodes))  # into `nodes`
    degree = len(neighbors)
    while len(allowed_indices := remaining_indices[degree + signs[remaining_indices] > 0]):
        visits = compute_first_row_after_flips(rows, allowed_indices, signs[allowed_indices])
        log_counts = _compute_log_cooccurrences(visits[:, :-1])
        exact_terms = np.einsum("ij,j", log_counts, margin_weights[exact_nodes])
        margins = exact_terms + PAIRS_PER_NODE * visits[:, -1]
        best_index = allowed_indices[margins.argmin()]
        sign = signs[best_index]
        yield Flip(state.target, int(nodes[best_index]), bool(sign > 0), float(margins.min()))
        rows = compute_rows_after_flip(rows, best_index, sign)
        remaining_indices = remaining_indices[remaining_indices != best_index]
        degree += sign


def _select_shortest_sequence(sequences: FlipSequences) -> tuple[int, Iterator[Flip]]:
    """Return the class and the flips of the sequence whose margin becomes negative first.

    Of tied sequences, the one with the lower margin is selected.
    """
    best_length = MAX_SEQUENCE_LENGTH
    best_margin = np.inf
    best_class = 0
    best_sequence = chain[Flip]()
    for other_class, sequence in sequences:
        prefix: list[Flip] = []
        for flip in islice(sequence, best_length):
            prefix.append(flip)
            if flip.score < 0:
                break
        margin = prefix[-1].score if prefix else np.inf
        length = len(prefix) if margin < 0 else MAX_SEQUENCE_LENGTH
        if (length, margin) < (best_length, best_margin):
            best_length = length
            best_margin = margin
            best_class = other_class
            best_sequence = chain(prefix, sequence)
    return best_class, islice(best_sequence, MAX_SEQUENCE_LENGTH)
