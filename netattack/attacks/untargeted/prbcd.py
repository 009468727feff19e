"""Projected randomised block coordinate descent (Geisler et al. 2021), as PyG implements it."""

import warnings
from collections.abc import Callable, Iterator
from typing import Any

import torch
from torch.overrides import TorchFunctionMode

from ...core.driver import PerturbationLog
from ...core.errors import InputError
from ...core.network import Flip
from ...models.gcn_training import limit_torch_threads
from ...models.torch_tensors import build_edge_index
from ..global_config import GlobalAttackConfig

MIN_BLOCK_SIZE = 30_000  # pairs that have a weight at the same time
BLOCK_SIZE_PER_FLIP = 20
MAX_LEARNING_RATE = 1000  # PyG's default
# The mean loss of few nodes has large gradients, with which the default rate would overshoot.
LEARNING_RATE_PER_NODE = 0.4


def generate_flip_batches(config: GlobalAttackConfig, log: PerturbationLog) -> Iterator[list[Flip]]:
    """Yield one batch, by descending score, which is a flip's weight in the relaxed solution.

    Requires `config.model`. Yields nothing if `log` already holds the batch.
    """
    warnings.filterwarnings("ignore", "'torch_geometric.contrib' contains experimental")
    from torch_geometric.contrib.nn import PRBCDAttack

    assert config.model
    network = config.clean
    node_count = network.n_nodes
    pair_count = node_count * (node_count - 1) // 2
    budget = min(config.budget, pair_count // 2)  # a block must have more pairs than this
    if log.perturbations or not budget:
        return
    block_size = min(max(MIN_BLOCK_SIZE, BLOCK_SIZE_PER_FLIP * budget), 2 * pair_count)
    with limit_torch_threads(), torch.enable_grad(), _SeededGeneratorMode(config.seed):
        module_and_input = config.model.build_weighted_module(network)
        if module_and_input is None:
            raise InputError(
                f"prbcd needs gradients, so model must be a GCN or a torch module; "
                f"got {config.model.title}."
            )
        module, x = module_and_input
        learning_rate = min(MAX_LEARNING_RATE, LEARNING_RATE_PER_NODE * node_count)
        prbcd = PRBCDAttack(module, block_size, lr=learning_rate, log=False)
        classes = torch.tensor(config.classes)
        attacked_nodes = torch.tensor(config.attacked_nodes)
        _, pairs = prbcd.attack(x, build_edge_index(network), classes, budget, attacked_nodes)
    weights = prbcd.best_pert_edge_weight[prbcd.block_edge_weight > 0].tolist()
    flips = [
        Flip(u, v, not network.has_link(u, v), weight, "prbcd")
        for (u, v), weight in zip(pairs.T.tolist(), weights, strict=True)
    ]
    if flips:
        yield sorted(flips, key=lambda flip: -flip.score)


class _SeededGeneratorMode(TorchFunctionMode):
    """Passes a seeded generator to `torch.randint` and `torch.bernoulli` in the current thread.

    PyG uses torch's global generator, which all threads share.
    """

    def __init__(self, seed: int) -> None:
        super().__init__()
        self._generator = torch.Generator().manual_seed(seed)

    def __torch_function__(
        self, function: Callable, types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        kwargs = kwargs or {}
        if function in (torch.randint, torch.bernoulli):
            kwargs = kwargs | {"generator": self._generator}
        return function(*args, **kwargs)
