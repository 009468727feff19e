"""Writing networks and CSV tables, and reading them back."""

import csv
import io

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from hypothesis import example, given
from hypothesis import strategies as st

import netattack as na
from netattack.io.build import build_network_from_graph
from netattack.io.csv_export import encode_csv, escape_formula, unescape_formula
from netattack.io.files import InputFile
from netattack.io.reader import read_parsed_graph
from netattack.io.writers import WRITERS, save
from tests.io.network_values import get_classes

EDGE_CASE_NAMES = [
    "=1+1", "'=1", "-5", "@a", "007", "7.0", "NA", "# a", "%", "a,b", "a;b", 'a "b"', "a\nb",
    "a\tb", "<b>&amp;", "Source", "Target", "Zoë", "*Vertices 2", "graph [ a", "<graphml>", "'",
]  # fmt: skip
TEXT = st.text(st.characters(categories=("L", "N", "P", "S", "Zs")), min_size=1, max_size=5)
NAMES = st.sampled_from(EDGE_CASE_NAMES) | TEXT.filter(lambda text: text == text.strip())


@st.composite
def generate_networks(draw):
    names = draw(st.lists(NAMES, min_size=2, max_size=8, unique=True))
    node = st.integers(0, len(names) - 1)
    size = {"min_size": len(names), "max_size": len(names)}
    return na.Network.from_links(
        [(len(names) - 1, 0), *draw(st.lists(st.tuples(node, node), max_size=12))],
        names=names,
        labels=draw(st.none() | st.lists(st.none() | NAMES, **size)),
        features=draw(st.none() | st.lists(st.tuples(node, node), **size).map(np.array)),
    )


@pytest.mark.parametrize("key", WRITERS)
@given(network=generate_networks())
@example(
    na.Network.from_links([(3, 1), (15, 16)], names=EDGE_CASE_NAMES, labels=EDGE_CASE_NAMES[::-1])
)
@example(
    na.Network.from_links([(0, 1)], names=["a b", "a\xa0b", "#N/A", "Total"], labels=[*"aAaA"])
)
@example(na.Network.from_links([(0, 1)], names=["1", "1.00", "2"]))
@example(na.Network.from_links([(1, 0), (1, 2)], names=["Source", "Target", "b"]))
def test_a_written_network_is_read_back_equal(key, network):
    writer = WRITERS[key]
    reloaded = build_network_from_graph(
        read_parsed_graph(InputFile(f"a{writer.suffix}", writer.write(network)))
    )
    assert reloaded.names == network.names
    assert reloaded.fingerprint == network.fingerprint
    assert get_classes(reloaded) == get_classes(network)
    if key == "npz" and network.features is not None:
        assert (reloaded.features != network.features).nnz == 0


@pytest.mark.parametrize("key", WRITERS)
def test_save_chooses_by_suffix_and_keeps_the_order_of_classes(key, tmp_path):
    network = na.load("football")
    path = tmp_path / f"a{WRITERS[key].suffix.upper()}"
    save(network, path)
    reloaded = na.load(path)
    assert (reloaded.fingerprint, reloaded.class_names) == (
        network.fingerprint,
        network.class_names,
    )
    assert reloaded.notes == ()


def test_networkx_pandas_and_numpy_read_the_written_files():
    network = na.load("karate")
    streams = {key: io.BytesIO(writer.write(network)) for key, writer in WRITERS.items()}
    assert nx.read_graphml(streams["graphml"]).size() == nx.read_gexf(streams["gexf"]).size() == 78
    assert nx.from_pandas_edgelist(pd.read_csv(streams["edges"]), "Source", "Target").size() == 78
    arrays = np.load(streams["npz"])
    parts = tuple(arrays[f"adj_{part}"] for part in ("data", "indices", "indptr"))
    assert (sp.csr_array(parts, shape=arrays["adj_shape"]) != network.adjacency).nnz == 0


@pytest.mark.parametrize(
    ("name", "path", "message"),
    [
        ("a", "a.xlsx", "must end in one of"),
        ("a", "missing/a.csv", "Cannot write"),
        ("a\x01", "a.graphml", "cannot hold the name"),
        (" a", "a.csv", "cannot hold the name"),
    ],
)
def test_save_rejects_an_invalid_path_or_name_and_writes_nothing(tmp_path, name, path, message):
    with pytest.raises(na.InputError, match=message):
        save(na.Network.from_links([(0, 1)], names=[name, "b"]), tmp_path / path)
    assert not list(tmp_path.iterdir())


def test_xml_has_a_lower_link_limit(tmp_path):
    endpoints = np.column_stack([np.arange(1_000_001) // 1001, 1000 + np.arange(1_000_001) % 1001])
    with pytest.raises(na.InputError, match="limited to 1,000,000 links"):
        save(na.Network.from_links(endpoints, names=range(2001)), tmp_path / "a.gexf")


@pytest.mark.parametrize("key", WRITERS)
def test_a_file_over_the_unpacked_size_limit_is_read_back(key, tmp_path, monkeypatch):
    for module in "files", "writers":
        monkeypatch.setattr(f"netattack.io.{module}.MAX_UNPACKED_BYTES", 2**12)
    network = na.load("football")
    path = tmp_path / f"a{WRITERS[key].suffix}"
    save(network, path)
    assert path.stat().st_size > 2**12
    assert na.load(path).fingerprint == network.fingerprint


@pytest.mark.parametrize("key", WRITERS)
def test_a_network_that_load_would_reject_is_not_written(key, monkeypatch):
    with pytest.raises(na.InputError, match="no links"):
        WRITERS[key].write(na.Network.from_links([], names="ab"))
    monkeypatch.setattr("netattack.io.writers.MAX_FILE_BYTES", 0)
    with pytest.raises(na.InputError, match="limited to 0 MB"):
        WRITERS[key].write(na.load("karate"))


def test_csv_escapes_formulas_but_not_numbers():
    frame = pd.DataFrame({"=name": ["=1+1", "+a", "-a", " @a", "é"], "score": [-1.5, 0, 1, 2, 3]})
    rows = list(csv.reader(encode_csv(frame).decode("utf-8-sig").splitlines()))
    assert [row[0] for row in rows] == ["'=name", "'=1+1", "'+a", "'-a", "' @a", "é"]
    assert rows[1][1] == "-1.5"
    assert frame.iloc[0, 0] == "=1+1"


@given(st.text("'=-a ", max_size=4))
def test_unescape_formula_inverts_escape_formula(text):
    assert unescape_formula(escape_formula(text)) == text
