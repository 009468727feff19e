"""`hide_links` and its gradients, `secret_ranks` and `privacy_cost`."""

from dataclasses import replace

import networkx as nx
import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import ks_2samp, rankdata

import netattack as na
from netattack.link_prediction.deletion_experiment import DeletionExperiment
from netattack.link_prediction.gradients import compute_path_gradients, compute_path_sums
from netattack.link_prediction.objective import CandidateLinks
from netattack.link_prediction.predictors import SIMILARITIES
from netattack.link_prediction.report import SecretRanking, compute_secret_ranks
from tests.link_prediction.dense_scores import compute_dense_scores
from tests.reference import networks

DOLPHIN_SECRETS = [("Feather", "Gallatin"), ("Grin", "SN4")]


def test_path_sums_and_gradients_equal_autograd():
    rng = np.random.default_rng(0)
    addable_keys = np.array([9, 34 + 33])  # the pairs 0–9 and 1–33
    candidates = CandidateLinks(na.load("karate"), addable_keys)
    candidates.flip_pair(3)
    pairs = np.sort(rng.integers(34, size=(40, 2)), axis=0)
    weights = rng.normal(size=40)
    x, two_hop, three_hop = (
        torch.tensor(values, dtype=float, requires_grad=True)
        for values in (candidates.is_linked, *rng.random((2, 34)))
    )
    upper = torch.zeros(34, 34, dtype=float).index_put(tuple(torch.tensor(candidates.pairs.T)), x)
    a = upper + upper.T
    expected_sums = (a * two_hop @ a + (a * three_hop) @ (a * three_hop) @ a)[tuple(pairs.T)]
    (expected_sums @ torch.tensor(weights)).backward()

    arguments = candidates.graph, two_hop.detach().numpy(), three_hop.detach().numpy(), pairs
    assert compute_path_sums(*arguments) == pytest.approx(expected_sums.detach().numpy())
    grad_entries, grad_two_hop, grad_three_hop = compute_path_gradients(*arguments, weights)
    assert grad_entries[candidates.entry_indices].sum(0) == pytest.approx(x.grad.numpy())
    assert grad_two_hop == pytest.approx(two_hop.grad.numpy())
    assert grad_three_hop == pytest.approx(three_hop.grad.numpy())


def compute_final_precisions(trace):
    """Return the precision of each similarity index after all flips."""
    published = trace.network_at(len(trace.flips))
    return SecretRanking(published, trace.secret, SIMILARITIES.values()).compute_precision()


def hide_random_links(name, split_count, **options):
    """Return a trace for each split, which hides 10% of the links by deleting 10% of the rest."""
    network = na.load(name)
    splits = map(DeletionExperiment(network).split_links, range(split_count))
    return [
        na.hide_links(
            network, network.links[secret_rows], budget=round(0.1 * len(other_rows)), **options
        )
        for secret_rows, other_rows in splits
    ]


@pytest.mark.slow
@pytest.mark.parametrize(("name", "split_count"), [("neural", 1), ("polbooks", 8)])
def test_hiding_from_all_indices_halves_the_precision_of_the_baselines(name, split_count):
    def compute_mean_precisions(against):
        traces = hide_random_links(name, split_count, against=against)
        return np.mean([compute_final_precisions(trace) for trace in traces], axis=0)

    against_all = compute_mean_precisions(SIMILARITIES)
    against_ra = compute_mean_precisions("RA")
    by_degree = na.deletion_sweep(na.load(name), fractions=0.1, indices="L3", repeats=split_count)
    assert against_all.max() <= min(by_degree["precision"].min(), against_ra.max()) / 2
    assert against_ra[0] <= against_all[0]


@pytest.mark.slow
def test_decoys_are_false_links_that_lower_the_precision():
    without_decoys = hide_random_links("football", 3, decoys=0)
    with_decoys = hide_random_links("football", 3, decoys=55)
    for before, after in zip(without_decoys, with_decoys, strict=True):
        assert after.flips[:55] == before.flips
        assert [flip.added for flip in after.flips] == [False] * 55 + [True] * 55
        assert not any(after.source.has_link(*flip.pair) for flip in after.flips[55:])
    baseline_precision = sum(map(compute_final_precisions, without_decoys)).max()
    assert sum(map(compute_final_precisions, with_decoys)).max() < baseline_precision


