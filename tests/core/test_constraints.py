"""Tests of which flips each attack mode allows."""

from itertools import permutations

import pytest

import netattack as na
from netattack.core.constraints import Constraints

NETWORK = na.Network.from_links([(0, 1), (1, 2)], names="abcd")


@pytest.mark.parametrize(
    ("mode", "expected"),
    [("direct", [True, False]), ("indirect", [False, True]), ("unlimited", [True, True])],
)
def test_the_mode_decides_by_whether_a_flip_touches_the_target(mode, expected):
    constraints = Constraints(1, mode)
    assert [constraints.allows(NETWORK.build_flip(3, node)) for node in (1, 2)] == expected
    for u, v in permutations(range(4), 2):
        mask = constraints.get_partner_mask(u, 4)
        assert mask[v] == constraints.allows(NETWORK.build_flip(u, v))
        assert not mask[u]


@pytest.mark.parametrize(
    ("u", "v", "message"),
    [
        ("b", "a", "b – a was flipped at step 1"),
        ("c", "d", "In direct mode, only the links of b"),
        ("b", "b", "two different nodes"),
    ],
)
def test_a_forbidden_flip_is_refused_with_its_reason(u, v, message):
    with pytest.raises(na.InputError, match=message):
        Constraints(1, "direct").build_flip(NETWORK, [NETWORK.build_flip("a", "b")], u, v)
