"""How often retraining alone fools a victim: python -m benchmarks.control"""

from collections.abc import Iterator
from functools import partial

import netattack as na
from benchmarks.timing import load_or_measure, publish_table
from netattack.core.success_criterion import RULES
from netattack.datasets.catalogue import CATALOGUE
from netattack.experiments.arguments import build_experiment
from netattack.experiments.journal import Journal
from netattack.experiments.runner import run_trials
from netattack.experiments.tables import build_summary_table
from netattack.experiments.tasks import AttackTask
from netattack.experiments.workers import open_executor
from netattack.models.victim_specs import VICTIMS
from netattack.models.victims import select_quick_preset


def measure_false_positives(name: str, victim: str) -> list[object]:
    network = na.load(name)
    network = network if network.class_names else na.load(name, communities=True)
    experiments = [
        build_experiment(
            network, ["dice"], [victim], "uniform", preset=select_quick_preset(network), rule=rule
        )
        for rule in RULES
    ]
    journal, targets = Journal(experiments[0]), list(experiments[0].targets)
    attack_task = AttackTask(experiments[0].attacks[0])
    journal.record_results(attack_task, targets, [()] * len(targets))  # only the control is needed
    with open_executor(1) as (executor, worker_count):
        confirmed, single = (
            build_summary_table(
                experiment, filter(None, run_trials(experiment, journal, executor, worker_count))
            ).iloc[-1]
            for experiment in experiments
        )
    counts = confirmed[["targets", "unstable", "misclassified"]]
    return [name, VICTIMS[victim].title, *counts, f"{confirmed.asr:.1%}", f"{single.asr:.0%}"]


def generate_rows() -> Iterator[list[object]]:
    for name in (name for name, dataset in CATALOGUE.items() if not dataset.download):
        for victim in "gcn", "deepwalk":
            yield load_or_measure(
                f"control-{name}-{victim}", partial(measure_false_positives, name, victim)
            )


if __name__ == "__main__":
    header = ["Network", "Victim", "Counted", "Unstable", "Misclassified", "Confirmed", "Single"]
    publish_table("control", header, generate_rows(), "methods.md")
