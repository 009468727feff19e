"""Model selection on the validation nodes: among kinds of input, and among checkpoints."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np

from ..core.network import Network
from ..core.split import Split
from .base import Model
from .features import InputEncoder, InputKind, fit_encoder, list_input_kinds
from .splits import compute_rank_in_class

# Leads over another candidate, in standard errors of the paired difference.
FEATURES_ALONE_LEAD = 1  # over the identity, in both loss and accuracy
ACCURACY_LEAD = 2  # to overrule the loss


class ValidationResult(NamedTuple):
    """One candidate's results, with an entry for each validation node."""

    losses: np.ndarray
    is_correct: np.ndarray

    @staticmethod
    def from_probabilities(probabilities: np.ndarray, labels: np.ndarray) -> ValidationResult:
        true_class_probabilities = probabilities[np.arange(len(labels)), labels]
        return ValidationResult(
            -np.log(true_class_probabilities.clip(1e-12)), probabilities.argmax(axis=1) == labels
        )


def _is_significant(gains: np.ndarray, standard_errors: float) -> bool:
    """Return whether the paired differences `gains` have a lead of `standard_errors` or more."""
    total = gains.sum()
    return bool(total > 0 and total >= standard_errors * np.sqrt(np.square(gains).sum()))


def _is_more_accurate(
    result: ValidationResult, other: ValidationResult, standard_errors: float
) -> bool:
    return _is_significant(result.is_correct.astype(int) - other.is_correct, standard_errors)


def get_most_accurate[K](results: Mapping[K, ValidationResult]) -> K:
    """Return the key with the highest accuracy. The lower loss breaks a tie."""
    return max(
        results, key=lambda key: (results[key].is_correct.sum(), -results[key].losses.mean())
    )


def select_candidate[K](results: Mapping[K, ValidationResult], preferred: list[K]) -> K:
    """Return the key in `preferred` with the lowest loss, or any clearly more accurate one."""
    lowest_loss = min(preferred, key=lambda key: results[key].losses.mean())
    most_accurate = get_most_accurate(results)
    is_overruled = _is_more_accurate(results[most_accurate], results[lowest_loss], ACCURACY_LEAD)
    return most_accurate if is_overruled else lowest_loss


def select_input_kind(results: Mapping[InputKind, ValidationResult]) -> InputKind:
    """Return the kind of input to use: the features alone only if they clearly beat the identity.

    A few validation nodes can favour noisy features by chance. That costs little accuracy if the
    input also has the identity, and most of it otherwise. A lower loss is not sufficient, since
    features make a model more confident.
    """
    with_identity = [InputKind.IDENTITY, InputKind.BOTH]
    identity = results[InputKind.IDENTITY]
    features_alone = [
        kind
        for kind, result in results.items()
        if kind not in with_identity
        and _is_significant(identity.losses - result.losses, FEATURES_ALONE_LEAD)
        and _is_more_accurate(result, identity, FEATURES_ALONE_LEAD)
    ]
    return select_candidate(results, features_alone or with_identity)


def fit_with_best_input[M: Model](
    fit: Callable[[Split, InputEncoder], M], network: Network, split: Split
) -> M:
    """Call `fit` with each kind of input, and return the model that validation selects.

    Without validation nodes, half of `split.train` is held out for the selection.
    """
    kinds = list_input_kinds(network)
    if len(kinds) == 1:
        return fit(split, fit_encoder(network, kinds[0]))
    labels = network.require_labels()
    selection_split = split
    if not len(split.validation):
        is_held_out = compute_rank_in_class(labels[split.train]) % 2 == 1
        if not is_held_out.any():
            return fit(split, fit_encoder(network, InputKind.BOTH))
        selection_split = Split(split.train[~is_held_out], split.train[is_held_out], split.test)

    nodes = selection_split.validation
    models = {kind: fit(selection_split, fit_encoder(network, kind)) for kind in kinds}
    results = {
        kind: ValidationResult.from_probabilities(
            model.predict_proba(network)[nodes], labels[nodes]
        )
        for kind, model in models.items()
    }
    kind = select_input_kind(results)
    return models[kind] if selection_split is split else fit(split, fit_encoder(network, kind))
