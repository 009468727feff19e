"""The ranks of the secret links under every predictor, also those that hiding did not target."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from ..core.errors import InputError, check_integer, check_type
from ..core.network import Network
from ..traces.trace import Trace
from .deletion_experiment import check_rankable
from .hiding import get_top_count
from .pairs import decode_pairs, encode_pairs
from .predictors import (
    PREDICTORS,
    Predictor,
    PredictorSpec,
    resolve_predictors,
    warn_of_slow_predictors,
)
from .ranking import PairRanking, compute_pair_ranks
from .scores import TIE_TOLERANCE, compute_score_rows

PASSES_PER_RANKING = 2  # over all pairs: to build a `SecretRanking`, and to compute its ranks


class SecretRanking:
    """The `secret` pairs among the unlinked pairs of `published`, ranked by each of `predictors`.

    `secret` and `deleted_links` hold pairs of node indices. The first axis of every result is the
    predictor.
    """

    def __init__(
        self,
        published: Network,
        secret: Any,
        predictors: Iterable[Predictor],
        deleted_links: Any = (),
    ) -> None:
        node_count = published.n_nodes
        link_keys = encode_pairs(published.links, node_count)
        secret_keys = encode_pairs(np.reshape(secret, (-1, 2)).astype(int), node_count)
        deleted_keys = encode_pairs(np.reshape(deleted_links, (-1, 2)).astype(int), node_count)
        keys = np.unique(np.concatenate([link_keys, secret_keys, deleted_keys]))
        self._secret_rows = keys.searchsorted(secret_keys)
        self._deleted_rows = keys.searchsorted(deleted_keys)
        self.top_count = get_top_count(len(secret))
        pairs = decode_pairs(keys, node_count).astype(np.int32)
        is_link = np.isin(keys, link_keys)
        self._ranking = PairRanking(published, pairs, is_link, is_link, self.top_count, predictors)

    def compute_precision(self) -> np.ndarray:
        """Return the fraction of the top `top_count` pairs that are secrets."""
        return self._ranking.count_in_top(self._secret_rows) / self.top_count

    def compute_ranks(self) -> np.ndarray:
        """Return each secret's rank. The best is 1, and tied pairs get their mean rank."""
        return self._ranking.compute_ranks(self._secret_rows)

    def count_deleted_ahead(self) -> np.ndarray:
        """Return the number of `deleted_links` that outrank each secret. A tie counts as half."""
        counts = []
        for scores in self._ranking.scores:
            deleted_scores = np.sort(scores[self._deleted_rows])
            secret_scores = scores[self._secret_rows]
            below = deleted_scores.searchsorted(secret_scores - TIE_TOLERANCE)
            below_or_tied = deleted_scores.searchsorted(secret_scores + TIE_TOLERANCE, "right")
            counts.append(len(deleted_scores) - np.mean((below, below_or_tied), axis=0))
        return np.array(counts)


def compute_secret_ranks(
    published: Network, secret: Any, predictors: Iterable[Predictor]
) -> np.ndarray:
    """Return the result of `SecretRanking.compute_ranks`, in half the time for a few secrets."""
    score_functions = [predictor(published) for predictor in predictors]
    u, v = np.transpose(secret)
    secret_scores = [
        compute_score_rows(function, u, published.n_nodes)[np.arange(len(u)), v]
        for function in score_functions
    ]
    is_excluded = np.ones(published.n_links, bool)
    return compute_pair_ranks(
        np.array(secret_scores), score_functions, published.n_nodes, published.links, is_excluded
    )


def check_hiding_trace(trace: Trace) -> None:
    """Raise `InputError` unless `trace` is valid, has secret links, and adds none of them."""
    check_type("trace", trace, Trace, "a Trace from hide_links")
    if not trace.secret:
        raise InputError("This trace has no secret links. Make one with hide_links.")
    trace.check_flips()
    check_rankable(trace.network)
    secret_pairs = {tuple(sorted(pair)) for pair in trace.secret}
    if any(flip.added and flip.pair in secret_pairs for flip in trace.link_flips):
        raise InputError("This trace publishes one of its secret links.")


def secret_ranks(
    trace: Trace, *, indices: Iterable[str | Predictor] = tuple(PREDICTORS), step: int | None = None
) -> pd.DataFrame:
    """Rank each secret link among all unlinked pairs, under each link predictor.

    Rank 1 is the pair with the highest score, so a larger rank is better hidden. Tied pairs get
    their mean rank. A predictor that will take over 30 seconds logs its estimate before it starts.

    Parameters
    ----------
    trace
        The result of `hide_links`.
    indices
        One or more predictors; by default all ten. The similarity indices are "RA", "AA", "CN",
        "PA", "Jaccard", "L3", "LP" and "Katz". "DeepWalk" and "GAE" are learned, and slower. Your
        own is a function that takes a `Network` and returns a function from an array of node
        indices to their rows of scores, dense or sparse.
    step
        The number of the trace's flips to apply. The default is all of them.

    Returns
    -------
    pandas.DataFrame
        A row for each predictor and secret, sorted by `rank`, with these columns:

        - `index`: the name of the predictor.
        - `u`, `v`: the names of the secret's endpoints.
        - `rank`: for an adversary who sees only the network at `step`.
        - `rank_skipping`: for one who also knows the deleted links, and never predicts them.
        - `rank_undone`: for one who undoes the flips. This is the rank before hiding.

    Raises
    ------
    InputError
        If `trace` is not a valid `Trace`, has no secret links or adds one of them, if `step` is
        out of range, or if `indices` is empty, has an unknown name, or has a function whose scores
        are not finite or have the wrong shape.

    Examples
    --------
    >>> import netattack as na
    >>> trace = na.hide_links(na.load("karate"), [("1", "2")], budget=3)
    >>> ranks = na.secret_ranks(trace, indices=["RA", "L3"])
    >>> list(ranks.columns)
    ['index', 'u', 'v', 'rank', 'rank_skipping', 'rank_undone']
    >>> bool((ranks["rank"] > ranks["rank_undone"]).all())
    True
    """
    check_hiding_trace(trace)
    step = len(trace.flips) if step is None else step
    check_integer("step", step, 0, len(trace.flips))
    predictors = resolve_predictors("indices", indices)
    warn_of_slow_predictors(trace.network, predictors, 2 * PASSES_PER_RANKING)
    return merge_rank_tables(tabulate_secret_ranks(trace, step, spec) for spec in predictors)


def tabulate_secret_ranks(trace: Trace, step: int, predictor: PredictorSpec[Any]) -> pd.DataFrame:
    """Return the rows of `secret_ranks` for one `predictor`, in the order of `trace.secret`."""
    published = trace.network_at(step)
    deleted_links = trace.network.find_links_not_in(published)
    ranking = SecretRanking(published, trace.secret, [predictor], deleted_links)
    ranks = ranking.compute_ranks()[0]
    initial_ranks = SecretRanking(trace.network, trace.secret, [predictor]).compute_ranks()[0]
    names = trace.network.names
    return pd.DataFrame(
        {
            "index": predictor.name,
            "u": [names[u] for u, _ in trace.secret],
            "v": [names[v] for _, v in trace.secret],
            "rank": ranks,
            "rank_skipping": ranks - ranking.count_deleted_ahead()[0],
            "rank_undone": initial_ranks,
        }
    )


def merge_rank_tables(tables: Iterable[pd.DataFrame]) -> pd.DataFrame:
    """Concatenate results of `tabulate_secret_ranks`, and sort the rows by `rank`."""
    return pd.concat(tables).sort_values("rank", kind="stable", ignore_index=True)
