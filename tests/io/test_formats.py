"""Graph formats, archives and limits: a small file for each kind of error."""

import gzip
import io
import pickle
import re
import struct
import tarfile
import tracemalloc
import zipfile

import networkx as nx
import numpy as np
import pytest
import scipy.io
import scipy.sparse as sp
from hypothesis import given, settings
from hypothesis import strategies as st

import netattack as na
from netattack.io import files
from netattack.io.build import build_network_from_graph
from netattack.io.reader import read_parsed_graph
from tests.io.network_values import get_classes, get_links, join_notes

PATH_LINKS = {"a-b", "b-c"}
MATRIX = sp.csr_array([[0.0, 1, 0], [1, 0, 1], [0, 1, 0]])
CSV = "Source,Target\na,b\nb,c\n"

GML = """Creator "a graph [ in a string"
graph
[ directed 1
  node [ id 1 label "a " class "é" _pos 1e-05 graphics [ x 1 ] ]
  node [ id 2 label "b" class "y" ] node [ id 3 label "c" ]
  edge [ source 1 target 2 ] edge [ source 1 target 2 ] edge [ source 2 target 3 value 2 ]
]"""
GRAPHML = """<graphml>
<key id="k" for="node" attr.name="class" attr.type="int"><default>007</default></key>
<graph edgedefault="undirected">
<node id="a"><data key="k">1</data></node>
<node id="b"><graph><node id="c"/></graph></node>
<edge source="a" target="b" directed="true"/>
<edge source="b" target="c"/>
</graph></graphml>"""
GEXF = """<gexf xmlns="http://gexf.net/9.9" xmlns:viz="http://gexf.net/9.9/viz">
<graph mode="dynamic" timeformat="datetime"><attributes class="node">
<attribute id="0" title="class" type="liststring"><default>y</default></attribute></attributes>
<nodes><node id="1" label="a" start="2020-01-01T00:00"><viz:color hex="#ff0000"/>
<attvalues><attvalue for="0" value="x"/></attvalues></node>
<node id="2" label="b"/><node id="3" label="c"/></nodes>
<edges><edge source="1" target="2" type="directed"/><edge source="2" target="3"/></edges>
</graph></gexf>"""
PAJEK_VERTICES = '% note\r\n*vertices 3\r\n 1 "a" 0.1 0.2\r\n 2 b\r\n 3 "c"\r\n'
PAJEK = PAJEK_VERTICES + "*Arcs\n1 2 2\n\n*Edges\n2 3"
MTX = "%%MatrixMarket matrix coordinate pattern symmetric\n% note\n3 3 2\n2 1\n3 2"


def build_zip(**members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def build_npz(**arrays):
    """Return an .npz file with `MATRIX` in Nettack's form, and with `arrays`."""
    adjacency_arrays = {
        f"adj_{part}": getattr(MATRIX, part) for part in ("data", "indices", "indptr")
    }
    buffer = io.BytesIO()
    np.savez(buffer, **{**adjacency_arrays, "adj_shape": (3, 3), **arrays})
    return buffer.getvalue()


def build_mat(compress=False, **variables):
    buffer = io.BytesIO()
    scipy.io.savemat(buffer, variables, do_compression=compress)
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (GML, {"a": "é", "b": "y"}),
        (GRAPHML, {"a": "1", "b": "007", "c": "007"}),
        (GEXF, {"a": "x", "b": "y", "c": "y"}),
        (PAJEK, {}),
        (PAJEK_VERTICES + "*Arcslist\n2 1 3", {}),
        (PAJEK + "\n*Partition p\n*Vertices 3\n1\n1\n2", {"a": "1", "b": "1", "c": "2"}),
    ],
    ids=["GML", "GraphML", "GEXF", "Pajek", "Pajek lists", "Pajek project"],
)
def test_files_that_networkx_rejects_are_detected_by_content(load_content, text, expected):
    network = load_content("\ufeff" + text, "download.txt")
    assert (get_links(network), get_classes(network)) == (PATH_LINKS, expected)
    assert "Merged directions" in join_notes(network)


@pytest.mark.parametrize(
    "text",
    [
        "graph [ node [ id 1 ] node [ id 2 ] node [ id 3 ] "
        "edge [ source 1 target 2 ] edge [ source 2 target 3 ] ]",
        "*Vertices 3\n*Arcs\n*Edges\n1 2\n2 3",
        "*Vertices 3\n*Matrix\n0 1 0\n1 0 1\n0 1 0",
        MTX,
        MTX[1:],
    ],
)
def test_nodes_without_names_keep_their_numbers(load_content, text):
    assert get_links(load_content(text, "network")) == {"1-2", "2-3"}


