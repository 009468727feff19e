"""Parsing GraphML. Nested graphs are flattened, and yEd's node labels become an attribute."""

from ..files import InputFile
from ..options import ReadOptions
from ..parsed_graph import ParsedGraph
from .graph_builder import GraphBuilder
from .xml_parser import Element, parse_xml_graph


def read_graph(file: InputFile, options: ReadOptions) -> ParsedGraph:
    return parse_xml_graph(file, "graphml", _handle_start_tag, _handle_end_tag)


def _handle_start_tag(builder: GraphBuilder, element: Element) -> None:
    match element.tag:
        case "edge":
            builder.is_directed |= element.get("directed") == "true"
        case "node":
            builder.add_node(element.get("id"), element.values)
        case "key":
            title = element.get("attr.name") or element.get("id", "")
            for domain in "node", "edge":
                key = domain, element.get("id")
                builder.declare_attribute(key, title, element.get("attr.type", "string"))
        case "graph":
            builder.is_directed |= element.get("edgedefault") == "directed"
        case "hyperedge":
            raise builder.file.make_error("it has hyperedges; a link must join two nodes.")


def _handle_end_tag(builder: GraphBuilder, element: Element) -> None:
    parent = element.parent
    match element.tag:
        case "edge":
            builder.add_link(element.get("source"), element.get("target"))
        case "data" if parent.tag == "edge":
            builder.add_link_value(("edge", element.get("key")), element.text)
        case "data" if parent.tag == "node":
            parent.values |= element.values or {("node", element.get("key")): element.text}
        case "default" if parent.tag == "key" and parent.get("for", "all") in ("node", "all"):
            builder.attribute_defaults["node", parent.get("id")] = element.text
        # yEd keeps a node's label, coordinates and shape in elements below its <data>.
        case "NodeLabel":
            parent.parent.values.setdefault("label", element.text)
        case "Geometry":
            parent.parent.values |= {"x": element.get("x"), "y": element.get("y")}
        case "Shape" | "GenericNode":
            data_element = parent.parent if element.tag == "Shape" else parent
            data_element.values["shape_type"] = element.get("configuration", element.get("type"))
