"""Polling the search for a shortest attack, which is split into jobs so that others can run."""

from ..attacks.targeted.shortest import Search, ShortestAttack
from ..runtime.jobs import Job
from .background import RESULT_TIMEOUT_SECONDS, BackgroundWork


def poll_search(
    jobs: list[Job[Search]], work: BackgroundWork
) -> tuple[ShortestAttack | None, float]:
    """Return the best result so far, if any, and the fraction of the search that is finished.

    Each of `jobs` continues the one before. Only the first is urgent, and the others are queued
    once it has finished.
    """
    best_result = None
    for index, job in enumerate(jobs):
        is_first = index == 0
        search = work.get_result(job, RESULT_TIMEOUT_SECONDS) if is_first else work.poll_result(job)
        if search is None:
            if not is_first:
                for later_job in jobs[index + 1 :]:
                    work.poll_result(later_job)
            return best_result, index / len(jobs)
        best_result = search.result
        if search.is_done:
            break
    return best_result, 1.0
