"""The fewest direct flips that fool a GCN with fixed weights, and the proof that no fewer do."""

from __future__ import annotations

import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ...core.constraints import DIRECT, Constraints
from ...core.driver import StopCause, run_attack
from ...core.errors import InputError, check_number, format_short_repr
from ...core.flip import extract_flips
from ...core.network import Flip, Network, Node, check_network
from ...core.perturbation import Perturbation
from ...core.success_criterion import SuccessCriterion
from ...models.adapters import resolve_target_class
from ...models.base import Model
from ...models.gcn import GCN, train_gcn
from ...traces.trace import Trace
from ..state import AttackState
from . import fga

if TYPE_CHECKING:
    from ..kernels.margin_bound import SearchCase

METHOD = "shortest"  # `Trace.method` of the result
AUTHOR = "The search"  # `Flip.by` of its flips

VISITS_PER_SLICE = 8_000_000  # visits to nodes and links: about a fifth of a second
VISITS_PER_PREDICTION = 5000  # the fixed cost of one `predict_proba`; each link adds a visit
FGA_BASE_BUDGET = 50  # FGA's budget is this, plus two flips for each of the target's links
# Relative to the magnitude of a margin's terms. A sum of a million has a smaller rounding error.
RELATIVE_TOLERANCE = 1e-9


class ShortestAttack(NamedTuple):
    """The result of `shortest_attack`.

    Attributes
    ----------
    trace
        The shortest attack that was found to fool the model, or None if none was found.
    lower_bound
        No set of fewer flips of the target's links fools the model. It is 0 if the target is
        already misclassified, and the number of nodes if no set fools the model.

    Examples
    --------
    >>> import netattack as na
    >>> result = na.shortest_attack(na.load("karate"), "5")
    >>> result.proved, len(result.trace.flips) == result.lower_bound
    (True, True)
    """

    trace: Trace | None
    lower_bound: int

    @property
    def proved(self) -> bool:
        """Whether `trace` exists and has `lower_bound` flips, so that no attack is shorter."""
        return self.trace is not None and len(self.trace.flips) == self.lower_bound


def get_proof_constraints(target: int) -> Constraints:
    """Return the constraints under which the search for `target` proves its lower bound."""
    return Constraints(target, DIRECT)


def shortest_attack(
    network: Network, target: Node, *, model: Model | None = None, seconds: float = 10
) -> ShortestAttack:
    """Find the fewest flips of the links of `target` that make a GCN misclassify it.

    FGA gives the first attack. Branch and bound then examines all sets of 1, 2, ... flips, which
    proves a lower bound. The proof does not cover other links, other models, a defence or
    retraining.

    Parameters
    ----------
    network
        The clean network, with at least two classes.
    target
        The node's name (str) or index (int). If its class is unknown, the class that `model`
        predicts for it is used.
    model
        A GCN from `train_gcn`, whose weights stay fixed. The default is `train_gcn(network)`.
    seconds
        The approximate timeout of the search, from 0 to 10**9. It excludes training, compilation
        and FGA.

    Returns
    -------
    ShortestAttack
        `trace` is the shortest attack found, or None. `lower_bound` is the number of flips that
        every attack needs, and is valid after a timeout too. `proved` is whether they are equal.

    Raises
    ------
    InputError
        If an argument is invalid, `network` has fewer than two classes, or `model` is not such a
        GCN, does not fit `network` or has weights so large that the bounds could overflow.

    Examples
    --------
    >>> import netattack as na
    >>> result = na.shortest_attack(na.load("karate"), "6", seconds=10)
    >>> len(result.trace.flips), result.lower_bound, result.proved
    (4, 4, True)
    """
    check_network(network)
    network.require_labels()
    target = network.get_node_index(target)
    gcn = None if model is None else _get_certifiable_gcn(model, network)
    check_number("seconds", seconds, 0, 10**9)
    search = Search.start(network, target, gcn or train_gcn(network))
    deadline = time.monotonic() + float(seconds)
    while not search.is_done and time.monotonic() < deadline:
        search = search.advance()
    return search.result


def _get_certifiable_gcn(model: object, network: Network) -> GCN:
    gcn = model.get_certifiable_model() if isinstance(model, Model) else None
    if gcn is None:
        raise InputError(
            f"model must be a GCN from train_gcn, since the proof holds for no other model; "
            f"got {format_short_repr(model)}."
        )
    gcn.validate_network(network)
    return gcn


