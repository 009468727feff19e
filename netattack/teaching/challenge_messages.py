"""The messages of a challenge. None of them reveals a solution.

`shortest` is the result of the search for a shortest attack, or None if the rules allow no proof.
`fga_flip_count` is the number of flips that FGA needs, or 0 if it fails.
"""

import numpy as np

from ..attacks.targeted.shortest import ShortestAttack
from ..core.formatting import format_percent, pluralize
from ..projections.layout import MAX_FULL_LAYOUT_NODES
from ..scenes.manual_attack import describe_fga_result, describe_winner
from .challenge import Challenge


def describe_challenge_rules(challenge: Challenge, is_victim_replaced: bool) -> str:
    """Return a summary of `challenge` for the teacher who sets it.

    `is_victim_replaced` is whether the GCN replaces an embedding that the teacher selected.
    """
    reason = (
        ", since an embedding would need retraining at every move" if is_victim_replaced else ""
    )
    baselines = (
        "a proved par and FGA."
        if challenge.has_par
        else "FGA alone: a proved par needs direct mode and the GCN with no defence."
    )
    description = (
        f"The victim is the {challenge.victim_name} with its weights fixed{reason}. "
        f"Students play in {challenge.mode} mode against {baselines}"
    )
    if challenge.network.n_nodes > MAX_FULL_LAYOUT_NODES:
        description += " They see only the target's surroundings, and must type other nodes' names."
    return description


def describe_challenge_task(challenge: Challenge) -> str:
    """Return the instructions for the student."""
    network, name = challenge.network, challenge.target_name
    if not challenge.constraints.allows_indirect:
        rule = "Only the star's own links may be flipped."
    elif not challenge.constraints.allows_direct:
        rule = "The star's own links may not be flipped."
    else:
        rule = "Any link may be flipped."
    return (
        f"{network.description} A classifier, the {challenge.victim_name}, guesses each node's "
        f"class (its colour). It puts the star, {name}, in the class "
        f"{network.class_names[challenge.get_label()]}. Make it guess wrong by adding or removing "
        f"(“flipping”) as few links as you can. {rule}"
    )


def describe_baselines(shortest: ShortestAttack | None, fga_flip_count: int) -> str:
    """Return the numbers of flips that a student competes with: the par and FGA's."""
    fga_result = f"The automatic attack {describe_fga_result(fga_flip_count)}."
    if shortest is None:
        return f"{fga_result} No minimum (par) is proved for these rules."
    lower_bound = shortest.lower_bound
    if shortest.proved:
        par = f"Par, the proved minimum, is {pluralize(lower_bound, 'flip')}."
    elif shortest.trace is None:
        par = f"No attack is known, and it takes {pluralize(lower_bound, 'flip')} or more."
    else:
        par = f"Par is not proved: it lies from {lower_bound} to {len(shortest.trace.flips)}."
    return f"{par} {fga_result}"


def is_solved(flip_count: int, shortest: ShortestAttack | None, fga_flip_count: int) -> bool:
    """Return whether a successful attack is as short as the shortest known one, or else FGA's."""
    baseline_count = len(shortest.trace.flips) if shortest and shortest.trace else fga_flip_count
    return not baseline_count or flip_count <= baseline_count


def describe_attempt_status(
    challenge: Challenge,
    probabilities: np.ndarray,
    flip_count: int,
    shortest: ShortestAttack | None,
    fga_flip_count: int,
) -> str:
    """Return the status of an attempt, from the target's `probabilities` after its flips."""
    class_names, label = challenge.network.class_names, challenge.get_label()
    if not challenge.get_criterion().is_fooled_by_scores(probabilities):
        subject = f"After {pluralize(flip_count, 'flip')}, it is" if flip_count else "It is"
        confidence = format_percent(probabilities[label])
        return f"Not fooled yet. {subject} {confidence} sure of {class_names[label]}."
    predicted_class = class_names[probabilities.argmax()]
    result = f"Fooled in {pluralize(flip_count, 'flip')}: it now says {predicted_class}."
    is_tie = flip_count == fga_flip_count
    if shortest and shortest.proved:
        excess_count = flip_count - shortest.lower_bound
        if excess_count:
            return f"{result} That is {excess_count} over par. Can you do it with fewer?"
        return f"{result} That is par{'' if is_tie else ', and you beat FGA'}!"
    if is_tie:
        return f"{result} You and FGA tie."
    return f"{result} {describe_winner(flip_count, fga_flip_count)}"
