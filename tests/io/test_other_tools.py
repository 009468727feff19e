"""Files that other graph tools write, and the notes on the parts of them that are ignored."""

import csv
import io
import json
from pathlib import Path

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import netattack as na
from netattack.io.build import build_network_from_graph
from netattack.io.files import InputFile
from netattack.io.options import ReadOptions
from netattack.io.reader import read_parsed_graph
from tests.io.network_values import get_classes, get_links, join_notes
from tests.io.test_formats import (
    CSV,
    GEXF,
    GRAPHML,
    MATRIX,
    PAJEK,
    PATH_LINKS,
    build_mat,
    build_npz,
    build_zip,
)

INPUTS = Path(__file__).parents[1] / "data" / "inputs"
INDEX = list(csv.DictReader((INPUTS / "index.csv").read_text("utf-8").splitlines()))
UNSUPPORTED_FILES = ("team.dl", "team.dot")


@pytest.mark.parametrize("row", INDEX, ids=lambda row: row["file"])
def test_each_sample_matches_its_index_row(row):
    if row["file"] in UNSUPPORTED_FILES:
        with pytest.raises(na.InputError, match=f"{row['or_refusal_naming']}.*Export"):
            na.load(INPUTS / row["file"])
        return
    network = na.load(
        INPUTS / row["file"], nodes=INPUTS / row["node_table"] if row["node_table"] else None
    )
    assert sorted(network.names) == sorted(row["names"].split("|"))
    assert network.n_links == int(row["links"])
    assert len(network.class_names) == int(row["classes"] or 0)


def capture_bytes(write, *values, **options):
    """Return the bytes that `write` writes to the stream that is its first argument."""
    buffer = io.BytesIO()
    write(buffer, *values, **options)
    return buffer.getvalue()


def make_json_exporter(convert):
    return lambda graph: json.dumps(convert(graph)).encode()


EXPORTS = {
    "a.adjlist": lambda graph: capture_bytes(lambda buffer: nx.write_adjlist(graph, buffer)),
    "node-link.json": make_json_exporter(nx.node_link_data),
    "adjacency.json": make_json_exporter(nx.adjacency_data),
    "a.cyjs": make_json_exporter(nx.cytoscape_data),
    "a.gml": lambda graph: capture_bytes(lambda buffer: nx.write_gml(graph, buffer)),
    "a.graphml": lambda graph: capture_bytes(lambda buffer: nx.write_graphml(graph, buffer)),
    "a.gexf": lambda graph: capture_bytes(lambda buffer: nx.write_gexf(graph, buffer)),
    "dense.npy": lambda graph: capture_bytes(np.save, nx.to_numpy_array(graph)),
    "pyg.npz": lambda graph: capture_bytes(
        np.savez, edge_index=np.array(graph.edges).T, x=np.eye(len(graph))
    ),
}


@pytest.mark.parametrize("name", EXPORTS)
@given(node_count=st.integers(4, 12), link_count=st.integers(1, 20), seed=st.integers(0, 99))
def test_networkx_and_numpy_exports_give_the_same_network(name, node_count, link_count, seed):
    graph = nx.gnm_random_graph(node_count, link_count, seed)
    options = ReadOptions(force=nx.density(graph) == 1)
    network = build_network_from_graph(
        read_parsed_graph(InputFile(name, EXPORTS[name](graph)), None, options)
    )
    assert set(network.names) == set(map(str, graph))
    assert get_links(network) == {"-".join(sorted(map(str, link))) for link in graph.edges}


PAIRS = np.array([[0, 1], [1, 2], [2, 7], [7, 0], [0, 2]])


@pytest.mark.parametrize("pairs", [PAIRS, PAIRS.T, PAIRS * 1.0], ids=["E×2", "2×E", "floats"])
@pytest.mark.parametrize("save", [np.save, np.savez, np.savetxt])
def test_an_edge_index_is_read_in_either_orientation(load_content, save, pairs):
    network = load_content(capture_bytes(save, pairs), "download")
    assert (network.n_nodes, get_links(network)) == (4, {"0-1", "1-2", "2-7", "0-7", "0-2"})


def test_pyg_arrays_give_classes_and_features(load_content):
    content = capture_bytes(
        np.savez, edge_index=[[0, 1, 1], [1, 0, 2]], y=[1, 0, 0, 1], x=np.eye(4)
    )
    network = load_content(content, "a.npz")
    assert get_classes(network) == {"0": "1", "1": "0", "2": "0", "3": "1"}
    assert network.features.shape == (4, 4)


NAMED_NODES = [{"name": name} for name in "abc"]
PATH_VARIANTS = {
    "positions.json": {
        "nodes": NAMED_NODES,
        "links": [{"source": 0, "target": 1}, {"source": 1, "target": 2}],
    },
    "names.json": {
        "nodes": NAMED_NODES,
        "links": [{"source": "a", "target": "b"}, {"source": "b", "target": "c"}],
    },
    "records.json": [{"from": "a", "to": "b"}, {"from": "b", "to": "c"}],
    "cytoscape.json": {
        "elements": [{"data": {"id": node_id}} for node_id in "abc"]
        + [{"data": {"id": u + v, "source": u, "target": v}} for u, v in ("ab", "bc")]
    },
    "sigma.json": {
        "nodes": [
            {"key": str(index), "attributes": {"label": node_id}}
            for index, node_id in enumerate("abc")
        ],
        "edges": [{"source": "0", "target": "1"}, {"source": "1", "target": "2"}],
    },
    "colons.adjlist": "a: b\nb: a c",
    "spaces.sif": "b binds a c",
    "title.txt": 'My office\n*Vertices 3\n1 "a"\n2 "b"\n3 "c"\n*Edges\n1 2\n2 3',
}


