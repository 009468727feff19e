"""The query attack: evaluates candidate flips on any model that can predict."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from ...core.flip import extract_flips
from ...core.network import Flip, Network
from ...models.adapters import predict_log_proba
from ..kernels.incremental_logits import compute_logit_margins, compute_logits_after_flips
from ..objectives import minimize_greedily
from ..state import AttackState

# The numbers of candidate flips in one step, by origin.
GRADIENT_CANDIDATE_COUNT = 16  # from the surrogate's gradient
REMOVAL_CANDIDATE_COUNT = 8  # from the victim's predictions
ADDITION_CANDIDATE_COUNT = 4  # from the victim's predictions, for each other class
RETAINED_CANDIDATE_COUNT = 8  # from the previous step

MAX_SOURCE_NODES = 2  # nodes whose links are selected by the victim's predictions
OTHER_CLASS_COUNT = 3  # the target's most probable wrong classes, for which additions are selected

# The arguments `hops` and `keep_degrees` of `Model.estimate_logits`, from cheapest to most exact.
RECEPTIVE_FIELDS = (2, False), (2, True), (3, True)
MARGIN_TOLERANCE = 1e-4  # the rounding error of a margin in float32
# With at most this many links, it is cheap to query every candidate if the estimates are inexact.
MAX_EXHAUSTIVE_LINKS = 1000


def generate_flips(state: AttackState) -> Iterator[Flip]:
    """Yield the candidate flip with the lowest margin in the victim. Its score is that margin.

    The margin is computed on the whole network, never on a receptive field.
    """
    objective = QueryMarginObjective(state, predict_log_proba(state.victim, state.network))
    return minimize_greedily(state, objective, objective.select_candidates)


@dataclass
class QueryMarginObjective:
    """The victim's log-probability for the target's class, minus its largest other one."""

    state: AttackState
    logits: np.ndarray  # the log-probabilities of all nodes, after the flips so far
    retained_pairs: list[tuple[int, int]] = field(default_factory=list)  # the last step's best
    field_index: int = 0  # the first of `RECEPTIVE_FIELDS` that has not proved too small

    def __call__(self, network: Network, pairs: np.ndarray) -> np.ndarray:
        """Return the margin after each of `pairs` is flipped, or infinity if it was not queried.

        Pairs are queried in the order of their estimated margins. Querying stops once no remaining
        pair can be the best, assuming that its estimate has an error like those measured so far.
        Afterwards `logits` holds the victim's output for the best pair.
        """
        state = self.state
        margins = np.full(len(pairs), np.inf)
        hop_count, keep_degrees = RECEPTIVE_FIELDS[self.field_index]
        estimated_logits = _estimate_target_logits(state, pairs, hop_count, keep_degrees)
        all_estimates = compute_logit_margins(estimated_logits, state.label)
        current_estimate = all_estimates[0]
        estimates = all_estimates[1:]
        errors = [compute_logit_margins(self.logits[state.target], state.label) - current_estimate]
        for index in np.argsort(estimates, kind="stable"):
            uncertainty = np.ptp(errors) / 2
            if uncertainty > MARGIN_TOLERANCE and network.n_links <= MAX_EXHAUSTIVE_LINKS:
                uncertainty = np.inf
            if len(errors) > 1:
                lower_bound = estimates[index] + min(errors) - uncertainty
                if lower_bound > margins.min() - MARGIN_TOLERANCE:
                    break
            flipped_network = network.apply_flips([network.build_flip(*pairs[index])])
            logits = predict_log_proba(state.victim, flipped_network)
            margins[index] = compute_logit_margins(logits[state.target], state.label)
            errors.append(margins[index] - estimates[index])
            has_larger_field = self.field_index + 1 < len(RECEPTIVE_FIELDS)
            if np.ptp(errors) > 2 * MARGIN_TOLERANCE and has_larger_field:
                self.field_index += 1
                return self(network, pairs)
            if margins[index] == margins.min():
                best_logits = logits
        self.logits = best_logits
        ranking = np.argsort(estimates if np.isfinite(current_estimate) else margins, kind="stable")
        self.retained_pairs = list(map(tuple, pairs[ranking[:RETAINED_CANDIDATE_COUNT]].tolist()))
        return margins

    def select_candidates(self) -> np.ndarray:
        """Return the distinct pairs to evaluate in the next step, each as a row with u < v."""
        state = self.state
        network = state.network
        source_nodes = [state.target] if state.constraints.allows_direct else []
        if state.constraints.allows_indirect:
            neighbors = network.get_neighbors(state.target)
            by_degree = neighbors[np.argsort(network.degrees[neighbors], kind="stable")].tolist()
            source_nodes += by_degree[: MAX_SOURCE_NODES - len(source_nodes)]
        pairs = [flip.pair for flip in state.get_top_flips(GRADIENT_CANDIDATE_COUNT)]
        pairs += self.retained_pairs
        for u in source_nodes:
            removal_count = REMOVAL_CANDIDATE_COUNT // len(source_nodes)
            addition_count = ADDITION_CANDIDATE_COUNT // len(source_nodes)
            partners = self._generate_partners(u, removal_count, addition_count)
            pairs += [(min(u, v), max(u, v)) for v in partners]
        flipped_pairs = {flip.pair for flip in extract_flips(state.perturbations)}
        return np.array([pair for pair in dict.fromkeys(pairs) if pair not in flipped_pairs])

    def _generate_partners(
        self, source_node: int, removal_count: int, addition_count: int
    ) -> Iterator[int]:
        """Yield the nodes whose link with `source_node` is a candidate, by the victim's output.

        They are the `removal_count` neighbors with the highest margin for the target's class, and
        for each other class the `addition_count` non-neighbors most confidently assigned to it.
        """
        state = self.state
        network = state.network
        is_flippable = state.get_flippable_mask(source_node)
        is_neighbor = np.zeros(network.n_nodes, bool)
        is_neighbor[network.get_neighbors(source_node)] = True
        margins = compute_logit_margins(self.logits, state.label)
        yield from _select_top_nodes(margins, is_flippable & is_neighbor, removal_count)

        is_addable = is_flippable & ~is_neighbor
        log_odds = self.logits - self.logits[:, [state.label]]
        other_classes = [k for k in np.argsort(-self.logits[state.target]) if k != state.label]
        for other_class in other_classes[:OTHER_CLASS_COUNT]:
            scores = log_odds[:, other_class] / np.sqrt(network.degrees + 1)
            yield from _select_top_nodes(scores, is_addable, addition_count)

        if state.victim.defence:
            # A low-rank defence keeps links to hubs, and a pruning defence links to similar nodes.
            count = 2 * addition_count
            is_other_class = self.logits.argmax(axis=1) != state.label
            yield from _select_top_nodes(network.degrees, is_addable & is_other_class, count)
            has_common_neighbor = network.adjacency @ is_neighbor.astype(np.float32) > 0
            yield from _select_top_nodes(-margins, is_addable & has_common_neighbor, count)


def _select_top_nodes(scores: np.ndarray, is_allowed: np.ndarray, count: int) -> list[int]:
    nodes = np.flatnonzero(is_allowed)
    return nodes[np.argsort(-scores[nodes], kind="stable")[:count]].tolist()


def _estimate_target_logits(
    state: AttackState, pairs: np.ndarray, hop_count: int, keep_degrees: bool
) -> np.ndarray:
    """Return the target's logits with no further flip, and then after each of `pairs` alone.

    They are NaN if the victim offers no cheap estimate.
    """
    if state.victim.get_gradient_model():  # which is `state.surrogate`
        current_logits = state.compute_gradient().logits
        return np.vstack([current_logits, compute_logits_after_flips(state, pairs)])
    estimates = state.victim.estimate_logits(
        state.network, state.target, pairs, hop_count, keep_degrees
    )
    if estimates is None:
        return np.full((len(pairs) + 1, len(state.clean.class_names)), np.nan)
    return estimates
