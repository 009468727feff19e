"""The number of usable cores, and the priority and BLAS limits of threads."""

import os
import sys
from contextlib import AbstractContextManager
from functools import cache
from typing import Any

from threadpoolctl import ThreadpoolController

CORE_COUNT: int  # within a container's limit and this process's affinity


def __getattr__(name: str) -> int:
    """Compute `CORE_COUNT` on access, so that most programs need not import loky."""
    if name != "CORE_COUNT":
        raise AttributeError(name)
    from loky import cpu_count  # joblib's `cpu_count` delegates to this

    return cpu_count()


def lower_thread_priority() -> None:
    """Lower this thread's priority, so that a key press never waits for background work."""
    if sys.platform == "linux":  # elsewhere, a priority belongs to the whole process
        os.nice(10)


@cache
def _get_threadpool_controller() -> ThreadpoolController:
    import sklearn  # noqa: F401  (loads the BLAS and OpenMP libraries to be limited)

    return ThreadpoolController()


def limit_blas_threads() -> AbstractContextManager[Any]:
    """Return a context manager that limits BLAS and OpenMP to one thread.

    The thread count changes the order of floating-point sums, and so the results. Parallelism
    comes from running several fits at once instead.
    """
    return _get_threadpool_controller().limit(limits=1)
