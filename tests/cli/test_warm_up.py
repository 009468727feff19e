"""The `warm-up` command, and the processes in which the server runs it."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from netattack.cli import main, warm_up
from netattack.runtime import precompile


def build_stub_command():
    """Return a command that only appends to the marker file of its part."""
    marker_paths = {part: str(precompile.get_marker_path(part)) for part in warm_up.PARTS}
    precompile.get_marker_path("umap").parent.mkdir()
    script = f"import sys; open({marker_paths}[sys.argv[1]], 'a').write('ran')"
    return sys.executable, "-Sc", script


def test_each_part_runs_once(monkeypatch, tmp_path, capsys):
    monkeypatch.setenv("NETATTACK_DATA", str(tmp_path))
    monkeypatch.delenv("NETATTACK_WARM_UP")
    monkeypatch.setattr(precompile, "WARM_UP_COMMAND", build_stub_command())
    monkeypatch.setattr(precompile, "TIMEOUT_SECONDS", None)
    for is_first in True, False:
        monkeypatch.setattr(precompile, "_processes", {})
        precompile.precompile_first_view(
            lambda part: subprocess.run([*precompile.WARM_UP_COMMAND, part])
        )
        assert precompile.get_marker_path("attack").exists()
        assert precompile.get_marker_path("map").exists()
        assert ("Compiling" in capsys.readouterr().out) == is_first
        precompile.precompile_in_background()
        for part in warm_up.PARTS:
            precompile.wait_for_compilation(part)
        assert {precompile.get_marker_path(part).read_text() for part in warm_up.PARTS} == {"ran"}
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "empty"))
    assert not precompile.get_marker_path("umap").exists()


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux")
def test_a_low_priority_part_restarts_after_the_timeout(monkeypatch, tmp_path):
    monkeypatch.setenv("NETATTACK_DATA", str(tmp_path))
    monkeypatch.delenv("NETATTACK_WARM_UP")
    monkeypatch.setattr(precompile, "_processes", {})
    monkeypatch.setattr(precompile, "TIMEOUT_SECONDS", 0)
    monkeypatch.setattr(precompile, "WARM_UP_COMMAND", ("sh", "-c", "exec sleep 100"))
    process = precompile._start_compilation("umap", is_low_priority=True)
    assert os.getpriority(os.PRIO_PROCESS, process.pid) == 19
    parent_autogroup_path = Path("/proc/self/autogroup")
    if parent_autogroup_path.exists():
        child_autogroup = Path(f"/proc/{process.pid}/autogroup").read_text()
        assert child_autogroup.endswith("nice 19\n")
        assert child_autogroup.split()[0] not in parent_autogroup_path.read_text().split()
    monkeypatch.setattr(precompile, "WARM_UP_COMMAND", build_stub_command())
    precompile.wait_for_compilation("umap")
    assert process.wait() < 0
    assert precompile.get_marker_path("umap").exists()


@pytest.mark.slow
@pytest.mark.parametrize("part", warm_up.PARTS)
def test_every_part_runs_without_an_error(part, monkeypatch, tmp_path):
    """A server would hide the error, and its sessions would wait for the compilation."""
    monkeypatch.setenv("NETATTACK_DATA", str(tmp_path))
    main(["warm-up", "--only", part])
    assert precompile.get_marker_path(part).exists()
