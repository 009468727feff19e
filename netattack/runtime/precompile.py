"""Filling numba's cache in subprocesses, because compilation holds the GIL and stalls every page.

A `part` is the name of a group of kernels. `cli/warm_up.py` defines the calls that compile each.
"""

import atexit
import hashlib
import os
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

from .disk_cache import compute_code_digest
from .paths import get_cache_directory

WARM_UP_COMMAND = (sys.executable, "-P", "-m", "netattack", "warm-up", "--only")
TIMEOUT_SECONDS = 10  # after this, an awaited part is restarted at normal priority

_lock = threading.Lock()
_processes: dict[str, subprocess.Popen[bytes] | None] = {}  # by part; None if already compiled


def precompile_first_view(compile_in_process: Callable[[str], None]) -> None:
    """Compile what the first page needs, then start the other parts in the background.

    Call it before the server starts. `compile_in_process(part)` compiles one of the parts in this
    process, which thereby keeps the modules and kernels that the part loads.
    """
    attack_process = _start_compilation("attack", is_low_priority=False)
    if needs_compilation("map"):
        print("Compiling for the first start, which takes some seconds...", flush=True)
        compile_in_process("map")
    if attack_process:
        attack_process.wait()
    precompile_in_background()


def precompile_in_background() -> None:
    """Start low-priority subprocesses for the parts that the first page does not need."""
    for part in "umap", "others":
        _start_compilation(part, is_low_priority=True)


def wait_for_compilation(part: str) -> None:
    """Wait for the subprocess that compiles `part`, if there is one. This is not thread-safe."""
    if process := _processes.get(part):
        try:
            process.wait(TIMEOUT_SECONDS)
        except subprocess.TimeoutExpired:  # on a busy machine, a low-priority process can starve
            process.kill()
            _spawn_process(part, is_low_priority=False).wait()


def get_marker_path(part: str) -> Path:
    """Return the path of the file whose existence means that `part` is compiled.

    The path changes with the code, the installation, the Python version and `NUMBA_CACHE_DIR`.
    """
    files = [spec.origin for name in ("netattack", "umap") if (spec := find_spec(name))]
    install_times = [Path(str(file)).stat().st_ctime for file in files]
    key = repr([install_times, sys.version, os.environ.get("NUMBA_CACHE_DIR")]).encode()
    digest = hashlib.sha256(compute_code_digest() + key).hexdigest()
    return get_cache_directory() / "warm" / f"{part}-{digest[:16]}"


def needs_compilation(part: str) -> bool:
    """Return whether `part` has no marker file, unless `NETATTACK_WARM_UP=0` disables warm-up."""
    is_enabled = os.environ.get("NETATTACK_WARM_UP") != "0"
    return is_enabled and not os.access(get_marker_path(part), os.F_OK)


def _start_compilation(part: str, is_low_priority: bool) -> subprocess.Popen[bytes] | None:
    """Return the subprocess for `part`, which is started once, or None if none is needed."""
    with _lock:
        if part not in _processes:
            _processes[part] = (
                _spawn_process(part, is_low_priority) if needs_compilation(part) else None
            )
        return _processes[part]


def _spawn_process(part: str, is_low_priority: bool) -> subprocess.Popen[bytes]:
    """Start a subprocess that compiles `part`.

    Its errors are discarded, because the page that needs `part` will raise them again.
    """
    process = subprocess.Popen(
        [*WARM_UP_COMMAND, part],
        env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
        stdin=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=is_low_priority,
        creationflags=getattr(subprocess, "IDLE_PRIORITY_CLASS", 0) if is_low_priority else 0,
    )
    if is_low_priority and hasattr(os, "setpriority"):
        _lower_priority(process.pid)
    atexit.register(process.kill)
    threading.Thread(target=process.wait, daemon=True).start()  # reaps the process when it exits
    return process


def _lower_priority(pid: int) -> None:
    """Give the process `pid` and its Linux autogroup the lowest priority.

    A nice value applies only within an autogroup, and the user's browser is in another one.
    """
    os.setpriority(os.PRIO_PROCESS, pid, 19)
    with suppress(OSError):
        Path(f"/proc/{pid}/autogroup").write_text("19")
        time.sleep(0.11)  # Linux accepts at most one such write every 0.1 seconds
