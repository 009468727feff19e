"""The shortest-attack search and its bounds, against brute force."""

from dataclasses import replace
from itertools import combinations, product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import netattack as na
from netattack.attacks.kernels import margin_bound
from netattack.attacks.kernels.margin_bound import FLIPPED, KEPT, UNDECIDED, explore_branches
from netattack.attacks.targeted.shortest import Search
from netattack.models.convolution import LINEAR, RELU
from netattack.models.surrogate import get_surrogate
from tests.reference import build_random_model, networks


def flip_target_links(network, target, partners):
    return network.apply_flips([network.build_flip(target, partner) for partner in partners])


def is_fooled(model, attacked, target):
    return model.predict_proba(attacked)[target].argmax() != attacked.labels[target]


def find_min_flip_count(network, target, model):
    """Return the size of the smallest set that fools `model`, or the node count if none does."""
    other_nodes = [node for node in range(network.n_nodes) if node != target]
    for size in range(network.n_nodes):
        for partners in combinations(other_nodes, size):
            if is_fooled(model, flip_target_links(network, target, partners), target):
                return size
    return network.n_nodes


@st.composite
def problems(draw, max_nodes):
    """Draw a network, a target and a GCN.

    Integer weights cause ties, and a bias towards the true class makes attacks long.
    """
    network = draw(networks(max_nodes=max_nodes))
    seed = draw(st.integers(0, 10_000))
    model = build_random_model(network, seed)
    target = seed % network.n_nodes
    w0, w1 = model.w0.copy(), model.w1.copy()
    w0[: network.n_nodes] += draw(st.sampled_from([0, 0.5, 2])) * w1.T[network.labels]
    width = draw(st.sampled_from([1, 2, 16]))  # in a wide layer, slack can hide a false bound
    w0, w1 = w0[:, :width], w1[:width]
    variant = draw(st.sampled_from(["", "", "", "", "integer", "tiny", "huge", "linear"]))
    if variant == "integer":
        w0, w1 = w0.round(), w1.round()
    scale = {"tiny": 1e-20, "huge": 1e6}.get(variant, 1)
    activation_min = LINEAR if variant == "linear" else RELU
    return network, target, replace(model, w0=w0 * scale, w1=w1, activation_min=activation_min)


@settings(max_examples=120)
@given(problems(max_nodes=8))
def test_every_slice_has_a_valid_bound_and_the_result_matches_brute_force(problem):
    network, target, model = problem
    min_flip_count = find_min_flip_count(*problem)
    search = Search.start(*problem)
    if search.best_flips:
        search = replace(search, best_flips=None)  # FGA's attack is often already the shortest
    while not search.is_done:
        assert search.flip_count <= min_flip_count
        search = search.advance(visit_budget=300)
    trace, lower_bound = search.result
    assert lower_bound == min_flip_count
    assert search.result.proved == (min_flip_count < network.n_nodes)
    if trace:
        assert all(target in flip.pair for flip in trace.flips)
        assert is_fooled(model, trace.network_at(min_flip_count), target)


def check_bound(case, margins, flipped_nodes):
    """Assert that the bound of the branch with `flipped_nodes` holds for every superset."""
    branch = np.full(len(case.flip_kinds), UNDECIDED, np.int8)
    branch[case.target] = KEPT
    branch[list(flipped_nodes)] = FLIPPED
    costs = np.zeros(len(case.flip_kinds))
    flipped_counts = np.bincount(case.flip_kinds[list(flipped_nodes)], minlength=2)
    remaining_counts = [case.addition_count, case.removal_count] - flipped_counts
    constant = margin_bound._bound_target_term(case, branch, remaining_counts, costs)
    constant += margin_bound._bound_neighbor_terms(case, branch, remaining_counts, costs)[0]
    for partners, margin in margins.items():
        if set(flipped_nodes) <= set(partners):
            assert (
                constant + costs[list({*partners} - {*flipped_nodes})].sum()
                <= margin + case.tolerance
            )


@settings(max_examples=100)
@given(problems(max_nodes=9), st.integers(1, 5), st.floats(0, 1))
def test_bounds_hold_and_exclude_exactly_the_sets_above_a_threshold(problem, size, quantile):
    network, target, model = problem
    label = network.labels[target]
    other_nodes = sorted(set(range(network.n_nodes)) - {target})
    margins_by_set = {}
    for partners in combinations(other_nodes, size):
        attacked = flip_target_links(network, target, partners)
        logits = model.compute_layer_outputs(attacked)[1][target]
        logits = logits * np.sqrt(attacked.degrees[target] + 1)
        margins_by_set[partners] = logits[label] - np.delete(logits, label)
    cases = Search(*problem, label, flip_count=size)._generate_cases(model.compute_xw0(network))
    case_keys = product(range(size + 1), range(len(network.class_names) - 1))
    for case, (_, other_class) in zip(cases, case_keys, strict=False):
        margins = {
            partners: class_margins[other_class]
            for partners, class_margins in margins_by_set.items()
            if case.flip_kinds[list(partners)].sum() == case.removal_count
        }
        index = int(quantile * (len(margins) - 1))
        for decided_count in range(size):
            check_bound(case, margins, list(margins)[index][:decided_count])
        threshold = sorted(margins.values())[index] + case.tolerance
        stack = np.full((size + 1, network.n_nodes), UNDECIDED, np.int8)
        stack[0, target] = KEPT
        depth = 0
        candidate_sets = []
        while depth >= 0:
            depth, _, has_candidate = explore_branches(
                case._replace(tolerance=threshold), stack, depth, 10**9
            )
            if has_candidate:
                candidate_sets.append(tuple(np.flatnonzero(stack[-1] == FLIPPED)))
        assert sorted(candidate_sets) == [
            partners for partners, margin in margins.items() if margin <= threshold
        ]


def test_timeout_returns_a_valid_unproved_result():
    network = na.load("karate")
    model = get_surrogate(network, 0)
    timed_out, complete = (
        na.shortest_attack(network, "1", model=model, seconds=seconds) for seconds in (0, 60)
    )
    assert complete.proved
    assert not timed_out.proved
    assert timed_out.lower_bound < complete.lower_bound < len(timed_out.trace.flips)
    for trace, _ in timed_out, complete:
        assert is_fooled(model, trace.network_at(len(trace.flips)), trace.target)
    assert (
        na.Trace.from_json(complete.trace.to_json(), "best.json", None).flips
        == complete.trace.flips
    )


def test_weights_that_would_overflow_are_rejected():
    network = na.load("karate")
    model = get_surrogate(network, 0)
    with pytest.raises(na.InputError, match="too large"):
        na.shortest_attack(network, "1", model=replace(model, w0=model.w0 * 1e200))
