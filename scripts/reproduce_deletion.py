"""Run the preferential-deletion paper's full protocol and write it into docs/link-privacy.md.

    python -m scripts.reproduce_deletion

Each network's table is saved when it finishes, so an interrupted run goes on from there.
"""

import pandas as pd

import netattack as na
from benchmarks.doc_tables import format_markdown_table, replace_doc_section
from netattack.link_prediction.deletion_experiment import DeletionExperiment
from netattack.link_prediction.predictors import PAPER_PREDICTOR_NAMES
from netattack.link_prediction.summary import (
    is_significantly_lower,
    select_alpha_curve,
    summarize_deletion,
)
from netattack.link_prediction.sweep import PAPER_FRACTIONS
from netattack.runtime.paths import get_cache_directory

NETWORKS = ("neural", "metabolic", "jazz", "polbooks")
FRACTIONS = [k / 100 for k in range(1, 41)]
SLIGHTLY_POSITIVE = [1, 2, 3]
FIG_4_ALPHAS = (-20, -10, 0, 10, 20)


def load_or_run_sweep(name: str, exclude_deleted: bool = False) -> pd.DataFrame:
    path = get_cache_directory() / "reproduction" / f"deletion-{name}-{exclude_deleted}.csv"
    if not path.exists():
        fractions = [0.3] if exclude_deleted else FRACTIONS
        table = na.deletion_sweep(
            na.load(name), fractions=fractions, exclude_deleted=exclude_deleted
        )
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(table.to_csv(index=False))
    return pd.read_csv(path)


def find_lowest_precision(rows: pd.DataFrame) -> pd.Series:
    return rows.loc[rows["precision"].idxmin()]


def classify_minimum(rows: pd.DataFrame) -> str:
    """Return whether precision is lowest at a slightly positive α: "yes", "no" or "flat"."""
    slightly_positive = find_lowest_precision(rows.loc[SLIGHTLY_POSITIVE])
    if is_significantly_lower(find_lowest_precision(rows), slightly_positive):
        return "no"
    return (
        "yes"
        if all(is_significantly_lower(slightly_positive, rows.loc[end]) for end in (-20, 20))
        else "flat"
    )


def tabulate_best_alphas(name: str) -> list[list[str]]:
    def format_cell(rows: pd.DataFrame) -> str:
        return f"{classify_minimum(rows)} (α = {find_lowest_precision(rows).name})"

    table = load_or_run_sweep(name)
    return [
        [name, index, *(format_cell(select_alpha_curve(table, index, f)) for f in PAPER_FRACTIONS)]
        for index in PAPER_PREDICTOR_NAMES
    ]


def tabulate_precision_trends(name: str) -> list[str]:
    def format_cell(index: str) -> str:
        first, last = (select_alpha_curve(load_or_run_sweep(name), index, f) for f in (0.01, 0.4))
        falls = [a for a in FIG_4_ALPHAS if is_significantly_lower(last.loc[a], first.loc[a])]
        rises = [a for a in FIG_4_ALPHAS if is_significantly_lower(first.loc[a], last.loc[a])]
        text = f"falls for {len(falls)} of 5"
        return f"{text}; rises at α = {', '.join(map(str, rises))}" if rises else text

    return [name, *map(format_cell, PAPER_PREDICTOR_NAMES)]


def tabulate_deletions_by_degree(name: str) -> list[str]:
    deletion = summarize_deletion(DeletionExperiment(na.load(name)), 1, 0.3)
    cells = [(2, 2), (2, 1), (2, 0), (1, 1), (1, 0), (0, 0)]
    return [
        name,
        *(
            f"{deletion.deleted_counts[cell] / deletion.training_counts[cell]:.0%}"
            for cell in cells
        ),
    ]


def tabulate_decoy_effect(name: str) -> list[str]:
    alphas = [-20, 0, 1, 2, 20]
    included, excluded = (
        select_alpha_curve(load_or_run_sweep(name, exclude), "RA", 0.3).loc[alphas]
        for exclude in (False, True)
    )
    cells = (
        f"{a:.3f} / {b:.3f}"
        for a, b in zip(included["precision"], excluded["precision"], strict=True)
    )
    return [name, *cells, f"{included['refound'][1]:.0%}"]


if __name__ == "__main__":
    sizes = "large–large, large–medium, large–small, medium–medium, medium–small, small–small"
    sections = {
        "lowest": (
            ["Index", *(f"f = {f}" for f in PAPER_FRACTIONS)],
            [r for n in NETWORKS for r in tabulate_best_alphas(n)],
        ),
        "falls": (PAPER_PREDICTOR_NAMES, map(tabulate_precision_trends, NETWORKS)),
        "kinds": (sizes.split(", "), map(tabulate_deletions_by_degree, NETWORKS)),
        "decoys": (
            ["α = −20", "0", "1", "2", "20", "Deleted links in the top L at α = 1"],
            map(tabulate_decoy_effect, NETWORKS),
        ),
    }
    for section, (header, rows) in sections.items():
        replace_doc_section(
            "link-privacy.md", format_markdown_table(["Network", *header], rows), section
        )
