"""Each target's margin before and after each attack, as Zügner et al. 2018 plot it."""

from collections.abc import Mapping

import pandas as pd

from ..attacks.kernels.incremental_logits import compute_logit_margins
from ..core.network import Flip
from ..models.victim_fits import VictimFit
from ..models.victim_specs import VictimSpec
from ..runtime.jobs import Job, cached
from .attack_variants import CONTROL, Control
from .experiment import Experiment, Trial
from .tasks import AttackTask, sort_flips


def build_margin_jobs(experiment: Experiment) -> dict[Trial, Job[float]]:
    """Return a job for every trial, even if its target is excluded from the success rate."""
    return {trial: Job(compute_margin, experiment, trial) for trial in experiment.trials}


def compute_margin(experiment: Experiment, trial: Trial) -> float:
    """Return the probability of the true class minus the best other, once the budget is spent."""
    attack, victim, target = trial
    flips: tuple[Flip, ...] = ()
    if not isinstance(attack, Control):
        (flips,) = AttackTask.for_victim(attack, victim).run_locally(experiment, [target])
    (probabilities,) = _fit_victim(experiment, victim, sort_flips(flips)).predict_held_out([target])
    return float(compute_logit_margins(probabilities, experiment.network.require_labels()[target]))


@cached
def _fit_victim(experiment: Experiment, spec: VictimSpec, flips: tuple[Flip, ...]) -> VictimFit:
    clean = experiment.network
    victim = experiment.get_victim(spec).bind_to_clean_network(clean)
    return victim.fit(clean.apply_flips(flips), run=0)


def build_margin_table(experiment: Experiment, by_trial: Mapping[Trial, float]) -> pd.DataFrame:
    """Return a row for each attack's trial. Its margin `before` is that of the control."""
    rows = []
    for (attack, victim, target), after in by_trial.items():
        if attack != CONTROL:
            before = by_trial[Trial(CONTROL, victim, target)]
            rows.append((victim.name, attack.name, experiment.network.names[target], before, after))
    return pd.DataFrame(rows, columns=["victim", "attack", "target", "before", "after"])
