"""Building a `Network` from a `ParsedGraph`: choosing its names, classes, features and split."""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import PurePath

import numpy as np

from ..core.errors import InputError, format_suggestion
from ..core.formatting import pluralize
from ..core.network import Network
from .features import ALL_FEATURES, FeatureColumns, build_feature_matrix, select_feature_columns
from .files import InputFile
from .normalization import (
    MISSING_VALUE_MARKERS,
    find_missing_class_markers,
    fold_text,
    merge_label_variants,
)
from .parsed_graph import FILE_ID_ATTRIBUTE, NO_SPLIT, Column, ParsedGraph, format_quoted_list
from .split_columns import SplitColumns, find_split
from .table import SHEET_ERRORS, normalize_column_name

NAMES_FROM_IDS = "id"  # the value of `names` that selects the ids that the links use
NAME_ATTRIBUTE_KEYS = ("label", "name")
# Newman's GML files keep the class in "value", and many others in "gt", for ground truth.
CLASS_ATTRIBUTE_KEYS = ("class", "group", "community", "category", "label", "club", "gt", "value")
MAX_INFERRED_CLASSES = 100  # of an attribute that the caller did not name as `label`
MAX_CLASSES_PER_NODE = 0.8  # of one that the caller did name


def build_network_from_graph(
    graph: ParsedGraph,
    label: str | None = None,
    features: Sequence[str] | str | None = None,
    names: str | None = None,
    split: InputFile | str | None = None,
) -> Network:
    """Return `graph` as a network, with a note for everything that was changed or inferred.

    `label`, `features`, `names` and `split` name node attributes, and None infers them. `names` may
    also be `NAMES_FROM_IDS`, and `features` may be `ALL_FEATURES`. If `split` is `NO_SPLIT`, or a
    file that is joined later, the network has no split.
    """
    notes = list(graph.notes)
    label, names = _resolve_label_and_names(graph, label, names, notes)
    node_names = _build_node_names(graph, names, notes)
    split_columns = _extract_split(graph, label, split, notes)
    labels, class_names = _extract_classes(graph, label, split_columns.columns, notes)
    selection = _resolve_features(graph, features)
    reserved_keys = [label, names, *split_columns.columns]
    feature_columns = select_feature_columns(graph, selection, reserved_keys, labels, notes)
    feature_matrix = build_feature_matrix(graph, selection, feature_columns, notes)
    try:
        network = Network.from_links(
            graph.links,
            names=node_names,
            labels=labels,
            class_names=class_names,
            features=feature_matrix,
            attributes=graph.attributes | ({FILE_ID_ATTRIBUTE: graph.ids} if names else {}),
            split=split_columns.split,
            title=PurePath(graph.file_name).name,
        )
    except InputError as error:
        raise InputError(f"{graph.file_name}: {error}") from error
    if not network.n_links:
        raise InputError(f"{graph.file_name}: it has no link between two nodes.")
    return replace(network, notes=(*_describe_link_changes(graph, network), *notes))


def list_feature_columns(
    graph: ParsedGraph,
    label: str | None = None,
    features: Sequence[str] | str | None = None,
    names: str | None = None,
    split: InputFile | str | None = None,
) -> FeatureColumns:
    """Return the use of each numeric attribute in `build_network_from_graph` of these arguments."""
    label, names = _resolve_label_and_names(graph, label, names, [])
    split_keys = _extract_split(graph, label, split, []).columns
    labels, _ = _extract_classes(graph, label, split_keys, [])
    selection = _resolve_features(graph, features)
    return select_feature_columns(graph, selection, [label, names, *split_keys], labels, [])


def _resolve_label_and_names(
    graph: ParsedGraph, label: str | None, names: str | None, notes: list[str]
) -> tuple[str | None, str | None]:
    """Return the attributes that hold the classes and the names, or None for no such attribute."""
    default_label = find_default_label_attribute(graph)
    if label is not None:
        label = _resolve_attribute(graph, label)
        if label != default_label:
            _check_class_sizes(graph, label)
    elif (label := default_label) and normalize_column_name(label) != "class":
        notes.append(f"Took the classes from {label!r}.")
    if names is None:
        names = find_default_name_attribute(graph, label)
        if names and normalize_column_name(names) not in NAME_ATTRIBUTE_KEYS:
            notes.append(f"Took the names from {names!r}.")
    elif normalize_column_name(str(names)) == NAMES_FROM_IDS and names not in graph.attributes:
        names = None
    else:
        names = _resolve_attribute(graph, names)
    return label, names


