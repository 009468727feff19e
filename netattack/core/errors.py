"""`InputError`, and the argument checks that raise it.

In each check, `name` is the name of the parameter, with which the error message begins.
"""

import reprlib
from collections.abc import Collection
from difflib import get_close_matches
from itertools import islice
from numbers import Integral, Real
from typing import Any

MAX_NODES = 1_000_000
MAX_LINKS = 10_000_000
MAX_SEED = 2**32 - 1
MAX_SUGGESTION_CANDIDATES = 50_000  # these two limits bound the time of `format_suggestion`
MAX_SUGGESTION_CHARACTERS = 200

_SHORT_REPR = reprlib.Repr()
_SHORT_REPR.maxstring = _SHORT_REPR.maxother = 80


class InputError(ValueError):
    """An invalid argument, or a file that cannot be read or written.

    It is a `ValueError`. Its message is one line of plain text that can be shown to a user.

    Examples
    --------
    >>> import netattack as na
    >>> try:
    ...     na.load("karate").get_node_index("Zoe")
    ... except na.InputError as error:
    ...     print(error)
    Karate club has no node named 'Zoe'.
    """


def check_choice(name: str, value: object, choices: Collection[str]) -> None:
    """Raise `InputError` unless `value` is one of the strings in `choices`."""
    if not isinstance(value, str) or value not in choices:
        raise InputError(
            f"{name} must be one of {', '.join(choices)}; got {format_short_repr(value)}."
        )


def check_integer(name: str, value: object, low: int, high: int) -> None:
    """Raise `InputError` unless `value` is an integer in [`low`, `high`], and not a bool."""
    if isinstance(value, bool) or not isinstance(value, Integral) or not low <= int(value) <= high:
        raise InputError(
            f"{name} must be a whole number from {low:,} to {high:,}; "
            f"got {format_short_repr(value)}."
        )


def check_number(name: str, value: object, low: float, high: float) -> None:
    """Raise `InputError` unless `value` is a real number in [`low`, `high`], and not a bool."""
    if (
        isinstance(value, bool)
        or not isinstance(value, Real)
        or not low <= _to_builtin_number(value) <= high
    ):
        raise InputError(
            f"{name} must be a number from {low:,g} to {high:,g}; got {format_short_repr(value)}."
        )


def _to_builtin_number(number: Any) -> float:
    """Return `number` as a float, or as an int if it is integral: a large int overflows a float."""
    return int(number) if isinstance(number, Integral) else float(number)


def check_type(name: str, value: object, expected_type: Any, expected: str) -> None:
    """Raise `InputError` unless `value` is an `expected_type`, which `expected` describes."""
    if not isinstance(value, expected_type):
        raise InputError(f"{name} must be {expected}; got {format_short_repr(value)}.")


def check_flag(name: str, value: object) -> None:
    """Raise `InputError` unless `value` is a Python or NumPy bool, 0 or 1."""
    is_numpy_bool = getattr(value, "shape", None) == () and getattr(value, "dtype", None) == "bool"
    if not (is_numpy_bool or (isinstance(value, Integral) and value in (0, 1))):
        raise InputError(f"{name} must be True or False; got {format_short_repr(value)}.")


def check_flat_list(name: str, values: Any, expected: str) -> None:
    """Raise `InputError` for text, which iterates as characters, or a table or other non-vector."""
    if isinstance(values, str | bytes) or getattr(values, "ndim", 1) != 1:
        raise InputError(f"{name} must be a list of {expected}; got {format_short_repr(values)}.")


def to_list(name: str, values: Any, expected: str) -> list[Any]:
    """Return the items of `values`, which may be any iterable except a sparse matrix.

    `expected` describes the items in the error message.
    """
    try:
        if hasattr(values, "nnz"):
            raise TypeError
        items = iter(values)
    except TypeError:
        raise InputError(
            f"{name} must be a list of {expected}; got {format_short_repr(values)}."
        ) from None
    return list(items)


def format_short_repr(value: object) -> str:
    """Return the repr of `value`, abbreviated to one short line for an error message."""
    return " ".join(_SHORT_REPR.repr(value).split())


def check_seed(seed: object) -> None:
    check_integer("seed", seed, 0, MAX_SEED)


def format_suggestion(word: str, known_words: Collection[str]) -> str:
    """Return " Did you mean ...?" with the closest of `known_words`, or "" if none is close."""
    candidates = islice(known_words, MAX_SUGGESTION_CANDIDATES)
    word_by_folded = {candidate.casefold(): candidate for candidate in candidates}
    matches = get_close_matches(word.casefold()[:MAX_SUGGESTION_CHARACTERS], word_by_folded, n=1)
    return f" Did you mean {word_by_folded[matches[0]]!r}?" if matches else ""
