"""The table of each defence's cost in accuracy, for the Attack and Compare pages."""

from collections.abc import Sequence
from dataclasses import replace

from ..core.errors import InputError
from ..core.network import Network
from ..evaluation.accuracy import compute_victim_accuracy
from ..models.defences import DEFENCES, DefenceSpec, count_dropped_links
from ..models.victims import Victim
from ..runtime.jobs import Job
from ..scenes.messages import format_accuracy
from .background import BackgroundWork
from .text import render_heading, render_html_table


def render_defence_costs(network: Network, victims: Sequence[Victim], work: BackgroundWork) -> None:
    """Draw each victim's clean accuracy with each defence, and the count of dropped links."""

    def describe_accuracy(victim: Victim, defence: DefenceSpec | None) -> str:
        try:
            accuracy = work.get_result(
                Job(compute_victim_accuracy, replace(victim, defence=defence), network)
            )
        except InputError:
            return "too large"
        return format_accuracy(accuracy) if accuracy else "training…"

    def describe_dropped_links(defence: DefenceSpec) -> str:
        count = work.get_result(Job(count_dropped_links, network, defence))
        return "counting…" if count is None else f"{count:,} of {network.n_links:,}"

    defences = list(DEFENCES.values())
    rows = [
        [victim.spec.title, *(describe_accuracy(victim, defence) for defence in (None, *defences))]
        for victim in victims
    ]
    render_heading("What a defence costs", "accuracy on the clean network")
    render_html_table(
        ["Victim", "No defence", *(defence.get_title(network) for defence in defences)],
        [*rows, ["Links dropped", "", *map(describe_dropped_links, defences)]],
    )