def _check_class_sizes(graph: ParsedGraph, label: str) -> None:
    """Raise if nearly every node has its own value of attribute `label`, as with names."""
    values = [value for value in graph.attributes[label] if value is not None]
    distinct_count = len(set(values))
    if distinct_count > max(3, MAX_CLASSES_PER_NODE * len(values)):
        raise InputError(
            f"{graph.file_name}: {label!r} has {distinct_count:,} different values for "
            f"{len(values):,} nodes, like names, so it cannot be the class. "
            "Choose a column that sorts the nodes into groups."
        )


def _resolve_features(
    graph: ParsedGraph, features: Sequence[str] | str | None
) -> Sequence[str] | str | None:
    if features is None or features == ALL_FEATURES:
        return features
    return [_resolve_attribute(graph, name) for name in features]


def find_default_label_attribute(graph: ParsedGraph) -> str | None:
    """Return the attribute that holds the classes unless the caller names one, or None."""
    if graph.label_attribute:
        return graph.label_attribute
    for key in _find_attributes(graph, CLASS_ATTRIBUTE_KEYS):
        if normalize_column_name(key) == "class" or _is_categorical(graph.attributes[key]):
            return key
    return None


def find_default_name_attribute(graph: ParsedGraph, label: str | None = None) -> str | None:
    """Return the attribute that holds the names if `label` holds the classes; None for the ids."""
    label = label or find_default_label_attribute(graph)
    for key in (*_find_attributes(graph, NAME_ATTRIBUTE_KEYS), *graph.name_columns):
        if key != label and not _is_categorical(graph.attributes[key]):
            return key
    return None


def _find_attributes(graph: ParsedGraph, normalized_names: Sequence[str]) -> list[str]:
    """Return the attributes whose keys normalize to one of `normalized_names`, in that order."""
    return [
        key
        for name in normalized_names
        for key in graph.attributes
        if normalize_column_name(key) == name
    ]


def _is_categorical(column: Column) -> bool:
    """Return whether `column` has a few repeated values, as classes do and names do not."""
    distinct_count = len(set(column) - {None})
    filled_count = sum(value is not None for value in column)
    return 2 <= distinct_count <= min(MAX_INFERRED_CLASSES, filled_count * 2 / 3)


def _resolve_attribute(graph: ParsedGraph, name: str) -> str:
    """Return the key `name`, or else the only key that differs from it in case or punctuation."""
    similar_keys = _find_attributes(graph, [normalize_column_name(str(name))])
    if name in similar_keys:
        return name
    if len(similar_keys) == 1:
        return similar_keys[0]
    if not graph.attributes:
        raise InputError(f"{graph.file_name} has no node attribute {name!r}. Add a node table.")
    available = format_quoted_list(list(graph.attributes))
    raise InputError(
        f"{graph.file_name} has no node attribute {name!r}, only {available}."
        + format_suggestion(str(name), graph.attributes)
    )


def _build_node_names(graph: ParsedGraph, key: str | None, notes: list[str]) -> Sequence[str]:
    """Return the node names from the attribute `key`, or the ids if it is None.

    A blank name is replaced by the node's id, and a duplicate name is followed by it.
    """
    names = graph.ids
    if key is not None:
        names = [
            node_id if text in (None, node_id) else str(text).strip() or node_id
            for node_id, text in zip(graph.ids, graph.attributes[key], strict=True)
        ]
        name_counts = Counter(names)
        duplicate_count = sum(count for count in name_counts.values() if count > 1)
        if duplicate_count:
            notes.append(
                f"Added the id to the names of {duplicate_count:,} nodes that share a name."
            )
            names = [
                f"{name} ({node_id})" if name_counts[name] > 1 else name
                for name, node_id in zip(names, graph.ids, strict=True)
            ]
    if not re.fullmatch("[0-9]*", "".join(names)):
        name_by_folded_text: dict[str, str] = {}
        for name in names:
            first = name_by_folded_text.setdefault(fold_text(name), name)
            if first != name:
                notes.append(f"Names that look alike, as {first!r} and {name!r}, are kept apart.")
                break
    return names


