import re
import shlex
from pathlib import Path

import pytest

from netattack.cli import main

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


@pytest.mark.slow
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run_and_links_lead_somewhere(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text, names = page.read_text(encoding="utf-8"), {}
    for block in re.findall(r"```python\n(.*?)```", text, re.DOTALL):
        exec(block, names)
    for block in re.findall(r"```sh\n(.*?)```", text, re.DOTALL):
        for command in re.findall(r"^netattack (.+)", block, re.MULTILINE):
            main(shlex.split(command, comments=True))
    for file, anchor in re.findall(r"\]\(([\w./-]+)(?:#([\w-]+))?\)", text):
        assert (page.parent / file).exists()
        words = anchor and re.sub("['`:,]", "", (page.parent / file).read_text().lower())
        assert not anchor or f"# {anchor.replace('-', ' ')}\n" in words
