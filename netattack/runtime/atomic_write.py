"""Writing a file so that a failure leaves its old content intact."""

import errno
import os
import re
import shutil
import uuid
from contextlib import suppress
from os import PathLike
from pathlib import Path

from ..core.errors import InputError
from .paths import to_path

DESCRIPTOR_PATH_PATTERN = re.compile(r"/dev/std(out|err)|/(dev|proc/\w+)/fd/\d+")
# Renaming fails with these in a read-only or sticky directory, and on a bind-mounted file.
IRREPLACEABLE_ERRNOS = (errno.EACCES, errno.EPERM, errno.EROFS, errno.EBUSY)


def validate_output_path(path: str | PathLike[str]) -> Path:
    """Return `path`, with symlinks resolved, or raise `InputError` if it cannot be written.

    Call it before a long computation, so that an invalid `path` is reported at once.
    """
    file = to_path(path)
    try:
        with suppress(FileNotFoundError):
            file.stat()  # raises for a name that is too long, or a symlink loop
        if is_stream(file):
            return file
        file = file.resolve()  # so that a symlink's target is replaced, not the symlink
        if file.is_dir():
            raise InputError(f"Cannot write {path}: it is a directory.")
        if not file.parent.is_dir():
            raise InputError(f"Cannot write {path}: its directory does not exist.")
        if not os.access(file if file.exists() else file.parent, os.W_OK):
            raise InputError(f"Cannot write {path}: permission denied.")
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from error
    return file


def is_stream(file: Path) -> bool:
    """Return whether `file` is a device, a pipe, or a file descriptor such as /dev/stdout."""
    is_special = file.exists() and not (file.is_file() or file.is_dir())
    return is_special or bool(DESCRIPTOR_PATH_PATTERN.fullmatch(str(file)))


def write_file(path: str | PathLike[str], data: bytes) -> None:
    """Write `data` to `path`, or raise `InputError`. A stream is appended to, a file replaced.

    The replacement is atomic unless the file cannot be renamed over. `BrokenPipeError` propagates.
    """
    file = validate_output_path(path)
    try:
        if is_stream(file):
            with file.open("ab") as stream:
                stream.write(data)
        elif not _try_atomic_replace(file, data):
            _overwrite_in_place(file, data)
    except BrokenPipeError:
        raise  # the reader closed the pipe, which is not an input error
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from error


def _try_atomic_replace(file: Path, data: bytes) -> bool:
    """Write `data` to a temporary file, and rename that to `file`.

    Return False if `file` exists and cannot be replaced by renaming.
    """
    temporary_path = file.with_name(f".{uuid.uuid4().hex}.part")
    try:
        with temporary_path.open("xb") as stream:
            if file.exists():
                shutil.copymode(file, temporary_path)
            stream.write(data)
            stream.flush()
            os.fsync(stream.fileno())
        temporary_path.replace(file)
    except OSError as error:
        if error.errno in IRREPLACEABLE_ERRNOS and file.exists():
            return False
        raise
    finally:
        with suppress(OSError):
            temporary_path.unlink()
    return True


def _overwrite_in_place(file: Path, data: bytes) -> None:
    """Overwrite `file` with `data`, without a temporary file.

    The bytes beyond the old size are written first, so that a full disk raises an error while the
    old content is still intact.
    """
    old_size = file.stat().st_size
    try:
        with file.open("ab") as stream:
            stream.write(data[old_size:])
    except BaseException:
        os.truncate(file, old_size)
        raise
    with file.open("r+b") as stream:
        stream.write(data[:old_size])
        stream.truncate(len(data))
