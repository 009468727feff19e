"""Arrays, XML and Pajek files as benchmarks and other tools write them."""

import io
import json
import math

import networkx as nx
import numpy as np
import pytest
import scipy.sparse as sp
from hypothesis import given
from hypothesis import strategies as st

import netattack as na
from netattack.io.formats.pajek_vertex import parse_vertex_line
from tests.io.network_values import get_classes, get_links, join_notes
from tests.io.test_formats import GEXF, GRAPHML, MATRIX, PATH_LINKS, build_npz

EDGES = np.array([[0, 1], [1, 2], [2, 3], [3, 4]])  # node 5 has no links
LABELS = [0, 0, 0, 1, 1, 1]
XML_ENCODINGS = "utf-8", "utf-16", "utf-16be", "utf-32", "iso-8859-1"


def encode_arrays(**arrays):
    buffer = io.BytesIO()
    np.savez(buffer, **arrays)
    return buffer.getvalue()


def encode_graph(graph, suffix):
    """Return the content of the file that networkx writes for `graph`."""
    if suffix == "json":
        return json.dumps(nx.node_link_data(graph))
    buffer = io.BytesIO()
    writers = {"graphml": nx.write_graphml, "gexf": nx.write_gexf, "gml": nx.write_gml}
    writers.get(suffix, nx.write_pajek)(graph, buffer)
    return buffer.getvalue()


def build_masks(mask_count):
    """Return a row for each mask of each part. Only the first row has node i in part i % 3."""
    parts = (np.arange(6) + np.minimum(np.arange(mask_count), 1)[:, None]) % 3
    return {part: parts == index for index, part in enumerate(("train", "val", "test"))}


def get_split(network):
    return [nodes.tolist() for nodes in network.split]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("dotted.npz", (6, 6, 2, 3)),
        ("edges-key.npz", (6, 5, 2, 3)),
        ("line-end-names.npz", (4, 3, 2, 0)),
        ("typed.graphml", (4, 2, 2, 0)),
        ("attributes.net", (6, 6, 2, 0)),
    ],
)
def test_shared_inputs_have_the_expected_counts(shared, name, expected):
    network = na.load(shared / "inputs" / name)
    feature_count = 0 if network.features is None else network.features.shape[1]
    assert (network.n_nodes, network.n_links, len(network.class_names), feature_count) == expected


@pytest.mark.parametrize("mask_count", [2, 6, 10])
@pytest.mark.parametrize("layout", ["rows", "columns"])
def test_the_first_of_several_masks_is_the_split(load_content, layout, mask_count):
    masks = build_masks(mask_count)
    if layout == "rows":
        arrays = {f"{part}_masks": mask for part, mask in masks.items()}
    else:
        arrays = {f"{part}_mask": mask.T for part, mask in masks.items()}
    content = encode_arrays(edges=EDGES, node_labels=LABELS, node_features=np.eye(6), **arrays)
    network = load_content(content, "a.npz")
    assert get_links(network) == {"0-1", "1-2", "2-3", "3-4"}
    assert network.labels.tolist() == LABELS
    assert network.features.toarray().tolist() == np.eye(6).tolist()
    assert get_split(network) == [[0, 3], [1, 4], [2, 5]]
    assert network.notes == (
        f"Took the first of the {mask_count} masks in {str([*arrays])[1:-1]}.",
    )


@pytest.mark.parametrize("suffix", ["mask", "masks"])
@pytest.mark.parametrize(
    "convert_masks",
    [np.asarray, np.transpose, lambda masks: masks[0].astype(np.uint8)],
    ids=["rows", "columns", "Geom-GCN"],
)
def test_a_split_file_has_masks_in_any_layout(load_content, write_file, convert_masks, suffix):
    arrays = {f"{part}_{suffix}": convert_masks(mask) for part, mask in build_masks(10).items()}
    split_path = write_file(encode_arrays(**arrays), "split.npz")
    content = encode_arrays(edges=EDGES, node_labels=LABELS)
    assert get_split(load_content(content, "a.npz", split=split_path)) == [[0, 3], [1, 4], [2, 5]]


