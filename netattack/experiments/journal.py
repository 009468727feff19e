"""The results of finished tasks, written as they arrive, so that a killed run resumes."""

import json
import zlib
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from ..core.errors import InputError
from . import migrations
from .experiment import Experiment
from .journal_format import decode_result, decode_task, encode_result, encode_task
from .tasks import Task
from .versions import Versions, select_task_versions

CORRUPT_LINE_ERRORS = (ValueError, TypeError, LookupError, AttributeError, RecursionError)


class Journal:
    """Results by task and target: in memory, and in the file at `path` if there is one.

    Results from other `versions` of their methods stay in the file, but are not read.
    """

    def __init__(
        self, experiment: Experiment, path: Path | None = None, versions: Versions | None = None
    ) -> None:
        self._experiment = experiment
        self._path = path
        self._versions = versions or {}
        self._results: dict[tuple[Task[Any], int], Any] = {}
        if path and path.exists():
            for line in path.read_bytes().splitlines():
                with suppress(*CORRUPT_LINE_ERRORS):  # the task of a corrupt line runs again
                    self._read_line(json.loads(line))

    def has_result(self, task: Task[Any], target: int) -> bool:
        return (task, target) in self._results

    def get_result[R](self, task: Task[R], target: int) -> R:
        return self._results[task, target]

    def record_results[R](
        self, task: Task[R], targets: Sequence[int], results: Sequence[R]
    ) -> None:
        """Keep one result for each of `targets`, and append them to the file."""
        self.cache_results(task, targets, results)
        if self._path is None:
            return
        line = {
            "work": encode_task(task),
            "targets": targets,
            "answers": [encode_result(task, result) for result in results],
            "versions": select_task_versions(task, self._experiment, self._versions),
        }
        text = json.dumps(line | {"crc": _compute_checksum(line)}, separators=(",", ":"))
        try:
            with self._path.open("a") as file:
                file.write(f"\n{text}")
        except OSError as error:
            raise InputError(f"Cannot write {self._path}: {error.strerror}.") from error

    def cache_results[R](self, task: Task[R], targets: Sequence[int], results: Sequence[R]) -> None:
        """Keep one result for each of `targets`, in memory only."""
        keys = [(task, target) for target in targets]
        self._results.update(dict(zip(keys, results, strict=True)))

    def _read_line(self, line: dict[str, Any]) -> None:
        task = decode_task(line["work"], self._experiment)
        results = [decode_result(task, value) for value in line["answers"]]
        versions = select_task_versions(task, self._experiment, self._versions)
        if migrations.is_format_1_line(line):
            migrations.validate_format_1_results(task, results, self._experiment.network)
            is_usable = migrations.is_format_1_line_current(versions)
        else:
            is_usable = line["crc"] == _compute_checksum(line) and line["versions"] == versions
        if is_usable:
            self.cache_results(task, line["targets"], results)


def _compute_checksum(line: dict[str, Any]) -> int:
    values = [line[key] for key in ("work", "targets", "answers", "versions")]
    return zlib.crc32(json.dumps(values).encode())
