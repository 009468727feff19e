"""The inputs that determine an attack on the whole network."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..attack_specs.untargeted import GlobalAttackSpec
from ..core.network import Network
from ..core.split import Split
from ..models.base import Model
from ..models.splits import split_nodes


@dataclass(frozen=True)
class GlobalAttackConfig:
    """The validated arguments of `attack_network`. `budget` is a number of flips."""

    clean: Network
    spec: GlobalAttackSpec
    budget: int
    seed: int
    model: Model | None  # may be None unless `spec.reads_model`
    loss: str | None = None  # default: the first of `spec.losses`

    def get_loss_name(self) -> str:
        return self.loss or self.spec.losses[0]

    @cached_property
    def split(self) -> Split:
        return split_nodes(self.clean, self.seed)

    @cached_property
    def classes(self) -> np.ndarray:
        """Each node's class for the attacker: its label if it trains, else `model`'s prediction."""
        assert self.model
        classes = self.model.predict_proba(self.clean).argmax(axis=1)
        train_nodes = self.split.train
        classes[train_nodes] = self.clean.require_labels()[train_nodes]
        return classes

    @cached_property
    def attacked_nodes(self) -> np.ndarray:
        """The nodes outside the training set, or all nodes if every node is in it."""
        all_nodes = np.arange(self.clean.n_nodes)
        other_nodes = np.setdiff1d(all_nodes, self.split.train)
        return other_nodes if len(other_nodes) else all_nodes
