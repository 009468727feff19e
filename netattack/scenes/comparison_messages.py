"""The headings, notes and caption that accompany the table of a comparison."""

from collections.abc import Sequence
from itertools import product

from ..core.formatting import pluralize
from ..core.success_criterion import Exclusion
from ..experiments.experiment import Experiment
from ..experiments.tables import format_progress_note
from ..experiments.trial import Outcome
from ..models.splits import describe_network_split
from ..models.victim_specs import EVASION
from ..models.victims import Victim
from .messages import describe_defence, format_accuracy

TRANSFER_REMARK = "* The flips are transferred: they were chosen on our GCN, not on this victim."


def format_victim_heading(victim: Victim, outcomes: Sequence[Outcome]) -> str:
    """Return the title of `victim`, with its clean accuracy once it has an outcome."""
    title = victim.spec.title
    return f"{title}: clean accuracy {format_accuracy(outcomes[0].accuracy)}" if outcomes else title


def describe_exclusions(victim: Victim, outcomes: Sequence[Outcome]) -> str:
    """Return the victim's heading, and how many targets are excluded for each reason.

    `outcomes` are those of one attack against `victim`.
    """
    reasons = [outcome.exclusion for outcome in outcomes]
    if not outcomes:
        return ""
    if Exclusion.GUESSING in reasons or Exclusion.NO_LINKS in reasons:
        return f"{format_victim_heading(victim, outcomes)}."
    prefix = f"{format_victim_heading(victim, outcomes)}; of {pluralize(len(reasons), 'target')}, "
    misclassified_count = reasons.count(Exclusion.MISCLASSIFIED)
    if victim.setting == EVASION:
        return f"{prefix}{misclassified_count} left out as misclassified with no flips."
    return (
        f"{prefix}"
        f"{reasons.count(Exclusion.UNSTABLE)} left out as unstable under retraining and "
        f"{misclassified_count} as always misclassified."
    )


def describe_defences(experiment: Experiment, outcomes: Sequence[Outcome]) -> str:
    """Return how many links the defence drops. Under `svd` that depends on the victim."""
    defence = experiment.defence
    titles_by_count: dict[int, list[str]] = {}
    count_by_victim = {outcome.trial.victim: outcome.dropped_link_count for outcome in outcomes}
    for victim, count in count_by_victim.items():
        if count is not None:
            titles_by_count.setdefault(count, []).append(victim.title)
    if defence is None:
        return ""
    return " ".join(
        f"{', '.join(titles)}: behind {describe_defence(defence, experiment.network, count)}."
        for count, titles in titles_by_count.items()
    )


def format_comparison_caption(experiment: Experiment, outcomes: Sequence[Outcome]) -> str:
    """Return a caption with all the settings and definitions needed to read the table alone."""
    progress_note = format_progress_note(experiment, outcomes)
    remarks = [describe_defences(experiment, outcomes)]
    if any(
        experiment.is_transferred(*pair) for pair in product(experiment.attacks, experiment.victims)
    ):
        remarks.append(TRANSFER_REMARK)
    if experiment.setting == EVASION:
        setting_note = "Evasion: the weights stay fixed"
        confirmation_note = ""
    else:
        setting_note = "Poisoning: the victims are retrained after each flip"
        confirmation_note = ", in a first retraining and in two of four more (the paper trusts one)"
    has_embedding = any(victim.is_embedding for victim in experiment.victims)
    preset_note = f"Embeddings use the {experiment.preset} preset. " if has_embedding else ""
    title = (
        f"{experiment.network.title} ({progress_note})"
        if progress_note
        else experiment.network.title
    )
    caption = (
        f"{title}. {setting_note}. {preset_note}Seed "
        f"{experiment.seed}; the split is {describe_network_split(experiment.network)}. "
        f"ASR: the share of targets fooled{confirmation_note}. "
        "AML: the mean number of flips that took, a failure counting as the budget "
        f"of {experiment.budget}. Brackets: 95% intervals."
    )
    return " ".join(filter(None, [caption, *remarks]))
