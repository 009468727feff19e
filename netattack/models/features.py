"""X, the input of the built-in models: the identity, the scaled features, or both."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
import scipy.sparse as sp

from ..core.errors import InputError
from ..core.frozen import Frozen
from ..core.network import Network, check_network

# Up to this ratio between the deviations of dense columns, FEATURES and COMMON_SCALE are alike.
SIMILAR_SCALE_RATIO = 2

_input_cache: WeakKeyDictionary[Any, tuple] = WeakKeyDictionary()


class InputKind(IntEnum):
    IDENTITY = 0
    BOTH = 1  # the identity, followed by the features
    FEATURES = 2  # each column scaled separately, for columns in different units
    COMMON_SCALE = 3  # all columns scaled alike, for vectors such as principal components


# Limits on the mean squared norm of a row of scaled features.
MAX_SQUARED_NORMS = {
    InputKind.BOTH: 0.5,  # a row of the identity has 1
    InputKind.FEATURES: 40,  # longer rows would make the weight decay ineffective
    InputKind.COMMON_SCALE: 5,  # a few columns hold most of it
}


@dataclass(frozen=True, eq=False)
class InputEncoder(Frozen):
    """The map from a network to X that a model was trained with.

    The default reads the features unchanged, or the identity if the network has none.
    """

    kind: InputKind = InputKind.FEATURES
    means: np.ndarray | None = None  # subtracted from each column; 0 keeps a column sparse
    scales: np.ndarray | None = None  # multiplies each column after that

    def scale_features(self, features: sp.csr_array) -> sp.csr_array:
        """Return `features` centred and scaled; the same object if that changes nothing."""
        if self.means is None or self.scales is None:
            return features
        if not self.means.any() and (self.scales == 1).all():
            return features
        offsets = _build_ones_column(features.shape[0]) @ sp.csr_array(self.means[None])
        return (features - offsets) @ sp.diags_array(self.scales)

    def encode(self, network: Network) -> sp.csr_array:
        """Return X, with a row for each node of `network`."""
        identity = sp.eye_array(network.n_nodes, format="csr")
        if self.kind == InputKind.IDENTITY or (network.features is None and self.scales is None):
            return identity
        column_count = 0 if network.features is None else network.features.shape[1]
        if self.scales is not None and column_count != len(self.scales):
            raise InputError(
                f"This model was trained on {len(self.scales):,} feature columns, and "
                f"{network.title} has {column_count:,}."
            )
        features = self.scale_features(network.features)
        if self.kind == InputKind.BOTH:
            return sp.hstack([identity, features], format="csr")
        if self.has_dense_columns:
            # The GCN has no biases, which centred columns need to separate unequal classes.
            return sp.hstack([features, _build_ones_column(network.n_nodes)], format="csr")
        return features

    def compute_xw0(self, network: Network, w0: np.ndarray) -> np.ndarray:
        """Return X W₀."""
        inputs = self.encode(network)
        if inputs.shape[1] != len(w0):
            raise InputError(f"This model was trained on another network than {network.title}.")
        return inputs @ w0

    @property
    def has_dense_columns(self) -> bool:
        return self.means is not None and bool(self.means.any())

    @property
    def zero_initialized_row_count(self) -> int:
        """How many of W₀'s last rows start at zero, so that training starts from the identity."""
        if self.kind == InputKind.BOTH and self.scales is not None:
            return len(self.scales)
        return 0


def _build_ones_column(row_count: int) -> sp.csr_array:
    return sp.csr_array(np.ones((row_count, 1)))


class ColumnStatistics(NamedTuple):
    """Arrays with an entry for each column of the features.

    A column that is non-zero in most rows is centred; any other stays sparse.
    """

    means: np.ndarray  # 0 for a sparse column
    mean_squares: np.ndarray  # of its entries after centring; 0 for a constant column
    densities: np.ndarray  # the fraction of rows with an entry after centring


def compute_column_statistics(features: sp.csr_array) -> ColumnStatistics:
    row_count, column_count = features.shape
    values = features.data.astype(float)
    columns = features.indices

    def sum_by_column(entries: np.ndarray) -> np.ndarray:
        return np.bincount(columns, entries, column_count)

    nonzero_counts = sum_by_column(values != 0)
    is_dense = nonzero_counts > row_count / 2
    means = np.where(is_dense, sum_by_column(values) / row_count, 0)
    unstored_counts = row_count - np.bincount(columns, minlength=column_count)
    squares = sum_by_column((values - means[columns]) ** 2) + unstored_counts * means**2
    entry_counts = np.where(is_dense, row_count, nonzero_counts) * (squares > 0)
    return ColumnStatistics(means, squares / np.maximum(entry_counts, 1), entry_counts / row_count)


def list_input_kinds(network: Network) -> list[InputKind]:
    """Return the kinds of input that differ on `network`."""
    if network.features is None:
        return [InputKind.IDENTITY]
    _, mean_squares, densities = compute_column_statistics(network.features)
    if not densities.any():  # every column is constant
        return [InputKind.IDENTITY]
    kinds = [InputKind.IDENTITY, InputKind.BOTH, InputKind.FEATURES]
    deviations = np.sqrt(mean_squares[densities == 1])
    if len(deviations) and deviations.max() > SIMILAR_SCALE_RATIO * deviations.min():
        kinds.append(InputKind.COMMON_SCALE)
    return kinds


def fit_encoder(network: Network, kind: InputKind) -> InputEncoder:
    """Return the encoder that gives the entries of `network.features` a mean square of 1.

    Its output does not depend on the features' unit, and sparse 0/1 columns stay unchanged. Rows
    are then shortened to `MAX_SQUARED_NORMS`.
    """
    if kind == InputKind.IDENTITY or network.features is None:
        return InputEncoder(InputKind.IDENTITY)
    means, mean_squares, densities = compute_column_statistics(network.features)
    squared_norm = densities.sum()
    if not squared_norm:
        return InputEncoder(InputKind.IDENTITY)
    if kind == InputKind.COMMON_SCALE:
        mean_squares = np.full(len(means), np.average(mean_squares, weights=densities))
    limit = MAX_SQUARED_NORMS[kind]
    scales = np.sqrt(min(1, limit / squared_norm) / np.where(mean_squares > 0, mean_squares, 1))
    return InputEncoder(kind, means, scales)


def get_cached_input[T](model: Any, network: Network, compute: Callable[[Network], T]) -> T:
    """Return `compute(network)`, cached for `model`. `compute` must not depend on the links."""
    check_network(network)
    cached_features, rows = _input_cache.get(model, (None, ()))
    if cached_features is not network.features or len(rows) != network.n_nodes:
        rows = compute(network)
        _input_cache[model] = network.features, rows
    return rows
