"""Edge lists, adjacency matrices and node tables, as people save and type them."""

import numpy as np
import pytest

import netattack as na
from tests.io.network_values import get_classes, get_links, join_notes

PATH_LINKS = {"Ann-Bob", "Bob-Cy", "Cy-Di"}
ROWS = "Ann,Bob\nBob,Cy\nCy,Di\n"
CSV = "Source,Target\n" + ROWS

# Each gives `PATH_LINKS`.
PATH_VARIANTS = {
    "header": CSV,
    "no header": ROWS,
    "semicolons": CSV.replace(",", ";"),
    "tabs": CSV.replace(",", "\t"),
    "bars": CSV.replace(",", "|"),
    "spaces": CSV.replace(",", "   "),
    "padding": CSV.replace(",", " , ").replace("\n", " \n"),
    "comma and tab": CSV.replace(",", ",\t"),
    "byte-order mark": "\ufeff" + CSV,
    "CRLF": CSV.replace("\n", "\r\n"),
    "CR": CSV.replace("\n", "\r"),
    "no last line ending": CSV.strip(),
    "blank rows": "\n \n" + CSV.replace("\n", "\n,\n\n"),
    "title": "Friends, by year\nExported,2024\n\n" + CSV,
    "title without header": "My friends\n" + ROWS,
    "title over spaces": "Friends of my school\n" + ROWS.replace(",", " "),
    "separator hint": "sep=;\n" + CSV.replace(",", ";"),
    "comments": '# say "hi\n% more\n' + CSV.replace("Cy,Di", "# later\nCy,Di"),
    "commented header": "# weight,source,target\n2,Ann,Bob\n3,Bob,Cy\n4,Cy,Di",
    "other order and case": "WEIGHT,target,Id,SOURCE\n1,Bob,0,Ann\n1,Cy,1,Bob\n1,Di,2,Cy",
    "from and to": "From Node,To Node\n" + ROWS,
    "numbered header": "year,actor_1,actor_2\n1999,Ann,Bob\n2000,Bob,Cy\n2001,Cy,Di",
    "plain words": "Person,Friend\n" + ROWS,
    "unknown header over weights": "Wer;Wen;Wie oft\nAnn;Bob;0,5\nBob;Cy;2\nCy;Di;1",
    "pandas index": ",source,target\n0,Ann,Bob\n1,Bob,Cy\n2,Cy,Di",
    "R row names": '"from" "to"\n"1" "Ann" "Bob"\n"2" "Bob" "Cy"\n"3" "Cy" "Di"',
    "empty first column": ",Ann,Bob\n,Bob,Cy\n,Cy,Di",
    "trailing separators": CSV.replace("\n", ",,\n"),
    "some weights": "Ann Bob\nBob Cy 2\nCy Di",
    "networkx data": "Ann Bob {'weight': 2, 'a': 1}\nBob Cy {'weight': 1, 'a': 2}\nCy Di {}",
    "remarks": "Ann Bob # old friends\nBob Cy\nCy Di",
    "joined files": CSV.replace("Cy,Di", "Source,Target\nCy,Di"),
    "matrix": ",Ann,Bob,Cy,Di\nAnn,0,1,0,0\nBob,1,0,1,0\nCy,0,1,0,1\nDi,0,0,1,0",
    "matrix with gaps": "Friends\nx;Ann;Bob;Cy;Di\nAnn;-;0,5;;\nBob;;-;1;\nCy;;;-;1\nDi;;;;-",
    "matrix from R": "Ann Bob Cy Di\nAnn 0 1 0 0\nBob 1 0 1 0\nCy 0 1 0 1\nDi 0 0 1 0",
    "matrix in two orders": ",Di,Ann,Cy,Bob\nBob,0,1,1,0\nAnn,0,0,0,1\nCy,1,0,0,1\nDi,0,0,1,0",
    "matrix named above": "Ann,Bob,Cy,Di\n0,1,0,0\n1,0,1,0\n0,1,0,1\n0,0,1,0",
    "matrix named beside": "Ann,0,1,0,0\nBob,1,0,1,0\nCy,0,1,0,1\nDi,0,0,1,0",
}


