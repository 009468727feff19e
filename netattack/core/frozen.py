"""Immutable containers and arrays, which caches and sessions can share safely."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import scipy.sparse as sp

PRIMITIVE_TYPES = {str, int, float, bool, type(None)}


class FrozenMap(Mapping[Any, Any]):
    """A read-only mapping with frozen values. Unlike a `MappingProxyType`, it can be pickled."""

    def __init__(self, items: Mapping[Any, Any]) -> None:
        self._items = dict(zip(items, freeze_value(list(items.values())), strict=True))

    def __getitem__(self, key: Any) -> Any:
        return self._items[key]

    def __iter__(self) -> Iterator[Any]:
        return iter(self._items)

    def __len__(self) -> int:
        return len(self._items)

    def __repr__(self) -> str:
        return repr(self._items)

    def __reduce__(self) -> tuple:
        return FrozenMap, (self._items,)


class FrozenMatrix(sp.csr_array):
    """A read-only CSR matrix, which also rejects assignments such as `matrix.data = ...`.

    Only `freeze_matrix` creates one. SciPy builds copies, slices and products by calling the class,
    so `__new__` returns an ordinary matrix.
    """

    def __new__(cls, *arguments: Any, **options: Any) -> Any:
        return sp.csr_array(*arguments, **options)

    def __setattr__(self, name: str, value: Any) -> None:
        if name in ("data", "indices", "indptr", "_shape") and value is not getattr(self, name):
            raise ValueError("This matrix is read-only. Change a copy of it.")
        super().__setattr__(name, value)

    def __copy__(self) -> sp.csr_array:
        return sp.csr_array(self)

    def __deepcopy__(self, memo: dict) -> sp.csr_array:
        return self.copy()

    def __reduce__(self) -> tuple:
        matrix = sp.csr_array(self)
        vars(matrix).update(vars(self))
        return freeze_matrix, (matrix,)


def freeze_matrix(matrix: sp.csr_array) -> sp.csr_array:
    """Make `matrix` a `FrozenMatrix` in place, and return it. The caller must be its only owner."""
    for array in matrix.data, matrix.indices, matrix.indptr:
        array.setflags(write=False)
    matrix.__class__ = FrozenMatrix
    return matrix


def freeze_value(value: Any) -> Any:
    """Return an immutable equivalent of `value`, recursively.

    Arrays become read-only copies, lists become tuples, dicts become `FrozenMap`s and sets become
    frozensets. Other values are returned unchanged.
    """
    if isinstance(value, np.ndarray) and (value.flags.writeable or not value.flags.owndata):
        array = value.copy()
        array.setflags(write=False)
        return array
    if type(value) in (list, tuple):
        if PRIMITIVE_TYPES.issuperset(map(type, value)):
            return tuple(value)
        return tuple(map(freeze_value, value))
    if isinstance(value, tuple) and hasattr(value, "_make"):  # a NamedTuple
        return value._make(map(freeze_value, value))
    if isinstance(value, dict):
        return FrozenMap(value)
    if isinstance(value, set):
        return frozenset(value)
    return value


class Frozen:
    """The base of a frozen dataclass, whose `__post_init__` also freezes the fields' values."""

    def __post_init__(self: Any) -> None:
        self._set_fields(
            **{name: freeze_value(value) for name, value in self.__getstate__().items()}
        )

    def _set_fields(self, **values: Any) -> None:
        """Assign `values` to the fields, bypassing the frozen dataclass's `__setattr__`."""
        vars(self).update(values)

    def __getstate__(self: Any) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.__dataclass_fields__}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self._set_fields(**state)
        self.__post_init__()  # unpickled NumPy arrays are writable