def test_gml_entities_are_read_as_networkx_reads_them(load_content):
    label = "a&amp;&apos;&#150;&#xe9;&notit;&#1;&#9999999;&eacute;z"
    text = f'graph [ node [ id 1 label "{label}" ] node [ id 2 label "b" ] '
    text += "edge [ source 1 target 2 ] ]"
    assert load_content(text, "a.gml").names == tuple(nx.parse_gml(text))


class UnpicklingDetector:
    """Fails the test if it is unpickled."""

    def __reduce__(self):
        return pytest.fail, ("unpickled",)


def test_npz_gives_classes_and_features_and_unpickles_nothing(load_content):
    content = build_npz(
        labels=[1, -1, 0], attr_matrix=np.eye(3), idx_to_node=np.array([UnpicklingDetector()])
    )
    network = load_content(content, "a.npz")
    assert (get_links(network), get_classes(network)) == ({"0-1", "1-2"}, {"0": "1", "2": "0"})
    assert network.features.shape == (3, 3)
    assert "'idx_to_node' unread" in join_notes(network)


@pytest.mark.parametrize("sparse_format", ["csr", "csc", "coo"])
def test_scipy_save_npz_files_are_read(load_content, sparse_format):
    buffer = io.BytesIO()
    sp.save_npz(buffer, MATRIX.asformat(sparse_format))
    assert get_links(load_content(buffer.getvalue(), "a.npz")) == {"0-1", "1-2"}


@pytest.mark.parametrize("compress", [False, True])
def test_matlab_sparse_and_dense_matrices_are_read(load_content, compress):
    group = sp.csc_array([[1.0, 1], [1, 0], [0, 0]])
    network = load_content(
        build_mat(compress, network=MATRIX, group=group, about={"a": "b"}), "a.mat"
    )
    assert get_classes(network) == {"0": "1", "1": "0"}
    assert "several classes for 1 node" in join_notes(network)
    assert get_links(load_content(build_mat(compress, net=MATRIX.toarray()), "a.mat")) == {
        "0-1",
        "1-2",
    }


def test_linqs_finds_its_content_and_drops_citations_of_missing_papers(load_content, write_file):
    write_file("a\t1\t0\tML\nb\t0\t1\tAI\nc\t1\t1\tAI\n", "x.content")
    network = load_content("a\tb\nb\tc\nc\tgone\n", "x.cites")
    assert (get_links(network), get_classes(network)) == (
        PATH_LINKS,
        {"a": "ML", "b": "AI", "c": "AI"},
    )
    assert network.features.toarray().tolist() == [[1, 0], [0, 1], [1, 1]]
    assert "Dropped 1 link" in join_notes(network)


def test_gzip_zip_and_tar_archives_are_unpacked(load_content):
    assert get_links(load_content(gzip.compress(GML.encode()), "a.gml.gz")) == PATH_LINKS
    ignored_members = {"__MACOSX/._edges.csv": "\0", "x/README.txt": "Read me"}
    archive_content = build_zip(
        **{"x/edges.csv": CSV, "x/nodes.csv": "Id,class\na,x\nb,y"}, **ignored_members
    )
    assert get_classes(load_content(archive_content, "a.zip")) == {"a": "x", "b": "y"}
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:bz2") as archive:
        for name in "x/out.x", "x/meta.x":
            entry = tarfile.TarInfo(name)
            entry.size = len(CSV)
            archive.addfile(entry, io.BytesIO(CSV.encode()))
    assert get_links(load_content(buffer.getvalue(), "a.tar.bz2")) == PATH_LINKS