@pytest.mark.parametrize("form", PATH_VARIANTS)
def test_every_form_gives_the_same_network(load_content, form):
    network = load_content(PATH_VARIANTS[form])
    assert get_links(network) == PATH_LINKS
    assert network.n_nodes == 4


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("007,NA\n7.0,7\nnull,NA", {"007-NA", "7-7.0", "NA-null"}),
        ("Zoë Ré,José\nJosé,李", {"José-Zoë Ré", "José-李"}),
        ("Lee, A;Ray, B\nRay, B;Cy", {"Lee, A-Ray, B", "Cy-Ray, B"}),
        ('"Lee, A","B ""Bo"" C" \n# note\nx,"Lee, A"', {'B "Bo" C-Lee, A', "Lee, A-x"}),
        ('"Ann Lee"  "Bob"\nBob\tCy\nCy Di', {"Ann Lee-Bob", "Bob-Cy", "Cy-Di"}),
        ('"a\n# b",c\nc,d', {"a\n# b-c", "c-d"}),
        ("#python,#java\n#java,C#", {"#java-#python", "#java-C#"}),
        ("#nodes 3\n1 2\n#1 3\n2\t3", {"1-2", "2-3"}),
        ("a,b\nc,d", {"a-b", "c-d"}),
        ("a,b", {"a-b"}),
        ("node1,node2\nnode3,node4", {"node1-node2", "node3-node4"}),
        ("go,from\nfrom,to\nto,be", {"from-go", "from-to", "be-to"}),
        ("Source,Target\nWalmart,Target", {"Target-Walmart"}),
        ("u,v\n1,2\n2,3", {"1-2", "2-3"}),
        ("1 2 1\n2 3 1\n3 1 1", {"1-2", "2-3", "1-3"}),
        ("source,target,weight\n0,1,1\n1,0,1\n1,2,3", {"0-1", "1-2"}),
        ("1 2 0,5\n2 3 0,5", {"1-2", "2-3"}),
        ("0 1 0\n1 0 1\n0 1 0", {"0-1", "1-2"}),
        (",0,1,2\n0,0,1,0\n1,1,0,1\n2,0,1,0", {"0-1", "1-2"}),
        ("% bip unweighted\n1 1\n1 2", {"left 1-right 1", "left 1-right 2"}),
    ],
)
def test_names_are_text_and_no_link_is_lost(load_content, text, expected):
    assert get_links(load_content(text)) == expected


@pytest.mark.parametrize(
    ("text", "note"),
    [
        ("a,b\nb,a", "Merged directions: 1 link ran both ways."),
        ("Source,Target,Type\na,b,Directed", "Merged directions."),
        ("a,b,2\nb,c,1", "Ignored the weights"),
        ("a,b\na,b\na,b", "Dropped 2 repeated links."),
        ("a,b,0\nb,c,1", "Read 1 row of weight 0 as no link."),
        ("a,b,friend\nb,c,enemy", "Ignored 'column 3'."),
        ("a,b\nb,b", "Dropped 1 self-loop."),
        ("Source,Target,Year\na,b,1999", "Ignored 'Year'."),
        ("Wer,Wen\na,b\nb,c", "Read line 1 ('Wer', 'Wen') as the header"),
        ("e1,f1\na1,b1\nc1,d1", "Read line 1 ('e1', 'f1') as a link"),
        ("Wer,Wen\n1,2\n2,3", "Read line 1 ('Wer', 'Wen') as the header"),
        ("Friends\n" + CSV, "Skipped the text above line 2"),
        ("Ann,Bob\nann,Bob", "'Ann' and 'ann'"),
    ],
)
def test_changes_and_ambiguous_rows_are_noted(load_content, text, note):
    assert note in join_notes(load_content(text))


