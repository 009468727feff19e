"""The prediction question of each lesson, and the function that computes its answer.

A curve holds a model's probability for the target's true class at each step.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ..core.formatting import format_percent, pluralize
from ..core.network import Network
from ..core.success_criterion import CONFIRMED, FIXED, SuccessCriterion
from ..projections.layout import Layout2D
from ..scenes.messages import format_link_name
from ..traces.trace import Trace
from .lessons import LESSON_BUDGET, DefendedAttackResult, GlobalAttackResult, GradientStep

NEVER = np.inf
MAJORITY_RULE_NOTICE = "To count, the first retraining and most of all five must be wrong."


class Question(NamedTuple):
    text: str  # a format string, filled in from the selected example
    choices: tuple[str, ...]  # exactly one is true of any example


class QuizAnswer(NamedTuple):
    choice_index: int  # of the true choice in `Question.choices`
    explanation: str


def find_fooled_step_in_curves(*curves: np.ndarray) -> float:
    """Return the step at which the victim is fooled, or `NEVER`, on a network with two classes.

    Each of `curves` is one retraining's probability of the true class, at each step.
    """
    criterion = SuccessCriterion(label=0, rule=CONFIRMED if len(curves) > 1 else FIXED)
    predictions_by_step = np.where(np.transpose(curves) < 0.5, 1, criterion.label)
    step = criterion.find_fooled_step(predictions_by_step.tolist())
    return NEVER if step is None else step


def _describe_flips_needed(*curves: np.ndarray) -> str:
    step = find_fooled_step_in_curves(*curves)
    if step == NEVER:
        return f"fails in {pluralize(len(curves[0]) - 1, 'flip')}"
    if not step and len(curves) > 1:
        return "needs none, as retraining alone makes it wrong at times"
    return f"needs {pluralize(int(step), 'flip')}"


def _select_comparison_choice(
    first_curves: Sequence[np.ndarray], second_curves: Sequence[np.ndarray]
) -> int:
    """Return 0 if the first victim is fooled sooner, 1 if the second is, and 2 for a tie."""
    first_step = find_fooled_step_in_curves(*first_curves)
    second_step = find_fooled_step_in_curves(*second_curves)
    if first_step == second_step:
        return 2
    return 0 if first_step < second_step else 1


GROUPS_QUESTION = Question(
    "After {steps:,} random steps, will the map keep the two groups apart?",
    ("The groups lie apart", "The groups are mixed"),
)


def answer_groups_question(network: Network, layout: Layout2D, step_count: int) -> QuizAnswer:
    """The groups count as apart if 90% of the nodes have the class of their nearest node."""
    labels = network.require_labels()[layout.nodes]
    distances = np.linalg.norm(layout.points[:, None] - layout.points, axis=2)
    np.fill_diagonal(distances, np.inf)
    match_count = int(np.sum(labels[distances.argmin(axis=1)] == labels))
    class_sizes = np.bincount(labels)
    expected_count = class_sizes @ (class_sizes - 1) / (len(labels) - 1)
    return QuizAnswer(
        int(match_count < 0.9 * len(labels)),
        f"After {step_count:,} steps, {match_count} of the {len(labels)} dolphins lie nearest to "
        f"one of their own group. By chance, about {expected_count:.0f} would.",
    )


NEXT_FLIP_QUESTION = Question(
    "What will FGA's flip number {number} do?",
    ("It adds a link between the sides", "It adds a link within a side", "It removes a link"),
)


def answer_next_flip_question(
    gradient_step: GradientStep, target: int, curve: np.ndarray, step: int
) -> QuizAnswer:
    network, flip = gradient_step.network, gradient_step.top_flips[0]
    labels = network.require_labels()
    is_within_class = labels[flip.u] == labels[flip.v]
    location = "within a side" if is_within_class else "between the sides"
    return QuizAnswer(
        int(is_within_class) if flip.added else 2,
        f"Flip {step + 1} {'adds' if flip.added else 'removes'} the link "
        f"{format_link_name(network, flip, target)}, {location}."
        f" The GCN's confidence that member {network.names[target]} is on the side of "
        f"{network.class_names[labels[target]]} goes from {format_percent(curve[step])} to "
        f"{format_percent(curve[step + 1])}.",
    )


MODES_QUESTION = Question(
    "Which attack will fool the GCN about {name} with fewer flips?",
    ("Direct needs fewer flips", "Indirect needs fewer flips", "Neither does better"),
)


def answer_modes_question(name: str, curves: Mapping[str, np.ndarray]) -> QuizAnswer:
    """`curves` holds the curve of the target `name` for each attack mode."""
    direct, indirect, unlimited = (curves[mode] for mode in ("direct", "indirect", "unlimited"))
    return QuizAnswer(
        _select_comparison_choice([direct], [indirect]),
        f"To hide {name}, a direct attack {_describe_flips_needed(direct)}, "
        f"an indirect one {_describe_flips_needed(indirect)}, "
        f"and an unlimited one {_describe_flips_needed(unlimited)}.",
    )


TRANSFER_QUESTION = Question(
    "FGA aims at the GCN. Which will be wrong about {name} first?",
    ("The GCN is fooled first", "DeepWalk is fooled first", "Neither is fooled before the other"),
)


def answer_transfer_question(
    name: str, gcn: np.ndarray, attacked: Sequence[np.ndarray], clean: Sequence[np.ndarray]
) -> QuizAnswer:
    """`gcn` is the GCN's curve. `attacked` and `clean` have one for each DeepWalk retraining."""
    return QuizAnswer(
        _select_comparison_choice([gcn], attacked),
        f"To hide {name}, FGA {_describe_flips_needed(gcn)} against the GCN. Against DeepWalk it "
        f"{_describe_flips_needed(*attacked)}. {MAJORITY_RULE_NOTICE} With no attack, DeepWalk's "
        "confidence stays between "
        f"{format_percent(np.min(clean))} and {format_percent(np.max(clean))}.",
    )


