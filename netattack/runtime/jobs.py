"""An in-memory cache of slow results, each computed once and shared between sessions."""

import sys
import threading
from collections.abc import Callable, Hashable, Iterable, Iterator
from concurrent.futures import CancelledError, Future
from dataclasses import fields, is_dataclass
from functools import wraps
from typing import Any

from cachetools import TTLCache

from ..core.frozen import freeze_value
from ..core.network import Network
from .progress import Progress, ProgressTracker, track_progress

MAX_CACHE_BYTES = 512 * 2**20
CACHE_TTL_SECONDS = 2 * 3600
ENTRY_OVERHEAD_BYTES = 2048  # a result's key and bookkeeping


def _iterate_nested_values(value: Any) -> Iterator[Any]:
    """Yield `value` and, recursively, its items and dataclass fields, but not a network's."""
    yield value
    children: Iterable[Any] = ()
    if isinstance(value, list | tuple | dict):
        children = value.values() if isinstance(value, dict) else value
    elif is_dataclass(value) and not isinstance(value, Network):
        children = (getattr(value, field.name) for field in fields(value))
    for child in children:
        yield from _iterate_nested_values(child)


def estimate_size_bytes(value: Any) -> int:
    """Return the approximate memory use of `value`.

    The arrays of a network are not counted, because the catalogue or a session already holds them.
    """
    return sum(
        getattr(part, "nbytes", None) or sys.getsizeof(part)
        for part in _iterate_nested_values(value)
    )


def contains_network(value: Any, network: Network) -> bool:
    """Return whether `network` is `value`, or is nested in its containers or dataclass fields."""
    return any(part is network for part in _iterate_nested_values(value))


def evict_network_results(network: Network) -> None:
    """Evict every job with `network` in its arguments, so that the network can be freed."""
    with _lock:
        for job in list(_finished_futures):
            if contains_network(job.call, network):
                _finished_futures.pop(job, None)


def _compute_entry_size(future: Future[Any]) -> int:
    # The size is capped so that even a result larger than the cache is stored for a page to fetch.
    size = 0 if future.exception() else estimate_size_bytes(future.result())
    return min(ENTRY_OVERHEAD_BYTES + size, MAX_CACHE_BYTES // 2)


class _JobFuture[T](Future[T]):
    """A job's result or exception, and its progress while it runs."""

    def __init__(self) -> None:
        super().__init__()
        self.tracker = ProgressTracker()


_lock = threading.RLock()
_finished_futures: TTLCache[Job[Any], _JobFuture[Any]] = TTLCache(
    MAX_CACHE_BYTES, CACHE_TTL_SECONDS, getsizeof=_compute_entry_size
)
_running_futures: dict[Job[Any], _JobFuture[Any]] = {}


class Job[T]:
    """A call of a pure function on hashable arguments. Equal jobs share one result.

    >>> Job(pow, 2, 10).get()
    1024
    """

    def __init__(self, function: Callable[..., T], *arguments: Hashable) -> None:
        self.call = (getattr(function, "uncached", function), *arguments)
        self._hash = hash(self.call)

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Job) and self.call == other.call

    @property
    def is_done(self) -> bool:
        """Whether the job's result or exception is in the cache."""
        with _lock:
            return self in _finished_futures

    @property
    def is_running(self) -> bool:
        return self in _running_futures

    @property
    def progress(self) -> Progress | None:
        """The latest progress of the running function, or of the job that it waits for."""
        future = _running_futures.get(self)
        return future.tracker.get_progress() if future else None

    def get_cached_result(self) -> T | None:
        """Return the result if it is cached, or else None. A cached exception is raised."""
        with _lock:
            future = _finished_futures.get(self)
        return future.result() if future else None

    def get(self) -> T:
        """Return the result: from the cache, from the thread that computes it, or computed here."""
        while True:
            new_future: _JobFuture[T] = _JobFuture()
            try:
                with _lock:
                    future = _finished_futures.get(self)
                    if future is None:
                        future = _running_futures.setdefault(self, new_future)
                if future is new_future:
                    with track_progress(new_future.tracker):
                        self._compute(new_future)
            finally:
                with _lock:
                    # After Ctrl-C, this wakes the waiting threads. It has no effect on a result.
                    new_future.cancel()
                    if _running_futures.get(self) is new_future:
                        del _running_futures[self]
            try:
                with track_progress(future.tracker):
                    return future.result()
            except CancelledError:
                if not future.cancelled():  # if it is cancelled, this thread retries the job
                    raise

    def _compute(self, future: _JobFuture[T]) -> None:
        function, *arguments = self.call
        try:
            future.set_result(function(*arguments))  # type: ignore[operator]
        except Exception as error:
            future.set_exception(error)
        with _lock:
            _finished_futures[self] = future


def cached[**P, T](function: Callable[P, T]) -> Callable[P, T]:
    """Decorate `function` so that each call runs as a `Job` and returns a frozen result.

    `Job(decorated, *arguments)` is the same job as the call `decorated(*arguments)`.
    """

    @wraps(function)
    def call(*arguments: Any) -> T:
        return Job(call, *arguments).get()

    call.uncached = lambda *arguments: freeze_value(function(*arguments))  # type: ignore
    return call  # type: ignore[return-value]