def test_a_clean_file_has_no_notes(load_content):
    assert load_content("Source,Target,Type,Weight\na,b,Undirected,1.0").notes == ()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "links.csv: it is empty"),
        ("# nothing", "no rows"),
        (",,\n,,", "every cell is blank"),
        ("Source,Target\n", "no links"),
        ("a,a", "no link between two nodes"),
        ("Ann\nBob\nCy", "line 1: 'Ann' is not a link"),
        ("a,b\n\nc\nd,a", "line 3: 'c' is not a link"),
        ("a\na,b\nb,c", "line 1: 'a' is not a link"),
        (CSV + "Ed,\n", "line 5"),
        (CSV + "Lee, A,Bob\n", "line 5: 'Lee', 'A', 'Bob' has more cells"),
        ("Ann Lee Bob Ray\nCy Day Di Fox", "line 1"),
        ("a,b,c\nb,c,d", "line 1: 'a', 'b', 'c' is more than two nodes"),
        (",Ann,Bob,Cy", "is more than two nodes"),
        ("1 2 3 4 5\n2 3\n3 4 5", "line 1"),
        ('a,b\n"c,d\ne,f', "line 2: a quotation mark"),
        ("a,b\nJosé,b".encode("cp1252"), "line 2: this is not UTF-8"),
        (CSV.encode("utf-16"), "UTF-8"),
        (CSV.encode("utf-16-le"), "UTF-8"),
        ("0.5,a,b\n0.7,b,c", "columns 2 and 3 share nodes"),
        ("a,likes,b\nb,knows,c", "columns 1 and 3 share nodes"),
        ("year,buyer,seller\n1999,a,b\n2000,b,c", "no columns are named Source and Target"),
        ("from,to\nto,be\nbe,from", "could be a header or a link"),
        ("Id,Label\n1,Ann\n2,Bob", "look like a node table"),
        (",a,b,c\na,0,1,0\nb,1,0,1", "must be square"),
        ("from,b,c,e\na,1,1,0\nb,0,1,0\nc,0,0,1\nd,0,0,1", "must be square"),  # a crosstab
        ("0,1,0\n1,0,1\n0,1,0\n1,1,1", "must be square"),
        (",a,b,c\na,0,1,0\nb,1,0,maybe\nc,0,1,0", "line 3: 'maybe' in the matrix"),
        (",a,b,c\na,0,1,0\nb,1,0\nc,0,1,0", "line 3"),
    ],
)
def test_an_invalid_table_is_rejected_with_its_cause(get_load_error, content, message):
    error_message = get_load_error(content)
    assert error_message.startswith("links.csv")
    assert message in error_message


def test_the_user_can_choose_columns_and_header(load_content, get_load_error):
    text = "year,buyer,seller\n1999,a,b\n2000,b,c"
    for columns in ("Buyer", "seller"), (2, 3), ["2", "3"]:
        assert get_links(load_content(text, columns=columns)) == {"a-b", "b-c"}
    assert get_links(load_content("Wer,Wen\na,b", header=True)) == {"a-b"}
    assert get_links(load_content("from,to\nto,be", header=False)) == {"from-to", "be-to"}
    assert "no column 4" in get_load_error(text, columns=(1, 4))
    assert "no column 'price'" in get_load_error(text, columns=("buyer", "price"))
    assert "two different columns" in get_load_error(text, columns=(2, "buyer"))
    assert "columns must be two" in get_load_error(text, columns="ab")


NUMBERED_CSV = "Source,Target\n1,2\n2,3\n3,4\n"
NODE_TABLE = "Id,Label,party\n1,Ann,red\n2,Bob,red\n3,Cy,blue\n4,Di,blue\n"
PARTIES = {"Ann": "red", "Bob": "red", "Cy": "blue", "Di": "blue"}


