"""Fixtures for tests that drive the dashboard in Chromium."""

import os
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from benchmarks.browser import CHROMIUM_PATH, create_browser_context, launch_chromium, start_server

expect.set_options(timeout=120_000)


@pytest.fixture(scope="module")
def browser():
    if not CHROMIUM_PATH:
        end_test = pytest.fail if os.environ.get("REQUIRE_BROWSER") else pytest.skip
        end_test("needs Chromium on PATH, or its path in CHROMIUM")
    with launch_chromium() as instance:
        yield instance


@pytest.fixture(scope="session")
def server(cache_directory):
    """The URL of a dashboard that all tests share."""
    with start_server() as (url, _):
        yield url


@pytest.fixture(scope="module")
def browser_context(browser):
    """A context whose tabs share compiled scripts, which saves a third of each page load."""
    return create_browser_context(browser)


@pytest.fixture
def page(browser_context):
    """A tab with a new session. The test fails on any exception or request to another host."""
    page = browser_context.new_page()
    hosts = set()
    errors = []
    page.on("request", lambda request: hosts.add(urlsplit(request.url).hostname))
    page.on("pageerror", lambda error: errors.append(error))
    yield page
    exception_count = page.get_by_test_id("stException").count()
    page.close()
    assert hosts <= {"127.0.0.1", None}
    assert not errors
    assert not exception_count
