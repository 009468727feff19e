"""The attack that flips links so that secret pairs leave the top of the predictors' rankings."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from ..core.driver import PerturbationLog, run_attack
from ..core.errors import MAX_LINKS, InputError, check_integer, to_list
from ..core.network import Flip, Network, Node
from ..traces.trace import Trace
from .deletion_experiment import check_rankable
from .objective import SHARPNESS, CandidateLinks, ExposureObjective
from .pairs import encode_pairs
from .paths import PathSum
from .predictors import SIMILARITIES, resolve_predictors

MIN_TOP_COUNT = 10
NORM_ORDER = 4  # of the norm that approximates the maximum over the predictors
MAX_GRADIENT_COUNT = 250  # a larger budget takes several flips from each gradient
REFRESH_COUNT = 10  # how often in one budget the competing pairs are selected again
MIN_REFRESH_INTERVAL = 20  # flips
MIN_EXPOSED_COUNT = 0.1**SHARPNESS  # the smooth count of a secret at a tenth of the threshold
MAX_DECOYS = 50_000
STOP_REASON = "it finds no flip that helps against the indices that it aims at"


def get_top_count(secret_count: int) -> int:
    """Return L, the number of pairs that a predictor outputs as links."""
    return max(secret_count, MIN_TOP_COUNT)


def hide_links(
    network: Network,
    secret: Iterable[tuple[Node, Node]],
    *,
    budget: int = 10,
    against: Iterable[str] = tuple(SIMILARITIES),
    decoys: int = 0,
) -> Trace:
    """Remove the `secret` links, and flip others so that link predictors do not recover them.

    Each similarity index predicts its top L unlinked pairs, where L is the number of secrets and at
    least 10. The flips follow the gradient of a smooth count of the secrets in those tops. This is
    no guarantee: it does not optimize against learned predictors, and anyone who has the flips or
    an earlier copy of the network can undo it.

    Parameters
    ----------
    network
        The network, with the secret links still in it.
    secret
        One or more pairs of nodes, each node by name or by index. A pair need not be linked.
    budget
        The maximum number of other links to delete. It stops early once no deletion helps.
    against
        One or more of the similarity indices "RA", "AA", "CN", "PA", "Jaccard", "L3", "LP" and
        "Katz"; by default all. Fewer hides better from those, and ignores the others.
    decoys
        The maximum number of false links to add after the deletions, from 0 to 50,000. They raise
        the scores of the pairs that compete with the secrets.

    Returns
    -------
    Trace
        The deletions and then the additions. Its step 0 is `network` without the secret links. A
        flip's `score` is the expected decrease in the number of secrets in the top of the index
        that finds most. `stop_reason` is set if there are fewer than `budget + decoys` flips.

    Raises
    ------
    InputError
        If `secret` is empty or holds anything but pairs of two different nodes of `network`, if
        `against` is empty or holds anything but the names above, if `budget` or `decoys` is out of
        range, or if `network` has more than 5 billion paths of two links.

    See Also
    --------
    secret_ranks, privacy_cost, build_published_network, tabulate_changes

    Examples
    --------
    >>> import netattack as na
    >>> trace = na.hide_links(na.load("karate"), [("1", "2")], budget=3)
    >>> [flip.added for flip in trace.flips]
    [False, False, False]
    """
    check_integer("budget", budget, 0, MAX_LINKS)
    check_integer("decoys", decoys, 0, MAX_DECOYS)
    budget, decoys = int(budget), int(decoys)
    check_rankable(network)
    predictors = resolve_predictors("against", against, SIMILARITIES)
    for spec in predictors:
        if spec.user_callable:
            raise InputError(
                f"against takes {', '.join(SIMILARITIES)}; got the function {spec.name}."
            )
    given_pairs = to_list("secret", secret, "pairs")
    pairs = tuple(dict.fromkeys(_resolve_secret_pair(network, pair) for pair in given_pairs))
    if not pairs:
        raise InputError("secret needs at least one pair of nodes.")

    options = {"against": " ".join(spec.name for spec in predictors), "decoys": decoys}
    max_flip_count = budget + decoys
    empty_trace = Trace(
        network, (), "hide", budget=min(max_flip_count, MAX_LINKS), secret=pairs, options=options
    )
    attack = LinkHidingAttack(encode_pairs(np.array(pairs), network.n_nodes), list(predictors))
    log = PerturbationLog(empty_trace.network)
    run_attack(log, attack.generate_flip_batches(log, budget), budget)
    flips = log.perturbations
    if decoys:
        log = PerturbationLog(log.network)
        ranked_keys = attack.rank_decoy_candidates(log.clean, empty_trace.network)
        addable_keys = ranked_keys[: network.n_links + 4 * decoys]
        run_attack(log, attack.generate_flip_batches(log, decoys, addable_keys), decoys)
        flips = flips + log.perturbations
    stop_reason = STOP_REASON if len(flips) < max_flip_count else None
    return replace(empty_trace, flips=tuple(flips), stop_reason=stop_reason)


def _resolve_secret_pair(network: Network, pair: tuple[Node, Node]) -> tuple[int, int]:
    """Return the indices of the two nodes of `pair`, in ascending order."""
    is_text = isinstance(pair, str | bytes)
    nodes = [] if is_text else to_list("Each pair in secret", pair, "two nodes")
    endpoints = sorted(map(network.get_node_index, nodes))
    if len(endpoints) != 2 or endpoints[0] == endpoints[1]:
        raise InputError(f"Each pair in secret must be two different nodes; got {pair!r}.")
    return endpoints[0], endpoints[1]


@dataclass(frozen=True)
class LinkHidingAttack:
    """Greedy descent on a soft maximum of the `ExposureObjective` of each of `predictors`."""

    secret_keys: np.ndarray  # from `encode_pairs`
    predictors: list[Callable[[Network], PathSum]]

    def generate_flip_batches(
        self, log: PerturbationLog, budget: int, addable_keys: np.ndarray | None = None
    ) -> Iterator[list[Flip]]:
        """Yield batches of deletions, or of additions from `addable_keys` if it is given.

        `log` is empty at first. `budget` sets the batch size, and the number of flips after which
        the objectives are rebuilt.
        """
        candidates = CandidateLinks(log.clean, addable_keys)
        is_adding = addable_keys is not None
        batch_size = budget // MAX_GRADIENT_COUNT + 1
        next_refresh = 0
        while True:
            flip_count = len(log.perturbations)
            if flip_count >= next_refresh:
                objectives = self._build_objectives(log.network, candidates)
                next_refresh += max(budget // REFRESH_COUNT, MIN_REFRESH_INTERVAL)
            is_eligible = candidates.is_linked != is_adding
            gains = _compute_flip_gains(candidates, objectives) * is_eligible
            max_count = min(batch_size, budget - flip_count)
            batch = []
            for row in _select_disjoint_rows(candidates.pairs, gains, max_count):
                candidates.flip_pair(row)
                u, v = candidates.pairs[row].tolist()
                batch.append(Flip(u, v, is_adding, float(gains[row]), "hide"))
            if not batch:
                return
            yield batch

    def rank_decoy_candidates(self, network: Network, original: Network) -> np.ndarray:
        """Return the keys of the false links that give a competing pair a new common neighbor.

        Those that do so for the most pairs come first. None is a secret or a link of `original`.
        """
        objectives = self._build_objectives(network, CandidateLinks(network))
        competitors = np.vstack([objective.pairs[~objective.is_secret] for objective in objectives])
        stride = len(competitors) // MAX_DECOYS + 1
        i, j = np.vstack([competitors, competitors[:, ::-1]])[::stride].T
        neighbors_of_i = network.adjacency[i].tocoo()
        pairs = np.column_stack([neighbors_of_i.col, j[neighbors_of_i.row]])
        repeated_keys = encode_pairs(pairs[pairs[:, 0] != pairs[:, 1]], network.n_nodes)
        keys, counts = np.unique(repeated_keys, return_counts=True)
        true_keys = np.append(encode_pairs(original.links, network.n_nodes), self.secret_keys)
        is_false = ~np.isin(keys, true_keys)
        return keys[is_false][np.argsort(-counts[is_false], kind="stable")]

    def _build_objectives(
        self, network: Network, candidates: CandidateLinks
    ) -> list[ExposureObjective]:
        top_count = get_top_count(len(self.secret_keys))
        return [
            ExposureObjective(predictor(network), candidates, self.secret_keys, top_count)
            for predictor in self.predictors
        ]


def _compute_flip_gains(
    candidates: CandidateLinks, objectives: list[ExposureObjective]
) -> np.ndarray:
    """Return how much the flip of each candidate would lower the soft maximum of `objectives`."""
    gradients = [objective.compute_gradient() for objective in objectives]
    exposed_counts = np.array([gradient.exposed_count for gradient in gradients])
    if exposed_counts.max() < MIN_EXPOSED_COUNT:
        return np.zeros(len(candidates.pairs))
    weights = (exposed_counts / np.linalg.norm(exposed_counts, NORM_ORDER)) ** (NORM_ORDER - 1)
    grad_entries = weights @ np.array([gradient.grad_entries for gradient in gradients])
    grad_degrees = weights @ np.array([gradient.grad_degrees for gradient in gradients])
    grad_competing = weights @ np.array([gradient.grad_competing for gradient in gradients])
    through_paths = grad_entries[candidates.entry_indices].sum(axis=0)
    through_degrees = grad_degrees[candidates.pairs.T].sum(axis=0)
    grad_links = through_paths + through_degrees - grad_competing
    return np.where(candidates.is_linked, 1, -1) * grad_links * ~candidates.is_flipped


def _select_disjoint_rows(pairs: np.ndarray, gains: np.ndarray, max_count: int) -> list[int]:
    """Return up to `max_count` rows of `pairs` with the highest positive `gains`.

    No two share an endpoint, since one gradient cannot predict the joint effect of such flips.
    """
    shortlist = np.flatnonzero(gains > 0)
    shortlist_size = 4 * max_count
    if len(shortlist) > shortlist_size:
        min_gain = np.partition(gains[shortlist], -shortlist_size)[-shortlist_size]
        shortlist = shortlist[gains[shortlist] >= min_gain]
    selected_rows = []
    used_nodes: set[int] = set()
    for row in shortlist[np.argsort(-gains[shortlist], kind="stable")].tolist():
        endpoints = pairs[row].tolist()
        if used_nodes.isdisjoint(endpoints):
            selected_rows.append(row)
            used_nodes.update(endpoints)
        if len(selected_rows) == max_count:
            break
    return selected_rows
