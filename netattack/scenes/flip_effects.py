"""The predictions and gradients of the attacked model, with fixed weights, at each step."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..attacks.kernels.incremental_logits import compute_logits_after_flips
from ..attacks.state import AttackState
from ..core.frozen import Frozen
from ..core.network import Flip
from ..core.success_criterion import SuccessCriterion
from ..evaluation.accuracy import Accuracy, compute_model_accuracy
from ..models.base import Model
from ..models.defences import DefenceSpec, defend_network
from ..models.defences.low_rank import get_link_weight
from ..models.surrogate import select_surrogate
from ..traces.trace import Trace

TOP_CANDIDATE_COUNT = 6


@dataclass(frozen=True)
class FlipCandidate:
    """A flip, with the increase of the target's loss that it is predicted to cause, and causes."""

    flip: Flip  # its score is the link gradient ĝ
    actual_loss_increase: float  # if only this flip is applied

    @property
    def predicted_loss_increase(self) -> float:
        """The first-order estimate ±2ĝ, since a flip changes both A_uv and A_vu by one."""
        return 2 * self.flip.score * (1 if self.flip.added else -1)


@dataclass(frozen=True)
class FlipEffects(Frozen):
    """The effects of a trace on the attacked model. Step 0 is the clean network."""

    label: int  # the class that the attack hides
    probabilities: np.ndarray  # of the target, indexed by [step, class]
    degrees: Sequence[int]  # of the target, at each step
    # At each step, the next flips that have the largest gradients.
    candidates_by_step: Sequence[Sequence[FlipCandidate]]
    # For each perturbation of the trace; None for one that is not a link flip.
    applied_candidates: Sequence[FlipCandidate | None]
    # Likewise, the weight of the flipped link after the defence. Only valid with a defence.
    defended_weights: Sequence[float | None]
    accuracy: Accuracy  # on the clean network
    dropped_link_count: int  # by the defence, from the clean network

    @property
    def top_candidates(self) -> list[list[FlipCandidate]]:
        """A mutable copy of `candidates_by_step`."""
        return list(map(list, self.candidates_by_step))

    @property
    def fooled_step(self) -> int | None:
        """The first step at which the model misclassifies the target, or None."""
        predictions = self.probabilities.argmax(axis=1, keepdims=True).tolist()
        return SuccessCriterion(self.label).find_fooled_step(predictions)


def compute_target_loss(logits: np.ndarray, label: int) -> np.ndarray:
    """Return the cross-entropy of `logits` for the class `label` (Eq. 5 of the FGA paper).

    This form does not round the small loss of a confident model to zero.
    """
    other_class_logits = np.delete(logits - logits[..., [label]], label, axis=-1)
    return np.logaddexp(0, np.logaddexp.reduce(other_class_logits, axis=-1))


def compute_flip_effects(
    trace: Trace, model: Model, defence: DefenceSpec | None = None
) -> FlipEffects:
    """Return the effects of each step of `trace` on `model`.

    The probabilities are computed after the defence: that of `model`, or else `defence`. The
    gradients are those of the attacker's GCN, with no defence.
    """
    gcn = select_surrogate(model, trace.network, trace.seed)
    state = AttackState(trace.network, trace.constraints, gcn, model)
    defence = model.defence or defence
    model = model.get_undefended_model()
    probabilities, degrees, candidates_by_step = [], [], []
    applied_candidates: list[FlipCandidate | None] = []
    defended_weights: list[float | None] = []
    for next_perturbation in (*trace.flips, None):
        degrees.append(len(state.network.get_neighbors(state.target)))
        gradient = state.compute_gradient()
        flips = gradient.find_best_flips(
            TOP_CANDIDATE_COUNT, state.constraints, state.flipped_pair_codes
        )
        if isinstance(next_perturbation, Flip):
            score = float(
                gradient.compute_pair_gradients(
                    np.array([next_perturbation.u]), np.array([next_perturbation.v])
                )[0]
            )
            flips.append(replace(next_perturbation, score=score))
        flipped_logits = compute_logits_after_flips(state, [flip.pair for flip in flips])
        loss_increases = compute_target_loss(flipped_logits, state.label)
        loss_increases -= compute_target_loss(gradient.logits, state.label)
        candidates_by_step.append(
            list(map(FlipCandidate, flips, loss_increases.tolist(), strict=True))
        )
        if defence or model is not gcn:
            defended = defend_network(state.network, defence)
            probabilities.append(model.predict_proba(defended)[state.target])
            for latest in state.perturbations[-1:]:
                defended_weights.append(
                    get_link_weight(defended, *latest.pair) if isinstance(latest, Flip) else None
                )
        else:
            probabilities.append(np.exp(gradient.logits - np.logaddexp.reduce(gradient.logits)))
        if next_perturbation:
            applied_candidates.append(
                candidates_by_step[-1].pop() if isinstance(next_perturbation, Flip) else None
            )
            state.apply(next_perturbation)
    defended = defend_network(trace.network, defence)
    accuracy = compute_model_accuracy(model, trace.network, defended)
    dropped_link_count = len(trace.network.find_links_not_in(defended))
    return FlipEffects(
        state.label,
        np.array(probabilities),
        degrees,
        candidates_by_step,
        applied_candidates,
        defended_weights,
        accuracy,
        dropped_link_count,
    )
