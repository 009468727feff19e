"""Built-in, downloaded, real and generated networks, and the options of `load`."""

import csv
import hashlib
import json
import shutil
import subprocess
import sys
import threading
from dataclasses import replace
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path

import networkx as nx
import numpy as np
import pytest

import netattack as na
from netattack.cli import main
from netattack.datasets import download
from netattack.datasets.catalogue import CATALOGUE, load_builtin
from netattack.datasets.communities import find_louvain_communities
from netattack.datasets.planted import planted
from tests.io.network_values import get_classes, get_links, join_notes

BUILT_IN_SIZES = {  # nodes, links, classes, features
    "karate": (34, 78, 2, 0),
    "dolphins": (62, 159, 2, 0),
    "polbooks": (105, 441, 3, 0),
    "football": (115, 613, 12, 0),
    "neural": (297, 2148, 0, 0),
    "polblogs": (1490, 16715, 2, 0),
    "cora": (2708, 5278, 7, 1433),
    "citeseer": (3312, 4536, 6, 3703),
    "pubmed": (19717, 44324, 3, 500),
}


def get_sizes(network):
    feature_count = 0 if network.features is None else network.features.shape[1]
    return network.n_nodes, network.n_links, len(network.class_names), feature_count


@pytest.mark.parametrize("name", BUILT_IN_SIZES)
def test_built_in_networks_have_the_expected_sizes(name):
    network = na.load(name)
    assert (get_sizes(network), network.builtin) == (BUILT_IN_SIZES[name], name)
    assert CATALOGUE[name].has_labels == (network.labels is not None)


def test_a_built_in_network_loads_without_the_parsers():
    code = "import netattack, sys; netattack.load('karate'); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"pandas", "networkx", "pyarrow", "pooch", "numba"} & set(modules)


@pytest.mark.slow
def test_every_real_file_has_the_expected_sizes(shared):
    directory = shared / "networks"
    rows = csv.DictReader((directory / "index.csv").read_text().splitlines())
    expected = {row["file"]: (int(row["nodes"]), int(row["links"])) for row in rows if row["nodes"]}
    actual = {name: get_sizes(na.load(directory / name)) for name in expected}
    assert {name: sizes[:2] for name, sizes in actual.items()} == expected
    assert actual["cora.npz"] == actual["cora.zip"] == BUILT_IN_SIZES["cora"]
    assert actual["citeseer.zip"] == BUILT_IN_SIZES["citeseer"]
    assert actual["polblogs.gml"] == BUILT_IN_SIZES["polblogs"]
    assert actual["blogcatalog.mat"][2] == 39
    edges, nodes = (directory / f"political-books-{part}.csv" for part in ("edges", "nodes"))
    books = na.load(edges, nodes=nodes, label="political_ideology")
    assert sorted(np.bincount(books.labels)) == [13, 43, 49]
    assert get_links(books) == get_links(na.load(directory / "political-books-network.graphml"))


class TruncatingRequestHandler(SimpleHTTPRequestHandler):
    """Sends only the first half of a file NAME if a file NAME.truncate exists."""

    def copyfile(self, source, output):
        data = source.read()
        is_truncated = Path(f"{source.name}.truncate").exists()
        output.write(data[: len(data) // 2] if is_truncated else data)


@pytest.fixture
def server_directory(tmp_path, monkeypatch):
    """The root of a loopback server that replaces `download.HOST`. The cache starts empty."""
    directory = tmp_path / "served"
    directory.mkdir()
    server = HTTPServer(("127.0.0.1", 0), partial(TruncatingRequestHandler, directory=directory))
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    monkeypatch.setattr(download, "HOST", f"http://127.0.0.1:{server.server_port}")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setenv("NETATTACK_DATA", str(tmp_path / "data"))
    load_builtin.cache_clear()
    yield directory
    server.shutdown()
    server.server_close()
    load_builtin.cache_clear()


@pytest.fixture(params=["jazz", "metabolic", "jazz, synthetic", "metabolic, synthetic"])
def served_network(request, server_directory, monkeypatch):
    """A network's name, its path on the server and its size. A synthetic one needs no data."""
    name, _, is_synthetic = request.param.partition(", ")
    source = CATALOGUE[name].download
    path = server_directory / source.repository / source.commit / source.path
    path.parent.mkdir(parents=True)
    if not is_synthetic:
        shutil.copy(request.getfixturevalue("shared") / "networks" / path.name, path)
        path.chmod(0o600)
        return name, path, {"jazz": (198, 2742), "metabolic": (453, 2025)}[name]
    path.write_bytes(b"% sym unweighted\n1 2\n2 3\n")
    source = replace(source, sha256=hashlib.sha256(path.read_bytes()).hexdigest())
    monkeypatch.setitem(CATALOGUE, name, replace(CATALOGUE[name], download=source))
    return name, path, (3, 2)


def test_a_download_is_cached(served_network):
    name, path, size = served_network
    assert (get_sizes(na.load(name))[:2], na.load(name).builtin) == (size, name)
    path.unlink()
    load_builtin.cache_clear()
    assert get_sizes(na.load(name))[:2] == size


@pytest.mark.parametrize("cause", ["its checksum is wrong", "it failed"])
def test_a_modified_or_truncated_download_leaves_no_file_and_can_be_retried(served_network, cause):
    name, path, size = served_network
    content = path.read_bytes()
    truncation_marker = Path(f"{path}.truncate")
    if cause == "it failed":
        truncation_marker.touch()
    else:
        path.write_bytes(content + b"1 3\n")
    with pytest.raises(na.InputError, match=cause):
        na.load(name)
    assert not list(CATALOGUE[name].download.local_path.parent.iterdir())
    truncation_marker.unlink(missing_ok=True)
    path.write_bytes(content)
    assert get_sizes(na.load(name))[:2] == size


@pytest.mark.parametrize(("name", "size"), [("jazz", (198, 2742)), ("metabolic", (453, 2025))])
def test_a_failed_download_names_the_url_and_the_local_path(server_directory, shared, name, size):
    source = CATALOGUE[name].download
    with pytest.raises(na.InputError) as caught:
        na.load(name)
    assert f"Save {source.url} as {source.local_path}" in str(caught.value)
    shutil.copy(shared / "networks" / source.local_path.name, source.local_path)
    assert get_sizes(na.load(name))[:2] == size


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        ("dolphin", {}, "Did you mean 'dolphins'"),
        ("", {}, "neither a file nor"),
        ("missing.csv", {}, "Cannot read missing.csv: No such file"),
        (".", {}, "Cannot read"),
        (7, {}, "a name or a path"),
        ("karate", {"label": "club"}, "are for files"),
        ("a.csv", {"label": "club", "communities": True}, "not both"),
    ],
)
def test_load_rejects_invalid_arguments(source, options, message):
    with pytest.raises(na.InputError, match=message):
        na.load(source, **options)


