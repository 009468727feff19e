"""The executor of an experiment's tasks: a thread, local processes or a Dask cluster."""

from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any

import loky

from ..core.errors import InputError, check_integer, check_type
from .runner import WORKER_KILLED_MESSAGE

CONNECT_TIMEOUT_SECONDS = 10
IDLE_TIMEOUT_SECONDS = 30
# loky restarts a worker that grows by 300 MB, which importing torch alone would do each time.
WORKER_ENVIRONMENT = {"LOKY_MAX_MEMORY_LEAK_SIZE": "4e9"}


class RestartingProcessPool(Executor):
    """A pool of processes. When one dies, all unfinished futures fail, and a new pool starts."""

    def __init__(self, worker_count: int) -> None:
        self._worker_count = worker_count

    def submit(self, function: Callable, /, *arguments: Any, **options: Any) -> Future:
        pool = loky.get_reusable_executor(
            self._worker_count, timeout=IDLE_TIMEOUT_SECONDS, env=WORKER_ENVIRONMENT
        )
        try:
            # loky watches a worker that replaces an idle one only from the next submission on.
            pool.submit(int)
            return pool.submit(function, *arguments, **options)
        except BrokenExecutor as error:  # the pool broke after `get_reusable_executor`
            failed_future: Future = Future()
            failed_future.set_exception(error)
            return failed_future


@contextmanager
def open_executor(
    jobs: int | None = None, scheduler: str | None = None
) -> Iterator[tuple[Executor, int]]:
    """Yield an executor and its number of workers. `compare` documents the parameters."""
    if jobs is not None:
        check_integer("jobs", jobs, 1, 4096)
    check_type("scheduler", scheduler, str | None, "an address")
    if scheduler:
        try:
            from distributed import Client, KilledWorker

            client = Client(scheduler, timeout=CONNECT_TIMEOUT_SECONDS, set_as_default=False)
        except ImportError as error:
            raise InputError("A scheduler needs Dask: pip install 'dask[distributed]'.") from error
        except (OSError, ValueError) as error:
            raise InputError(f"No Dask scheduler answers at {scheduler}.") from error
        with client:
            worker_count = jobs or max(2, sum(client.nthreads().values()))
            try:
                yield client.get_executor(pure=False), worker_count
            except KilledWorker as error:  # Dask has already retried the task
                raise InputError(WORKER_KILLED_MESSAGE) from error
        return
    worker_count = int(jobs or loky.cpu_count())
    if worker_count == 1:
        with ThreadPoolExecutor(1) as executor:
            yield executor, 1
    else:
        yield RestartingProcessPool(worker_count), worker_count
