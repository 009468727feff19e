"""Training a built-in supervised model on a given split."""

from collections.abc import Callable
from functools import partial

from ..core.network import Network
from ..core.split import Split
from .base import Model
from .defences.low_rank import round_to_links
from .features import InputEncoder, InputKind, fit_encoder
from .gcn import GCN, fit_gcn
from .selection import fit_with_best_input


def fit_supervised(
    name: str, network: Network, split: Split, seed: int, input_kind: InputKind | None = None
) -> Model:
    """Train the model `name`. By default the validation nodes select its kind of input."""
    fit: Callable[[Split, InputEncoder], Model]
    if name == GCN.name:
        fit = partial(fit_gcn, network, seed=seed)
    else:
        from .architectures import fit_architecture  # importing PyG takes seconds

        network = round_to_links(network)
        fit = partial(fit_architecture, name, network, seed=seed)
    if input_kind is None:
        return fit_with_best_input(fit, network, split)
    return fit(split, fit_encoder(network, input_kind))
