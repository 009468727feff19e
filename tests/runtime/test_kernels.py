"""Tests that the kernel cache recovers from corrupt files and failed writes."""

import errno
import os
import pickle
import shutil
import subprocess
import sys
from pathlib import Path

import numba
import pytest
from numba.core.caching import IndexDataCacheFile

from netattack.models.embeddings import grarep, skipgram
from netattack.runtime.kernels import compile_kernel, use_recovering_cache
from netattack.runtime.paths import PACKAGE_DIRECTORY

CORRUPTIONS = {
    "empty": lambda content: b"",
    "truncated": lambda content: content[: len(content) // 2],
    "garbage": lambda content: bytes(reversed(content)),
    "other_pickle": lambda content: pickle.dumps(numba.__version__) + pickle.dumps(None),
}


def double(value):
    return 2 * value


def compile_package_kernel():
    """Each call returns a new dispatcher, which has only the disk cache, as in a new process."""
    return compile_kernel()(double)


def compile_library_kernel():
    with use_recovering_cache():
        return numba.njit(cache=True)(double)


def compile_multiplier(factor):
    @compile_kernel()
    def multiply(value):
        return factor * value

    return multiply


def is_loaded_from_cache(kernel):
    assert kernel(3) == 6
    return bool(kernel.stats.cache_hits)


def fail_writes(monkeypatch, suffix):
    """Simulate a full disk for the cache files whose names end in `suffix`."""
    open_for_write = IndexDataCacheFile._open_for_write

    def open_or_fail(self, path):
        if path.endswith(suffix):
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        return open_for_write(self, path)

    monkeypatch.setattr(IndexDataCacheFile, "_open_for_write", open_or_fail)


@pytest.fixture(autouse=True)
def cache_directory(monkeypatch, tmp_path):
    directory = tmp_path / "kernels"
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(directory))
    return directory


@pytest.mark.slow
@pytest.mark.parametrize("compile_double", [compile_package_kernel, compile_library_kernel])
@pytest.mark.parametrize("pattern", ["*.nbi", "*.nbc"])
@pytest.mark.parametrize("corruption", CORRUPTIONS)
def test_a_damaged_file_is_compiled_again_and_replaced(
    cache_directory, compile_double, pattern, corruption
):
    assert not is_loaded_from_cache(compile_double())
    (path,) = cache_directory.rglob(pattern)
    path.write_bytes(CORRUPTIONS[corruption](path.read_bytes()))
    assert not is_loaded_from_cache(compile_double())
    assert is_loaded_from_cache(compile_double())
    assert len(list(cache_directory.rglob("*.nbc"))) == 1


def test_a_data_file_with_other_machine_code_is_not_loaded(cache_directory):
    compile_multiplier(5)(1)
    (other_path,) = cache_directory.rglob("*.nbc")
    compile_multiplier(2)(1)
    (path,) = set(cache_directory.rglob("*.nbc")) - {other_path}
    shutil.copyfile(other_path, path)
    assert not is_loaded_from_cache(compile_multiplier(2))


@pytest.mark.parametrize("suffix", [".nbi", ".nbc"])
def test_a_failed_write_leaves_no_entry_for_other_machine_code(
    monkeypatch, cache_directory, suffix
):
    """An upgrade leaves the data files, but no valid index."""
    compile_package_kernel()(1)
    next(cache_directory.rglob("*.nbi")).unlink()
    with monkeypatch.context() as patch:
        fail_writes(patch, suffix)
        assert compile_package_kernel()(0.25) == 0.5
    assert compile_package_kernel()(0.25) == 0.5


def test_each_signature_stays_cached():
    for expected_hit_count in 0, 2:
        kernel = compile_package_kernel()
        assert (kernel(3), kernel(0.25)) == (6, 0.5)
        assert len(kernel.stats.cache_hits) == expected_hit_count


@pytest.mark.parametrize("compile_double", [compile_package_kernel, compile_library_kernel])
def test_a_kernel_runs_without_a_writable_directory(monkeypatch, cache_directory, compile_double):
    monkeypatch.setattr(numba.config, "CACHE_LOCATOR_CLASSES", "UserProvidedCacheLocator")
    defined_earlier = compile_double()
    shutil.rmtree(cache_directory)
    cache_directory.touch()  # permissions would not stop root
    assert defined_earlier(3) == compile_double()(3) == 6


def test_the_files_are_shared_with_numbas_own_cache(cache_directory):
    def compile_plain_kernel():
        return numba.njit(cache=True)(double)

    compile_plain_kernel()(3)
    assert is_loaded_from_cache(compile_library_kernel())
    shutil.rmtree(cache_directory)
    compile_library_kernel()(3)
    assert is_loaded_from_cache(compile_plain_kernel())


def test_each_variant_of_a_closure_has_its_own_index(cache_directory):
    for expected_hit_count in 0, 1:
        for factor in 2, 5:
            kernel = compile_multiplier(factor)
            assert kernel(3) == 3 * factor
            assert len(kernel.stats.cache_hits) == expected_hit_count
    assert len(list(cache_directory.rglob("*.nbi"))) == 2


def test_each_variant_of_an_embedding_kernel_has_its_own_name():
    factories = skipgram._get_pair_kernel, skipgram._get_window_kernel
    kernels = [create.__wrapped__(dim) for create in factories for dim in (20, 128)]
    kernels += [
        grarep._get_product_kernel.__wrapped__(*key)
        for key in [(16, False), (16, True), (32, True)]
    ]
    assert len({kernel.py_func.__qualname__ for kernel in kernels}) == len(kernels)


def test_no_kernel_in_the_package_uses_numbas_own_cache():
    paths = [path for path in PACKAGE_DIRECTORY.rglob("*.py") if b"cache=True" in path.read_bytes()]
    assert paths == [PACKAGE_DIRECTORY / "runtime" / "kernels.py"]


# This replaces UMAP, whose kernels take a minute to compile. Like UMAP, it compiles on import.
FAKE_UMAP = """
import numba

@numba.njit("int64(int64)", cache=True)
def identity(value):
    return value

class UMAP:
    def __init__(self, **options):
        pass

    def fit_transform(self, vectors):
        return vectors[:, :2]
"""
UMAP_SCRIPT = """
import pathlib, sys, numpy, umap
from netattack.projections import projection

(index_path,) = pathlib.Path(umap.identity.stats.cache_path).glob("*.nbi")
index_path.write_bytes(b"garbage")
del sys.modules["umap"]
projection.prepare_umap(numpy.eye(6, dtype="float32"))(None)
"""


@pytest.mark.slow
def test_a_umap_projection_is_fitted_despite_a_damaged_cache(tmp_path):
    Path(tmp_path, "umap.py").write_text(FAKE_UMAP)
    environment = os.environ | {"PYTHONPATH": str(PACKAGE_DIRECTORY.parent)}
    subprocess.run([sys.executable, "-c", UMAP_SCRIPT], cwd=tmp_path, env=environment, check=True)
