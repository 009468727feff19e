"""Parsing LINQS data: citations in a .cites file, and words and classes in a .content file."""

from dataclasses import replace

import numpy as np
import scipy.sparse as sp

from ...core.errors import MAX_NODES
from ...core.formatting import pluralize
from ..csv_tokenizer import read_table
from ..files import InputFile
from ..options import ReadOptions, Shape
from ..parsed_graph import ParsedGraph, add_features
from ..schema.network import infer_network_schema
from .edge_list import read_edge_list


def read_graph(file: InputFile, options: ReadOptions) -> ParsedGraph:
    options = replace(options, shape=Shape.LINKS, header=bool(options.header))
    schema = infer_network_schema(read_table(file), options)
    graph = read_edge_list(schema, check_widths=not options.columns)
    graph.is_directed = True
    return graph


def join_content(graph: ParsedGraph, file: InputFile) -> None:
    """Replace the nodes of `graph` by the papers of the .content `file`, dropping other links."""
    table = read_table(file)
    file.check_limit(len(table), MAX_NODES, "nodes")
    width = max(table.width, 2)
    table.raise_for_rows(
        table.widths != width, f"is not {width:,} cells: an id, the features and a class."
    )
    feature_blocks = []
    for rows, values in table.iterate_numeric_blocks(1, width - 1):
        rows.raise_for_rows(np.isnan(values).any(axis=1), "has a feature that is not a number.")
        feature_blocks.append(sp.csr_array(values))

    paper_ids = table.get_column(0).to_pylist()
    index_by_id = {paper_id: index for index, paper_id in enumerate(paper_ids)}
    links = np.array([index_by_id.get(node_id, -1) for node_id in graph.ids])[graph.links]
    is_kept = (links >= 0).all(axis=1)
    if not is_kept.any():
        raise file.make_error(f"it has none of the linked papers of {graph.file_name}.")
    if dropped_count := int((~is_kept).sum()):
        graph.notes.append(
            f"Dropped {pluralize(dropped_count, 'link')} to papers that {file.name} lacks."
        )
    graph.ids = paper_ids
    graph.links = links[is_kept]
    graph.attributes = {"class": table.get_column(width - 1).to_pylist()}
    graph.label_attribute = "class"
    add_features(file, graph, sp.vstack(feature_blocks))
