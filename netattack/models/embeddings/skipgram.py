"""Skip-gram with negative sampling, as in word2vec. It runs on one thread, to be deterministic."""

from collections.abc import Callable, Iterable
from functools import cache
from typing import Any

import numpy as np
from llvmlite import ir
from numba import njit, void
from numba.extending import intrinsic

from ...runtime.kernels import compile_kernel
from ...runtime.progress import make_progress_callback
from .vectors import FLOATS_PER_CACHE_LINE, allocate_aligned_zeros

FINAL_LEARNING_RATE = 1e-4
PAIRS_PER_CHUNK = 2**14  # drawn in advance, so that their rows can be prefetched
PREFETCH_DISTANCE = 3  # pairs
PAIRS_PER_UPDATE = 3  # scored before any is updated; a whole window at once costs accuracy
CACHE_BYTES = 4 * 2**20  # a smaller array stays in the CPU cache without prefetching
SIGMOID_RANGE = 8
SIGMOID_STEPS = 1024
_GRID = np.linspace(-SIGMOID_RANGE, SIGMOID_RANGE, SIGMOID_STEPS + 1)
SIGMOID_TABLE = (1 / (1 + np.exp(-_GRID))).astype(np.float32)

u64, f32 = np.uint64, np.float32


def train_skip_gram(
    batches: Iterable[np.ndarray],
    *,
    walk_count: int,
    frequencies: np.ndarray,
    dim: int,
    window: int,
    learning_rate: float,
    seed: int,
    ties_contexts: bool = False,
    shares_negatives: bool = False,
) -> np.ndarray:
    """Return a vector for each node, trained to predict the nodes within `window` steps of it.

    `batches` hold `walk_count` walks in total, one in each row. Five negatives are drawn for each
    pair, in proportion to `frequencies` to the power 0.75. With `ties_contexts`, a node's vector is
    also its context vector, as in first-order LINE. With `shares_negatives`, the pairs of one
    window have the same negatives (Ji et al. 2016).
    """
    rng = np.random.default_rng([seed, 1])
    size = len(frequencies) * dim
    vectors = allocate_aligned_zeros(size)
    vectors += (rng.random(size, dtype=f32) * 2 - 1) / dim
    contexts = vectors if ties_contexts else allocate_aligned_zeros(size)
    noise_table = _build_noise_table(frequencies)
    context_buffer = allocate_aligned_zeros(6 * dim)

    trained_count = 0
    report_progress = make_progress_callback("learning")
    for walks in batches:
        progress = (trained_count + np.arange(len(walks))) / walk_count
        rates = (learning_rate + (FINAL_LEARNING_RATE - learning_rate) * progress).astype(f32)
        rng_state = rng.integers(2**63, size=1, dtype=u64)
        max_pairs_per_walk = walks.shape[1] * 2 * window
        chunk_size = max(1, PAIRS_PER_CHUNK // max_pairs_per_walk)
        pairs = np.empty((chunk_size * max_pairs_per_walk, 7), np.uint32)
        pair_rates = np.empty(len(pairs), f32)
        for start in range(0, len(walks), chunk_size):
            chunk = walks[start : start + chunk_size]
            chunk_rates = rates[start : start + chunk_size]
            if shares_negatives:
                windows = _draw_windows(chunk, window, noise_table, rng_state)
                train_windows = _get_window_kernel(dim)
                train_windows(
                    vectors, contexts, chunk, chunk_rates, windows, context_buffer, SIGMOID_TABLE
                )
            else:
                pair_count = _draw_pairs(
                    chunk, chunk_rates, window, noise_table, rng_state, pairs, pair_rates
                )
                train_pairs = _get_pair_kernel(dim)
                train_pairs(vectors, contexts, pairs[:pair_count], pair_rates, SIGMOID_TABLE)
            trained_count += len(chunk)
            report_progress(trained_count / walk_count)
    return vectors.reshape(-1, dim)


def _build_noise_table(frequencies: np.ndarray) -> np.ndarray:
    """Return an array in which each node occurs in proportion to its frequency to the 0.75."""
    cumulative_weights = np.cumsum(frequencies**0.75)
    table_size = max(4096, 8 * len(frequencies))
    midpoints = (np.arange(table_size) + 0.5) / table_size * cumulative_weights[-1]
    return np.searchsorted(cumulative_weights, midpoints).astype(np.uint32)


@njit(inline="always")
def _draw_integer(state: np.uint64, bound: int) -> tuple[np.uint64, np.uint64]:
    """Return a linear congruential generator's next state, and an integer in [0, `bound`)."""
    state = state * u64(6364136223846793005) + u64(1442695040888963407)
    return state, ((state >> u64(32)) * u64(bound)) >> u64(32)


@njit(inline="always")
def _look_up_sigmoid(table: np.ndarray, x: np.float32) -> np.float32:
    index = x * f32(SIGMOID_STEPS / (2 * SIGMOID_RANGE)) + f32(SIGMOID_STEPS / 2 + 0.5)
    return table[u64(np.int32(min(max(index, f32(0)), f32(SIGMOID_STEPS))))]


@intrinsic
def _prefetch(_: Any, array: Any, index: Any) -> Any:
    """Start loading `array[index]` into the CPU cache.

    Without it, PubMed takes 1.7 times as long, and a network of 50,000 nodes 2.3 times.
    """

    def generate_code(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        data = context.make_array(array)(context, builder, arguments[0]).data
        operands = [builder.gep(data, arguments[1:]), *map(ir.IntType(32), (0, 3, 1))]
        function_type = ir.FunctionType(ir.VoidType(), [operand.type for operand in operands])
        builder.call(
            builder.module.declare_intrinsic("llvm.prefetch.p0", fnty=function_type), operands
        )

    return void(array, index), generate_code


@compile_kernel(nogil=True)
def _draw_pairs(
    walks: np.ndarray,
    rates: np.ndarray,
    window: int,
    noise_table: np.ndarray,
    rng_state: np.ndarray,
    pairs: np.ndarray,
    pair_rates: np.ndarray,
) -> int:
    """Fill `pairs` and `pair_rates` from `walks`, and return the number of rows filled.

    A row of `pairs` holds a node, the center of the window that it is in, and five negatives.
    """
    pair_count = u64(0)
    walk_length = walks.shape[1]
    state = rng_state[0]
    for walk in range(len(walks)):
        for center in range(walk_length):
            state, reduction = _draw_integer(state, window)
            radius = window - np.int64(reduction)
            for step in range(max(0, center - radius), min(walk_length, center + radius + 1)):
                if step != center:
                    pair_rates[pair_count] = rates[walk]
                    node, center_node = walks[walk, u64(step)], walks[walk, center]
                    pairs[pair_count, 0] = node
                    pairs[pair_count, 1] = center_node
                    for column in range(2, 7):
                        state, slot = _draw_integer(state, len(noise_table))
                        pairs[pair_count, column] = noise_table[slot]
                    pair_count += u64(1)
    rng_state[0] = state
    return np.int64(pair_count)


@cache
def _get_pair_kernel(dim: int) -> Callable[..., None]:
    """Return a kernel that takes one SGD step for each row from `_draw_pairs`.

    It is compiled for one `dim`, so that the loops over it unroll into vector instructions.
    """

    @compile_kernel(nogil=True, fastmath=True, error_model="numpy")
    def train_pairs(
        vectors: np.ndarray,
        contexts: np.ndarray,
        pairs: np.ndarray,
        rates: np.ndarray,
        sigmoid_table: np.ndarray,
    ) -> None:
        vector = np.empty(dim, f32)
        update = np.empty(dim, f32)
        width = u64(dim)
        prefetch_end = len(pairs) - PREFETCH_DISTANCE if contexts.nbytes > CACHE_BYTES else 0
        for pair in range(len(pairs)):
            if pair < prefetch_end:
                for column in range(7):
                    start = np.int64(pairs[pair + PREFETCH_DISTANCE, column]) * dim
                    for k in range(0, dim, FLOATS_PER_CACHE_LINE):
                        _prefetch(contexts if column else vectors, start + k)
            # Context 0 is the positive, and 1 to 5 are the negatives. For each, r is its offset in
            # `contexts`, d its dot product with the node's vector, and g the size of its step.
            rate, row, r0 = rates[pair], pairs[pair, 0] * width, pairs[pair, 1] * width
            r1, r2, r3 = pairs[pair, 2] * width, pairs[pair, 3] * width, pairs[pair, 4] * width
            r4, r5 = pairs[pair, 5] * width, pairs[pair, 6] * width

            d0 = d1 = d2 = d3 = d4 = d5 = f32(0)
            for k in range(width):
                vector[k] = x = vectors[row + k]
                d0 += x * contexts[r0 + k]
                d1 += x * contexts[r1 + k]
                d2 += x * contexts[r2 + k]
                d3 += x * contexts[r3 + k]
                d4 += x * contexts[r4 + k]
                d5 += x * contexts[r5 + k]
            g0 = rate * (f32(1) - _look_up_sigmoid(sigmoid_table, d0))
            g1 = -rate * _look_up_sigmoid(sigmoid_table, d1) * f32(r1 != r0)
            g2 = -rate * _look_up_sigmoid(sigmoid_table, d2) * f32(r2 != r0)
            g3 = -rate * _look_up_sigmoid(sigmoid_table, d3) * f32(r3 != r0)
            g4 = -rate * _look_up_sigmoid(sigmoid_table, d4) * f32(r4 != r0)
            g5 = -rate * _look_up_sigmoid(sigmoid_table, d5) * f32(r5 != r0)

            for k in range(width):
                update[k] = (
                    g0 * contexts[r0 + k] + g1 * contexts[r1 + k] + g2 * contexts[r2 + k]
                    + g3 * contexts[r3 + k] + g4 * contexts[r4 + k] + g5 * contexts[r5 + k]
                )  # fmt: skip
            for r, g in (r0, g0), (r1, g1), (r2, g2), (r3, g3), (r4, g4), (r5, g5):
                for k in range(width):
                    contexts[r + k] += g * vector[k]
            for k in range(width):
                vectors[row + k] += update[k]

    return train_pairs


@compile_kernel(nogil=True)
def _draw_windows(
    walks: np.ndarray, window: int, noise_table: np.ndarray, rng_state: np.ndarray
) -> np.ndarray:
    """Return a row for each step of each walk: its node, five negatives and its window's radius."""
    windows = np.empty((walks.size, 7), np.uint32)
    state = rng_state[0]
    for index, node in enumerate(walks.ravel()):
        state, reduction = _draw_integer(state, window)
        windows[index, 0] = node
        windows[index, 6] = window - np.int64(reduction)
        for column in range(1, 6):
            state, slot = _draw_integer(state, len(noise_table))
            windows[index, column] = noise_table[slot]
    rng_state[0] = state
    return windows


@cache
def _get_window_kernel(dim: int) -> Callable[..., None]:
    """Return a kernel that trains on the rows from `_draw_windows`, compiled for one `dim`.

    It reads seven rows from memory for each window, where the pair kernel does so for each pair.
    `c` indexes a window's contexts: 0 is the center, and 1 to 5 are the negatives.
    """

    @compile_kernel(nogil=True, fastmath=True, error_model="numpy")
    def train_windows(
        vectors: np.ndarray,
        contexts: np.ndarray,
        walks: np.ndarray,
        rates: np.ndarray,
        windows: np.ndarray,
        buffer: np.ndarray,  # for a copy of the window's six contexts
        sigmoid_table: np.ndarray,
    ) -> None:
        walk_length = walks.shape[1]
        width = u64(dim)
        rows = np.empty(walk_length, u64)  # the offsets in `vectors` of the window's other nodes
        step_sizes = np.empty((PAIRS_PER_UPDATE, 6), f32)  # holds the dot products at first
        for index in range(len(windows)):
            walk, center = divmod(index, walk_length)
            radius = np.int64(windows[index, 6])
            pair_count = 0
            for step in range(max(0, center - radius), min(walk_length, center + radius + 1)):
                rows[pair_count] = u64(walks[walk, step]) * width
                pair_count += step != center
            next_index = min(index + 1, len(windows) - 1)
            later_index = min(index + 12, len(windows) - 1)
            for k in range(0, dim, FLOATS_PER_CACHE_LINE):
                _prefetch(vectors, np.int64(windows[later_index, 0]) * dim + k)
            for c in range(6):
                for k in range(0, dim, FLOATS_PER_CACHE_LINE):
                    _prefetch(contexts, np.int64(windows[next_index, c]) * dim + k)
                row = windows[index, c] * width
                for k in range(width):
                    buffer[u64(c * dim) + k] = contexts[row + k]

            rate = rates[walk]
            for start in range(0, pair_count, PAIRS_PER_UPDATE):
                for i in range(min(PAIRS_PER_UPDATE, pair_count - start)):
                    row = rows[start + i]
                    d0 = d1 = d2 = d3 = d4 = d5 = f32(0)
                    for k in range(width):
                        x = vectors[row + k]
                        d0 += x * buffer[k]
                        d1 += x * buffer[width + k]
                        d2 += x * buffer[u64(2 * dim) + k]
                        d3 += x * buffer[u64(3 * dim) + k]
                        d4 += x * buffer[u64(4 * dim) + k]
                        d5 += x * buffer[u64(5 * dim) + k]
                    for c, dot in enumerate((d0, d1, d2, d3, d4, d5)):
                        step_sizes[i, c] = dot
                for i in range(min(PAIRS_PER_UPDATE, pair_count - start)):
                    for c in range(6):
                        prediction = _look_up_sigmoid(sigmoid_table, step_sizes[i, c])
                        step_sizes[i, c] = rate * (f32(c == 0) - prediction)
                for i in range(min(PAIRS_PER_UPDATE, pair_count - start)):
                    row = rows[start + i]
                    g = (
                        step_sizes[i, 0], step_sizes[i, 1], step_sizes[i, 2],
                        step_sizes[i, 3], step_sizes[i, 4], step_sizes[i, 5],
                    )  # fmt: skip
                    for k in range(width):
                        x = updated = vectors[row + k]
                        for c in range(6):
                            updated += g[c] * buffer[u64(c * dim) + k]
                            buffer[u64(c * dim) + k] += g[c] * x
                        vectors[row + k] = updated
            for c in range(5, -1, -1):  # the center last, in case it is a negative too
                row = windows[index, c] * width
                for k in range(width):
                    contexts[row + k] = buffer[u64(c * dim) + k]

    return train_windows
