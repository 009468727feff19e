"""Tokenizing delimited text into a `Table`, with detection of its separator and comments."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..core.errors import MAX_LINKS
from .files import InputFile
from .table import HEAD_ROW_COUNT, Table, compare_cells, match_cells

MAX_ROW_CELLS = 100_000
MAX_TABLE_CELLS = 105_000_000  # the largest matrix that fits in 200 MB
WIDE_ROW_CELLS = 20_000  # a row of this many cells is too wide for a matrix
MAX_CELLS_IN_WIDE_ROWS = 20_000_000
BATCH_BYTES = 2**18  # of text that `_split_quoted_lines` holds as Python strings at once
SEPARATORS = "\t;,|"  # on a tie the earlier wins, since names hold commas more often than tabs
COMMENT_PATTERN = r"^ *[#%]( |$|[#%=*-])"  # does not match #python, which is a name
# A Markdown code fence, or the line below the header of a Markdown table.
MARKDOWN_PATTERN = r"^\s*(```\w*|\|[ :|]*---[ :|-]*)\s*$"
# networkx writes a node such as (0, 1) without quotes. The first line may be its command.
TUPLE_ROW_PATTERN = r"^\([^(),]+,[^()]*\)([ ,;]+\(|$)"
QUOTED_CELL_PATTERN = re.compile(r'(?<![^\s,;|])"(?:[^"]|"")*+"(?![^\s,;|])')


def read_table(file: InputFile, separator: str | None = None) -> Table:
    """Return the rows of `file` that are neither blank nor comments, with trimmed cells.

    A `separator` of None is detected, and " " stands for any run of whitespace.
    """
    line_count = file.text.count("\n")
    if line_count > MAX_LINKS + HEAD_ROW_COUNT:
        raise file.make_error(f"it has {line_count:,} lines; the limit is {MAX_LINKS:,} links.")
    lines = pc.split_pattern(pa.array([file.text], pa.string()), "\n").flatten()
    is_skipped = _find_skipped_lines(file, lines)
    line_indices = np.flatnonzero(~is_skipped)
    if not len(line_indices):
        raise file.make_error("it has no rows, only comments or blank lines.")
    if not separator:
        head = lines.take(line_indices[:HEAD_ROW_COUNT])
        is_tuple_row = match_cells(head, TUPLE_ROW_PATTERN)
        if is_tuple_row[-1] and is_tuple_row[1:].all() and '"' not in file.text:
            lines, separator = pc.replace_substring_regex(lines, r"\)[ ,;]+", ")\t"), "\t"
        else:
            separator = _detect_separator(head.to_pylist())
    _check_cell_counts(file, lines, separator)
    comment = lines[int(line_indices[0]) - 1].as_py().lstrip("#% ") if line_indices[0] else ""
    comment_separator = None if separator == " " else separator
    comment_cells = [cell.strip() for cell in comment.split(comment_separator)]

    cells, offsets = _flatten_rows(_split_lines(lines.take(line_indices), separator))
    if '"' in file.text:
        if pc.all(pc.match_substring_regex(cells, r'^("[^"]*"|[^"]*)$')).as_py():
            cells = pc.utf8_trim_whitespace(pc.utf8_trim(cells, '"'))
        else:
            rows, line_indices = _split_quoted_lines(file, is_skipped, separator)
            cells, offsets = _flatten_rows(rows)

    starts, lengths, widths = _measure_rows(file, cells, offsets)
    table = Table(file, cells, starts, lengths, widths, line_indices + 1, separator, comment_cells)
    return table[widths > 0]


def _find_skipped_lines(file: InputFile, lines: pa.Array) -> np.ndarray:
    """Return a mask of the `lines` that are blank, comments or Markdown syntax."""
    is_skipped = compare_cells(pc.utf8_trim_whitespace(lines), "")
    if "`" in file.text or "|" in file.text:
        is_skipped |= match_cells(lines, MARKDOWN_PATTERN)
    if "#" in file.text or "%" in file.text:
        is_skipped |= match_cells(lines, COMMENT_PATTERN)
        # If all remaining lines are numeric, a line such as #1 can only be a comment too.
        has_comment_prefix = match_cells(lines, "^[#%]")
        if (has_comment_prefix & ~is_skipped).any():
            is_numeric = match_cells(lines, r"^\s*\d+[\s,;][\d\s,;.+-]+$")
            if is_numeric.any() and (is_numeric | has_comment_prefix | is_skipped).all():
                is_skipped |= has_comment_prefix
    return is_skipped


def _measure_rows(
    file: InputFile, cells: pa.Array, offsets: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the `starts`, `lengths` and `widths` of a `Table`, without leading blank columns.

    Row i is `cells[offsets[i]:offsets[i + 1]]`. The width of a blank row is at most 0.
    """
    starts = offsets[:-1]
    lengths = np.diff(offsets)
    is_blank = compare_cells(cells, "")
    if not is_blank.any():
        return starts, lengths, lengths
    if is_blank.all():
        raise file.make_error("every cell is blank.")
    # A run is a maximal sequence of cells that are not blank, and may span rows.
    boundaries = np.flatnonzero(np.diff(is_blank, prepend=True, append=True))
    run_starts, run_stops = boundaries[::2], boundaries[1::2]
    last_runs = run_starts.searchsorted(offsets[1:]) - 1
    widths = np.where(last_runs < 0, 0, np.minimum(run_stops[last_runs], offsets[1:]) - starts)
    # A sheet may begin in any column.
    filled_row_starts = starts[widths > 0]
    first_runs = run_stops.searchsorted(filled_row_starts, "right")
    indent = max(0, (run_starts[first_runs] - filled_row_starts).min())
    return starts + indent, lengths - indent, widths - indent


