"""A victim's test accuracy as a function of the number of flips on the whole network."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ..core.errors import InputError
from ..core.network import Network
from ..models.splits import split_nodes
from ..models.victim_specs import EVASION, GCN_SPEC
from ..models.victims import Victim
from ..traces.trace import Trace
from .accuracy import get_linked_test_nodes

CURVE_POINT_COUNT = 10  # in addition to the point with no flips
DEFAULT_RETRAINING_COUNT = 3


class EvaluationResult(NamedTuple):
    """The output of one trained victim on one attacked network."""

    predictions: np.ndarray  # a class for each node
    embeddings: np.ndarray


class AccuracyCurve(NamedTuple):
    """Test accuracy after each number of flips: the mean, lowest and highest of the retrainings."""

    flip_counts: np.ndarray
    mean: np.ndarray
    low: np.ndarray
    high: np.ndarray

    @staticmethod
    def from_accuracies(accuracies: Mapping[int, Sequence[float]]) -> AccuracyCurve:
        """Return the curve for a mapping from each flip count to the accuracy of each run."""
        return AccuracyCurve(
            flip_counts=np.array(list(accuracies)),
            mean=np.array([np.mean(runs) for runs in accuracies.values()]),
            low=np.array([min(runs) for runs in accuracies.values()]),
            high=np.array([max(runs) for runs in accuracies.values()]),
        )


def compute_checkpoints(budget: int, points: int = CURVE_POINT_COUNT) -> list[int]:
    """Return 0 and up to `points` further, evenly spaced flip counts that end at `budget`."""
    return np.unique(np.linspace(0, budget, points + 1).round()).astype(int).tolist()


def list_evaluation_runs(victim: Victim, retrainings: int) -> range:
    """Return the run numbers to evaluate. Under evasion there is one, as the weights are fixed."""
    return range(1 if victim.setting == EVASION else retrainings)


def get_evaluation_nodes(clean: Network, seed: int) -> np.ndarray:
    """Return the linked test nodes of the split of `seed`, or raise `InputError` if none exist."""
    nodes = get_linked_test_nodes(clean, split_nodes(clean, seed))
    if not len(nodes):
        raise InputError(f"{clean.title} has no linked test node with a class to measure on.")
    return nodes


def evaluate_victim(
    victim: Victim, clean: Network, attacked: Network, run: int
) -> EvaluationResult:
    """Return the output on `attacked` of one training on the split of `clean`, without test labels.

    Under poisoning the victim also selects its input kind on `attacked`, so that the result can be
    reproduced from the saved attacked network alone.
    """
    split = split_nodes(clean, victim.seed)
    if victim.setting == EVASION:
        victim = victim.bind_to_clean_network(clean)
    fit = victim.fit(attacked.with_split(*split), run)
    model = fit.fit_without_labels(split.test)
    predictions = model.predict_proba(fit.network).argmax(axis=1)
    return EvaluationResult(predictions, model.vectors(fit.network))


def compute_evaluation_accuracy(
    clean: Network, nodes: np.ndarray, result: EvaluationResult
) -> float:
    """Return the fraction of `nodes` whose prediction in `result` is their label in `clean`."""
    return float(np.mean(result.predictions[nodes] == clean.require_labels()[nodes]))


def compute_accuracy_curve(
    trace: Trace,
    victim: Victim | None = None,
    points: int = CURVE_POINT_COUNT,
    retrainings: int = DEFAULT_RETRAINING_COUNT,
) -> AccuracyCurve:
    """Evaluate `victim` at each checkpoint. By default it is the GCN, with the seed of `trace`."""
    clean = trace.network
    victim = victim or Victim(GCN_SPEC, seed=trace.seed)
    nodes = get_evaluation_nodes(clean, victim.seed)

    def measure_accuracies(attacked: Network) -> list[float]:
        results = (
            evaluate_victim(victim, clean, attacked, run)
            for run in list_evaluation_runs(victim, retrainings)
        )
        return [compute_evaluation_accuracy(clean, nodes, result) for result in results]

    steps = compute_checkpoints(len(trace.flips), points)
    accuracies = {step: measure_accuracies(trace.network_at(step)) for step in steps}
    return AccuracyCurve.from_accuracies(accuracies)


def find_newly_misclassified(
    clean: Network, nodes: np.ndarray, before: EvaluationResult, after: EvaluationResult
) -> np.ndarray:
    """Return those of `nodes` that are classified correctly in `before` and not in `after`."""
    labels = clean.require_labels()[nodes]
    return nodes[(before.predictions[nodes] == labels) & (after.predictions[nodes] != labels)]
