"""Summaries of a deletion sweep, for the dashboard and the command line.

A `table` is the result of `deletion_sweep`, and an `index` is the name of one of its predictors.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd

from ..core.network import Network
from .deletion_experiment import DeletionExperiment
from .predictors import fit_resource_allocation
from .ranking import PairRanking

DEGREE_GROUP_NAMES = ("Small", "Medium", "Large")
MIN_STANDARD_ERRORS = 2  # by which a significant difference exceeds 0


def select_alpha_curve(table: pd.DataFrame, index: str, fraction: float) -> pd.DataFrame:
    """Return the rows of `table` for `index` and `fraction`, indexed by α."""
    return table[(table["index"] == index) & (table["fraction"] == fraction)].set_index("alpha")


def is_significantly_lower(row: pd.Series, reference_row: pd.Series) -> bool:
    """Return whether the precision of `row` is significantly below that of `reference_row`."""
    standard_error = np.hypot(row["precision_se"], reference_row["precision_se"])
    return reference_row["precision"] - row["precision"] > MIN_STANDARD_ERRORS * standard_error


def describe_best_alpha(table: pd.DataFrame, fraction: float, index: str = "RA") -> str:
    """Return a sentence on which α hides links best, compared with random deletion (α = 0)."""
    curve = select_alpha_curve(table, index, fraction)
    alpha = curve["precision"].idxmin()
    best_row = curve.loc[alpha]
    best_precision = best_row["precision"]
    opening = f"With {fraction:.0%} of the links deleted,"
    if 0 not in curve.index:
        return f"{opening} α = {alpha:g} gives the lowest {index} precision, {best_precision:.3f}."
    random_row = curve.loc[0]
    random_precision = random_row["precision"]
    if not is_significantly_lower(best_row, random_row):
        return (
            f"{opening} no preference clearly hides links better than random deletion (α = 0): "
            f"{index} precision is {random_precision:.3f} there, "
            f"and {best_precision:.3f} at best."
        )
    preferred_nodes = "well-connected" if alpha > 0 else "poorly connected"
    reduction = 1 - best_precision / random_precision
    return (
        f"{opening} α = {alpha:g} (prefer links between {preferred_nodes} nodes) hides links best: "
        f"{index} precision is {best_precision:.3f}, {reduction:.0%} "
        f"below random deletion's {random_precision:.3f}."
    )


class DeletionSummary(NamedTuple):
    """The deletion of the first repeat, at one α and f.

    Links are rows of two node indices. Counts are symmetric 3×3 arrays, indexed by the degree
    groups of a link's endpoints.
    """

    kept_links: np.ndarray
    deleted_links: np.ndarray
    degree_limits: np.ndarray  # the highest degree of the small group, and of the medium group
    training_counts: np.ndarray
    deleted_counts: np.ndarray


def summarize_deletion(
    experiment: DeletionExperiment, alpha: float, fraction: float
) -> DeletionSummary:
    _, training_rows = experiment.split_links(0)
    deleted_rows = experiment.sample_deleted_rows(0, training_rows, alpha, fraction)
    links = experiment.links
    degrees = np.bincount(links[training_rows].ravel(), minlength=experiment.network.n_nodes)
    # Each group holds about a third of the links' endpoints.
    degree_limits = np.quantile(degrees[links[training_rows]], [1 / 3, 2 / 3], method="lower")

    def count_by_degree_groups(rows: np.ndarray) -> np.ndarray:
        u_groups, v_groups = degree_limits.searchsorted(degrees[links[rows]]).T
        counts = np.bincount(3 * u_groups + v_groups, minlength=9).reshape(3, 3)
        return counts + counts.T - np.diag(counts.diagonal())

    return DeletionSummary(
        kept_links=links[np.setdiff1d(training_rows, deleted_rows)],
        deleted_links=links[deleted_rows],
        degree_limits=degree_limits,
        training_counts=count_by_degree_groups(training_rows),
        deleted_counts=count_by_degree_groups(deleted_rows),
    )


def find_most_exposed_links(network: Network, count: int) -> np.ndarray:
    """Return the `count` links with the highest RA scores, in descending order."""
    links = network.links
    is_link = np.ones(network.n_links, bool)
    scores = PairRanking(network, links, is_link, is_link, 1, [fit_resource_allocation]).scores[0]
    return links[np.argsort(-scores, kind="stable")[:count]]
