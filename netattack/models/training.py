"""Training a built-in supervised model by name."""

from typing import Any

from ..core.errors import check_choice, check_seed
from ..core.network import Network, check_network
from .base import Model
from .defences import defend_network, resolve_defence
from .defended import wrap_with_defence
from .splits import split_nodes
from .supervised import fit_supervised
from .victim_specs import SUPERVISED_NAMES


def train(network: Network, name: str = "gcn", *, seed: int = 0, defence: Any = None) -> Model:
    """Train a built-in node classifier, optionally behind a defence.

    It trains on the network's split. If there is none, a tenth of each class is drawn for
    training, and as many again for validation. If the network has features, the validation nodes
    select the input: the identity matrix, the scaled features, or both.

    Parameters
    ----------
    network
        A network with at least two classes.
    name
        The architecture: "gcn" (the default), "sgc", "gat", "sage" (GraphSAGE) or "appnp".
    seed
        Determines the initial weights, the dropout, and the split if one is drawn.
    defence
        "jaccard", "svd", "low-rank-pruning", or a function `(network)` that returns a network with
        the same nodes. The model trains on the defended network, and applies the defence to every
        network that it predicts on. The default is no defence.

    Returns
    -------
    Model
        An immutable model with `predict_proba(network)` and `vectors(network)`, to pass as the
        `model` of `attack` or among the `victims` of `compare`. For "gcn" with no defence, it is
        the `GCN` that `train_gcn` returns.

    Raises
    ------
    InputError
        If `network` has fewer than two classes, if `name` or `defence` is unknown, or if `seed` is
        not an integer from 0 to 2**32 - 1. Also for "svd" on over 20,000 nodes, unless `name` is
        "gcn".

    Examples
    --------
    >>> import netattack as na
    >>> network = na.load("karate")
    >>> na.train(network, "sgc").predict_proba(network).shape
    (34, 2)
    >>> na.train(network, defence="svd").title
    'GCN behind Low-rank SVD'

    References
    ----------
    GCN: Kipf and Welling (2017). SGC: Wu et al. (2019). GAT: Veličković et al. (2018).
    GraphSAGE: Hamilton et al. (2017). APPNP: Gasteiger et al. (2019).

    The defences: Wu et al. (2019) for "jaccard", and Entezari et al. (2020) for "svd".
    """
    check_network(network)
    check_choice("model", name, SUPERVISED_NAMES)
    check_seed(seed)
    defence_spec = resolve_defence(defence)
    defended_network = defend_network(network, defence_spec)
    model = fit_supervised(name, defended_network, split_nodes(network, seed), seed)
    return wrap_with_defence(model, defence_spec, network)
