"""Tests of the job cache, of job progress, and of how the scheduler runs single jobs."""

import gc
import threading
import time
import weakref
from concurrent.futures import ThreadPoolExecutor, wait
from types import SimpleNamespace

import numpy as np
import pytest

import netattack as na
from netattack.link_prediction.deletion_experiment import DeletionExperiment
from netattack.runtime import jobs, progress
from netattack.runtime.jobs import Job
from netattack.runtime.progress import make_progress_callback
from netattack.runtime.scheduler import Scheduler


def test_concurrent_equal_jobs_run_once():
    calls = []
    release = threading.Event()

    def record_and_block(argument):
        calls.append(argument)
        return release.wait(10)

    with ThreadPoolExecutor(4) as pool:
        futures = [pool.submit(Job(record_and_block, 1).get) for _ in range(4)]
        assert Job(record_and_block, 1).get_cached_result() is None
        release.set()
    assert [future.result() for future in futures] == [True] * 4
    assert calls == [1]


def test_an_exception_is_raised_to_every_caller():
    for get_result in Job(int, "x").get, Job(int, "x").get_cached_result:
        with pytest.raises(ValueError, match="invalid literal"):
            get_result()


def test_memory_is_bounded():
    length = jobs.MAX_CACHE_BYTES // 4 // 8  # a float64 array of a quarter of the cache
    large_jobs = [Job(np.empty, length + offset) for offset in range(6)]
    for job in large_jobs:
        job.get()
    assert [job.is_done for job in large_jobs] == [False] * 3 + [True] * 3


def test_a_network_is_freed_after_its_results_are_evicted():
    network = na.planted(50)
    Job(DeletionExperiment.run_repeat, DeletionExperiment(network), 0, (1,), (0.1,)).get()
    jobs.evict_network_results(network)
    reference = weakref.ref(network)
    del network
    gc.collect()
    assert reference() is None


@pytest.mark.parametrize("disconnects", [True, False])
def test_a_long_job_blocks_no_other_session_and_stale_jobs_are_dropped(disconnects):
    started, release, other_job_ran, finished = (threading.Event() for _ in range(4))
    scheduler = Scheduler(core_count=1)
    stale_calls = []
    disconnected = threading.Event()
    long_job = Job(lambda: (started.set(), release.wait(10)))
    stale_job = Job(lambda: stale_calls.append(1))
    scheduler.submit_jobs("ann", [long_job, stale_job], lambda: not disconnected.is_set())
    assert started.wait(10)
    scheduler.submit_jobs("bob", [Job(other_job_ran.set)], lambda: True)
    assert other_job_ran.wait(10)
    assert not long_job.is_done

    if disconnects:
        disconnected.set()
    else:
        scheduler.submit_jobs("ann", [], lambda: True)
    release.set()
    long_job.get()
    scheduler.submit_jobs("bob", [Job(int, 1), Job(finished.set)], lambda: True)
    assert finished.wait(10)
    assert not stale_calls


def test_a_new_job_does_not_wait_for_a_replaced_one():
    started, release, other_job_ran = (threading.Event() for _ in range(3))
    scheduler = Scheduler(core_count=1)
    scheduler.submit_jobs("ann", [Job(lambda: (started.set(), release.wait(20)))], lambda: True)
    assert started.wait(10)
    scheduler.submit_jobs("ann", [Job(other_job_ran.set)], lambda: True)
    assert other_job_ran.wait(10)
    release.set()


def test_an_interrupted_job_is_retried_by_a_waiting_thread():
    pool = ThreadPoolExecutor(1)
    waiting_futures = []

    def interrupt_first_call():
        if waiting_futures:
            return "done"
        waiting_futures.append(None)
        waiting_futures[0] = pool.submit(job.get)
        assert wait(waiting_futures, timeout=0.1).not_done
        raise KeyboardInterrupt

    job = Job(interrupt_first_call)
    with pytest.raises(KeyboardInterrupt):
        job.get()
    assert waiting_futures[0].result(timeout=20) == job.get() == "done"
    assert not job.is_running


def test_a_job_forwards_the_progress_of_the_job_that_it_awaits():
    started, release = threading.Event(), threading.Event()

    def report_and_block():
        report = make_progress_callback("counting")
        report(0.25)
        started.set()
        release.wait(30)
        report(1)

    inner = Job(report_and_block)
    outer = Job(lambda: Job(report_and_block).get())
    threads = [threading.Thread(target=job.get) for job in (inner, outer)]
    threads[0].start()
    started.wait(30)
    threads[1].start()
    deadline = time.monotonic() + 30
    while outer.progress is None and time.monotonic() < deadline:
        time.sleep(0.005)
    forwarded_progress = outer.progress
    release.set()
    for thread in threads:
        thread.join()
    assert forwarded_progress[:2] == ("counting", 0.25)
    assert outer.progress is None


def test_the_time_estimate_extrapolates_the_mean_rate(monkeypatch):
    monkeypatch.setattr(progress, "time", SimpleNamespace(monotonic=iter([10, 15, 30]).__next__))
    tracker = progress.ProgressTracker()
    with progress.track_progress(tracker):
        report = make_progress_callback("counting")
    report(0.25)
    assert tracker.get_progress().seconds_left == 15
    report(1)
    assert tracker.get_progress() is None
