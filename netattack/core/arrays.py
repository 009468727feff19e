"""Conversion of a caller's values to the validated, read-only arrays of a `Network`."""

from collections import Counter
from collections.abc import Mapping, Sequence, Set
from contextlib import suppress
from typing import Any

import numpy as np
import scipy.sparse as sp

from .errors import MAX_LINKS, MAX_NODES, InputError, check_type, format_short_repr, to_list
from .frozen import FrozenMap, FrozenMatrix, freeze_matrix


def build_unchecked_adjacency(
    template: sp.csr_array, indptr: np.ndarray, indices: np.ndarray
) -> sp.csr_array:
    """Return a read-only adjacency matrix with the shape of `template`.

    It takes ownership of the CSR arrays `indptr` and `indices`, whose rows must be sorted. SciPy's
    validation is skipped, because it would be a large fraction of the time of each flip.
    """
    matrix = object.__new__(sp.csr_array)
    ones = np.ones(len(indices), dtype=np.float32)
    vars(matrix).update(
        vars(template), data=ones, indices=indices, indptr=indptr, is_adjacency=True
    )
    matrix.has_canonical_format = True
    return freeze_matrix(matrix)


def to_numeric_array(name: str, values: Any, expected: str) -> np.ndarray:
    """Return the array or iterable `values` as an array of finite numbers.

    `name` is the parameter and `expected` describes its items, both for the error message.
    """
    items = values if hasattr(values, "__array__") else to_list(name, values, expected)
    with suppress(ValueError, TypeError):
        array = np.asarray(items)
        array = np.array(array.tolist()) if array.dtype == object else array
        if array.dtype.kind in "iu" or (array.dtype.kind == "f" and np.isfinite(array).all()):
            return array
    raise InputError(f"{name} must be a list of {expected}; got {format_short_repr(values)}.")


