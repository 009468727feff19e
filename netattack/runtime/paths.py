"""The directories of the package, of the dashboard's files and of the user's cache."""

import atexit
import os
import shutil
import sys
import tempfile
from contextlib import suppress
from functools import cache
from pathlib import Path

import platformdirs

from ..core.errors import InputError, format_short_repr

PACKAGE_DIRECTORY = Path(__file__).parents[1]
# A wheel carries app.py, pages and assets inside the package; a checkout has them beside it.
_WHEEL_APP_DIRECTORY = PACKAGE_DIRECTORY / "_app"
APP_DIRECTORY = _WHEEL_APP_DIRECTORY if _WHEEL_APP_DIRECTORY.is_dir() else PACKAGE_DIRECTORY.parent
ASSETS_DIRECTORY = APP_DIRECTORY / "assets"


def to_path(path: object) -> Path:
    """Return `path` as a `Path`, or raise `InputError` if the file system cannot represent it."""
    with suppress(TypeError, UnicodeError):
        file = Path(path)  # type: ignore[arg-type]
        if b"\0" not in os.fsencode(file):
            return file
    raise InputError(f"Expected a path; got {format_short_repr(path)}.")


def get_cache_directory() -> Path:
    """Return the directory for downloads and cached fits.

    It is `NETATTACK_DATA`, or else the user's cache directory, or else a temporary directory.
    """
    if configured := os.environ.get("NETATTACK_DATA"):
        return Path(configured)
    with suppress(RuntimeError):  # there is no home directory
        directory = platformdirs.user_cache_path("netattack")
        if os.access(directory, os.R_OK) or _can_create_directory(directory):
            return directory
    return _get_temporary_directory()


def configure_numba_cache() -> None:
    """Set `NUMBA_CACHE_DIR` to a writable directory, unless it is already set.

    Without one, every process compiles this package's kernels and UMAP's again.
    """
    if not os.environ.get("NUMBA_CACHE_DIR"):
        directory = get_cache_directory() / "kernels"
        os.environ["NUMBA_CACHE_DIR"] = str(
            directory if _can_create_directory(directory) else _get_temporary_directory()
        )
        if "numba" in sys.modules:
            sys.modules["numba"].config.reload_config()


def _can_create_directory(directory: Path) -> bool:
    """Return whether `directory`, or else its nearest existing ancestor, is writable."""
    existing = next(
        path for path in (directory, *directory.absolute().parents) if os.access(path, os.F_OK)
    )
    return os.access(existing, os.W_OK) and existing.is_dir()


@cache
def _get_temporary_directory() -> Path:
    """Return a directory that is deleted at exit.

    Only this user can access it, because numba executes the code that it finds there.
    """
    directory = tempfile.mkdtemp(prefix="netattack-")
    atexit.register(shutil.rmtree, directory, ignore_errors=True)
    return Path(directory)
