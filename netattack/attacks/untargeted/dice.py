"""Disconnect Internally, Connect Externally, anywhere in the network."""

from collections.abc import Iterator

from ...core.driver import PerturbationLog
from ...core.network import Flip
from ..global_config import GlobalAttackConfig
from ..global_sampling import generate_random_flip_batches


def generate_flip_batches(config: GlobalAttackConfig, log: PerturbationLog) -> Iterator[list[Flip]]:
    """Remove random links within classes, and add random links between classes."""
    classes = config.classes
    return generate_random_flip_batches(
        config,
        log,
        may_remove=lambda u, v: classes[u] == classes[v],
        may_add=lambda u, v: classes[u] != classes[v],
    )