MALFORMED_FILES = [
    ("a.gml", GML.replace("id 2", "id ?"), "line 5: this is not valid GML"),
    ("a.gml", CSV, "not valid GML"),
    ("a.graphml", GRAPHML[:-12], "line 8: this is not valid XML"),
    ("a.graphml", GRAPHML.replace('target="c"', 'target="z"'), "line 7: a link's target 'z'"),
    ("a.graphml", GRAPHML.replace('id="c"', 'id="a"'), "two nodes have the id 'a'"),
    ("a.graphml", '<!DOCTYPE g [<!ENTITY a "b">]>' + GRAPHML, "entities"),
    ("a.gexf", "<gexf></gexf>", "must hold one graph"),
    ("a.net", "*Vertices 2\n*Edges\n1 3", "line 3: '3' is not a vertex"),
    ("a.net", "*Vertices 2\n*Edges\n1", "line 3: a link needs two"),
    ("a.net", CSV, "line 1: a Pajek file begins"),
    ("a.mtx", MTX.replace("3 2\n2", "4 2\n2"), "must be square"),
    ("a.mtx", MTX.replace("2 1", "9 1"), "line 4"),
    ("a.npz", build_npz(adj_indices=[1, 0, 99, 1]), "cannot be read"),
    ("a.npz", build_npz(labels=[0, 1]), "3 nodes, but classes"),
    (
        "a.npz",
        build_npz(adj_data=np.array([UnpicklingDetector()])),
        "Pickled arrays are never opened",
    ),
    ("a.npz", build_npz()[:200], "cannot be read"),
    ("a.mat", build_mat(x=np.ones((2, 3))), "no matrix named network or net"),
    ("a.mat", build_mat(net=MATRIX)[:-9], "cut short"),
    ("a.mat", b"MATLAB 7.3 MAT-file", "-v7"),
    ("a.pkl", pickle.dumps(UnpicklingDetector()), "a pickle"),
    ("a.csv", '{"nodes": [], "links": []}', "it has no nodes"),
    ("a.gml", "<!DOCTYPE html><p>Not found", "a web page"),
    ("a.csv", b"\x89PNG\r\n", "a picture"),
    ("a.xlsx", build_zip(**{"[Content_Types].xml": ""}), "CSV UTF-8"),
    ("a.zip", build_zip(**{"a.csv": CSV, "b.csv": CSV}), "several files"),
    ("a.zip", build_zip(), "empty"),
    ("a.gz", gzip.compress(CSV.encode())[:-9], "cannot be read as an archive"),
    ("a.content", "a\t1\tML", "Give the .cites file"),
]


@pytest.mark.parametrize(
    ("name", "content", "message"), MALFORMED_FILES, ids=[case[2] for case in MALFORMED_FILES]
)
def test_a_malformed_file_is_rejected_with_its_cause(get_load_error, name, content, message):
    error_message = get_load_error(content, name)
    assert error_message.startswith(name)
    assert message in error_message


def build_oversized_npy_header():
    header = {"descr": "<f8", "fortran_order": False, "shape": (10**10,)}
    buffer = io.BytesIO()
    np.lib.format.write_array_header_1_0(buffer, header)
    return buffer.getvalue()


def build_zip_with_declared_size(size):
    data = bytearray(build_zip(**{"a.csv": CSV}))
    struct.pack_into("<I", data, data.index(b"PK\1\2") + 24, size)
    return bytes(data)


HUGE_DIMENSIONS = struct.pack("<ii", 3, 3), struct.pack("<ii", 2 * 10**9, 2 * 10**9)
OVERSIZED_HEADERS = [
    ("a.net", "*Vertices 2000000000\n*Edges\n1 2", "limit is 1,000,000"),
    ("a.mtx", MTX.replace("3 3 2", "1000001 1000001 2"), "limit is 1,000,000"),
    ("a.mtx", MTX.replace("3 3 2", "3 3 10000001"), "limit is 10,000,000"),
    ("a.mtx", "%%MatrixMarket matrix array real general\n90000 90000\n1", "too short"),
    ("a.npz", build_npz(adj_shape=(10**9, 10**9)), "limit is 1,000,000"),
    ("a.npz", build_zip(**{"adj_data.npy": build_oversized_npy_header()}), "too short"),
    ("a.mat", build_mat(net=MATRIX).replace(*HUGE_DIMENSIONS, 1), "limit is 1,000,000"),
    ("a.zip", build_zip_with_declared_size(2**30), "200 MB"),
]


@pytest.mark.parametrize(
    ("name", "content", "message"), OVERSIZED_HEADERS, ids=[case[0] for case in OVERSIZED_HEADERS]
)
def test_a_declared_size_over_the_limit_is_rejected_before_allocation(name, content, message):
    file = files.InputFile(name, content if isinstance(content, bytes) else content.encode())
    tracemalloc.start()
    try:
        with pytest.raises(na.InputError, match=message):
            read_parsed_graph(file)
        assert tracemalloc.get_traced_memory()[1] < 2**24
    finally:
        tracemalloc.stop()


