"""The default secret links of the dashboard."""

import numpy as np

from ..core.network import Network
from .hiding import MIN_TOP_COUNT

EXAMPLE_COUNT = 3


def select_example_secrets(
    network: Network, exposed_links: np.ndarray
) -> tuple[tuple[int, int], ...]:
    """Return those of the first `exposed_links` that have the fewest common neighbors, but some.

    They take the fewest deletions to hide. If none has a common neighbor, return the first ones.
    """

    def count_common_neighbors(pair: tuple[int, int]) -> int:
        return len(np.intersect1d(network.get_neighbors(pair[0]), network.get_neighbors(pair[1])))

    pairs = [(u, v) for u, v in exposed_links[:MIN_TOP_COUNT].tolist()]
    ranked_pairs = sorted(filter(count_common_neighbors, pairs), key=count_common_neighbors)
    return tuple((ranked_pairs or pairs)[:EXAMPLE_COUNT])
