"""Parsing GEXF. Nested nodes are flattened, and a dynamic attribute keeps its last value."""

from ..files import InputFile
from ..options import ReadOptions
from ..parsed_graph import ParsedGraph
from .graph_builder import AttributeKey, GraphBuilder
from .xml_parser import Element, parse_xml_graph


def read_graph(file: InputFile, options: ReadOptions) -> ParsedGraph:
    return parse_xml_graph(file, "gexf", _handle_start_tag, _handle_end_tag)


def _handle_start_tag(builder: GraphBuilder, element: Element) -> None:
    if element.tag == "graph":
        builder.is_directed |= element.get("defaultedgetype") == "directed"
        if element.depth == 2 and element.get("mode") == "dynamic":
            builder.notes.append("Merged all times into one network.")
    elif element.tag == "attribute":
        title = element.get("title") or element.get("id", "")
        builder.declare_attribute(_get_attribute_key(element), title, element.get("type", "string"))


def _handle_end_tag(builder: GraphBuilder, element: Element) -> None:
    grandparent = element.parent.parent  # as in <node><attvalues><attvalue>
    match element.tag:
        case "edge":
            builder.is_directed |= element.get("type") == "directed"
            for key in "weight", "label":
                builder.add_link_value(key, element.get(key))
            builder.add_link(element.get("source"), element.get("target"))
        case "attvalue" if grandparent.tag == "edge":
            builder.add_link_value(("edge", _get_attribute_id(element)), element.get("value"))
        case "attvalue":
            grandparent.values["node", _get_attribute_id(element)] = element.get("value")
        case "node":
            element.values["label"] = element.get("label")
            if grandparent.tag == "node":
                element.values["pid"] = grandparent.get("id")
            builder.add_node(element.get("id"), element.values)
        case "default" if grandparent.get("class") == "node":
            builder.attribute_defaults[_get_attribute_key(element.parent)] = element.text


def _get_attribute_id(attvalue: Element) -> str | None:
    """Return the id of the attribute that `attvalue` sets. Older files have it in `id`."""
    return attvalue.get("for") or attvalue.get("id")


def _get_attribute_key(attribute: Element) -> AttributeKey:
    return attribute.parent.get("class", "node"), attribute.get("id")
