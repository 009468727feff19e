"""The files, notes and progress that commands write beside their main output.

A command validates each output path before it starts its computation.
"""

import sys
from codecs import BOM_UTF8
from collections.abc import Iterable
from pathlib import Path

from ..core.errors import InputError
from ..core.escaping import escape_control_characters
from ..runtime.atomic_write import is_stream, validate_output_path, write_file
from ..traces.trace import Trace


def validate_html_path(path: Path) -> None:
    if path.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"--html must name a file that ends in .html; got {path}.")
    validate_output_path(path)


def write_slideshow(path: Path, trace: Trace) -> None:
    from ..figures.slides import slideshow
    from ..scenes.scene import Scene

    write_file(path, slideshow(Scene(trace)).encode())


def validate_table_path(path: Path, header: bytes, description: str) -> None:
    """Raise `InputError` unless `path` is new, empty, a stream or a table starting with `header`.

    `description` names that kind of table in the message.
    """
    file = validate_output_path(path)
    if not file.exists() or is_stream(file):
        return
    with file.open("rb") as stream:
        prefix = stream.read(99).removeprefix(BOM_UTF8)[: len(header)]
    if prefix not in (b"", header):
        raise InputError(f"{path} exists and is not {description}. Choose another file.")


def print_notes(notes: Iterable[object]) -> None:
    """Print `notes` to standard error.

    Call it after the computation, so that a command that fails prints only its one-line error.
    """
    for note in notes:
        print(f"Note: {escape_control_characters(str(note))}", file=sys.stderr)


def show_progress(completed_count: int, total_count: int) -> None:
    """Update a progress line on standard error, but only if that is a terminal."""
    if sys.stderr.isatty():
        end = "\n" if completed_count == total_count else ""
        print(f"\r{completed_count:,} of {total_count:,}", end=end, file=sys.stderr, flush=True)
