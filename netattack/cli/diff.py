"""`netattack diff`: recover a trace from a clean and an attacked network."""

from argparse import ArgumentParser, Namespace
from dataclasses import asdict
from pathlib import Path

from ..core.errors import InputError
from ..core.formatting import pluralize
from ..datasets.catalogue import CATALOGUE
from ..io.options import ReadOptions
from ..traces.difference import FLIP_ORDER_NOTE, diff, get_incident_flips, summarize_difference
from ..traces.likely_targets import estimate_targets
from ..traces.matching import match_networks
from ..traces.trace import Trace
from .outputs import print_notes, validate_html_path, write_slideshow
from .source import add_network_arguments, load_network_from_arguments, load_with_read_flags

MAX_LISTED_NODES = 10  # if the attack does not appear to be targeted


def add_arguments(parser: ArgumentParser) -> None:
    add_network_arguments(parser)
    parser.add_argument("attacked", help="the same network after the attack")
    parser.add_argument("--target", metavar="NAME", help="put this node's own flips first")
    parser.add_argument("--json", action="store_true", help="print the saved-attack format")
    parser.add_argument("--html", type=Path, metavar="FILE", help="write an offline slideshow")


def run_command(arguments: Namespace) -> None:
    if arguments.html:
        validate_html_path(arguments.html)
        if arguments.target is None:
            raise InputError("A slideshow needs a --target. Without --html, the likely ones show.")
    attacked = load_with_read_flags(arguments.attacked, arguments)
    if arguments.network in CATALOGUE:  # the flags are then for the attacked file only
        vars(arguments).update(asdict(ReadOptions()))
    matched = match_networks(load_network_from_arguments(arguments), attacked)
    trace = diff(matched.clean, matched.attacked, arguments.target)
    if arguments.html:
        write_slideshow(arguments.html, trace)
    print_notes([*matched.clean.notes, *(f"{attacked.title}: {note}" for note in attacked.notes)])
    print_notes(matched.notes)
    if arguments.json:
        print(trace.to_json())
        return
    print(summarize_difference(trace))
    if not trace.flips:
        return
    if trace.target is None:
        _print_likely_targets(trace)
    else:
        _print_incident_flips(trace, trace.target)


def _print_likely_targets(trace: Trace) -> None:
    estimate = estimate_targets(trace)
    if estimate.is_targeted:
        print(f"{pluralize(len(estimate.nodes), 'likely target')}. {estimate.reason}")
    else:
        print(estimate.reason)
    print("flips  position  name")
    listed = slice(None if estimate.is_targeted else MAX_LISTED_NODES)
    for node, flip_count in zip(estimate.nodes[listed], estimate.flip_counts[listed], strict=True):
        print(f"{flip_count:>5}  {node:>8}  {trace.network.names[node]}")


def _print_incident_flips(trace: Trace, target: int) -> None:
    names = trace.network.names
    flips = get_incident_flips(trace, target)
    print(f"{names[target]} has {pluralize(len(flips), 'flip')} of its own. {FLIP_ORDER_NOTE}")
    for step, flip in enumerate(flips, start=1):
        verb = "Added" if flip.added else "Removed"
        print(f"{step:>3}  {verb} {names[flip.u]} – {names[flip.v]}")