def test_masks_of_another_length_are_rejected(get_load_error):
    content = encode_arrays(edges=EDGES, node_labels=LABELS, train_masks=np.ones((2, 7), bool))
    assert "a mask has 7 entries, but there are 6 nodes" in get_load_error(content, "a.npz")


def test_edges_has_a_row_for_each_link(load_content):
    content = encode_arrays(edges=[[0, 1], [2, 3]], node_labels=[0, 0, 1, 1])
    assert get_links(load_content(content, "a.npz")) == {"0-1", "2-3"}


@pytest.mark.parametrize("separator", [".", "_"])
def test_sparse_matrices_with_full_names_are_read(load_content, separator):
    features = sp.csr_array([[0.0, 2], [3, 0], [0, 0]])
    arrays = {
        f"{name}{separator}{part}": getattr(matrix, part)
        for name, matrix in (("adj_matrix", MATRIX), ("attr_matrix", features))
        for part in ("data", "indices", "indptr", "shape")
    }
    network = load_content(encode_arrays(labels=[0, 1, 1], **arrays), "a.npz")
    assert (get_links(network), network.labels.tolist()) == ({"0-1", "1-2"}, [0, 1, 1])
    assert network.features.toarray().tolist() == features.toarray().tolist()
    assert network.notes == ()


@pytest.mark.parametrize(
    "classes",
    [{"labels": ["x\n", "y\n", "x"]}, {"labels": [0, 1, 0], "class_names": ["x\r\n", "y"]}],
)
def test_names_in_arrays_lose_their_line_ends(load_content, classes):
    content = build_npz(node_names=["a\n", "b\r\n", " c"], idx_train=["a\n", "b"], **classes)
    network = load_content(content, "a.npz")
    assert get_classes(network) == {"a": "x", "b": "y", " c": "x"}
    assert network.split.train.tolist() == [0, 1]


def test_endpoints_that_differ_in_a_line_end_are_one_node(load_content):
    content = encode_arrays(edges=[["a", "b\n"], ["b", "c\n"], ["c", "d"]])
    assert get_links(load_content(content, "a.npz")) == {"a-b", "b-c", "c-d"}


def test_node_names_that_differ_in_a_line_end_are_rejected(get_load_error):
    content = build_npz(node_names=["a", "a\n", "b"])
    assert "'node_names' differ only in a line end" in get_load_error(content, "a.npz")


@pytest.mark.parametrize("suffix", ["graphml", "gexf", "json"])
def test_ids_that_differ_in_a_line_end_are_one_node(load_content, get_load_error, suffix):
    graph = nx.Graph([("a", "b\n"), ("b", "c\n")])
    nx.set_node_attributes(graph, {"a": "x\n", "b": "y\n", "c\n": "x"}, "class")
    network = load_content(encode_graph(graph, suffix), f"a.{suffix}")
    assert (network.names, get_links(network)) == (("a", "b", "c"), PATH_LINKS)
    assert get_classes(network) == {"a": "x", "b": "y", "c": "x"}
    graph.nodes["b\n"]["class"] = "z"
    message = get_load_error(encode_graph(graph, suffix), f"a.{suffix}")
    assert "'b' apart from a line end, but different values for 'class'" in message


def test_gml_labels_and_classes_lose_their_line_ends(load_content):
    graph = nx.path_graph(["a\n", "b\n", "c"])
    nx.set_node_attributes(graph, {"a\n": "x\n", "b\n": "y\n", "c": "x"}, "class")
    network = load_content(encode_graph(graph, "gml"), "a.gml")
    assert get_classes(network) == {"a": "x", "b": "y", "c": "x"}


