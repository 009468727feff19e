"""Fixtures for the tests that run the dashboard through Streamlit's `AppTest`."""

from unittest.mock import patch

import pytest
from streamlit.components.v2.component_manager import BidiComponentManager

pytest.register_assert_rewrite("tests.ui.app_session")


@pytest.fixture(scope="session", autouse=True)
def disable_component_discovery():
    """Stop each new `AppTest` from searching every installed package's metadata for components."""
    with patch.object(BidiComponentManager, "discover_and_register_components"):
        yield
