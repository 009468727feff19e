"""Tests of a read-only installation, and of a process with restricted CPU affinity."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from netattack.runtime.paths import PACKAGE_DIRECTORY

requires_linux = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux")

# The libraries are imported before `setuid`, since root's Python may be unreadable to other users.
READ_ONLY_SCRIPT = """
import os, numba, lazy_loader, platformdirs, scipy.sparse.csgraph, difflib, json, uuid
numba.njit(lambda: 1)()
if os.getuid() == 0:
    os.setuid(54321)
import netattack as na
from netattack.runtime.paths import get_cache_directory
from netattack.evaluation.betweenness import compute_betweenness
assert na.__file__.startswith(os.getcwd())
network = na.Network.from_links([(0, 1), (1, 2)], names="abc")
print(compute_betweenness(network).argmax(), get_cache_directory())
"""


@pytest.mark.slow
@requires_linux
def test_a_read_only_installation_runs_without_a_home_directory():
    with tempfile.TemporaryDirectory() as root:
        shutil.copytree(
            PACKAGE_DIRECTORY, Path(root, "netattack"), ignore=shutil.ignore_patterns("__py*")
        )
        for directory, _, _ in os.walk(root):
            Path(directory).chmod(0o555)
        output = subprocess.check_output(
            [sys.executable, "-c", READ_ONLY_SCRIPT],
            cwd=root,
            env={"HOME": f"{root}/none"},
            text=True,
        )
    central_node, cache_directory = output.split()
    assert central_node == "1"
    assert not cache_directory.startswith(root) and not Path(cache_directory).exists()


@requires_linux
def test_core_count_respects_cpu_affinity():
    script = (
        "import os; os.sched_setaffinity(0, [min(os.sched_getaffinity(0))]);"
        "from netattack.runtime.threads import CORE_COUNT; print(CORE_COUNT)"
    )
    assert subprocess.check_output([sys.executable, "-c", script]).split() == [b"1"]
