"""Parsing NumPy arrays from `save_npz`, PyG and GNN benchmarks. Nothing is unpickled."""

import math
from collections.abc import Sequence
from io import BytesIO
from typing import Any

import numpy as np
import scipy.sparse as sp
from numpy.lib import format as npy

from ...core.errors import MAX_LINKS, MAX_NODES
from ..files import InputFile, read_zip_members
from ..line_ends import strip_line_ends
from ..options import ReadOptions
from ..parsed_graph import (
    MAX_FEATURES,
    ParsedGraph,
    add_classes,
    add_features,
    build_graph_from_matrix,
    describe_ignored_parts,
    format_quoted_list,
    validate_sparse_indices,
)
from ..split_columns import SPLIT_ATTRIBUTE, TRAIN_PART, build_split_column, find_part_keys
from ..split_lists import NodeLookup, pop_split_parts, resolve_split_parts

# Beside a list of links, from the heterophilous benchmarks' and PyG's array names to Nettack's.
NODE_ARRAY_ALIASES = {
    "x": "attr_matrix",
    "y": "labels",
    "node_features": "attr_matrix",
    "node_labels": "labels",
}
# What precedes "data", "indices" and so on: in Nettack's files, then in PPNP's and PR-BCD's.
ADJACENCY_PREFIXES = "adj_", "adj_matrix.", "adj_matrix_", ""  # `save_npz` writes no prefix
FEATURE_PREFIXES = "attr_", "attr_matrix.", "attr_matrix_"
LABEL_PREFIXES = "labels_", "labels."


def read_graph(file: InputFile, options: ReadOptions) -> ParsedGraph:
    all_arrays = read_npz_arrays(file)
    pickled_names = [name for name, array in all_arrays.items() if array is None]
    # Each step pops the arrays that it uses, and a note lists the rest.
    arrays = {name: array for name, array in all_arrays.items() if array is not None}

    graph = _pop_graph(file, arrays)
    if graph is None:
        array_names = format_quoted_list(list(all_arrays))
        hint = " Pickled arrays are never opened." if pickled_names else ""
        raise file.make_error(
            "it has no edge_index or edges, and no adj_data or adj_matrix.data with its indices: "
            f"{array_names}.{hint}"
        )
    node_names = _pop_names(file, arrays, "node_names")
    if node_names is not None:
        if len(node_names) != len(graph.ids):
            raise file.make_error(
                f"it has {len(graph.ids):,} nodes, but {len(node_names):,} node names."
            )
        graph.ids = node_names
    features = arrays.pop("attr_matrix", _pop_matrix(file, arrays, FEATURE_PREFIXES))
    if features is not None:
        add_features(file, graph, features)
    labels = arrays.pop("labels", _pop_matrix(file, arrays, LABEL_PREFIXES))
    if labels is not None:
        if labels.dtype.kind in "US":
            labels = np.reshape(_convert_to_names(labels), labels.shape)
        add_classes(file, graph, labels, _pop_names(file, arrays, "class_names"))
    _add_split(graph, arrays)
    graph.notes += describe_ignored_parts(name for name in arrays if not name.startswith("_"))
    if pickled_names:
        graph.notes.append(
            f"Left {format_quoted_list(pickled_names)} unread: a pickled array could run code."
        )
    return graph


def read_npz_arrays(file: InputFile) -> dict[str, np.ndarray | None]:
    """Return the arrays of an .npz or .npy file by name, with None for each pickled one."""
    members = read_zip_members(file) if file.data.startswith(b"PK") else {"the array": file.data}
    contents = {name.removesuffix(".npy"): data for name, data in members.items()}
    return {name: _read_array(file, name, data) for name, data in contents.items()}


def _add_split(graph: ParsedGraph, arrays: dict[str, np.ndarray]) -> None:
    """Pop any split from `arrays`, and add it to `graph` as a column of part names."""
    keys = find_part_keys(arrays)
    if TRAIN_PART not in keys:
        return
    # An array named just "train" more likely holds links if it is alone or any part is not flat.
    is_flat = all(arrays[key].ndim == 1 for key in keys.values())
    if keys[TRAIN_PART].lower() == "train" and not (is_flat and len(keys) > 1):
        return
    lookup = NodeLookup(graph.ids, graph.ids, np.arange(len(graph.ids)))
    split, _ = resolve_split_parts(pop_split_parts(arrays, lookup, graph.notes), lookup)
    graph.attributes[SPLIT_ATTRIBUTE] = build_split_column(split, len(graph.ids)).tolist()


def _pop_graph(file: InputFile, arrays: dict[str, np.ndarray]) -> ParsedGraph | None:
    """Pop an adjacency matrix, a list of links or the only array, and return its graph."""
    matrix = _pop_matrix(file, arrays, ADJACENCY_PREFIXES)
    if matrix is not None:
        return build_graph_from_matrix(file, matrix)
    if "edge_index" in arrays:
        return _build_graph_from_link_array(file, arrays.pop("edge_index"), arrays)
    if "edges" in arrays and (len(arrays) > 1 or 2 in arrays["edges"].shape):
        edges = arrays.pop("edges")
        # Unlike `edge_index`, `edges` has a row for each link, which decides the 2 × 2 case.
        return _build_graph_from_link_array(
            file, edges.T if edges.shape == (2, 2) else edges, arrays
        )
    if "adj_matrix" in arrays and len(arrays) > 1:
        return build_graph_from_matrix(file, arrays.pop("adj_matrix"))
    if len(arrays) != 1:
        return None
    _, array = arrays.popitem()
    if 2 in array.shape:
        return _build_graph_from_pairs(file, array, None)
    return build_graph_from_matrix(file, array)


