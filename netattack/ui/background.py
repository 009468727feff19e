"""Background jobs for the session whose page is running."""

import time
import uuid
from collections.abc import Callable, Iterable, Sequence
from threading import Event
from typing import Any, Self

import streamlit as st

from ..core.errors import InputError
from ..runtime.batch import BatchState, BatchStatus, JobBatch
from ..runtime.jobs import Job
from ..runtime.progress import Progress
from ..runtime.scheduler import Scheduler

RESULT_TIMEOUT_SECONDS = 0.25  # waiting for a quick result saves drawing the page twice
POLL_SECONDS = 0.25
POLL_SECONDS_PER_SESSION = 0.03  # many sessions poll less often, or they would overload the server
PREFETCH_POLL_FACTOR = 4  # multiplies that interval while a page awaits nothing urgent
PROGRESS_REDRAW_SECONDS = 1


@st.cache_resource(show_spinner=False)
def _get_scheduler() -> Scheduler:
    return Scheduler()


@st.cache_resource(scope="session", on_release=Event.set, show_spinner=False)
def _get_disconnect_event() -> Event:
    """Return the event that is set when this session's tab closes. It identifies the session."""
    return Event()


def _submit_jobs(jobs: Sequence[Job[Any]]) -> None:
    disconnected = _get_disconnect_event()
    _get_scheduler().submit_jobs(disconnected, jobs, lambda: not disconnected.is_set())


def _submit_batches(batches: Sequence[JobBatch]) -> None:
    disconnected = _get_disconnect_event()
    _get_scheduler().submit_batches(disconnected, batches, lambda: not disconnected.is_set())


def get_persistent_batch() -> JobBatch | None:
    return st.session_state.get("persistent_batch")


def set_persistent_batch(batch: JobBatch | None) -> None:
    """Keep `batch` running on every page, after that page's work, until another replaces it."""
    st.session_state["persistent_batch"] = batch


def _allow_interrupt() -> None:
    """End this script run if the user has acted since it began.

    Streamlit checks for that on each access to the session state. It does not document this, so
    requirements.txt bounds its version.
    """
    st.session_state.get("settings")


class BackgroundWork:
    """Collects the jobs and batches that one run of a page needs, in order of urgency.

    On leaving the `with` block they replace the session's earlier work, and the page is drawn again
    when one of them advances. The priority is `get_result`, `prefetch`, `poll_result`, and then
    `run_batch`.
    """

    def __init__(self, poll_seconds: float = POLL_SECONDS) -> None:
        self._poll_seconds = poll_seconds
        self._urgent_jobs: list[Job[Any]] = []
        self._prefetched_jobs: list[Job[Any]] = []
        self._polled_jobs: list[Job[Any]] = []
        self._batches: list[JobBatch] = []
        self._redraw_conditions: list[Callable[[], bool]] = []

    def get_result[T](self, job: Job[T], timeout: float = 0) -> T | None:
        """Return the result of `job`, or None if it takes over `timeout` seconds.

        An unfinished job is queued as urgent, and the page is redrawn when it finishes.
        """
        if timeout and not job.is_done:
            _submit_jobs([job, *self._urgent_jobs])
            deadline = time.monotonic() + timeout
            while not job.is_done and time.monotonic() < deadline:
                _allow_interrupt()
                time.sleep(0.005)
        return _get_result_or_enqueue(job, self._urgent_jobs)

    def poll_result[T](self, job: Job[T]) -> T | None:
        """Like `get_result` with no timeout, but `job` runs after those given to `prefetch`."""
        return _get_result_or_enqueue(job, self._polled_jobs)

    def prefetch(self, jobs: Iterable[Job[Any]]) -> None:
        """Queue jobs that the user will probably need next. They cause no redraw."""
        self._prefetched_jobs += jobs

    def poll_progress(self, job: Job[Any]) -> Progress | None:
        """Return the progress of `job`, and redraw the page regularly while it reports any."""
        redraw_time = time.monotonic() + PROGRESS_REDRAW_SECONDS
        self.add_redraw_condition(
            lambda: time.monotonic() > redraw_time and job.progress is not None
        )
        return job.progress

    def run_batch(self, batch: JobBatch, *, is_urgent: bool = False) -> BatchStatus:
        """Queue `batch`, ahead of the other batches if `is_urgent`, and return its status.

        Read its results after this call, so that they are at least as recent as the status.
        Raises the error of a task that failed.
        """
        status = batch.get_status()
        if batch.error is not None:
            raise batch.error
        if status.state in (BatchState.RUNNING, BatchState.CANCELLING):
            self._batches.insert(0 if is_urgent else len(self._batches), batch)
            self.add_redraw_condition(lambda: batch.get_status() != status)
        return status

    def add_redraw_condition(self, condition: Callable[[], bool]) -> None:
        """Draw the page again as soon as `condition()` is true."""
        self._redraw_conditions.append(condition)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _type: object, error: BaseException | None, _traceback: object) -> None:
        if error is None:
            self._submit_work()
            self._schedule_redraw()
        elif isinstance(error, InputError):  # the page ends at the message, and needs no work
            BackgroundWork()._submit_work()

    def _submit_work(self) -> None:
        _submit_jobs([*self._urgent_jobs, *self._prefetched_jobs, *self._polled_jobs])
        batches = list(self._batches)
        persistent_batch = get_persistent_batch()
        if persistent_batch is not None and persistent_batch not in batches:
            batches.append(persistent_batch)
        _submit_batches(batches)

    def _schedule_redraw(self) -> None:
        awaited_jobs = self._urgent_jobs + self._polled_jobs
        conditions = self._redraw_conditions
        if not (awaited_jobs or conditions):
            return

        def is_redraw_due() -> bool:
            return any(job.is_done for job in awaited_jobs) or any(check() for check in conditions)

        shared_interval = _get_scheduler().session_count * POLL_SECONDS_PER_SESSION
        if not (self._urgent_jobs or conditions):
            shared_interval *= PREFETCH_POLL_FACTOR
        _rerun_when(is_redraw_due, max(self._poll_seconds, shared_interval))


def _get_result_or_enqueue[T](job: Job[T], queue: list[Job[Any]]) -> T | None:
    result = job.get_cached_result()
    if result is None:
        queue.append(job)
    return result


def _rerun_when(condition: Callable[[], bool], poll_seconds: float) -> None:
    """Evaluate `condition` every `poll_seconds`, and rerun the page once it is true."""

    def poll_condition() -> None:
        if is_page_drawn and condition():
            _allow_interrupt()  # or this rerun would replace the user's change of page
            st.rerun()

    # Streamlit identifies a fragment by its function's name, so a new name makes it ignore late
    # polls from the run before. On a busy server, one of those could otherwise make it drop the end
    # of this run's page. It has no public way to do this, so requirements.txt bounds its version.
    poll_condition.__qualname__ += uuid.uuid4().hex
    is_page_drawn = False
    with st.container(key="unseen_poll"):
        st.fragment(poll_condition, run_every=poll_seconds)()
    is_page_drawn = True
