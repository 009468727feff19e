"""The Fast Gradient Attack: Algorithm 1 of Chen et al. 2018 (arXiv:1809.02797)."""

from collections.abc import Iterator

from ...core.network import Flip
from ..state import AttackState


def generate_flips(state: AttackState) -> Iterator[Flip]:
    """Yield the allowed flip with the largest |ĝ|, recomputed each time. Its score is ĝ."""
    while top_flips := state.get_top_flips(1):
        yield top_flips[0]
