"""The walk attack and its random-walk matrix."""

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

import netattack as na
from netattack.attacks.kernels.random_walk_matrix import (
    CONTINUE_PROBABILITY,
    compute_first_row_after_flips,
    compute_rows_after_flip,
    compute_walk_rows,
)
from netattack.evaluation.targets import select_targets
from netattack.models.victims import resolve_victim
from tests.reference import build_random_model, networks


@given(networks(), st.data())
def test_updated_walk_rows_equal_the_dense_inverse(network, data):
    def compute_dense_first_row(adjacency):
        is_linked = adjacency.any(axis=1)
        row = np.zeros(len(adjacency))
        system = np.diag(adjacency.sum(axis=1)) - CONTINUE_PROBABILITY * adjacency
        row[is_linked] = np.linalg.inv(system[is_linked][:, is_linked])[0]
        return row

    partners = st.integers(1, network.n_nodes - 1)
    first, second = data.draw(st.lists(partners, min_size=2, max_size=2, unique=True))
    adjacencies = [network.to_scipy().toarray()]
    for partner in first, second:
        adjacencies.append(adjacencies[-1].copy())
        adjacencies[-1][0, partner] = adjacencies[-1][partner, 0] = 1 - adjacencies[-1][0, partner]
    # An endpoint may be isolated before its flip, but not after it.
    assume(
        adjacencies[1][[0, first]].any(axis=1).all()
        and adjacencies[2][[0, second]].any(axis=1).all()
    )
    signs = 1 - 2 * adjacencies[0][0]
    rows = compute_rows_after_flip(
        compute_walk_rows(network, np.arange(network.n_nodes)), first, signs[first]
    )
    assert rows[0] == pytest.approx(compute_dense_first_row(adjacencies[1]), abs=0.02)
    row = compute_first_row_after_flips(rows, np.array([second]), signs[[second]])[0]
    assert row == pytest.approx(compute_dense_first_row(adjacencies[2]), abs=0.02)


@pytest.mark.parametrize(("name", "degree"), [("dolphins", 2), ("cora", 2), ("polblogs", 40)])
def test_walk_reads_no_test_label(name, degree):
    network = na.load(name)
    model = na.train_gcn(network)
    target = int(np.flatnonzero(network.degrees == degree)[0])
    known_nodes = [target, *model.train_nodes, *model.validation_nodes]
    labels = np.random.default_rng(0).permutation(network.labels)
    labels[known_nodes] = network.labels[known_nodes]
    trace, shuffled_trace = (
        na.attack(variant, target, method="walk", budget=25, model=model)
        for variant in (network, network.with_classes(labels))
    )
    assert len(trace.flips) == 25
    assert trace.flips == shuffled_trace.flips


@given(networks())
def test_walk_isolates_no_node(network):
    trace = na.attack(network, 0, method="walk", budget=25, model=build_random_model(network))
    for step, flip in enumerate(trace.flips, 1):
        assert trace.network_at(step).degrees[list(flip.pair)].all()
        assert np.isfinite(flip.score)


def test_larger_budget_extends_the_flips_beyond_the_first_candidates():
    network = na.planted(300)
    short_flips, long_flips = (
        na.attack(network, 0, method="walk", budget=budget).flips for budget in (5, 120)
    )
    assert long_flips[:5] == short_flips
    assert len({flip.pair for flip in long_flips}) == 120


@pytest.mark.slow
def test_walk_needs_fewer_flips_than_fga_against_deepwalk():
    table = na.compare(
        na.load("football"),
        attacks=["fga-direct", "walk"],
        victims=["deepwalk"],
        count=24,
        preset="fast",
        jobs=1,
    )
    assert table["aml"][1] < table["aml"][0]


@pytest.mark.slow
def test_walk_succeeds_on_targets_whose_degree_exceeds_the_budget():
    network = na.load("polblogs")
    victim = resolve_victim("deepwalk", preset="fast")
    model = na.train_gcn(network)
    nodes = np.array(select_targets(network, "uniform", count=200))
    nodes = nodes[np.isin(network.degrees[nodes], range(30, 45))][:6]
    nodes = nodes[victim.predict_targets(network, nodes, 0).argmax(axis=1) == network.labels[nodes]]
    assert len(nodes) >= 4
    for node in nodes.tolist():
        attacked = na.attack(network, node, method="walk", model=model).network_at(20)
        assert victim.predict_targets(attacked, [node], 1).argmax() != network.labels[node]
