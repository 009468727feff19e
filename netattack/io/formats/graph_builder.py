"""Building a `ParsedGraph` from the node and link records of GML, GraphML, GEXF and JSON."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping
from decimal import Decimal

import numpy as np

from ...core.errors import MAX_LINKS, MAX_NODES
from ..files import InputFile
from ..line_ends import strip_line_ends
from ..parsed_graph import (
    NEGATIVE_PATTERN,
    ParsedGraph,
    format_quoted_list,
    select_common_attributes,
)
from .attribute_types import VALUE_PARSERS, ValueParser, normalize_typed_value

WEIGHT_KEYS = ("weight", "value")

Text = str | None
# An attribute's name, or else "node" or "edge" and the id of the attribute's declaration.
AttributeKey = str | tuple[str, Text]
AttributeValues = Mapping[AttributeKey, Text]


class GraphBuilder:
    """Accumulates nodes and links in any order, and keeps only what a `ParsedGraph` needs."""

    def __init__(self, file: InputFile) -> None:
        self.file = file
        self.nodes: dict[str, AttributeValues] = {}
        self.sources: list[str] = []
        self.targets: list[str] = []
        # For each link attribute, whether any link has a value other than 1.
        self.link_attributes: dict[AttributeKey, bool] = {}
        # For each link attribute, the indices of the links whose value is a negative number.
        self.negative_links: dict[AttributeKey, list[int]] = defaultdict(list)
        self.attribute_titles: dict[AttributeKey, str] = {}  # of the declared attributes
        self.value_parsers: dict[AttributeKey, ValueParser | None] = {}  # None for text
        # The first spelling of each typed value, by the attribute's title: networkx declares one
        # attribute for each type among the values.
        self.spellings: dict[str, dict[object, str]] = defaultdict(dict)
        self.attribute_defaults: dict[AttributeKey, Text] = {}
        self.is_directed = False
        self.has_graph = False
        self.notes: list[str] = []

    def add_graph(self) -> None:
        """Record a top-level graph. Raises `FileError` for a second one."""
        self.file.check_limit(2 if self.has_graph else 1, 1, "or more graphs")
        self.has_graph = True

    def declare_attribute(self, key: AttributeKey, title: str, type_name: str) -> None:
        """Record an attribute. Its values are text unless `type_name` is in `VALUE_PARSERS`."""
        self.attribute_titles[key] = title
        self.value_parsers[key] = VALUE_PARSERS.get(type_name.lower())

    def normalize_number(self, title: str, text: str) -> Text:
        """Return the first spelling of the number `text` in the node attribute `title`."""
        return normalize_typed_value(text, Decimal, self.spellings[title])

    def add_node(self, node_id: Text, values: AttributeValues) -> None:
        """Add a node. `values` is not copied, so the caller may fill it until `build_graph`."""
        if node_id is None:
            raise self.file.make_error("a node has no id.")
        if node_id in self.nodes:
            line_number = self._find_line_number("id", node_id)
            raise self.file.make_error(f"two nodes have the id {node_id!r}.", line_number)
        self.nodes[node_id] = values
        self.file.check_limit(len(self.nodes), MAX_NODES, "or more nodes")

    def add_link(self, source: Text, target: Text) -> None:
        if source is None or target is None:
            raise self.file.make_error(f"a link has no {'source' if source is None else 'target'}.")
        self.sources.append(source)
        self.targets.append(target)

    def add_link_value(self, key: AttributeKey, text: Text) -> None:
        """Record the attribute `key` of the link that `add_link` adds next."""
        if text and "-" in text and re.match(NEGATIVE_PATTERN, text.lstrip()):
            self.negative_links[key].append(len(self.sources))
        if text and not self.link_attributes.get(key):
            self.link_attributes[key] = not re.fullmatch(r"1(\.0*)?", text)

    def build_graph(self) -> ParsedGraph:
        if not self.has_graph:
            raise self.file.make_error("it must hold one graph, but holds none.")
        if not self.nodes:
            raise self.file.make_error("it has no nodes.")
        if any(strip_line_ends(node_id) != node_id for node_id in self.nodes):
            self._strip_node_ids()
        links = self._build_links()
        graph = ParsedGraph(list(self.nodes), links, is_directed=self.is_directed, notes=self.notes)
        graph.attributes.update(self._build_attribute_columns())
        ignored_titles = []
        graph.is_negative = np.zeros(len(links), bool)
        for key, has_other_value in self.link_attributes.items():
            title = key if isinstance(key, str) else self.attribute_titles.get(key, str(key[1]))
            if title.lower() in WEIGHT_KEYS:
                graph.is_weighted |= has_other_value
                graph.is_negative[self.negative_links[key]] = True
            else:
                ignored_titles.append(title)
        if ignored_titles:
            graph.notes.append(f"Ignored the links' {format_quoted_list(ignored_titles)}.")
        return graph

    def _strip_node_ids(self) -> None:
        """Strip the line ends of the node ids, and merge the nodes whose ids are then equal."""
        nodes: dict[str, dict[AttributeKey, Text]] = {}
        for raw_id, values in self.nodes.items():
            node_id = strip_line_ends(raw_id)
            merged_values = nodes.setdefault(node_id, {})
            for key, raw_text in values.items():
                text = raw_text and strip_line_ends(raw_text)
                if text and merged_values.get(key) not in (None, "", text):
                    raise self.file.make_error(
                        f"two nodes have the id {node_id!r} apart from a line end, "
                        f"but different values for {self._get_title(key)!r}."
                    )
                merged_values[key] = text or merged_values.get(key)
        self.nodes = dict(nodes)

    def _build_links(self) -> np.ndarray:
        """Return the links as pairs of node indices, each sorted unless the graph is directed."""
        self.file.check_limit(len(self.sources), MAX_LINKS, "links")
        index_by_id = {node_id: index for index, node_id in enumerate(self.nodes)}
        links = np.empty((len(self.sources), 2), dtype=np.int64)
        ids_by_endpoint = {"source": self.sources, "target": self.targets}
        for column, (endpoint, ids) in zip(links.T, ids_by_endpoint.items(), strict=True):
            column[:] = [index_by_id.get(node_id, -1) for node_id in ids]
            if (column < 0).any():  # only then, as stripping every endpoint is slow
                column[:] = [index_by_id.get(strip_line_ends(node_id), -1) for node_id in ids]
            if (column < 0).any():
                unknown_id = ids[int(column.argmin())]
                raise self.file.make_error(
                    f"a link's {endpoint} {unknown_id!r} is not a node.",
                    self._find_line_number(endpoint, unknown_id),
                )
        return links if self.is_directed else np.sort(links)

    def _build_attribute_columns(self) -> dict[str, list[Text]]:
        """Return a column for each node attribute by its title, with the defaults filled in."""
        key_counts = Counter(dict.fromkeys(self.attribute_defaults, 0))
        key_counts.update(key for values in self.nodes.values() for key in values)
        titles = {key: self._get_title(key) for key in key_counts}
        title_counts: Counter[str] = Counter()
        for key, count in key_counts.items():
            title_counts[titles[key]] += count

        def normalize_value(key: AttributeKey, text: Text) -> Text:
            if not text:
                return None
            if parse_value := self.value_parsers.get(key):
                return normalize_typed_value(text, parse_value, self.spellings[titles[key]])
            return strip_line_ends(text) or None

        defaults = {
            titles[key]: normalize_value(key, text) for key, text in self.attribute_defaults.items()
        }
        columns = {
            title: [defaults.get(title)] * len(self.nodes)
            for title in select_common_attributes(title_counts, len(self.nodes), self.notes)
        }
        for node_index, values in enumerate(self.nodes.values()):
            for key, text in values.items():
                if column := columns.get(titles[key]):
                    column[node_index] = normalize_value(key, text)
        return columns

    def _get_title(self, key: AttributeKey) -> str:
        if isinstance(key, str):
            return key
        if key not in self.attribute_titles:
            raise self.file.make_error(
                f"a node has the attribute {key[1]!r}, which is not declared."
            )
        return self.attribute_titles[key]

    def _find_line_number(self, key: str, node_id: str) -> int | None:
        """Return the first line on which `key` has the value `node_id`, or None."""
        pattern = rf"\b{key}(=|\s++)[\"']?{re.escape(node_id[:1000])}[\"'\s\]]"
        match = re.search(pattern.encode(), self.file.data)
        return self.file.data.count(b"\n", 0, match.start()) + 1 if match else None
