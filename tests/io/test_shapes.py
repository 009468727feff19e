"""Tables as surveys, benchmarks and data frames lay them out."""

import csv
import gzip

import networkx as nx
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import netattack as na
from netattack.io.files import InputFile
from netattack.io.options import AmbiguousFileError
from netattack.io.reader import match_node_table, read_parsed_graph
from tests.io.network_values import get_classes, get_links
from tests.io.test_formats import build_zip
from tests.io.test_other_tools import capture_bytes
from tests.io.test_spreadsheets import build_ods

COUNT_COLUMNS = "n_nodes", "n_links", "n_classes", "n_features"


def test_every_shared_input_matches_its_index_row(shared, subtests):
    directory = shared / "inputs"
    for row in csv.DictReader((directory / "index.csv").read_text("utf-8").splitlines()):
        with subtests.test(row["file"]):
            assert_matches_index_row(directory, row)


def assert_matches_index_row(directory, row):
    """Assert the counts of `row`, for some reading if it allows a question."""
    path = directory / row["file"]
    nodes = directory / row["node_table"] if row["node_table"] else None
    expected = {key: int(row[key]) for key in COUNT_COLUMNS if row[key]}
    try:
        networks = [na.load(path, nodes=nodes)]
        assert expected
    except AmbiguousFileError as error:
        assert row["or_refusal_naming"]
        assert row["or_refusal_naming"] in str(error)
        networks = [na.load(path, nodes=nodes, **reading.options) for reading in error.readings]
    assert any(expected.items() <= get_counts(network).items() for network in networks)


def get_counts(network):
    feature_count = 0 if network.features is None else network.features.shape[1]
    counts = network.n_nodes, network.n_links, len(network.class_names), feature_count
    return dict(zip(COUNT_COLUMNS, counts, strict=True))


def get_expected_links(graph):
    return {"-".join(sorted(map(str, link))) for link in graph.edges}


PANDAS_EXPORTS = {
    "indexed links": lambda graph: pd.DataFrame(list(graph.edges)).to_csv(),
    "indexed weighted links": lambda graph: pd.DataFrame(
        [(*link, 9) for link in graph.edges]
    ).to_csv(),
    "named links": lambda graph: nx.to_pandas_edgelist(graph).to_csv(),
    "matrix": lambda graph: nx.to_pandas_adjacency(graph).to_csv(),
    "matrix without index": lambda graph: nx.to_pandas_adjacency(graph).to_csv(index=False),
}


@pytest.mark.parametrize("form", PANDAS_EXPORTS)
@given(node_count=st.integers(6, 12), seed=st.integers(0, 99))
def test_pandas_exports_give_the_same_network(form, node_count, seed):
    graph = nx.connected_watts_strogatz_graph(node_count, 4, 0.3, seed=seed)
    parsed = read_parsed_graph(InputFile("a.csv", PANDAS_EXPORTS[form](graph).encode()))
    links = {"-".join(sorted([parsed.ids[u], parsed.ids[v]])) for u, v in parsed.links}
    assert links == get_expected_links(graph)


@pytest.mark.parametrize(
    ("write", "name"), [(nx.write_edgelist, "a.edgelist"), (nx.write_adjlist, "a.adjlist")]
)
def test_tuple_nodes_of_networkx_stay_whole(load_content, write, name):
    graph = nx.grid_2d_graph(3, 3)
    content = capture_bytes(lambda buffer: write(graph, buffer))
    assert get_links(load_content(content, name)) == get_expected_links(graph)


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        (",golf,chess,go\nAl,1,0,1\nBo,0,1,0", {}, {"Al-golf", "Al-go", "Bo-chess"}),
        (",1,2\n1,0,3\n2,4,0", {"shape": "two-mode-matrix"}, {"column 2-row 1", "column 1-row 2"}),
        ("1 1\n1 2", {"shape": "two-mode-links"}, {"left 1-right 1", "left 1-right 2"}),
        ("user,film\nAl,Up\nBo,Up", {}, {"Al-Up", "Bo-Up"}),
        ("user_id,friend_id\n1,2\n2,3", {}, {"1-2", "2-3"}),
        ("a b c\nb c d", {"shape": "transposed"}, {"a-b", "b-c", "c-d"}),
        (",a,b,c\na,NA,1,0\nb,NA,NA,NA\nc,0,1,NA", {}, {"a-b", "b-c"}),
        ("Name,Best,Second\nAl,Bo,Cy\nBo,Al,\nCy,,Bo", {}, {"Al-Bo", "Al-Cy", "Bo-Cy"}),
        ("a,b,friend\nc,d,enemy", {}, {"a-b", "c-d"}),
        ("id,node1,node2\n1,1,2\n2,2,3\n3,3,1", {}, {"1-2", "2-3", "1-3"}),
    ],
)
def test_each_shape_gives_its_links(load_content, text, options, expected):
    assert get_links(load_content(text, **options)) == expected


def test_nominations_keep_attributes_and_nodes_that_name_nobody(load_content):
    network = load_content("id,class,pal1,pal2,pal3\n1,x,2,3,0\n2,x,1,NA,\n3,y,2,9,1\n4,y,,,")
    assert network.names == ("1", "2", "3", "4", "9")
    assert get_links(network) == {"1-2", "1-3", "2-3", "3-9"}
    assert get_classes(network) == {"1": "x", "2": "x", "3": "y", "4": "y"}