@pytest.mark.parametrize("suffix", ["graphml", "gexf", "npz"])
def test_save_rejects_a_name_with_a_line_end(tmp_path, suffix):
    with pytest.raises(na.InputError, match="cannot hold the name"):
        na.save(na.Network.from_links([(0, 1)], names=["a\n", "b"]), tmp_path / f"a.{suffix}")


def format_typed_xml(suffix, type_name, values, title="class"):
    """Return a path whose nodes have `values` for an attribute of type `type_name`."""
    links = "".join(f'<edge source="{i}" target="{i + 1}"/>' for i in range(len(values) - 1))
    if suffix == "graphml":
        node = '<node id="{}"><data key="k">{}</data></node>'
        template = (
            '<graphml><key id="k" attr.name="{}" attr.type="{}"/><graph>{}{}</graph></graphml>'
        )
    else:
        node = '<node id="{}"><attvalues><attvalue for="k" value="{}"/></attvalues></node>'
        template = '<gexf><graph><attributes class="node"><attribute id="k" title="{}" type="{}"/>'
        template += "</attributes><nodes>{}</nodes><edges>{}</edges></graph></gexf>"
    nodes = "".join(node.format(index, value) for index, value in enumerate(values))
    return template.format(title, type_name, nodes, links)


@pytest.mark.parametrize("suffix", ["graphml", "gexf"])
@pytest.mark.parametrize(
    ("type_name", "values", "expected"),
    [
        ("double", ["1", "1.0", " 2.0 ", "2e0", "NaN"], ["1", "1", "2.0", "2.0", None]),
        ("long", ["7", "007", "7.0", "high"], ["7", "7", "7", "high"]),
        ("long", [str(2**53), str(2**53 + 1), "sNaN"], [str(2**53), str(2**53 + 1), "sNaN"]),
        ("boolean", ["true", "1", "False", "0"], ["true", "true", "False", "False"]),
        ("string", ["1", "1.0", "01"], ["1", "1.0", "01"]),
    ],
)
def test_values_are_compared_by_their_type(load_content, suffix, type_name, values, expected):
    network = load_content(format_typed_xml(suffix, type_name, values), f"a.{suffix}")
    assert [get_classes(network).get(name) for name in network.names] == expected


def test_typed_names_keep_their_spelling(load_content):
    text = format_typed_xml("graphml", "double", ["1.0", "2.50", "3"], title="name")
    assert load_content(text, "a.graphml").names == ("1.0", "2.50", "3")


@pytest.mark.parametrize("suffix", ["graphml", "gml", "json"])
def test_equal_numbers_of_different_types_are_one_class(load_content, suffix):
    graph = nx.path_graph(4)
    nx.set_node_attributes(graph, dict(enumerate([1, 1.0, "x", math.nan])), "class")
    network = load_content(encode_graph(graph, suffix), f"a.{suffix}")
    assert get_classes(network) == {"0": "1", "1": "1", "2": "x"}


def test_indentation_is_not_part_of_a_graphml_value(load_content):
    text = format_typed_xml("graphml", "string", ["\n  x\n  ", "x", "y"])
    assert load_content(text, "a.graphml").class_names == ("x", "y")


def test_a_gexf_attvalue_names_its_attribute_by_id(load_content):
    network = load_content(GEXF.replace("attvalue for=", "attvalue id="), "a.gexf")
    assert get_classes(network) == {"a": "x", "b": "y", "c": "y"}


def encode_xml(doctype, body, encoding):
    return f'<?xml version="1.0" encoding="{encoding}"?>{doctype}{body}'.encode(encoding)


@pytest.mark.parametrize("encoding", XML_ENCODINGS)
@pytest.mark.parametrize(
    "declarations",
    [
        '<!ENTITY e "x">',
        '<!ENTITY d "x"><!ENTITY e "&d;&d;">',
        '<!ENTITY e SYSTEM "{uri}">',
        '<!ENTITY % p SYSTEM "{uri}">%p;',
    ],
    ids=["internal", "nested", "external", "parameter"],
)
def test_entities_are_rejected_in_any_encoding(get_load_error, write_file, declarations, encoding):
    uri = write_file("private", "other.txt").as_uri()
    doctype = f"<!DOCTYPE g [{declarations.format(uri=uri)}]>"
    for name, body in (
        ("a.graphml", GRAPHML.replace(">1<", ">&e;<")),
        ("a.gexf", GEXF.replace('"x"', '"&e;"')),
    ):
        assert get_load_error(encode_xml(doctype, body, encoding), name) == (
            f"{name}, line 1: it defines XML entities, which can unpack to any size."
        )


