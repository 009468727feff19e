"""Parsing Matrix Market files with SciPy, after checking the sizes that their header declares."""

import re
from io import BytesIO

import scipy.io

from ...core.errors import MAX_LINKS
from ..files import InputFile
from ..options import ReadOptions
from ..parsed_graph import ParsedGraph, build_graph_from_matrix, check_square


def read_graph(file: InputFile, options: ReadOptions) -> ParsedGraph:
    # The Network Repository's files begin with one % where the standard has two.
    text = re.sub(r"(?i)\A\s*%+MatrixMarket", "%%MatrixMarket", file.text)
    data = f"{text}\n".encode()  # SciPy reads past the end of a last line that has no ending
    try:
        row_count, column_count, entry_count, storage, _, symmetry = scipy.io.mminfo(BytesIO(data))
        check_square(file, (row_count, column_count))
        if storage == "coordinate":
            entries_per_link = 2 if symmetry == "general" else 1
            file.check_limit(entry_count // entries_per_link, MAX_LINKS, "links")
        if entry_count > len(data):
            raise file.make_error(
                f"it claims {entry_count:,} entries, but is too short to hold them."
            )
        matrix = scipy.io.mmread(BytesIO(data), spmatrix=False)
    except ValueError as error:
        match = re.match(r"Line (\d+): (.*?)\.?$", str(error))
        if not match:
            raise
        cause = f"this is not valid Matrix Market: {match[2]}."
        raise file.make_error(cause, int(match[1])) from error
    return build_graph_from_matrix(file, matrix, [str(node + 1) for node in range(row_count)])
