"""Standard streams that keep the control characters in users' text from the terminal."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from typing import Any, TextIO

from ..core.escaping import escape_control_characters


class EscapingStream:
    """Writes to `stream` with every control character escaped, except those in `keep`.

    `print` writes its line terminator in a call of its own. So one `print` gives one line, whatever
    line breaks its arguments contain.
    """

    def __init__(self, stream: TextIO, keep: str) -> None:
        self._stream = stream
        self._keep = keep

    def write(self, text: str) -> int:
        self._stream.write(text if text == "\n" else escape_control_characters(text, self._keep))
        return len(text)

    def flush(self) -> None:
        self._stream.flush()

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)


@contextmanager
def escape_output(is_multiline: bool) -> Iterator[None]:
    """Escape both standard streams. `is_multiline` keeps the line breaks of standard output.

    Standard error keeps line breaks for warnings and progress bars, so notes and error messages
    escape their own text.
    """
    with (
        redirect_stdout(EscapingStream(sys.stdout, keep="\n" if is_multiline else "")),
        redirect_stderr(EscapingStream(sys.stderr, keep="\r\n")),
    ):
        yield
