"""Tests for the block of numbers that makes a table a matrix."""

from ..table import MATRIX_MARKS, Table, is_number, normalize_matrix_label

BINARY_ENTRIES = {"0", "1", "0.0", "1.0", "", "na", *MATRIX_MARKS}
MAX_LINK_WIDTH = 4  # two nodes, a weight and a time


def is_numeric_grid(body: Table, start_column: int) -> bool:
    """Return whether the first rows of `body` are mostly numbers from `start_column`."""
    cells = [cell for row in body.head for cell in row[start_column : start_column + 50]]
    return sum(is_number(cell) or cell.lower() in BINARY_ENTRIES for cell in cells) > 0.7 * len(
        cells
    )


def is_binary_grid(body: Table, start_column: int) -> bool:
    return all(cell.lower() in BINARY_ENTRIES for row in body.head for cell in row[start_column:])


def is_square_grid(body: Table, start_column: int, size: int) -> bool:
    """Return whether `body` is a `size` × `size` matrix from `start_column`.

    One that is as narrow as a link list must be binary or have a zero diagonal.
    """
    if size < 3 or len(body) != size or not is_numeric_grid(body, start_column):
        return False
    if size > MAX_LINK_WIDTH or is_binary_grid(body, start_column):
        return True
    diagonal = (row[start_column + index :][:1] for index, row in enumerate(body.head))
    return not any(is_number(cell) and cell.strip("0.,e+") for cells in diagonal for cell in cells)


def has_default_labels(names: list[str]) -> bool:
    """Return whether `names` count the columns as pandas (0, 1) or R (V1, V2 or X1, X2) does."""
    return any(
        names == [f"{prefix}{start + index}" for index in range(len(names))]
        for prefix, start in (("", 0), ("V", 1), ("X", 1))
    )


def has_matching_labels(names: list[str], body: Table) -> bool:
    """Return whether `body` is a matrix whose first column repeats `names` after the corner."""
    if len(body) < 2 or len(names) < 3 or is_number(names[0]):
        return False
    if has_default_labels(names[1:]):  # any data frame has such labels on both axes
        return is_square_grid(body, 1, len(names) - 1)
    column_keys = set(map(normalize_matrix_label, names[1:]))
    common_keys = column_keys.intersection(normalize_matrix_label(row[0]) for row in body.head)
    min_common_count = max(2, 0.75 * min(len(body.head), len(column_keys)))
    return len(common_keys) >= min_common_count and is_numeric_grid(body, 1)
