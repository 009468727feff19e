"""Tests of the disk cache's scope, its keys and its recovery from corrupt files."""

from dataclasses import replace
from io import BytesIO
from types import SimpleNamespace

import numpy as np
import pytest

import netattack as na
from netattack.runtime import disk_cache


def test_only_built_in_networks_are_cached(tmp_path, monkeypatch):
    monkeypatch.setenv("NETATTACK_DATA", str(tmp_path))
    network = na.load("karate")
    scene = na.Scene(na.attack(replace(network, builtin=None), "5", budget=1))
    scene.compute_frame(1)
    scene.compute_effects()
    assert not list(tmp_path.rglob("*"))

    assert load_or_store([0, 1, 2], network=network).tolist() == [0, 1, 2]
    assert disk_cache.load_or_compute(network, "key", pytest.fail)[0].tolist() == [0, 1, 2]
    (path,) = tmp_path.rglob("*.npz")
    path.write_bytes(path.read_bytes()[:50])
    assert load_or_store([0, 1], network=network).tolist() == [0, 1]


@pytest.fixture
def fits_directory(tmp_path, monkeypatch):
    monkeypatch.setenv("NETATTACK_DATA", str(tmp_path))
    return tmp_path / "fits"


def load_or_store(value, key="key", network=None):
    """Return the array that is cached under `key`, or else cache and return `value`."""
    network = network or na.load("karate")
    return disk_cache.load_or_compute(network, key, lambda: [np.array(value)])[0]


def test_a_corrupt_file_is_recomputed(fits_directory):
    load_or_store(1, "another key")
    (other_file,) = fits_directory.iterdir()
    load_or_store(2)
    (file,) = set(fits_directory.iterdir()) - {other_file}
    content = file.read_bytes()
    buffer = BytesIO()
    np.savez(buffer, np.zeros(3), np.zeros(3))
    for offset, byte in enumerate(content):
        file.write_bytes(content[:offset] + bytes([byte ^ 1]) + content[offset + 1 :])
        # A flipped bit in a time stamp or in padding is a cache hit, and any other a miss.
        assert load_or_store(2) == 2
    for corrupt_content in b"", content[:-1], other_file.read_bytes(), buffer.getvalue():
        file.write_bytes(corrupt_content)
        assert load_or_store(3) == 3
        assert load_or_store(4) == 3


def test_the_key_covers_the_whole_network_and_the_libraries(fits_directory, monkeypatch):
    karate = na.load("karate")
    column = np.ones((34, 1))
    variants = [
        karate,
        replace(karate, labels=1 - karate.labels),
        replace(karate, class_names=(*karate.class_names, "a third")),
        replace(karate, features=column),
        replace(karate, features=2 * column),
        replace(karate, features=np.hstack([column, 0 * column])),
        replace(karate, adjacency=karate.apply_flips([karate.build_flip(0, 1)]).adjacency),
    ]
    for index, network in enumerate(variants):
        assert load_or_store(index, network=network) == index
    monkeypatch.setattr(disk_cache, "distributions", lambda name: [SimpleNamespace(version="0.1")])
    uncached_digest = disk_cache.compute_code_digest.__wrapped__
    monkeypatch.setattr(disk_cache, "compute_code_digest", uncached_digest)
    assert load_or_store(-1) == -1
