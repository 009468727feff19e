"""The precision of link prediction for every deletion preference α and fraction f."""

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import product
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from ..core.errors import InputError, check_integer, check_number, check_type, to_list
from ..core.network import Network
from ..runtime.threads import CORE_COUNT
from .deletion_experiment import MEASURES, DeletionExperiment
from .predictors import (
    PAPER_PREDICTOR_NAMES,
    Predictor,
    resolve_predictors,
    warn_of_slow_predictors,
)

PAPER_ALPHAS = tuple(range(-20, 21))
PAPER_FRACTIONS = (0.01, 0.1, 0.2, 0.3, 0.4)
MAX_ALPHA = 1000
MAX_FRACTION = 0.99


def deletion_sweep(
    network: Network,
    *,
    alphas: Iterable[float] = PAPER_ALPHAS,
    fractions: Iterable[float] = PAPER_FRACTIONS,
    indices: Iterable[str | Predictor] = PAPER_PREDICTOR_NAMES,
    repeats: int = 100,
    seed: int = 0,
    test_share: float = 0.1,
    top: int | None = None,
    interval: float = 0.01,
    exclude_deleted: bool = False,
    auc: bool = False,
    jobs: int | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> pd.DataFrame:
    """Measure how well deleting links by degree hides other links from link prediction.

    Each repeat hides a random set of links, and deletes a fraction f of the others. The link (i, j)
    is drawn with weight (k_i k_j)^α, where k is a degree. Each predictor then ranks the unlinked
    pairs. The default α, f, predictors and repeats are those of the paper [1]_.

    Parameters
    ----------
    network
        The network, before any link is hidden.
    alphas
        One or more values of α, from −1,000 to 1,000; by default the integers from −20 to 20.
        0 deletes uniformly, and a positive α prefers links between nodes of high degree.
    fractions
        One or more values of f, from 0 to 0.99.
    indices
        One or more predictors. The similarity indices are "RA", "AA", "CN", "PA", "Jaccard", "L3",
        "LP" and "Katz". "DeepWalk" and "GAE" are learned, and slower. Your own is a function that
        takes a `Network` and returns a function from an array of node indices to their rows of
        scores, dense or sparse.
    repeats
        The number of random sets of hidden links, from 1 to 100,000.
    seed
        Determines the hidden and the deleted links.
    test_share
        The fraction of the links to hide, from 0.001 to 0.9.
    top
        L, the number of highest-ranked pairs that count as predicted. The default is the number of
        hidden links. Ties at the last rank count by their expected value.
    interval
        Degrees are recomputed each time that this fraction of the links that are not hidden has
        been deleted. It is from 0, which is after every deletion, to 1.
    exclude_deleted
        Whether to omit the deleted links from the ranking, as an adversary who knows them would.
    auc
        Whether to compute the AUC too, which about doubles the time.
    jobs
        The number of threads; by default one for each available core. Results do not depend on it.
    progress
        Called after each repeat with the number of finished repeats and their total.

    Returns
    -------
    pandas.DataFrame
        A row for each α, f and predictor, with means over the repeats in these columns:

        - `alpha`, `fraction`: α and f.
        - `index`: the name of the predictor, or of your function.
        - `precision`: the fraction of the top L pairs that are hidden links.
        - `refound`: the fraction of the top L pairs that are deleted links.
        - `auc`, if requested: the probability that a hidden link outranks another ranked pair.
        - `precision_se`, `refound_se`, `auc_se`: their standard errors; NaN for one repeat.

    Raises
    ------
    InputError
        If an argument has the wrong type or is out of range, if `test_share` would hide no link or
        all of them, if `network` has more than 5 billion paths of two links, or if a function in
        `indices` gives scores that are not finite or have the wrong shape.

    References
    ----------
    .. [1] Wang, Wang, Lin and Wang 2020, doi:10.1155/2020/6148273. The deletion is reconstructed
       from their text.

    Examples
    --------
    >>> import netattack as na
    >>> table = na.deletion_sweep(
    ...     na.load("karate"), alphas=[0, 1], fractions=[0.3], indices=["RA"], repeats=5
    ... )
    >>> table[["alpha", "fraction", "index"]]
       alpha  fraction index
    0      0       0.3    RA
    1      1       0.3    RA
    >>> list(table.columns[3:])
    ['precision', 'precision_se', 'refound', 'refound_se']
    """
    alphas = _resolve_numbers("alphas", "α", alphas, -MAX_ALPHA, MAX_ALPHA)
    fractions = _resolve_numbers("fractions", "fraction f", fractions, 0, MAX_FRACTION)
    check_integer("repeats", repeats, 1, 100_000)
    check_integer("jobs", CORE_COUNT if jobs is None else jobs, 1, 4096)
    check_type("progress", progress, Callable | None, "a function of (done, total)")
    predictors = resolve_predictors("indices", indices)
    experiment = DeletionExperiment(
        network, test_share, top, interval, exclude_deleted, auc, seed, predictors
    )
    ranking_count = int(repeats) * len(alphas) * len(fractions) * (2 if auc else 1)
    warn_of_slow_predictors(network, predictors, ranking_count)

    run_repeat = partial(experiment.run_repeat, alphas=alphas, fractions=fractions)
    results = []
    with ThreadPoolExecutor(int(jobs or CORE_COUNT)) as executor:
        for result in executor.map(run_repeat, range(repeats)):
            results.append(result)
            if progress is not None:
                progress(len(results), repeats)
    predictor_names = [spec.name for spec in predictors]
    return tabulate_sweep(np.array(results), alphas, fractions, auc, predictor_names)


def _resolve_numbers(
    parameter: str, element_name: str, values: Any, low: float, high: float
) -> list[float]:
    """Return the distinct numbers in `values`, which may be a single one, from `low` to `high`."""
    is_single = isinstance(values, str | bytes | Real)
    numbers = [values] if is_single else to_list(parameter, values, "numbers")
    if not numbers:
        raise InputError(f"{parameter} needs at least one value.")
    for number in numbers:
        check_number(f"Each {element_name} in {parameter}", number, low, high)
    return list(dict.fromkeys(numbers))


def tabulate_sweep(
    results: np.ndarray,
    alphas: Sequence[float],
    fractions: Sequence[float],
    auc: bool = False,
    predictor_names: Iterable[str] = PAPER_PREDICTOR_NAMES,
) -> pd.DataFrame:
    """Return the table of `deletion_sweep` from the stacked `results` of `run_repeat`."""
    keys = product(alphas, fractions, predictor_names)
    table = pd.DataFrame(keys, columns=["alpha", "fraction", "index"])
    for measure_index, measure in enumerate(MEASURES if auc else MEASURES[:-1]):
        by_repeat = pd.DataFrame(results[:, :, :, measure_index].reshape(len(results), -1))
        table[measure] = by_repeat.mean()
        table[f"{measure}_se"] = by_repeat.sem()
    return table