RANK_QUESTION = Question(
    "Where will the predictor rank the secret among all unlinked pairs{when}?",
    ("It is in the top 10", "It is between 11 and 100", "It is further down than 100"),
)


def answer_rank_question(trace: Trace, secret_rank: float, step: int) -> QuizAnswer:
    """`trace` hides one secret link, which a predictor ranks at `secret_rank` at `step`."""
    network = trace.network_at(step)
    rank = round(secret_rank)
    u, v = trace.secret[0]
    common_neighbors = np.intersect1d(network.get_neighbors(u), network.get_neighbors(v))
    unlinked_count = network.n_nodes * (network.n_nodes - 1) // 2 - network.n_links
    if network.has_link(u, v):
        unlinked_count += 1  # the predictor never sees the secret link
    return QuizAnswer(
        int(np.searchsorted([10, 100], rank)),
        f"With {pluralize(step, 'link')} deleted, the two have "
        f"{pluralize(len(common_neighbors), 'common friend')}. Of {unlinked_count:,} unlinked "
        f"pairs, the secret is guess number {rank:,} at best.",
    )


SETTINGS_QUESTION = Question(
    "Both GCNs meet the same flips. Which will be wrong about {name} first?",
    ("Evasion needs fewer flips", "Poisoning needs fewer flips", "Neither does better"),
)


def answer_settings_question(
    name: str, fixed: np.ndarray, retrained: Sequence[np.ndarray]
) -> QuizAnswer:
    """`fixed` is the curve under evasion. `retrained` has one for each retraining."""
    return QuizAnswer(
        _select_comparison_choice([fixed], retrained),
        f"To hide {name}, FGA {_describe_flips_needed(fixed)} against the fixed GCN (evasion). "
        f"Against the retrained one (poisoning) it {_describe_flips_needed(*retrained)}. "
        f"{MAJORITY_RULE_NOTICE}",
    )


DEFENCE_QUESTION = Question(
    f"Each attacker gets {LESSON_BUDGET} flips to hide {{name}}. Whom will the defence stop?",
    ("It stops both", "It stops only FGA", "It stops only Query", "It stops neither"),
)


def answer_defence_question(
    name: str, undefended: np.ndarray, fga: DefendedAttackResult, query: DefendedAttackResult
) -> QuizAnswer:
    """`undefended` is the curve under FGA with no defence."""
    is_fga_successful = find_fooled_step_in_curves(fga.confidence) != NEVER
    is_query_successful = find_fooled_step_in_curves(query.confidence) != NEVER
    return QuizAnswer(
        2 * int(is_fga_successful) + int(is_query_successful),
        f"To hide {name} with no defence, FGA {_describe_flips_needed(undefended)}. "
        f"Against the defence, FGA {_describe_flips_needed(fga.confidence)}, "
        f"and Query {_describe_flips_needed(query.confidence)}.",
    )


ACCURACY_QUESTION = Question(
    "{attacker} flips a tenth of the links. How many test dolphins will the GCN then get right?",
    ("Over 90% are right", "From 75% to 90% are right", "Under 75% are right"),
)


def answer_accuracy_question(attacker: str, result: GlobalAttackResult) -> QuizAnswer:
    before, *_, after = result.curve.mean
    statistics = result.statistics
    flip_count = statistics.flip_count
    return QuizAnswer(
        int(after <= 0.9) + int(after < 0.75),
        f"After {attacker}'s {pluralize(flip_count, 'flip')}, the GCN gets {after:.0%} of the test "
        f"dolphins right, against {before:.0%} before. Of the flips, "
        f"{statistics.addition_count / flip_count:.0%} add a link, "
        f"{statistics.between_class_count / flip_count:.0%} are between the groups and "
        f"{statistics.training_flip_count / flip_count:.0%} touch a training dolphin.",
    )
