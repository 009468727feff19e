"""Checks that the settings and node names in a saved attack agree with its flips."""

from collections.abc import Iterable, Sequence

from ..core.constraints import Constraints
from ..core.errors import InputError, check_type, format_short_repr
from ..core.formatting import pluralize
from ..core.perturbation import Perturbation
from .migrations import get_effective_budget
from .model_record import ModelRecord


def check_constraints(
    perturbations: Sequence[Perturbation], given_count: int, constraints: Constraints
) -> None:
    """Raise `InputError` unless `constraints` allows each of `perturbations`.

    The first `given_count` are exempt, since a URL may hold any.
    """
    for step, perturbation in enumerate(perturbations[given_count:], start=given_count + 1):
        if not constraints.allows(perturbation):
            raise InputError(f"flip {step:,} contradicts the mode {constraints.mode!r}.")


def check_budget(
    perturbation_count: int, given_count: int, budget: int, record: ModelRecord | None
) -> None:
    """Raise `InputError` if `perturbation_count` exceeds `budget`."""
    if perturbation_count > get_effective_budget(budget, given_count, record):
        raise InputError(
            f"the budget of {budget:,} is less than the {pluralize(perturbation_count, 'flip')}."
        )


def check_node_names(saved: Iterable[tuple[int, str]], names: Sequence[str] | None) -> None:
    """Raise `InputError` unless each (index, name) in `saved` agrees with the network's `names`.

    If `names` is None, the entries need only agree with each other.
    """
    name_by_index: dict[int, str] = {}
    index_by_name: dict[str, int] = {}
    for index, name in saved:
        check_type("A node's name", name, str, "text")
        is_known = names is not None and 0 <= index < len(names)
        expected = name_by_index.setdefault(index, names[index] if names and is_known else name)
        if name != expected:
            raise InputError(
                f"it names node {format_short_repr(index)} {format_short_repr(name)}, "
                f"but that node is {format_short_repr(expected)}."
            )
        if index_by_name.setdefault(name, index) != index:
            raise InputError(f"it gives two nodes the name {format_short_repr(name)}.")
