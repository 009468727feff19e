"""The one pool of background threads, shared fairly between browser sessions."""

import itertools
import threading
from collections.abc import Callable, Hashable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from .batch import JobBatch, Task
from .jobs import Job
from .threads import CORE_COUNT, lower_thread_priority


@dataclass
class _Usage:
    """A session's use of the threads for one kind of work: its single jobs, or its batches."""

    running_count: int = 0
    started_count: int = 0  # since the session last submitted something new
    last_start: int = 0  # the sequence number of its latest task


@dataclass
class _Session:
    is_connected: Callable[[], bool]
    jobs: list[Job[Any]] = field(default_factory=list)
    batches: list[JobBatch] = field(default_factory=list)
    job_usage: _Usage = field(default_factory=_Usage)
    batch_usage: _Usage = field(default_factory=_Usage)

    @property
    def is_idle(self) -> bool:
        is_running = self.job_usage.running_count or self.batch_usage.running_count
        return not (self.jobs or self.batches or is_running)


class _Claim(NamedTuple):
    task: Task
    usage: _Usage


class Scheduler:
    """Runs each session's jobs in their order, and then the tasks of its batches.

    There are three threads for each core, so that long tasks cannot block a session that has none.
    Single jobs come first, since a page waits for them: batches hold at most two thirds of the
    threads. Batches always get one thread, so single jobs cannot starve them.
    """

    def __init__(self, core_count: int = CORE_COUNT) -> None:
        self._core_count = core_count
        self._sessions: dict[Hashable, _Session] = {}
        self._sequence = itertools.count(1)
        self._changed = threading.Condition()
        for _ in range(3 * core_count):
            threading.Thread(target=self._run_worker, daemon=True, name="scheduler").start()

    @property
    def session_count(self) -> int:
        """The number of sessions that have work queued or running."""
        return len(self._sessions)

    def submit_jobs(
        self, session_key: Hashable, jobs: Iterable[Job[Any]], is_connected: Callable[[], bool]
    ) -> None:
        """Replace the session's queued jobs. They are dropped once `is_connected()` is false."""
        pending = [job for job in jobs if not job.is_done]
        with self._changed:
            session = self._sessions.setdefault(session_key, _Session(is_connected))
            if pending and pending[0] not in session.jobs[:1] and not pending[0].is_running:
                session.job_usage.started_count = 0
            session.jobs = pending
            self._changed.notify_all()

    def submit_batches(
        self, session_key: Hashable, batches: Iterable[JobBatch], is_connected: Callable[[], bool]
    ) -> None:
        """Replace the session's batches, most urgent first. One that is left out is paused.

        A batch is dropped when it has nothing to run, so submit it again after `JobBatch.start`.
        """
        submitted = list(batches)
        with self._changed:
            session = self._sessions.setdefault(session_key, _Session(is_connected))
            if any(batch not in session.batches for batch in submitted):
                session.batch_usage.started_count = 0
            session.batches = submitted
            self._changed.notify_all()

    def _run_worker(self) -> None:
        # scikit-learn reads pandas and pyarrow from `sys.modules` without the import lock, so a fit
        # fails while another thread imports them. Importing pandas completes both before any task.
        import pandas  # noqa: F401

        lower_thread_priority()
        while True:
            self._run_next_task()

    def _run_next_task(self) -> None:
        with self._changed:
            while (claim := self._claim_task()) is None:
                self._changed.wait()
            task, usage = claim
            usage.running_count += 1
            usage.started_count += 1
            usage.last_start = next(self._sequence)
        with suppress(Exception):  # the job caches its exception, and the page raises it
            task()
        with self._changed:
            usage.running_count -= 1
            self._changed.notify_all()

    def _claim_task(self) -> _Claim | None:
        self._drop_inactive_sessions()
        if any(session.batch_usage.running_count for session in self._sessions.values()):
            return self._claim_job() or self._claim_batch_task()
        return self._claim_batch_task() or self._claim_job()

    def _drop_inactive_sessions(self) -> None:
        for session_key, session in list(self._sessions.items()):
            if not session.is_connected():
                session.jobs = []
                session.batches = []
            if session.is_idle:
                del self._sessions[session_key]

    def _may_start(self, usage: _Usage, busy_count: int) -> bool:
        """Return whether the work behind `usage` gets a thread while `busy_count` are in use.

        Beyond one thread for each core, a thread goes only to work that has none, or that is new.
        """
        is_new = usage.started_count == 0 and usage.running_count <= self._core_count
        return busy_count < self._core_count or usage.running_count == 0 or is_new

    def _claim_job(self) -> _Claim | None:
        def get_priority(session: _Session) -> tuple[int, int]:
            return session.job_usage.running_count, session.job_usage.started_count

        sessions = sorted(self._sessions.values(), key=get_priority)
        job_count = sum(session.job_usage.running_count for session in sessions)
        for session in sessions:
            while session.jobs and self._may_start(session.job_usage, job_count):
                job = session.jobs.pop(0)
                if not job.is_done and not job.is_running:
                    return _Claim(job.get, session.job_usage)
        return None

    def _claim_batch_task(self) -> _Claim | None:
        def get_priority(session: _Session) -> tuple[int, int]:
            return session.batch_usage.running_count, session.batch_usage.last_start

        sessions = sorted(self._sessions.values(), key=get_priority)
        job_count = sum(session.job_usage.running_count for session in sessions)
        task_count = sum(session.batch_usage.running_count for session in sessions)
        if task_count >= 2 * self._core_count:
            return None
        for session in sessions:
            usage = session.batch_usage
            if session.jobs or not self._may_start(usage, job_count + task_count):
                continue
            for batch in session.batches:
                if (task := batch.claim_task()) is not None:
                    return _Claim(task, usage)
            if not usage.running_count:  # only a running task could create another
                session.batches = []
        return None
