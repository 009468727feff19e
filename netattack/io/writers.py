"""Writing networks in formats from which `load` reads an equal network."""

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from io import BytesIO
from os import PathLike
from pathlib import Path
from typing import Any
from xml.sax.saxutils import escape

import numpy as np

from ..core.errors import MAX_LINKS, InputError
from ..core.network import Network, check_network
from ..runtime.atomic_write import validate_output_path, write_file
from ..runtime.paths import to_path
from .csv_export import encode_csv
from .files import MAX_FILE_BYTES, MAX_UNPACKED_BYTES
from .line_ends import LINE_END_PATTERN
from .parsed_graph import MAX_FEATURES
from .split_columns import SPLIT_ATTRIBUTE, build_split_column

MAX_XML_LINKS = 1_000_000  # XML is slow to read back
NPY_HEADER_BYTES = 128

# XML forbids these characters, and text readers convert a carriage return.
CONTROL_CHARACTER_PATTERN = r"[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]"
XML_ESCAPES = {'"': "&quot;", "\n": "&#10;", "\t": "&#9;"}
XML_DECLARATION = '<?xml version="1.0" encoding="utf-8"?>\n'
BLANK_OR_PADDED_PATTERN = r"\A\Z|\A\s|\s\Z"
TRAILING_NULL_PATTERN = r"\x00\Z"  # NumPy pads text with this character
XML_FORBIDDEN_PATTERN = f"{CONTROL_CHARACTER_PATTERN}|{LINE_END_PATTERN}"
NPZ_FORBIDDEN_PATTERN = f"{TRAILING_NULL_PATTERN}|{LINE_END_PATTERN}"


@dataclass(frozen=True)
class Writer:
    """An output format, with the limits of what it can store."""

    title: str
    suffix: str
    encode: Callable[[Network], bytes]
    forbidden_name_pattern: str  # matches the node and class names that would not be read back
    max_links: int = MAX_LINKS
    can_store_features: bool = False

    @property
    def label(self) -> str:
        """The title and the suffix, for menus and messages."""
        return f"{self.title} ({self.suffix})"

    def drops_features(self, network: Network) -> bool:
        return network.features is not None and not self.can_store_features

    def check_can_store(self, network: Network) -> None:
        """Raise `InputError` if the format cannot hold the links or the names of `network`."""
        if not network.n_links:
            raise InputError(f"{network.title} has no links to save.")
        _check_limit(self.label, network.n_links, self.max_links, "links")
        names = network.names + network.class_names
        name = next(filter(re.compile(self.forbidden_name_pattern).search, names), None)
        if name is not None:
            raise InputError(f"{self.label} cannot hold the name {name!r}. Choose another format.")

    def write(self, network: Network) -> bytes:
        """Return the content of a file of `network`. Raises `InputError` if `load` would."""
        self.check_can_store(network)
        data = self.encode(network)
        _check_limit(self.label, math.ceil(len(data) / 2**20), MAX_FILE_BYTES >> 20, "MB")
        return data


def encode_graphml(network: Network) -> bytes:
    declarations, nodes, links = _format_xml_elements(
        network,
        declaration_template='<key id="{0}" for="node" attr.name="{0}" attr.type="string"/>',
        value_template='<data key="{}">{}</data>',
        node_template="<node id={0}>{1}</node>",
    )
    return (
        f'{XML_DECLARATION}<graphml xmlns="http://graphml.graphdrawing.org/xmlns">{declarations}\n'
        f'<graph edgedefault="undirected">\n{nodes}\n{links}\n</graph></graphml>\n'
    ).encode()


def encode_gexf(network: Network) -> bytes:
    declarations, nodes, links = _format_xml_elements(
        network,
        declaration_template='<attribute id="{0}" title="{0}" type="string"/>',
        value_template='<attvalue for="{}" value="{}"/>',
        node_template="<node id={0} label={0}><attvalues>{1}</attvalues></node>",
    )
    return (
        f'{XML_DECLARATION}<gexf xmlns="http://www.gexf.net/1.2draft" version="1.2">\n'
        '<graph defaultedgetype="undirected">'
        f'<attributes class="node">{declarations}</attributes>\n'
        f"<nodes>\n{nodes}\n</nodes>\n<edges>\n{links}\n</edges>\n</graph></gexf>\n"
    ).encode()


def _format_xml_elements(
    network: Network, *, declaration_template: str, value_template: str, node_template: str
) -> tuple[str, str, str]:
    """Return the XML of the attribute declarations, of the nodes, and of the links.

    `declaration_template` is formatted with an attribute's name, `value_template` with its name and
    value, and `node_template` with a node's quoted id and its formatted values.
    """
    # Plain strings: lxml takes 2 to 6 times as long to write these, and networkx 10 to 30 times.
    ids = [f'"{escape(name, XML_ESCAPES)}"' for name in network.names]
    declarations = declaration_template.format("class")
    class_elements = [
        value_template.format("class", escape(name, XML_ESCAPES)) for name in network.class_names
    ]
    values = _map_class_texts(network, class_elements)
    if network.split:
        declarations += declaration_template.format(SPLIT_ATTRIBUTE)
        values += [
            value_template.format(SPLIT_ATTRIBUTE, part_name)
            for part_name in build_split_column(network.split, len(ids))
        ]
    links = zip(range(network.n_links), *network.links.T.tolist(), strict=True)
    return (
        declarations,
        "\n".join(map(node_template.format, ids, values, strict=True)),
        "\n".join(
            [f'<edge id="{index}" source={ids[u]} target={ids[v]}/>' for index, u, v in links]
        ),
    )