def test_a_long_edge_list_whose_first_sources_differ_is_no_list_of_nominations(load_content):
    rows = [f"{node % 100},{node % 100 + 1},{node % 7 + 1}" for node in range(200)]
    assert load_content("\n".join(["who,whom,calls", *rows])).n_links == 100


def test_an_ogb_archive_gives_classes_and_features_by_row(load_content):
    files = {
        "edge": "2,1\n1,0\n2,3",
        "node-label": "5\n5\n7\n7",
        "node-feat": "0.5,0\n1,1\n2,0\n3,1",
        "num-node-list": "4",
        "num-edge-list": "3",
    }
    members = {f"raw/{name}.csv.gz": gzip.compress(text.encode()) for name, text in files.items()}
    network = load_content(build_zip(**members), "a.zip")
    assert get_classes(network) == {"0": "5", "1": "5", "2": "7", "3": "7"}
    assert network.features.toarray()[:, 0].tolist() == [2, 1, 0.5, 3]


def test_a_tu_archive_numbers_its_rows_from_one(load_content):
    members = {
        "D_A.txt": "1, 2\n2, 1\n2, 3\n3, 2",
        "D_graph_indicator.txt": "1\n1\n1",
        "D_graph_labels.txt": "1",
        "D_node_labels.txt": "0\n0\n1",
        "D_node_attributes.txt": "0.5\n1.5\n2.5",
    }
    network = load_content(build_zip(**members), "a.zip")
    assert get_classes(network) == {"1": "0", "2": "0", "3": "1"}
    assert network.features.toarray().ravel().tolist() == [0.5, 1.5, 2.5]


def test_rows_in_node_order_must_match_the_node_count(load_content, get_load_error):
    links = "0,1\n1,2\n2,3\n3,4\n4,5"
    assert "not one for each node" in get_load_error(links, nodes="0\n0\n1\n1\n1")
    assert load_content(links, nodes="1\n1\n1\n0\n0\n0\n0").labels.tolist() == [1] * 3 + [0] * 4
    table = "class,age\n" + "x,1\ny,2\n" * 3
    assert "id_column='none'" in get_load_error(links, nodes=table)
    assert load_content(links, nodes=table, id_column="none").labels.tolist() == [0, 1] * 3


def test_a_netzschleuder_archive_is_read(load_content):
    members = {
        "edges.csv": "# source, target, weight\n0,1,2\n1,2,1",
        "nodes.csv": '# index, name, _pos\n0,Al,"array([1., 2.])"\n1,Bo,"array([3., 4.])"\n2,Cy,',
        "gprops.csv": "# prop_name, value\nname,demo",
    }
    network = load_content(build_zip(**members), "a.csv.zip")
    assert (get_links(network), network.features) == ({"Al-Bo", "Bo-Cy"}, None)


def test_a_nodexl_workbook_is_read_below_its_group_headings(load_content):
    sheets = {
        "Edges": ",,Visual Properties,Other\nVertex 1,Vertex 2,Color,ID\nal,bo,,3\nbo,cy,,4",
        "Vertices": ",Visual Properties,Other\nVertex,Color,class\nal,,x\nbo,,x\ncy,,y",
        "Group Edges": "Group 1,Group 2,Edges\nG1,G2,1",
        "Group Vertices": "Group,Vertex\nG1,al",
    }
    network = load_content(build_ods(**sheets), "a.ods")
    assert get_links(network) == {"al-bo", "bo-cy"}
    assert get_classes(network) == {"al": "x", "bo": "x", "cy": "y"}


def test_the_link_sheet_is_the_one_whose_columns_share_nodes(load_content, get_load_error):
    workbook = build_ods(People="Name,class\nAl,x\nBo,x\nCy,y", Talks="Person,With\nAl,Bo\nBo,Cy")
    network = load_content(workbook, "a.ods")
    assert (get_links(network), network.class_names) == ({"Al-Bo", "Bo-Cy"}, ("x", "y"))
    assert "only the sheets 'People', 'Talks'" in get_load_error(workbook, "a.ods", sheet="Other")
    assert "Damaged or incomplete" in get_load_error(workbook[:-30], "a.ods")


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_the_encoding_applies_to_both_tables(write_file, encoding):
    links = write_file('from,to\n"Zoë, A",Léa'.encode(encoding))
    nodes = write_file("id,class\nLéa,é".encode(encoding), "nodes.csv")
    network = na.load(links, nodes=nodes, encoding=encoding)
    assert (network.names, get_classes(network)) == (("Zoë, A", "Léa"), {"Léa": "é"})


@pytest.mark.parametrize(
    ("nodes", "expected"),
    [("id,age\n0,7\n1,8\n2,9", (3, 3, 3)), ("id,age\n2,7\n3,8", (1, 2, 3)), ("id\nx", (0, 1, 3))],
)
def test_a_node_table_is_matched_without_joining_it(nodes, expected):
    graph = read_parsed_graph(InputFile("a.csv", b"0,1\n1,2"))
    match = match_node_table(graph, InputFile("b.csv", nodes.encode()))
    assert (match, match.is_fitting) == (expected, expected == (3, 3, 3))
    assert (list(graph.ids), graph.attributes) == (["0", "1", "2"], {})
