"""`attack_network`: validates its arguments and runs an attack on the whole network."""

from collections.abc import Callable, Iterator
from importlib import import_module
from numbers import Integral, Real
from typing import Any

from ..attack_specs.untargeted import GLOBAL_ATTACKS, GlobalAttackSpec
from ..core.driver import PerturbationLog, StopCause, run_attack
from ..core.errors import InputError, check_choice, check_seed, check_type, format_short_repr
from ..core.network import Flip, Network, check_network, check_node_count
from ..models.adapters import resolve_model
from ..models.gcn import train_gcn
from ..models.splits import split_nodes
from ..traces.trace import Trace
from . import untargeted
from .global_config import GlobalAttackConfig

MAX_FLIPS = 100_000


def attack_network(
    network: Network,
    *,
    method: str = "meta",
    budget: float = 0.05,
    model: Any = None,
    seed: int = 0,
    loss: str | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> Trace:
    """Flip links to lower a model's accuracy on all nodes at once.

    No method reads a test label. The attacker knows the classes of the training nodes, and uses
    the predictions of `model` for all other nodes.

    Parameters
    ----------
    network
        The clean network, with at least two classes. It is not modified.
    method
        "meta" (the default) is a variant of Metattack [1]_ for poisoning, where the victim is
        trained after the attack. It accepts up to 30,000 nodes.
        "prbcd" is PR-BCD [2]_ for evasion, where `model` keeps its weights. It accepts up to
        200,000 nodes, and may leave a few flips unspent.
        "dice" removes random links within classes and adds random links between classes.
        "random" removes and adds random links.
    budget
        The maximum number of flips: an integer from 0 to 100,000, or a float below 1, which is a
        fraction of the links and is rounded down. The default is 5% of the links.
    model
        A model from `train`, `train_gcn` or `from_torch`, a trained torch module, or an object
        with `predict_proba(network)`. The default is `train_gcn(network, seed=seed)`. "prbcd"
        attacks it, and needs a GCN or a torch module without a defence. "meta" and "dice" use its
        predictions as the classes of the nodes outside the training set. "random" ignores it.
    seed
        An integer from 0 to 2**32 - 1. It determines the default model, the random draws, and the
        split unless `network` has one.
    loss
        For "meta" only: "tanh-margin" (the default), or "cross-entropy", the published loss.
    progress
        A function `progress(done, total)`, called with numbers of flips after each batch.

    Returns
    -------
    Trace
        The flips, with `target` None. If the method finds no further flip within the budget,
        `stop_reason` says so. Except for "prbcd", which sorts its flips by weight, the first k
        flips are the attack for a budget of k.

    Raises
    ------
    InputError
        If an argument is invalid, `network` has fewer than two classes or is too large for
        `method`, or `model` does not fit `network` or `method`.

    References
    ----------
    .. [1] Zügner and Günnemann (2019). Adversarial Attacks on Graph Neural Networks via Meta
       Learning.
    .. [2] Geisler et al. (2021). Robustness of Graph Neural Networks at Scale.

    Examples
    --------
    >>> import netattack as na
    >>> network = na.load("karate")
    >>> trace = na.attack_network(network, method="meta", budget=0.1)
    >>> network.n_links, len(trace.flips)
    (78, 7)
    >>> attacked = trace.network_at(len(trace.flips))
    """
    check_network(network)
    spec = GLOBAL_ATTACKS.resolve(method)
    check_seed(seed)
    check_type("progress", progress, Callable | None, "a function")
    flip_count = resolve_flip_count(network, budget)
    if loss is not None and not spec.losses:
        raise InputError(f"{spec.name} has no option 'loss'; got {format_short_repr(loss)}.")
    if loss is not None:
        check_choice("loss", loss, spec.losses)
    network.require_labels()
    validate_network_size(network, spec, seed)
    model = resolve_model(model, network)
    if model is None and spec.reads_model:
        model = train_gcn(network, seed=seed)
    config = GlobalAttackConfig(network, spec, flip_count, int(seed), model, loss)
    log = PerturbationLog(network)
    cause = run_attack(log, generate_flip_batches(config, log), flip_count, progress=progress)
    return Trace(
        network,
        tuple(log.perturbations),
        spec.name,
        budget=flip_count,
        seed=config.seed,
        options={"loss": config.get_loss_name()} if spec.losses else {},
        stop_reason="it found no other flip to make" if cause is StopCause.EXHAUSTED else None,
        model=model if spec.reads_model else None,
    )


def generate_flip_batches(config: GlobalAttackConfig, log: PerturbationLog) -> Iterator[list[Flip]]:
    """Yield the batches of `config.spec` that follow the complete batches in `log`."""
    module = import_module(f"{untargeted.__name__}.{config.spec.name}")
    yield from module.generate_flip_batches(config, log)


def resolve_flip_count(network: Network, budget: Any) -> int:
    """Return `budget` as a number of flips, or raise `InputError`.

    A fraction of the links is rounded down, as in the published attacks.
    """
    if isinstance(budget, Real) and not isinstance(budget, bool):
        is_fraction = not isinstance(budget, Integral) and 0 <= float(budget) < 1
        count = int(round(float(budget) * network.n_links, 3)) if is_fraction else budget
        if isinstance(count, Integral) and 0 <= int(count) <= MAX_FLIPS:
            return int(count)
    raise InputError(
        f"budget must be a whole number of flips or a fraction of the links below 1, and at most "
        f"{MAX_FLIPS:,} flips; got {format_short_repr(budget)}."
    )


def validate_network_size(network: Network, spec: GlobalAttackSpec, seed: int) -> None:
    """Raise `InputError` if `network`, with the split of `seed`, is too large for the attack."""
    check_node_count(network, spec.title, spec.max_nodes)
    if spec.max_training_entries is None:
        return
    feature_count = 0 if network.features is None else network.features.shape[1]
    max_input_width = network.n_nodes + feature_count
    limit = spec.max_training_entries // max_input_width
    training_count = len(split_nodes(network, seed).train)
    if training_count > limit:
        raise InputError(
            f"{spec.title} takes up to {limit:,} training nodes on {network.title}, and the "
            f"split has {training_count:,}."
        )
