"""How detectable an attack is, by the degree test and by the pruning defences' scores."""

from typing import NamedTuple

import numpy as np

from ..attacks.kernels.degree_test import compute_likelihood_ratio, compute_tail_statistics
from ..core.flip import Flip, extract_flips, stack_flip_pairs
from ..models.defences import DEFENCES, Pruning
from ..traces.trace import Trace

PRUNINGS = {name: spec.apply for name, spec in DEFENCES.items() if isinstance(spec.apply, Pruning)}


class AddedLink(NamedTuple):
    flip: Flip
    ranks: list[tuple[float, bool]]  # for each of `PRUNINGS`: its rank, and whether it is dropped


class DetectabilityReport(NamedTuple):
    degree_ratio: float  # the likelihood ratio of Nettack's degree test
    n_links: int  # of the attacked network
    added_links: list[AddedLink]


def assess_detectability(trace: Trace, step: int) -> DetectabilityReport:
    """Return the report for the first `step` flips of `trace`.

    Rank 1 is the most suspicious link of the attacked network. Tied links get their mean rank.
    """
    attacked = trace.network_at(step)
    added_links = [AddedLink(flip, []) for flip in extract_flips(trace.flips[:step]) if flip.added]
    pairs = stack_flip_pairs(link.flip for link in added_links)
    code_weights = np.array([attacked.n_nodes, 1])  # encodes (u, v) as u · n_nodes + v
    link_indices = (attacked.links @ code_weights).searchsorted(pairs @ code_weights)
    for pruning in PRUNINGS.values() if added_links else ():
        scores = pruning.score_links(attacked)
        sorted_scores = np.sort(scores)
        for link, score in zip(added_links, scores[link_indices], strict=True):
            first_rank = sorted_scores.searchsorted(score) + 1
            last_rank = sorted_scores.searchsorted(score, side="right")
            link.ranks.append(((first_rank + last_rank) / 2, bool(score < pruning.threshold)))
    clean_totals = compute_tail_statistics(trace.network.degrees).sum(axis=1)
    attacked_totals = compute_tail_statistics(attacked.degrees).sum(axis=1)
    degree_ratio = float(compute_likelihood_ratio(clean_totals, attacked_totals))
    return DetectabilityReport(degree_ratio, attacked.n_links, added_links)
