"""One step of an attack as a single value: what is ready to draw, and what is still pending.

This module alone knows which jobs a step needs, and how urgent each is.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import Flag, auto
from typing import Any, NamedTuple, Protocol

import numpy as np

from ..core.errors import InputError
from ..core.success_criterion import SHARED_RUN, Verdict
from ..evaluation.accuracy import Accuracy
from ..projections.layout import Layout2D
from ..projections.neighbors import find_nearest_nodes
from ..runtime.jobs import Job
from ..runtime.progress import Progress
from .flip_effects import FlipEffects
from .scene import Scene
from .step import (
    MAX_CHAINED_STEPS,
    Frame,
    Step,
    VictimOutput,
    compute_clean_accuracy,
    list_chained_steps,
)

PREFETCH_STEP_COUNT = 20
TIMEOUT_SECONDS = 0.25  # a quick result is worth waiting for, to draw the page once


class JobQueue(Protocol):
    """Runs requested jobs. Priority falls from `get_result` to `prefetch` to `poll_result`."""

    def get_result[T](self, job: Job[T], timeout: float = 0, /) -> T | None: ...
    def prefetch(self, jobs: Iterable[Job[Any]], /) -> None: ...
    def poll_result[T](self, job: Job[T], /) -> T | None: ...
    def poll_progress(self, job: Job[Any], /) -> Progress | None: ...


class Panel(Flag):
    """The optional parts of a `StepView`. Each is computed only on request."""

    NONE = 0
    CLASS_SCORES = auto()
    INSPECTOR = auto()
    FIGURE = auto()
    SECOND_OPINION = auto()


@dataclass(frozen=True)
class StepRequest:
    scene: Scene
    effects: FlipEffects
    step: int
    inspected_node: int | None = None
    panels: Panel = Panel.NONE
    is_map_first: bool = False  # whether the map is more urgent than the network's layout


@dataclass(frozen=True)
class Pending:
    """The placeholder for a result that is still being computed."""

    progress: Progress | None = None  # if its job reports any


class Unavailable(NamedTuple):
    """The placeholder for a result that cannot be computed."""

    reason: str


class VictimVerdict(NamedTuple):
    verdict: Verdict
    clean_accuracy: Accuracy


class NodeNeighbors(NamedTuple):
    """The inspected node's nearest neighbors in the embedding."""

    before: list[int] | Pending
    now: list[int] | Pending


@dataclass(frozen=True)
class StepView:
    """A snapshot of one step. The field of a panel that was not requested is None."""

    request: StepRequest
    layout: Layout2D | Pending  # of the network
    victim_output: VictimOutput | Pending
    selection: list[int]  # the inspected node, and its nearest neighbors once they are known
    frames: list[Frame | None]  # the projections by step, up to the latest that is ready
    next_training: Pending | None  # the victim's, if the map after `frames` waits for it
    verdict: VictimVerdict | Pending
    second_opinion: VictimVerdict | Pending | Unavailable | None
    victim_probabilities: np.ndarray | None  # [step, class], NaN at steps that are pending
    inspected_neighbors: NodeNeighbors | None
    is_figure_ready: bool | None

    @property
    def scene(self) -> Scene:
        return self.request.scene

    @property
    def effects(self) -> FlipEffects:
        return self.request.effects

    @property
    def step(self) -> int:
        return self.request.step

    @property
    def frame(self) -> Frame | None:
        """This step's map, or None if `frames` ends at an earlier step."""
        return self.frames[self.step] if len(self.frames) > self.step else None


def fetch_step_view(request: StepRequest, queue: JobQueue) -> StepView:
    """Return what is ready of the step, and request the rest from `queue`, most urgent first.

    It waits only for the network's layout, for at most `TIMEOUT_SECONDS`.
    """
    scene, step, panels = request.scene, request.step, request.panels
    if request.is_map_first:
        queue.get_result(_get_frame_job(scene, step))
    layout = queue.get_result(_get_layout_job(scene), TIMEOUT_SECONDS)
    frames = _fetch_frames(scene, step, queue)
    output = _get_output_job(scene, step).get_cached_result()  # the map's job computes it
    return StepView(
        request,
        layout=Pending() if layout is None else layout,
        victim_output=Pending() if output is None else output,
        selection=_select_nodes(request.inspected_node, output),
        frames=frames,
        next_training=_fetch_next_training(scene, step, len(frames), queue),
        verdict=_fetch_verdict(scene, step, queue),
        second_opinion=(
            _fetch_second_opinion(scene, step, queue) if Panel.SECOND_OPINION in panels else None
        ),
        victim_probabilities=(
            _fetch_probabilities(request, queue) if Panel.CLASS_SCORES in panels else None
        ),
        inspected_neighbors=_fetch_neighbors(request, queue) if Panel.INSPECTOR in panels else None,
        is_figure_ready=_fetch_figure_parts(scene, step, queue) if Panel.FIGURE in panels else None,
    )


def wait_for_map(view: StepView, queue: JobQueue) -> StepView:
    """Return `view`, or a new one if its map is pending and arrives within `TIMEOUT_SECONDS`.

    This is separate from `fetch_step_view` so that the sentence and the network need not wait.
    """
    is_quick = view.scene.victim.preset == "paper"  # the default only on a small network
    if view.frame is not None or not is_quick:
        return view
    if queue.get_result(_get_frame_job(view.scene, view.step), TIMEOUT_SECONDS) is None:
        return view
    return fetch_step_view(view.request, queue)


def is_map_ready(scene: Scene, step: int) -> bool:
    return _get_frame_job(scene, step).is_done


