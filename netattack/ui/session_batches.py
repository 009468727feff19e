"""The session's job batches. Each keeps its state and timings when the settings change back."""

from collections.abc import Callable, Hashable, Iterable
from typing import Any

import streamlit as st

from ..core.network import Network
from ..runtime.batch import JobBatch, JobListBatch
from ..runtime.jobs import Job, contains_network
from .background import get_persistent_batch, set_persistent_batch

AUTO_START_SECONDS = 20


def _get_batches() -> dict[Hashable, Any]:
    return st.session_state.setdefault("batches", {})


def get_batch[B: JobBatch](
    key: Hashable, create_batch: Callable[[], B], auto_start_seconds: float = AUTO_START_SECONDS
) -> B:
    """Return the batch under `key`, which holds the settings that define it, with their network.

    A new batch starts at once, unless its estimate exceeds `auto_start_seconds`.
    """
    batches = _get_batches()
    if key not in batches:
        batch = create_batch()
        if batch.estimated_seconds is None or batch.estimated_seconds <= auto_start_seconds:
            batch.start()
        batches[key] = batch
    return batches[key]


def get_job_list_batch(
    key: Hashable,
    jobs: Iterable[Job[Any]],
    estimated_seconds: float | None = None,
    auto_start_seconds: float = AUTO_START_SECONDS,
) -> JobListBatch:
    """Return the batch under `key`, as `get_batch` does, with `jobs` in the order given."""
    batch = get_batch(key, lambda: JobListBatch(estimated_seconds), auto_start_seconds)
    batch.set_jobs(jobs)
    return batch


def discard_batches(network: Network) -> None:
    """Cancel and drop every batch about `network`, so that none keeps it in memory."""
    batches = _get_batches()
    for key in [key for key in batches if contains_network(key, network)]:
        batch = batches.pop(key)
        batch.cancel()
        if batch is get_persistent_batch():
            set_persistent_batch(None)
