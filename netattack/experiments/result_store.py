"""The directory of a saved comparison, described in docs/formats.md."""

from __future__ import annotations

import json
import warnings
from collections.abc import Collection, Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from ..core.errors import InputError
from ..runtime.atomic_write import validate_output_path, write_file
from . import migrations
from .experiment import Experiment
from .journal import Journal
from .runner import replay_outcomes
from .versions import FIRST_VERSION, Versions, collect_libraries, collect_versions

if TYPE_CHECKING:
    import pandas as pd

FORMAT = 3
SETTINGS_FILE = "settings.json"
JOURNAL_FILE = "work.jsonl"
TABLES = ("summary", "curves", "per_target", "per_class")


class SavedWorkWarning(UserWarning):
    """A directory holds results from earlier versions of some methods."""


class ResultStore(NamedTuple):
    """Where the results of an experiment's tasks and its final tables are kept."""

    experiment: Experiment  # a finished directory keeps the rule that it was saved with
    journal: Journal
    directory: Path | None = None  # None keeps the results in memory only
    format: int = FORMAT

    def write_tables(self, tables: Mapping[str, pd.DataFrame]) -> None:
        """Write each of `tables` as CSV. A directory of an earlier format keeps those it has."""
        if self.directory is None:
            return
        from ..io.csv_export import encode_csv

        for name, table in tables.items():
            path = self.directory / f"{name}.csv"
            if self.format == FORMAT or not path.exists():
                write_file(path, encode_csv(table))


def open_result_store(
    directory: Path, experiment: Experiment, changeable_settings: Collection[str] = ()
) -> ResultStore:
    """Open `directory`. A finished one stays as it is, and any other keeps its valid results.

    The settings named in `changeable_settings` may differ from the saved ones.
    """
    libraries = collect_libraries(experiment)
    versions = collect_versions(experiment, libraries)
    settings = {
        "format": FORMAT,
        **_encode_settings(experiment),
        "versions": versions,
        "libraries": libraries,
    }
    saved = _read_or_create_settings(directory, settings)
    _check_same_settings(directory, saved, settings, changeable_settings)
    saved_experiment = replace(experiment, rule=saved["rule"])
    journal = Journal(saved_experiment, directory / JOURNAL_FILE, saved["versions"])
    changes = _list_changes(saved, settings)
    if not changes and saved["format"] == FORMAT:
        for name in JOURNAL_FILE, *(f"{table}.csv" for table in TABLES):
            validate_output_path(directory / name)
        return ResultStore(experiment, journal, directory)

    for task, result in migrations.get_unmeasured_results(experiment, saved["format"]).items():
        journal.cache_results(task, experiment.targets, [result] * len(experiment.targets))
    may_keep_tables = not (
        changeable_settings or _is_user_code_changed(experiment, saved, versions)
    )
    if may_keep_tables and _is_finished(saved_experiment, journal):
        consequence = "is finished, and keeps its table. A new one needs another directory."
        _warn_of_changes(changes, f"{directory} {consequence}")
        return ResultStore(saved_experiment, journal, directory, saved["format"])
    consequence = "keeps the results that are still valid, and the rest is done again."
    _warn_of_changes(changes, f"{directory} {consequence}")
    write_file(directory / SETTINGS_FILE, json.dumps(settings).encode())
    return ResultStore(
        experiment, Journal(experiment, directory / JOURNAL_FILE, versions), directory
    )


def _encode_settings(experiment: Experiment) -> dict[str, Any]:
    return {
        "network": experiment.network.digest,
        "attacks": [attack.name for attack in experiment.attacks],
        "victims": [victim.name for victim in experiment.victims],
        "targets": list(experiment.targets),
        "budget": int(experiment.budget),
        "seed": experiment.seed,
        "preset": experiment.preset,
        "task": experiment.task,
        "defence": experiment.defence_name,
        "rule": experiment.rule,
        "setting": experiment.setting,
    }


def _read_or_create_settings(directory: Path, settings: dict[str, Any]) -> dict[str, Any]:
    """Return the settings saved in `directory`. An empty or new one receives `settings`."""
    path = directory / SETTINGS_FILE
    try:
        directory.mkdir(parents=True, exist_ok=True)
        is_empty = all(entry.name.startswith(".") for entry in directory.iterdir())
    except FileExistsError as error:
        raise InputError(f"{directory} is a file. Choose a directory for the results.") from error
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", error)
        raise InputError(f"Cannot use the directory {directory}: {reason}.") from error
    if is_empty:
        write_file(path, json.dumps(settings).encode())
    try:
        saved = json.loads(path.read_bytes())
        is_newer = saved["format"] > FORMAT
        migrations.upgrade_settings(saved)
        saved["versions"] = dict(saved["versions"])
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise InputError(f"{directory} holds other files. Choose an empty directory.") from error
    if is_newer:
        raise InputError(
            f"{directory} was written by a newer netattack (format {saved['format']})."
        )
    return saved


def _check_same_settings(
    directory: Path,
    saved: dict[str, Any],
    settings: dict[str, Any],
    changeable_settings: Collection[str],
) -> None:
    ignored = {"format", "versions", "libraries", *changeable_settings}
    ignored.update(migrations.list_unrecorded_settings(saved["format"]))
    differing = [
        name for name, value in settings.items() if name not in ignored and saved.get(name) != value
    ]
    if differing:
        raise InputError(
            f"{directory} holds a run with other settings ({', '.join(differing)}). "
            "Choose another directory."
        )


def _list_changes(saved: dict[str, Any], settings: dict[str, Any]) -> list[str]:
    """Return, for a warning, what gives other results now than when `saved` was written."""
    changes = [
        name
        for name, version in settings["versions"].items()
        if saved["versions"].get(name, FIRST_VERSION) != version
    ]
    if saved["rule"] != settings["rule"]:
        changes.append("the rule for judging")
    return changes


def _is_user_code_changed(
    experiment: Experiment, saved: dict[str, Any], versions: Versions
) -> bool:
    """Return whether a user's function, or a library behind it, differs from the saved one."""
    for user_callable in experiment.list_user_callables():
        current = migrations.get_comparable_version(user_callable, versions, saved["format"])
        if saved["versions"].get(user_callable.name, current) != current:
            return True
    return False


def _is_finished(experiment: Experiment, journal: Journal) -> bool:
    return len(replay_outcomes(experiment, journal)) == len(experiment.trials)


def _warn_of_changes(changes: list[str], consequence: str) -> None:
    if changes:
        message = f"Changed since this comparison began: {', '.join(changes)}. {consequence}"
        warnings.warn(message, SavedWorkWarning, stacklevel=4)
