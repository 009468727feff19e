"""The division of a network's nodes into training, validation and test sets."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from .arrays import to_numeric_array
from .errors import InputError, check_type
from .frozen import freeze_value


class Split(NamedTuple):
    """The sorted indices of the training, validation and test nodes.

    The three sets are disjoint, and a node may be in none of them.
    """

    train: np.ndarray
    validation: np.ndarray
    test: np.ndarray

    @staticmethod
    def from_parts(
        node_count: int, train: np.ndarray, validation: np.ndarray, test: np.ndarray | None
    ) -> Split:
        """Return a split. If `test` is None, it is all nodes outside `train` and `validation`."""
        remaining = np.setdiff1d(np.arange(node_count), np.append(train, validation))
        return Split(train, validation, remaining if test is None else test)

    def __str__(self) -> str:
        return "{:,} training, {:,} validation and {:,} test nodes".format(*map(len, self))

    def filter_nodes(self, mask: np.ndarray) -> Split:
        """Return this split with only the nodes that are True in `mask`."""
        return Split(*(nodes[mask[nodes]] for nodes in self))


def validate_split(split: Split | None, names: Sequence[str]) -> Split | None:
    """Return `split` with sorted, read-only arrays, if it is valid for the nodes in `names`."""
    check_type("split", split, Split | None, "a Split, from with_split")
    if split is None:
        return None
    parts = [
        np.unique(to_numeric_array("A split", part, "indices")).astype(np.int64) for part in split
    ]
    nodes, counts = np.unique(np.concatenate(parts), return_counts=True)
    if not len(parts[0]):
        raise InputError("A split needs at least one training node.")
    if nodes[0] < 0 or nodes[-1] >= len(names):
        raise InputError(
            f"A split holds indices from 0 to {len(names) - 1}; got {nodes[0]} to {nodes[-1]}."
        )
    if counts.max() > 1:
        repeated_node = nodes[counts.argmax()]
        part_names = [
            name for name, part in zip(Split._fields, parts, strict=True) if repeated_node in part
        ]
        raise InputError(
            f"{names[repeated_node]!r} is in both {part_names[0]} and {part_names[1]}."
        )
    return freeze_value(Split(*parts))
