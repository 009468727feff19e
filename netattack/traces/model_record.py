"""What a saved attack stores instead of weights: enough to retrain its model and verify it."""

from typing import NamedTuple

import numpy as np

from ..core.network import Network
from ..models.adapters import predict_log_proba
from ..models.base import Model

LOGIT_TOLERANCE = 0.01  # training rounds differently on another kind of processor


class ModelRecord(NamedTuple):
    seed: int | None  # None if `train` cannot reproduce the model
    logits: tuple[float, ...]  # the target's, before any flip; empty if they are unknown
    name: str = "gcn"
    defence: str | None = None  # the name of a defence that is part of the model

    @property
    def is_plain_gcn(self) -> bool:
        """Whether the model is the built-in GCN with no defence."""
        return self.name == "gcn" and self.defence is None

    def matches(self, other: ModelRecord) -> bool:
        """Return whether the logits of `other` equal these, within `LOGIT_TOLERANCE`."""
        return len(self.logits) == len(other.logits) and np.allclose(
            self.logits, other.logits, rtol=LOGIT_TOLERANCE, atol=LOGIT_TOLERANCE
        )


def build_model_record(model: Model, network: Network, target: int) -> ModelRecord:
    """Return the record of `model`, with its log-probabilities for `target` in `network`."""
    logits = tuple(predict_log_proba(model, network)[target].tolist())
    recipe = model.get_recipe()
    if recipe is None:
        return ModelRecord(None, logits, model.title)
    return ModelRecord(recipe.seed, logits, recipe.name, recipe.defence)