def _check_cell_counts(file: InputFile, lines: pa.Array, separator: str) -> None:
    """Check the limits on cells before splitting, which takes ten bytes for each separator."""
    counts = pc.count_substring(lines, separator).to_numpy()
    if separator == " " and (counts.max() >= WIDE_ROW_CELLS or counts.sum() > MAX_TABLE_CELLS):
        counts = counts - 2 * pc.count_substring(lines, "  ").to_numpy()  # padding makes no cells
    if counts.max() >= MAX_ROW_CELLS:
        line_number = int(counts.argmax()) + 1
        raise file.make_error(f"a row has at most {MAX_ROW_CELLS:,} cells.", line_number)
    wide_cell_count = counts[counts >= WIDE_ROW_CELLS].sum()
    file.check_limit(wide_cell_count, MAX_CELLS_IN_WIDE_ROWS, "cells in very wide rows")
    file.check_limit(counts.sum(), MAX_TABLE_CELLS, "or more cells")


def _detect_separator(lines: list[str]) -> str:
    """Return the one of `SEPARATORS` that gives the most `lines` an equal width, or else " "."""
    lines = [QUOTED_CELL_PATTERN.sub("q", line[:10_000]) for line in lines]
    # Neither networkx's {'weight': 1, ...} nor a tab that aligns the next cell separates columns.
    lines = [re.sub(r" \{.*|(?<=[,;])\t+", "", line) for line in lines]
    integer_pairs = [re.match(r"\s*\d+(\s+)\d+(\s|$)", line) for line in lines]
    if all(integer_pairs) and any(match and " " in match[1] for match in integer_pairs):
        return " "
    scores = {}
    for separator in SEPARATORS:
        widths = [len(next(csv.reader([line], delimiter=separator), [])) for line in lines]
        multi_cell_widths = [width for width in widths if width > 1]
        if 2 * len(multi_cell_widths) >= len(widths) or widths[-1] > 1:
            scores[separator] = max(Counter(multi_cell_widths).values())
    return max(scores, key=scores.__getitem__, default=" ")


def _flatten_rows(rows: pa.ListArray) -> tuple[pa.Array, np.ndarray]:
    """Return the trimmed cells of all `rows`, and the offsets at which the rows start and end."""
    return pc.utf8_trim_whitespace(rows.flatten()), rows.offsets.to_numpy().astype(np.int64)


def _split_lines(lines: pa.Array, separator: str) -> pa.ListArray:
    """Return the cells of each line, ignoring quotes."""
    if separator == " ":
        return pc.ascii_split_whitespace(pc.ascii_trim_whitespace(lines))
    return pc.split_pattern(lines, separator)


def _split_quoted_lines(
    file: InputFile, is_skipped: np.ndarray, separator: str
) -> tuple[pa.ListArray, np.ndarray]:
    """Return the cells of each row, and the index of each row's first line.

    Slower than `_split_lines`, but quoted cells may contain separators, line breaks and quotes.
    """
    first_line_indices: list[int] = []
    is_between_rows = True

    def iterate_lines() -> Iterator[str]:
        nonlocal is_between_rows
        for index, line in enumerate(file.iterate_lines()):
            if is_between_rows:
                if is_skipped[index]:
                    continue
                first_line_indices.append(index)
                is_between_rows = False
            if line.count('"') % 2 == 0 and index == first_line_indices[-1]:
                line = line.strip(" \n")  # strict mode would reject a space after the last quote
            yield line.replace("\t", " ") if separator == " " else line

    def iterate_rows() -> Iterator[list[str]]:
        nonlocal is_between_rows
        lines = iterate_lines()
        for row in csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True):
            is_between_rows = True
            yield row

    rows = iterate_rows()
    batches = []
    rows_per_batch = max(1, BATCH_BYTES * len(is_skipped) // len(file.data))
    try:
        while batch := list(islice(rows, rows_per_batch)):
            batches.append(pa.array(batch, pa.list_(pa.string())))
    except csv.Error as error:
        cause = 'a quotation mark is not closed at the end of its cell. Inside quotes, write "".'
        raise file.make_error(cause, first_line_indices[-1] + 1) from error
    return pa.concat_arrays(batches), np.array(first_line_indices)