def _extract_split(
    graph: ParsedGraph, label: str | None, split: InputFile | str | None, notes: list[str]
) -> SplitColumns:
    """Return the split among the node attributes, and the attributes that hold any split."""
    columns = {key: column for key, column in graph.attributes.items() if key != label}
    if isinstance(split, InputFile) or split == NO_SPLIT:
        # The columns of an unused split must not become features either.
        with suppress(InputError):
            return SplitColumns(None, find_split(columns, None, []).columns)
        return SplitColumns(None, [])
    selected_key = None if split is None else _resolve_attribute(graph, split)
    try:
        return find_split(graph.attributes if selected_key else columns, selected_key, notes)
    except InputError as error:
        raise InputError(f"{graph.file_name}: {error}") from error


def _extract_classes(
    graph: ParsedGraph, label: str | None, split_keys: list[str], notes: list[str]
) -> tuple[list[int] | None, Sequence[str] | None]:
    """Return each node's class index (-1 if unknown) and the class names, from attribute `label`.

    Without a `label`, both are None, and a note lists the candidates that are not in `split_keys`.
    """
    if label is None:
        candidate_keys = [
            key
            for key, column in graph.attributes.items()
            if key not in split_keys and _is_categorical(column)
        ]
        if candidate_keys:
            notes.append(f"The classes could be taken from {format_quoted_list(candidate_keys)}.")
        return None, None
    column = graph.attributes[label]
    if label in graph.free_text_columns:
        markers = find_missing_class_markers(set(filter(None, column)))
        if markers:
            notes.append(f"Read {format_quoted_list(sorted(markers))} as an unknown class.")
        column = [None if value in markers else value for value in column]
        column = merge_label_variants(column, notes)
    values = {value for value in column if value is not None}
    if not values:
        raise InputError(f"{graph.file_name}: no node has a value for {label!r}.")
    if label == graph.label_attribute and graph.class_order:
        class_names = graph.class_order
    else:
        class_names = sorted(values, key=_make_natural_sort_key)
    index_by_name: dict[str | None, int] = {name: index for index, name in enumerate(class_names)}

    if unlabeled_count := sum(value is None for value in column):
        notes.append(f"Left {pluralize(unlabeled_count, 'node')} without a class.")
    for name in sorted(values & {*MISSING_VALUE_MARKERS, *SHEET_ERRORS, "-1"}):
        notes.append(f"Read {name!r} as a class. An empty cell leaves a node without one.")
    if len(set(map(fold_text, values))) < len(values):
        notes.append("Classes that look alike, as in letter case, are kept apart.")
    if label != graph.label_attribute and any(re.search(r"\w[;|] ?\w", name) for name in values):
        notes.append(f"Some values of {label!r} list several classes; each list is one class.")
    return [index_by_name.get(value, -1) for value in column], class_names


def _make_natural_sort_key(text: str) -> list[tuple[int, str]]:
    """Return a key that sorts "Group 2" before "Group 10"."""
    parts = re.split(r"([0-9]+)", text)  # the parts at odd indices are digits
    return [(len(part) if index % 2 else 0, part) for index, part in enumerate(parts)]


def _describe_link_changes(graph: ParsedGraph, network: Network) -> list[str]:
    """Return notes on the directions, weights, duplicates and self-loops that `network` lacks."""
    u, v = graph.links.astype(np.int64).T
    self_loop_count = int((u == v).sum())
    arc_count = len(u) - self_loop_count  # of distinct ordered pairs, after the next step
    if arc_count > network.n_links:
        arc_keys = np.sort((u * network.n_nodes + v)[u != v])
        arc_count = 1 + int(np.count_nonzero(np.diff(arc_keys)))
    reciprocal_count = arc_count - network.n_links
    duplicate_count = len(u) - self_loop_count - arc_count

    notes = []
    if reciprocal_count:
        notes.append(f"Merged directions: {pluralize(reciprocal_count, 'link')} ran both ways.")
    elif graph.is_directed:
        notes.append("Merged directions.")
    if graph.is_weighted:
        notes.append("Ignored the weights: every link counts the same.")
    if duplicate_count:
        notes.append(f"Dropped {pluralize(duplicate_count, 'repeated link')}.")
    if self_loop_count:
        notes.append(f"Dropped {pluralize(self_loop_count, 'self-loop')}.")
    return notes
