"""What is compared: attacks, victims and targets, with the settings that they share."""

from dataclasses import dataclass
from typing import NamedTuple

from ..attacks.targeted_attack import MAX_BUDGET
from ..core.errors import InputError, check_choice, check_integer
from ..core.network import Network
from ..core.success_criterion import CONFIRMED, RULES
from ..models.defences import DefenceSpec
from ..models.victim_specs import CLASSIFICATION, POISONING, VictimSpec
from ..models.victims import Victim
from ..runtime.user_code import UserCallable
from .attack_variants import CONTROL, AttackVariant, Control


class Trial(NamedTuple):
    """One attack on one target, evaluated on one victim."""

    attack: AttackVariant | Control
    victim: VictimSpec
    target: int


@dataclass(frozen=True)
class Experiment:
    """Each attack, victim and defence has a unique name, which labels its rows and tasks."""

    network: Network
    attacks: tuple[AttackVariant, ...]
    victims: tuple[VictimSpec, ...]
    targets: tuple[int, ...]
    budget: int = 20
    seed: int = 0
    preset: str = "paper"
    task: str = CLASSIFICATION
    defence: DefenceSpec | None = None
    rule: str = CONFIRMED
    setting: str = POISONING

    def __post_init__(self) -> None:
        check_integer("budget", self.budget, 1, MAX_BUDGET)
        check_choice("rule", self.rule, RULES)
        if not (self.attacks and self.victims):
            raise InputError("Choose at least one attack and one victim.")
        for spec in self.victims:
            self.get_victim(spec).validate(self.network)

    @property
    def trials(self) -> list[Trial]:
        """Every trial, earlier targets first. Each victim's control follows its attacks."""
        return [
            Trial(attack, victim, target)
            for target in self.targets
            for victim in self.victims
            for attack in self.attacks_and_control
        ]

    @property
    def attacks_and_control(self) -> tuple[AttackVariant | Control, ...]:
        return *self.attacks, CONTROL

    @property
    def defence_name(self) -> str | None:
        return self.defence.name if self.defence else None

    def list_user_callables(self) -> list[UserCallable]:
        specs = [*(attack.spec for attack in self.attacks), *self.victims, self.defence]
        return [spec.user_callable for spec in specs if spec and spec.user_callable]

    def get_victim(self, spec: VictimSpec) -> Victim:
        """Return the victim `spec` under this experiment's settings."""
        return Victim(
            spec,
            preset=self.preset,
            task=self.task,
            defence=self.defence,
            seed=self.seed,
            setting=self.setting,
        )

    def is_defended(self, victim: VictimSpec) -> bool:
        """Return whether `victim` is defended, by `defence` or by its trained model's own."""
        model = victim.get_trained_model()
        return bool(self.defence or (model and model.defence))

    def is_transferred(self, attack: AttackVariant | Control, victim_spec: VictimSpec) -> bool:
        """Return whether `attack` chooses its flips on a model other than the victim.

        An experiment trains its own surrogate, so a user's trained GCN is another model.
        """
        if isinstance(attack, Control):
            return False
        victim = self.get_victim(victim_spec)
        return attack.spec.is_transferred(
            is_victim_surrogate=victim.is_plain_gcn, can_query_victim=victim.can_be_queried
        )
