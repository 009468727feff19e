"""Which jobs a step view requests, in which order, and what it holds while they are pending."""

from dataclasses import replace

import numpy as np
import pytest

import netattack as na
from netattack.projections.neighbors import find_nearest_nodes
from netattack.runtime.jobs import Job
from netattack.scenes.step import Step
from netattack.scenes.step_view import (
    Panel,
    Pending,
    StepRequest,
    fetch_step_view,
    prefetch_steps,
    wait_for_map,
)


class ManualQueue:
    """Records the requested jobs, and runs none until `run_jobs` is called."""

    def __init__(self):
        self.urgent = []
        self.prefetched = []
        self.polled = []

    def get_result(self, job, timeout=0):
        if not job.is_done:
            self.urgent.append(job)
        return job.get_cached_result()

    def poll_result(self, job):
        if not job.is_done:
            self.polled.append(job)
        return job.get_cached_result()

    def prefetch(self, jobs):
        self.prefetched += jobs

    def poll_progress(self, job):
        return job.progress

    def run_jobs(self):
        for job in self.urgent + self.polled:
            job.get()


class WaitingQueue(ManualQueue):
    """Every job finishes within any timeout."""

    def get_result(self, job, timeout=0):
        return job.get() if timeout else super().get_result(job)


@pytest.fixture
def step_request():
    """A request for step 2 of an attack on a new network, so that no result is cached."""
    scene = na.Scene(na.attack(na.planted(40, seed=1), 3, budget=6), "grarep", "decision")
    return StepRequest(scene, scene.compute_effects(), 2)


def get_frame_job(scene, step):
    return Job(Step.compute_frame, scene.get_step(step), scene.projection)


def get_output_job(scene, step):
    return Job(Step.compute_output, scene.get_step(step))


def test_view_is_pending_until_its_jobs_have_run(step_request):
    panels = Panel.CLASS_SCORES | Panel.INSPECTOR | Panel.FIGURE
    request = replace(step_request, inspected_node=7, panels=panels)
    scene, queue = request.scene, ManualQueue()
    view = fetch_step_view(request, queue)
    assert {view.layout, view.victim_output, view.next_training, view.verdict} == {Pending()}
    assert (view.frames, view.selection, view.is_figure_ready) == ([], [7], False)
    assert view.inspected_neighbors == (Pending(), Pending())
    assert np.isnan(view.victim_probabilities).all()

    for _ in range(2):  # the first retraining decides whether others must confirm it
        queue.run_jobs()
        view = fetch_step_view(request, queue)
    assert view.frame is scene.compute_frame(2)
    assert view.verdict == (scene.verdict(2), scene.accuracy())
    assert view.inspected_neighbors == tuple(
        list(find_nearest_nodes(scene.vectors(step), 7)) for step in (0, 2)
    )
    assert view.selection == [7, *view.inspected_neighbors.now]
    assert view.victim_probabilities.sum(axis=1) == pytest.approx(1)
    assert (view.next_training, view.is_figure_ready) == (None, True)


def test_view_holds_latest_ready_map(step_request):
    first_frame = step_request.scene.compute_frame(0)
    view = fetch_step_view(step_request, ManualQueue())
    assert (view.frames, view.frame, view.next_training) == ([first_frame], None, Pending())


def test_only_wait_for_map_waits_for_map(step_request):
    queue = WaitingQueue()
    view = fetch_step_view(step_request, queue)
    assert view.frame is None
    view = wait_for_map(view, queue)
    assert view.frame is step_request.scene.compute_frame(2)
    assert wait_for_map(view, queue) is view


@pytest.mark.parametrize("is_map_first", [False, True])
def test_views_are_requested_before_verdict_and_later_steps(step_request, is_map_first):
    scene, queue = step_request.scene, ManualQueue()
    fetch_step_view(replace(step_request, is_map_first=is_map_first), queue)
    prefetch_steps(scene, 2, queue)
    urgent = list(dict.fromkeys(queue.urgent))
    assert urgent.index(get_frame_job(scene, 2)) == (0 if is_map_first else 1)
    assert urgent[2:] == [get_output_job(scene, 0)]
    expected_order = [
        *(get_output_job(scene, step) for step in range(4)),
        get_frame_job(scene, 3),
        get_frame_job(scene, 4),
        Job(Step.predict_target_class, scene.get_step(2), 0),
        get_frame_job(scene, 5),
        get_frame_job(scene, 6),
        Job(Step.predict_target_class, scene.get_step(3), 0),
    ]
    assert sorted(expected_order, key=queue.prefetched.index) == expected_order
    assert get_output_job(scene, 6) not in queue.polled  # no panel asked for class scores