def _map_class_texts(network: Network, texts: Sequence[str]) -> np.ndarray:
    """Return `texts[label]` for each node's label, or "" where the node has no class."""
    labels = np.full(network.n_nodes, -1) if network.labels is None else network.labels
    return np.array([*texts, ""], dtype=object)[labels]


def encode_edge_list(network: Network) -> bytes:
    """Return CSV with a row for each link, then one without a target for each isolated node."""
    import pandas as pd

    # Each key follows "Source" and "Target" in the names of two columns.
    node_columns = {
        "": pd.Categorical(network.names),
        " position": pd.array(np.arange(network.n_nodes)),
    }
    if network.labels is not None:
        node_columns[" class"] = pd.Categorical(_map_class_texts(network, network.class_names))
    if network.split:
        part_names = build_split_column(network.split, network.n_nodes)
        node_columns[f" {SPLIT_ATTRIBUTE}"] = pd.Categorical(part_names)
    isolated_nodes = np.flatnonzero(network.degrees == 0)
    isolated_rows = np.column_stack([isolated_nodes, np.full_like(isolated_nodes, -1)])
    rows = np.vstack([network.links, isolated_rows])
    columns = {
        endpoint + suffix: values.take(node_indices, allow_fill=True)
        for suffix, values in node_columns.items()
        for endpoint, node_indices in zip(("Source", "Target"), rows.T, strict=True)
    }
    data = encode_csv(pd.DataFrame(columns))
    _check_limit("An edge list", data.count(b"\n") - 1, MAX_LINKS, "rows")
    return data


def encode_npz(network: Network) -> bytes:
    """Return an .npz file with the arrays that Nettack and DeepRobust read, and the names."""
    arrays: dict[str, Any] = {"node_names": network.names}
    for prefix, matrix in ("adj", network.adjacency), ("attr", network.features):
        if matrix is not None:
            for part in "data", "indices", "indptr", "shape":
                arrays[f"{prefix}_{part}"] = getattr(matrix, part)
    if network.labels is not None:
        arrays |= {"labels": network.labels, "class_names": network.class_names}
    if network.split:
        arrays |= zip(("idx_train", "idx_val", "idx_test"), network.split, strict=True)
    if network.features is not None:
        _check_limit("An .npz file", network.features.shape[1], MAX_FEATURES, "features")
    arrays = {name: np.asarray(array) for name, array in arrays.items()}
    # `load` rejects a compressed file that unpacks to more than `MAX_UNPACKED_BYTES`.
    unpacked_bytes = sum(array.nbytes + NPY_HEADER_BYTES for array in arrays.values())
    save_arrays = np.savez_compressed if unpacked_bytes <= MAX_UNPACKED_BYTES else np.savez
    buffer = BytesIO()
    save_arrays(buffer, allow_pickle=False, **arrays)
    return buffer.getvalue()


WRITERS = {
    "graphml": Writer("GraphML", ".graphml", encode_graphml, XML_FORBIDDEN_PATTERN, MAX_XML_LINKS),
    "gexf": Writer("GEXF", ".gexf", encode_gexf, XML_FORBIDDEN_PATTERN, MAX_XML_LINKS),
    "edges": Writer(
        "Edge list",
        ".csv",
        encode_edge_list,
        f"{CONTROL_CHARACTER_PATTERN}|{BLANK_OR_PADDED_PATTERN}",
    ),
    "npz": Writer("DeepRobust", ".npz", encode_npz, NPZ_FORBIDDEN_PATTERN, can_store_features=True),
}


def get_writer(path: Path) -> Writer:
    """Return the writer that the suffix of `path` names."""
    writer_by_suffix = {writer.suffix: writer for writer in WRITERS.values()}
    if path.suffix.lower() not in writer_by_suffix:
        raise InputError(f"{path.name}: the name must end in one of {', '.join(writer_by_suffix)}.")
    return writer_by_suffix[path.suffix.lower()]


def save(network: Network, path: str | PathLike[str]) -> None:
    """Write a network to a file that `load` reads back.

    Every format keeps the links, the node names and their order, isolated nodes, each node's class
    and the split. Only .npz keeps the features. Other node attributes are not saved.

    Parameters
    ----------
    network
        The network to write.
    path
        The output file, which is replaced if it exists. Its suffix, in any letter case, selects the
        format: ".graphml", ".gexf", ".csv" (an edge list) or ".npz" (the arrays that Nettack and
        DeepRobust read).

    Raises
    ------
    InputError
        If `network` is not a `Network` or has no links; if `path` has another suffix or cannot be
        written; if the format cannot hold a node or class name (control characters in XML and CSV,
        leading or trailing spaces in CSV, a leading or trailing line end in any format); or if the
        file would exceed a limit of `load`. GraphML and GEXF are limited to 1,000,000 links.

    Examples
    --------
    >>> import tempfile
    >>> import netattack as na
    >>> network = na.load("karate")
    >>> with tempfile.TemporaryDirectory() as directory:
    ...     na.save(network, f"{directory}/karate.graphml")
    ...     reloaded = na.load(f"{directory}/karate.graphml")
    >>> reloaded.fingerprint == network.fingerprint
    True
    """
    check_network(network)
    path = to_path(path)
    writer = get_writer(path)
    validate_output_path(path)
    write_file(path, writer.write(network))


def _check_limit(format_title: str, count: int, limit: int, unit: str) -> None:
    if count > limit:
        raise InputError(f"{format_title} is limited to {limit:,} {unit}. Choose another format.")
