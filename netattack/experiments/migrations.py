"""All that is specific to saved comparisons of formats 1 and 2.

Format 1 has no versions, checksums or accuracies, and always used the `single` rule. Format 2 has
no results for each class, no counts of dropped links and no versions of libraries.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from ..core.errors import check_integer
from ..core.network import Network
from ..core.success_criterion import SINGLE
from ..evaluation.accuracy import Accuracy
from ..models.victim_specs import POISONING
from ..runtime.user_code import UserCallable
from .experiment import Experiment
from .tasks import AccuracyTask, AttackTask, DroppedLinksTask, Task
from .versions import FIRST_VERSION, Versions

if TYPE_CHECKING:
    import pandas as pd

LAST_SUMMARY_COLUMNS = {1: "aml_high", 2: "split"}  # by format
UNMEASURED_ACCURACY = Accuracy(float("nan"), float("nan"), 0)


def upgrade_settings(settings: dict[str, Any]) -> None:
    """Add to the parsed settings.json, in place, the keys that its format lacks."""
    settings.setdefault("versions", {})
    settings.setdefault("setting", POISONING)
    if settings["format"] == 1:
        settings.setdefault("rule", SINGLE)


def list_unrecorded_settings(saved_format: int) -> list[str]:
    """Return the settings that the user could not choose in `saved_format`, so they may differ."""
    return ["rule"] if saved_format == 1 else []


def get_comparable_version(
    user_callable: UserCallable, versions: Versions, saved_format: int
) -> int | str:
    """Return the version that `saved_format` would record for `user_callable` now."""
    return user_callable.version if saved_format < 3 else versions[user_callable.name]


def is_format_1_line(line: Mapping[str, Any]) -> bool:
    """Return whether `line` has format 1, which a directory resumed in a later format may hold."""
    return "versions" not in line


def is_format_1_line_current(task_versions: Versions) -> bool:
    """Return whether a line of format 1 has the results of `task_versions`."""
    return all(version == FIRST_VERSION for version in task_versions.values())


def validate_format_1_results(task: Task[Any], results: Sequence[Any], network: Network) -> None:
    """Raise `InputError` unless `results` fit `network`, since no checksum protects them."""
    for result in results:
        if isinstance(task, AttackTask):
            network.apply_flips(result)
        else:
            check_integer("A class", result, 0, len(network.class_names) - 1)


def get_unmeasured_results(experiment: Experiment, saved_format: int) -> dict[Task[Any], Any]:
    """Return a placeholder for each task that `saved_format` lacks, so that its trials can end."""
    results: dict[Task[Any], Any] = {}
    for victim in experiment.victims:
        if saved_format < 2:
            results[AccuracyTask(victim)] = UNMEASURED_ACCURACY
        if saved_format < 3:
            results[DroppedLinksTask(victim)] = None
    return results


def downgrade_tables(tables: dict[str, pd.DataFrame], saved_format: int) -> dict[str, pd.DataFrame]:
    """Return `tables`, by name, without the tables and columns that `saved_format` lacks."""
    if saved_format >= 3:
        return tables
    kept = {name: table for name, table in tables.items() if name != "per_class"}
    return kept | {"summary": tables["summary"].loc[:, : LAST_SUMMARY_COLUMNS[saved_format]]}
