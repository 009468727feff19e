"""A real server and a real Chromium, for the browser tests and the benchmarks."""

import os
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from playwright.sync_api import Browser, BrowserContext, Page, sync_playwright

ROOT = Path(__file__).parents[1]
STREAMLIT_COMMAND = (sys.executable, "-m", "streamlit", "run", str(ROOT / "app.py"))
BROWSER_EXECUTABLES = "chromium-headless-shell", "chromium", "google-chrome"  # the lightest first
CHROMIUM_PATH = os.environ.get("CHROMIUM") or next(
    filter(None, map(shutil.which, BROWSER_EXECUTABLES)), None
)
EXIT_TIMEOUT_SECONDS = 5


@contextmanager
def start_server(
    command: Sequence[Any] = STREAMLIT_COMMAND, port: int = 0, **popen_options: Any
) -> Iterator[tuple[str, subprocess.Popen]]:
    """Start the dashboard on loopback, by default on a free port. Yield its URL and process."""
    if not port:
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            port = probe.getsockname()[1]
    options = ["--server.port", str(port), "--server.headless", "true"]
    process = subprocess.Popen([*command, *options], stdout=subprocess.DEVNULL, **popen_options)
    try:
        for _ in range(15_000):
            with socket.socket() as client:
                if client.connect_ex(("127.0.0.1", port)) == 0 or process.poll() is not None:
                    break
            time.sleep(0.02)
        yield f"http://127.0.0.1:{port}", process
    finally:
        process.terminate()  # a normal exit lets `make coverage` record the server's lines
        with suppress(subprocess.TimeoutExpired):
            process.wait(EXIT_TIMEOUT_SECONDS)
        process.kill()
        process.wait()


@contextmanager
def launch_chromium() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM_PATH, args=["--disable-gpu"])


def create_browser_context(
    browser: Browser, width: int = 1366, height: int = 768, theme: str = "light"
) -> BrowserContext:
    context = browser.new_context(viewport={"width": width, "height": height}, color_scheme=theme)
    context.set_default_timeout(120_000)
    return context


def create_page(browser: Browser, **context_options: Any) -> Page:
    return create_browser_context(browser, **context_options).new_page()


def select_option(page: Page, label: Any, option: str) -> None:
    combobox = page.get_by_role("combobox", name=label).first
    combobox.click()
    combobox.fill(option)
    page.get_by_role("option", name=option).first.click()