@pytest.mark.slow
@settings(max_examples=25)
@given(networks(), st.integers(0, 300), st.integers(0, 3), st.data())
def test_any_trace_is_valid_deterministic_and_serializable(network, budget, decoys, data):
    pair = st.lists(st.integers(0, network.n_nodes - 1), min_size=2, max_size=2, unique=True)
    secret = data.draw(st.lists(pair, min_size=1, max_size=4))
    trace = na.hide_links(network, secret, budget=budget, decoys=decoys)
    assert trace.flips == na.hide_links(network, secret, budget=budget, decoys=decoys).flips
    assert len({flip.pair for flip in trace.flips} - set(trace.secret)) == len(trace.flips)
    assert sum(not flip.added for flip in trace.flips) <= budget
    assert bool(trace.stop_reason) == (len(trace.flips) < budget + decoys)
    assert na.Trace.from_json(trace.to_json().encode(), "a", network).options == trace.options


def test_secret_ranks_equals_a_dense_ranking():
    trace = na.hide_links(na.load("dolphins"), DOLPHIN_SECRETS, budget=6, decoys=2)
    before, after = (trace.network_at(step).adjacency.toarray() for step in (0, 8))

    def compute_expected_ranks(adjacency, excluded, name):
        is_ranked = np.triu(excluded == 0, 1)
        ranks = np.zeros_like(adjacency)
        ranks[is_ranked] = rankdata(-compute_dense_scores(adjacency)[name][is_ranked].round(9))
        return sorted(ranks[pair] for pair in trace.secret)

    table = na.secret_ranks(trace, indices=SIMILARITIES)
    assert table["rank"].is_monotonic_increasing
    assert set(zip(table["u"], table["v"], strict=True)) == set(DOLPHIN_SECRETS)
    for name, rows in table.groupby("index"):
        assert sorted(rows["rank"]) == compute_expected_ranks(after, after, name)
        assert sorted(rows["rank_skipping"]) == compute_expected_ranks(after, after + before, name)
        assert sorted(rows["rank_undone"]) == compute_expected_ranks(before, before, name)
        direct_ranks = compute_secret_ranks(trace.network_at(8), trace.secret, [SIMILARITIES[name]])
        assert sorted(direct_ranks[0]) == sorted(rows["rank"])


def test_privacy_cost_equals_networkx_and_scipy():
    trace = na.hide_links(na.load("dolphins"), DOLPHIN_SECRETS, budget=10)
    table = na.privacy_cost(trace, indices=["RA", "L3"], points=1)
    first, *_, last = table.itertuples()
    published = trace.network_at(10)
    assert table["flips"].tolist() == [0, 10] * 3
    assert (first.degree_shift, first.communities) == (0, pytest.approx(1))
    assert last.degree_shift == pytest.approx(ks_2samp(trace.network.degrees, published.degrees)[0])
    assert last.clustering == pytest.approx(nx.average_clustering(published.to_networkx()))
    assert last.rank == na.secret_ranks(trace, indices=["RA", "L3"])["rank"][0]
    assert last.rank > 5 * table["rank"][:-1].max()
    assert last.communities < 1
    assert first.accuracy > 0.8


@pytest.mark.parametrize("secret", [[], [("1", "1")], ["12"], [("1", "nobody")]])
def test_invalid_secrets_are_refused(secret):
    with pytest.raises(na.InputError):
        na.hide_links(na.load("karate"), secret)


@pytest.mark.parametrize("against", [[], ["GAE"], [len]])
def test_against_accepts_only_similarity_indices(against):
    with pytest.raises(na.InputError, match="against"):
        na.hide_links(na.load("karate"), [(0, 1)], against=against)


@pytest.mark.parametrize(
    "function", [na.secret_ranks, na.privacy_cost, na.build_published_network, na.tabulate_changes]
)
def test_a_trace_that_lacks_or_adds_its_secrets_is_refused(function):
    trace = na.hide_links(na.load("karate"), [(0, 1)], budget=0)
    for invalid_trace in replace(trace, secret=()), replace(trace, flips=[na.Flip(0, 1, True)]):
        with pytest.raises(na.InputError, match="secret"):
            function(invalid_trace)


def test_a_secret_between_low_degree_nodes_is_hidden_by_deleting_its_paths():
    """Jaccard's index gives 15 and 16 its top score, for their only two neighbors."""
    trace = na.hide_links(na.load("karate"), [("15", "16")], budget=2)
    assert na.secret_ranks(trace, indices=["Jaccard", "RA", "L3"])["rank"].min() > 10
