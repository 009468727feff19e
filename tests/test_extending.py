"""docs/contributing.md promises that each addition is one file and one line of a table."""

import sys

import pytest
from streamlit.testing.v1 import AppTest

import netattack as na
from benchmarks.browser import ROOT
from netattack.attack_specs.targeted import TARGETED_ATTACKS, TargetedAttackSpec
from netattack.attacks import targeted as attacks
from netattack.cli import main
from netattack.io import formats
from netattack.models import embeddings
from netattack.models.victim_specs import VICTIMS, EmbeddingVictimSpec

ATTACK_SOURCE = """
from ...core.network import Flip

def generate_flips(state):
    for node in state.network.get_neighbors(state.target).tolist()[1:]:
        yield Flip(state.target, node, added=False)
"""
EMBEDDING_SOURCE = """
import numpy as np

def train_sketch(network, preset, dim, seed):
    return network.adjacency @ np.random.default_rng(seed).normal(size=(network.n_nodes, dim))
"""
FORMAT_SOURCE = """
import numpy as np
from ..parsed_graph import ParsedGraph

def read_graph(file, layout):
    names = file.text.split("->")
    return ParsedGraph(names, np.arange(len(names) - 1)[:, None] + [0, 1])
"""


@pytest.fixture
def add_module(tmp_path, monkeypatch):
    """Return a function that makes `source` importable as the module `name` of `package`."""

    def write_module(package, name, source):
        (tmp_path / f"{name}.py").write_text(source)
        monkeypatch.setattr(package, "__path__", [*package.__path__, str(tmp_path)])
        monkeypatch.delitem(sys.modules, f"{package.__name__}.{name}", raising=False)

    return write_module


def test_a_new_attack_and_embedding_work_everywhere(add_module, monkeypatch, tmp_path, capsys):
    add_module(attacks, "snip", ATTACK_SOURCE)
    attack_spec = TargetedAttackSpec("snip", "Snip", "cuts", modes=("direct",))
    monkeypatch.setitem(TARGETED_ATTACKS, "snip", attack_spec)
    add_module(embeddings, "sketch", EMBEDDING_SOURCE)
    embedding_spec = embeddings.EmbeddingSpec("sketch", "Sketch", "sketch:train_sketch")
    monkeypatch.setitem(embeddings.EMBEDDINGS, "sketch", embedding_spec)
    # Importing the victims does this for each embedding.
    monkeypatch.setitem(VICTIMS, "sketch", EmbeddingVictimSpec.from_embedding(embedding_spec))

    network = na.load("karate")
    trace = na.attack(network, "1", method="snip", budget=2)
    trace.save(tmp_path / "snip.json")
    assert na.Trace.load(tmp_path / "snip.json").flips == trace.flips
    assert "Sketch" in na.figure(na.Scene(trace, "sketch")).to_json()

    main(["attack", "karate", "--target", "1", "--method", "snip", "--budget", "2"])
    assert "emoved" in capsys.readouterr().out

    page = AppTest.from_file(ROOT / "app.py", default_timeout=60)
    page.query_params.update(network="karate", method="snip", embedding="sketch")
    settings = page.run().session_state["settings"]["attack"]
    assert not page.exception
    assert (settings.method, settings.embedding) == ("snip", "sketch")

    table = na.compare(network, attacks=["snip"], victims=["sketch"], count=2, budget=2, jobs=1)
    assert table.loc[0, ["attack", "victim"]].tolist() == ["snip", "sketch"]


def test_a_new_format_is_found_by_its_suffix(add_module, monkeypatch, tmp_path):
    add_module(formats, "chain", FORMAT_SOURCE)
    chain_format = formats.Format("a chain", "chain", (".chain",))
    monkeypatch.setattr(formats, "FORMATS", (chain_format, *formats.FORMATS))
    (tmp_path / "a.chain").write_text("a->b->c")
    assert na.load(tmp_path / "a.chain").links.tolist() == [[0, 1], [1, 2]]
