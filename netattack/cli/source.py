"""The arguments that select and load a network, which most commands share."""

from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from dataclasses import fields
from typing import Any

from ..core.errors import InputError
from ..core.network import Network
from ..datasets import load
from ..io.options import ALL_FEATURES, NEGATIVE_POLICIES, AmbiguousFileError, ReadOptions, Shape


def add_network_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("network", help="a built-in name, or a file")
    group = parser.add_argument_group("reading the network")
    group.add_argument(
        "--nodes", metavar="FILE", help="a table of nodes, for names, classes and features"
    )
    group.add_argument("--label", metavar="NAME", help="the node attribute that holds the class")
    group.add_argument(
        "--features",
        nargs="*",
        metavar="NAME",
        help="the node attributes that are features, or all",
    )
    group.add_argument(
        "--names", metavar="NAME", help="the node attribute that holds the names, or id"
    )
    group.add_argument(
        "--split", metavar="FILE", help="a JSON or .npz file, a node attribute, or none"
    )
    group.add_argument(
        "--columns",
        nargs=2,
        metavar=("SOURCE", "TARGET"),
        help="an edge list's two columns of nodes, by name or by number from 1",
    )
    group.add_argument(
        "--header", action=BooleanOptionalAction, help="whether the first row names the columns"
    )
    group.add_argument("--sheet", metavar="NAME", help="the sheet or archived file with the links")
    group.add_argument("--shape", choices=[shape.value for shape in Shape], help="a table's layout")
    group.add_argument(
        "--weight", metavar="COLUMN", help="the column in which 0 is no link, or none"
    )
    group.add_argument("--negative", choices=NEGATIVE_POLICIES, help="for links of negative weight")
    group.add_argument(
        "--id-column", metavar="COLUMN", help="the node table's ids, or none for rows in node order"
    )
    group.add_argument("--encoding", metavar="NAME", help="of text files, such as cp1252")
    group.add_argument("--force", action="store_true", help="accept an implausible network")
    group.add_argument(
        "--communities", action="store_true", help="take detected communities as the classes"
    )
    group.add_argument(
        "--largest-component", action="store_true", help="keep only the largest component"
    )


def load_network_from_arguments(arguments: Namespace) -> Network:
    return load_with_read_flags(
        arguments.network,
        arguments,
        nodes=arguments.nodes,
        label=arguments.label,
        features=ALL_FEATURES if arguments.features == [ALL_FEATURES] else arguments.features,
        names=arguments.names,
        split=arguments.split,
        communities=arguments.communities,
        largest_component=arguments.largest_component,
    )


def load_with_read_flags(source: str, arguments: Namespace, **parameters: Any) -> Network:
    """Call `load` with the fields of `ReadOptions` in `arguments`. A question names their flags."""
    options = {field.name: getattr(arguments, field.name) for field in fields(ReadOptions)}
    try:
        return load(source, **options, **parameters)
    except AmbiguousFileError as error:
        raise InputError(error.format_message(use_flags=True)) from error
