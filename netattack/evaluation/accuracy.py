"""The test accuracy of a victim on the clean network."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..core.network import Network
from ..core.split import Split
from ..models.base import Model
from ..models.splits import get_unseen_nodes, split_nodes
from ..models.victim_fits import VictimFit
from ..models.victims import Victim

FOLD_COUNT = 10
SUFFICIENT_TEST_NODE_COUNT = 3000  # no further fold is evaluated once this many are tested


class Accuracy(NamedTuple):
    """A victim's accuracy on the linked test nodes of the clean network, from `Scene.accuracy`.

    Attributes
    ----------
    share
        The fraction of the test nodes that are classified correctly, or NaN if there are none.
    largest_class
        The fraction of the test nodes in the largest class, which is the accuracy of always
        predicting that class. It is NaN if there are no test nodes.
    nodes
        The number of test nodes.
    class_counts
        The number of test nodes in each class. It is empty if that is not known.
    correct_counts
        The number of correctly classified test nodes in each class.

    Examples
    --------
    >>> import netattack as na
    >>> trace = na.attack(na.load("karate"), "1", budget=1)
    >>> accuracy = na.Scene(trace, trace.model).accuracy()
    >>> accuracy.share > accuracy.largest_class, accuracy.is_guessing
    (True, False)
    """

    share: float
    largest_class: float
    nodes: int
    class_counts: Sequence[int] = ()
    correct_counts: Sequence[int] = ()

    def get_recall(self, label: int) -> float:
        """Return the accuracy on the test nodes of one class.

        Parameters
        ----------
        label
            The index of the class in `Network.class_names`.

        Returns
        -------
        float
            The fraction of them that are classified correctly, or NaN if there are none.

        Examples
        --------
        >>> accuracy = Accuracy(0.7, 0.6, 10, class_counts=(6, 4), correct_counts=(6, 1))
        >>> accuracy.get_recall(1), accuracy.balanced
        (0.25, 0.625)
        """
        if label >= len(self.class_counts) or not self.class_counts[label]:
            return np.nan
        return self.correct_counts[label] / self.class_counts[label]

    @property
    def balanced(self) -> float:
        """The mean recall of the classes that have test nodes."""
        recalls = [self.get_recall(label) for label in np.flatnonzero(self.class_counts).tolist()]
        return float(np.mean(recalls)) if recalls else np.nan

    @property
    def is_guessing(self) -> bool:
        """Whether neither `share` nor `balanced` exceeds chance by more than one standard error.

        Only `balanced` shows that a rare class is recognized. Only `share` shows that large classes
        are distinguished when there are many tiny ones.
        """
        if not self.largest_class < 1:  # one class, or no test nodes
            return False
        return not (self._beats_largest_class() or self._beats_balanced_chance())

    def _beats_largest_class(self) -> bool:
        standard_error = (self.largest_class * (1 - self.largest_class) / self.nodes) ** 0.5
        return self.share > self.largest_class + standard_error

    def _beats_balanced_chance(self) -> bool:
        counts = [count for count in self.class_counts if count]
        if not counts:
            return False
        chance = 1 / len(counts)
        variance = sum(chance * (1 - chance) / count for count in counts) / len(counts) ** 2
        return self.balanced > chance + variance**0.5


def get_linked_test_nodes(network: Network, split: Split) -> np.ndarray:
    """Return the test nodes of `split` that have at least one link."""
    return split.filter_nodes(network.degrees > 0).test


def compute_victim_accuracy(
    victim: Victim, network: Network, first_fit: VictimFit | None = None
) -> Accuracy:
    """Return the accuracy by cross-validation, on nodes that depend only on `victim.seed`.

    An already trained model is evaluated directly. `first_fit` is the victim's run 0 on `network`,
    if the caller already has it.
    """
    first_fit = first_fit or victim.bind_to_clean_network(network).fit(network, run=0)
    if model := victim.spec.get_trained_model():
        return compute_model_accuracy(model, network, first_fit.network)
    nodes = get_linked_test_nodes(network, split_nodes(network, victim.seed))
    nodes = np.random.default_rng(victim.seed).permutation(nodes)
    fold_size = network.n_nodes // FOLD_COUNT + 1
    fold_starts = range(0, min(len(nodes), SUFFICIENT_TEST_NODE_COUNT), fold_size)
    folds = [nodes[start : start + fold_size] for start in fold_starts]
    predictions = [
        label for fold in folds for label in first_fit.predict_held_out(fold).argmax(axis=1)
    ]
    return _compute_accuracy(np.array(predictions), network, nodes[: len(predictions)])


def compute_model_accuracy(model: Model, network: Network, defended: Network) -> Accuracy:
    """Return the accuracy on the linked nodes that `model` is known not to have trained on.

    `model` predicts on `defended`, which is `network` after the defence, if there is one.
    """
    nodes = get_unseen_nodes(network, model.seen_nodes)
    nodes = nodes[network.degrees[nodes] > 0]
    return _compute_accuracy(model.predict_proba(defended)[nodes].argmax(axis=1), network, nodes)


def _compute_accuracy(predictions: np.ndarray, network: Network, nodes: np.ndarray) -> Accuracy:
    if not len(nodes):
        return Accuracy(np.nan, np.nan, 0)
    labels = network.require_labels()[nodes]
    class_count = len(network.class_names)
    class_counts = np.bincount(labels, minlength=class_count).tolist()
    correct_counts = np.bincount(labels[predictions == labels], minlength=class_count).tolist()
    return Accuracy(
        share=sum(correct_counts) / len(nodes),
        largest_class=max(class_counts) / len(nodes),
        nodes=len(nodes),
        class_counts=tuple(class_counts),
        correct_counts=tuple(correct_counts),
    )
