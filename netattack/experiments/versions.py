"""The versions of the methods in an experiment, by which stale saved results are recognized."""

import json
import zlib
from collections.abc import Mapping
from typing import Any

from ..runtime.library_versions import get_library_versions
from .experiment import Experiment
from .tasks import AccuracyTask, AttackTask, Task, VictimTask

type Versions = dict[str, int | str]  # by the name of a method
type Libraries = dict[str, dict[str, str]]  # by a user's function, and then by distribution

FIRST_VERSION = 1  # of a method that saved versions do not mention
SURROGATE_KEY = "gcn"
ACCURACY_KEY = "the accuracy measure"


def collect_libraries(experiment: Experiment) -> Libraries:
    """Return the versions of the libraries behind each of the user's functions and models."""
    return {
        user_callable.name: get_library_versions(user_callable.find_packages())
        for user_callable in experiment.list_user_callables()
    }


def collect_versions(experiment: Experiment, libraries: Libraries) -> Versions:
    """Return the current versions. That of a user's function includes its `libraries`."""
    network = experiment.network
    versions: Versions = {attack.spec.name: attack.spec.version for attack in experiment.attacks}
    versions |= {victim.name: victim.get_version(network) for victim in experiment.victims}
    if experiment.defence:
        versions[experiment.defence.name] = experiment.defence.version
    versions[SURROGATE_KEY] = 1 if network.features is None else 3
    versions[ACCURACY_KEY] = 2
    for name, library_versions in libraries.items():
        checksum = zlib.crc32(json.dumps(library_versions).encode())
        versions[name] = f"{versions[name]}+{checksum:x}"
    return versions


def select_task_versions(
    task: Task[Any], experiment: Experiment, versions: Mapping[str, int | str]
) -> Versions:
    """Return those of `versions` on which the results of `task` depend."""
    names = []
    victim = task.victim if isinstance(task, VictimTask) else None
    if isinstance(task, AttackTask):
        names += [task.attack.spec.name, SURROGATE_KEY]
        victim = task.queried_victim
    if victim:
        names.append(victim.name)
        if experiment.defence:
            names.append(experiment.defence.name)
    if isinstance(task, AccuracyTask) and ACCURACY_KEY in versions:
        names.append(ACCURACY_KEY)
    return {name: versions.get(name, FIRST_VERSION) for name in names}
