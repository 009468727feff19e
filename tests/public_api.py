"""The functions, classes and methods that users call."""

import inspect

import netattack as na
from netattack.core.perturbation import Perturbation
from netattack.models.base import Model

# A subclass overrides these for the library to call. Their base class documents them.
HOOKS = {na.Flip: set(vars(Perturbation)), na.GCN: set(vars(Model)) - {"predict_proba", "vectors"}}


def list_public_callables():
    """Yield the qualified name and the object of each one."""
    for name in sorted(na.__all__):
        owner = getattr(na, name)
        yield name, owner
        if not inspect.isclass(owner):
            continue
        for member, value in vars(owner).items():
            is_hidden = member.startswith("_") or member in HOOKS.get(owner, ())
            if not is_hidden and inspect.isroutine(value) and callable(getattr(owner, member)):
                yield f"{name}.{member}", getattr(owner, member)
