"""Workbooks, and the names, classes and numbers that people type into them."""

from pathlib import Path

import pytest

import netattack as na
from netattack.cli import main
from netattack.io.build import find_default_name_attribute
from netattack.io.files import InputFile
from netattack.io.reader import read_parsed_graph, read_preview
from tests.io.network_values import get_classes, get_links, join_notes
from tests.io.test_formats import build_zip
from tests.io.test_tables import (
    CSV,
    NODE_TABLE,
    NUMBERED_CSV,
    PARTIES,
    PATH_LINKS,
    PATH_VARIANTS,
    ROWS,
)

DATA_DIRECTORY = Path(__file__).parents[1] / "data"
PUPIL_FILES = (
    DATA_DIRECTORY / "inputs" / "pupils.csv",
    DATA_DIRECTORY / "inputs" / "pupils-nodes.csv",
)


def build_ods(**sheets):
    """Return an .ods file with a sheet for each comma-separated text. Digits become numbers."""

    def format_cell(text):
        value = f'"float" office:value="{text}"' if text.isdigit() else '"string"'
        paragraph = f"<text:p>{text}</text:p>"
        return f"<table:table-cell office:value-type={value}>{paragraph}</table:table-cell>"

    def format_row(line):
        return f"<table:table-row>{''.join(map(format_cell, line.split(',')))}</table:table-row>"

    def format_sheet(name, text):
        rows = "".join(map(format_row, text.splitlines()))
        return f'<table:table table:name="{name}">{rows}</table:table>'

    tables = "".join(format_sheet(name, text) for name, text in sheets.items())
    content = f"<office:document-content>{tables}</office:document-content>"
    manifest = {"META-INF/manifest.xml": "<manifest/>", "content.xml": content}
    return build_zip(mimetype="application/vnd.oasis.opendocument.spreadsheet", **manifest)


@pytest.mark.parametrize(
    "sheets",
    [
        {"Sheet1": NUMBERED_CSV, "Sheet2": NODE_TABLE},
        {
            "About": "My class",
            "People": NODE_TABLE,
            "Empty": "",
            "Friends": "Who,Whom\n1,2\n2,3\n3,4",
        },
    ],
)
def test_a_workbook_holds_links_and_nodes_on_two_sheets(load_content, sheets):
    network = load_content(build_ods(**sheets), "a.ods", label="party")
    assert (get_links(network), get_classes(network)) == (PATH_LINKS, PARTIES)
    assert ("Ignored 'a.ods (About)'" in join_notes(network)) == ("About" in sheets)


def test_a_workbook_can_be_a_node_table_or_a_matrix(write_file, load_content):
    network = na.load(
        write_file(NUMBERED_CSV),
        nodes=write_file(build_ods(Sheet1=NODE_TABLE), "a.ods"),
        label="party",
    )
    assert get_classes(network) == PARTIES
    assert get_links(load_content(build_ods(Sheet1=PATH_VARIANTS["matrix"]), "a.ods")) == PATH_LINKS
    preview = read_preview(InputFile("a.ods", build_ods(Sheet1=NUMBERED_CSV)))
    assert (preview.sheet, preview.names, preview.rows[0]) == (
        "Sheet1",
        ["Source", "Target"],
        ["1", "2"],
    )


def test_a_workbook_error_names_its_sheet_and_row(get_load_error):
    assert "a.ods (Links), line 5: 'Ed'" in get_load_error(build_ods(Links=CSV + "Ed"), "a.ods")
    assert "Damaged or incomplete" in get_load_error(
        build_zip(**{"xl/workbook.xml": "<"}), "a.xlsx"
    )


