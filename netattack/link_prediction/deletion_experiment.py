"""One repeat of the experiment: hide some links, delete others, and predict the hidden ones."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from math import comb

import numpy as np

from ..core.errors import InputError, check_flag, check_integer, check_number, check_seed
from ..core.network import Network, check_network
from .deletion import sample_deletions
from .predictors import PAPER_PREDICTORS, Predictor
from .ranking import PairRanking
from .scores import compile_gil_kernel
from .time_estimates import count_wedges

MAX_WEDGES = 5_000_000_000  # paths of two links; about ten seconds for each ranking
MAX_TOP_COUNT = 10_000_000
MEASURES = ("precision", "refound", "auc")
# The fields of `DeletionExperiment` that are saved beside the results.
SAVED_SWEEP_SETTINGS = ("test_share", "top", "interval", "exclude_deleted", "seed")


def check_rankable(network: Network) -> None:
    """Raise `InputError` unless `network` is small enough for all of its pairs to be ranked."""
    check_network(network)
    wedge_count = count_wedges(network)
    if wedge_count > MAX_WEDGES:
        raise InputError(
            f"Link prediction takes at most {MAX_WEDGES:,} paths of two links; "
            f"{network.title} has {wedge_count:,}."
        )


@dataclass(frozen=True)
class DeletionExperiment:
    """The settings that all repeats share. `deletion_sweep` documents the fields.

    The methods identify links by their row indices in `links`.
    """

    network: Network
    test_share: float = 0.1
    top: int | None = None  # L; default: the number of hidden links
    interval: float = 0.01
    exclude_deleted: bool = False
    auc: bool = False
    seed: int = 0
    predictors: tuple[Predictor, ...] = PAPER_PREDICTORS

    def __post_init__(self) -> None:
        check_number("test_share", self.test_share, 0.001, 0.9)
        check_number("interval", self.interval, 0, 1)
        check_flag("exclude_deleted", self.exclude_deleted)
        check_flag("auc", self.auc)
        check_seed(self.seed)
        check_rankable(self.network)
        network = self.network
        if not 0 < self.hidden_link_count < network.n_links:
            raise InputError(
                f"{network.title} is too small to split: a test share of {self.test_share:g} "
                f"would hide {self.hidden_link_count} of its {network.n_links} links."
            )
        if self.top is not None:
            unlinked_count = comb(network.n_nodes, 2) - (network.n_links - self.hidden_link_count)
            check_integer("The top L", self.top, 1, min(unlinked_count, MAX_TOP_COUNT))

    @cached_property
    def links(self) -> np.ndarray:
        return self.network.links

    @property
    def hidden_link_count(self) -> int:
        return round(self.test_share * self.network.n_links)

    def split_links(self, repeat: int) -> tuple[np.ndarray, np.ndarray]:
        """Return the hidden rows and the training rows of `repeat`, which every α shares."""
        shuffled_rows = np.random.default_rng([self.seed, repeat]).permutation(len(self.links))
        return shuffled_rows[: self.hidden_link_count], shuffled_rows[self.hidden_link_count :]

    def sample_deleted_rows(
        self, repeat: int, training_rows: np.ndarray, alpha: float, fraction: float
    ) -> np.ndarray:
        """Return `fraction` of `training_rows`, in order. A smaller `fraction` gives a prefix."""
        rng = np.random.default_rng([self.seed, repeat, 1])
        deletion_count = round(fraction * len(training_rows))
        training_links = self.links[training_rows]
        indices = sample_deletions(
            training_links, self.network.n_nodes, alpha, deletion_count, self.interval, rng
        )
        return training_rows[indices]

    def evaluate_deletion(self, hidden_rows: np.ndarray, deleted_rows: np.ndarray) -> np.ndarray:
        """Return an array with a row for each of `MEASURES` and a column for each predictor."""
        is_present, is_excluded = _build_link_masks(
            len(self.links), hidden_rows, deleted_rows, bool(self.exclude_deleted)
        )
        hidden_count = len(hidden_rows)
        top_count = int(self.top or hidden_count)
        ranking = PairRanking(
            self.network, self.links, is_present, is_excluded, top_count, self.predictors
        )
        measures = np.zeros((len(MEASURES), len(self.predictors)))
        measures[0] = ranking.count_in_top(hidden_rows) / top_count
        if len(deleted_rows) and not self.exclude_deleted:
            measures[1] = ranking.count_in_top(deleted_rows) / top_count
        if self.auc:  # exact, from the hidden links' ranks (the Mann–Whitney statistic)
            negative_count = comb(self.network.n_nodes, 2) - is_excluded.sum() - hidden_count
            mean_ranks = ranking.compute_ranks(hidden_rows).mean(axis=1)
            mean_negatives_ahead = mean_ranks - (hidden_count + 1) / 2
            measures[2] = 1 - mean_negatives_ahead / (negative_count or np.nan)
        return measures

    def run_repeat(
        self, repeat: int, alphas: Sequence[float], fractions: Sequence[float]
    ) -> np.ndarray:
        """Return `evaluate_deletion` for each α and f, indexed [α, f, measure, predictor]."""
        hidden_rows, training_rows = self.split_links(repeat)
        deletion_counts = [round(fraction * len(training_rows)) for fraction in fractions]
        baseline = None  # the result with no deletion, which is the same for every α
        if 0 in deletion_counts:
            baseline = self.evaluate_deletion(hidden_rows, training_rows[:0])
        results = []
        for alpha in alphas:
            deleted_rows = self.sample_deleted_rows(repeat, training_rows, alpha, max(fractions))
            results.append(
                [
                    self.evaluate_deletion(hidden_rows, deleted_rows[:count]) if count else baseline
                    for count in deletion_counts
                ]
            )
        return np.array(results)


@compile_gil_kernel
def _build_link_masks(
    link_count: int, hidden_rows: np.ndarray, deleted_rows: np.ndarray, exclude_deleted: bool
) -> tuple:
    """Return masks of the links that a predictor sees, and of those excluded from its ranking."""
    is_present = np.ones(link_count, np.bool_)
    is_present[hidden_rows] = False
    is_excluded = is_present.copy()
    is_present[deleted_rows] = False
    is_excluded[deleted_rows] = exclude_deleted
    return is_present, is_excluded
