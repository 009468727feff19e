"""`--with FILE`: register a file's functions as methods. A dashboard session cannot do this."""

import inspect
import runpy
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from ..attack_specs.targeted import TARGETED_ATTACKS
from ..core.errors import InputError
from ..models.defences import DEFENCES
from ..models.victim_specs import VICTIMS
from ..runtime.registry import Registry
from ..runtime.user_code import get_signature, wrap_user_callable

RESERVED_NAMES = ("control", "diff", "hand", "none")
REGISTRY_BY_SIGNATURE: dict[tuple[str, ...], Registry[Any]] = {
    names: registry
    for registry in (TARGETED_ATTACKS, VICTIMS, DEFENCES)
    if registry.user_role
    for names in registry.user_role.signatures
}


def run_file(file: Path) -> dict[str, Any]:
    """Execute the Python file `file`, and return its global variables."""
    if not (file.is_file() and file.suffix == ".py"):
        raise InputError(f"{file} is not a Python file.")
    sys.path.append(str(file.resolve().parent))  # for the modules beside it
    return runpy.run_path(str(file), run_name=f"<{file.stem}>")


def register_methods(file: Path) -> None:
    """Register each public function that `file` defines, if its parameter names give it a role."""
    registered_count = 0
    for name, value in run_file(file).items():
        is_defined_there = inspect.isfunction(value) and value.__module__ == f"<{file.stem}>"
        if not is_defined_there or name.startswith("_"):
            continue
        registry = _find_registry(value)
        if registry is None:
            continue
        if name in registry or name in RESERVED_NAMES:
            raise InputError(f"{file.name}: the name {name} is taken. Rename the function.")
        registry.register(registry.build_user_spec(wrap_user_callable(value, name)))
        registered_count += 1
    if not registered_count:
        expected = " or ".join(f"({', '.join(names)})" for names in REGISTRY_BY_SIGNATURE)
        raise InputError(f"{file.name} has no function that takes {expected}.")


def _find_registry(function: Callable) -> Registry[Any] | None:
    """Return the registry whose signature `function` has, apart from optional parameters."""
    parameters = list(get_signature(function).parameters.values())
    for names, registry in REGISTRY_BY_SIGNATURE.items():
        leading_names = tuple(parameter.name for parameter in parameters[: len(names)])
        other_parameters = parameters[len(names) :]
        if leading_names == names and all(
            other.default is not other.empty for other in other_parameters
        ):
            return registry
    return None
