"""Selecting the node attributes that are features, and converting them to a matrix."""

from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import scipy.sparse as sp

from ..core.errors import InputError
from ..core.formatting import pluralize
from .options import ALL_FEATURES
from .parsed_graph import Column, ParsedGraph, format_quoted_list
from .schema.vocabulary import ID_NAMES
from .table import (
    MISSING_NUMBER_PATTERN,
    NUMBER_PATTERN,
    match_cells,
    normalize_column_name,
    parse_numeric_cells,
)

MIN_MATRIX_COLUMNS = 20  # from this many, the numeric attributes are a feature matrix


class FeatureColumns(NamedTuple):
    """The numeric attributes, other than the classes, names and split, by their use."""

    used: list[str]
    left_out: list[str]  # those that could be selected too
    leaking: list[str]  # those that determine the class, and so cannot be selected


def select_feature_columns(
    graph: ParsedGraph,
    selection: Sequence[str] | str | None,
    reserved_keys: Collection[str | None],
    labels: Sequence[int] | None,
    notes: list[str],
) -> FeatureColumns:
    """Return the use of each attribute. `selection` is attribute keys, `ALL_FEATURES` or None.

    `reserved_keys` hold the classes, names and split. `labels` are class indices, -1 if unknown.
    """
    candidate_keys = [
        key
        for key in graph.attributes
        if key not in reserved_keys and normalize_column_name(key) not in ID_NAMES
    ]
    numeric_keys = [key for key in candidate_keys if _is_numeric(graph, key, selection, notes)]
    named_keys = [] if selection is None or isinstance(selection, str) else list(selection)
    label_array = np.array(labels or [], np.int64)
    leaking_keys = [
        key
        for key in dict.fromkeys([*named_keys, *numeric_keys])
        if labels and _determines_class(_parse_feature(graph, key)[0], label_array)
    ]
    if refused_keys := [key for key in named_keys if key in leaking_keys]:
        raise InputError(
            f"{graph.file_name}: {refused_keys[0]!r} cannot be a feature, as it determines the "
            "class: a model would read its answer there."
        )
    usable_keys = [key for key in numeric_keys if key not in leaking_keys]
    is_matrix = graph.features is None and len(numeric_keys) >= MIN_MATRIX_COLUMNS
    if selection == ALL_FEATURES or (selection is None and is_matrix):
        return FeatureColumns(usable_keys, [], leaking_keys)
    left_out_keys = [key for key in usable_keys if key not in named_keys]
    return FeatureColumns(named_keys, left_out_keys, leaking_keys)


def build_feature_matrix(
    graph: ParsedGraph,
    selection: Sequence[str] | str | None,
    columns: FeatureColumns,
    notes: list[str],
) -> Any:
    """Return the matrix of `columns.used`, after the file's own unless `selection` is a list."""
    is_list = not (selection is None or isinstance(selection, str))
    if columns.used and not is_list:
        notes.append(f"Took the node features from {format_quoted_list(columns.used)}.")
    if columns.left_out and not is_list:
        notes.append(
            f"Left {format_quoted_list(columns.left_out)} out of the features: "
            "a column of numbers is a feature only if you choose it."
        )
    if columns.leaking and not is_list:
        notes.append(
            f"Left {format_quoted_list(columns.leaking)} out of the features, "
            "for determining the class."
        )
    own_matrix = None if is_list else graph.features
    if not columns.used:
        return own_matrix
    values, missing_masks = zip(*(_parse_feature(graph, key) for key in columns.used), strict=True)
    if missing_count := sum(int(is_missing.sum()) for is_missing in missing_masks):
        notes.append(f"Set {pluralize(missing_count, 'missing feature value')} to 0.")
    matrix = np.column_stack(values)
    return matrix if own_matrix is None else sp.hstack([sp.csr_array(own_matrix), matrix], "csr")


def _convert_to_cells(column: Column) -> pa.Array:
    return pa.array(column, pa.string()).fill_null("")


def _is_numeric(
    graph: ParsedGraph, key: str, selection: Sequence[str] | str | None, notes: list[str]
) -> bool:
    """Return whether attribute `key` has numbers and no text. Notes stray text under "all"."""
    texts = _convert_to_cells(graph.attributes[key]).unique()
    is_number = match_cells(texts, NUMBER_PATTERN)
    is_number[is_number] = np.isfinite(parse_numeric_cells(texts.filter(is_number)))
    is_text = ~is_number & ~match_cells(texts, MISSING_NUMBER_PATTERN)
    if 0 < is_text.sum() < is_number.sum() and selection in (None, ALL_FEATURES):
        example = format_quoted_list(texts.filter(is_text)[:1].to_pylist())
        notes.append(f"{key!r} cannot be a feature: {example} is not a number.")
    return bool(is_number.any() and not is_text.any())


def _parse_feature(graph: ParsedGraph, key: str) -> tuple[np.ndarray, np.ndarray]:
    """Return the numbers of attribute `key`, with 0 where missing, and the mask of those."""
    encoded = _convert_to_cells(graph.attributes[key]).dictionary_encode()
    is_missing = match_cells(encoded.dictionary, MISSING_NUMBER_PATTERN)
    values = np.where(is_missing, 0, parse_numeric_cells(encoded.dictionary))
    if not np.isfinite(values).all():
        text = encoded.dictionary[int(np.isfinite(values).argmin())].as_py()
        raise InputError(f"{graph.file_name}: the feature {key!r} has {text!r}, not a number.")
    indices = encoded.indices.to_numpy()
    return values[indices], is_missing[indices]


def _determines_class(values: np.ndarray, labels: np.ndarray) -> bool:
    """Return whether each of `values` occurs in one class only, or they flag exactly one class.

    Values that hardly repeat, such as incomes, would do so trivially, and do not count.
    """
    is_labeled = labels >= 0
    distinct_values, codes = np.unique(values[is_labeled], return_inverse=True)
    labels = labels[is_labeled]
    class_count = np.count_nonzero(np.bincount(labels))
    if class_count < 2 or not 2 <= len(distinct_values) <= len(labels) / 2:
        return False
    pair_codes = np.unique(labels * len(distinct_values) + codes) % len(distinct_values)
    is_determining = len(pair_codes) == len(distinct_values)
    is_one_hot = len(distinct_values) == 2 and len(pair_codes) == class_count
    return is_determining or is_one_hot
