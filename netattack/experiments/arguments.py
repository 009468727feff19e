"""Resolving the arguments of `compare` into an `Experiment`."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from ..attack_specs.targeted import TARGETED_ATTACKS
from ..core.errors import InputError, check_seed, to_list
from ..core.network import Network, Node, check_network
from ..evaluation.targets import select_targets
from ..models.adapters import is_model
from ..models.defences import DEFENCES, resolve_defence
from ..models.victim_specs import EVASION, POISONING, VICTIMS, VictimSpec
from ..runtime.registry import Registry, Spec
from .attack_variants import CONTROL, AttackVariant, parse_attack
from .experiment import Experiment


def build_experiment(
    network: Network,
    attacks: Any,
    victims: Any,
    targets: str | Iterable[Node],
    count: int | None = None,
    seed: int = 0,
    defence: Any = None,
    setting: str | None = None,
    **settings: Any,
) -> Experiment:
    """Resolve the arguments of `compare`. `settings` are further fields of `Experiment`."""
    check_seed(seed)
    names = _NameAllocator()
    variants = tuple(
        replace(variant, spec=names.assign_name(variant.spec, TARGETED_ATTACKS))
        for variant in dict.fromkeys(map(_resolve_attack, _list_methods("attacks", attacks)))
    )
    victim_specs = tuple(
        names.assign_name(spec, VICTIMS)
        for spec in dict.fromkeys(map(VICTIMS.resolve, _list_methods("victims", victims)))
    )
    defence_spec = resolve_defence(defence)
    if setting is None:
        is_any_trained = any(POISONING not in spec.settings for spec in victim_specs)
        setting = EVASION if is_any_trained else POISONING
    check_network(network)
    seen_nodes = _collect_seen_nodes(network, victim_specs) if isinstance(targets, str) else []
    return Experiment(
        network,
        variants,
        victim_specs,
        tuple(select_targets(network, targets, count=count, seed=seed, seen_nodes=seen_nodes)),
        seed=int(seed),
        defence=names.assign_name(defence_spec, DEFENCES) if defence_spec else None,
        setting=setting,
        **settings,
    )


def _list_methods(parameter: str, value: Any) -> list[Any]:
    is_single = isinstance(value, str) or callable(value) or is_model(value)
    return [value] if is_single else to_list(parameter, value, "names or functions")


def _resolve_attack(value: Any) -> AttackVariant:
    if isinstance(value, str):
        return parse_attack(value)
    return AttackVariant(TARGETED_ATTACKS.resolve(value))


class _NameAllocator:
    """Gives each of a user's functions and models a name that no other method has."""

    def __init__(self) -> None:
        self._used_names = {CONTROL.name}

    def assign_name[S: Spec](self, spec: S, registry: Registry[S]) -> S:
        """Return `spec`, with a number after its name if that is taken, as in `lambda 2`."""
        if spec.user_callable is None:
            return spec
        registered = [*TARGETED_ATTACKS.values(), *VICTIMS.values(), *DEFENCES.values()]
        taken = self._used_names | {other.name for other in registered if other != spec}
        name, number = spec.name, 1
        while name in taken:
            number += 1
            name = f"{spec.name} {number}"
        self._used_names.add(name)
        return registry.build_user_spec(replace(spec.user_callable, name=name))


def _collect_seen_nodes(network: Network, victims: Iterable[VictimSpec]) -> list[int]:
    """Return the nodes that already trained victims learned from, beyond the network's split."""
    nodes: list[int] = []
    for victim in victims:
        model = victim.get_trained_model()
        if model is None:
            continue
        if model.seen_nodes is not None:
            nodes += model.seen_nodes.tolist()
        elif not network.split:
            raise InputError(
                f"{victim.name} is already trained, and {network.title} has no split, so targets "
                "could be its training nodes. Give the split that it used, with "
                "network.with_split(train, validation, test), or name the targets, with "
                "targets=[...]."
            )
    return nodes
