"""Defences: each turns a network into the one that the victim trains on."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from enum import StrEnum
from functools import partial
from typing import Any

import numpy as np

from ...core.errors import InputError, format_short_repr
from ...core.network import Network
from ...runtime.registry import Registry, Spec, UserRole
from ...runtime.user_code import UserCallable
from ..features import InputKind, fit_encoder
from ..splits import mask_test_labels
from .low_rank import build_low_rank_network


class Similarity(StrEnum):
    """What the `jaccard` defence compares. Each value is the defence's title in that case."""

    JACCARD = "Jaccard pruning"  # 0/1 features, as published (Wu et al. 2019)
    COSINE = "Cosine pruning"  # Jaccard's index would see only which values are zero
    NEIGHBORS = "Jaccard pruning on neighbours"  # our substitute where features are lacking


def select_similarity(network: Network) -> Similarity:
    """Return the measure that the `jaccard` defence uses for the features of `network`."""
    features = network.features
    if features is None or features.shape[1] < 2:
        return Similarity.NEIGHBORS
    is_binary = ((features.data == 0) | (features.data == 1)).all()
    return Similarity.JACCARD if is_binary else Similarity.COSINE


def compute_link_similarities(network: Network) -> np.ndarray:
    """Return the similarity of each link's endpoints, by the measure of `select_similarity`."""
    # Importing numba is slow.
    from .link_similarity import compute_jaccard_indices, compute_link_cosines

    features = network.features
    adjacency = network.adjacency
    measure = select_similarity(network)
    if features is None or measure == Similarity.NEIGHBORS:
        return compute_jaccard_indices(adjacency, adjacency)
    if measure == Similarity.JACCARD:
        return compute_jaccard_indices(
            adjacency, features if features.data.all() else features != 0
        )
    # Raw columns such as ages are all positive, so that every cosine would be near 1.
    standardized = fit_encoder(network, InputKind.FEATURES).scale_features(features)
    return compute_link_cosines(adjacency, standardized.astype(np.float32))


def compute_low_rank_quantiles(network: Network) -> np.ndarray:
    """Return, for each link, the fraction of links whose low-rank weight is at most its own."""
    weights = build_low_rank_network(network).compute_pair_weights(network.links)
    weights = weights.round(9)  # so that symmetric links tie
    return np.sort(weights).searchsorted(weights, side="right") / max(1, len(weights))


@dataclass(frozen=True)
class Pruning:
    """Drops the links that score under `threshold`. That may isolate a node."""

    score_links: Callable[[Network], np.ndarray]  # a score for each row of `network.links`
    threshold: float

    def __call__(self, network: Network) -> Network:
        return network.with_links(network.links[self.score_links(network) >= self.threshold])


@dataclass(frozen=True, eq=False, repr=False)
class DefenceSpec(Spec):
    """A defence. `apply` returns the network that the victim reads instead of the given one."""

    apply: Callable[[Network], Network]
    _: KW_ONLY
    select_title: Callable[[Network], str] | None = None  # if its method depends on the network
    reweights_links: bool = False  # instead of dropping them

    def get_title(self, network: Network) -> str:
        """Return the title of what this defence does on `network`."""
        return str(self.select_title(network)) if self.select_title else self.title


def _build_user_spec(function: UserCallable) -> DefenceSpec:
    return DefenceSpec(
        function.name,
        function.name,
        partial(_apply_user_defence, function),
        version=function.version,
        user_callable=function,
    )


def _apply_user_defence(function: UserCallable, network: Network) -> Network:
    """Return `network` with the links and features that `function` returns, and its own labels."""
    result = function.value(mask_test_labels(network))
    if not isinstance(result, Network) or result.n_nodes != network.n_nodes:
        raise InputError(
            f"{function.name} must return a Network with the same nodes, such as "
            f"network.with_links(kept); got {format_short_repr(result)}."
        )
    return network._replace_unchecked(
        adjacency=result.adjacency,
        features=network.features if result.features is None else result.features,
    )


DEFENCES = Registry(
    "defence",
    [
        DefenceSpec(
            "jaccard",
            Similarity.JACCARD.value,
            Pruning(compute_link_similarities, 0.01),
            select_title=select_similarity,
            version=3,
        ),
        DefenceSpec("svd", "Low-rank SVD", build_low_rank_network, reweights_links=True, version=2),
        DefenceSpec(
            "low-rank-pruning", "Low-rank pruning", Pruning(compute_low_rank_quantiles, 0.15)
        ),
    ],
    UserRole("a defence", (("network",),), _build_user_spec),
)


def resolve_defence(defence: Any) -> DefenceSpec | None:
    """Return the spec for the optional argument `defence`."""
    return None if defence is None else DEFENCES.resolve(defence)


def count_dropped_links(network: Network, defence: DefenceSpec) -> int:
    """Return how many links of `network` the defence removes. `svd` only changes their weights."""
    return len(network.find_links_not_in(defence.apply(network)))


def defend_network(network: Network, defence: DefenceSpec | None) -> Network:
    """Return `network` after `defence`, or unchanged if `defence` is None."""
    return network if defence is None else defence.apply(network)
