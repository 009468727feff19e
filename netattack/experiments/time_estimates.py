"""The estimated duration of an experiment, and the measured running time of each attack."""

import math
import time

import pandas as pd

from ..attacks.targeted_attack import attack
from ..core.success_criterion import RULES
from ..models.embeddings import PRESETS
from ..models.victim_specs import EVASION, SUPERVISED_NAMES
from ..runtime.threads import limit_blas_threads
from .experiment import Experiment
from .tasks import AttackTask

# Microseconds for each step of a walk, on one core of the machine in docs/performance.md.
WALK_STEP_MICROSECONDS = {"line": 0.2, "graphgan": 1.2, "deepwalk-gensim": 7.0}
FIT_SECONDS = {"gcn": (0.04, 7e-7)}  # seconds for a fit, and for each link or feature that it reads


def estimate_retrainings_per_trial(experiment: Experiment) -> float:
    """Return the mean count if attacks use 55% of the budget, and half of them succeed."""
    confirmation_count = (RULES[experiment.rule] - 1) / 2
    return 0.55 * experiment.budget + confirmation_count


def estimate_experiment_seconds(experiment: Experiment, worker_count: int) -> float:
    """Return a rough duration for `experiment`, from the size of its network and no measurement."""
    network = experiment.network
    preset = PRESETS[experiment.preset]
    entry_count = network.n_links + (0 if network.features is None else network.features.nnz)

    def estimate_retraining_seconds(victim: str) -> float:
        if experiment.setting == EVASION:
            return 0.002 + 1e-7 * entry_count
        if victim in SUPERVISED_NAMES:  # on threads, these small fits run one at a time
            fixed_seconds, entry_seconds = FIT_SECONDS.get(victim, (0.06, 3e-6))
            return fixed_seconds + entry_seconds * entry_count
        if victim == "grarep":
            return 0.03 + 1e-9 * network.n_nodes * (10 * network.n_nodes + 1.4 * network.n_links)
        step_count = network.n_nodes * preset.walks_per_node * preset.walk_length
        return 0.015 + 1e-6 * step_count * WALK_STEP_MICROSECONDS.get(victim, 0.75)

    trials_per_victim = len(experiment.targets) * len(experiment.attacks)
    retraining_count = (
        experiment.budget + estimate_retrainings_per_trial(experiment) * trials_per_victim
    )
    retraining_seconds = retraining_count * sum(
        estimate_retraining_seconds(victim.name) for victim in experiment.victims
    )
    query_attack_count = sum(variant.spec.queries_victim for variant in experiment.attacks)
    query_trial_count = query_attack_count * len(experiment.victims) * len(experiment.targets)
    query_seconds = query_trial_count * experiment.budget * (0.01 + 1e-6 * entry_count)
    return (retraining_seconds + query_seconds) / worker_count


def measure_running_times(experiment: Experiment) -> pd.DataFrame:
    """Return CPU time by attack and number of flips, on the first target (FGA paper, Fig. 6).

    Each is the shortest of three runs, with all work on the calling thread.
    """
    stride = math.ceil(experiment.budget / 4)
    budgets = sorted({1, *range(stride, experiment.budget, stride), experiment.budget})
    rows = []
    for variant in experiment.attacks:
        model = AttackTask.for_victim(variant, experiment.victims[0]).prepare(experiment)
        for budget in budgets:
            durations = []
            for _ in range(3):  # the first run may include compilation
                with limit_blas_threads():
                    start = time.thread_time()
                    trace = attack(
                        experiment.network,
                        experiment.targets[0],
                        method=variant.spec,
                        mode=variant.mode,
                        budget=budget,
                        model=model,
                        seed=experiment.seed,
                    )
                    durations.append(time.thread_time() - start)
            rows.append((variant.name, len(trace.flips), min(durations)))
    return pd.DataFrame(rows, columns=["attack", "flips", "seconds"])
