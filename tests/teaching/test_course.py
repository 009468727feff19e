"""Each exercise's explanation is checked against all attacks of its length, by brute force."""

from dataclasses import replace
from itertools import combinations

import numpy as np

import netattack as na
from netattack.models.defences import DEFENCES
from netattack.scenes import shortest_search
from netattack.teaching.challenge import Challenge
from netattack.teaching.course import COURSE

SINGLE_FLIP, TRAINING_NODES, REMOVAL, THIRD_CLASS, INDIRECT, GRADIENT, DEFENDED, HUB = (
    exercise.challenge for exercise in COURSE
)


def predict_class_name(challenge, pairs):
    network = challenge.network
    attacked = network.apply_flips(network.build_flip(*pair) for pair in pairs)
    probabilities = challenge.get_model().predict_proba(attacked)[challenge.target]
    return network.class_names[probabilities.argmax()]


def get_class_name(challenge, node=None):
    network = challenge.network
    return network.class_names[network.labels[challenge.target if node is None else node]]


def find_shortest_attacks(challenge, flip_count):
    """Return the other endpoints of every successful direct attack with `flip_count` flips.

    Asserts that no shorter attack succeeds.
    """
    target = challenge.target
    other_nodes = [node for node in range(challenge.network.n_nodes) if node != target]
    attacks = [
        endpoints
        for count in range(flip_count + 1)
        for endpoints in combinations(other_nodes, count)
        if predict_class_name(challenge, [(target, node) for node in endpoints])
        != get_class_name(challenge)
    ]
    assert {len(endpoints) for endpoints in attacks} == {flip_count}
    if challenge.has_par:
        shortest = shortest_search.run_search_jobs(challenge.build_par_search_jobs())
        assert shortest.lower_bound == flip_count
    return attacks


def test_almost_any_link_to_the_other_class_fools_the_gcn():
    other_class_nodes = np.flatnonzero(SINGLE_FLIP.network.labels != SINGLE_FLIP.get_label())
    assert SINGLE_FLIP.network.degrees[SINGLE_FLIP.target] == 1
    assert np.isin(other_class_nodes, find_shortest_attacks(SINGLE_FLIP, 1)).mean() > 0.8


def test_links_to_training_nodes_succeed_and_links_to_hubs_fail():
    network = TRAINING_NODES.network
    training_nodes = [
        node
        for node in TRAINING_NODES.get_model().train_nodes
        if get_class_name(TRAINING_NODES, node) == "Officer"
    ]
    assert tuple(training_nodes) in find_shortest_attacks(TRAINING_NODES, 2)
    hubs = np.argsort(-network.degrees * (network.labels != TRAINING_NODES.get_label()))[:2]
    assert predict_class_name(
        TRAINING_NODES, [(TRAINING_NODES.target, hub) for hub in hubs]
    ) == get_class_name(TRAINING_NODES)


def test_only_removing_a_link_to_a_training_node_succeeds():
    [(endpoint,)] = find_shortest_attacks(REMOVAL, 1)
    assert REMOVAL.network.has_link(REMOVAL.target, endpoint)
    assert endpoint in REMOVAL.get_model().train_nodes


def test_the_nearest_wrong_class_is_the_third():
    assert get_class_name(THIRD_CLASS) == "Conservative"
    for (endpoint,) in find_shortest_attacks(THIRD_CLASS, 1):
        assert get_class_name(THIRD_CLASS, endpoint) != "Liberal"
        assert predict_class_name(THIRD_CLASS, [(THIRD_CLASS.target, endpoint)]) == "Neutral"


def test_an_indirect_attack_links_the_only_neighbor():
    network, true_class = INDIRECT.network, get_class_name(INDIRECT)
    [neighbor] = network.get_neighbors(INDIRECT.target)
    pairs = combinations(set(range(network.n_nodes)) - {INDIRECT.target}, 2)
    successful_pairs = [
        pair for pair in pairs if predict_class_name(INDIRECT, [pair]) != true_class
    ]
    assert INDIRECT.count_baseline_flips() == 1
    assert successful_pairs
    for pair in successful_pairs:
        [new_neighbor] = set(pair) - {neighbor}
        assert get_class_name(INDIRECT, new_neighbor) != true_class
        assert not network.has_link(*pair)


def test_fgas_first_flip_is_in_no_shortest_attack():
    first_flip, network = GRADIENT.suggest_fga_flip(())[0], GRADIENT.network
    assert first_flip.added
    assert {network.names[endpoint] for endpoint in first_flip.pair} == {"DN63", "Whitetip"}
    assert not any(
        network.get_node_index("Whitetip") in endpoints
        for endpoints in find_shortest_attacks(GRADIENT, 2)
    )
    assert GRADIENT.count_baseline_flips() > 2


def test_two_links_that_form_a_triangle_pass_the_defence():
    network, first_flip = DEFENDED.network, DEFENDED.suggest_fga_flip(())[0]
    assert first_flip.added
    assert (
        not DEFENCES["jaccard"].apply(network.apply_flips([first_flip])).has_link(*first_flip.pair)
    )
    assert DEFENDED.count_baseline_flips() > 2

    def find_kept_endpoints(endpoints):
        attacked = network.apply_flips(
            network.build_flip(DEFENDED.target, endpoint) for endpoint in endpoints
        )
        return set(endpoints) & set(
            DEFENCES["jaccard"].apply(attacked).get_neighbors(DEFENDED.target)
        )

    assert any(
        network.has_link(u, v)
        and find_kept_endpoints([u, v]) == {u, v}
        and not find_kept_endpoints([u])
        and not find_kept_endpoints([v])
        for u, v in find_shortest_attacks(DEFENDED, 2)
    )


def test_one_hub_needs_four_additions_and_another_over_ten_flips():
    shortest, other_shortest = (
        shortest_search.run_search_jobs(challenge.build_par_search_jobs())
        for challenge in (HUB, replace(HUB, target_name="1"))
    )
    assert (
        sorted(HUB.network.degrees)[-2:] == list(HUB.network.degrees[[0, HUB.target]]) == [16, 17]
    )
    assert shortest.proved
    assert [flip.added for flip in shortest.trace.flips] == [True] * 4
    assert predict_class_name(HUB, [flip.pair for flip in shortest.trace.flips]) != get_class_name(
        HUB
    )
    assert other_shortest.lower_bound > 10


def test_baseline_flip_count_is_fgas_first_fooled_step():
    for challenge in GRADIENT, DEFENDED, Challenge("karate", "32", "indirect"):
        trace = na.attack(challenge.network, challenge.target, mode=challenge.mode)
        steps = range(len(trace.flips) + 1)
        fooled_step = next(step for step in steps if challenge.is_fooled_by(trace.flips[:step]))
        assert challenge.count_baseline_flips() == fooled_step
