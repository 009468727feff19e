"""Converting lists or masks, such as `idx_train` and `val_mask` in JSON or .npz, to a `Split`."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ..core.errors import InputError
from ..core.split import Split, validate_split
from .line_ends import strip_line_ends
from .parsed_graph import format_quoted_list
from .split_columns import PART_INDICES, TEST_PART, TRAIN_PART, find_part_keys

# Indices that cover this fraction of the largest component count within it. It is below 1 because
# Pro-GNN's split of Cora leaves one node out.
MIN_COMPONENT_COVERAGE = 0.99

SplitParts = dict[int, np.ndarray]  # by part index: an array of names or integers, or a mask


class NodeLookup(NamedTuple):
    """What the entries of a split can refer to."""

    names: Sequence[str]
    ids: Sequence[str]  # as the network's file has them
    component: np.ndarray  # the node indices of the largest component
    prefers_component: bool = False  # indices that fit in `component` count within it


def pop_split_parts(lists: dict[str, Any], lookup: NodeLookup, notes: list[str]) -> SplitParts:
    """Remove the items that name a part from `lists`, and return them as flat arrays.

    If the items hold several masks each, the first are returned, and `notes` says so.
    """
    keys = find_part_keys(lists)
    if TRAIN_PART not in keys:
        raise InputError('a split needs a list "idx_train", beside "idx_val" and "idx_test".')
    parts = {}
    keys_by_mask_count: dict[int, list[str]] = {}
    for part, key in sorted(keys.items()):
        array = np.asarray(lists.pop(key))
        if array.ndim == 2 and array.size and _is_mask(key, array):
            masks = _orient_masks(key, array, lookup)
            if len(masks) > 1:
                keys_by_mask_count.setdefault(len(masks), []).append(key)
            array = masks[0]
        parts[part] = _parse_part(key, array)
    notes += (
        f"Took the first of the {count:,} masks in {format_quoted_list(mask_keys)}."
        for count, mask_keys in keys_by_mask_count.items()
    )
    return parts


def resolve_split_parts(parts: SplitParts, lookup: NodeLookup) -> tuple[Split, str]:
    """Return the split, and a phrase such as "by name" that says how its nodes were matched."""
    mask_sizes = {len(array) for array in parts.values() if array.dtype == bool}
    entries_by_part = {
        part: (np.flatnonzero(array) if array.dtype == bool else array).tolist()
        for part, array in parts.items()
    }
    all_entries = {entry for entries in entries_by_part.values() for entry in entries}
    if any(isinstance(entry, str) for entry in all_entries):
        index_by_entry = _map_names_to_indices(all_entries, lookup)
        match_description = "by name"
    else:
        index_by_entry, match_description = _map_numbers_to_indices(all_entries, mask_sizes, lookup)
    train, validation, test = (
        np.array([index_by_entry[entry] for entry in entries_by_part.get(part, ())], dtype=int)
        for part in PART_INDICES
    )
    has_test_part = TEST_PART in parts
    split = Split.from_parts(len(lookup.ids), train, validation, test if has_test_part else None)
    validate_split(split, lookup.names)
    return split, match_description


def _is_mask(key: str, array: np.ndarray) -> bool:
    return array.dtype == bool or "mask" in key.lower()


def _orient_masks(key: str, masks: np.ndarray, lookup: NodeLookup) -> np.ndarray:
    """Return the matrix `masks` with a row for each mask.

    The heterophilous benchmarks' `train_masks` has that layout, and PyG's `train_mask` its
    transpose. `key` decides only if the shape does not.
    """
    row_count, column_count = masks.shape
    for node_count in len(lookup.ids), len(lookup.component):
        if row_count != column_count and node_count in masks.shape:
            return masks if column_count == node_count else masks.T
    return masks if "masks" in key.lower() else masks.T


def _parse_part(key: str, array: np.ndarray) -> np.ndarray:
    """Return `array` as a flat array of strings, integers or booleans."""
    is_mask = _is_mask(key, array)
    if array.ndim == 2 and array.shape[1] == 1:
        array = array[:, 0]
    if array.ndim == 1 and array.dtype.kind in "US" and not is_mask:
        return np.array(list(map(strip_line_ends, array.astype(str).tolist())), dtype=str)
    if array.ndim != 1 or array.dtype.kind not in "biuf" or not (abs(array) < 2**53).all():
        raise InputError(f"{key!r} must be a list of positions or names, or a mask.")
    if (array % 1).any() or (is_mask and not np.isin(array, (0, 1)).all()):
        raise InputError(f"{key!r} must hold {'True and False' if is_mask else 'whole numbers'}.")
    return array.astype(bool if is_mask else np.int64)


def _map_names_to_indices(entries: set[Any], lookup: NodeLookup) -> dict[Any, int]:
    """Return the node index of each id, if all `entries` are ids, or else of each name."""
    if not all(isinstance(entry, str) for entry in entries):
        raise InputError("the split mixes names and positions.")
    names = lookup.ids if entries <= set(lookup.ids) else lookup.names
    if unknown_names := entries - set(names):
        raise InputError(f"the network has no node named {min(unknown_names)!r}.")
    return {name: index for index, name in enumerate(names)}


def _map_numbers_to_indices(
    numbers: set[int], mask_sizes: set[int], lookup: NodeLookup
) -> tuple[Any, str]:
    """Return an array or dict from each of `numbers` to a node index, and a phrase that names it.

    The numbers are tried as indices within the largest component, as indices, and then as ids.
    """
    node_count = len(lookup.ids)
    component_size = len(lookup.component)
    if len(mask_sizes) > 1 or mask_sizes - {node_count, component_size}:
        size = min(mask_sizes - {node_count})
        raise InputError(f"a mask has {size:,} entries, but there are {node_count:,} nodes.")
    lowest, highest = min(numbers, default=0), max(numbers, default=0)
    index_by_id = {node_id: index for index, node_id in enumerate(lookup.ids)}
    order = np.arange(node_count)
    if all(str(number) in index_by_id for number in range(node_count)):
        # The ids are 0 to n - 1, but an edge list orders its nodes by first appearance.
        order = np.array([index_by_id[str(number)] for number in range(node_count)])
    if mask_sizes:
        is_within_component = component_size in mask_sizes
    else:
        covers_component = len(numbers) >= MIN_COMPONENT_COVERAGE * component_size
        is_within_component = lookup.prefers_component or covers_component
    if lowest >= 0 and highest < component_size < node_count and is_within_component:
        return order[np.isin(order, lookup.component)], "by position in the largest component"
    if lowest >= 0 and highest < node_count:
        return order, "by position"
    if all(str(number) in index_by_id for number in numbers):
        return {number: index_by_id[str(number)] for number in numbers}, "by id"
    raise InputError(
        f"the split has the position {lowest if lowest < 0 else highest:,}, but the network's run "
        f"from 0 to {node_count - 1:,}."
    )