@pytest.mark.parametrize(
    ("edges", "nodes"),
    [
        (NUMBERED_CSV, NODE_TABLE),
        (
            NUMBERED_CSV,
            "\ufeffMembers, 2024\r\n\r\n" + NODE_TABLE.replace(",", ";").replace("\n", "\r\n"),
        ),
        (NUMBERED_CSV, "PARTY,name,ID\nblue,Di,4\nred,Ann,1\nred,Bob,2\nblue,Cy,3"),
        (NUMBERED_CSV, "# " + NODE_TABLE),
        (CSV, NODE_TABLE),
        (CSV, "party,member\nred,Ann\nred,Bob\nblue,Cy\nblue,Di"),
    ],
)
def test_a_node_table_gives_names_and_classes(load_content, edges, nodes):
    network = load_content(edges, nodes=nodes, label="party")
    assert (get_links(network), get_classes(network), network.features) == (
        PATH_LINKS,
        PARTIES,
        None,
    )


@pytest.mark.parametrize("header", ["", "id label\n", "node Class\n"])
def test_an_unambiguous_class_column_is_the_default(load_content, header):
    network = load_content(NUMBERED_CSV, nodes=header + "1 0\n2 0\n3 1\n4 1")
    assert get_classes(network) == {"1": "0", "2": "0", "3": "1", "4": "1"}
    assert network.features is None


def test_any_other_categorical_column_is_suggested_in_a_note(load_content):
    network = load_content(NUMBERED_CSV, nodes=NODE_TABLE)
    assert network.labels is None
    assert "could be taken from 'party'" in join_notes(network)


def test_a_node_table_may_have_missing_duplicate_and_extra_nodes(load_content):
    nodes = "Id,Label,class\n1,Ann,x\n2,Ann,\n3,,y\n3,,z\n8,Yan,y\n9,Zed,y"
    network = load_content(NUMBERED_CSV, nodes=nodes)
    assert network.names == ("Ann (1)", "Ann (2)", "3", "4", "Yan", "Zed")
    assert network.labels.tolist() == [0, -1, 1, -1, 1, 1]
    for note in "2 nodes without a class", "several classes", "lacks 1 node", "Added 2 nodes":
        assert note in join_notes(network)


@pytest.mark.parametrize(
    ("nodes", "options", "message"),
    [
        (NODE_TABLE, {"label": "parti"}, "Did you mean 'party'?"),
        (None, {"label": "party"}, "Add a node table"),
        (NODE_TABLE, {"features": ["party"]}, "'red', not a number"),
        ("Id,party\nx,red", {}, "nodes.csv: no column has the nodes of links.csv"),
        (NODE_TABLE + "5,Lee, A,red", {}, "nodes.csv, line 6"),
        (NODE_TABLE + ",Ed,red", {}, "has no id"),
        (NUMBERED_CSV, {}, "this is an edge list"),
    ],
)
def test_an_invalid_node_table_is_rejected(get_load_error, nodes, options, message):
    assert message in get_load_error(NUMBERED_CSV, nodes=nodes, **options)


@pytest.mark.parametrize("header", ["", "Source,Target,Weight\n"])
def test_an_edge_list_of_all_matrix_entries_gives_the_nonzero_links(load_content, header):
    karate = na.load("karate")
    rows = (
        f"n{u},n{v},{weight:g}" for (u, v), weight in np.ndenumerate(karate.adjacency.toarray())
    )
    network = load_content(header + "\n".join(rows))
    assert network.links.tolist() == karate.links.tolist()
    assert "weights" not in join_notes(network)


def test_a_zero_weight_drops_a_link_but_a_zero_time_does_not(load_content):
    assert load_content("a,b,0\nb,c,20\nc,d,40").n_links == 3
    with_header = load_content("from,to,weight\na,b,0.0\nb,c,20\nc,d,40")
    assert (with_header.names, with_header.n_links) == (("a", "b", "c", "d"), 2)


def test_a_line_with_the_node_and_link_counts_is_skipped(load_content, get_load_error):
    karate = na.load("karate")
    for first_id in 0, 1:
        rows = "\n".join(f"{u} {v}" for u, v in karate.links + first_id)
        assert get_links(load_content(f"34 78\n{rows}")) == get_links(load_content(rows))
    tree = "4 3\n1 2\n2 3\n1 4"
    assert "could be a link, or count the nodes and links" in get_load_error(tree)
    assert [load_content(tree, header=header).n_links for header in (True, False)] == [3, 4]
