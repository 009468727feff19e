"""`attack`: validates its arguments and runs an attack on one target node."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from importlib import import_module
from typing import Any

from ..attack_specs.targeted import TARGETED_ATTACKS, TargetedAttackSpec
from ..core.constraints import Constraints
from ..core.driver import StopCause, run_attack
from ..core.errors import InputError, check_integer, check_seed, check_type, to_list
from ..core.network import Network, Node, check_network
from ..core.perturbation import Perturbation
from ..models.adapters import resolve_model
from ..models.splits import resolve_training_split
from ..traces.trace import Trace
from . import targeted
from .state import AttackState
from .user_attack import generate_user_flips

MAX_BUDGET = 10_000


def attack(
    network: Network,
    target: Node,
    *,
    method: str | Callable | TargetedAttackSpec | None = None,
    mode: str | None = None,
    budget: int = 20,
    model: Any = None,
    seed: int = 0,
    start: Sequence[Perturbation] = (),
    **options: Any,
) -> Trace:
    """Flip up to `budget` links so that a model misclassifies `target`.

    The attack does not stop when the model is fooled. Use `Scene.verdict` to evaluate a step.

    Parameters
    ----------
    network
        The clean network, with at least two classes. It is not modified.
    target
        The node's name (str) or index (int). If its class is unknown, the class that `model`
        predicts for it is used.
    method
        The default is "fga", or "query" if `model` is not a GCN.

        - "fga" flips the link with the largest gradient [1]_, which is the flip's `score`.
        - "nettack" minimizes the target's margin in a linear GCN [2]_.
        - "greedy" minimizes the margin that it estimates for the retrained GCN.
        - "walk" minimizes the margin in a surrogate for random-walk embeddings.
        - "query" evaluates candidate flips on `model`, and minimizes the margin there.
        - "dice" removes random links of the target and links it to other classes [1]_.
        - "random" flips random pairs anywhere in the network [1]_.
        - A function `(network, target, budget, seed)` returns or yields pairs of nodes.

        Only "query" reads a `model` that is not a GCN. "fga", "nettack", "greedy" and "walk" then
        choose their flips on a GCN, and `is_transferred` is true for the trace.
    mode
        Which links may be flipped: "direct" for the target's, "indirect" for all others, or
        "unlimited" for any. "nettack" accepts "direct" (its default) and "indirect", "dice" and
        "walk" only "direct", and "random" only "unlimited". The other methods accept all three,
        and default to "unlimited". No pair is flipped twice.
    budget
        The maximum number of flips, from 0 to 10,000.
    model
        The model to attack: one from `train`, `train_gcn` or `from_torch`, a trained torch module,
        or an object with `predict_proba(network)`. The default is `train_gcn(network, seed=seed)`.
    seed
        An integer from 0 to 2**32 - 1, for the default GCN and the random draws.
    start
        A sequence of `Flip` to apply first. They count towards `budget` and must satisfy `mode`.
    **options
        "nettack" accepts `degree_test=False`, which also allows flips that noticeably change the
        degree distribution. No other method has an option.

    Returns
    -------
    Trace
        The flips in order, beginning with `start`. If there are fewer than `budget`, `stop_reason`
        says why. The `score` of a flip that minimizes a margin is the margin after it, with fixed
        weights; it is 0 for "dice", "random" and a function.

    Raises
    ------
    InputError
        If an argument is invalid, `network` has fewer than two classes, `model` does not fit
        `network`, or `start` or a function contains a flip that is not allowed.

    References
    ----------
    .. [1] Chen et al. (2018). Fast Gradient Attack on Network Embedding. arXiv:1809.02797.
    .. [2] Zügner, Akbarnejad and Günnemann (2018). Adversarial Attacks on Neural Networks for
       Graph Data.

    Examples
    --------
    >>> import netattack as na
    >>> network = na.load("karate")
    >>> trace = na.attack(network, "1", mode="direct", budget=3)
    >>> trace.method, len(trace.flips)
    ('fga', 3)

    A function as the method:

    >>> def remove_links(network, target, budget, seed):
    ...     return [(u, v) for u, v in network.links if target in (u, v)]
    >>> trace = na.attack(network, "1", method=remove_links, budget=2)
    >>> [(flip.u, flip.v, flip.added) for flip in trace.flips]
    [(0, 1, False), (0, 2, False)]
    """
    check_network(network)
    network.require_labels()
    victim = resolve_model(model, network)
    surrogate = victim.get_gradient_model() if victim else None
    if method is None:
        method = "query" if victim and not surrogate else "fga"
    spec = TARGETED_ATTACKS.resolve(method)
    mode = spec.resolve_mode(mode)
    check_integer("budget", budget, 0, MAX_BUDGET)
    check_seed(seed)
    unknown_options = options.keys() - spec.options
    if unknown_options:
        raise InputError(f"{spec.name} has no option {min(unknown_options)!r}.")
    for name, value in options.items():
        check_type(name, value, bool, "True or False")
    if surrogate and spec.reads_split:
        resolve_training_split(network, (surrogate.train_nodes, surrogate.validation_nodes))
    constraints = Constraints(network.get_node_index(target), mode)
    state = AttackState(
        network,
        constraints,
        surrogate=surrogate,
        victim=victim,
        budget=budget,
        seed=seed,
        start=_validate_start(start, network, constraints, budget),
    )
    return run_targeted_attack(state, spec, options)


def run_targeted_attack(
    state: AttackState, spec: TargetedAttackSpec, options: Mapping[str, Any]
) -> Trace:
    """Continue `state` with `spec` until its budget is spent, and return the whole attack."""
    given_count = len(state.perturbations)
    cause = run_attack(state, _generate_perturbations(state, spec, options), state.budget)
    return Trace(
        state.clean,
        tuple(state.perturbations),
        method=spec.name,
        target=state.target,
        mode=state.constraints.mode,
        budget=state.budget,
        seed=state.seed,
        options=options,
        model=state.recorded_model,
        given=given_count,
        stop_reason=spec.stop_reason if cause is StopCause.EXHAUSTED else None,
    )


def _generate_perturbations(
    state: AttackState, spec: TargetedAttackSpec, options: Mapping[str, Any]
) -> Iterator[Perturbation]:
    """Yield the perturbations of `spec`, with its name as their author."""
    if spec.user_callable:
        perturbations = generate_user_flips(spec.user_callable, state)
    else:
        module = import_module(f"{targeted.__name__}.{spec.name}")
        perturbations = module.generate_flips(state, **options)
    for perturbation in perturbations:
        yield perturbation.with_author(spec.name)


def _validate_start(
    start: object, network: Network, constraints: Constraints, budget: int
) -> list[Perturbation]:
    """Return `start` as a list, or raise `InputError` unless an attack may begin with it."""
    perturbations = to_list("start", start, "Flip")
    if len(perturbations) > budget:
        raise InputError(f"start has {len(perturbations):,} flips, and the budget is {budget:,}.")
    network.apply_flips(perturbations)  # raises if one does not apply to `network`
    try:
        constraints.check_all(network, perturbations)
    except InputError as error:
        raise InputError(f"start must satisfy the mode and flip no pair twice. {error}") from None
    return perturbations