MATRIX = PATH_VARIANTS["matrix"]
DECORATED_TABLES = {
    "custom header": "Pupil,Sits beside\n" + ROWS,
    "fence": f"```csv\n{CSV}```\n",
    "Markdown table": "| From | To |\n|---|:---|\n| Ann | Bob |\n| Bob | Cy |\n| Cy | Di |",
    "underlined header": "Source,Target\n---,---\n" + ROWS,
    "total": 'Source,Target,Weight\nAnn,Bob,1\nBob,Cy,2\nCy,Di,1200\nTotal,,"1,203"',
    "count": CSV + "TOTAL:,3",
    "quoted separators": 'Ann;Bob;"a,b,c"\nBob;Cy;"d|e|f"\nCy;Di;"g\th"',
    "zero-width space": CSV.replace("Bob,Cy", "Bob\u200b,Cy"),
    "matrix with a total": MATRIX + "\nTotal,1,2,2,1",
    "matrix with margins": ",Ann,Bob,Cy,Di,Total\nAnn,0,1,0,0,1\nBob,1,0,1,0,2\nCy,0,1,0,1,2\n"
    "Di,0,0,1,0,1\nTotal,1,2,2,1,6",
}


@pytest.mark.parametrize("form", DECORATED_TABLES)
def test_headers_totals_and_markup_are_not_read_as_nodes(load_content, form):
    network = load_content(DECORATED_TABLES[form])
    assert (network.n_nodes, get_links(network)) == (4, PATH_LINKS)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("BP,Shell\nShell,Eni\nTotal,BP", {"BP-Shell", "Eni-Shell", "BP-Total"}),
        (",BP,Eni,Total\nBP,0,1,0\nEni,1,0,1\nTotal,0,1,0", {"BP-Eni", "Eni-Total"}),
        ("P53,P21\nP1,P2\nP2,P3", {"P21-P53", "P1-P2", "P2-P3"}),
        ("Ann,Bob\nCy,Di\nEd,Ann", {"Ann-Bob", "Cy-Di", "Ann-Ed"}),
        ("a\xa0b,c\nc,Zoe\u0308", {"a\xa0b-c", "Zoe\u0308-c"}),
        ("Zoë,a\na,b\nb,Zoe\u0308", {"Zoë-a", "a-b", "Zoë-b"}),
        ("1,2.0\n2,3.0", {"1-2", "2-3"}),
        ("1.0,2.0\n2.0,3.0", {"1.0-2.0", "2.0-3.0"}),
        ("1.00,1.10\n1.10,1.1", {"1.00-1.10", "1.1-1.10"}),
    ],
)
def test_a_name_is_normalized_only_when_necessary(load_content, text, expected):
    assert get_links(load_content(text)) == expected


def test_missing_value_markers_among_nodes_are_rejected_or_noted(load_content, get_load_error):
    assert "line 5: '#N/A' is a spreadsheet's error" in get_load_error(CSV + "Di,#N/A")
    assert "Read 'NaN' as a node" in join_notes(load_content(CSV + "Di,NaN"))
    assert "line 3: 'NA' is a missing number" in get_load_error("from,to\n1,2\n2,NA\n3,NA")


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ("x y NA #N/A", ("x", "y")),
        ("0 1 2 -1", ("0", "1", "2")),
        ("0 1 -1 -1", ("0", "1", "-1")),
        ("EU NA EU ?", ("EU", "NA")),
    ],
)
def test_missing_value_markers_are_not_classes(load_content, values, expected):
    rows = "".join(f"\n{node_id},{value}" for node_id, value in enumerate(values.split(), start=1))
    assert set(load_content(NUMBERED_CSV, nodes=f"Id,class{rows}").class_names) == set(expected)


def test_a_built_in_citation_network_rejects_a_split_by_index(write_file):
    with pytest.raises(na.InputError, match="each copy of Cora has its own order"):
        na.load("cora", split=write_file('{"idx_train": [0, 1, 2]}', "split.json"))


def test_a_node_table_joins_ids_in_another_spelling_and_has_no_total(load_content):
    floats = "Id,class\n1.0,x\n2.0,x\n3.0,y\n4.0,y\nTotal,4"
    assert get_classes(load_content(NUMBERED_CSV, nodes=floats)) == {
        "1": "x",
        "2": "x",
        "3": "y",
        "4": "y",
    }
    network = load_content("a b,Total", nodes="id,age\na\xa0b,1\nTotal,2", features="all")
    assert (network.names, network.features.sum()) == (("a b", "Total"), 3)


