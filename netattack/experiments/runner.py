"""Running an experiment. Each trial requests tasks, and equal tasks run once."""

import heapq
from collections import defaultdict
from collections.abc import Generator, Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Executor, Future, wait
from typing import Any, NamedTuple

from ..core.errors import InputError
from ..runtime.user_code import PickledByValue
from .experiment import Experiment
from .journal import Journal
from .tasks import Task
from .trial import Outcome, run_trial

MAX_ATTEMPTS = 4
WORKER_KILLED_MESSAGE = (
    "A worker process was killed each time that it ran the same task, perhaps for lack of "
    "memory. Try fewer jobs."
)


class TaskRequest(NamedTuple):
    """A task, and the targets for which trials await its result."""

    task: Task[Any]
    targets: list[int]


class TrialQueue:
    """The trials of `experiment`, each advanced as far as the results in `journal` allow.

    It runs nothing, and is not thread-safe. Its owner takes each request from `pop_request`, runs
    it anywhere, and passes the results to `record_results`, which may queue more requests.
    """

    def __init__(self, experiment: Experiment, journal: Journal) -> None:
        self.outcomes: list[Outcome] = []  # in the order in which the trials finished
        self._journal = journal
        self._trials = [(trial.target, run_trial(experiment, trial)) for trial in experiment.trials]
        self._waiting_trials: dict[tuple[Task[Any], int], list[int]] = defaultdict(list)
        # One task serves many targets, since a retraining predicts all of them.
        self._queued_targets: dict[Task[Any], list[int]] = {}
        self._heap: list[tuple[int, Task[Any]]] = []  # by the first trial that requested the task
        for trial_index in range(len(self._trials)):
            self._advance_trial(trial_index, None)

    def pop_request(self) -> TaskRequest | None:
        """Remove and return the request of the earliest trial, or None if none is queued."""
        if not self._heap:
            return None
        _, task = heapq.heappop(self._heap)
        return TaskRequest(task, self._queued_targets.pop(task))

    def record_results(self, request: TaskRequest, results: list) -> list[Outcome]:
        """Advance the trials that await `request`, and return the outcomes of those that finish."""
        self._journal.record_results(request.task, request.targets, results)
        previous_count = len(self.outcomes)
        for target, result in zip(request.targets, results, strict=True):
            for trial_index in self._waiting_trials.pop((request.task, target)):
                self._advance_trial(trial_index, result)
        return self.outcomes[previous_count:]

    def _advance_trial(self, trial_index: int, result: Any) -> None:
        target, generator = self._trials[trial_index]
        try:
            task = generator.send(result)
            while self._journal.has_result(task, target):
                task = generator.send(self._journal.get_result(task, target))
        except StopIteration as stop:
            self.outcomes.append(stop.value)
            return
        waiting_trials = self._waiting_trials[task, target]
        if not waiting_trials:
            if task not in self._queued_targets:
                heapq.heappush(self._heap, (trial_index, task))
            self._queued_targets.setdefault(task, []).append(target)
        waiting_trials.append(trial_index)


def replay_outcomes(experiment: Experiment, journal: Journal) -> list[Outcome]:
    """Return the outcomes of the trials whose results are all in `journal`."""
    return TrialQueue(experiment, journal).outcomes


def run_task(experiment: Experiment, request: TaskRequest, prepared: PickledByValue[Any]) -> list:
    """Return a result for each target of `request`. This is what a worker runs."""
    return request.task.run(experiment, request.targets, prepared.value)


def run_trials(
    experiment: Experiment, journal: Journal, executor: Executor, worker_count: int
) -> Generator[Outcome | None]:
    """Yield outcomes as they finish, earlier targets first, and None after each task."""
    queue = TrialQueue(experiment, journal)
    running: dict[Future[list], tuple[TaskRequest, int]] = {}

    def submit_request(request: TaskRequest, attempt: int) -> None:
        prepared = PickledByValue("A trained victim", request.task.prepare(experiment))
        future = executor.submit(run_task, experiment, request, prepared)
        running[future] = request, attempt

    def fill_workers() -> None:
        # One request more than there are workers, so that no worker waits.
        while len(running) <= worker_count and (request := queue.pop_request()):
            submit_request(request, attempt=1)

    def collect_result(future: Future[list]) -> Iterator[Outcome | None]:
        request, attempt = running.pop(future)
        if isinstance(future.exception(), BrokenExecutor):
            if attempt == MAX_ATTEMPTS:
                raise InputError(WORKER_KILLED_MESSAGE) from future.exception()
            submit_request(request, attempt + 1)
            return
        if future.exception() and experiment.list_user_callables():
            # A worker's copy of a user's code has no source. Here it fails with a full traceback.
            request.task.run_locally(experiment, request.targets)
        yield from queue.record_results(request, future.result())
        yield None

    try:
        yield from queue.outcomes
        fill_workers()
        while running:
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                yield from collect_result(future)
            fill_workers()
    finally:
        for future in running:
            future.cancel()
