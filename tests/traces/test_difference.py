"""Tests of recovering an attack from two networks, and of estimating its targets."""

import json

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import netattack as na
from netattack.cli import main
from netattack.traces.likely_targets import estimate_targets
from netattack.traces.matching import match_networks

DOLPHINS = na.load("dolphins")
PAIRS = st.sets(st.frozensets(st.integers(0, 61), min_size=2, max_size=2), max_size=30)


def flip_pairs(network, pairs):
    return network.apply_flips([network.build_flip(*pair) for pair in pairs])


def get_named_pairs(trace):
    return {frozenset(trace.network.names[node] for node in flip.pair) for flip in trace.flips}


def prepend_component(network):
    """Return `network` after a new component of two nodes, so that every index shifts."""
    names = ["x", "y", *network.names]
    return na.Network.from_links([(0, 1), *network.links + 2], names=names, title="Both")


@given(PAIRS, st.integers(0, 61), st.permutations(range(62)))
def test_flips_are_recovered_by_name_in_any_order_and_the_nearest_come_first(pairs, target, order):
    attacked = flip_pairs(DOLPHINS, pairs)
    shuffled = na.Network.from_scipy(
        attacked.adjacency[order][:, order], names=[DOLPHINS.names[index] for index in order]
    )
    trace = na.diff(DOLPHINS, shuffled, target)
    assert trace.source is DOLPHINS
    assert {frozenset(flip.pair) for flip in trace.flips} == pairs
    assert trace.network_at(len(pairs)).fingerprint == attacked.fingerprint
    union = nx.compose(DOLPHINS.to_networkx(), attacked.to_networkx())
    hops = nx.shortest_path_length(union, DOLPHINS.names[target])
    distances = [min(hops[DOLPHINS.names[node]] for node in flip.pair) for flip in trace.flips]
    assert distances == sorted(distances)


@pytest.mark.parametrize("first_id", [0, 1])
def test_an_edge_list_of_numbers_matches_by_index(first_id, tmp_path):
    attacked = flip_pairs(DOLPHINS, [(0, 1), (5, 40)])
    path = tmp_path / "a.txt"
    np.savetxt(path, attacked.links[::-1] + first_id, fmt="%d")
    assert [flip.pair for flip in na.diff(DOLPHINS, na.load(path)).flips] == [(0, 1), (5, 40)]


def test_a_node_that_lost_every_link_may_be_missing_from_an_edge_list():
    graph = DOLPHINS.to_networkx()
    absent_name = DOLPHINS.names[DOLPHINS.degrees.argmin()]
    removed_links = set(map(frozenset, graph.edges(absent_name)))
    graph.remove_node(absent_name)
    attacked = na.Network.from_networkx(graph)
    assert get_named_pairs(na.diff(DOLPHINS, attacked)) == removed_links
    assert absent_name in match_networks(DOLPHINS, attacked).notes[-1]


def test_an_unnamed_matrix_of_the_largest_component_is_compared_with_that_component():
    clean = prepend_component(DOLPHINS)
    unnamed = na.Network.from_scipy(flip_pairs(DOLPHINS, [(0, 1)]).adjacency)
    trace = na.diff(clean, unnamed, DOLPHINS.names[1])
    assert (trace.target, trace.flips) == (1, (na.Flip(1, 0, True),))
    with pytest.raises(na.InputError, match="largest component"):
        na.diff(clean, unnamed, 1)


@pytest.mark.parametrize(
    ("attacked", "message"),
    [
        (na.Network.from_scipy(DOLPHINS.adjacency[::-1][:, ::-1]), "different orders"),
        (na.Network.from_scipy(DOLPHINS.adjacency[:61, :61]), "62 nodes and Network has 61"),
        (prepend_component(DOLPHINS), "Only Both has 'x', 'y'"),
        (na.Network.from_links(DOLPHINS.links, names=["Zed", *DOLPHINS.names[1:]]), "has 'Zed'"),
    ],
)
def test_a_mismatch_names_its_cause(attacked, message):
    with pytest.raises(na.InputError, match=message):
        na.diff(DOLPHINS, attacked)


@pytest.mark.parametrize("method", ["fga", "dice"])
@pytest.mark.parametrize("compute_budget", [lambda degree: 3, lambda degree: int(degree) + 2])
def test_the_targets_of_built_in_attacks_are_found(method, compute_budget):
    network = na.planted(600, degree=4, seed=1)
    model = na.train_gcn(network)
    targets = range(0, 600, 40)
    traces = []
    for target in targets:
        flip_count = compute_budget(network.degrees[target])
        traces.append(
            na.attack(network, target, method=method, mode="direct", budget=flip_count, model=model)
        )
    pairs = {flip.pair for trace in traces for flip in trace.flips}
    estimate = estimate_targets(na.diff(network, flip_pairs(network, pairs)))
    assert estimate.is_targeted
    assert set(estimate.nodes) >= set(targets)
    # A false positive must have exactly the flip count of a target.
    for other in set(estimate.nodes) - set(targets):
        assert sum(other in pair for pair in pairs) == compute_budget(network.degrees[other])
    assert len(estimate.nodes) <= 18


def test_thousands_of_random_flips_have_no_target_and_round_trip(tmp_path):
    network = na.planted(3000, seed=1)
    other = na.planted(3000, degree=2, seed=2)
    trace = na.diff(network, network.with_links(np.vstack([network.links, other.links])))
    assert len(trace.flips) > 2900
    assert not estimate_targets(trace).is_targeted
    trace.save(tmp_path / "a.json")
    assert na.Trace.load(tmp_path / "a.json", network).flips == trace.flips
    assert "more." in trace._repr_html_()
    assert len(repr(trace)) < 100
    with pytest.raises(na.InputError, match="no target"):
        na.view(trace)


def test_the_slides_of_a_long_diff_stop_after_the_targets_own_flips():
    pairs = [(0, 1), (0, 2), *((3, v) for v in range(4, 30))]
    scene = na.Scene(na.diff(DOLPHINS, flip_pairs(DOLPHINS, pairs), 0), "gcn", "decision")
    html = na.view(scene).html
    assert html.count('<p class="story"') == 3
    assert "the first 2 of 28 flips" in html


def test_the_command_lists_a_targets_flips_and_prints_a_trace(tmp_path, capsys):
    path = tmp_path / "a.csv"
    na.save(flip_pairs(DOLPHINS, [(0, 1), (5, 6)]), path)
    main(["diff", "dolphins", str(path), "--target", DOLPHINS.names[6]])
    assert capsys.readouterr().out.endswith(f"1  Added {DOLPHINS.names[6]} – {DOLPHINS.names[5]}\n")
    main(["diff", "dolphins", str(path), "--json"])
    trace = na.Trace.from_json(capsys.readouterr().out, "a.json", None)
    assert [(flip.pair, flip.by) for flip in trace.flips] == [((0, 1), "diff"), ((5, 6), "diff")]


def test_the_83_targets_of_the_published_nettack_are_found(shared, capsys):
    directory = shared / "attacked"
    main(["diff", str(shared / "networks/cora.npz"), str(directory / "cora_nettack_adj_3.0.npz")])
    counts, _, _, *rows = capsys.readouterr().out.splitlines()
    targets = json.loads((directory / "cora_nettacked_nodes.json").read_text())[
        "attacked_test_nodes"
    ]
    assert counts.startswith("247 flips")
    assert sorted(int(row.split()[1]) for row in rows) == sorted(targets)
