"""Parsing delimited text by the reader for the shape of its schema."""

from ..csv_tokenizer import read_table
from ..files import InputFile
from ..options import ReadOptions, Shape
from ..parsed_graph import ParsedGraph
from ..schema.network import infer_network_schema
from .adjacency_list import read_nominations
from .adjacency_table import read_matrix, read_two_mode_matrix
from .edge_list import read_edge_list, read_transposed


def read_graph(file: InputFile, options: ReadOptions) -> ParsedGraph:
    schema = infer_network_schema(read_table(file), options)
    match schema.shape:
        case Shape.TRANSPOSED:
            return read_transposed(schema)
        case Shape.NOMINATIONS:
            return read_nominations(schema)
        case Shape.MATRIX:
            return read_matrix(schema)
        case Shape.TWO_MODE_MATRIX:
            return read_two_mode_matrix(schema)
        case _:
            return read_edge_list(schema, check_widths=not options.columns)
