"""Worker processes that are killed, idle or large."""

import os
import signal
import time
from concurrent.futures import BrokenExecutor
from functools import partial

import pandas as pd
import psutil
import pytest

import netattack as na
from netattack.experiments import runner
from netattack.experiments.workers import RestartingProcessPool

SETTINGS = {"attacks": ["dice"], "victims": ["grarep"], "count": 2, "budget": 2, "rule": "single"}


@pytest.mark.slow
def test_the_task_of_a_killed_worker_is_retried(tmp_path, monkeypatch):
    run_task = runner.run_task
    marker_path = tmp_path / "killed"

    def kill_worker_once(*arguments):
        if not marker_path.exists():
            marker_path.touch()
            os.kill(os.getpid(), signal.SIGTERM)
        return run_task(*arguments)

    compare = partial(na.compare, na.load("karate"), **SETTINGS)
    expected = compare(jobs=1)
    monkeypatch.setattr(runner, "run_task", kill_worker_once)
    pd.testing.assert_frame_equal(compare(jobs=2), expected)
    assert marker_path.exists()


def test_a_task_that_kills_every_worker_raises_input_error(monkeypatch):
    monkeypatch.setattr(runner, "MAX_ATTEMPTS", 2)
    monkeypatch.setattr(runner, "run_task", lambda *_: os._exit(1))
    with pytest.raises(na.InputError, match="killed each time"):
        na.compare(na.load("karate"), jobs=2, **SETTINGS)


def test_the_death_of_a_worker_that_replaced_an_idle_one_is_detected(monkeypatch):
    monkeypatch.setitem(RestartingProcessPool.submit.__globals__, "IDLE_TIMEOUT_SECONDS", 0.5)
    pool = RestartingProcessPool(1)
    idle_pid = pool.submit(os.getpid).result()
    while psutil.pid_exists(idle_pid):
        time.sleep(0.1)
    assert isinstance(pool.submit(os._exit, 1).exception(timeout=60), BrokenExecutor)


@pytest.mark.slow
def test_a_worker_that_allocates_as_much_as_torch_is_not_restarted():
    def allocate_memory():
        os.test_allocation = b"x" * 500_000_000
        time.sleep(1.1)  # loky checks the memory once a second
        return os.getpid()

    pool = RestartingProcessPool(1)
    assert pool.submit(allocate_memory).result() == pool.submit(os.getpid).result()
    pool.submit(delattr, os, "test_allocation").result()