def prefetch_steps(scene: Scene, step: int, queue: JobQueue) -> None:
    """Queue the frames up to the next two steps, then the verdict on `step`, then later steps."""
    next_steps = range(step + 1, min(step + PREFETCH_STEP_COUNT, scene.last_step) + 1)

    def prefetch_frames(steps: range) -> None:
        for later_step in steps:
            queue.prefetch([_get_output_job(scene, later_step), _get_frame_job(scene, later_step)])

    # Unlike the projections, the trainings need not wait for each other.
    queue.prefetch(
        _get_output_job(scene, earlier_step) for earlier_step in list_chained_steps(step)
    )
    prefetch_frames(next_steps[:2])
    queue.prefetch([*_get_prediction_jobs(scene, step), _get_accuracy_job(scene)])
    prefetch_frames(next_steps[2:])
    if next_steps:
        queue.prefetch(_get_prediction_jobs(scene, next_steps[0]))


def _get_layout_job(scene: Scene) -> Job[Layout2D]:
    return Job(Scene.compute_layout, Scene(scene.trace, "gcn"))  # all victims share it


def _get_output_job(scene: Scene, step: int) -> Job[VictimOutput]:
    return Job(Step.compute_output, scene.get_step(step))


def _get_frame_job(scene: Scene, step: int) -> Job[Frame]:
    return Job(Step.compute_frame, scene.get_step(step), scene.projection)


def _get_accuracy_job(scene: Scene) -> Job[Accuracy]:
    return Job(compute_clean_accuracy, scene.network, scene.victim)


def _get_prediction_jobs(scene: Scene, step: int) -> list[Job[int]]:
    """Return the retrainings that a verdict is known to need. Each can be dropped on its own."""
    criterion = scene.get_step(step).criterion
    first_job = Job(Step.predict_target_class, scene.get_step(step), SHARED_RUN)
    first_prediction = first_job.get_cached_result()
    confirming_runs = []
    if first_prediction is not None and criterion.needs_confirmation(first_prediction):
        confirming_runs = criterion.list_runs(step)
    return [
        first_job,
        *(
            Job(Step.predict_target_class, scene.get_step(0), run)
            for run in criterion.list_runs(step=0)
        ),
        *(Job(Step.predict_target_class, scene.get_step(step), run) for run in confirming_runs),
    ]


def _select_nodes(inspected_node: int | None, output: VictimOutput | None) -> list[int]:
    if inspected_node is None:
        return []
    if output is None:
        return [inspected_node]
    return [inspected_node, *find_nearest_nodes(output.embeddings, inspected_node)]


def _fetch_frames(scene: Scene, step: int, queue: JobQueue) -> list[Frame | None]:
    """Return the frame of each step up to `step`, None if pending, without trailing Nones."""
    current_frame = queue.get_result(_get_frame_job(scene, step))
    earlier_frames = {
        index: queue.poll_result(_get_frame_job(scene, index))
        for index in list_chained_steps(step)[:-1]
    }
    frames = [*map(earlier_frames.get, range(step)), current_frame]
    while frames and frames[-1] is None:
        frames.pop()
    return frames


def _fetch_next_training(
    scene: Scene, step: int, frame_count: int, queue: JobQueue
) -> Pending | None:
    """Return the progress of the training that the frame at index `frame_count` awaits, if any."""
    if frame_count > step:
        return None
    job = _get_output_job(scene, frame_count)
    output = queue.get_result(job) if frame_count == 0 else job.get_cached_result()
    return Pending(queue.poll_progress(job)) if output is None else None


def _fetch_verdict(scene: Scene, step: int, queue: JobQueue) -> VictimVerdict | Pending:
    predictions = [queue.poll_result(job) for job in _get_prediction_jobs(scene, step)]
    accuracy = queue.poll_result(_get_accuracy_job(scene))
    if None in predictions or accuracy is None:
        return Pending()
    return VictimVerdict(scene.verdict(step), accuracy)


def _fetch_second_opinion(
    scene: Scene, step: int, queue: JobQueue
) -> VictimVerdict | Pending | Unavailable:
    try:
        return _fetch_verdict(scene.with_gensim(), step, queue)
    except InputError as error:  # the rest of the view needs no gensim
        return Unavailable(str(error))


def _fetch_probabilities(request: StepRequest, queue: JobQueue) -> np.ndarray:
    """Return the target's probabilities by [step, class], with NaN at the pending steps."""
    scene = request.scene
    probabilities = np.full_like(request.effects.probabilities, np.nan)
    last_step = min(scene.last_step, request.step + PREFETCH_STEP_COUNT)
    steps = (
        range(last_step + 1) if last_step <= MAX_CHAINED_STEPS else list_chained_steps(request.step)
    )
    for step in steps:
        output = queue.poll_result(_get_output_job(scene, step))
        if output is not None:
            probabilities[step] = output.probabilities[scene.target]
    return probabilities


def _fetch_neighbors(request: StepRequest, queue: JobQueue) -> NodeNeighbors | None:
    node = request.inspected_node
    if node is None:
        return None

    def fetch_neighbors_at(step: int) -> list[int] | Pending:
        output = queue.get_result(_get_output_job(request.scene, step))
        return Pending() if output is None else list(find_nearest_nodes(output.embeddings, node))

    return NodeNeighbors(fetch_neighbors_at(0), fetch_neighbors_at(request.step))


def _fetch_figure_parts(scene: Scene, step: int, queue: JobQueue) -> bool:
    """Return whether all that the before-and-after figure reads is in the cache."""
    jobs: list[Job[Any]] = [
        _get_layout_job(scene),
        _get_frame_job(scene, 0),
        _get_frame_job(scene, step),
        _get_accuracy_job(scene),
    ]
    results = [queue.get_result(job) for job in jobs]
    return all(result is not None for result in results)
