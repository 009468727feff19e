"""Long work made of many tasks, with progress, a measured estimate, cancel and resume."""

import threading
import time
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from enum import Enum, auto
from functools import partial
from statistics import fmean
from typing import Any, NamedTuple

from .jobs import Job

MEASURED_TASK_COUNT = 200  # the estimate comes from this many of the latest tasks
WARM_UP_TASK_COUNT = 3  # at most this many of the slowest are taken to have imported or compiled
STABLE_TASK_COUNT = 8  # with fewer timings than this, warm-up may still dominate the estimate,
STABLE_SECONDS = 30  # unless they add up to this

type Task = Callable[[], object]


class BatchState(Enum):
    NOT_STARTED = auto()
    RUNNING = auto()
    CANCELLING = auto()  # cancelled, but tasks that had started are still running
    CANCELLED = auto()
    FINISHED = auto()
    FAILED = auto()


class TaskCounts(NamedTuple):
    finished: int
    remaining: float  # an estimate if tasks create other tasks; 0 only when the batch is finished


@dataclass(frozen=True)
class BatchStatus:
    """A snapshot of a `JobBatch`.

    `seconds_left` is the batch's `estimated_seconds`, scaled to the remaining tasks, until one task
    has been timed. From then on it comes from the timings alone. `is_estimate_stable` says whether
    there are enough of them to outweigh imports and compilation.
    """

    state: BatchState
    counts: TaskCounts
    seconds_left: float | None
    is_estimate_stable: bool

    @property
    def fraction(self) -> float:
        finished, remaining = self.counts
        return finished / (finished + remaining) if remaining else 1.0


class JobBatch(ABC):
    """Tasks that a `Scheduler` runs between `start` and `cancel`. Every method is thread-safe.

    A subclass supplies the tasks. Its abstract methods are called with `_lock` held.
    `estimated_seconds` is the predicted duration of the whole batch, if there is one.
    """

    def __init__(self, estimated_seconds: float | None = None) -> None:
        self.estimated_seconds = estimated_seconds
        self.error: Exception | None = None  # from the task that failed; no other starts after it
        self._lock = threading.RLock()
        self._was_started = False
        self._is_enabled = False
        self._running_count = 0
        self._task_seconds: deque[float] = deque(maxlen=MEASURED_TASK_COUNT)

    @abstractmethod
    def _pop_task(self) -> Task | None:
        """Remove and return the next task, or return None if none can start now."""

    @abstractmethod
    def _count_tasks(self) -> TaskCounts:
        """Return the number of finished tasks, and of those that remain."""

    def start(self) -> None:
        """Allow tasks to start. After `cancel`, this resumes the batch."""
        with self._lock:
            self._was_started = True
            self._is_enabled = True

    def cancel(self) -> None:
        """Start no more tasks. Those that are running finish, and their results are kept."""
        with self._lock:
            self._is_enabled = False

    def claim_task(self) -> Task | None:
        """Return the next task, which the caller must run, or None if none can start now."""
        with self._lock:
            if not self._is_enabled or self.error is not None:
                return None
            task = self._pop_task()
            if task is None:
                return None
            self._running_count += 1
        return partial(self._run_task, task)

    def get_status(self) -> BatchStatus:
        with self._lock:
            counts = self._count_tasks()
            return BatchStatus(
                self._get_state(counts),
                counts,
                self._estimate_seconds_left(counts),
                self._is_estimate_stable(),
            )

    def _run_task(self, task: Task) -> None:
        start_time = time.monotonic()
        try:
            task()
        except Exception as error:
            self.error = error
        duration = time.monotonic() - start_time
        with self._lock:
            self._task_seconds.append(duration / self._running_count)  # concurrent tasks overlap
            self._running_count -= 1

    def _get_state(self, counts: TaskCounts) -> BatchState:
        if self.error is not None:
            return BatchState.FAILED
        if not counts.remaining:
            return BatchState.FINISHED
        if self._is_enabled:
            return BatchState.RUNNING
        if not self._was_started:
            return BatchState.NOT_STARTED
        return BatchState.CANCELLING if self._running_count else BatchState.CANCELLED

    def _is_estimate_stable(self) -> bool:
        durations = self._task_seconds
        return len(durations) >= STABLE_TASK_COUNT or sum(durations) >= STABLE_SECONDS

    def _estimate_seconds_left(self, counts: TaskCounts) -> float | None:
        if not counts.remaining:
            return 0.0
        if self._task_seconds:
            durations = sorted(self._task_seconds)
            warm_up_count = min(WARM_UP_TASK_COUNT, len(durations) // 2)
            return fmean(durations[: len(durations) - warm_up_count]) * counts.remaining
        if self.estimated_seconds is None:
            return None
        return self.estimated_seconds * counts.remaining / (counts.finished + counts.remaining)


class JobListBatch(JobBatch):
    """A batch of jobs that are known in advance. Their results are in the shared job cache.

    >>> batch = JobListBatch()
    >>> batch.set_jobs([Job(pow, 3, 4), Job(pow, 3, 5)])
    >>> batch.start()
    >>> batch.claim_task()()
    >>> batch.get_status().fraction
    0.5
    """

    def __init__(self, estimated_seconds: float | None = None) -> None:
        super().__init__(estimated_seconds)
        self._jobs: list[Job[Any]] = []
        self._queued_jobs: deque[Job[Any]] = deque()

    def set_jobs(self, jobs: Iterable[Job[Any]]) -> None:
        """Replace the jobs, which run in the order given. The state and the timings are kept."""
        unique_jobs = list(dict.fromkeys(jobs))
        with self._lock:
            self._jobs = unique_jobs
            self._queued_jobs = deque(job for job in unique_jobs if not job.is_done)

    def _pop_task(self) -> Task | None:
        while self._queued_jobs:
            job = self._queued_jobs.popleft()
            if not job.is_done and not job.is_running:
                return job.get
        return None

    def _count_tasks(self) -> TaskCounts:
        finished_count = sum(job.is_done for job in self._jobs)
        return TaskCounts(finished_count, len(self._jobs) - finished_count)
