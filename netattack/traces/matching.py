"""Matching the nodes of an attacked network to those of the clean network."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..core.errors import InputError
from ..core.formatting import pluralize
from ..core.network import Network, check_network
from ..datasets.prepare import keep_largest_component
from ..io.parsed_graph import FILE_ID_ATTRIBUTE, format_quoted_list

MIN_SHARED_LINK_FRACTION = 0.25  # networks share fewer links only if their node orders differ
MIN_LINKS_FOR_ORDER_CHECK = 50  # below this, a few flips can change most of the links
MAX_ABSENT_FRACTION = 0.05  # of the nodes, which an edge list may lack because they lost every link


class MatchedNetworks(NamedTuple):
    clean: Network  # as given, or its largest component
    attacked: Network  # `clean` with the attacked links
    notes: tuple[str, ...]  # how the nodes were matched, and what differs besides links


class NodeMapping(NamedTuple):
    matched_by: str  # "name" or "position", as shown to the user
    indices: np.ndarray  # for each node of the attacked network, its index in the clean one


class _Candidate(NamedTuple):
    base: Network  # the clean network, or its largest component
    relinked: Network  # `base` with the attacked network's links, under `mapping`
    mapping: NodeMapping

    def count_differing_entries(self) -> int:
        return (self.base.adjacency != self.relinked.adjacency).nnz


def match_networks(clean: Network, attacked: Network) -> MatchedNetworks:
    """Match the nodes by name or, if either network has only numbers for names, by index.

    Among several valid mappings, the one with the fewest differing links is used. Raise
    `InputError` if there is none.
    """
    check_network(clean)
    check_network(attacked)
    if clean.names == attacked.names:
        bases = [clean]
    else:
        bases = list(dict.fromkeys([clean, keep_largest_component(clean)]))
    candidates = [
        _Candidate(base, base.with_links(mapping.indices[attacked.links]), mapping)
        for base in bases
        for mapping in _generate_mappings(base, attacked)
    ]
    if not candidates:
        raise InputError(_describe_mismatch(bases, attacked))
    best = min(candidates, key=_Candidate.count_differing_entries)
    _check_node_order(best, attacked)
    notes = _generate_match_notes(clean, best.base, attacked, best.mapping)
    return MatchedNetworks(best.base, replace(best.relinked, title=attacked.title), tuple(notes))


def _check_node_order(candidate: _Candidate, attacked: Network) -> None:
    """Raise `InputError` if nodes that were matched by number share too few links."""
    base, relinked, mapping = candidate
    is_numbered = mapping.matched_by == "position" or _parse_sequential_names(base) is not None
    link_count = min(attacked.n_links, base.n_links)
    if not is_numbered or link_count < MIN_LINKS_FOR_ORDER_CHECK:
        return
    shared_count = base.adjacency.multiply(relinked.adjacency).nnz // 2
    if shared_count < MIN_SHARED_LINK_FRACTION * link_count:
        raise InputError(
            f"Matched by {mapping.matched_by}, {attacked.title} has only {shared_count:,} of the "
            f"{base.n_links:,} links of {base.title}, so their nodes must be in different orders. "
            "Give the very file that was attacked; a built-in network has an order of its own."
        )


def _generate_mappings(clean: Network, attacked: Network) -> Iterator[NodeMapping]:
    """Yield each plausible mapping from the nodes of `attacked` to those of `clean`.

    `attacked` may have a few nodes fewer, because an edge list omits isolated nodes.
    """
    attacked_numbers = _parse_sequential_names(attacked)
    clean_numbers = _parse_sequential_names(clean)
    absent_count = clean.n_nodes - attacked.n_nodes
    newly_isolated_count = absent_count - int((clean.degrees == 0).sum())
    if absent_count < 0 or newly_isolated_count > max(2, MAX_ABSENT_FRACTION * clean.n_nodes):
        return
    # A matrix, or any file that has an isolated node, would not have omitted the others.
    is_matrix = (
        attacked_numbers is not None and (attacked_numbers == np.arange(attacked.n_nodes)).all()
    )
    if newly_isolated_count > 0 and (is_matrix or not attacked.degrees.all()):
        return

    for clean_names in clean.names, clean.attributes.get(FILE_ID_ATTRIBUTE, ()):
        index_by_name = {name: index for index, name in enumerate(clean_names)}
        for names in attacked.names, attacked.attributes.get(FILE_ID_ATTRIBUTE, ()):
            if names and len(set(names) & index_by_name.keys()) == attacked.n_nodes:
                yield NodeMapping("name", np.array([index_by_name[name] for name in names]))

    if attacked_numbers is not None and not absent_count:
        yield NodeMapping("position", attacked_numbers)
    elif clean_numbers is not None and not absent_count:
        yield NodeMapping("position", np.argsort(clean_numbers))
    elif all(map(_is_decimal_index, attacked.names)):
        indices = np.array(attacked.names).astype(np.int64)
        if absent_count and indices.max() < clean.n_nodes:
            yield NodeMapping("position", indices)


def _is_decimal_index(name: str) -> bool:
    """Return whether `name` is a decimal integer of at most 8 digits, without leading zeros."""
    return name.isascii() and name.isdigit() and len(name) < 9 and name == str(int(name))


def _parse_sequential_names(network: Network) -> np.ndarray | None:
    """Return the names as zero-based numbers if they number the nodes from 0 or 1, else None."""
    if not all(map(_is_decimal_index, network.names)):
        return None
    numbers = np.array(network.names).astype(np.int64)
    lowest = numbers.min()
    return numbers - lowest if lowest <= 1 and np.ptp(numbers) < network.n_nodes else None


def _generate_match_notes(
    clean: Network, base: Network, attacked: Network, mapping: NodeMapping
) -> Iterator[str]:
    """Yield sentences on how `attacked` was matched to `base`: `clean` or its largest component."""
    is_unnamed = _parse_sequential_names(attacked) is not None and attacked.names == base.names
    yield f"Matched the nodes by {'position' if is_unnamed else mapping.matched_by}."
    if base is not clean:
        yield (
            f"{attacked.title} matches the largest component of {clean.title} ({base.n_nodes:,} "
            f"of its {clean.n_nodes:,} nodes), so the comparison is with that."
        )
    absent_nodes = np.setdiff1d(np.flatnonzero(base.degrees), mapping.indices)
    if len(absent_nodes):
        names = format_quoted_list([base.names[node] for node in absent_nodes.tolist()])
        yield f"{attacked.title} lacks {names}, taken to have lost every link."
    if base.features is not None and attacked.features is not None:
        expected = base.features[mapping.indices]
        if expected.shape != attacked.features.shape or (expected != attacked.features).nnz:
            yield "The features differ too. Only the links are compared; the clean features stay."


def _describe_mismatch(bases: list[Network], attacked: Network) -> str:
    """Return why `attacked` matches none of `bases`: the clean network and any component of it."""
    clean, *components = bases
    message = f"{clean.title} has {pluralize(clean.n_nodes, 'node')}"
    message += "".join(
        f" ({component.n_nodes:,} in its largest component)" for component in components
    )
    message += f" and {attacked.title} has {attacked.n_nodes:,}"
    if _parse_sequential_names(attacked) is not None or _parse_sequential_names(clean) is not None:
        cause = "Nodes without names match by position, so their numbers must be equal."
        if keep_largest_component(attacked).n_nodes == clean.n_nodes:
            cause = "The first is as large as the largest component of the second: load both alike."
        return f"{message}. {cause}"
    for network, other in (attacked, clean), (clean, attacked):
        if extra_names := [name for name in network.names if name not in other.index_by_name]:
            message += f". Only {network.title} has {format_quoted_list(extra_names)}"
    return f"{message}. An attack on links leaves the nodes as they are."
