"""The fixtures of the file readers' tests, for the tests of `load`'s options."""

from tests.io.conftest import load_content, write_file

__all__ = ["load_content", "write_file"]
