"""A comparison's tables as rows of text, for the dashboard and for LaTeX."""

import pandas as pd

from ..core.success_criterion import Exclusion
from .attack_variants import CONTROL, format_attack_title
from .experiment import Experiment
from .tables import EXCLUSION_NOTES


def format_summary_rows(experiment: Experiment, summary: pd.DataFrame) -> list[list[str]]:
    """Return a header, then each victim's rows. The paper's column is omitted if it is empty.

    `summary` also has the columns of `load_paper_results`.
    """
    titles = _get_victim_titles(experiment)
    victim_order = list(titles)
    summary = summary.sort_values(
        "victim", key=lambda names: names.map(victim_order.index), kind="stable"
    )
    rows = [["Victim", "Attack", "Targets", "ASR", "AML", "Paper: ASR, AML"]]
    rows += [
        [
            titles[row["victim"]],
            format_attack_title(row["attack"]) + ("*" if row["transferred"] else ""),
            str(row["targets"]),
            _format_success_rate(row),
            _format_with_interval(row, "aml", ".1f"),
            "" if pd.isna(row["paper_asr"]) else f"{row['paper_asr']:.0%}, {row['paper_aml']:.1f}",
        ]
        for _, row in summary.iterrows()
    ]
    return rows if summary["paper_asr"].notna().any() else [row[:-1] for row in rows]


def _get_victim_titles(experiment: Experiment) -> dict[str, str]:
    return {victim.name: victim.title for victim in experiment.victims}


def _format_success_rate(row: pd.Series) -> str:
    if EXCLUSION_NOTES[Exclusion.NO_LINKS] in row["note"]:
        return "no link is left"
    if EXCLUSION_NOTES[Exclusion.GUESSING] in row["note"]:
        return "no better than guessing"
    return _format_with_interval(row, "asr", ".0%")


def format_class_rows(experiment: Experiment, per_class: pd.DataFrame) -> list[list[str]]:
    """Return a header, then a row for each victim and class with the ASR of each attack."""
    titles = _get_victim_titles(experiment)
    rows = [["Victim", "Class", "Clean recall", "Targets"]]
    rows[0] += [attack.title for attack in experiment.attacks]
    for (victim, class_name), group in per_class.groupby(["victim", "class"], sort=False):
        first_row = group.iloc[0]
        rates = group.loc[group["attack"] != CONTROL.name, "asr"]
        recall = _format_percent(first_row["recall"])
        leading_cells = [titles[victim], class_name, recall, str(first_row["targets"])]
        rows.append([*leading_cells, *map(_format_percent, rates)])
    return rows


def _format_percent(fraction: float) -> str:
    return "" if pd.isna(fraction) else f"{fraction:.0%}"


def _format_with_interval(row: pd.Series, column: str, format_spec: str) -> str:
    value, low, high = (row[column + suffix] for suffix in ("", "_low", "_high"))
    interval = "" if pd.isna(low) else f" ({low:{format_spec}}–{high:{format_spec}})"
    return "" if pd.isna(value) else f"{value:{format_spec}}{interval}"
