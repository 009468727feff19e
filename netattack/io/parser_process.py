"""A program that runs a parser with a memory limit: `parser_process.py PARSER MAX_MEMORY_BYTES`.

It reads a file on standard input and writes the result to standard output. Any failure is an exit
code. calamine allocates the whole rectangle around a sheet's cells, 3 GB for one distant cell, and
aborts if it cannot. SciPy's `loadmat` has no size limit, and crashes on damaged tags.

It imports nothing from the package, so that it starts quickly.
"""

import csv
import json
import sys
from io import BytesIO, StringIO
from typing import Any

MAX_SHEET_CELLS = 20_000_000
MAX_DIMENSION = 1_000_000  # of a MATLAB matrix that is loaded; a larger one is only listed
SPARSE_PARTS = ("data", "indices", "indptr")
NON_NUMERIC_CLASSES = ("char", "cell", "struct", "object", "function", "opaque")


def parse_workbook(content: bytes) -> bytes:
    """Return a JSON object with each worksheet's name and its cells as tab-separated text."""
    from python_calamine import CalamineWorkbook, SheetTypeEnum

    workbook = CalamineWorkbook.from_filelike(BytesIO(content))
    names = [
        sheet.name for sheet in workbook.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet
    ]
    sheets = (workbook.get_sheet_by_name(name, load_merged_cells=False) for name in names)
    return json.dumps({sheet.name: _format_sheet(sheet) for sheet in sheets}).encode()


def _format_sheet(sheet: Any) -> str:
    if (sheet.total_height + 1) * (sheet.total_width + 1) > MAX_SHEET_CELLS:
        sys.exit(1)
    text = StringIO()
    writer = csv.writer(text, delimiter="\t", quoting=csv.QUOTE_ALL)
    for row in sheet.iter_rows() if sheet.height else ():
        cells = [
            int(cell) if isinstance(cell, float) and cell.is_integer() else cell for cell in row
        ]
        writer.writerow(cells if any(cell != "" for cell in cells) else ())
    return text.getvalue()


def parse_matlab(content: bytes) -> bytes:
    """Return an .npz file with the variables of a MATLAB file.

    Its `shapes` is a JSON object with each variable's shape, or null if it is no numeric matrix.
    A dense matrix NAME is `dense.NAME`, and a sparse one has a key for each of `SPARSE_PARTS`, such
    as `data.NAME`. The fields of SuiteSparse's struct `Problem` count as variables.
    """
    import numpy as np
    import scipy.io
    import scipy.sparse as sp

    shapes = {
        name: None if matlab_class in NON_NUMERIC_CLASSES else shape
        for name, shape, matlab_class in scipy.io.whosmat(BytesIO(content))
    }
    names = [name for name, shape in shapes.items() if shape and max(shape) <= MAX_DIMENSION]
    values = scipy.io.loadmat(BytesIO(content), variable_names=[*names, "Problem"], spmatrix=False)
    matrices = {name: values[name] for name in names}
    if "Problem" in shapes and values["Problem"].dtype.names:
        del shapes["Problem"]
        for name in values["Problem"].dtype.names:
            field = values["Problem"][name].item()
            is_numeric = field.dtype.kind in "biufc"
            shapes[name] = field.shape if is_numeric else None
            if is_numeric:
                matrices[name] = field

    arrays = {"shapes": np.array(json.dumps(shapes))}
    for name, matrix in matrices.items():
        if sp.issparse(matrix):
            arrays |= {f"{part}.{name}": getattr(matrix, part) for part in SPARSE_PARTS}
        else:
            arrays[f"dense.{name}"] = matrix
    output = BytesIO()
    np.savez(output, allow_pickle=False, **arrays)
    return output.getvalue()


PARSERS = {"workbook": parse_workbook, "matlab": parse_matlab}


def main() -> None:
    parser_name, max_memory = sys.argv[1], int(sys.argv[2])
    if sys.platform == "linux":
        import resource

        for resource_id, limit in (resource.RLIMIT_DATA, max_memory), (resource.RLIMIT_CORE, 0):
            if not 0 <= resource.getrlimit(resource_id)[0] <= limit:
                resource.setrlimit(resource_id, (limit, limit))
    sys.stdout.buffer.write(PARSERS[parser_name](sys.stdin.buffer.read()))


if __name__ == "__main__":
    main()
