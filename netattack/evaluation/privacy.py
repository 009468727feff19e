"""The privacy and the utility of a published network, for link hiding and two baselines."""

from collections.abc import Callable, Iterable

import numpy as np
import pandas as pd

from ..core.errors import check_integer, check_seed
from ..core.network import Flip, Network
from ..datasets.communities import find_louvain_communities
from ..link_prediction.deletion import sample_deletions
from ..link_prediction.predictors import (
    SIMILARITIES,
    Predictor,
    fit_common_neighbors,
    resolve_predictors,
    warn_of_slow_predictors,
)
from ..link_prediction.ranking import PairRanking
from ..link_prediction.report import PASSES_PER_RANKING, SecretRanking, check_hiding_trace
from ..link_prediction.sweep_jobs import COARSE_ALPHAS
from ..models.gcn import train_gcn
from ..models.splits import split_nodes
from ..traces.trace import Trace
from .accuracy_curve import compute_checkpoints

PRIVACY_METHODS = "random", "best α", "hide_links"
PRIVACY_POINT_COUNT = 3
DEGREE_UPDATE_INTERVAL = 0.01  # the baselines recompute degrees after this fraction of the links


def compute_degree_shift(original: Network, published: Network) -> float:
    """Return the Kolmogorov–Smirnov distance between the two degree distributions."""
    original_counts = np.bincount(original.degrees, minlength=original.n_nodes).cumsum()
    published_counts = np.bincount(published.degrees, minlength=published.n_nodes).cumsum()
    return float(abs(original_counts - published_counts).max() / original.n_nodes)


def compute_mean_clustering(network: Network) -> float:
    """Return the mean local clustering coefficient, which is 0 for a node of degree below 2."""
    links = network.links
    is_present = np.ones(network.n_links, bool)
    ranking = PairRanking(network, links, is_present, is_present, 1, [fit_common_neighbors])
    triangle_counts = ranking.scores[0]  # for each link
    closed_pair_counts = np.bincount(links.ravel(), triangle_counts.repeat(2), network.n_nodes)
    degrees = network.degrees.astype(float)
    return float(np.mean(closed_pair_counts / (degrees * (degrees - 1)).clip(1)))


def build_utility_evaluator(original: Network, seed: int) -> Callable[[Network], dict[str, float]]:
    """Return a function that computes the utility columns for a published copy of `original`."""
    from sklearn.metrics import normalized_mutual_info_score

    communities = find_louvain_communities(original.adjacency, seed)
    split = split_nodes(original, seed) if len(original.class_names) > 1 else None

    def compute_gcn_accuracy(published: Network) -> float:
        if split is None or not len(split.test):
            return np.nan
        model = train_gcn(published, seed=seed, split=split)
        predictions = model.predict_proba(published).argmax(axis=1)
        return float(np.mean((predictions == original.labels)[split.test]))

    def measure_utility(published: Network) -> dict[str, float]:
        return {
            "degree_shift": compute_degree_shift(original, published),
            "clustering": compute_mean_clustering(published),
            "communities": normalized_mutual_info_score(
                communities, find_louvain_communities(published.adjacency, seed)
            ),
            "accuracy": compute_gcn_accuracy(published),
        }

    return measure_utility


def count_required_rankings(points: int = PRIVACY_POINT_COUNT) -> int:
    """Return the number of passes over all pairs that `privacy_cost` makes for each predictor."""
    return PASSES_PER_RANKING * (1 + len(COARSE_ALPHAS) + len(PRIVACY_METHODS) * points)


