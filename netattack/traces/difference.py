"""Recovery of another tool's attack from the networks before and after it."""

import numpy as np

from ..core.constraints import UNLIMITED
from ..core.errors import InputError
from ..core.formatting import pluralize
from ..core.network import Flip, Network, Node
from .matching import match_networks
from .trace import Trace

DIFF_METHOD = "diff"
FLIP_ORDER_NOTE = (
    "Two networks do not tell in which order the flips were made, so the order is netattack's: "
    "a target's own flips first, then the others, the nearest first."
)


def diff(clean: Network, attacked: Network, target: Node | None = None) -> Trace:
    """Return the flips that turn `clean` into `attacked`, such as those of another tool's attack.

    Only links are compared: classes, features and the split are those of `clean`. Nodes are matched
    by name, or by index if the names of either network are just the numbers from 0 or from 1. A few
    nodes that an edge list lacks are assumed to have lost every link.

    Parameters
    ----------
    clean
        The network before the attack.
    attacked
        The network after it. If its nodes match the largest component of `clean`, the trace is on
        that component, and `target` must be a name.
    target
        The name or index of the attacked node. The default, None, gives a trace with no target,
        which `Scene` and `view` cannot show.

    Returns
    -------
    Trace
        A trace with the method "diff". Two networks do not determine the order of the flips, so
        they are sorted by their distance from `target`, its own flips first, then by node index.

    Raises
    ------
    InputError
        If an argument is not a `Network`, the nodes cannot be matched, or `target` is unknown. Also
        if numbered networks with at least 50 links share under a quarter of them, which means that
        their nodes are in different orders.

    Examples
    --------
    >>> import netattack as na
    >>> clean = na.Network.from_links([(0, 1), (1, 2)], names=["Ann", "Bob", "Cy"])
    >>> attacked = clean.with_links([(0, 2), (1, 2)])
    >>> [(flip.pair, flip.added) for flip in na.diff(clean, attacked, target="Cy").flips]
    [((0, 2), True), ((0, 1), False)]
    """
    source, attacked, _ = match_networks(clean, attacked)
    added = attacked.find_links_not_in(source)
    removed = source.find_links_not_in(attacked)
    pairs = np.vstack([added, removed])
    distances = np.zeros(pairs.shape)
    if target is not None:
        target = _resolve_target(clean, source, target)
        distances = _compute_distances(source, attacked, target)[pairs]
    # Sort by the nearer endpoint's distance, then by the farther one's, then by (u, v).
    order = np.lexsort((*pairs.T[::-1], distances.max(axis=1), distances.min(axis=1)))
    # Within each pair, the endpoint that is nearer to the target comes first.
    pairs = np.take_along_axis(pairs, distances.argsort(axis=1, kind="stable"), axis=1)
    flips = tuple(
        Flip(u, v, pair_index < len(added), by=DIFF_METHOD)
        for pair_index, (u, v) in zip(order.tolist(), pairs[order].tolist(), strict=True)
    )
    mode = None if target is None else UNLIMITED
    return Trace(source, flips, DIFF_METHOD, target, mode, budget=len(flips))


def get_incident_flips(trace: Trace, node: int) -> list[Flip]:
    """Return the flips of `trace` that have `node` as an endpoint."""
    return [flip for flip in trace.link_flips if node in flip.pair]


def summarize_difference(trace: Trace) -> str:
    """Return a sentence with the numbers of links that `trace` adds and removes."""
    flip_count = len(trace.flips)
    if not flip_count:
        return "The two networks have the same links."
    added_count = sum(flip.added for flip in trace.link_flips)
    removed_count = flip_count - added_count
    link_count = trace.network.n_links
    return (
        f"{pluralize(flip_count, 'flip')}: {added_count:,} added and {removed_count:,} removed, "
        f"{flip_count / max(link_count, 1):.1%} of the {pluralize(link_count, 'link')}."
    )


def _resolve_target(clean: Network, source: Network, target: Node) -> int:
    """Return the index of `target` in `source`, which is `clean` or its largest component."""
    if source is not clean and not isinstance(target, str):
        clean.get_node_index(target)  # an invalid index gets its own error message
        raise InputError(
            f"The attacked network matches the largest component of {clean.title}, where positions "
            "differ. Give the target by name, or load with largest_component=True."
        )
    return source.get_node_index(target)


def _compute_distances(clean: Network, attacked: Network, target: int) -> np.ndarray:
    """Return each node's hop distance from `target`, over the union of both networks' links."""
    from scipy.sparse.csgraph import dijkstra

    return dijkstra(clean.adjacency + attacked.adjacency, indices=target, unweighted=True)
