"""GraRep (Cao, Lu and Xu 2015): a truncated SVD for each of four walk lengths, concatenated.

A matrix is stored as a list of narrow tiles of columns, so that a tile's dense operand stays in the
CPU cache. With SciPy's own products, BlogCatalog takes five times as long.
"""

from collections.abc import Callable, Iterator
from functools import cache

import numpy as np
import scipy.linalg
import scipy.sparse as sp

from ...core.errors import InputError
from ...core.network import Network
from ...runtime.kernels import compile_kernel
from ...runtime.progress import make_progress_callback
from ...runtime.threads import limit_blas_threads
from . import Preset
from .vectors import FLOATS_PER_CACHE_LINE, allocate_aligned_zeros, normalize_rows

STEP_COUNT = 4
TILE_WIDTH = 64  # columns
MAX_ENTRIES = 150_000_000  # in all matrices together, at 8 bytes each
SAMPLE_COLUMN_COUNT = 100  # from which the number of entries is estimated
OVERSAMPLE_COUNT = 10  # basis vectors of the randomized SVD beyond its rank
POWER_ITERATION_COUNT = 4

Tiles = list[sp.csr_array]
u64, f32 = np.uint64, np.float32


def train_grarep(network: Network, preset: Preset, dim: int, seed: int) -> np.ndarray:
    """Return the embedding, with a quarter of `dim` for each walk length. `preset` is unused."""
    vectors = np.zeros((network.n_nodes, dim), dtype=f32)
    column_blocks = np.array_split(vectors, STEP_COUNT, axis=1)
    with limit_blas_threads():
        for block, tiles in zip(column_blocks, compute_log_transitions(network), strict=True):
            rank = min(block.shape[1], network.n_nodes)
            if rank:
                u, singular_values = _compute_randomized_svd(tiles, rank, seed)
                block[:, :rank] = normalize_rows(u * np.sqrt(singular_values))
    return vectors


