"""The tables of an experiment, with 95% intervals.

ASR is the attack success rate, and AML the average number of modified links.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from itertools import product, takewhile

import numpy as np
import pandas as pd
from scipy import stats

from ..core.success_criterion import Exclusion
from ..models.splits import describe_network_split
from ..models.victim_specs import VictimSpec
from ..runtime.paths import ASSETS_DIRECTORY
from .attack_variants import AttackVariant, Control
from .experiment import Experiment
from .trial import Outcome

EXCLUSION_NOTES = {  # for each reason why a victim gets no success rate
    Exclusion.GUESSING: "the victim is no better than guessing the largest class",
    Exclusion.NO_LINKS: "the defence drops every link",
}

type AttackVictimPair = tuple[AttackVariant | Control, VictimSpec]  # a row of the summary


def get_complete_outcomes(experiment: Experiment, outcomes: Iterable[Outcome]) -> list[Outcome]:
    """Return `outcomes` in the order of the trials, up to the first target with an unfinished one.

    Early successes finish first, so any other subset of an unfinished run overestimates the ASR.
    """
    by_trial = {outcome.trial: outcome for outcome in outcomes}
    finished = [by_trial[trial] for trial in takewhile(by_trial.__contains__, experiment.trials)]
    trials_per_target = len(experiment.victims) * len(experiment.attacks_and_control)
    return finished[: len(finished) - len(finished) % trials_per_target]


def format_progress_note(experiment: Experiment, outcomes: Iterable[Outcome]) -> str:
    """Return a note of how many targets are finished, or "" if all of them are."""
    complete_outcomes = get_complete_outcomes(experiment, outcomes)
    finished_count = len({outcome.trial.target for outcome in complete_outcomes})
    target_count = len(experiment.targets)
    if finished_count < target_count:
        return f"partial: {finished_count} of {target_count} targets"
    return ""


def build_per_target_table(experiment: Experiment, outcomes: Iterable[Outcome]) -> pd.DataFrame:
    """Return a row for each trial: the first fooled step, or why the target is excluded."""
    rows = []
    for outcome in get_complete_outcomes(experiment, outcomes):
        attack, victim, target = outcome.trial
        reason = outcome.exclusion.value if outcome.exclusion else None
        target_name = experiment.network.names[target]
        rows.append((attack.name, victim.name, target_name, reason is None, outcome.step, reason))
    columns = ["attack", "victim", "target", "counted", "step", "left_out"]
    return pd.DataFrame(rows, columns=columns).astype({"step": "Int64", "counted": bool})


@cache
def estimate_success_rate(success_count: int, target_count: int) -> tuple[float, float, float]:
    """Return the ASR and the bounds of its Wilson interval, or NaNs if `target_count` is 0."""
    if not target_count:
        return np.nan, np.nan, np.nan
    low, high = stats.binomtest(success_count, target_count).proportion_ci(method="wilson")
    return success_count / target_count, low, high


def estimate_mean_flips(flip_counts: np.ndarray, budget: int) -> tuple[float, float, float]:
    """Return the AML and the bounds of its Student interval, clipped to [1, `budget`]."""
    if len(flip_counts) < 2:
        return flip_counts[0] if len(flip_counts) else np.nan, np.nan, np.nan
    quantiles = np.array(stats.t.interval(0.95, len(flip_counts) - 1))
    interval = flip_counts.mean() + stats.sem(flip_counts) * quantiles
    return flip_counts.mean(), *interval.clip(1, budget)


def build_curve_table(experiment: Experiment, outcomes: Iterable[Outcome]) -> pd.DataFrame:
    """Return the ASR for each attack, victim and budget γ from 1 to `experiment.budget`."""
    rows = []
    for (attack, victim), group in group_outcomes(experiment, outcomes).items():
        steps = _collect_fooled_steps(group)
        for gamma in range(1, experiment.budget + 1):
            asr = estimate_success_rate(int(np.sum(steps <= gamma)), len(steps))
            rows.append((attack.name, victim.name, gamma, len(steps), *asr))
    columns = ["attack", "victim", "gamma", "targets", "asr", "asr_low", "asr_high"]
    return pd.DataFrame(rows, columns=columns)


def build_summary_table(experiment: Experiment, outcomes: Iterable[Outcome]) -> pd.DataFrame:
    """Return a row for each attack and victim, and a control row for each victim.

    `compare` documents the columns.
    """
    outcomes = list(outcomes)
    progress_note = format_progress_note(experiment, outcomes)
    groups = group_outcomes(experiment, outcomes)
    rows = []
    for (attack, victim), group in groups.items():
        steps = _collect_fooled_steps(group)
        asr = estimate_success_rate(int(np.isfinite(steps).sum()), len(steps))
        aml = estimate_mean_flips(np.minimum(steps, experiment.budget), experiment.budget)
        exclusions = [outcome.exclusion for outcome in group]
        notes = [progress_note] if progress_note else []
        notes += [note for exclusion, note in EXCLUSION_NOTES.items() if exclusion in exclusions]
        rows.append(
            {
                "attack": attack.name,
                "victim": victim.name,
                "targets": len(steps),
                **dict(zip(("asr", "asr_low", "asr_high"), asr, strict=True)),
                **dict(zip(("aml", "aml_low", "aml_high"), aml, strict=True)),
                "unstable": exclusions.count(Exclusion.UNSTABLE),
                "misclassified": exclusions.count(Exclusion.MISCLASSIFIED),
                "clean_accuracy": group[0].accuracy.share if group else np.nan,
                "note": "; ".join(notes),
                "setting": experiment.setting,
                "split": describe_split(experiment, victim),
                "balanced_accuracy": group[0].accuracy.balanced if group else np.nan,
                "dropped_links": group[0].dropped_link_count if group else None,
                "transferred": experiment.is_transferred(attack, victim),
            }
        )
    return pd.DataFrame(rows).astype({"dropped_links": "Int64"})


def describe_split(experiment: Experiment, victim: VictimSpec) -> str:
    """Return the origin of the split on which `victim` is tested."""
    model = victim.get_trained_model()
    if experiment.network.split or not model:
        return describe_network_split(experiment.network)
    return "unknown" if model.seen_nodes is None else "the one that the model was trained on"


def build_per_class_table(experiment: Experiment, outcomes: Iterable[Outcome]) -> pd.DataFrame:
    """Return the victim's clean recall and the ASR, for each attack, victim and class of target."""
    network = experiment.network
    labels = network.require_labels()
    target_labels = np.unique(labels[list(experiment.targets)]).tolist()
    rows = []
    for (attack, victim), group in group_outcomes(experiment, outcomes).items():
        for label in target_labels:
            steps = _collect_fooled_steps(
                [outcome for outcome in group if labels[outcome.trial.target] == label]
            )
            recall = group[0].accuracy.get_recall(label) if group else np.nan
            asr = estimate_success_rate(int(np.isfinite(steps).sum()), len(steps))
            rows.append(
                (attack.name, victim.name, network.class_names[label], recall, len(steps), *asr)
            )
    columns = ["attack", "victim", "class", "recall", "targets", "asr", "asr_low", "asr_high"]
    return pd.DataFrame(rows, columns=columns)