@pytest.mark.parametrize("encoding", XML_ENCODINGS)
def test_an_external_dtd_is_not_opened(load_content, get_load_error, write_file, encoding):
    uri = write_file('<!ENTITY e "private">', "other.dtd").as_uri()
    doctype = f'<!DOCTYPE graphml SYSTEM "{uri}">'
    network = load_content(encode_xml(doctype, GRAPHML, encoding), "a.graphml")
    assert get_links(network) == PATH_LINKS
    content = encode_xml(doctype, GRAPHML.replace(">1<", ">1&e;<"), encoding)
    assert "line 4: this is not valid XML: Entity 'e'" in get_load_error(content, "a.graphml")


def test_text_that_resembles_an_entity_declaration_is_read(load_content):
    text = format_typed_xml("graphml", "string", ["<![CDATA[<!ENTITY]]>", "&lt;&#233;", "&amp;"])
    assert get_classes(load_content(text, "a.graphml")) == {"0": "<!ENTITY", "1": "<é", "2": "&"}


PAJEK_TEXT = st.text('ab1 "\\[]-', min_size=1, max_size=6).filter(str.strip)


@given(
    label=PAJEK_TEXT,
    attributes=st.dictionaries(st.sampled_from(["club", "home town", "1"]), PAJEK_TEXT),
    x=st.floats(),
)
def test_a_vertex_line_from_networkx_is_parsed(label, attributes, x):
    graph = nx.Graph()
    graph.add_node(label, x=x, **attributes)
    _, line, _ = nx.generate_pajek(graph)
    assert parse_vertex_line(line) == (label, attributes)


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("1", (None, {})),
        ('1 "a" 0.1 0.2 0.5 ic Red bc Black', ("a", {"ic": "Red", "bc": "Black"})),
        ('1 "a" box ic Red [1-5, 7-*]', ("a", {"ic": "Red"})),
        ('1 "a" 0.1 0.2 ic Red [1-5]', ("a", {"ic": "Red"})),
        ("1 a 0.0 0.0 star club x", ("a", {"club": "x"})),
        ('1 "the "A"-team" 0.1 0.2', ('the "A"-team', {})),
        ('1 "C:\\" 0.1 0.2', ("C:\\", {})),
        ("1 Ann van Dam", ("Ann", {})),
    ],
)
def test_optional_fields_of_a_vertex_line_are_skipped(line, expected):
    assert parse_vertex_line(line) == expected


def test_pajek_attributes_give_classes_and_keep_the_names(load_content):
    graph = nx.path_graph("abcd")
    clubs = {"a": "Mr. Hi", "b": "Mr. Hi", "c": "Officer", "d": "Officer"}
    nx.set_node_attributes(graph, clubs, "club")
    nx.set_node_attributes(graph, {"a": "x", "b": "y"}, "label")
    content = encode_graph(graph, "net")
    assert get_classes(load_content(content, "a.net")) == clubs
    network = load_content(content, "a.net", label="label attribute")
    assert get_classes(network) == {"a": "x", "b": "y"}


def test_a_pajek_partition_overrides_the_class_attribute(load_content):
    text = '*Vertices 3\n1 "a" class x\n*Edges\n1 2\n2 3\n*Partition p\n*Vertices 3\n1\n1\n2'
    network = load_content(text, "a.net")
    assert get_classes(network) == {"a": "1", "2": "1", "3": "2"}
    assert "not the attribute 'class'" in join_notes(network)
