"""Tests of a job batch's states and time estimate, and of how the scheduler runs batches."""

import threading
import time
from types import SimpleNamespace

import pytest

from netattack.runtime import batch as batch_module
from netattack.runtime.batch import BatchState, JobListBatch
from netattack.runtime.jobs import Job
from netattack.runtime.scheduler import Scheduler

TIMEOUT_SECONDS = 30


@pytest.fixture
def create_timed_jobs(monkeypatch):
    """Return a function that builds jobs which advance the batch's clock by given durations."""
    clock = SimpleNamespace(now=0.0)
    monkeypatch.setattr(batch_module, "time", SimpleNamespace(monotonic=lambda: clock.now))

    def advance_clock(seconds, _index):
        clock.now += seconds

    def create_jobs(durations):
        return [Job(advance_clock, seconds, index) for index, seconds in enumerate(durations)]

    return create_jobs


def start_batch(jobs, estimated_seconds=None):
    batch = JobListBatch(estimated_seconds)
    batch.set_jobs(jobs)
    batch.start()
    return batch


def run_tasks(batch, count):
    for _ in range(count):
        batch.claim_task()()


class BlockingJobs:
    """Jobs that signal their start, and end only once `release` is set."""

    def __init__(self, count):
        self.started = threading.Semaphore(0)
        self.release = threading.Event()
        self.jobs = [Job(self._wait_for_release, index) for index in range(count)]

    def _wait_for_release(self, _index):
        self.started.release()
        return self.release.wait(TIMEOUT_SECONDS)

    def wait_for_start(self):
        assert self.started.acquire(timeout=TIMEOUT_SECONDS)


def wait_until_idle(scheduler):
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while scheduler.session_count:
        assert time.monotonic() < deadline
        time.sleep(0.005)


def run_probe_job(scheduler, session_key):
    ran = threading.Event()
    scheduler.submit_jobs(session_key, [Job(ran.set)], lambda: True)
    assert ran.wait(TIMEOUT_SECONDS)


def test_batch_runs_only_between_start_and_cancel(create_timed_jobs):
    batch = JobListBatch()
    batch.set_jobs(create_timed_jobs([1, 1]))
    assert (batch.get_status().state, batch.claim_task()) == (BatchState.NOT_STARTED, None)
    batch.start()
    task = batch.claim_task()
    batch.cancel()
    assert (batch.get_status().state, batch.claim_task()) == (BatchState.CANCELLING, None)
    task()
    assert (batch.get_status().state, batch.get_status().fraction) == (BatchState.CANCELLED, 0.5)
    batch.start()
    assert batch.get_status().state is BatchState.RUNNING
    run_tasks(batch, 1)
    assert (batch.get_status().state, batch.claim_task()) == (BatchState.FINISHED, None)


def test_first_measurement_replaces_prediction_across_cancel_and_resume(create_timed_jobs):
    batch = start_batch(create_timed_jobs([60] * 10), estimated_seconds=18)
    assert (batch.get_status().seconds_left, batch.get_status().is_estimate_stable) == (18, False)
    run_tasks(batch, 1)
    for change_state in batch.cancel, batch.start:
        change_state()
        create_timed_jobs([10_000])[0].get()  # time that passes outside the batch
        status = batch.get_status()
        assert (status.seconds_left, status.is_estimate_stable) == (540, True)


def test_estimate_ignores_warm_up_and_cached_jobs(create_timed_jobs):
    jobs = create_timed_jobs([30] + [2] * 19)
    for job in jobs[10:]:
        job.get()
    batch = start_batch(jobs, estimated_seconds=100)
    assert batch.get_status().seconds_left == 50
    run_tasks(batch, 2)
    assert batch.get_status().seconds_left == 2 * 8


def test_estimate_is_unstable_while_warm_up_could_dominate(create_timed_jobs):
    batch = start_batch(create_timed_jobs([10] + [0.1] * 99))
    run_tasks(batch, 1)
    assert not batch.get_status().is_estimate_stable
    run_tasks(batch, batch_module.STABLE_TASK_COUNT - 1)
    assert batch.get_status().is_estimate_stable


def test_estimate_divides_duration_between_concurrent_tasks(create_timed_jobs):
    batch = start_batch(create_timed_jobs([4] * 11))
    first_task = batch.claim_task()
    batch.claim_task()
    first_task()
    assert batch.get_status().seconds_left == 4 / 2 * 10


def test_failed_task_stops_batch():
    batch = start_batch([Job(int, "no number"), Job(lambda: 1)])
    run_tasks(batch, 1)
    assert isinstance(batch.error, ValueError)
    assert (batch.get_status().state, batch.claim_task()) == (BatchState.FAILED, None)


@pytest.mark.parametrize("cause", ["disconnect", "replace", "cancel"])
def test_batch_stops_after_its_running_task(cause):
    scheduler = Scheduler(core_count=1)
    blocking = BlockingJobs(1)
    stale_job = Job(lambda: 1)
    batch = start_batch([*blocking.jobs, stale_job])
    disconnected = threading.Event()
    scheduler.submit_batches("first", [batch], lambda: not disconnected.is_set())
    blocking.wait_for_start()
    if cause == "disconnect":
        disconnected.set()
    elif cause == "replace":
        scheduler.submit_batches("first", [], lambda: True)
    else:
        batch.cancel()
    blocking.release.set()
    wait_until_idle(scheduler)
    assert blocking.jobs[0].is_done
    assert not stale_job.is_done


def test_batches_leave_threads_for_pages():
    scheduler = Scheduler(core_count=1)
    blocking = BlockingJobs(4)
    for index, job in enumerate(blocking.jobs):
        scheduler.submit_batches(index, [start_batch([job])], lambda: True)
    blocking.wait_for_start()
    blocking.wait_for_start()
    for session_key in "another session", 0:
        run_probe_job(scheduler, session_key)
    assert sum(job.is_running for job in blocking.jobs) == 2
    blocking.release.set()


def test_new_batch_does_not_wait_for_task_of_replaced_batch():
    scheduler = Scheduler(core_count=1)
    blocking = BlockingJobs(2)
    for job in blocking.jobs:
        scheduler.submit_batches("session", [start_batch([job])], lambda: True)
        blocking.wait_for_start()
    assert all(job.is_running for job in blocking.jobs)
    blocking.release.set()


def test_sessions_alternate_when_batches_outnumber_threads():
    scheduler = Scheduler(core_count=1)
    blocking = BlockingJobs(1)
    scheduler.submit_batches("blocker", [start_batch(blocking.jobs)], lambda: True)
    blocking.wait_for_start()  # which leaves one thread for batches
    order = []
    finished = threading.Semaphore(0)

    def record_start(name, _index):
        order.append(name)
        finished.release()

    with scheduler._changed:  # so that both are queued before either starts
        for name in "ab":
            jobs = [Job(record_start, name, index) for index in range(3)]
            scheduler.submit_batches(name, [start_batch(jobs)], lambda: True)
    assert all(finished.acquire(timeout=TIMEOUT_SECONDS) for _ in range(6))
    blocking.release.set()
    assert "".join(order) == "ababab"
