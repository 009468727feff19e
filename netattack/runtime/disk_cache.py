"""A disk cache for the slow fits of built-in networks. A user's own network is never stored."""

import hashlib
import platform
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache
from importlib.metadata import distributions
from io import BytesIO
from pathlib import Path

import numpy as np

from ..core.errors import InputError
from ..core.network import Network
from .atomic_write import write_file
from .paths import PACKAGE_DIRECTORY, get_cache_directory

NUMERICAL_LIBRARIES = ("numpy", "scipy", "numba", "torch", "scikit-learn", "gensim", "umap-learn")
MAX_BYTES = 256 * 2**20  # of all cached files together


@cache
def compute_code_digest() -> bytes:
    """Return a hash of the source outside `ui`, the architecture and the libraries' versions.

    It is part of every cache key, so that a change to any of these invalidates the cache.
    """
    ui_directory = PACKAGE_DIRECTORY / "ui"
    paths = (
        path for path in sorted(PACKAGE_DIRECTORY.rglob("*.py")) if ui_directory not in path.parents
    )
    versions = [
        distribution.version
        for name in NUMERICAL_LIBRARIES
        for distribution in distributions(name=name)
    ]
    environment = repr([platform.machine(), *versions]).encode()
    return hashlib.sha256(b"".join(map(Path.read_bytes, paths)) + environment).digest()


def load_or_compute(
    network: Network, key: object, compute: Callable[[], Sequence[np.ndarray]]
) -> Sequence[np.ndarray]:
    """Return the arrays of `compute()`, from the disk cache if `network` is built in.

    `repr(key)` must identify every input of `compute` other than `network`.
    """
    if network.builtin is None:
        return compute()
    shapes = len(network.class_names), getattr(network.features, "shape", None)
    inputs = repr((network.digest, shapes, key)).encode()
    digest = hashlib.sha256(compute_code_digest() + inputs).hexdigest()
    path = get_cache_directory() / "fits" / f"{digest[:32]}.npz"
    with suppress(Exception):  # a corrupt zip file can raise any type of exception
        return _load_arrays(path)
    arrays = compute()
    with suppress(OSError, InputError):  # on a full or read-only disk, nothing is cached
        _save_arrays(path, arrays)
    return arrays


def _load_arrays(path: Path) -> list[np.ndarray]:
    """Return the arrays in `path`. Raise if its CRC-32s fail, or it was saved by another name."""
    with np.load(path) as saved:
        if saved["name"] != path.name or saved.zip.testzip():
            raise ValueError(f"{path} is damaged, or holds another fit.")
        return [saved[f"arr_{index}"] for index in range(saved["array_count"])]


def _save_arrays(path: Path, arrays: Sequence[np.ndarray]) -> None:
    """Write `arrays` to `path`, and delete the oldest files that exceed `MAX_BYTES`."""
    path.parent.mkdir(parents=True, exist_ok=True)
    buffer = BytesIO()
    np.savez(buffer, *arrays, name=path.name, array_count=len(arrays))
    write_file(path, buffer.getvalue())
    total_bytes = 0
    for file in sorted(path.parent.glob("*.npz"), key=lambda file: -file.stat().st_mtime):
        total_bytes += file.stat().st_size
        if total_bytes > MAX_BYTES:
            file.unlink()
