"""A streaming XML parser for GraphML and GEXF. It ignores namespaces, so any version is read."""

from codecs import BOM_UTF8
from collections.abc import Callable, Mapping

from lxml import etree

from ...core.errors import MAX_LINKS, MAX_NODES
from ..files import InputFile
from ..parsed_graph import ParsedGraph
from .graph_builder import AttributeKey, GraphBuilder, Text

MAX_DEPTH = 200


class Element:
    """An open XML element. Its parent does not refer to it, so it is freed after its end tag."""

    __slots__ = "depth", "get", "parent", "tag", "text", "values"

    def __init__(self, tag: str, attributes: Mapping[str, str], parent: Element | None) -> None:
        self.tag = tag
        self.get = attributes.get
        self.parent: Element = parent or self
        self.depth: int = parent.depth + 1 if parent else 0
        self.text: Text = None  # before the first child; set at that child, or else at the end tag
        self.values: dict[AttributeKey, Text] = {}  # filled by the handlers of its descendants


Handler = Callable[[GraphBuilder, Element], None]


class ParserTarget:
    """A target for lxml's parser, which calls `doctype`, `start`, `data`, `end` and `close`."""

    def __init__(
        self, file: InputFile, root_tag: str, handle_start_tag: Handler, handle_end_tag: Handler
    ) -> None:
        self.file = file
        self.root_tag = root_tag
        self.handle_start_tag = handle_start_tag
        self.handle_end_tag = handle_end_tag
        self.builder = GraphBuilder(file)
        self.element = Element("", {}, None)  # the innermost open element
        self.text_chunks: list[str] = []  # since the last start tag
        self.data = self.text_chunks.append

    def doctype(self, name: str, public_id: str | None, system_url: str | None) -> None:
        """Discard the document type declaration, so that the parser rejects entity declarations.

        lxml calls this instead of the libxml2 handler that creates the DTD, which stores entities.
        """

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        parent = self.element
        if parent.text is None:
            text = "".join(self.text_chunks)
            parent.text = "" if text.isspace() else text  # indentation is not content
        self.text_chunks.clear()
        tag = tag.rpartition("}")[2]  # without the namespace
        element = Element(tag, attributes, parent)
        self.element = element
        if element.depth == 1 and tag != self.root_tag:
            raise self.file.make_error(f"its XML does not begin with <{self.root_tag}>.")
        if element.depth > MAX_DEPTH:
            raise self.file.make_error(f"its XML is nested more than {MAX_DEPTH} deep.")
        if tag == "graph" and element.depth == 2:
            self.builder.add_graph()
        self.handle_start_tag(self.builder, element)

    def end(self, tag: str) -> None:
        element = self.element
        if element.text is None:
            element.text = "".join(self.text_chunks)
        self.handle_end_tag(self.builder, element)
        self.element = element.parent

    def close(self) -> None:
        """Do nothing; lxml requires this method."""


def parse_xml_graph(
    file: InputFile, root_tag: str, handle_start_tag: Handler, handle_end_tag: Handler
) -> ParsedGraph:
    """Return the graph that the two handlers build from the elements of `file`.

    lxml detects the encoding, so `file.text` is not used.
    """
    file.check_limit(file.data.count(b"<node "), MAX_NODES, "nodes")
    file.check_limit(file.data.count(b"<edge "), MAX_LINKS, "links")
    file.check_element_density(b"<")
    data = file.data.removeprefix(BOM_UTF8).lstrip()
    target = ParserTarget(file, root_tag, handle_start_tag, handle_end_tag)
    parser = etree.XMLParser(target=target, huge_tree=True)
    try:
        etree.fromstring(data, parser)
    except etree.XMLSyntaxError:
        errors = parser.error_log.filter_from_errors()
    else:
        # If the file names an external DTD, libxml2 drops an undeclared entity and continues.
        errors = parser.error_log.filter_types([etree.ErrorTypes.WAR_UNDECLARED_ENTITY])
        if not errors:
            return target.builder.build_graph()
    stripped_line_count = file.data.count(b"\n", 0, len(file.data) - len(data))
    raise file.make_error(_describe_error(errors[0].message), errors[0].line + stripped_line_count)


def _describe_error(parser_message: str) -> str:
    if "xmlAddEntity" in parser_message:  # see `ParserTarget.doctype`
        return "it defines XML entities, which can unpack to any size."
    return f"this is not valid XML: {parser_message[:200].strip()}."
