"""`ParsedGraph`, which every format's parser returns, and the helpers that parsers share."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import scipy.sparse as sp

from ..core.errors import MAX_LINKS, MAX_NODES
from ..core.formatting import pluralize
from .files import InputFile

FILE_ID_ATTRIBUTE = "id in file"  # keeps the ids of nodes whose names come from another attribute
NO_SPLIT = "none"  # the value of `split` that ignores the file's, so that each seed draws its own
NEGATIVE_PATTERN = r"^-[0.,]*[1-9]"  # a number below 0
MAX_FEATURES = 1_000_000
MAX_ATTRIBUTE_CELLS = 10_000_000  # nodes × attributes, beyond which rare attributes are dropped

Column = Sequence[str | None]  # a value for each node, None where it has none


@dataclass
class ParsedGraph:
    """The content of a file, before its names, classes and features are chosen."""

    ids: Sequence[str]
    links: np.ndarray  # pairs of indices into `ids` as listed, with any duplicates and self-loops
    attributes: dict[str, Column] = field(default_factory=dict)
    label_attribute: str | None = None  # the attribute that the format keeps its classes in
    class_order: Sequence[str] = ()  # the values of `label_attribute`, if the file orders them
    features: Any = None  # a dense or sparse matrix with a row for each node
    name_columns: Sequence[str] = ()  # the attributes that may hold names, the likeliest first
    free_text_columns: Sequence[str] = ()  # the attributes that may be spelled inconsistently
    is_directed: bool = False
    is_weighted: bool = False
    is_two_mode: bool = False  # whether the file says that sources and targets are different kinds
    is_negative: np.ndarray | None = None  # a mask of the `links` whose weight is negative
    notes: list[str] = field(default_factory=list)
    file_name: str = ""


def format_quoted_list(texts: list[str]) -> str:
    """Return the first eight `texts` in quotes, each truncated to 40 characters, for a message."""
    result = ", ".join(repr(text if len(text) <= 40 else text[:39] + "…") for text in texts[:8])
    return f"{result}, …" if len(texts) > 8 else result


def describe_ignored_parts(names: Iterable[str]) -> list[str]:
    """Return a list with one note on the unused parts `names` of a file, or an empty list."""
    name_list = list(names)
    return [f"Ignored {format_quoted_list(name_list)}."] if name_list else []


def select_common_attributes(
    value_counts: Mapping[str, int], node_count: int, notes: list[str]
) -> list[str]:
    """Return the attributes to keep, given the number of nodes that have a value for each.

    A rare attribute takes as much memory as a common one. Beyond `MAX_ATTRIBUTE_CELLS`, those that
    under a tenth of the nodes have are dropped.
    """
    keys_by_frequency = sorted(value_counts, key=lambda key: -value_counts[key])
    excess_keys = keys_by_frequency[MAX_ATTRIBUTE_CELLS // node_count :]
    rare_keys = [key for key in excess_keys if value_counts[key] < node_count / 10]
    if rare_keys:
        notes.append(
            f"Ignored {pluralize(len(rare_keys), 'attribute')} of few nodes: "
            f"{format_quoted_list(rare_keys)}."
        )
    dropped_keys = set(rare_keys)
    return [key for key in value_counts if key not in dropped_keys]


def check_square(file: InputFile, shape: Sequence[int]) -> None:
    """Raise unless `shape` is square and within `MAX_NODES`. Call it before allocating a matrix."""
    if len(shape) != 2 or shape[0] != shape[1]:
        size = " × ".join(f"{length:,}" for length in shape)
        raise file.make_error(f"an adjacency matrix must be square; this one is {size}.")
    file.check_limit(shape[0], MAX_NODES, "nodes")


def validate_sparse_indices(matrix: Any) -> Any:
    """Return `matrix`, or raise `ValueError` for corrupt indices, on which SciPy would crash."""
    if sp.issparse(matrix) and matrix.format != "coo":
        matrix.check_format(full_check=True)
        if (np.diff(matrix.indptr) < 0).any():
            raise ValueError("its index pointers decrease")
    return matrix


def build_graph_from_matrix(
    file: InputFile, matrix: Any, ids: Sequence[str] | None = None
) -> ParsedGraph:
    """Return a graph with a link for each nonzero entry. `ids` default to the row indices."""
    check_square(file, matrix.shape)
    entry_count = matrix.nnz if sp.issparse(matrix) else int(np.count_nonzero(matrix))
    file.check_limit(entry_count // 2, MAX_LINKS, "links")
    weights = sp.csr_array(matrix, dtype=np.result_type(matrix.dtype, np.float32))
    if not np.isfinite(weights.data).all():
        raise file.make_error("the matrix has entries that are not finite numbers.")
    adjacency = weights != 0
    is_directed = (adjacency != adjacency.T).nnz > 0
    rows, columns = (adjacency if is_directed else sp.triu(adjacency)).nonzero()
    return ParsedGraph(
        [str(node) for node in range(matrix.shape[0])] if ids is None else ids,
        np.column_stack([rows, columns]),
        is_directed=is_directed,
        is_weighted=not np.isin(weights.data, (0, 1)).all(),
        is_negative=_find_negative_links(weights, rows, columns, is_directed),
    )


def _find_negative_links(
    weights: sp.csr_array, rows: np.ndarray, columns: np.ndarray, is_directed: bool
) -> np.ndarray | None:
    """Return a mask of the links with no positive entry, or None if no entry is negative."""
    if not (weights.data.real < 0).any() or not len(rows):
        return None
    is_negative = weights[rows, columns].real < 0
    if not is_directed:  # the link stands for both entries
        is_negative &= weights[columns, rows].real < 0
    return is_negative & (rows != columns)


def add_classes(
    file: InputFile, graph: ParsedGraph, labels: Any, class_names: Sequence[str] | None = None
) -> None:
    """Add `labels` to `graph` as its attribute "class".

    `labels` has a string or a number for each node (negative or NaN if unknown), or is a membership
    matrix with a column for each class. Numbers are indices into `class_names`, if that is given.
    """
    node_count = len(graph.ids)
    if labels.shape in ((node_count,), (node_count, 1), (1, node_count)):
        codes = np.ravel(labels.toarray() if sp.issparse(labels) else labels)
    elif labels.ndim == 2 and labels.shape[0] == node_count:
        codes = _find_rarest_classes(sp.csr_array(labels != 0), graph.notes)
    else:
        raise file.make_error(f"it has {node_count:,} nodes, but classes of shape {labels.shape}.")
    if codes.dtype.kind in "US":
        column = [text or None for text in codes.astype(str).tolist()]
    elif class_names is not None and np.nanmax(codes) >= len(class_names):
        raise file.make_error(
            f"it names {len(class_names)} classes, but uses class {np.nanmax(codes)}."
        )
    elif class_names:
        graph.class_order = class_names
        column = [class_names[int(code)] if code >= 0 else None for code in codes.tolist()]
    else:
        graph.class_order = ()
        column = [f"{code:.15g}" if code >= 0 else None for code in codes.tolist()]
    graph.attributes["class"] = column
    graph.label_attribute = "class"


def _find_rarest_classes(membership: sp.csr_array, notes: list[str]) -> np.ndarray:
    """Return, for each row of `membership`, its nonzero column with the fewest members, or -1."""
    classes_by_size = np.argsort(membership.sum(axis=0), kind="stable")
    membership = membership[:, classes_by_size].sorted_indices()
    class_counts = np.diff(membership.indptr)
    has_class = class_counts > 0
    codes = np.full(membership.shape[0], -1)
    codes[has_class] = classes_by_size[membership.indices[membership.indptr[:-1][has_class]]]
    if multiclass_count := int((class_counts > 1).sum()):
        notes.append(
            f"Kept the rarest of several classes for {pluralize(multiclass_count, 'node')}."
        )
    return codes


def add_features(file: InputFile, graph: ParsedGraph, features: Any) -> None:
    """Set `graph.features` to the matrix `features`, after checking its shape."""
    if features.ndim != 2 or features.shape[0] != len(graph.ids):
        raise file.make_error(
            f"it has {len(graph.ids):,} nodes but features of shape {features.shape}."
        )
    file.check_limit(features.shape[1], MAX_FEATURES, "features")
    graph.features = features if features.shape[1] else None
