"""Parsing MATLAB files from DeepWalk (network, group), SEAL (net) and SuiteSparse (Problem.A).

SciPy reads the file in a subprocess; `parser_process.parse_matlab` describes its output.
"""

import json
from collections.abc import Sequence
from io import BytesIO
from typing import Any

import numpy as np
import scipy.sparse as sp

from ...core.errors import MAX_NODES
from ..files import InputFile
from ..isolated_parsing import run_parser
from ..options import ReadOptions
from ..parsed_graph import (
    ParsedGraph,
    add_classes,
    add_features,
    build_graph_from_matrix,
    describe_ignored_parts,
    format_quoted_list,
    validate_sparse_indices,
)
from ..parser_process import SPARSE_PARTS

ADJACENCY_KEYS = "network", "net", "adj", "adjacency", "a"
CLASS_KEYS = "group", "label", "labels"
FEATURE_KEYS = "attributes", "features"


def read_graph(file: InputFile, options: ReadOptions) -> ParsedGraph:
    if not file.data.startswith(b"MATLAB 5.0"):
        raise file.make_error("only MATLAB files of version 5 to 7 can be read. Save it with -v7.")
    output = run_parser(
        file, "matlab", "this MATLAB file is damaged, cut short, or far too large once unpacked."
    )
    if len(output) > 2 * len(file.data):  # it was compressed, and not merely repacked
        file.check_unpacked_size(len(output))
    arrays = np.load(BytesIO(output))
    shapes: dict[str, list[int] | None] = json.loads(arrays["shapes"].item())
    matrices = {name.lower(): (name, shape) for name, shape in shapes.items() if shape}
    unread_names = dict.fromkeys(shapes)

    def load_first_matrix(keys: Sequence[str]) -> Any:
        """Return the matrix whose lower-case name comes first in `keys`, or None."""
        for name, shape in (matrices[key] for key in keys if key in matrices):
            file.check_limit(max(shape), MAX_NODES, f"rows or columns in {name!r}")
            unread_names.pop(name, None)
            if f"dense.{name}" in arrays:
                return arrays[f"dense.{name}"]
            parts = tuple(arrays[f"{part}.{name}"] for part in SPARSE_PARTS)
            return validate_sparse_indices(sp.csc_array(parts, shape=tuple(shape)))
        return None

    square_keys = [key for key, (_, shape) in matrices.items() if shape[0] == shape[1] > 1]
    only_square_key = square_keys if len(square_keys) == 1 else []
    adjacency = load_first_matrix([*ADJACENCY_KEYS, *only_square_key])
    if adjacency is None:
        matrix_names = format_quoted_list([name for name, _ in matrices.values()]) or "none"
        raise file.make_error(
            f"it has no matrix named network or net. Its matrices: {matrix_names}."
        )
    graph = build_graph_from_matrix(file, adjacency)
    if (labels := load_first_matrix(CLASS_KEYS)) is not None:
        add_classes(file, graph, labels)
    if (features := load_first_matrix(FEATURE_KEYS)) is not None:
        add_features(file, graph, features)
    graph.notes += describe_ignored_parts(
        name for name in unread_names if not name.startswith("__")
    )
    return graph
