"""Files with several readings: each answer must give its reading, in Python and as flags."""

import json
import pickle
import shlex
from itertools import combinations

import networkx as nx
import pytest

import netattack as na
from netattack.cli import main
from netattack.io.files import InputFile
from netattack.io.options import AmbiguousFileError, ReadOptions
from netattack.io.reader import read_preview
from tests.io.network_values import get_links
from tests.io.test_formats import build_zip
from tests.io.test_spreadsheets import build_ods

COMPLETE_PAIRS = list(combinations("abcd", 2))
# For each file, the links of each reading in order.
AMBIGUOUS_FILES = {
    "lone first pair": ("Ida,Jo\nAl,Bo\nBo,Cy", ["Al-Bo Bo-Cy", "Al-Bo Bo-Cy Ida-Jo"]),
    "only lone pairs": ("Boss,Aide\nAl,Bo\nCy,Di", ["Al-Bo Cy-Di", "Al-Bo Cy-Di Aide-Boss"]),
    "pandas labels": ("0,1\n7,8\n8,9\n9,7", ["7-8 8-9 7-9", "7-8 8-9 7-9 0-1"]),
    "pandas labels, ids from 1": ("0,1\n1,2\n2,3\n3,1", ["1-2 2-3 1-3", "1-2 2-3 1-3 0-1"]),
    "lists in cells": ('Name,Friends\na,"b, c"\nb,c\nc,a', ["a-b a-c b-c", "a-b, c|b-c|a-c"]),
    "several recipients": (
        "Date,From,To\nMay,a,b;c\nMay,b,c\nJune,b,d;a;",
        ["a-b a-c b-c b-d", "a-b;c b-c b-d;a;"],
    ),
    "blank cells": ("year,who,whom,aide\n1,a,b,\n2,b,c,a", ["a-b b-c", "1-a 2-b"]),
    "header of nodes": ("from,to\nto,be\nbe,from", ["be-to be-from", "be-to be-from from-to"]),
    "counts": ("4 3\n1 2\n2 3\n1 4", ["1-2 2-3 1-4", "1-2 2-3 1-4 3-4"]),
    "ties": ("ego,alter,best friend\na,b,1\na,c,0\nb,c,1", ["a-b b-c", "a-b a-c b-c"]),
    "ties as words": ("ego,alter,tie\na,b,TRUE\na,c,FALSE\nb,c,NA", ["a-b", "a-b a-c b-c"]),
    "mostly zeros": ("a,b,3\na,c,0\nb,c,0", ["a-b", "a-b a-c b-c"]),
    "signed": ("from,to,weight\na,b,2\nb,c,-1\nc,d,0", ["a-b", "a-b b-c"]),
    "signed ratings": ("from,to,rating,time\na,b,-2,7\nb,c,5,8", ["b-c", "a-b b-c"]),
    "signed without header": ("a b -1\nb c 1", ["b-c", "a-b b-c"]),
    "signed link data": ("a b {'weight': -1}\nb c {'weight': 1}", ["b-c", "a-b b-c"]),
    "signed matrix": (",a,b,c\na,0,1,0\nb,1,0,-1\nc,0,-1,0", ["a-b", "a-b b-c"]),
    "two id ranges": ("user,film\n1,1\n1,2", ["film 1-user 1|film 2-user 1", "1-2"]),
    "times first": (
        "t_in,t_out,who,whom\n1,2,7,8\n2,3,8,9\n3,4,9,7",
        ["7-8 8-9 7-9", "1-2 2-3 3-4"],
    ),
    "triples": ("a,likes,b\nb,likes,c", ["a-b b-c", "a-likes b-likes"]),
    "two nominations": ("who,Friend1,Friend2\na,b,c\nb,d,e", ["a-b a-c b-d b-e", "b-c d-e"]),
    "ragged rows": ("a,b,c\nb,d", ["a-b b-d", "a-b a-c b-d"]),
    "square with two labels": (
        ",P,Q,R\na,0,1,0\nb,1,0,1\nc,0,1,0",
        ["Q-a P-b R-b Q-c", "a-b b-c"],
    ),
    "named corner": ("id,chess,golf\n1,1,0\n2,0,1\n3,1,1", ["1-chess 2-golf 3-chess 3-golf"]),
    "complete": ("\n".join(map(",".join, COMPLETE_PAIRS)), ["a-b a-c a-d b-c b-d c-d"]),
    "two nodes": ("0,1\n1,0\n1,1\n0,0\n0,1", ["0-1"]),
    "node table": (
        "pupil,team\na,x\nb,x\nc,x\nd,y\ne,y\nf,y",
        ["a-x b-x c-x d-y e-y f-y"],
    ),
    "two sheets": (build_ods(May="from,to\na,b", June="from,to\nb,c"), ["a-b", "b-c"]),
    "two files": (build_zip(**{"a.csv": "a,b", "-b.csv": "b,c"}), ["a-b", "b-c"]),
}


