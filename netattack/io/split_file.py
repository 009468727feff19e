"""Reading a split from a separate JSON or .npz file, with lists or masks such as `idx_train`."""

from dataclasses import replace
from typing import Any

from ..core.components import find_largest_component
from ..core.errors import InputError
from ..core.network import Network
from .files import InputFile, unpack_file
from .formats.node_link import parse_json
from .formats.npz import read_npz_arrays
from .parsed_graph import FILE_ID_ATTRIBUTE, describe_ignored_parts
from .split_lists import NodeLookup, pop_split_parts, resolve_split_parts


def join_split(network: Network, file: InputFile, *, prefer_component: bool) -> Network:
    """Return `network` with the split in `file`.

    Set `prefer_component` if only the largest component will be kept. Indices that fit in that
    component then count within it.
    """
    ids = network.attributes.get(FILE_ID_ATTRIBUTE, network.names)
    lookup = NodeLookup(network.names, ids, find_largest_component(network), prefer_component)
    part_notes: list[str] = []
    with file.wrap_errors("a split"):
        lists = _read_split_lists(file)
        parts = pop_split_parts(lists, lookup, part_notes)
        split, match_description = resolve_split_parts(parts, lookup)
    if network.builtin and network.features is not None and "position" in match_description:
        raise InputError(
            f"{file.name} gives positions, and each copy of {network.title} has its own order. "
            "Load the file that the split was made for, or give the nodes' names."
        )
    notes = (
        *network.notes,
        f"Took the split from {file.name}, {match_description}.",
        *part_notes,
        *describe_ignored_parts(lists),
    )
    return replace(network.with_split(*split), notes=notes)


def _read_split_lists(file: InputFile) -> dict[str, Any]:
    """Return the arrays of an .npz file or the members of a JSON object, by key."""
    members = unpack_file(file)
    if len(members) == 1 and members[0].data.startswith(b"PK"):
        return dict(read_npz_arrays(members[0]))
    if len(members) > 1 or not members[0].text.lstrip().startswith("{"):
        raise InputError(
            'a split is JSON such as {"idx_train": [0, 4], "idx_val": [1], "idx_test": [2, 3]}, '
            "or an .npz. Give a table with a split column as the node table."
        )
    return parse_json(members[0])
