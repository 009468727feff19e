"""Derivation of independent random seeds that are the same in every process."""

import zlib

import numpy as np


def derive_seed(seed: int, purpose: str, *numbers: int) -> int:
    """Return a seed for `purpose` and `numbers` whose stream is independent of that of `seed`."""
    entropy = [seed, zlib.crc32(purpose.encode()), *numbers]
    return int(np.random.SeedSequence(entropy).generate_state(1)[0])
