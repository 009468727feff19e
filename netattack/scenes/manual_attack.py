"""The comparison of a user's manual attack with FGA, and the messages that report it.

`fga_flip_count` is always a result of `count_fga_flips`, so 0 means that FGA fails.
"""

from collections.abc import Sequence

from ..attacks.state import AttackState
from ..attacks.targeted import fga
from ..core.constraints import Constraints
from ..core.driver import StopCause, run_attack
from ..core.errors import InputError
from ..core.formatting import pluralize
from ..core.network import Flip, Network
from ..core.perturbation import MANUAL_AUTHOR
from ..core.success_criterion import SuccessCriterion
from ..models.base import Model
from ..models.defences import DefenceSpec, defend_network
from ..models.surrogate import select_surrogate
from ..traces.trace import Trace
from .messages import format_gradient

MAX_MANUAL_FLIPS = 100


def count_fga_flips(
    network: Network,
    constraints: Constraints,
    model: Model,
    defence: DefenceSpec | None,
    seed: int = 0,
) -> int:
    """Return the number of flips with which FGA fools `model`, or 0 if it fails.

    FGA makes at most `MAX_MANUAL_FLIPS`. Against any model but a GCN, it reads the gradients of
    the GCN that `seed` trains. `defence` is applied before each prediction, and the clean network
    is assumed to be classified correctly.
    """
    gcn = select_surrogate(model, network, seed)

    def is_fooled(state: AttackState) -> bool:
        if model is gcn and not defence:
            scores = state.compute_gradient().logits
        else:
            scores = model.predict_proba(defend_network(state.network, defence))[state.target]
        return SuccessCriterion(state.label).is_fooled_by_scores(scores)

    state = AttackState(network, constraints, gcn, model)
    cause = run_attack(state, fga.generate_flips(state), MAX_MANUAL_FLIPS, should_stop=is_fooled)
    return len(state.perturbations) if cause is StopCause.PREDICATE else 0


def describe_fga_result(fga_flip_count: int) -> str:
    if not fga_flip_count:
        return f"FGA fails even with {MAX_MANUAL_FLIPS} flips"
    return f"FGA needs {pluralize(fga_flip_count, 'flip')}"


def describe_winner(flip_count: int, fga_flip_count: int) -> str:
    """Return a sentence on who needed fewer flips. `fga_flip_count` is 0 if FGA fails."""
    if flip_count == fga_flip_count:
        return "A tie."
    return "You win!" if flip_count < (fga_flip_count or MAX_MANUAL_FLIPS + 1) else "FGA wins."


def describe_manual_result(
    trace: Trace, fooled_step: int | None, fga_flip_count: int, victim_name: str = "GCN"
) -> str:
    """Return the status of a manual attack. `fooled_step` is None until it succeeds."""
    try:  # a URL or a file may hold any flips
        trace.constraints.check_all(trace.network, trace.flips)
    except InputError as error:
        return f"This game does not count. {error}"
    if fooled_step == 0:
        return f"The {victim_name} is already wrong about this node."
    fga_result = describe_fga_result(fga_flip_count)
    if fooled_step is None:
        return (
            f"Click nodes to flip links, until the {victim_name} is wrong. "
            f"In {trace.mode} mode, {fga_result}."
        )
    if trace.flips[fooled_step - 1].by != MANUAL_AUTHOR:
        return (
            f"The {victim_name} was fooled at step {fooled_step}, before you took over. "
            "Take over sooner."
        )
    manual_count = sum(flip.by == MANUAL_AUTHOR for flip in trace.flips[:fooled_step])
    manual_note = f", {manual_count} of them yours" if manual_count < fooled_step else ""
    return (
        f"You fooled the {victim_name} in {pluralize(fooled_step, 'flip')}{manual_note}; "
        f"{fga_result}. {describe_winner(fooled_step, fga_flip_count)}"
    )


def format_hint(network: Network, target: int, top_flips: Sequence[Flip]) -> str:
    """Return a sentence that suggests the first of `top_flips`."""
    if not top_flips:
        return "Hint: no flip has a gradient against the target."
    flip = top_flips[0]
    imperative, _, subject = flip.describe(network.names, target)
    return f"Hint: {imperative} {subject} (gradient {format_gradient(flip.score)})."
