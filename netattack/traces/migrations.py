"""All that is specific to saved attacks of version 1.

Such a file records no logits of its model. Its trace keeps a `ModelRecord` without any, also when
it is saved again in the current version.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ..core.flip import Flip
from ..core.perturbation import MANUAL_AUTHOR, Perturbation
from .model_record import LOGIT_TOLERANCE, ModelRecord

METHODS_WITHOUT_MODEL = ("dice", "random", "hide")


def upgrade_document(document: dict[str, Any]) -> None:
    """Change the parsed JSON `document`, in place, to the current version's keys and values."""
    if document["version"] != 1:
        return
    view = document["view"]
    # The first `inherited` of the `given` flips were taken over from the method.
    manual_indices = range(view.pop("inherited", 0), document["given"])
    for index, entry in enumerate(document["flips"]):
        entry["by"] = MANUAL_AUTHOR if index in manual_indices else document["method"]
    if view.get("defence") == "svd":
        view["defence"] = "low-rank-pruning"
    has_model = document["method"] not in METHODS_WITHOUT_MODEL
    document["model"] = {"seed": document["seed"], "logits": []} if has_model else None


def may_be_version_1(record: ModelRecord | None) -> bool:
    """Return whether a trace with the model `record` can come from a version 1 file."""
    return record is None or not record.logits


def get_effective_budget(budget: int, given_count: int, record: ModelRecord | None) -> int:
    """Return the most flips that a trace may have. Version 1 let `start` exceed `budget`."""
    return max(budget, given_count) if may_be_version_1(record) else budget


def matches_first_score(
    method: str, chosen: Sequence[Perturbation], compute_gradient: Callable[[Flip], float]
) -> bool:
    """Return whether a GCN is the one that a version 1 file attacked.

    The only evidence is FGA's first score. `chosen` are the flips after the given ones, and
    `compute_gradient` returns that GCN's link gradient on the network before them.
    """
    if method != "fga" or not chosen or not isinstance(chosen[0], Flip):
        return False
    return bool(
        np.isclose(compute_gradient(chosen[0]), chosen[0].score, rtol=LOGIT_TOLERANCE, atol=0)
    )
