"""Finding a split among node attributes: one column of part names, or a mask for each part."""

import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np

from ..core.errors import InputError
from ..core.formatting import pluralize
from ..core.split import Split
from .normalization import MISSING_VALUE_MARKERS, fold_text
from .parsed_graph import Column, format_quoted_list
from .table import normalize_column_name

# A part is identified by its index among the fields of `Split`.
PART_INDICES = TRAIN_PART, VALIDATION_PART, TEST_PART = 0, 1, 2

SPLIT_ATTRIBUTE = "split"  # the attribute that `save` writes
UNUSED_PART_NAME = "unused"
PART_NAME_PATTERNS = "train(?:ing)?", "val|valid|validation|dev", "test(?:ing)?"
PART_VALUE_PATTERN = re.compile("|".join(f"({pattern})" for pattern in PART_NAME_PATTERNS))
AFFIX_PATTERN = "(?:is|in|idx|index|indices|ids|masks?|nodes|set)?"
PART_KEY_PATTERN = re.compile(f"{AFFIX_PATTERN}(?:{PART_VALUE_PATTERN.pattern}){AFFIX_PATTERN}")
UNASSIGNED_VALUES = {
    UNUSED_PART_NAME,
    "unlabeled",
    "unlabelled",
    *map(fold_text, MISSING_VALUE_MARKERS),
}
TRUE_PATTERN = re.compile(r"\+?0*1([.,]0*)?(e[+-]?0+)?|true|t|yes|y|x")
FALSE_PATTERN = re.compile(r"[+-]?0+([.,]0*)?(e[+-]?0+)?|false|f|no|n|#?n/?a|nan|null|none|-|")


class SplitColumns(NamedTuple):
    """The split that was found among the node attributes, if any."""

    split: Split | None
    columns: list[str]  # every attribute that holds a split, and so neither classes nor features


def find_part_keys(keys: Iterable[str]) -> dict[int, str]:
    """Return, by part index, the first of `keys` that names the part, as `val_mask` does."""
    matches = [
        (_match_part_index(PART_KEY_PATTERN, normalize_column_name(key)), key) for key in keys
    ]
    return {part: key for part, key in reversed(matches) if part is not None}


def build_split_column(split: Split, node_count: int) -> np.ndarray:
    """Return the name of each node's part, as a column that `find_split` reads back as `split`."""
    column = np.full(node_count, UNUSED_PART_NAME, dtype=object)
    for part_name, nodes in zip(Split._fields, split, strict=True):
        column[nodes] = part_name
    return column


def find_split(
    columns: Mapping[str, Column], selected_key: str | None, notes: list[str]
) -> SplitColumns:
    """Return the split in column `selected_key`, else in a column of part names, else in masks."""
    split_keys = [key for key in columns if _is_split_column(key, columns[key])]
    mask_keys = {
        part: key for part, key in find_part_keys(columns).items() if _is_mask(key, columns[key])
    }
    if TRAIN_PART not in mask_keys or (
        len(mask_keys) == 1 and "mask" not in normalize_column_name(mask_keys[TRAIN_PART])
    ):
        mask_keys = {}  # a column "train" alone may be about travel
    all_keys = [*split_keys, *(mask_keys[part] for part in sorted(mask_keys))]
    key = selected_key or min(
        split_keys, key=lambda key: normalize_column_name(key) != SPLIT_ATTRIBUTE, default=None
    )
    if key:
        if normalize_column_name(key) != SPLIT_ATTRIBUTE:
            notes.append(f"Took the split from {key!r}.")
        return SplitColumns(_parse_split_column(key, columns[key], notes), [key, *all_keys])
    if not mask_keys:
        return SplitColumns(None, [])
    notes.append(f"Took the split from {format_quoted_list(all_keys)}.")
    node_count = len(columns[mask_keys[TRAIN_PART]])
    train, validation, test = (
        _find_true_indices(columns[mask_keys[part]] if part in mask_keys else ())
        for part in PART_INDICES
    )
    has_test_part = TEST_PART in mask_keys
    split = Split.from_parts(node_count, train, validation, test if has_test_part else None)
    return SplitColumns(split, all_keys)


def _match_part_index(pattern: re.Pattern[str], text: str) -> int | None:
    """Return the index of the part that `text` names, or None. `pattern` has a group per part."""
    match = pattern.fullmatch(text)
    return match.lastindex - 1 if match and match.lastindex else None


def _is_split_column(key: str, column: Column) -> bool:
    """Return whether `column` holds part names, including that of the training part.

    Unless `key` contains "split", it must name several parts and hold no unknown values.
    """
    values = set(column) - {None}
    if len(values) > 30:
        return False
    texts = {fold_text(str(value)) for value in values} - UNASSIGNED_VALUES
    parts = {_match_part_index(PART_VALUE_PATTERN, text) for text in texts}
    if TRAIN_PART not in parts:
        return False
    return SPLIT_ATTRIBUTE in normalize_column_name(key) or (len(parts) > 1 and None not in parts)


def _parse_split_column(key: str, column: Column, notes: list[str]) -> Split:
    """Return the split that the part names in `column` define. `key` is its name, for messages."""
    part_by_value = {
        value: _match_part_index(PART_VALUE_PATTERN, fold_text(value))
        for value in set(column)
        if value is not None
    }
    if TRAIN_PART not in part_by_value.values():
        raise InputError(f"{key!r} is no split: no node has the value 'train' there.")
    unknown_values = sorted(
        value
        for value, part in part_by_value.items()
        if part is None and fold_text(value) not in UNASSIGNED_VALUES
    )
    if unknown_values:
        excluded_count = sum(value in unknown_values for value in column)
        notes.append(
            f"Left {pluralize(excluded_count, 'node')} out of the split, "
            f"with {format_quoted_list(unknown_values)} for {key!r}."
        )
    # If no value names the test part, the nodes without a value are the test nodes.
    default_part = None if TEST_PART in part_by_value.values() else TEST_PART
    parts = np.array([default_part if value is None else part_by_value[value] for value in column])
    return Split(*(np.flatnonzero(parts == part) for part in PART_INDICES))


def _is_mask(key: str, column: Column) -> bool:
    """Return whether every value of `column` is a boolean.

    Raises if one is not and `key` contains "mask", as the column would become a feature otherwise.
    """
    for value in dict.fromkeys(column):
        text = fold_text(value or "")
        if TRUE_PATTERN.fullmatch(text) or FALSE_PATTERN.fullmatch(text):
            continue
        if "mask" in normalize_column_name(key):
            raise InputError(
                f"the mask {key!r} has {format_quoted_list([text])}, which is neither 1 nor 0."
            )
        return False
    return True


def _find_true_indices(column: Column) -> np.ndarray:
    true_values = {value for value in set(column) if TRUE_PATTERN.fullmatch(fold_text(value or ""))}
    return np.flatnonzero([value in true_values for value in column])
