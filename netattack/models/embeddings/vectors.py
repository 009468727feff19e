"""Aligned arrays of vectors, and nearest-neighbor search by cosine similarity."""

from math import prod

import numpy as np

FLOATS_PER_CACHE_LINE = 16  # float32 values in 64 bytes


def allocate_aligned_zeros(*shape: int) -> np.ndarray:
    """Return float32 zeros that start on a cache line, from which rows load faster."""
    buffer = np.zeros(prod(shape) + FLOATS_PER_CACHE_LINE, dtype=np.float32)
    start = -buffer.ctypes.data % 64 // 4
    return buffer[start : start + prod(shape)].reshape(shape)


def normalize_rows(vectors: np.ndarray) -> np.ndarray:
    """Return `vectors` with each row scaled to length 1. Rows of zeros are unchanged."""
    return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12)


def find_nearest_rows(
    queries: np.ndarray, candidates: np.ndarray, count: int
) -> tuple[np.ndarray, np.ndarray]:
    """Return the indices and the cosines of the `count` rows of `candidates` nearest each query.

    Both arrays have a row for each query, in descending order of cosine.
    """
    candidates = normalize_rows(candidates)
    count = min(count, len(candidates))
    indices = np.empty((len(queries), count), dtype=np.int64)
    cosines = np.empty((len(queries), count), dtype=np.float32)
    if not count:
        return indices, cosines
    block_size = max(1, 2**22 // len(candidates))
    for start in range(0, len(queries), block_size):
        block = slice(start, start + block_size)
        block_cosines = normalize_rows(queries[block]) @ candidates.T
        top = np.argpartition(block_cosines, -count, axis=1)[:, -count:]
        order = np.argsort(-np.take_along_axis(block_cosines, top, axis=1), axis=1, kind="stable")
        indices[block] = np.take_along_axis(top, order, axis=1)
        cosines[block] = np.take_along_axis(block_cosines, indices[block], axis=1)
    return indices, cosines
