"""Recovery of the model that a trace attacked, from the trace or from its saved record."""

from functools import partial
from typing import NamedTuple

import numpy as np

from ..attacks.state import AttackState
from ..core.network import Flip
from ..models.base import Model
from ..models.defences import DEFENCES
from ..models.gcn import GCN
from ..models.surrogate import get_surrogate
from ..models.training import train
from ..models.victim_specs import SUPERVISED_NAMES
from ..runtime.jobs import cached
from ..traces import migrations
from ..traces.model_record import build_model_record
from ..traces.trace import Trace


class AttackedModel(NamedTuple):
    model: Model
    is_fallback: bool  # whether `model` replaces one that a saved attack cannot rebuild


@cached
def resolve_attacked_model(trace: Trace) -> AttackedModel:
    """Return the model that `trace` holds, or else train it again from `trace.model_record`.

    The result is a fallback if the record names a model that cannot be trained here, or if the
    newly trained model does not match the record.
    """
    assert trace.target is not None
    network, record = trace.network, trace.model_record
    if trace.model:
        return AttackedModel(trace.model, is_fallback=False)
    if not record:
        return AttackedModel(get_surrogate(network, trace.seed), is_fallback=False)
    if (
        record.seed is None
        or record.name not in SUPERVISED_NAMES
        or record.defence not in (None, *DEFENCES)
    ):
        return AttackedModel(get_surrogate(network, trace.seed), is_fallback=True)
    if migrations.may_be_version_1(record):
        gcn = get_surrogate(network, record.seed)
        is_recognized = migrations.matches_first_score(
            trace.method, trace.flips[trace.given :], partial(_compute_link_gradient, trace, gcn)
        )
        return AttackedModel(gcn, is_fallback=not is_recognized)
    model: Model = (
        get_surrogate(network, record.seed)
        if record.is_plain_gcn
        else train(network, record.name, seed=record.seed, defence=record.defence)
    )
    rebuilt_record = build_model_record(model, network, trace.target)
    return AttackedModel(model, is_fallback=not record.matches(rebuilt_record))


def _compute_link_gradient(trace: Trace, model: GCN, flip: Flip) -> float:
    """Return the gradient of `model` for the link of `flip`, after the given flips of `trace`."""
    state = AttackState(trace.network, trace.constraints, model, start=trace.flips[: trace.given])
    gradient = state.compute_gradient()
    return float(gradient.compute_pair_gradients(np.array([flip.u]), np.array([flip.v]))[0])