def _build_graph_from_link_array(
    file: InputFile, links: np.ndarray, arrays: dict[str, np.ndarray]
) -> ParsedGraph:
    """Return the graph of `links`, after renaming the `NODE_ARRAY_ALIASES` in `arrays`."""
    for alias, name in NODE_ARRAY_ALIASES.items():
        if alias in arrays and name not in arrays:
            arrays[name] = arrays.pop(alias)
    node_axes = {"attr_matrix": 0, "labels": 0, "node_names": 0, "train_mask": 0, "train_masks": -1}
    node_counts = (arrays[name].shape[axis] for name, axis in node_axes.items() if name in arrays)
    return _build_graph_from_pairs(file, links, next(node_counts, None))


def _build_graph_from_pairs(
    file: InputFile, array: np.ndarray, node_count: int | None
) -> ParsedGraph:
    """Return the graph of a 2 × E or E × 2 array of indices, or of ids without `node_count`."""
    if array.ndim != 2 or 2 not in array.shape:
        raise file.make_error(f"its links must be 2 × E or E × 2; their shape is {array.shape}.")
    file.check_limit(array.size // 2, MAX_LINKS, "links")
    pairs = array.T if len(array) == 2 else array
    if pairs.dtype.kind not in "iuUS":
        if pairs.dtype.kind != "f" or not (abs(pairs) < 2**53).all() or (pairs % 1).any():
            raise file.make_error("the ends of its links must be whole numbers or names.")
        pairs = pairs.astype(np.int64)
    if node_count is None:
        ids, links = np.unique(pairs, return_inverse=True)
        file.check_limit(len(ids), MAX_NODES, "nodes")
        if ids.dtype.kind in "US":
            ids, merged_indices = np.unique(_convert_to_names(ids), return_inverse=True)
            links = merged_indices[links]
        return ParsedGraph(ids.astype(str).tolist(), links.reshape(-1, 2))
    file.check_limit(node_count, MAX_NODES, "nodes")
    if pairs.dtype.kind in "US" or ((pairs < 0) | (pairs >= node_count)).any():
        raise file.make_error(
            f"it has {node_count:,} nodes, so its links must use 0 to {node_count - 1:,}."
        )
    return ParsedGraph([str(node) for node in range(node_count)], pairs)


def _read_array(file: InputFile, name: str, data: bytes) -> np.ndarray | None:
    """Return the array in the .npy content `data`, or None if it is pickled.

    The header is checked first, as `np.load` would allocate whatever size it declares.
    """
    stream = BytesIO(data)
    is_first_version = npy.read_magic(stream) == (1, 0)
    read_header = npy.read_array_header_1_0 if is_first_version else npy.read_array_header_2_0
    shape, _, dtype = read_header(stream)
    if dtype.hasobject:
        return None
    if math.prod(shape) * max(dtype.itemsize, 1) > len(data):
        raise file.make_error(f"{name!r} claims the shape {shape}, but is too short to hold it.")
    return npy.read_array(BytesIO(data), allow_pickle=False)


def _pop_matrix(file: InputFile, arrays: dict[str, np.ndarray], prefixes: Sequence[str]) -> Any:
    """Pop the matrix stored as `{prefix}data`, `{prefix}indices` and so on; None if there is none.

    The first of `prefixes` that occurs is used. An empty one reads the arrays of `save_npz`.
    """
    prefix = next((prefix for prefix in prefixes if f"{prefix}data" in arrays), None)
    if prefix is None:
        return None
    data = arrays.pop(f"{prefix}data")
    if data.ndim == 2:
        return data
    sparse_format = "csr" if prefix else str(arrays.pop("format", np.array("csr")).astype(str))
    parts = ("row", "col", "shape") if sparse_format == "coo" else ("indices", "indptr", "shape")
    if missing_names := [prefix + part for part in parts if prefix + part not in arrays]:
        raise file.make_error(f"it lacks {format_quoted_list(missing_names)}.")
    *index_arrays, shape = (arrays.pop(prefix + part) for part in parts)
    row_count, column_count = shape.tolist()
    file.check_limit(row_count, MAX_NODES, "nodes")
    file.check_limit(column_count, MAX_FEATURES, "columns")
    data = data.astype(np.float32)
    if sparse_format == "coo":
        return sp.coo_array((data, tuple(index_arrays)), shape=(row_count, column_count))
    if sparse_format not in ("csr", "csc"):
        raise file.make_error(f"its matrix is stored as {sparse_format!r}. Save it as CSR.")
    array_class = sp.csr_array if sparse_format == "csr" else sp.csc_array
    matrix = array_class((data, *index_arrays), shape=(row_count, column_count))
    return validate_sparse_indices(matrix)


def _pop_names(file: InputFile, arrays: dict[str, np.ndarray], key: str) -> list[str] | None:
    """Pop the array `key` as a list of names, or return None if there is none."""
    if key not in arrays:
        return None
    array = arrays.pop(key)
    names = _convert_to_names(array)
    if len(set(names)) < len(names) and len(set(names)) < len(np.unique(array)):
        raise file.make_error(f"two names in {key!r} differ only in a line end.")
    return names


def _convert_to_names(array: np.ndarray) -> list[str]:
    return list(map(strip_line_ends, array.astype(str).ravel().tolist()))
