"""LINE (Tang et al. 2015): first- and second-order vectors, each normalized, concatenated."""

from collections.abc import Iterator
from multiprocessing.pool import ThreadPool

import numpy as np

from ...core.network import Network
from . import Preset
from .skipgram import train_skip_gram
from .vectors import normalize_rows

BATCH_LINK_COUNT = 2**20
# Links sampled for each walk that DeepWalk samples. With half as many, `fast` is undertrained.
LINKS_PER_WALK = 40


def train_line(network: Network, preset: Preset, dim: int, seed: int) -> np.ndarray:
    """Return the embedding. Each order is skip-gram on sampled links, as walks of two nodes."""
    sample_count = network.n_nodes * preset.walks_per_node * LINKS_PER_WALK

    def train_order(is_first_order: bool, order_dim: int) -> np.ndarray:
        rng = np.random.default_rng([seed, 2, is_first_order])
        return train_skip_gram(
            _sample_links(network, sample_count, rng),
            walk_count=sample_count,
            frequencies=network.degrees,
            dim=order_dim,
            window=1,
            learning_rate=preset.learning_rate,
            seed=seed,
            ties_contexts=is_first_order,
        )

    # The orders are independent. On Ctrl-C, an executor would wait for its thread to finish.
    with ThreadPool(1) as pool:
        second_order_result = pool.apply_async(train_order, (False, dim - dim // 2))
        first_order = train_order(True, dim // 2)
        return np.hstack([normalize_rows(first_order), normalize_rows(second_order_result.get())])


def _sample_links(
    network: Network, sample_count: int, rng: np.random.Generator
) -> Iterator[np.ndarray]:
    """Yield `sample_count` links in batches, drawn uniformly and with replacement."""
    links = network.links
    for start in range(0, sample_count, BATCH_LINK_COUNT):
        batch_size = min(BATCH_LINK_COUNT, sample_count - start)
        yield links.take(rng.integers(len(links), size=batch_size), axis=0)