def test_the_largest_component_keeps_its_nodes_classes_and_features(load_content):
    nodes = "id,class,age\nx,gone,1\ny,gone,2\na,red,3\nb,,4\nc,blue,5"
    network = load_content(
        "x,y\na,b\nb,c", nodes=nodes, header=False, features="all", largest_component=True
    )
    assert (get_links(network), get_classes(network)) == ({"a-b", "b-c"}, {"a": "red", "c": "blue"})
    assert network.class_names == ("blue", "red")
    assert network.features.toarray().ravel().tolist() == [3, 4, 5]
    blogs = na.load("polblogs", largest_component=True)
    assert (blogs.n_nodes, blogs.builtin) == (1222, None)


def test_detected_communities_are_marked_and_can_be_attacked(load_content):
    network = na.load("neural", communities=True)
    assert (network.class_names[0], network.builtin) == ("Detected 1", None)
    assert "detected" in join_notes(network)
    assert na.attack(network, 0, budget=1).flips
    with pytest.raises(na.InputError, match="does not divide"):
        load_content("a,b\nb,c\nc,a", communities=True)


@pytest.mark.parametrize("name", ["football", "cora"])
def test_louvain_reaches_the_modularity_of_networkx(name):
    adjacency = na.load(name).adjacency
    graph = nx.from_scipy_sparse_array(adjacency)
    communities = find_louvain_communities(adjacency)
    modularity = nx.community.modularity(
        graph, nx.utils.groups(dict(enumerate(communities))).values()
    )
    networkx_modularity = nx.community.modularity(
        graph, nx.community.louvain_communities(graph, seed=0)
    )
    assert modularity > networkx_modularity - 0.01


def test_planted_networks_match_their_parameters():
    uniform, skewed = (planted(5000, classes=5, mixing=0.2, skew=skew) for skew in (0, 0.7))
    for network in uniform, skewed:
        u, v = network.labels[network.links.T]
        assert network.n_links == pytest.approx(20_000, rel=0.001)
        assert (u != v).mean() == pytest.approx(0.2, abs=0.001)
        assert np.bincount(network.labels).tolist() == [1000] * 5
    assert skewed.degrees.max() > 5 * uniform.degrees.max()
    assert planted(99).fingerprint == planted(99).fingerprint != planted(99, seed=1).fingerprint
    assert "room for only" in join_notes(planted(12))
    with pytest.raises(na.InputError, match="mixing"):
        planted(100, mixing=2)


def test_the_command_line_takes_the_same_options(write_file, capsys):
    edges = str(write_file("year,p,q\n1999,a,b\n2000,b,c\n2001,x,y"))
    nodes = str(write_file("id,party\na,red\nb,blue\nx,green", "nodes.csv"))
    options = ["--columns", "p", "q", "--nodes", nodes, "--label", "party", "--largest-component"]
    main(["info", edges, *options, "--json"])
    actual = json.loads(capsys.readouterr().out)
    assert (actual["nodes"], actual["links"], actual["classes"]) == (3, 2, 2)
    with pytest.raises(SystemExit, match="2"):
        main(["info", edges])
    [line] = capsys.readouterr().err.splitlines()
    assert "p and q: --columns p q" in line
