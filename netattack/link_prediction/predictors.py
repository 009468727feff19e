"""The registry of link predictors. Each takes a network, and returns a `ScoreFunction`.

k is a degree, and A the adjacency matrix.
"""

import logging
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.sparse.linalg import eigsh

from ..core.errors import InputError, to_list
from ..core.formatting import format_duration
from ..core.network import Network
from ..runtime.registry import Registry, Spec, UserRole
from ..runtime.user_code import UserCallable
from .learned import fit_auto_encoder_predictor, fit_deepwalk_predictor
from .paths import DegreeProduct, KatzSeries, NeighborSum, PathSum
from .scores import ScoreFunction
from .time_estimates import (
    estimate_auto_encoder_seconds,
    estimate_deepwalk_seconds,
    estimate_degree_product_seconds,
    estimate_katz_seconds,
    estimate_neighbor_sum_seconds,
    estimate_three_hop_seconds,
    estimate_two_hop_seconds,
)

Predictor = Callable[[Network], ScoreFunction]

WARNING_SECONDS = 30  # a predictor that will take longer logs a warning before it starts


def fit_resource_allocation(network: Network) -> PathSum:
    """Score by Σ 1/k_z over the common neighbors z (Zhou, Lü and Zhang 2009)."""
    return NeighborSum(network.adjacency, lambda k: 1 / k)


def fit_adamic_adar(network: Network) -> PathSum:
    """Score by Σ 1/ln k_z over the common neighbors z (Adamic and Adar 2003)."""
    return NeighborSum(network.adjacency, lambda k: 1 / np.log(k))


def fit_common_neighbors(network: Network) -> PathSum:
    """Score by the number of common neighbors (Newman 2001)."""
    return NeighborSum(network.adjacency, np.ones_like)


def fit_preferential_attachment(network: Network) -> PathSum:
    """Score by k_i k_j (Barabási et al. 2002)."""
    return DegreeProduct(network.adjacency)


def fit_jaccard(network: Network) -> PathSum:
    """Score by the fraction of the two nodes' neighbors that are common to both (Jaccard 1901)."""
    return PathSum(
        network.adjacency,
        np.ones_like,
        score_from_sum=lambda common, k_i, k_j: common / (k_i + k_j - common).clip(1),
    )


def fit_length_three(network: Network) -> PathSum:
    """Score by Σ 1/√(k_u k_v) over the paths i–u–v–j (Kovács et al. 2019)."""
    return PathSum(network.adjacency, three_hop_weight=lambda k: k**-0.5)


def fit_local_path(network: Network) -> PathSum:
    """Score by A² + 0.01 A³ (Lü, Jin and Zhou 2009)."""
    return PathSum(network.adjacency, np.ones_like, lambda k: np.full_like(k, 0.01**0.5))


def fit_katz(network: Network) -> PathSum:
    """Score by Σ β^l A^l over all lengths l (Katz 1953), with β half of its limit 1/λ_max."""
    max_eigenvalue = 1.0
    if network.n_links > 1:
        adjacency = network.adjacency.astype(float)
        eigenvalues, _ = eigsh(adjacency, 1, which="LA", v0=np.ones(network.n_nodes), tol=1e-8)
        max_eigenvalue = eigenvalues[0]
    return KatzSeries(network.adjacency, 0.5 / round(max_eigenvalue, 6))


@dataclass(frozen=True, eq=False, repr=False)
class PredictorSpec[S: ScoreFunction](Spec):
    """The spec of a link predictor. Calling it calls `fit`, so it is a `Predictor` itself."""

    fit: Callable[[Network], S]
    estimate_seconds: Callable[[Network], float] | None = None  # for one ranking on one core

    def __call__(self, network: Network) -> S:
        return self.fit(network)


def _wrap_user_function(function: Predictor) -> UserCallable:
    """Wrap `function` with an empty version, since no result of a predictor is saved."""
    return UserCallable(getattr(function, "__name__", type(function).__name__), "", function)


def _build_user_spec(function: UserCallable) -> PredictorSpec[Any]:
    return PredictorSpec(function.name, function.name, function.value, user_callable=function)


_USER_ROLE = UserRole("a predictor", (("network",),), _build_user_spec, _wrap_user_function)

# The predictors that `hide_links` can optimize against.
SIMILARITIES: Registry[PredictorSpec[PathSum]] = Registry(
    "index",
    [
        PredictorSpec("RA", "RA", fit_resource_allocation, estimate_neighbor_sum_seconds),
        PredictorSpec("AA", "AA", fit_adamic_adar, estimate_neighbor_sum_seconds),
        PredictorSpec("CN", "CN", fit_common_neighbors, estimate_neighbor_sum_seconds),
        PredictorSpec("PA", "PA", fit_preferential_attachment, estimate_degree_product_seconds),
        PredictorSpec("Jaccard", "Jaccard", fit_jaccard, estimate_two_hop_seconds),
        PredictorSpec("L3", "L3", fit_length_three, estimate_three_hop_seconds),
        PredictorSpec("LP", "LP", fit_local_path, estimate_three_hop_seconds),
        PredictorSpec("Katz", "Katz", fit_katz, estimate_katz_seconds),
    ],
    _USER_ROLE,
)
PREDICTORS: Registry[PredictorSpec[Any]] = Registry(
    "index",
    [
        *SIMILARITIES.values(),
        PredictorSpec("DeepWalk", "DeepWalk", fit_deepwalk_predictor, estimate_deepwalk_seconds),
        PredictorSpec("GAE", "GAE", fit_auto_encoder_predictor, estimate_auto_encoder_seconds),
    ],
    _USER_ROLE,
)
PAPER_PREDICTOR_NAMES = ("RA", "AA", "CN", "PA")
PAPER_PREDICTORS = tuple(PREDICTORS[name] for name in PAPER_PREDICTOR_NAMES)


def resolve_predictors(
    parameter: str, values: Any, registry: Registry[PredictorSpec[Any]] = PREDICTORS
) -> tuple[PredictorSpec[Any], ...]:
    """Return the distinct specs for one or more names and functions, given as `parameter`."""
    is_single = isinstance(values, str | bytes) or callable(values)
    specs: dict[str, PredictorSpec[Any]] = {}
    for value in [values] if is_single else to_list(parameter, values, "predictors"):
        spec = registry.resolve(value, f"A name in {parameter}")
        if specs.setdefault(spec.name, spec).fit != spec.fit:
            raise InputError(f"Two different predictors in {parameter} are named {spec.name!r}.")
    if not specs:
        raise InputError(f"{parameter} needs at least one value.")
    return tuple(specs.values())


def estimate_ranking_seconds(network: Network, predictors: Iterable[PredictorSpec[Any]]) -> float:
    """Return the time for one ranking by each of `predictors`. A user's function counts as 0."""
    return sum(spec.estimate_seconds(network) for spec in predictors if spec.estimate_seconds)


def warn_of_slow_predictors(
    network: Network, predictors: Iterable[PredictorSpec[Any]], ranking_count: int
) -> None:
    """Log a warning, which Python prints by default, for each that exceeds `WARNING_SECONDS`."""
    for spec in predictors:
        seconds = ranking_count * estimate_ranking_seconds(network, [spec])
        if seconds > WARNING_SECONDS:
            logging.getLogger("netattack").warning(
                "%s will take %s of one core.", spec.title, format_duration(seconds)
            )