@dataclass(frozen=True, eq=False)
class Search:
    """An immutable snapshot of the search, which examines the sets of flips in order of size.

    Every set of fewer than `flip_count` flips has been excluded.
    """

    network: Network
    target: int
    model: GCN
    label: int
    best_flips: tuple[Flip, ...] | None = None  # the shortest attack found so far
    flip_count: int = 0  # the size of the sets being examined
    excluded_case_count: int = 0  # finished cases of that size
    checkpoint: tuple[np.ndarray, int] | None = None  # the stack and depth of the unfinished case

    @classmethod
    def start(cls, network: Network, target: int, model: GCN) -> Search:
        """Return a search whose `best_flips` is FGA's attack, if that succeeds.

        This also compiles the kernels, so that compilation does not count towards a timeout.
        """
        search = cls(network, target, model, resolve_target_class(model, network, target))
        if search._is_fooled_by([]):
            return replace(search, best_flips=())
        return replace(search, best_flips=search._run_fga(), flip_count=1).advance(visit_budget=1)

    @property
    def constraints(self) -> Constraints:
        return get_proof_constraints(self.target)

    @property
    def criterion(self) -> SuccessCriterion:
        return SuccessCriterion(self.label)

    @property
    def is_done(self) -> bool:
        """Whether it has proved that `best_flips` is shortest, or that no attack exists."""
        upper_bound = self.network.n_nodes if self.best_flips is None else len(self.best_flips)
        return self.flip_count == upper_bound

    @property
    def result(self) -> ShortestAttack:
        if self.best_flips is None:
            return ShortestAttack(None, self.flip_count)
        flips = tuple(Flip(*flip.pair, flip.added, by=AUTHOR) for flip in self.best_flips)
        trace = Trace(
            self.network,
            flips,
            method=METHOD,
            target=self.target,
            mode=self.constraints.mode,
            budget=len(flips),
            seed=self.model.seed or 0,
            model=self.model,
        )
        return ShortestAttack(trace, self.flip_count)

    def advance(self, visit_budget: int = VISITS_PER_SLICE) -> Search:
        """Return the search after about `visit_budget` more visits. The result is deterministic."""
        # Importing numba is slow.
        from ..kernels.margin_bound import FLIPPED, KEPT, UNDECIDED, explore_branches

        search = self
        network = self.network
        xw0 = self.model.compute_xw0(network)
        is_forbidden = ~self.constraints.get_partner_mask(self.target, network.n_nodes)
        while not search.is_done:
            for case in islice(search._generate_cases(xw0), search.excluded_case_count, None):
                if search.checkpoint:
                    saved_stack, depth = search.checkpoint
                    stack = saved_stack.copy()
                else:
                    stack = np.full((search.flip_count + 1, network.n_nodes), UNDECIDED, np.int8)
                    stack[0, is_forbidden] = KEPT
                    depth = 0
                while depth >= 0:
                    if visit_budget <= 0:
                        return replace(search, checkpoint=(stack, depth))
                    depth, visit_budget, has_candidate = explore_branches(
                        case, stack, depth, visit_budget
                    )
                    if has_candidate:  # `predict_proba` decides, also if the margin is a tie
                        partners = np.flatnonzero(stack[-1] == FLIPPED).tolist()
                        flips = tuple(network.build_flip(self.target, node) for node in partners)
                        if self._is_fooled_by(flips):
                            return replace(search, best_flips=flips, checkpoint=None)
                        visit_budget -= VISITS_PER_PREDICTION + network.n_links
                search = replace(
                    search, excluded_case_count=search.excluded_case_count + 1, checkpoint=None
                )
            search = replace(search, flip_count=search.flip_count + 1, excluded_case_count=0)
        return search

    def _is_fooled_by(self, flips: Iterable[Perturbation]) -> bool:
        probabilities = self.model.predict_proba(self.network.apply_flips(flips))[self.target]
        return self.criterion.is_fooled_by_scores(probabilities)

    def _run_fga(self) -> tuple[Flip, ...] | None:
        """Return FGA's flips up to the first that fools the model, or None if it fails."""

        def is_fooled(state: AttackState) -> bool:
            # The incremental logits are cheap, and `predict_proba` confirms them.
            is_misclassified = self.criterion.is_fooled_by_scores(state.compute_gradient().logits)
            return is_misclassified and self._is_fooled_by(state.perturbations)

        state = AttackState(self.network, self.constraints, self.model)
        budget = FGA_BASE_BUDGET + 2 * int(self.network.degrees[self.target])
        cause = run_attack(state, fga.generate_flips(state), budget, should_stop=is_fooled)
        return extract_flips(state.perturbations) if cause is StopCause.PREDICATE else None

    def _generate_cases(self, xw0: np.ndarray) -> Iterator[SearchCase]:
        """Yield a case for each other class and each number of removals among `flip_count`."""
        from ..kernels.margin_bound import SearchCase

        network = self.network
        w1 = self.model.w1
        is_neighbor = np.zeros(network.n_nodes, np.int8)
        is_neighbor[network.get_neighbors(self.target)] = 1
        degree = int(network.degrees[self.target])
        s = ((network.degrees - is_neighbor)[:, None] + [1.0, 2.0]) ** -0.5
        max_magnitude = (np.abs(xw0) @ np.abs(w1)).max() * (degree + self.flip_count + 1)
        if not max_magnitude < 1e100:
            raise InputError("The weights of model are too large: the bounds could overflow.")
        tolerance = RELATIVE_TOLERANCE * (1 + max_magnitude)
        non_neighbor_count = network.n_nodes - 1 - degree
        min_removal_count = max(0, self.flip_count - non_neighbor_count)
        for removal_count in range(min_removal_count, min(self.flip_count, degree) + 1):
            addition_count = self.flip_count - removal_count
            for other_class in np.delete(np.arange(w1.shape[1]), self.label):
                yield SearchCase(
                    indptr=network.adjacency.indptr,
                    indices=network.adjacency.indices,
                    p=xw0,
                    activation_min=self.model.activation_min,
                    target=self.target,
                    flip_kinds=is_neighbor,
                    s=s,
                    tolerance=tolerance,
                    w=w1[:, self.label] - w1[:, other_class],
                    addition_count=addition_count,
                    removal_count=removal_count,
                    s_t=(degree + addition_count - removal_count + 1) ** -0.5,
                )
