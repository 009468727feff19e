"""Loading a built-in network by name, or a network from a file."""

import re
from collections.abc import Sequence
from dataclasses import asdict
from os import PathLike, fspath
from pathlib import Path
from typing import Any, Literal, cast

from ..core.errors import (
    InputError,
    check_flag,
    check_type,
    format_suggestion,
    to_list,
)
from ..core.network import Network
from ..io.files import InputFile
from ..io.options import ALL_FEATURES, ReadOptions, validate_read_options
from ..io.parsed_graph import NO_SPLIT
from ..runtime.paths import to_path
from .catalogue import CATALOGUE, load_builtin
from .prepare import prepare_network

Source = str | PathLike[str]


def load(
    source: Source,
    *,
    nodes: Source | None = None,
    label: str | None = None,
    features: Sequence[str] | Literal["all"] | None = None,
    names: str | None = None,
    split: Source | None = None,
    columns: Sequence[str | int] | None = None,
    header: bool | None = None,
    sheet: str | None = None,
    shape: str | None = None,
    weight: str | int | None = None,
    negative: str | None = None,
    id_column: str | int | None = None,
    encoding: str | None = None,
    force: bool = False,
    communities: bool = False,
    largest_component: bool = False,
) -> Network:
    r"""Load a built-in network by name, or a network from a file.

    The result is undirected and unweighted, without duplicate links or self-loops. Its `notes` list
    everything that loading changed, inferred or ignored. Where a file has two plausible readings,
    the error gives the argument that selects each.

    Parameters
    ----------
    source
        A path, or the name of a built-in network: "karate", "dolphins", "polbooks", "football",
        "polblogs", "cora", "citeseer" and "pubmed" have classes, and the last three have features;
        "neural", "metabolic" and "jazz" have neither, and the last two are downloaded on first use.
        A file's format is detected from its content, and then from its suffix: an edge list or
        adjacency matrix as text or in a workbook, an adjacency list, SIF, node-link JSON, GML,
        GraphML, GEXF, Pajek, Matrix Market, NumPy (.npz, .npy), MATLAB or LINQS (.cites). It may be
        compressed with gzip, bzip2 or xz, or be in a zip or tar archive.
    nodes
        The path of a node table, which has a row for each node and whose columns become node
        attributes. By default, a node table in the same archive or workbook is used, or the
        .content file beside a .cites file.
    label
        The node attribute that holds the classes. By default, the format's own classes, or an
        attribute named "class", or one named like "group" or "community" that has few values.
    features
        The node attributes to use as features, or "all" for every numeric one; an empty list gives
        none. By default, only a feature matrix: an array, a vector in one cell, or 20 or more
        numeric columns.
    names
        The node attribute that holds the node names, or "id" for the ids that the links use. By
        default, an attribute named like "label" or "name", or else the ids.
    split
        The division into training, validation and test nodes: the path of a JSON or .npz file with
        lists or masks such as "idx_train", the name of a node attribute, or "none" to ignore the
        file's split. By default, any split among the node attributes or arrays of the file.
    columns
        The two columns of an edge list that hold the endpoints, each by name or by number from 1.
        By default, those named like Source and Target, or else the first two.
    header
        Whether the first row of the network's table names its columns. By default, it is inferred.
    sheet
        The name of the workbook's sheet, or of the archive's file, that holds the links.
    shape
        The layout of a table: "links" (a row for each link), "two-mode-links" (the same, but equal
        ids in the two columns are different nodes), "transposed" (a column for each link),
        "nominations" (a row for each node and those it names), "matrix" or "two-mode-matrix".
    weight
        The column of an edge list, by name or by number from 1, in which 0 or a missing value means
        no link; or "none" if every row is a link. By default, a column named like "weight".
    negative
        Whether to "drop" or to "keep" the links of negative weight. Required if there are any.
    id_column
        The node table's column of ids, by name or by number from 1; or "none" if its rows are the
        nodes in order, numbered from 0 or 1. By default, the column that matches the network.
    encoding
        The encoding of the text files, such as "cp1252" or "utf-16". By default, UTF-8.
    force
        Whether to accept an implausible network: one that is complete, has two nodes from many
        rows, or has one end of every link among a few nodes.
    communities
        Whether to use the 50 largest Louvain communities as the classes, in place of any others.
    largest_component
        Whether to keep only the largest connected component.

    Returns
    -------
    Network
        The network, with any classes, features and split.

    Raises
    ------
    InputError
        If an argument has the wrong type; if `source` is neither a built-in name nor a readable
        file; if a file is malformed, ambiguous, implausible, has no links or exceeds a size limit;
        if a named attribute or column does not exist; if `label` is a column of names or is
        combined with `communities`; if a named feature determines the class; if fewer than two
        communities are found; or if a download fails. A built-in network accepts only
        `communities`, `largest_component`, and a file or "none" as `split`.

    Examples
    --------
    >>> import netattack as na
    >>> network = na.load("karate")
    >>> network.n_nodes, network.n_links
    (34, 78)

    An edge list with a node table:

    >>> import tempfile
    >>> from pathlib import Path
    >>> with tempfile.TemporaryDirectory() as directory:
    ...     links, nodes = Path(directory, "links.csv"), Path(directory, "nodes.csv")
    ...     _ = links.write_text("Source,Target\n1,2\n2,3\n3,3\n")
    ...     _ = nodes.write_text("Id,Label,party\n1,Ann,red\n2,Bob,red\n3,Cy,blue\n")
    ...     network = na.load(links, nodes=nodes, label="party")
    >>> network.names, network.class_names
    (('Ann', 'Bob', 'Cy'), ('blue', 'red'))
    >>> network.notes
    ('Dropped 1 self-loop.',)
    """
    check_type("label", label, str | None, "the name of an attribute")
    check_type("names", names, str | None, "the name of an attribute")
    check_flag("communities", communities)
    check_flag("largest_component", largest_component)
    if not isinstance(features, str | None):
        features = to_list("features", features, "names")
        for feature in features:
            check_type("Each item of features", feature, str, "the name of an attribute")
    elif features not in (None, ALL_FEATURES):
        raise InputError(f'features must be a list of attribute names, or "all"; got {features!r}.')
    options = validate_read_options(
        ReadOptions(
            columns=cast(Any, columns),
            header=header,
            sheet=sheet,
            shape=shape,
            weight=weight,
            negative=negative,
            id_column=id_column,
            encoding=encoding,
            force=force,
        )
    )
    if communities and label is not None:
        raise InputError(f"Give label or communities, not both; got label={label!r}.")
    path = _resolve_path_argument("source", source)
    split_source = None if split is None else _resolve_split_argument(split)
    name = source.lower() if isinstance(source, str) else None
    if name is not None and name in CATALOGUE and (name == source or not path.is_file()):
        file_arguments = asdict(options) | {"force": options.force or None}
        file_arguments |= {"nodes": nodes, "label": label, "features": features, "names": names}
        if given_names := [key for key, value in file_arguments.items() if value is not None]:
            raise InputError(f"{name} is built in; options such as {given_names[0]} are for files.")
        if isinstance(split_source, str) and split_source != NO_SPLIT:
            raise InputError(f"Cannot read the split {split_source}: there is no such file.")
        network = load_builtin(name)
    elif re.fullmatch(r"[\w -]{0,50}", fspath(source)) and not (source and path.exists()):
        raise InputError(
            f"{fspath(source)!r} is neither a file nor a built-in network "
            f"({', '.join(CATALOGUE)}).{format_suggestion(path.name, CATALOGUE)}"
        )
    else:
        from ..io.build import build_network_from_graph
        from ..io.reader import read_parsed_graph

        if nodes is None and path.suffix == ".cites" and path.with_suffix(".content").exists():
            nodes = path.with_suffix(".content")
        file = InputFile.from_path(path)
        node_file = None
        if nodes is not None:
            node_file = InputFile.from_path(_resolve_path_argument("nodes", nodes))
        graph = read_parsed_graph(file, node_file, options)
        network = build_network_from_graph(graph, label, features, names, split_source)
    return prepare_network(
        network, split_source, communities=communities, largest_component=largest_component
    )


def _resolve_split_argument(split: Source) -> InputFile | str:
    """Return `split` itself if it is a string without a directory or suffix, or else its file."""
    path = _resolve_path_argument("split", split)
    is_attribute_name = isinstance(split, str) and not re.search(r"[/\\]|\.[A-Za-z]+$", split)
    return str(split) if is_attribute_name else InputFile.from_path(path)


def _resolve_path_argument(parameter: str, value: Source) -> Path:
    check_type(parameter, value, str | PathLike, "a name or a path")
    return to_path(value)
