"""The sentence about a shortest attack claims exactly what the search has proved."""

import pytest

import netattack as na
from netattack.attacks.targeted.shortest import ShortestAttack
from netattack.scenes.shortest_search import describe_shortest_attack


@pytest.mark.parametrize(
    ("flip_count", "lower_bound", "expected"),
    [
        (0, 0, "This GCN is already wrong about 1, with no flips."),
        (None, 34, "No flips of 1's links can fool this GCN, however many."),
        (1, 1, "One flip of 1's links is enough to fool this GCN."),
        (2, 2, "No single flip of 1's links can fool this GCN; these 2 do."),
        (
            None,
            1,
            "It takes a flip at least. No attack has been found, and the search is unfinished.",
        ),
        (5, 3, "these 5 do. The search is unfinished, so as few as 3 flips may be enough."),
    ],
)
def test_the_description_matches_the_bounds(flip_count, lower_bound, expected):
    network = na.load("karate")
    trace = None if flip_count is None else na.attack(network, 0, method="dice", budget=flip_count)
    shortest = ShortestAttack(trace=trace, lower_bound=lower_bound)
    assert describe_shortest_attack(shortest, network, 0).endswith(expected)
