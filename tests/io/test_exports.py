"""Tables as pandas, R, spreadsheets and survey forms export them."""

import numpy as np
import pandas as pd
import pytest

from tests.io.network_values import get_links

PAIRS = [("a", "b"), ("b", "c"), ("c", "d")]
PATH_LINKS = {"a-b", "b-c", "c-d"}
SURVEY = pd.DataFrame(
    {"Name": list("abcde"), "1": list("bcdea"), "2": list("cdeab"), "3": ["", "", "", "", "d"]}
)
RING = "0,1\n1,2\n2,3\n3,4\n4,5\n5,0"


@pytest.mark.parametrize(
    "text",
    [
        pd.DataFrame(PAIRS).to_csv(index=False),
        pd.DataFrame([(*pair, 0.5) for pair in PAIRS]).to_csv(index=False),
        '"","X1","X2"\n"1","a","b"\n"2","b","c"\n"3","c","d"',
        "year,author,coauthor\n2001,a,b\n2001,b,c\n2002,c,d",
        "subject,relation,object\na,likes,b\nb,knows,c\nc,likes,d",
        "airline,origin,dest\nAA,a,b\nAA,b,c\nBA,c,d",
        "Employee,Manager\na,b\nb,c\nc,d",
        ",V1,V2,V3,V4\na,0,1,0,0\nb,1,0,1,0\nc,0,1,0,1\nd,0,0,1,0",
    ],
)
def test_an_ordinary_export_loads_without_a_question(load_content, text):
    assert get_links(load_content(text)) == PATH_LINKS


@pytest.mark.parametrize("corner", ["", "Name"])
@pytest.mark.parametrize(
    ("link", "no_link"), [("x", ""), ("X", "-"), ("✓", ""), ("True", "False"), ("yes", "no")]
)
def test_a_matrix_may_have_marks(load_content, corner, link, no_link):
    entries = np.where(np.eye(4, k=1), link, no_link)
    text = pd.DataFrame(entries, list("abcd"), list("abcd")).to_csv(index_label=corner)
    assert get_links(load_content(text)) == PATH_LINKS


def test_a_two_mode_matrix_may_have_marks(load_content):
    network = load_content("pupil,golf,judo\na,x,\nb,x,x\nc,,x", shape="two-mode-matrix")
    assert get_links(network) == {"a-golf", "b-golf", "b-judo", "c-judo"}


@pytest.mark.parametrize(
    ("nominee_names", "leading_columns"),
    [
        (["Friend 1", "Friend 2", "Friend 3"], {"Timestamp": [f"10:0{i}" for i in range(5)]}),
        (["First choice", "Second choice", "Third choice"], {"Room": "5b", "No": range(1, 6)}),
        (["Friend1", "Friend2", "Friend3"], {"Test1": 1, "Test2": 2}),
        (["f1", "f2", "f3"], {"": range(5)}),
        (["best", "second", "third"], {"": range(5)}),
    ],
)
def test_the_ids_of_nominations_may_be_in_a_later_column(
    load_content, nominee_names, leading_columns
):
    survey = SURVEY.set_axis(["Name", *nominee_names], axis=1)
    table = survey.assign(**leading_columns)[[*leading_columns, *survey]]
    network = load_content(table.to_csv(index=False), force=True)
    assert network.names == tuple("abcde")
    assert network.n_links == 10


def test_ratings_are_links_but_a_roster_is_a_question(load_content, get_load_error):
    ratings = "user,movie,rating\n1,101,1\n1,102,2\n2,101,2"
    assert get_links(load_content(ratings)) == {"1-101", "1-102", "101-2"}
    assert "Which columns" in get_load_error("Name,Town,Score\nAl,Ely,3\nBo,Rye,4")


def test_a_column_of_link_ids_is_not_taken_for_nodes(get_load_error):
    text = "id,user_id,friend_id\n1,1,2\n2,2,3\n3,3,4\n4,4,1\n5,1,3"
    assert "columns=('user_id', 'friend_id')" in get_load_error(text, shape="links")


def test_a_wide_hierarchy_is_plausible(load_content):
    rows = "".join(f"e{index},e{(index - 1) // 5}\n" for index in range(1, 16))
    assert load_content("employee_id,manager_id\n" + rows).n_links == 15


def test_a_column_of_classes_may_have_spaces(load_content):
    network = load_content(RING, nodes="club\n" + "Mr. Hi\nOfficer\n" * 3)
    assert [network.class_names[label] for label in network.labels] == ["Mr. Hi", "Officer"] * 3


@pytest.mark.parametrize("table", [pd.Series([0, 0, 0, 1, 1, 1]), pd.DataFrame(np.eye(6, 3) / 2)])
def test_the_header_of_pandas_does_not_shift_the_rows_of_nodes(load_content, get_load_error, table):
    nodes = table.to_csv(index=False)
    assert "header that pandas writes" in get_load_error(RING, nodes=nodes)
    assert load_content(RING, nodes=nodes, id_column="none").n_nodes == 7
