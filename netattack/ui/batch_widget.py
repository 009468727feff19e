"""The one widget for long work: its cost and Run, its progress and Cancel, and Resume."""

from dataclasses import dataclass
from typing import Literal

import streamlit as st

from ..core.formatting import format_duration
from ..runtime.batch import BatchState, BatchStatus, JobBatch


@dataclass(frozen=True)
class BatchLabels:
    """The page's words for each state of a batch. The widget adds the time."""

    subject: str = "This"  # before the start, followed by "will take about 3 minutes"
    running: str | None = None  # default: "Working: 40%"
    cancelled: str | None = None  # default: "Stopped at 40%"
    is_cost_for_one_core: bool = False  # whether `estimated_seconds` is processor time


def render_batch(
    batch: JobBatch,
    status: BatchStatus,
    labels: BatchLabels,
    *,
    key: str,
    width: int | Literal["stretch"] = "stretch",
) -> None:
    """Draw `status`, and the button that changes it. A finished batch draws nothing.

    `key` is unique on the page, and `width` is that of the progress bar.
    """
    if status.state is BatchState.FINISHED:
        return
    row_width: Literal["stretch", "content"] = "stretch" if width == "stretch" else "content"
    with st.container(horizontal=True, vertical_alignment="center", width=row_width):
        # Each button has a key of its own, so a late second click cannot reach its replacement.
        if status.state is BatchState.NOT_STARTED:
            st.markdown(_format_cost(status, labels), width="content")
            st.button("Run", key=f"batch_run_{key}", type="primary", on_click=batch.start)
        elif status.state is BatchState.RUNNING:
            st.progress(status.fraction, _format_running(status, labels), width)
            if not _is_single_task(status):
                st.button("Cancel", key=f"batch_cancel_{key}", on_click=batch.cancel)
        else:
            st.progress(status.fraction, _format_cancelled(status, labels), width)
            st.button("Resume", key=f"batch_resume_{key}", type="primary", on_click=batch.start)


def _is_single_task(status: BatchStatus) -> bool:
    """Return whether the batch is one unfinished task, which cannot be cancelled or measured."""
    return status.counts == (0, 1)


def _format_cost(status: BatchStatus, labels: BatchLabels) -> str:
    assert status.seconds_left is not None  # a batch with no estimate starts at once
    suffix = " of one core" if labels.is_cost_for_one_core else ""
    return f"{labels.subject} will take {format_duration(status.seconds_left)}{suffix}."


def _format_running(status: BatchStatus, labels: BatchLabels) -> str:
    text = labels.running or f"Working: {status.fraction:.0%}"
    if _is_single_task(status) and status.seconds_left is not None:
        return f"{text}, for {format_duration(status.seconds_left)}…"
    return _append_time_left(text, status)


def _format_cancelled(status: BatchStatus, labels: BatchLabels) -> str:
    return _append_time_left(labels.cancelled or f"Stopped at {status.fraction:.0%}", status)


def _append_time_left(text: str, status: BatchStatus) -> str:
    """Return `text` with the remaining time if that is measured; a prediction may be far off."""
    if status.is_estimate_stable and status.seconds_left is not None:
        return f"{text}; {format_duration(status.seconds_left)} left"
    return text
