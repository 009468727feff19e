"""The source and options from which a session's network is loaded, and their form in a URL."""

from collections.abc import Hashable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from ...core.errors import MAX_SEED, InputError
from ...core.network import Network
from ...datasets.catalogue import CATALOGUE, load_builtin
from ...datasets.planted import planted
from ...datasets.prepare import prepare_network
from ...io.build import build_network_from_graph, list_feature_columns
from ...io.features import FeatureColumns
from ...io.files import InputFile
from ...io.node_preview import read_node_preview
from ...io.node_table import NodeTableMatch
from ...io.options import ReadOptions
from ...io.parsed_graph import ParsedGraph
from ...io.reader import Preview, match_node_table, read_parsed_graph, read_preview
from ..params import ParamCodec, build_choice_codec, build_float_codec, build_integer_codec

NODE_COUNTS = 50, 100, 200, 500, 1000, 2000, 5000, 10_000, 20_000, 50_000, 100_000
# The arguments of `planted`, in the order in which a URL holds them.
PLANTED_CODECS: dict[str, ParamCodec[Any]] = {
    "n_nodes": build_choice_codec(NODE_COUNTS),
    "classes": build_integer_codec(2, 12),
    "degree": build_integer_codec(2, 30),
    "mixing": build_float_codec(0.0, 0.8),
    "skew": build_float_codec(0.0, 1.0),
    "seed": build_integer_codec(0, MAX_SEED),
}


PlantedArguments = tuple[float, ...]  # one value for each key of `PLANTED_CODECS`


@dataclass(frozen=True)
class UploadedFiles:
    """A network file, with its optional node table and the options for reading them."""

    network_file: InputFile
    node_table: InputFile | None = None
    options: ReadOptions = field(default_factory=ReadOptions)

    @cached_property
    def parsed_graph(self) -> ParsedGraph:
        return read_parsed_graph(self.network_file, self.node_table, self.options)

    @cached_property
    def preview(self) -> Preview | None:
        """The first rows of `network_file`, or None if it is unreadable or is no table.

        If `options` do not fit the table, all but `sheet` and `encoding` are inferred.
        """
        fallback_options = ReadOptions(sheet=self.options.sheet, encoding=self.options.encoding)
        for options in dict.fromkeys([self.options, fallback_options]):
            with suppress(InputError):
                return read_preview(self.network_file, options)
        return None

    @cached_property
    def graph_without_table(self) -> ParsedGraph:
        if not self.node_table:
            return self.parsed_graph
        return self.with_node_table(None).parsed_graph

    @cached_property
    def table_preview(self) -> Preview | None:
        """The first rows of `node_table`, or None without one or if either file is unreadable."""
        if self.node_table:
            with suppress(InputError):
                return read_node_preview(self.graph_without_table, self.node_table, self.options)
        return None

    @property
    def attribute_source(self) -> Hashable:
        """A key that is equal for uploads whose node attributes come from the same table."""
        if not self.node_table:
            return self
        return self.node_table, self.options.id_column, self.options.encoding

    def with_node_table(self, node_table: InputFile | None) -> UploadedFiles:
        """Return these files with `node_table`, without the options of the previous one."""
        return UploadedFiles(self.network_file, node_table, replace(self.options, id_column=None))

    def match_node_table(self, node_table: InputFile) -> NodeTableMatch:
        """Return how the ids of `node_table` compare with those of `network_file` alone."""
        options = replace(self.options, id_column=None)
        return match_node_table(self.graph_without_table, node_table, options)


@dataclass(frozen=True)
class DatasetSpec:
    """All that is needed to load a network again with one option changed.

    The fields after `base` correspond to the arguments of `netattack.load` with the same names.
    """

    base: str | PlantedArguments | UploadedFiles | Network  # a str names a built-in network
    label: str | None = None
    features: tuple[str, ...] | str | None = None
    communities: bool = False
    largest_component: bool = False
    names: str | None = None
    split: InputFile | str | None = None  # a file, or NO_SPLIT

    @property
    def upload(self) -> UploadedFiles | None:
        return self.base if isinstance(self.base, UploadedFiles) else None

    @property
    def source(self) -> Hashable:
        """A key that is equal for specs that differ only in their options or node table."""
        return self.upload.network_file if self.upload else self.base

    @cached_property
    def default_feature_columns(self) -> FeatureColumns:
        """The use of each numeric attribute if `features` is None. Only an upload has any."""
        if not self.upload:
            return FeatureColumns([], [], [])
        graph = self.upload.parsed_graph
        return list_feature_columns(graph, self.label, None, self.names, self.split)

    def with_upload(self, upload: UploadedFiles) -> DatasetSpec:
        """Return this spec for `upload`. Options that name attributes need the same node table."""
        if self.upload and self.upload.attribute_source == upload.attribute_source:
            return replace(self, base=upload)
        return DatasetSpec(upload, largest_component=self.largest_component, split=self.split)

    def load_network(self) -> Network:
        match self.base:
            case str():
                network = load_builtin(self.base)
            case tuple():
                arguments: dict[str, Any] = dict(zip(PLANTED_CODECS, self.base, strict=True))
                network = planted(**arguments)
            case UploadedFiles():
                network = build_network_from_graph(
                    self.base.parsed_graph, self.label, self.features, self.names, self.split
                )
            case _:
                network = self.base
        return prepare_network(
            network,
            self.split,
            communities=self.communities,
            largest_component=self.largest_component,
        )

    def to_query_value(self) -> str | None:
        """Return the URL value from which `parse_dataset_spec` rebuilds this spec in any session.

        Return None if the spec depends on an upload or a `Network` object, or sets `split`.
        """
        if isinstance(self.base, UploadedFiles | Network) or self.split:
            return None
        parts = [self.base] if isinstance(self.base, str) else ["planted", *map(str, self.base)]
        value = "_".join(parts)
        if self.largest_component:
            value += "~largest"
        if self.communities:
            value += "~detected"
        return value


def parse_dataset_spec(text: str) -> DatasetSpec:
    """Return the spec for a URL value such as `karate~detected` or `planted_200_4_8_0.1_0.0_0`.

    Raises `InputError` if `text` has an unknown name or suffix, or an argument out of range.
    """
    source, *suffixes = text.split("~")
    name, *argument_texts = source.split("_")
    base: str | PlantedArguments
    if name == "planted" and len(argument_texts) == len(PLANTED_CODECS):
        arguments = zip(PLANTED_CODECS.items(), argument_texts, strict=True)
        base = tuple(codec.parse(key, argument, None) for (key, codec), argument in arguments)
    else:
        base = build_choice_codec(CATALOGUE).parse("network", source, None)
    suffix_codec = build_choice_codec(("largest", "detected"))
    flags = {suffix_codec.parse("A change to a network", suffix, None) for suffix in suffixes}
    return DatasetSpec(base, communities="detected" in flags, largest_component="largest" in flags)
