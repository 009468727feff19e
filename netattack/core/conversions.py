"""Conversion between the fields of a `Network` and networkx or PyTorch Geometric graphs."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import scipy.sparse as sp

from . import arrays
from .errors import MAX_NODES, InputError, check_integer, check_type
from .split import Split

if TYPE_CHECKING:
    import networkx as nx
    from torch_geometric.data import Data

PYG_MASK_KEYS = ("train_mask", "val_mask", "test_mask")


def extract_networkx_arguments(
    graph: nx.Graph, label: str | None, options: Mapping[str, Any]
) -> dict[str, Any]:
    """Return the keyword arguments of `Network.from_links` for `graph`, merged with `options`."""
    import networkx as nx

    check_type("graph", graph, nx.Graph, "a networkx graph")
    check_type("label", label, str | None, "the name of an attribute")
    if conflicting := options.keys() & {"links", "names", "labels", "attributes"}:
        raise InputError(f"from_networkx takes the {min(conflicting)} from the graph.")
    index_by_node = {node: index for index, node in enumerate(graph)}
    keys = dict.fromkeys(key for _, data in graph.nodes(data=True) for key in data)
    attributes = {str(key): [data.get(key) for data in graph.nodes.values()] for key in keys}
    if label is not None and label not in attributes:
        attribute_names = ", ".join(attributes) or "none"
        raise InputError(f"No node has the attribute {label!r}. Attributes: {attribute_names}.")
    return {
        "links": [(index_by_node[u], index_by_node[v]) for u, v in graph.edges()],
        "names": graph,
        "labels": None if label is None else attributes[label],
        "attributes": attributes,
        **options,
    }


def to_networkx(
    names: Sequence[str], links: np.ndarray, labels: np.ndarray | None, class_names: Sequence[str]
) -> nx.Graph:
    import networkx as nx

    graph = nx.Graph()
    graph.add_nodes_from(names)
    for name, label in zip(names, () if labels is None else labels, strict=False):
        if label >= 0:
            graph.nodes[name]["class"] = class_names[label]
    graph.add_edges_from((names[u], names[v]) for u, v in links.tolist())
    return graph


def extract_pyg_arguments(data: Data, options: Mapping[str, Any]) -> dict[str, Any]:
    """Return the keyword arguments of `Network.from_links` for `data`, merged with `options`.

    The class indices of `data.y` are kept, even if a class has no node.
    """
    from torch_geometric.data import Data

    check_type("data", data, Data, "one graph, a torch_geometric.data.Data such as dataset[0]")
    if conflicting := options.keys() & {"links", "labels", "features", "split"}:
        raise InputError(f"from_pyg takes the {min(conflicting)} from the data.")
    if data.edge_index is None:
        raise InputError("The data has no edge_index.")
    node_count = data.num_nodes
    check_integer("The data's number of nodes", node_count, 1, MAX_NODES)
    edge_index = _read_tensor(data, "edge_index")
    if edge_index.ndim != 2 or len(edge_index) != 2:
        raise InputError(f"edge_index must have two rows; got shape {edge_index.shape}.")
    arguments: dict[str, Any] = {
        "links": edge_index.T,
        "split": _read_pyg_split(data, node_count),
        "notes": _list_conversion_notes(data, edge_index, node_count),
    }
    if data.x is not None:
        features = _read_tensor(data, "x")
        arguments["features"] = features[:, None] if features.ndim == 1 else features
    if data.y is not None:
        labels = _convert_pyg_labels(_read_tensor(data, "y"), node_count)
        if labels.max() >= 0:
            arguments |= {"labels": labels, "class_names": range(labels.max() + 1)}
    names = arrays.resolve_node_names(options.get("names"), node_count)
    return {**arguments, **options, "names": names}


def _read_tensor(data: Data, key: str) -> np.ndarray:
    """Return the tensor `data[key]` as a dense NumPy array."""
    import torch

    tensor = data[key]
    check_type(key, tensor, torch.Tensor, "a tensor")
    tensor = tensor.detach().cpu().to_dense()
    return (tensor.float() if tensor.dtype == torch.bfloat16 else tensor).numpy()


def _convert_pyg_labels(y: np.ndarray, node_count: int) -> np.ndarray:
    """Return `y` as class indices. A negative number or NaN becomes -1, the unknown class."""
    if y.shape not in ((node_count,), (node_count, 1)):
        raise InputError(f"y must hold one class for each of {node_count:,} nodes; got {y.shape}.")
    y = np.where(y >= 0, y.astype(float), -1).ravel()
    if y.max() >= MAX_NODES or (y % 1).any():
        raise InputError("y must hold class numbers: 0, 1, 2 and so on.")
    return y.astype(np.int64)


def _read_pyg_split(data: Data, node_count: int) -> Split | None:
    """Return the split in the masks of `data`, or None if it has no `train_mask`."""
    if "train_mask" not in data:
        return None
    masks = {key: _read_tensor(data, key) for key in PYG_MASK_KEYS if key in data}
    for key, mask in masks.items():
        if mask.shape not in ((node_count,), (node_count, 1)) or not np.isin(mask, (0, 1)).all():
            hint = f" Choose one split, as in data.{key}[:, 0]." if mask.ndim == 2 else ""
            raise InputError(f"{key} must be True or False for each of {node_count:,} nodes.{hint}")
    train, validation, test = (np.flatnonzero(masks.get(key, ())) for key in PYG_MASK_KEYS)
    return Split.from_parts(node_count, train, validation, test if "test_mask" in masks else None)


def _list_conversion_notes(data: Data, edge_index: np.ndarray, node_count: int) -> list[str]:
    """Return a sentence for each way in which the network's links differ from those of `data`."""
    symmetric_arc_count = arrays.build_adjacency_from_links(edge_index.T, node_count).nnz
    u, v = edge_index.astype(np.int64)
    arc_keys = np.sort((u * node_count + v)[u != v])
    distinct_arc_count = len(arc_keys) - int(np.count_nonzero(arc_keys[1:] == arc_keys[:-1]))
    applies_by_note = {
        "Merged directions: every link now runs both ways.": distinct_arc_count
        < symmetric_arc_count,
        "Dropped repeated links.": distinct_arc_count < len(arc_keys),
        "Dropped self-loops.": len(arc_keys) < len(u),
        "Ignored the weights: every link counts the same.": "edge_weight" in data,
        "Ignored edge_attr.": "edge_attr" in data,
    }
    return [note for note, applies in applies_by_note.items() if applies]


def to_pyg(
    adjacency: sp.csr_array,
    features: sp.csr_array | None,
    labels: np.ndarray | None,
    split: Split | None,
) -> Data:
    import torch
    from torch_geometric.data import Data

    node_count = adjacency.shape[0]
    edge_index = np.stack(adjacency.nonzero()).astype(np.int64)
    data = Data(edge_index=torch.from_numpy(edge_index), num_nodes=node_count)
    if features is not None:
        data.x = torch.from_numpy(features.toarray())
    if labels is not None:
        data.y = torch.from_numpy(np.maximum(labels, -1))
    for key, nodes in zip(PYG_MASK_KEYS, split or (), strict=False):
        data[key] = torch.from_numpy(np.isin(np.arange(node_count), nodes))
    return data
