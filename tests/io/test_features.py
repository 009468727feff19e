"""Which columns of a node table become features."""

import pytest

from netattack.cli import main
from netattack.io.build import list_feature_columns
from netattack.io.files import InputFile
from netattack.io.reader import read_parsed_graph
from tests.io.network_values import join_notes

LINKS_CSV = "1,2\n2,3\n3,4\n4,5\n5,6"
NODE_TABLE = """Id;Label;class;age;score;code;is_c
1;Al;a;30;0,5;7;0
2;Bo;a;40;NA;7;0
3;Cy;b;50;1;8;0
4;Di;b;60;2;8;0
5;Ed;c;70;1;9;1
6;Jo;c;80;2;9;1"""


def test_a_numeric_column_is_a_feature_only_if_chosen(load_content):
    network = load_content(LINKS_CSV, nodes=NODE_TABLE)
    assert network.features is None
    assert "Left 'age', 'score' out of the features" in join_notes(network)
    named = load_content(LINKS_CSV, nodes=NODE_TABLE, features=["Score"])
    assert named.features.toarray().ravel().tolist() == [0.5, 0, 1, 2, 1, 2]
    assert "1 missing feature value" in join_notes(named)


def test_a_column_that_determines_the_class_is_no_feature(load_content, get_load_error):
    network = load_content(LINKS_CSV, nodes=NODE_TABLE, features="all")
    assert network.features.toarray()[0].tolist() == [30, 0.5]
    assert "Left 'code', 'is_c' out of the features, for determining" in join_notes(network)
    for name in "code", "is_c":
        assert "determines the class" in get_load_error(
            LINKS_CSV, nodes=NODE_TABLE, features=[name]
        )


def test_the_use_of_each_numeric_column_is_listed():
    files = InputFile("a.csv", LINKS_CSV.encode()), InputFile("b.csv", NODE_TABLE.encode())
    columns = list_feature_columns(read_parsed_graph(*files), features=["age"])
    assert columns == (["age"], ["score"], ["code", "is_c"])


def test_the_command_line_takes_all(write_file, capsys):
    nodes = write_file(NODE_TABLE, "nodes.csv")
    main(["info", str(write_file(LINKS_CSV)), "--nodes", str(nodes), "--features", "all"])
    assert "Took the node features from 'age', 'score'" in "".join(capsys.readouterr())


@pytest.mark.parametrize(("column_count", "expected"), [(19, None), (20, (6, 20))])
def test_twenty_numeric_columns_are_a_matrix(load_content, column_count, expected):
    header = "id" + "".join(f",w{column}" for column in range(column_count))
    rows = [str(node) + f",{node / 8}" * column_count for node in range(1, 7)]
    features = load_content(LINKS_CSV, nodes="\n".join([header, *rows])).features
    assert getattr(features, "shape", None) == expected


@pytest.mark.parametrize("template", ["{},{},{}", "[{}, {}, {}]", "[{} {} {}]"])
def test_a_vector_in_one_cell_is_a_matrix(load_content, get_load_error, template):
    nodes = f"id\twords\n2\t{template.format(4, 5, 6)}\n1\t{template.format(1, 0, 0.5)}"
    features = load_content("1,2\n2,3", nodes=nodes).features
    assert features.toarray().tolist() == [[1, 0, 0.5], [4, 5, 6], [0, 0, 0]]
    malformed = f"{nodes}\n3\t{template.format(1, 'x', 0)}"
    assert "line 4" in get_load_error("1,2\n2,3", nodes=malformed)


def test_a_column_of_names_cannot_be_the_class(get_load_error):
    assert "6 different values for 6 nodes" in get_load_error(
        LINKS_CSV, nodes=NODE_TABLE, label="Label"
    )