@pytest.mark.parametrize("name", PATH_VARIANTS)
def test_each_dialect_gives_the_same_network(load_content, name):
    content = PATH_VARIANTS[name]
    network = load_content(content if isinstance(content, str) else json.dumps(content), name)
    assert (network.names.count("b"), network.n_nodes, get_links(network)) == (1, 3, PATH_LINKS)


def test_an_adjacency_list_is_detected_by_content_but_weights_are_not_neighbors(load_content):
    for name in "three-wide.adjlist", "ragged.adjlist":
        assert get_links(load_content((INPUTS / name).read_bytes(), "a.txt")) == get_links(
            na.load(INPUTS / name)
        )
    ring = "1 2 3\n2 3 1\n3 4 1\n4 5 3\n5 6 1\n6 1 3"
    assert get_links(load_content(ring)) == {"1-2", "2-3", "3-4", "4-5", "5-6", "1-6"}


@pytest.mark.parametrize("encoding", ["utf-16", "windows-1251", "shift_jis", "utf8"])
def test_xml_is_read_in_the_encoding_that_it_declares(load_content, encoding):
    text = f'<?xml version="1.0" encoding="{encoding}"?>' + GRAPHML.replace('"c"', '"Я&amp;"')
    assert load_content(text.encode(encoding), "a.graphml").names == ("a", "b", "Я&")


def test_yed_labels_become_node_names(load_content):
    node = '<node id="{}"><data key="d"><y:ShapeNode><y:NodeLabel>{}<y:LabelModel/>'
    node += "</y:NodeLabel><y:NodeLabel>more</y:NodeLabel></y:ShapeNode></data></node>"
    text = '<graphml xmlns:y="y"><key id="d"/><graph>' + node.format(0, "a") + node.format(1, "b")
    assert get_links(load_content(text + '<edge source="0" target="1"/></graph></graphml>')) == {
        "a-b"
    }


def test_a_pajek_partition_is_joined_to_its_network(load_content):
    network = load_content(build_zip(**{"a.net": PAJEK, "a.clu": "*Vertices 3\n1\n1\n2"}), "a.zip")
    assert get_classes(network) == {"a": "1", "b": "1", "c": "2"}
    with pytest.raises(na.InputError, match="vertices 1 to 4, which are not the 5 nodes"):
        na.load(INPUTS / "three-wide.adjlist", nodes=INPUTS / "office.clu")


PARTLY_IGNORED_FILES = [
    ("a.net", PAJEK + "\n*Vector age\n*Vertices 3\n1\n2\n3", "'*Vector age'"),
    ("a.npz", build_npz(train=[0]), "Ignored 'train'"),
    ("a.mat", build_mat(net=MATRIX, about="text"), "Ignored 'about'"),
    ("a.zip", build_zip(**{"edges.csv": CSV, "features.json": "{}"}), "Ignored 'features.json'"),
    ("a.gexf", GEXF, "Merged all times"),
    ("a.gml", "graph [ node [ id 1 ] node [ id 2 ] edge [ source 1 target 2 kind 7 ] ]", "'kind'"),
    ("a.json", '[{"source": 1, "target": 2, "weight": 3}]', "Ignored the weights"),
]


@pytest.mark.parametrize(
    ("name", "content", "note"),
    PARTLY_IGNORED_FILES,
    ids=[case[0] for case in PARTLY_IGNORED_FILES],
)
def test_ignored_parts_are_noted(load_content, name, content, note):
    assert note in join_notes(load_content(content, name))


REJECTED_FILES = [
    ("a.graphml", GRAPHML.replace('<node id="c"/>', '<node id="c"/><hyperedge/>'), "hyperedges"),
    ("a.gml", "graph [ node [ id 1 graph [ node [ id 2 ] ] ] ]", "a graph inside another"),
    ("a.txt", '// made by hand\nstrict digraph "G" { a -> b }', "Graphviz DOT. Export"),
    ("a.txt", "dl\nn = 3 format=fullmatrix\ndata:", "UCINET DL. Export"),
    ("a.gdf", "nodedef>name VARCHAR\na", "GDF. Export"),
    ("a.json", '{"nodes": [\n}', "line 2: this is not valid JSON"),
    ("a.json", '{"title": 1}', 'no list of "links"'),
    ("a.json", '{"links": [[0, 1]]}', "must be an object"),
    ("a.json", '{"nodes": [{"id": 1}, {"id": 2}], "links": [{"source": 0, "target": 1}]}', "'0'"),
    ("a.sif", "a pp b\nc pp", "line 2"),
    ("a.adjlist", "1 1\n2 {}", "line 2"),
    ("a.npy", capture_bytes(np.save, PAIRS / 2), "whole numbers"),
    ("a.npz", capture_bytes(np.savez, edge_index=PAIRS, y=[0, 1]), "must use 0 to 1"),
    ("a.clu", "*Vertices 2\n1\n2", "Give the .net file"),
]


@pytest.mark.parametrize(
    ("name", "content", "message"), REJECTED_FILES, ids=[case[2] for case in REJECTED_FILES]
)
def test_an_unreadable_file_is_rejected_with_its_cause(get_load_error, name, content, message):
    assert message in get_load_error(content, name)


def test_xml_in_any_encoding_cannot_read_another_file(get_load_error, write_file):
    other_path = write_file("private", "other.txt")
    text = f'<!DOCTYPE g [<!ENTITY e SYSTEM "{other_path.as_uri()}">]>' + GRAPHML.replace(
        ">1<", ">&e;<"
    )
    assert "XML entities" in get_load_error(text.encode("utf-16"), "a.graphml")
