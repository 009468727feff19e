"""Runs a user's function as a targeted attack."""

from collections.abc import Iterable, Iterator
from typing import Any

from ..core.errors import InputError, format_short_repr
from ..core.network import Flip
from ..runtime.user_code import UserCallable
from .state import AttackState


def generate_user_flips(attack: UserCallable, state: AttackState) -> Iterator[Flip]:
    """Call `attack` once, and yield the flip of each pair that it returns or yields.

    Pairs are read and validated lazily, so those beyond the budget are never requested.
    """
    remaining_budget = state.budget - len(state.perturbations)
    result = _to_builtin(attack.value(state.network, state.target, remaining_budget, state.seed))
    expected = f"{attack.name} must return or yield pairs of nodes, by name or index"
    if isinstance(result, str) or not isinstance(result, Iterable):
        raise InputError(f"{expected}; got {format_short_repr(result)}.")
    for item in result:
        pair = item.pair if isinstance(item, Flip) else _to_builtin(item)
        if not (isinstance(pair, list | tuple) and len(pair) == 2):
            raise InputError(f"{expected}; one was {format_short_repr(item)}.")
        try:
            u, v = map(_to_builtin, pair)
            flip = state.constraints.build_flip(state.clean, state.perturbations, u, v)
        except InputError as error:
            raise InputError(f"{attack.name} gave {format_short_repr(pair)}. {error}") from None
        yield flip


def _to_builtin(value: Any) -> Any:
    """Return an array or a tensor as a list or a number, and any other `value` unchanged."""
    return value.tolist() if hasattr(value, "tolist") else value
