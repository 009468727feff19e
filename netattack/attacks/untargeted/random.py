"""The random attack on the whole network. On average, half of its flips are removals."""

from collections.abc import Iterator

from ...core.driver import PerturbationLog
from ...core.network import Flip
from ..global_config import GlobalAttackConfig
from ..global_sampling import generate_random_flip_batches


def generate_flip_batches(config: GlobalAttackConfig, log: PerturbationLog) -> Iterator[list[Flip]]:
    return generate_random_flip_batches(
        config, log, may_remove=lambda u, v: u != v, may_add=lambda u, v: u != v
    )