def test_files_over_the_limits_are_rejected(get_load_error, monkeypatch):
    assert "limit is 10,000,000 links" in get_load_error("1 2\n" * 10_001_000)
    assert "10,000,001 links" in get_load_error("*Vertices 2\n*Edges\n" + "1 2\n" * 10_000_001)
    assert "line 2: a row has at most 100,000 cells" in get_load_error("a,b\n" + "1," * 100_001)
    disjoint_links = "".join(f"{node} -{node}\n" for node in range(500_001))
    assert "1,000,002 nodes" in get_load_error(disjoint_links)
    monkeypatch.setattr(files, "MAX_UNPACKED_BYTES", 2**20)
    large_content = b"1 2\n" * 2**19
    for content in gzip.compress(large_content), build_mat(True, net=np.zeros((600, 600))):
        assert "limit of 1 MB once unpacked" in get_load_error(content)
    monkeypatch.setattr(files, "MAX_FILE_BYTES", 2**20)
    assert "limit of 1 MB." in get_load_error(large_content)


SAMPLES = {
    "a.csv": b'Source,Target,Weight\n"a, b",c,1\nc,d,2\n# note\nd,e,3\n',
    "b.csv": b",a,b,c\na,0,1,0\nb,1,0,1\nc,0,1,0\n",
    "a.gml": GML.encode(),
    "a.graphml": GRAPHML.encode(),
    "a.gexf": GEXF.encode(),
    "a.net": PAJEK.encode(),
    "a.mtx": MTX.encode(),
    "a.adjlist": b"1 2 3\n2 1 4\n3\n4 2\n",
    "a.sif": b"a\tpp\tb\tc\nd\n",
    "a.json": b'{"nodes": [{"id": 1, "a": [2]}, {"id": 2}], "links": [{"source": 1, "target": 2}]}',
    "b.mat": b"MATLAB 5.0 MAT-file".ljust(116) + build_mat(Problem={"id": "a", "A": MATRIX})[116:],
    "a.npz": build_npz(labels=[0, 1, 1]),
    "a.mat": b"MATLAB 5.0 MAT-file".ljust(116) + build_mat(net=MATRIX, group=MATRIX)[116:],
    "nodes.csv": b"Id,Label,class,age\na,Ann,x,1\nb,Bob,y,2\nc,Cy,y,3\n",
    "a.content": b"a\t1\t0\tML\nb\t0\t1\tAI\nc\t1\t1\tAI\n",
}
INTERNAL_PARSER_TITLES = (
    "a table",
    "a node table",
    "Pajek",
    "GML",
    "GraphML",
    "GEXF",
    "JSON",
    "an adjacency",
)
# An offset, the number of bytes to remove there, and the bytes to insert.
EDITS = st.tuples(
    st.integers(0, 2000),
    st.sampled_from([0, 1, 1, 5, 2000]),
    st.binary(max_size=1) | st.text('",; \t\n#*019-', max_size=3).map(str.encode),
)


MATLAB_SAMPLES = ["a.mat", "b.mat"]


@pytest.mark.parametrize("name", [name for name in SAMPLES if name not in MATLAB_SAMPLES])
@settings(max_examples=60)
@given(edits=st.lists(EDITS, min_size=1, max_size=3))
def test_a_corrupt_file_gives_a_network_or_a_one_line_error(name, edits):
    assert_network_or_one_line_error(name, edits)


@pytest.mark.slow
@pytest.mark.parametrize("name", MATLAB_SAMPLES)
@settings(max_examples=8)  # each starts a process
@given(edits=st.lists(EDITS, min_size=1, max_size=3))
def test_a_corrupt_matlab_file_gives_a_network_or_a_one_line_error(name, edits):
    assert_network_or_one_line_error(name, edits)


def test_a_matlab_file_that_crashes_scipy_is_rejected(get_load_error):
    content = build_mat(net=np.eye(3))
    double_tag, unknown_tag = (struct.pack("<II", data_type, 72) for data_type in (9, 200))
    assert "is damaged" in get_load_error(content.replace(double_tag, unknown_tag, 1), "a.mat")


def assert_network_or_one_line_error(name, edits):
    data = SAMPLES[name]
    for offset, length, replacement in edits:
        offset %= len(data) + 1
        data = data[:offset] + replacement + data[offset + length :]
    input_files = [files.InputFile(name, data)]
    if name in ("nodes.csv", "a.content"):
        input_files.insert(0, files.InputFile("links.csv", CSV.encode()))
    try:
        network = build_network_from_graph(read_parsed_graph(*input_files))
    except na.InputError as error:
        [error_message] = str(error).splitlines()
        assert error_message.startswith(tuple(file.name for file in input_files))
        # Only third-party parsers may fail with the generic message of `wrap_errors`.
        assert not any(f"read as {title}" in error_message for title in INTERNAL_PARSER_TITLES)
        assert not re.search(r"\(--|command line", error_message)  # pages show it too
    else:
        assert network.n_links > 0
        assert (network.adjacency != network.adjacency.T).nnz == 0
