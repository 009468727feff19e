"""numba kernels with a disk cache whose failures cost only a recompilation.

numba's own cache raises on a damaged file or a failed write. It also numbers its data files, reuses
the numbers and writes the index first, so after a failed write, or a race between two processes,
the index can name a file that holds other machine code.

This is the only module that uses numba's private interfaces. Its files stay readable by numba's
own cache, since other programs share those of UMAP.
"""

import hashlib
import pickle
import re
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from types import FunctionType
from typing import Any

from numba import njit
from numba.core import dispatcher
from numba.core.caching import FunctionCache, IndexDataCacheFile, NullCache
from numba.core.serialize import dumps

DIGEST_LENGTH = 16  # hexadecimal digits
DIGEST_SUFFIX = re.compile(rf"\.([0-9a-f]{{{DIGEST_LENGTH}}})\.nbc$")


def compile_kernel(**options: Any) -> Callable[[Any], Any]:
    """Return a decorator like `numba.njit(**options)` that caches the machine code on disk."""

    def decorate(function: FunctionType) -> Any:
        if function.__closure__:
            # Each variant needs its own `__qualname__`, from which numba names files and symbols.
            values = [cell.cell_contents for cell in function.__closure__]
            function.__qualname__ += f"_{_compute_digest(dumps(values))}"
        kernel = njit(**options)(function)
        kernel._cache = _create_cache(function)
        return kernel

    return decorate


@contextmanager
def use_recovering_cache() -> Iterator[None]:
    """Give this module's cache to a library's `cache=True` kernels that are defined in the block.

    It replaces a global of numba's, so the caller must keep other threads from entering it.
    """
    original, dispatcher.FunctionCache = dispatcher.FunctionCache, _create_cache
    try:
        yield
    finally:
        dispatcher.FunctionCache = original


def _create_cache(function: FunctionType) -> Any:
    try:
        return _RecoveringCache(function)
    except RuntimeError:  # none of numba's cache directories is writable
        return NullCache()


def _compute_digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:DIGEST_LENGTH]


class _RecoveringCache(FunctionCache):
    """Treats an entry that cannot be loaded as a miss, and skips one that cannot be saved."""

    def __init__(self, function: FunctionType) -> None:
        super().__init__(function)
        self._cache_file = _ContentAddressedFiles(
            self.cache_path, self._impl.filename_base, self._impl.locator.get_source_stamp()
        )

    def load_overload(self, signature: Any, target_context: Any) -> Any:
        try:
            return super().load_overload(signature, target_context)
        except Exception:  # unpickling damaged bytes can raise any type
            return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(OSError):
            super().save_overload(signature, compiled)


class _ContentAddressedFiles(IndexDataCacheFile):
    """One kernel's index and data files. A data file is named by the digest of its content."""

    def __init__(self, cache_path: str, filename_base: str, source_stamp: object) -> None:
        super().__init__(cache_path, filename_base, source_stamp)
        self._filename_base = filename_base

    def save(self, key: Hashable, data: Any) -> None:
        content = self._dump(data)
        name = f"{self._filename_base}.{_compute_digest(content)}.nbc"
        with self._open_for_write(self._data_path(name)) as file:
            file.write(content)
        index = self._load_index() | {key: name}
        self._save_index(index)
        # Digests are not reused as numbers are, so obsolete data files would accumulate.
        for path in Path(self._cache_path).glob(f"{self._filename_base}.*.nbc"):
            if path.name not in index.values():
                path.unlink(missing_ok=True)

    def _load_index(self) -> dict[Hashable, str]:
        try:
            return super()._load_index()
        except Exception:  # unpickling damaged bytes can raise any type
            return {}

    def _load_data(self, name: str) -> Any:
        """Return None if the digest differs, since damaged machine code can abort the process.

        A file written by numba's own cache, as after a plain `import umap`, has no digest.
        """
        content = Path(self._data_path(name)).read_bytes()
        if (match := DIGEST_SUFFIX.search(name)) and match[1] != _compute_digest(content):
            return None
        return pickle.loads(content)
