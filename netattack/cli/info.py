"""`netattack info`: print the size, source, split and notes of a network."""

import json
from argparse import ArgumentParser, Namespace

from .source import add_network_arguments, load_network_from_arguments


def add_arguments(parser: ArgumentParser) -> None:
    add_network_arguments(parser)
    parser.add_argument("--json", action="store_true", help="print JSON")


def run_command(arguments: Namespace) -> None:
    network = load_network_from_arguments(arguments)
    counts = {
        "nodes": network.n_nodes,
        "links": network.n_links,
        "classes": len(network.class_names),
    }
    if arguments.json:
        record: dict[str, object] = dict(counts)
        if network.split:
            record["split"] = {name: len(nodes) for name, nodes in network.split._asdict().items()}
        record["notes"] = network.notes
        print(json.dumps(record))
        return
    print(f"{network.title}: " + ", ".join(f"{count:,} {noun}" for noun, count in counts.items()))
    credit = f"Data: {network.credit}." if network.credit else None
    split = f"Split: {network.split}." if network.split else None
    for line in filter(None, [network.description, credit, split, *network.notes]):
        print(line)
