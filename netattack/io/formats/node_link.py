"""Parsing JSON with lists of nodes and links, as networkx, D3, Cytoscape and sigma write it."""

import json
from typing import Any

from ..files import InputFile
from ..options import ReadOptions
from ..parsed_graph import ParsedGraph
from ..split_columns import TRAIN_PART, find_part_keys
from .graph_builder import AttributeKey, GraphBuilder, Text

MAX_VALUES = 10_000_000  # each becomes a Python object
ID_KEYS = ("id", "key", "name")
LINK_KEYS = {"source", "target", "from", "to", "id", "key"}  # those that are not attributes

Item = dict[str, Any]  # the JSON object of a node or a link


def read_graph(file: InputFile, options: ReadOptions) -> ParsedGraph:
    document = parse_json(file)
    nodes, links = _extract_nodes_and_links(file, document)
    endpoint_pairs = [
        (link.get("source", link.get("from")), link.get("target", link.get("to"))) for link in links
    ]
    builder = GraphBuilder(file)
    builder.add_graph()
    builder.is_directed = isinstance(document, dict) and document.get("directed") is True
    if not nodes:
        endpoint_ids = (_convert_to_text(endpoint) for pair in endpoint_pairs for endpoint in pair)
        nodes = [{"id": node_id} for node_id in dict.fromkeys(endpoint_ids)]
    id_key = _find_id_key(nodes, endpoint_pairs)
    for index, node in enumerate(nodes):
        node_id = node.pop(id_key, None) if id_key else index
        if not id_key and "id" in node:
            node.setdefault("name", node.pop("id"))
        values: dict[AttributeKey, Text] = {
            key: _convert_to_text(value) for key, value in node.items()
        }
        for key, value in node.items():
            if type(value) in (int, float):
                values[key] = builder.normalize_number(key, str(value))
        builder.add_node(_convert_to_text(node_id), values)
    for link, (source, target) in zip(links, endpoint_pairs, strict=True):
        for key, value in link.items():
            if key not in LINK_KEYS:
                builder.add_link_value(key, _convert_to_text(value))
        builder.add_link(_convert_to_text(source), _convert_to_text(target))
    return builder.build_graph()


def parse_json(file: InputFile) -> Any:
    """Return the JSON document in `file`, after checking the number of its values."""
    file.check_element_density(b"{", b"[")
    file.check_limit(sum(map(file.text.count, ",{[")), MAX_VALUES, "values")
    try:
        return json.loads(file.text)
    except json.JSONDecodeError as error:
        raise file.make_error(f"this is not valid JSON: {error.msg}.", error.lineno) from error


def _extract_nodes_and_links(file: InputFile, document: Any) -> tuple[list[Item], list[Item]]:
    match document:
        case {"elements": elements}:  # Cytoscape
            return _extract_nodes_and_links(file, elements)
        case {"nodes": [*nodes], "adjacency": [*rows]} if len(nodes) == len(rows):  # networkx
            nodes = _unwrap_items(file, nodes)
            return nodes, [
                link | {"source": node.get("id"), "target": link.get("id")}
                for node, row in zip(nodes, rows, strict=True)
                for link in _unwrap_items(file, row)
            ]
        case {"links": [*links]} | {"edges": [*links]}:
            return _unwrap_items(file, document.get("nodes", [])), _unwrap_items(file, links)
        case {} if TRAIN_PART in find_part_keys(document):
            raise file.make_error("this is a split. Give it as the split, beside its network.")
        case [{}, *_]:  # one list of links, and possibly nodes
            items = _unwrap_items(file, document)
            links = [item for item in items if "target" in item or "to" in item]
            if links:
                return [item for item in items if "target" not in item and "to" not in item], links
    raise file.make_error(
        'this JSON has no list of "links" or "edges". Export it as node-link JSON.'
    )


def _unwrap_items(file: InputFile, items: Any) -> list[Item]:
    """Return `items`, each with its "data" (Cytoscape) or "attributes" (sigma) merged into it."""
    if not isinstance(items, list) or not all(isinstance(item, dict) for item in items):
        raise file.make_error(
            'each node and link must be an object, such as {"source": 1, "target": 2}.'
        )
    for item in items:
        for wrapper_key in "data", "attributes":
            if isinstance(item.get(wrapper_key), dict):
                item |= item.pop(wrapper_key) | item
    return items


def _find_id_key(nodes: list[Item], endpoint_pairs: list[tuple[Any, Any]]) -> str | None:
    """Return the key of `nodes` that links refer to; None if they use indices, as old D3 does."""
    keys = [key for key in ID_KEYS if nodes and key in nodes[0]]
    endpoint_ids = {_convert_to_text(endpoint) for pair in endpoint_pairs for endpoint in pair}
    for key in keys:
        if endpoint_ids <= {_convert_to_text(node.get(key)) for node in nodes}:
            return key
    has_integer_endpoints = all(
        isinstance(endpoint, int) for pair in endpoint_pairs for endpoint in pair
    )
    if keys and (not has_integer_endpoints or isinstance(nodes[0][keys[0]], int)):
        return keys[0]
    return None


def _convert_to_text(value: Any) -> Text:
    """Return a JSON value as text, or None for null and NaN."""
    if value is None or value != value:
        return None
    if isinstance(value, str):
        return value.encode(errors="replace").decode()  # JSON allows half a surrogate pair
    return str(value) if isinstance(value, int | float) else json.dumps(value)