def test_class_variants_merge_under_their_most_frequent_spelling(load_content):
    nodes = "id,class\n1,RED\n2,Red\n3,Red \n4,dark\xa0blue\n5,Dark  blue."
    network = load_content(NUMBERED_CSV, nodes=nodes)
    assert [*get_classes(network).values()] == ["Red"] * 3 + ["dark\xa0blue"] * 2


@pytest.mark.parametrize(
    ("separator", "cells", "expected"),
    [
        (",", ["1,200", "950", "2,400", "#N/A"], [1200, 950, 2400, 0]),
        (";", ["1,200", "950", "2,400", "#DIV/0!"], [1.2, 950, 2.4, 0]),
        (";", ["1,200.5", "1,000,000", "−3", ""], [1200.5, 1e6, -3, 0]),
        (";", ["1.200,5", "1.000.000", "0,125", "7"], [1200.5, 1e6, 0.125, 7]),
        ("\t", ["1\u202f200,5", "1\xa0000", "12 345", "1'000"], [1200.5, 1000, 12345, 1000]),
        (",", ["1.200", "2.125", "3", "4"], [1.2, 2.125, 3, 4]),
        (",", ["0,125", "1,250", "3", "4"], [0.125, 1.25, 3, 4]),
    ],
)
def test_a_column_of_numbers_is_read_in_one_convention(load_content, separator, cells, expected):
    rows = [f'{node_id}{separator}"{cell}"' for node_id, cell in enumerate(cells, start=1)]
    network = load_content(
        NUMBERED_CSV, nodes="\n".join([f"id{separator}pay", *rows]), features=["pay"]
    )
    assert network.features.toarray().ravel() == pytest.approx(expected)


@pytest.mark.parametrize(
    ("edges", "nodes", "expected"),
    [
        ("1,2", "Id,Student name\n1,a\n2,b", "Student name"),
        ("1,2", "Id,First name,Full name\n1,a,a b\n2,c,c d", "Full name"),
        ("1,2", "Id,Full name,Label\n1,a b,a\n2,c d,c", "Label"),
        ("1,2\n2,3", "Id,Team name\n1,a\n2,a\n3,b", None),
        ("a,b", "Pupil name,Mother's name\na,c\nb,d", None),
    ],
)
def test_the_default_name_attribute_is_inferred(edges, nodes, expected):
    graph = read_parsed_graph(
        InputFile("a.csv", edges.encode()), InputFile("b.csv", nodes.encode())
    )
    assert find_default_name_attribute(graph) == expected


def test_the_user_can_choose_the_names(load_content, get_load_error, write_file, capsys):
    nodes = "Id,Label,code\n1,Ann,a\n2,Bob,b\n3,Cy,c\n4,Di,"
    assert load_content(NUMBERED_CSV, nodes=nodes, names="Code").names == ("a", "b", "c", "4")
    assert load_content(NUMBERED_CSV, nodes=nodes, names="Id").names == ("1", "2", "3", "4")
    assert "Did you mean 'code'?" in get_load_error(NUMBERED_CSV, nodes=nodes, names="cod")
    with pytest.raises(SystemExit):
        main(
            [
                "info",
                str(write_file(NUMBERED_CSV)),
                "--nodes",
                str(write_file(nodes, "n.csv")),
                "--names",
                "x",
            ]
        )
    assert "no node attribute 'x'" in capsys.readouterr().err


def test_an_attack_saved_on_the_ids_opens_on_the_names(load_content):
    network = na.load(PUPIL_FILES[0], nodes=PUPIL_FILES[1])
    trace = na.Trace.load(DATA_DIRECTORY / "trace-v1-pupils.json", network)
    assert trace.network.names[trace.target] == "Ann"
    with pytest.raises(na.InputError, match="does not match"):
        na.Trace.load(
            DATA_DIRECTORY / "trace-v1-pupils.json", load_content(NUMBERED_CSV, nodes=NODE_TABLE)
        )
