"""The network to publish after `hide_links`, and the private list of changes that leads to it."""

from dataclasses import replace

import numpy as np
import pandas as pd

from ..core.errors import check_flag
from ..core.network import Network
from ..core.split import Split
from ..traces.trace import Trace
from .report import check_hiding_trace

BY_SECRET = "secret"  # the value of `by` in a secret link's row


def build_published_network(trace: Trace, *, with_attributes: bool = False) -> Network:
    """Return the network of `trace` without its secret links, and with all of its flips applied.

    The nodes are sorted by name. An edge list numbers them as they first appear, so their original
    order can show which pairs were linked.

    Parameters
    ----------
    trace
        The result of `hide_links`.
    with_attributes
        Whether to keep the classes, the features and a given split. Any that were computed from the
        links, such as a degree or a detected community, can reveal the secrets.

    Returns
    -------
    Network
        The network to publish. Unless `with_attributes` is true, it has only names and links.

    Raises
    ------
    InputError
        If `trace` is not a valid `Trace`, has no secret links or adds one of them, or if
        `with_attributes` is not a boolean.

    Examples
    --------
    >>> import netattack as na
    >>> network = na.load("karate")
    >>> published = na.build_published_network(na.hide_links(network, [("1", "2")], budget=3))
    >>> network.n_links, published.n_links
    (78, 74)
    """
    check_hiding_trace(trace)
    check_flag("with_attributes", with_attributes)
    network = trace.network_at(len(trace.flips))
    names = sorted(network.names, key=_get_sort_key)
    order = network.get_node_indices(names)
    new_indices = np.argsort(order)
    published = Network.from_links(new_indices[network.links], names=names, title=network.title)
    if not with_attributes:
        return published
    return replace(
        published,
        labels=None if network.labels is None else network.labels[order],
        class_names=network.class_names,
        features=None if network.features is None else network.features[order],
        split=network.split and Split(*(new_indices[part] for part in network.split)),
    )


def _get_sort_key(name: str) -> tuple[float, str]:
    """Return a key that sorts integer names first, in numerical order."""
    return (len(name) if name.isdecimal() else np.inf), name


def tabulate_changes(trace: Trace) -> pd.DataFrame:
    """List the changes that turn the original network of `trace` into the one to publish.

    The table reveals the secret links, so keep it private.

    Parameters
    ----------
    trace
        The result of `hide_links`.

    Returns
    -------
    pandas.DataFrame
        A row for each secret, and then one for each flip, with these columns:

        - `step`: 0 for a secret, and from 1 for the flips.
        - `source`, `target`: the names of the endpoints.
        - `change`: "removed", "added" for a decoy, or "absent" for a secret pair that is not
          linked in the original network.
        - `score`: the flip's score, or NaN for a secret.
        - `by`: "secret" for a secret, and otherwise the method that chose the flip.

    Raises
    ------
    InputError
        If `trace` is not a valid `Trace`, has no secret links or adds one of them.

    Examples
    --------
    >>> import netattack as na
    >>> changes = na.tabulate_changes(na.hide_links(na.load("karate"), [("1", "2")], budget=2))
    >>> changes[["step", "change", "by"]]
       step   change      by
    0     0  removed  secret
    1     1  removed    hide
    2     2  removed    hide
    """
    check_hiding_trace(trace)
    assert trace.source is not None
    names = trace.source.names
    rows = []
    for u, v in trace.secret:
        change = "removed" if trace.source.has_link(u, v) else "absent"
        rows.append((0, names[u], names[v], change, np.nan, BY_SECRET))
    for step, flip in enumerate(trace.link_flips, start=1):
        change = "added" if flip.added else "removed"
        rows.append((step, names[flip.u], names[flip.v], change, flip.score, flip.by))
    return pd.DataFrame(rows, columns=["step", "source", "target", "change", "score", "by"])
