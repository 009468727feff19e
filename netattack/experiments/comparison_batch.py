"""An experiment as a `JobBatch`, so that a page can show it while it runs."""

from functools import partial

from ..runtime.batch import JobBatch, Task, TaskCounts
from ..runtime.threads import CORE_COUNT
from .attack_variants import CONTROL
from .experiment import Experiment
from .journal import Journal
from .runner import TaskRequest, TrialQueue
from .time_estimates import estimate_experiment_seconds, estimate_retrainings_per_trial
from .trial import Outcome


class ComparisonBatch(JobBatch):
    """Each task is one request of the trials, and its result decides their next requests.

    The results stay in this batch: thousands of them would fill the shared job cache.
    """

    def __init__(self, experiment: Experiment) -> None:
        super().__init__(estimate_experiment_seconds(experiment, CORE_COUNT))
        self.experiment = experiment
        self._queue = TrialQueue(experiment, Journal(experiment))
        self._trial_count = len(experiment.trials)
        # A control shares its retrainings with all others, so it adds almost no tasks.
        self._unfinished_attack_count = sum(trial.attack != CONTROL for trial in experiment.trials)
        self._evaluated_attack_count = 0  # finished, on a target that is not excluded
        self._finished_task_count = 0

    def get_outcomes(self) -> list[Outcome]:
        """Return the outcomes of the trials that have finished."""
        with self._lock:
            return list(self._queue.outcomes)

    def _pop_task(self) -> Task | None:
        request = self._queue.pop_request()
        return None if request is None else partial(self._run_request, request)

    def _run_request(self, request: TaskRequest) -> None:
        results = request.task.run_locally(self.experiment, request.targets)
        with self._lock:
            self._finished_task_count += 1
            for outcome in self._queue.record_results(request, results):
                if outcome.trial.attack != CONTROL:
                    self._unfinished_attack_count -= 1
                    self._evaluated_attack_count += outcome.exclusion is None

    def _count_tasks(self) -> TaskCounts:
        if len(self._queue.outcomes) == self._trial_count:
            return TaskCounts(self._finished_task_count, 0)
        # The mean over the evaluated attacks, with the prediction counted as one more of them.
        task_total = self._finished_task_count + estimate_retrainings_per_trial(self.experiment)
        tasks_per_attack = task_total / (self._evaluated_attack_count + 1)
        remaining = max(1, tasks_per_attack * self._unfinished_attack_count)
        return TaskCounts(self._finished_task_count, remaining)