def compute_log_transitions(network: Network) -> list[Tiles]:
    """Return max(0, ln(N · T^k_ij / Σ_i T^k_ij)) for k = 1 to 4, where T = D⁻¹A."""
    node_count = network.n_nodes
    transition = network.adjacency.copy()
    transition.data /= np.repeat(network.degrees, network.degrees).astype(f32)
    columns = transition.tocsc()
    if (STEP_COUNT + 2) * node_count**2 > MAX_ENTRIES:
        sample = columns[:, np.random.default_rng(0).integers(node_count, size=SAMPLE_COLUMN_COUNT)]
        sample_entry_count = sum(tile.nnz for tile in _generate_log_powers(sample, transition))
        _validate_entry_count(network, sample_entry_count * node_count // SAMPLE_COLUMN_COUNT)

    matrices: list[Tiles] = [[] for _ in range(STEP_COUNT)]
    entry_count = 0
    report_progress = make_progress_callback("building GraRep's matrices")
    for start in range(0, node_count, TILE_WIDTH):
        new_tiles = _generate_log_powers(columns[:, start : start + TILE_WIDTH], transition)
        for tiles, tile in zip(matrices, new_tiles, strict=True):
            tiles.append(tile)
            entry_count += tile.nnz
        _validate_entry_count(network, entry_count)
        report_progress((start + TILE_WIDTH) / node_count)
    return matrices


def _validate_entry_count(network: Network, entry_count: int) -> None:
    if entry_count + 3 * network.adjacency.nnz > MAX_ENTRIES:  # A, and T as CSR and CSC
        raise InputError(
            f"GraRep would need too much memory for {network.title}: too many pairs of nodes are "
            f"within {STEP_COUNT} steps of each other. Choose another embedding, such as DeepWalk."
        )


def _generate_log_powers(columns: sp.csc_array, transition: sp.csr_array) -> Iterator[sp.csr_array]:
    """Yield, for each k, the part of `compute_log_transitions` for these `columns` of T."""
    width = _round_up(columns.shape[1], TILE_WIDTH)
    power = _pad_columns(columns.toarray(), width)
    for exponent in range(1, STEP_COUNT + 1):
        if exponent > 1:
            previous_power = power
            power = allocate_aligned_zeros(*power.shape)
            add_product = _get_product_kernel(width, False)
            add_product(
                transition.indptr, transition.indices, transition.data, previous_power, power
            )
        ratios, indices, indptr = _select_entries_above_mean(power)
        yield sp.csr_array((np.log(ratios), indices, indptr), shape=columns.shape)


def _compute_randomized_svd(tiles: Tiles, rank: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Return U and Σ of a randomized SVD (Halko, Martinsson and Tropp 2011).

    The random draws, the iterations and the signs are those of scikit-learn.
    """
    basis = np.random.RandomState(seed).normal(size=(tiles[0].shape[0], rank + OVERSAMPLE_COUNT))
    for is_transposed in (False, True) * POWER_ITERATION_COUNT:
        basis = scipy.linalg.lu(_multiply_tiles(tiles, basis, is_transposed), permute_l=True)[0]
    basis = scipy.linalg.qr(_multiply_tiles(tiles, basis, False), mode="economic")[0]
    _, singular_values, rotation = scipy.linalg.svd(
        _multiply_tiles(tiles, basis, True), full_matrices=False
    )
    u = basis @ rotation[:rank].T
    return u * np.sign(u[np.abs(u).argmax(axis=0), np.arange(rank)]), singular_values[:rank]


def _multiply_tiles(tiles: Tiles, dense: np.ndarray, is_transposed: bool) -> np.ndarray:
    """Return the product of the square matrix `tiles`, or of its transpose, with `dense`."""
    width = _round_up(dense.shape[1], FLOATS_PER_CACHE_LINE)
    operand = _pad_columns(dense, width)
    product = allocate_aligned_zeros(len(dense), width)
    add_product = _get_product_kernel(width, is_transposed)
    for start, tile in zip(range(0, len(dense), TILE_WIDTH), tiles, strict=True):
        if is_transposed:
            add_product(tile.indptr, tile.indices, tile.data, operand, product[start:])
        else:
            add_product(tile.indptr, tile.indices, tile.data, operand[start:], product)
    return product[:, : dense.shape[1]]


def _round_up(value: int, multiple: int) -> int:
    return -(-value // multiple) * multiple


def _pad_columns(dense: np.ndarray, width: int) -> np.ndarray:
    """Return an aligned copy of `dense`, with columns of zeros up to `width`."""
    padded = allocate_aligned_zeros(len(dense), width)
    padded[:, : dense.shape[1]] = dense
    return padded


@cache
def _get_product_kernel(width: int, is_transposed: bool) -> Callable[..., None]:
    """Return a kernel that adds a CSR matrix, or its transpose, times `operand` to `product`.

    It is compiled for dense matrices of `width` columns.
    """

    @compile_kernel(nogil=True, fastmath=True)
    def add_product(
        indptr: np.ndarray,
        indices: np.ndarray,
        values: np.ndarray,
        operand: np.ndarray,
        product: np.ndarray,
    ) -> None:
        flat_operand = operand.reshape(-1)
        flat_product = product.reshape(-1)
        for row in range(u64(len(indptr) - 1)):
            for entry in range(u64(indptr[row]), u64(indptr[row + u64(1)])):
                i, j = (u64(indices[entry]), row) if is_transposed else (row, u64(indices[entry]))
                value = values[entry]
                for k in range(u64(width)):
                    flat_product[i * u64(width) + k] += value * flat_operand[j * u64(width) + k]

    return add_product


@compile_kernel(nogil=True, error_model="numpy")
def _select_entries_above_mean(power: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the CSR arrays of the entries above their column's mean, divided by that mean."""
    row_count, width = power.shape
    column_sums = np.zeros(width)
    for row in range(row_count):
        for k in range(width):
            column_sums[k] += power[row, k]
    scales = (row_count / np.maximum(column_sums, 1e-30)).astype(f32)
    ratios = np.empty(power.size + 1, f32)
    indices = np.empty(power.size + 1, np.int32)
    indptr = np.zeros(row_count + 1, np.int32)
    entry_count = u64(0)
    for row in range(row_count):
        match_count = 0
        for k in range(width):
            match_count += power[row, k] * scales[k] > 1
        for k in range(width if match_count else 0):  # branchless, to avoid mispredictions
            ratios[entry_count], indices[entry_count] = power[row, k] * scales[k], k
            entry_count += u64(ratios[entry_count] > 1)
        indptr[row + 1] = entry_count
    return ratios[:entry_count], indices[:entry_count].copy(), indptr
