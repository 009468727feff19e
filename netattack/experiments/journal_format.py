"""Tasks and their results as the JSON values of work.jsonl, which docs/formats.md describes."""

from collections.abc import Iterable
from typing import Any

from ..core.network import Flip
from ..evaluation.accuracy import Accuracy
from .experiment import Experiment
from .tasks import AccuracyTask, AttackTask, DroppedLinksTask, PredictionTask, Task

VICTIM_SEPARATOR = "@"  # between an attack and the victim that it queries
ACCURACY = "accuracy"
DROPPED_LINKS = "dropped links"


def encode_task(task: Task[Any]) -> list[Any]:
    match task:
        case AttackTask(attack, None):
            return [attack.name]
        case AttackTask(attack, victim) if victim:
            return [f"{attack.name}{VICTIM_SEPARATOR}{victim.name}"]
        case PredictionTask(victim, run_number, flips):
            return [victim.name, run_number, _encode_flips(flips)]
        case AccuracyTask(victim):
            return [victim.name, ACCURACY]
        case DroppedLinksTask(victim):
            return [victim.name, DROPPED_LINKS]
    raise TypeError(f"task has no saved form; got {task!r}.")


def decode_task(value: Any, experiment: Experiment) -> Task[Any]:
    """Invert `encode_task`. Raise `KeyError` for a method that is not in `experiment`."""
    victims = {victim.name: victim for victim in experiment.victims}
    match value:
        case [str(text)]:
            attacks = {attack.name: attack for attack in experiment.attacks}
            attack_name, _, victim_name = text.partition(VICTIM_SEPARATOR)
            return AttackTask(attacks[attack_name], victims[victim_name] if victim_name else None)
        case [str(victim_name), int(run_number), list(flips)]:
            return PredictionTask(victims[victim_name], run_number, _decode_flips(flips))
        case [str(victim_name), measure] if measure == ACCURACY:
            return AccuracyTask(victims[victim_name])
        case [str(victim_name), measure] if measure == DROPPED_LINKS:
            return DroppedLinksTask(victims[victim_name])
    raise ValueError(f"value is no saved task; got {value!r}.")


def encode_result(task: Task[Any], result: Any) -> Any:
    match task:
        case AttackTask():
            return _encode_flips(result)
        case AccuracyTask():
            return list(result)
        case DroppedLinksTask():
            return [result]
    return result


def decode_result(task: Task[Any], value: Any) -> Any:
    """Invert `encode_result`."""
    match task:
        case AttackTask():
            return _decode_flips(value)
        case AccuracyTask():
            fraction, largest_class, node_count, *counts_by_class = value
            return Accuracy(fraction, largest_class, node_count, *map(tuple, counts_by_class))
        case DroppedLinksTask():
            (count,) = value
            return count
    return value


def _encode_flips(flips: Iterable[Flip]) -> list[list[Any]]:
    return [[flip.u, flip.v, flip.added] for flip in flips]


def _decode_flips(rows: Iterable[Any]) -> tuple[Flip, ...]:
    return tuple(Flip(u, v, added) for u, v, added in rows)
