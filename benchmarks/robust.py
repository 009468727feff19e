"""DeepRobust and GreatX, set up on one of our networks. docs/performance.md installs them."""

import sys
import warnings
from collections.abc import Callable
from functools import partial
from types import ModuleType
from typing import Any

import numpy as np
import scipy.sparse as sp
import torch

import netattack as na

warnings.filterwarnings("ignore")

# Both import these two, but use neither in what is timed here.
for module_name in "torch_scatter", "torch_sparse":
    sys.modules[module_name] = None  # type: ignore[assignment]
import torch_geometric  # noqa: E402, F401

for module_name in "torch_scatter", "torch_sparse":
    sys.modules[module_name] = stub_module = ModuleType(module_name)
    stub_module.__getattr__ = lambda name: getattr(object, name) if name[0] == "_" else None
sys.modules["torch_sparse"].SparseTensor = type("SparseTensor", (), {})

from deeprobust.graph.defense import GCN, GCNSVD  # noqa: E402
from deeprobust.graph.global_attack import DICE, Metattack, Random  # noqa: E402
from deeprobust.graph.targeted_attack import FGA, Nettack  # noqa: E402
from greatx.attack.targeted import FGAttack  # noqa: E402
from greatx.nn import models  # noqa: E402


class DeepRobust:
    def __init__(self, network: na.Network, model: na.GCN) -> None:
        features = network.features
        self.features = sp.csr_matrix(sp.eye(network.n_nodes) if features is None else features)
        self.adjacency = sp.csr_matrix(network.to_scipy())
        self.labels = np.array(network.labels)
        self.split = model.train_nodes, model.validation_nodes

    def train_gcn(self, **options: Any) -> GCN:
        """Train for 200 epochs with validation and no dropout, as `na.train_gcn` does."""
        size = self.features.shape[1], 16, self.labels.max() + 1
        gcn = GCN(*size, dropout=0, with_bias=False, device="cpu", **options)
        gcn.fit(self.features, self.adjacency, self.labels, *self.split, train_iters=200)
        return gcn

    def run_fga(self, gcn: GCN, target: int, budget: int) -> None:
        attack = FGA(gcn, nnodes=len(self.labels), device="cpu")
        attack.attack(self.features, self.adjacency, self.labels, self.split[0], target, budget)

    def run_nettack(self, gcn: GCN, target: int, budget: int, direct: bool = True) -> None:
        attack = Nettack(gcn, nnodes=len(self.labels), attack_features=False, device="cpu")
        network = self.features, self.adjacency, self.labels
        attack.attack(
            *network, target, budget, direct, n_influencers=0 if direct else 5, verbose=False
        )

    def run_metattack(self, gcn: GCN, budget: int) -> None:
        """Attack with self-training and no degree test, as the published networks were made."""
        n_nodes, train = len(self.labels), np.array(self.split[0])
        attack = Metattack(gcn, n_nodes, self.features.shape, device="cpu", lambda_=0)
        # With dense features it multiplies in another order, and is many times slower.
        network = self.features, self.adjacency.toarray(), self.labels
        unlabeled_nodes = np.setdiff1d(np.arange(n_nodes), train)
        attack.attack(*network, train, unlabeled_nodes, budget, ll_constraint=False)

    def run_dice(self, budget: int) -> None:
        DICE().attack(self.adjacency, self.labels, budget)

    def run_random(self, budget: int) -> None:
        Random().attack(self.adjacency, budget, type="flip")

    def compute_low_rank(self) -> None:
        GCNSVD.truncatedSVD(None, self.adjacency, k=15)


class GreatX:
    """GreatX's FGA, on GreatX's GCN with the weights of `model`."""

    def __init__(self, network: na.Network, model: na.GCN) -> None:
        gcn = models.GCN(len(model.w0), len(network.class_names), dropout=0, bias=False)
        for weights, our_weights in zip(gcn.parameters(), (model.w0, model.w1), strict=True):
            weights.data = torch.tensor(our_weights.T, dtype=torch.float32)
        data = network.to_pyg()
        data.x = torch.eye(network.n_nodes) if data.x is None else data.x
        self.attacker = FGAttack(data)
        self.attacker.setup_surrogate(gcn)
        self.attacker.set_max_perturbations(verbose=False)  # by default, the target's degree

    def prepare_fga(self, target: int, budget: int) -> Callable[[], object]:
        """Return the attack, to be called once. Building the dense matrix is not timed."""
        return partial(self.attacker.reset().attack, target, num_budgets=budget, disable=True)
