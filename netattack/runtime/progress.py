"""The progress of one job, for a page that waits for it on another thread."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import NamedTuple


class Progress(NamedTuple):
    description: str
    fraction: float
    seconds_left: float  # at the rate so far


@dataclass
class ProgressTracker:
    """One job's progress. While the job waits for another, it forwards that job's progress."""

    reported: Progress | None = None
    awaited: ProgressTracker | None = None

    def get_progress(self) -> Progress | None:
        awaited = self.awaited  # another thread may clear it
        return awaited.get_progress() if awaited else self.reported


_current_tracker: ContextVar[ProgressTracker] = ContextVar("progress_tracker")


@contextmanager
def track_progress(tracker: ProgressTracker) -> Iterator[None]:
    """Work in this block reports to `tracker`, and the enclosing job's tracker forwards to it."""
    outer = _current_tracker.get(ProgressTracker())
    token = _current_tracker.set(tracker)
    outer.awaited = tracker
    try:
        yield
    finally:
        outer.awaited = None
        _current_tracker.reset(token)


def make_progress_callback(description: str) -> Callable[[float], None]:
    """Start a timer, and return a callback that reports progress to the current tracker.

    The callback takes the finished fraction, which must be above 0, and 1 in the last call.
    """
    tracker = _current_tracker.get(ProgressTracker())
    start_time = time.monotonic()

    def report_progress(fraction: float) -> None:
        seconds_left = (time.monotonic() - start_time) * (1 - fraction) / fraction
        tracker.reported = Progress(description, fraction, seconds_left) if fraction < 1 else None

    return report_progress
