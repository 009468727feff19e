"""Memory settings for netattack's own processes. Importing the library does not apply them."""

import os
from pathlib import Path


def use_huge_pages() -> None:
    """Make torch allocate transparent huge pages, as NumPy does by default.

    Page faults otherwise take nearly half of the training time of a large GAT.
    """
    if Path("/sys/kernel/mm/transparent_hugepage").exists():  # otherwise torch emits a warning
        os.environ.setdefault("THP_MEM_ALLOC_ENABLE", "1")
