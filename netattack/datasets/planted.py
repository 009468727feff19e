"""Random networks with planted communities: a degree-corrected stochastic block model."""

from collections.abc import Callable

import numpy as np

from ..core.errors import MAX_LINKS, MAX_NODES, check_integer, check_number, check_seed
from ..core.network import Network

MAX_SAMPLING_ROUNDS = 30  # each round replaces the samples that were duplicates or self-loops


def planted(
    n_nodes: int,
    *,
    classes: int = 4,
    degree: float = 8,
    mixing: float = 0.1,
    skew: float = 0.0,
    seed: int = 0,
) -> Network:
    """Generate a random network whose classes are planted communities of equal size.

    The model is a degree-corrected stochastic block model with a fixed number of links.

    Parameters
    ----------
    n_nodes
        The number of nodes, from 2 to 1,000,000.
    classes
        The number of classes, from 2 to `n_nodes`. Their sizes differ by at most one node.
    degree
        The mean degree, so that there are `round(n_nodes * degree / 2)` links: at most 10,000,000.
    mixing
        The fraction of links that join two different classes, from 0 to 1.
    skew
        The inequality of the degrees, from 0 to 1. The r-th node of a class is sampled as an
        endpoint in proportion to `r ** -skew`. At 0 all nodes are equally likely; above 0 the
        degrees follow a power law with exponent `1 + 1 / skew`.
    seed
        The random seed, from 0 to 2**32 - 1. Equal arguments give equal networks.

    Returns
    -------
    Network
        A network with nodes named "0", "1", ... in order of class, classes named "Group 1",
        "Group 2", ..., and no features. It has fewer links than requested if the classes are too
        small for them; `notes` says so if more than 1% are missing.

    Raises
    ------
    InputError
        If an argument has the wrong type or is outside its range.

    References
    ----------
    B. Karrer and M. E. J. Newman, "Stochastic blockmodels and community structure in networks",
    Physical Review E 83, 016107, 2011.

    Examples
    --------
    >>> import netattack as na
    >>> network = na.planted(1000, classes=2, degree=6)
    >>> network.n_links, network.class_names
    (3000, ('Group 1', 'Group 2'))
    """
    check_integer("n_nodes", n_nodes, 2, MAX_NODES)
    check_integer("classes", classes, 2, n_nodes)
    check_number("degree", degree, 0, 2 * MAX_LINKS / n_nodes)
    check_number("mixing", mixing, 0, 1)
    check_number("skew", skew, 0, 1)
    check_seed(seed)

    rng = np.random.default_rng(seed)
    labels = np.arange(n_nodes) * classes // n_nodes
    first_nodes = np.searchsorted(labels, np.arange(classes + 1))
    # Inverse transform sampling: node i is the interval from cumulative_weights[i] to the next
    # value, and the intervals of a class are contiguous.
    weights = (np.arange(n_nodes) - first_nodes[labels] + 1.0) ** -skew
    cumulative_weights = np.append(0, np.cumsum(weights))
    total_weight = cumulative_weights[-1]
    class_offsets = cumulative_weights[first_nodes[:-1]]
    class_weights = np.diff(cumulative_weights[first_nodes])

    def find_nodes(points: np.ndarray) -> np.ndarray:
        return np.minimum(cumulative_weights.searchsorted(points, side="right") - 1, n_nodes - 1)

    def sample_keys(count: int, is_within_class: bool) -> np.ndarray:
        """Return up to `count` links, each as the key `u * n_nodes + v` with u < v."""
        u = find_nodes(np.sort(rng.random(count)) * total_weight)  # sorted, for cache locality
        offset, weight = class_offsets[labels[u]], class_weights[labels[u]]
        if is_within_class:
            v = find_nodes(offset + rng.random(count) * weight)
        else:
            points = rng.random(count) * (total_weight - weight)
            v = find_nodes(points + weight * (points >= offset))  # skips the class of u
        return (np.minimum(u, v) * n_nodes + np.maximum(u, v))[u != v]

    link_count = round(n_nodes * degree / 2)
    between_class_count = round(link_count * mixing)
    keys = np.append(
        _sample_distinct_keys(sample_keys, link_count - between_class_count, is_within_class=True),
        _sample_distinct_keys(sample_keys, between_class_count, is_within_class=False),
    )
    shortfall_note = (
        f"The classes have room for only {len(keys):,} of the {link_count:,} links asked for."
    )
    return Network.from_links(
        np.column_stack(np.divmod(keys, n_nodes)),
        names=range(n_nodes),
        labels=labels,
        class_names=[f"Group {label + 1}" for label in range(classes)],
        title="Planted communities",
        description=f"Generated with mean degree {degree:g}, mixing {mixing:g}, "
        f"skew {skew:g} and seed {seed}.",
        notes=(shortfall_note,) if len(keys) < 0.99 * link_count else (),
    )


def _sample_distinct_keys(
    sample_keys: Callable[[int, bool], np.ndarray], count: int, *, is_within_class: bool
) -> np.ndarray:
    """Return `count` distinct sorted keys, or fewer if `MAX_SAMPLING_ROUNDS` do not find them."""
    keys = np.empty(0, dtype=np.int64)
    for _ in range(MAX_SAMPLING_ROUNDS):
        if len(keys) == count:
            break
        new_keys = np.sort(sample_keys(count - len(keys), is_within_class))
        keys = np.sort(np.append(keys, new_keys), kind="stable")  # merges two runs in linear time
        keys = keys[np.diff(keys, prepend=-1) > 0]
    return keys
