"""Questions about a parsed network of any format: negative weights, and implausible structure."""

import numpy as np

from ..core.formatting import pluralize
from .files import InputFile
from .options import NO_COLUMN, Reading, ReadOptions, make_question
from .parsed_graph import ParsedGraph, format_quoted_list
from .table import is_number

MIN_COMPLETE_NODES = 4  # a triangle is a plausible example
MIN_TWO_NODE_ROWS = 4
MIN_GROUPED_NODES = 6  # fewer cannot show that the other end has few values
MAX_GROUP_COUNT = 20


def resolve_negative_links(file: InputFile, graph: ParsedGraph, options: ReadOptions) -> None:
    """Drop or keep the links of negative weight as `options.negative` says, or else ask."""
    if graph.is_negative is None or not graph.is_negative.any():
        return
    links = pluralize(int(graph.is_negative.sum()), "link")
    if options.negative is None:
        readings = [
            Reading("Keep the positive links", {"negative": "drop"}),
            Reading("Keep all links", {"negative": "keep"}),
        ]
        text = f"it has {links} of negative weight, as for distrust. Which links are the network?"
        raise make_question(file, text, readings)
    if options.negative == "drop":
        graph.links = graph.links[~graph.is_negative]
    action = "Dropped" if options.negative == "drop" else "Kept"
    graph.notes.append(f"{action} {links} of negative weight.")
    graph.is_negative = None


def check_plausibility(file: InputFile, graph: ParsedGraph, options: ReadOptions) -> None:
    """Ask for confirmation if `graph` looks like the result of a misread, unless it is forced."""
    if not options.force and (symptom := _describe_implausibility(graph, options)):
        reading = Reading("Yes, read it so", {"force": True})
        raise make_question(file, f"{symptom} Is this the network that you mean?", [reading])


def _describe_implausibility(graph: ParsedGraph, options: ReadOptions) -> str | None:
    """Return a sentence on why `graph` is implausible, or None."""
    node_count, row_count = len(graph.ids), len(graph.links)
    if not row_count:
        return None
    if node_count == 2 and row_count >= MIN_TWO_NODE_ROWS:
        names = format_quoted_list(list(graph.ids))
        return f"its {row_count:,} links join only two nodes, {names}."
    sources, targets = graph.links.astype(np.int64).T
    pair_count = node_count * (node_count - 1) // 2
    has_confirmed_rows = options.weight == NO_COLUMN or options.negative == "keep"
    if node_count >= MIN_COMPLETE_NODES and row_count >= pair_count and not has_confirmed_rows:
        is_linked = np.eye(node_count, dtype=bool)
        is_linked[sources, targets] = is_linked[targets, sources] = True
        if is_linked.all():
            return (
                f"each of its {node_count:,} nodes is linked to every other: it is complete, "
                "as when rows that mean no tie are read as links."
            )
    groups, members = sorted(
        (np.flatnonzero(np.bincount(end)) for end in (sources, targets)), key=len
    )
    if graph.is_two_mode or len(groups) < 2 or len(members) < MIN_GROUPED_NODES:
        return None
    common_nodes = np.intersect1d(groups, members, assume_unique=True)
    if len(common_nodes) > 1 and not is_number(graph.ids[common_nodes[0]]):
        return None  # a hierarchy. Numbers, such as ages and ids, may be equal by chance
    has_few_groups = len(groups) <= min(MAX_GROUP_COUNT, len(members) ** 0.5)
    is_partition = len(members) == row_count >= 3 * len(groups) and not len(common_nodes)
    if has_few_groups or is_partition:
        names = format_quoted_list([graph.ids[node] for node in groups[:9]])
        return (
            f"one end of every link is one of only {len(groups):,} values ({names}), "
            "as when a node table is given as the network."
        )
    return None
