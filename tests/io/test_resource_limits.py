"""Small or repetitive files must not take gigabytes of memory or hours to parse."""

import subprocess
import sys
import tracemalloc
import zipfile
from pathlib import Path

import pytest

import netattack as na
from netattack.io.build import build_network_from_graph
from netattack.io.files import InputFile
from netattack.io.reader import read_parsed_graph
from tests.io.test_formats import build_zip

NODE_COUNT = 20_000
LINK_XML = '<node id="a"/><node id="b"/><edge source="a" target="b"/>'
GRAPHML_TEMPLATE = "<graphml>{}<graph>" + LINK_XML + "{}</graph></graphml>"
PATH_CSV = "".join(f"{node},{node + 1}\n" for node in range(NODE_COUNT))


def build_unique_key_files():
    """Return GML in which each node has an attribute that no other has."""
    nodes = "".join(
        f"node [ id {index} class {index % 2} k{index} 1 ]" for index in range(NODE_COUNT)
    )
    return [InputFile("a.gml", f"graph [ {nodes} edge [ source 0 target 1 ] ]".encode())]


def build_many_default_files():
    keys = "".join(f'<key id="k{index}"><default>1</default></key>' for index in range(NODE_COUNT))
    nodes = "".join(f'<node id="{index}"/>' for index in range(NODE_COUNT))
    return [InputFile("a.graphml", GRAPHML_TEMPLATE.format(keys, nodes).encode())]


def build_wide_table_files():
    table = "id," + ",".join(f"c{index}" for index in range(9000)) + "\n0" + ",x" * 9000
    return [InputFile("a.csv", PATH_CSV.encode()), InputFile("b.csv", table.encode())]


@pytest.mark.parametrize(
    "build_files", [build_unique_key_files, build_many_default_files, build_wide_table_files]
)
def test_rare_attributes_take_bounded_memory(build_files, monkeypatch):
    monkeypatch.setattr("netattack.io.parsed_graph.MAX_ATTRIBUTE_CELLS", 10 * NODE_COUNT)
    network = build_network_from_graph(read_parsed_graph(*build_files()))
    assert len(network.attributes) <= 10
    assert "attributes of few nodes" in " ".join(network.notes)
    assert len(network.class_names) == (2 if build_files is build_unique_key_files else 0)


def test_a_wide_header_gives_a_bounded_number_of_attributes():
    header = "Source,Target," + ",".join(f"Source {index},Target {index}" for index in range(4000))
    network = build_network_from_graph(
        read_parsed_graph(InputFile("a.csv", f"{header}\n{PATH_CSV}".encode()))
    )
    assert network.n_links == NODE_COUNT
    assert len(network.attributes) < 50


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.graphml", GRAPHML_TEMPLATE.format("", "<unknown/>" * 10**5)),
        (
            "a.gml",
            "graph [ node [ id 1 ] node [ id 2 ] edge [ source 1 target 2 ] "
            + "unknown [ ] " * 10**5
            + "]",
        ),
    ],
    ids=["GraphML", "GML"],
)
def test_unknown_elements_are_not_kept_in_memory(name, text):
    # Import the parser before memory is traced.
    short_text = text.replace("<unknown/>", "").replace("unknown [ ]", "")
    read_parsed_graph(InputFile(name, short_text.encode()))
    file = InputFile(name, text.encode())
    tracemalloc.start()
    try:
        assert len(read_parsed_graph(file).links) == 1
        assert tracemalloc.get_traced_memory()[1] < 4 * len(text)
    finally:
        tracemalloc.stop()


OVERSIZED_INPUTS = {
    "nearly all empty": ("a.graphml", lambda: GRAPHML_TEMPLATE.format("", "<a/>" * 10**6)),
    "elements are nearly all empty": ("a.gml", lambda: "graph [ " + "a [ ] " * 10**6 + "]"),
    "are nearly all empty": ("a.json", lambda: '{"links": [' + "[]," * 10**6 + "[]]}"),
    "XML is nested": ("a.graphml", lambda: GRAPHML_TEMPLATE.format("", "<a>" * 1000)),
    "lists are nested": ("a.gml", lambda: "graph [ " * 1000),
    "over 100,000 times": ("a.gml", lambda: "graph [ " + "a 1 " * 10**6 + "]"),
    "values; the limit": ("a.json", lambda: '{"links": [' + '"ab",' * 10**7 + "0]}"),
    "very wide rows": ("a.csv", lambda: ("a,b" + "," * 90_000 + "\n") * 230),
    "cells in very wide rows": ("a.txt", lambda: ("1 " * 90_000 + "\n") * 230),
    "is not a vertex": ("a.net", lambda: "*Vertices 2\n*Edgeslist\n" + "1 " * 2 * 10**6),
}


@pytest.mark.parametrize("cause", OVERSIZED_INPUTS)
def test_an_input_with_too_many_elements_is_rejected(cause):
    name, build_text = OVERSIZED_INPUTS[cause]
    with pytest.raises(na.InputError, match=cause):
        read_parsed_graph(InputFile(name, build_text().encode()))


def test_long_values_do_not_make_a_pattern_backtrack(load_content):
    """A regression shows as a test that runs for hours."""
    length = 10**6
    gml = f'graph [ node [ id 1 label "a{" " * length}b" ] node [ id {"1" * length}x ] '
    assert load_content(gml + f"edge [ source 1 target {'1' * length}x ] ]", "a.gml").n_links == 1
    assert load_content("1" * length + "x,b\nc,d").n_links == 2


@pytest.mark.skipif(sys.platform != "linux", reason="measures memory as Linux reports it")
def test_a_sheet_with_one_distant_cell_is_rejected_within_one_gigabyte(write_file):
    with zipfile.ZipFile(
        Path(__file__).parents[1] / "data" / "inputs" / "workbook.xlsx"
    ) as workbook:
        parts = {name: workbook.read(name) for name in workbook.namelist()}
    distant_row = b'<row r="1048576"><c r="CA1048576"><v>1</v></c></row></sheetData>'
    content = build_zip(
        **{name: part.replace(b"</sheetData>", distant_row) for name, part in parts.items()}
    )
    code = (
        "import resource, sys, netattack as na\n"
        "try: na.load(sys.argv[1])\n"
        "except na.InputError as error: print(error)\n"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    command = [sys.executable, "-c", code, write_file(content, "a.xlsx")]
    message, kilobytes = subprocess.check_output(command, text=True).splitlines()
    assert "spans more than 20,000,000 cells" in message
    assert int(kilobytes) < 2**20
