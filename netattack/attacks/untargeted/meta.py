"""A variant of Metattack with self-training (Zügner and Günnemann 2019)."""

from collections.abc import Iterator
from math import ceil

import numpy as np

from ...core.driver import PerturbationLog
from ...core.network import Flip, Network
from ...models.surrogate import select_surrogate
from ...runtime.threads import limit_blas_threads
from ..global_config import GlobalAttackConfig
from ..kernels.meta_objective import MetaObjective

LINKS_PER_FLIP = 1000  # a batch has one flip for every this many links


def generate_flip_batches(config: GlobalAttackConfig, log: PerturbationLog) -> Iterator[list[Flip]]:
    """Yield a batch for each meta-gradient. A score estimates the objective after that flip."""
    gcn = select_surrogate(config.model, config.clean, config.seed)
    inputs = gcn.encoder.encode(config.clean)
    objective = MetaObjective(
        config.clean,
        inputs,
        config.classes,
        config.split.train,
        config.attacked_nodes,
        config.get_loss_name(),
    )
    batch_size = ceil(config.clean.n_links / LINKS_PER_FLIP) or 1
    while True:
        network = log.network
        with limit_blas_threads():
            pairs = _find_candidate_pairs(objective, config.clean, network)
        if not len(pairs):
            return
        yield _select_disjoint_flips(network, pairs, objective(network, pairs), batch_size)


def _find_candidate_pairs(objective: MetaObjective, clean: Network, network: Network) -> np.ndarray:
    """Return each node's best addition, and every removal of a clean link that isolates no node.

    No pair that has already been flipped is a candidate.
    """
    _, gradient = objective.linearize(network)
    additions = gradient.find_best_additions(clean.adjacency + network.adjacency)
    links = np.column_stack(clean.adjacency.multiply(network.adjacency).nonzero())
    is_removable = (network.degrees[links] > 1).all(axis=1) & (links[:, 0] < links[:, 1])
    return np.vstack([np.sort(additions), links[is_removable]])


def _select_disjoint_flips(
    network: Network, pairs: np.ndarray, values: np.ndarray, batch_size: int
) -> list[Flip]:
    """Return up to `batch_size` flips of the `pairs` with the lowest `values`.

    No two share an endpoint, since a flip changes the gradient most at its endpoints.
    """
    flips = []
    endpoints: set[int] = set()
    for index in np.argsort(values, kind="stable"):
        u, v = pairs[index].tolist()
        if endpoints.isdisjoint((u, v)):
            flips.append(Flip(u, v, not network.has_link(u, v), float(values[index]), "meta"))
            endpoints |= {u, v}
        if len(flips) == batch_size:
            break
    return flips