def privacy_cost(
    trace: Trace,
    *,
    indices: Iterable[str | Predictor] = tuple(SIMILARITIES),
    points: int = PRIVACY_POINT_COUNT,
    seed: int = 0,
) -> pd.DataFrame:
    """Tabulate privacy and utility against the number of flips, for `trace` and two baselines.

    Each baseline deletes as many links as `trace` has flips. "random" deletes them uniformly.
    "best α" deletes a link with probability proportional to (k_u k_v)^α, for the degrees k [1]_.
    Its α is the one of 11 values from −20 to 20 that hides these secrets best, so its result is
    optimistic.

    Parameters
    ----------
    trace
        A `Trace` from `hide_links`.
    indices
        The link predictors to measure privacy against: names, or functions as for `secret_ranks`.
        The default is the similarity indices "RA", "AA", "CN", "PA", "Jaccard", "L3", "LP" and
        "Katz". The learned predictors of `secret_ranks` are accepted too, and are much slower.
    points
        The number of evenly spaced flip counts above 0 to measure at, from 1 to 100.
    seed
        An integer from 0 to 2**32 - 1, for the deletions, the communities and the GCN.

    Returns
    -------
    pandas.DataFrame
        A row for each method and flip count, with these columns:

        - `method`: "random", "best α" or "hide_links".
        - `alpha`: the exponent α, which is 0 for "random" and NaN for "hide_links".
        - `flips`: the number of flips, beginning with 0.
        - `precision`: the fraction of a predictor's top L unlinked pairs that are secrets, where L
          is the number of secrets and at least 10. It is the highest over `indices`.
        - `rank`: the lowest rank of any secret under any of `indices`. 1 is the most exposed.
        - `degree_shift`: the Kolmogorov–Smirnov distance from the original degree distribution.
        - `clustering`: the mean local clustering coefficient.
        - `communities`: the normalized mutual information between the Louvain partitions before
          and after the flips.
        - `accuracy`: the test accuracy of a retrained GCN, or NaN without two classes and a test
          node.

    Raises
    ------
    InputError
        If an argument is invalid, or `trace` has no secret links or publishes one of them.

    References
    ----------
    .. [1] Wang, Wang, Lin and Wang (2020). doi:10.1155/2020/6148273.

    Examples
    --------
    >>> import netattack as na
    >>> trace = na.hide_links(na.load("karate"), [("1", "2")], budget=2)
    >>> table = na.privacy_cost(trace, indices=["RA"], points=1)
    >>> table[["method", "flips"]]
           method  flips
    0      random      0
    1      random      2
    2      best α      0
    3      best α      2
    4  hide_links      0
    5  hide_links      2
    """
    check_hiding_trace(trace)
    check_integer("points", points, 1, 100)
    check_seed(seed)
    predictors = resolve_predictors("indices", indices)
    network = trace.network
    warn_of_slow_predictors(network, predictors, count_required_rankings(points))

    def measure_privacy(published: Network) -> dict[str, float]:
        ranking = SecretRanking(published, trace.secret, predictors)
        return {
            "precision": ranking.compute_precision().max(),
            "rank": ranking.compute_ranks().min(),
        }

    def sample_removals(alpha: float) -> list[Flip]:
        links = network.links
        count = min(len(trace.flips), len(links))
        rng = np.random.default_rng(seed)
        link_indices = sample_deletions(
            links, network.n_nodes, alpha, count, DEGREE_UPDATE_INTERVAL, rng
        )
        return [Flip(u, v, added=False) for u, v in links[link_indices].tolist()]

    def compute_exposure(alpha: float) -> tuple[float, float]:
        privacy = measure_privacy(network.apply_flips(sample_removals(alpha)))
        return privacy["precision"], -privacy["rank"]

    best_alpha = min(COARSE_ALPHAS, key=compute_exposure)
    measure_utility = build_utility_evaluator(network, int(seed))
    clean_metrics = measure_privacy(network) | measure_utility(network)
    alphas = 0, best_alpha, np.nan
    flip_lists = sample_removals(0), sample_removals(best_alpha), list(trace.link_flips)
    rows = []
    for method, alpha, flips in zip(PRIVACY_METHODS, alphas, flip_lists, strict=True):
        for flip_count in compute_checkpoints(len(flips), int(points)):
            if flip_count:
                published = network.apply_flips(flips[:flip_count])
                metrics = measure_privacy(published) | measure_utility(published)
            else:
                metrics = clean_metrics
            rows.append({"method": method, "alpha": alpha, "flips": flip_count} | metrics)
    return pd.DataFrame(rows)
