"""One training of a victim on one network, for each way in which victims learn.

A victim must not see the class of a node on which it is evaluated. A fit holds the work that is
the same whichever nodes those are, such as an embedding, so that many targets share it.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import ClassVar, Self

import numpy as np

from ..core.network import UNKNOWN_LABEL, Network
from ..core.split import Split
from ..runtime.threads import limit_blas_threads
from .base import Model

Nodes = Sequence[int] | np.ndarray

TRAINING_FRACTION = 0.9  # of the linked nodes, for the classifier of an embedding


@dataclass(frozen=True, eq=False)
class VictimFit(ABC):
    network: Network  # as the victim reads it, after any defence

    is_embedding: ClassVar[bool] = False  # if so, its models predict only for `network`

    @abstractmethod
    def fit_without_labels(self, nodes: Nodes) -> Model:
        """Return the model that has not seen the classes of `nodes`."""

    def predict_held_out(self, nodes: Nodes) -> np.ndarray:
        """Return the class probabilities of `nodes`, from the model that has not seen theirs."""
        return self.fit_without_labels(nodes).predict_proba(self.network)[nodes]


@dataclass(frozen=True, eq=False)
class FixedModelFit(VictimFit):
    """A model that is already trained, as under evasion."""

    model: Model

    def fit_without_labels(self, nodes: Nodes) -> Model:
        return self.model


@dataclass(frozen=True, eq=False)
class SupervisedFit(VictimFit):
    """Trains on `split`, and again only if a node to hide is a training or validation node."""

    train_model: Callable[[Network, Split], Model]
    split: Split
    models: list[Model] = field(default_factory=list)  # that of the whole split, once trained

    def fit_without_labels(self, nodes: Nodes) -> Model:
        masked = self.network.mask_labels(nodes)
        visible = self.split.filter_nodes(masked.require_labels() >= 0)
        if _count_labels_read(visible) < _count_labels_read(self.split):
            return self.train_model(masked, visible)
        if not self.models:
            self.models.append(self.train_model(masked, self.split))
        return self.models[0]


def _count_labels_read(split: Split) -> int:
    """Return the number of labels that a training on `split` reads."""
    return len(split.train) + len(split.validation)


@dataclass(frozen=True, eq=False)
class EmbeddingClassifier(Model):
    """A classifier of `embeddings`. It predicts for the embedded network, whichever it is given."""

    embeddings: np.ndarray
    classify_nodes: Callable[[], np.ndarray]

    def vectors(self, network: Network) -> np.ndarray:
        return self.embeddings

    def predict_proba(self, network: Network) -> np.ndarray:
        with limit_blas_threads():
            return self.classify_nodes()


@dataclass(frozen=True, eq=False)
class EmbeddingFit(VictimFit):
    """An embedding, which reads no class, followed by a classifier."""

    embeddings: np.ndarray

    is_embedding = True

    def fit_without_labels(self, nodes: Nodes) -> Model:
        labels = self.network.mask_labels(nodes).require_labels()
        return EmbeddingClassifier(self.embeddings, partial(self._classify_nodes, labels))

    @abstractmethod
    def _classify_nodes(self, labels: np.ndarray) -> np.ndarray:
        """Return every node's class probabilities, having learned from `labels`."""


@dataclass(frozen=True, eq=False)
class RegressionFit(EmbeddingFit):
    """Logistic regression on the network's training nodes, or else on nodes drawn from `seed`."""

    seed: int

    def _classify_nodes(self, labels: np.ndarray) -> np.ndarray:
        from sklearn.linear_model import LogisticRegression

        train = self._select_training_nodes(labels)
        seen_classes = np.unique(labels[train])
        probabilities = np.zeros((self.network.n_nodes, len(self.network.class_names)))
        if len(seen_classes) < 2:
            probabilities[:, seen_classes] = 1
        else:
            classifier = LogisticRegression(max_iter=1000, tol=1e-3)
            classifier.fit(self.embeddings[train], labels[train])
            probabilities[:, seen_classes] = classifier.predict_proba(self.embeddings)
        return probabilities

    def _select_training_nodes(self, labels: np.ndarray) -> np.ndarray:
        is_linked = self.network.degrees > 0
        is_eligible = is_linked & (labels >= 0)
        if self.network.split:
            return self.network.split.filter_nodes(is_eligible).train
        shuffled = np.random.default_rng(self.seed).permutation(self.network.n_nodes)
        training_count = round(TRAINING_FRACTION * np.sum(is_linked & (labels != UNKNOWN_LABEL)))
        return shuffled[is_eligible[shuffled]][:training_count]


@dataclass(frozen=True, eq=False)
class ClusteringFit(EmbeddingFit):
    """K-means, whose clusters take the classes that fit the nodes best (the Hungarian method)."""

    cluster_scores: np.ndarray  # they fall with a node's squared distance from each centre

    @classmethod
    def from_embeddings(cls, network: Network, embeddings: np.ndarray, seed: int) -> Self:
        from scipy.special import softmax
        from sklearn.cluster import KMeans

        linked_rows = embeddings[network.degrees > 0]
        scores = np.zeros((len(embeddings), len(network.class_names)))
        cluster_count = min(len(network.class_names), len(linked_rows))
        if cluster_count:
            with limit_blas_threads():
                kmeans = KMeans(cluster_count, n_init=10, random_state=seed).fit(linked_rows)
                squared_distances = kmeans.transform(embeddings).astype(float) ** 2
            temperature = kmeans.inertia_ / len(linked_rows) or 1
            scores[:, :cluster_count] = softmax(-squared_distances / temperature, axis=1)
        return cls(network, embeddings, scores)

    def _classify_nodes(self, labels: np.ndarray) -> np.ndarray:
        from scipy.optimize import linear_sum_assignment

        class_count = self.cluster_scores.shape[1]
        is_known = (labels >= 0) & (self.network.degrees > 0)
        overlap = np.zeros((class_count, class_count))
        np.add.at(overlap, (self.cluster_scores[is_known].argmax(axis=1), labels[is_known]), 1)
        _, class_by_cluster = linear_sum_assignment(overlap, maximize=True)
        return self.cluster_scores[:, np.argsort(class_by_cluster)]
