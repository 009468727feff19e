"""Parsing a file in a subprocess, where a crash or a huge allocation cannot harm the caller."""

import os
import subprocess
import sys

from . import parser_process
from .files import InputFile

TIMEOUT_SECONDS = 60
BASE_MEMORY_BYTES = 2**30
COPY_COUNT = 4  # of the file's content that a parser may hold at once


def run_parser(file: InputFile, parser_name: str, failure_message: str) -> bytes:
    """Return the output of `parser_process.PARSERS[parser_name]` for `file`.

    Raises `FileError` with `failure_message` if the parser fails.
    """
    max_memory = BASE_MEMORY_BYTES + COPY_COUNT * len(file.data)
    try:
        result = subprocess.run(
            [sys.executable, "-P", parser_process.__file__, parser_name, str(max_memory)],
            input=file.data,
            capture_output=True,
            timeout=TIMEOUT_SECONDS,
            check=True,
            env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},  # each thread reserves a buffer
        )
    except subprocess.SubprocessError as error:
        raise file.make_error(failure_message) from error
    return result.stdout