def build_tables(experiment: Experiment, outcomes: Sequence[Outcome]) -> dict[str, pd.DataFrame]:
    """Return the tables of a saved comparison, by the stems of their files."""
    return {
        "summary": build_summary_table(experiment, outcomes),
        "curves": build_curve_table(experiment, outcomes),
        "per_target": build_per_target_table(experiment, outcomes),
        "per_class": build_per_class_table(experiment, outcomes),
    }


def join_tables(tables: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """Return the summary with the ASR for each budget, and for each class if `tables` has those."""
    by_budget = tables["curves"].pivot(index=["attack", "victim"], columns="gamma", values="asr")
    table = tables["summary"].join(by_budget.add_prefix("asr_"), on=["attack", "victim"])
    return _join_class_columns(table, tables["per_class"]) if "per_class" in tables else table


def _join_class_columns(table: pd.DataFrame, by_class: pd.DataFrame) -> pd.DataFrame:
    """Return `table` with `recall[NAME]`, `targets[NAME]` and `asr[NAME]` for each class."""
    keys = ["attack", "victim"]
    measures = ["recall", "targets", "asr"]
    parts = [
        rows.groupby(keys)[measures].first().add_suffix(f"[{class_name}]")
        for class_name, rows in by_class.groupby("class", sort=False)
    ]
    return table.join(pd.concat(parts, axis=1), on=keys)


def group_outcomes(
    experiment: Experiment, outcomes: Iterable[Outcome]
) -> dict[AttackVictimPair, list[Outcome]]:
    """Return `get_complete_outcomes` by attack and victim. Every pair has a list, even if empty."""
    groups = defaultdict(list)
    for outcome in get_complete_outcomes(experiment, outcomes):
        groups[outcome.trial.attack, outcome.trial.victim].append(outcome)
    return {key: groups[key] for key in product(experiment.attacks_and_control, experiment.victims)}


def _collect_fooled_steps(outcomes: list[Outcome]) -> np.ndarray:
    """Return the first fooled step of each target that counts, sorted. A failure is infinity."""
    steps = [float(outcome.step or np.inf) for outcome in outcomes if not outcome.exclusion]
    return np.sort(steps)


def load_paper_results(dataset_name: str | None, paper_experiment: str) -> pd.DataFrame:
    """Return the FGA paper's ASR and AML (Tables III to VI) by attack and victim, if it has any."""
    table = pd.read_csv(ASSETS_DIRECTORY / "fga_paper_tables.csv")
    table = table[(table["dataset"] == dataset_name) & (table["experiment"] == paper_experiment)]
    table = table.assign(paper_asr=table["asr_percent"] / 100, paper_aml=table["aml"])
    return table[["attack", "victim", "paper_asr", "paper_aml"]]
