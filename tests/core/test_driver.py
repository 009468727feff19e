"""Tests of the loop that applies an attack's perturbations."""

import pytest

import netattack as na
from netattack.core.driver import PerturbationLog, StopCause, run_attack
from netattack.core.editor import NetworkEditor

NETWORK = na.Network.from_links([], names=range(8))
FLIPS = [na.Flip(0, node, added=True) for node in range(1, 8)]


@pytest.mark.parametrize(
    ("budget", "max_degree", "expected_cause", "expected_count"),
    [
        (0, 9, StopCause.BUDGET, 0),
        (7, 9, StopCause.BUDGET, 7),
        (8, 9, StopCause.EXHAUSTED, 7),
        (8, 3, StopCause.PREDICATE, 3),
        (3, 3, StopCause.PREDICATE, 3),
    ],
)
def test_the_loop_requests_only_the_flips_that_it_applies(
    budget, max_degree, expected_cause, expected_count
):
    log = PerturbationLog(NETWORK)
    attack = iter(FLIPS)
    cause = run_attack(
        log, attack, budget, should_stop=lambda log: log.network.degrees[0] >= max_degree
    )
    assert cause is expected_cause
    assert log.perturbations == FLIPS[:expected_count]
    assert list(attack) == FLIPS[expected_count:]


def test_batches_are_truncated_to_the_budget_and_copy_the_matrix_once(monkeypatch):
    copies = []
    build_adjacency = NetworkEditor._build_adjacency

    def record_copy(editor):
        copies.append(editor)
        return build_adjacency(editor)

    monkeypatch.setattr(NetworkEditor, "_build_adjacency", record_copy)
    log = PerturbationLog(NETWORK, FLIPS[:1])
    reports = []
    run_attack(log, [FLIPS[1:4], FLIPS[4:]], 5, progress=lambda *report: reports.append(report))
    assert reports == [(4, 5), (5, 5)]
    assert log.network.get_neighbors(0).tolist() == [1, 2, 3, 4, 5]
    assert len(copies) == 1
