"""An attack together with its mode, and the text for it, such as `fga-direct`.

That text is in arguments, URLs, tables and saved comparisons. Only this module parses it.
"""

from dataclasses import dataclass
from typing import Final

from ..attack_specs.targeted import TARGETED_ATTACKS, TargetedAttackSpec
from ..core.constraints import MODES

PAPER_ATTACKS = ("fga-unlimited", "fga-direct", "fga-indirect", "nettack", "dice", "random")


@dataclass(frozen=True)
class AttackVariant:
    """An attack in one of its modes."""

    spec: TargetedAttackSpec
    named_mode: str | None = None  # None selects the default mode, and leaves it out of `name`

    @property
    def mode(self) -> str:
        return self.spec.resolve_mode(self.named_mode)

    @property
    def name(self) -> str:
        return f"{self.spec.name}-{self.named_mode}" if self.named_mode else self.spec.name

    @property
    def title(self) -> str:
        return f"{self.spec.title} {self.named_mode}" if self.named_mode else self.spec.title


@dataclass(frozen=True)
class Control:
    """The baseline of the attacks: it has as many retrainings, and no flips."""

    name = "control"
    title = "No flips"


CONTROL: Final = Control()


def parse_attack(name: str) -> AttackVariant:
    """Invert `AttackVariant.name`. A user's function always runs in its default mode.

    >>> parse_attack("fga-direct").mode, parse_attack("dice").mode
    ('direct', 'direct')
    """
    method, _, mode = name.partition("-")
    spec = TARGETED_ATTACKS.resolve(method, "attack")
    spec.resolve_mode(mode or None)
    return AttackVariant(spec, mode if mode and not spec.user_callable else None)


def list_attack_variants() -> list[AttackVariant]:
    """Return each registered attack in each of its modes, for a menu."""
    variants = []
    for spec in TARGETED_ATTACKS.values():
        if spec.user_callable:
            variants.append(AttackVariant(spec))
        elif len(spec.modes) == len(MODES):
            variants += [AttackVariant(spec, mode) for mode in spec.modes]
        else:
            variants += [AttackVariant(spec, mode) for mode in (None, *spec.modes[1:])]
    return variants


def list_attack_names() -> list[str]:
    return [variant.name for variant in list_attack_variants()]


def format_attack_title(name: str) -> str:
    """Return the title for a value of a table's column `attack`."""
    if name == CONTROL.name:
        return CONTROL.title
    is_registered = name.partition("-")[0] in TARGETED_ATTACKS
    return parse_attack(name).title if is_registered else name
