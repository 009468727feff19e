"""Finding the attack that a trace or a perturbation names."""

from .base import AttackSpec
from .targeted import TARGETED_ATTACKS
from .untargeted import GLOBAL_ATTACKS


def find_attack_spec(name: str) -> AttackSpec | None:
    """Return the spec of `name`, or None for another author, such as a user or another tool."""
    return TARGETED_ATTACKS.get(name) or GLOBAL_ATTACKS.get(name)
