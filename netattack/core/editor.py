"""The working copy of a network's data that perturbations change."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import scipy.sparse as sp

from .arrays import build_unchecked_adjacency, validate_feature_matrix
from .errors import InputError


class NetworkEditor:
    """Collects changes to a network, and copies its adjacency matrix once for all of them."""

    def __init__(
        self, names: Sequence[str], adjacency: sp.csr_array, features: sp.csr_array | None
    ) -> None:
        self.names = names
        self._features = features
        self._adjacency = adjacency
        self._original_features = features
        # For each changed (row, column): its offset in the CSR arrays, and whether it is added.
        self._link_edits: dict[tuple[int, int], tuple[int, bool]] = {}

    @property
    def features(self) -> sp.csr_array | None:
        """The read-only feature matrix. To change it, assign another matrix, sparse or dense."""
        return self._features

    @features.setter
    def features(self, matrix: Any) -> None:
        self._features = validate_feature_matrix(matrix, len(self.names))

    def check_node(self, node: int) -> None:
        """Raise `InputError` unless `node` is the index of a node."""
        if not 0 <= node < len(self.names):
            raise InputError(f"Nodes have indices from 0 to {len(self.names) - 1}; got {node}.")

    def has_link(self, u: int, v: int) -> bool:
        """Return whether `u` and `v` are linked after the changes so far."""
        self.check_node(u)
        self.check_node(v)
        return self._find_entry(u, v)[1]

    def change_link(self, u: int, v: int, added: bool) -> None:
        """Add the link (u, v), which must be missing, or else remove it, which must exist."""
        self.check_node(u)
        self.check_node(v)
        for row, column in (u, v), (v, u):
            offset, is_linked = self._find_entry(row, column)
            if row == column or added == is_linked:
                verb = "add" if added else "remove"
                raise InputError(
                    f"Cannot {verb} a link between {self.names[u]!r} and {self.names[v]!r}."
                )
            # A second change of an entry restores it.
            if self._link_edits.pop((row, column), None) is None:
                self._link_edits[row, column] = offset, added

    def build_changed_fields(self) -> dict[str, Any]:
        """Return the new values, validated and frozen, of the `Network` fields that changed."""
        changed_fields = {}
        if self._link_edits:
            changed_fields["adjacency"] = self._build_adjacency()
        if self._features is not self._original_features:
            changed_fields["features"] = self._features
        return changed_fields

    def _find_entry(self, row: int, column: int) -> tuple[int, bool]:
        """Return the entry's offset in the original CSR arrays, and whether it is now a link."""
        if edit := self._link_edits.get((row, column)):
            return edit
        indices = self._adjacency.indices
        start, end = self._adjacency.indptr[row : row + 2].tolist()
        offset = start + int(indices[start:end].searchsorted(column))
        return offset, offset < end and indices.item(offset) == column

    def _build_adjacency(self) -> sp.csr_array:
        indices = self._adjacency.indices
        indptr = self._adjacency.indptr.copy()
        pieces = []
        next_offset = 0  # the first entry of `indices` that is not in `pieces` yet
        next_row = 0  # the first entry of `indptr` that is not shifted yet
        shift = 0
        for (row, column), (offset, added) in sorted(self._link_edits.items()):
            pieces.append(indices[next_offset:offset])
            indptr[next_row : row + 1] += shift
            next_row = row + 1
            if added:
                pieces.append(np.array([column], dtype=indices.dtype))
                next_offset = offset
                shift += 1
            else:
                next_offset = offset + 1
                shift -= 1
        pieces.append(indices[next_offset:])
        indptr[next_row:] += shift
        return build_unchecked_adjacency(self._adjacency, indptr, np.concatenate(pieces))
