import json
import os
import subprocess
import sys
import time
from contextlib import contextmanager
from urllib.parse import urlsplit

import nbformat
from playwright.sync_api import expect

from benchmarks.browser import ROOT, create_page

MARKUP_NAME = '<img src=x onerror=alert(1)> "$a$"'
CELLS = [
    "import netattack as na\n"
    "k = na.load('karate')\n"
    f"g = na.Network.from_links(k.links, names=[{MARKUP_NAME!r}, *k.names[1:]], labels=k.labels)\n"
    "g",
    "trace = na.attack(g, 0, method='dice', budget=2)\ntrace",
    "na.view(na.Scene(trace, 'gcn', 'decision'))",
    "na.view(na.Scene(na.diff(g, trace.network_at(2), 0), 'gcn', 'decision'))",
]


@contextmanager
def start_jupyter(directory):
    """Start a server on loopback, with its configuration in `directory`. Yield a notebook's URL."""
    cells = [nbformat.v4.new_code_cell(cell) for cell in CELLS]
    metadata = {"kernelspec": {"name": "python3", "display_name": "Python"}}
    nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata=metadata), directory / "a.ipynb")
    directory_variables = (
        "JUPYTER_CONFIG_DIR",
        "JUPYTER_DATA_DIR",
        "JUPYTER_RUNTIME_DIR",
        "IPYTHONDIR",
    )
    env = (
        os.environ | dict.fromkeys(directory_variables, str(directory)) | {"PYTHONPATH": str(ROOT)}
    )
    options = "--no-browser --allow-root --ip=127.0.0.1 --port=0"
    options += " --LabApp.news_url=None --LabApp.extension_manager=readonly"  # no web requests
    server = subprocess.Popen(
        [sys.executable, "-m", "notebook", *options.split()], cwd=directory, env=env
    )
    try:
        while not list(directory.glob("jpserver-*.html")):  # written after the JSON
            assert server.poll() is None
            time.sleep(0.1)
        server_info = json.loads(next(directory.glob("jpserver-*.json")).read_text())
        yield f"http://127.0.0.1:{server_info['port']}/notebooks/a.ipynb?token={server_info['token']}"
    finally:
        server.terminate()  # which ends its kernel
        server.wait()


def test_two_views_step_independently_in_a_real_notebook(browser, tmp_path):
    page = create_page(browser, height=2200)
    hosts = set()
    page.on("request", lambda request: hosts.add(urlsplit(request.url).hostname))
    with start_jupyter(tmp_path) as url:
        page.goto(url)
        # The indicator reads idle before there is a kernel too, and Run then does nothing.
        expect(page.get_by_role("button", name="Python 3")).to_be_visible()
        expect(page.locator(".jp-Notebook-ExecutionIndicator[data-status=idle]")).to_be_attached()
        page.get_by_role("menuitem", name="Run", exact=True).click()
        page.locator('.lm-Menu [data-command="runmenu:run-all"]').click()
        outputs = page.locator(".jp-OutputArea-output")
        expect(outputs.nth(0)).to_contain_text(f"34: {MARKUP_NAME}")
        expect(outputs.nth(1)).to_contain_text(f"2 flips by dice on {MARKUP_NAME}")
        first, second = (outputs.nth(index).frame_locator("iframe") for index in (2, 3))
        expect(second.locator("body")).to_contain_text("the order is netattack's")
        first.locator(".story:visible").click()
        page.keyboard.press("ArrowRight")
        expect(first.get_by_text("Step 1 of 2")).to_be_visible()
        expect(first.locator(".story:visible")).to_contain_text(f"{MARKUP_NAME} – ")
        expect(second.get_by_text("Step 0 of 2")).to_be_visible()
        second.get_by_text("Play").click(force=True)
        expect(second.get_by_text("Step 2 of 2")).to_be_visible()
        expect(first.get_by_text("Step 1 of 2")).to_be_visible()
        assert not outputs.locator("img").count()
    page.context.close()
    assert hosts <= {"127.0.0.1", None}