def parse_links(text):
    return set(text.split("|" if "|" in text else " "))


def get_question(path, **options):
    with pytest.raises(AmbiguousFileError) as caught:
        na.load(path, **options)
    return caught.value


@pytest.mark.parametrize("case", AMBIGUOUS_FILES)
def test_each_answer_gives_its_reading(write_file, capsys, case):
    content, expected_links = AMBIGUOUS_FILES[case]
    path = write_file(content)
    question = get_question(path)
    with pytest.raises(SystemExit):
        main(["info", str(path)])
    command_message = capsys.readouterr().err
    for reading, expected in zip(question.readings, expected_links, strict=True):
        assert reading.format_arguments() in str(question)
        assert reading.format_flags() in command_message
        network = na.load(path, **reading.options)
        assert get_links(network) == parse_links(expected)
        main(["info", str(path), "--json", *shlex.split(reading.format_flags())])
        summary = json.loads(capsys.readouterr().out)
        assert (summary["nodes"], summary["links"]) == (network.n_nodes, network.n_links)


def test_a_question_survives_pickling(write_file):
    question = get_question(write_file(AMBIGUOUS_FILES["ties"][0]))
    assert str(pickle.loads(pickle.dumps(question))) == str(question)


@pytest.mark.parametrize("write", [nx.write_gml, nx.write_graphml, nx.write_gexf, nx.write_pajek])
def test_negative_weights_and_complete_networks_are_questions_in_any_format(tmp_path, write):
    path = tmp_path / "network"
    write(nx.Graph([("a", "b", {"weight": 2.0}), ("b", "c", {"weight": -0.5}), ("c", "d")]), path)
    assert "negative" in get_question(path).question
    assert get_links(na.load(path, negative="drop")) == {"a-b", "c-d"}
    write(nx.Graph(COMPLETE_PAIRS), path)
    assert "complete" in get_question(path).question
    assert na.load(path, force=True).n_links == 6


@pytest.mark.parametrize(
    "graph", [nx.star_graph(30), nx.balanced_tree(3, 3), nx.complete_graph(3), nx.wheel_graph(9)]
)
def test_common_examples_are_plausible(load_content, graph):
    rows = "".join(f"{u},{v}\n" for u, v in graph.edges)
    assert load_content(rows).n_links == graph.number_of_edges()


def test_a_node_table_with_two_columns_of_ids_is_a_question(write_file):
    links, nodes = write_file("0,1\n1,2"), write_file(",who,class\n0,2,x\n1,0,y\n2,1,y", "n.csv")
    readings = get_question(links, nodes=nodes).readings
    labels = [
        na.load(links, nodes=nodes, **reading.options).labels.tolist() for reading in readings
    ]
    assert labels == [[0, 1, 1], [1, 1, 0]]


def test_diff_applies_the_flags_to_both_files(write_file, capsys):
    header = "ego,alter,tie\n"
    clean = write_file(header + "a,b,1\nb,c,1\nc,d,1\na,d,0", "clean.csv")
    attacked = write_file(header + "a,b,1\nb,c,1\nc,d,1\na,d,1\na,c,0", "attacked.csv")
    main(["diff", str(clean), str(attacked), "--weight", "tie", "--json"])
    [flip] = json.loads(capsys.readouterr().out)["flips"]
    assert (sorted(flip["names"]), flip["added"]) == (["a", "d"], True)


def test_the_preview_shows_the_first_reading_or_the_selected_one():
    file = InputFile("a.csv", b"Survey\nyear,ego,alter,tie\n1999,a,b,1\n1999,b,c,0\n1999,c,d")
    preview = read_preview(file)
    assert preview.names == ["year", "ego", "alter", "tie"]
    assert preview.roles == ["ignored", "source", "target", "weight"]
    assert preview.rows[-1] == ["1999", "c", "d", ""]
    assert read_preview(file, ReadOptions(weight="none")).roles[3] == "ignored"
    assert read_preview(InputFile("a.gml", b"graph [ ]")) is None
