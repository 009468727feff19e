import os
from pathlib import Path

import pytest
from hypothesis import settings

SHARED_DIRECTORY = Path(__file__).parents[2] / "shared"
os.environ["NETATTACK_WARM_UP"] = "0"  # or every test's server would start more processes
os.environ["OMP_WAIT_POLICY"] = "PASSIVE"  # idle threads would spin on the other worker's core

settings.register_profile("quick", max_examples=25, deadline=None, derandomize=True, database=None)
settings.register_profile("thorough", deadline=None, database=None, print_blob=True)
settings.load_profile("quick")


@pytest.fixture(scope="session", autouse=True)
def cache_directory(tmp_path_factory):
    """An empty cache, so that no test reads or writes the user's."""
    directory = tmp_path_factory.mktemp("data")
    os.environ["NETATTACK_DATA"] = str(directory)
    return directory


@pytest.fixture(scope="session")
def shared():
    if not SHARED_DIRECTORY.is_dir():
        pytest.skip("needs the real files in ../shared")
    return SHARED_DIRECTORY