def build_adjacency_from_links(pairs: Any, node_count: int) -> sp.csr_array:
    """Return the read-only, symmetric adjacency matrix for `pairs` of node indices.

    Duplicate pairs are merged, and self-loops are dropped.
    """
    links = to_numeric_array("links", pairs, "pairs of indices")
    if not links.size or (links.ndim == 1 and links.size % 2 == 0):
        links = links.reshape(links.size // 2, 2)
    if links.ndim != 2 or links.shape[1] != 2:
        raise InputError(f"links must have two indices in each row; got shape {links.shape}.")
    if links.dtype.kind == "f" and (links % 1).any():
        raise InputError(f"links must join whole-number indices; got {links[links % 1 > 0][0]}.")
    if len(links) and not 0 <= links.min() <= links.max() < node_count:
        raise InputError(
            f"links must join indices from 0 to {node_count - 1}; "
            f"got {links.min()} to {links.max()}."
        )
    u, v = links[links[:, 0] != links[:, 1]].astype(np.int32).T
    coordinates = np.concatenate([u, v]), np.concatenate([v, u])
    symmetric = sp.csr_array(
        (np.ones(2 * len(u), dtype=bool), coordinates), shape=(node_count, node_count)
    )
    if symmetric.nnz > 2 * MAX_LINKS:
        raise InputError(f"A network has at most {MAX_LINKS:,} links; got {symmetric.nnz // 2:,}.")
    return build_unchecked_adjacency(
        symmetric, symmetric.indptr.astype(np.int32), symmetric.indices.astype(np.int32)
    )


def extract_matrix_links(adjacency: Any) -> tuple[np.ndarray, int]:
    """Return the (row, column) of each non-zero entry of `adjacency`, and its number of rows."""
    matrix = to_sparse_matrix("adjacency", adjacency)
    if matrix.shape[0] != matrix.shape[1]:
        raise InputError(f"adjacency must be square; got shape {matrix.shape}.")
    return np.column_stack(matrix.nonzero()), matrix.shape[0]


def validate_node_names(names: Any) -> tuple[str, ...]:
    """Return `names` as strings. They must be unique, and number from 1 to `MAX_NODES`."""
    node_names = tuple(map(str, to_list("names", names, "names")))
    if not 0 < len(node_names) <= MAX_NODES:
        raise InputError(f"A network has 1 to {MAX_NODES:,} nodes; got {len(node_names):,}.")
    if len(set(node_names)) < len(node_names):
        raise InputError(f"Two nodes are named {Counter(node_names).most_common(1)[0][0]!r}.")
    return node_names


def resolve_node_names(names: Any, node_count: int) -> Sequence[Any]:
    """Return `names`, which must have `node_count` entries, or the node indices if it is None."""
    names = range(node_count) if names is None else to_list("names", names, "names")
    if len(names) != node_count:
        raise InputError(f"names must have {node_count:,} entries; got {len(names):,}.")
    return names


def validate_node_attributes(attributes: Any, node_count: int) -> FrozenMap:
    """Return `attributes` as a read-only mapping from names to tuples of `node_count` values."""
    check_type("attributes", attributes, Mapping, "a mapping from names to lists")
    if not isinstance(attributes, FrozenMap):
        columns = {
            str(key): to_list("An attribute", values, "values")
            for key, values in attributes.items()
        }
        attributes = FrozenMap(columns)
    if not all(
        isinstance(column, tuple) and len(column) == node_count for column in attributes.values()
    ):
        raise InputError(f"An attribute must have a value for each of {node_count:,} nodes.")
    return attributes


def validate_class_indices(
    labels: Any, class_count: int, node_count: int, min_label: int = -1
) -> np.ndarray:
    """Return `labels` as an array of `node_count` integers in [`min_label`, `class_count`)."""
    indices = to_numeric_array("With class_names, labels", labels, "indices in it")
    if indices.shape != (node_count,):
        raise InputError(
            f"labels must have one entry for each of {node_count:,} nodes; "
            f"got shape {indices.shape}."
        )
    is_integral = indices.dtype.kind != "f" or not (indices % 1).any()
    if not (is_integral and min_label <= indices.min() <= indices.max() < class_count):
        raise InputError(
            f"With class_names, labels run from -1 to {class_count - 1}; "
            f"got {format_short_repr(labels)}."
        )
    return indices.astype(np.int64, copy=False)


def encode_classes(
    labels: Any, class_names: Sequence[str] | None, node_count: int
) -> tuple[np.ndarray | None, tuple[str, ...]]:
    """Return the class index of each node, -1 where it is unknown, and the names of the classes.

    With `class_names`, `labels` are indices into it. Otherwise the classes are the sorted distinct
    values of `labels`, except None, NaN and -1. If there is no class, the result is (None, ()).
    """
    if labels is None:
        return None, ()
    values = labels if getattr(labels, "ndim", 0) == 1 else to_list("labels", labels, "classes")
    if isinstance(labels, str | Mapping | Set) or len(values) != node_count:
        raise InputError(
            f"labels must be a list with one entry for each of {node_count:,} nodes; "
            f"got {format_short_repr(labels)}."
        )
    if any(
        not issubclass(value_type, str | bytes) and hasattr(value_type, "__len__")
        for value_type in set(map(type, values))
    ):
        raise InputError("labels must hold one class for each node, not a list of them.")
    if class_names is not None:
        classes = tuple(map(str, to_list("class_names", class_names, "names")))
        indices = np.asarray(values)
        indices = indices.astype(int) if indices.dtype == bool else indices
        return validate_class_indices(indices, len(classes), node_count), classes

    import pandas as pd

    values = np.asarray(values, dtype=object)
    values = np.where(pd.isna(values), -1, values)
    is_known = values != -1
    indices = np.full(node_count, -1)
    is_numeric = all(
        isinstance(value, int | float | np.integer | np.floating) for value in values[is_known]
    )
    indices[is_known], classes = pd.factorize(
        values[is_known] if is_numeric else values[is_known].astype(str), sort=True
    )
    return (indices, tuple(map(str, classes))) if len(classes) else (None, ())


def to_sparse_matrix(name: str, matrix: Any) -> sp.csr_array:
    """Return a float32 CSR copy of `matrix`, sparse or dense, whose entries must be finite."""
    try:
        # SciPy would interpret a tuple as a shape, or as (data, indices, indptr).
        array = matrix if sp.issparse(matrix) else np.asarray(matrix)
        if array.dtype.kind == "c":
            raise TypeError(array.dtype)
        with np.errstate(over="ignore"):
            array = array if sp.issparse(array) else array.astype(np.float32, copy=False)
            sparse = sp.csr_array(array, dtype=np.float32, copy=True)
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(
            f"{name} must be a matrix of numbers; got {format_short_repr(matrix)}."
        ) from error
    if sparse.ndim != 2 or not np.isfinite(sparse.data).all():
        raise InputError(f"{name} must be a matrix of finite numbers.")
    return sparse


def validate_feature_matrix(features: Any, node_count: int) -> sp.csr_array | None:
    """Return `features` as a read-only CSR matrix with `node_count` rows, or None for None."""
    if features is None:
        return None
    if not isinstance(features, FrozenMatrix):
        features = to_sparse_matrix("features", features)
        features.sum_duplicates()
    if features.shape[0] != node_count:
        raise InputError(f"features must have {node_count:,} rows; got {features.shape[0]:,}.")
    return freeze_matrix(features)
