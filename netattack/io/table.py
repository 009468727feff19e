"""`Table`, the tokenized form of delimited text, and vectorized operations on its cells."""

import re
import unicodedata
from collections.abc import Container, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from .files import InputFile
from .parsed_graph import format_quoted_list

HEAD_ROW_COUNT = 50  # the rows that are searched for the separator, titles and the header
MAX_COLUMNS = 10_000  # of a table that is not a matrix
BLOCK_CELLS = 2_000_000  # in each block of `Table.iterate_numeric_blocks`
TOTAL_LABELS = {"total", "totals", "grandtotal", "sum"}
NUMBER_PATTERN = r"^[+-]?(\d+([.,]\d*)?|\.\d+)([eE][+-]?\d+)?$"
# The marks that a matrix may have in place of numbers, in lower case.
MATRIX_MARKS = {"x": 1, "✓": 1, "yes": 1, "true": 1, "no": 0, "false": 0, "-": 0}
SHEET_ERRORS = ("#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!")
MISSING_NUMBER_PATTERN = rf"(?i)^(n/?a|nan|null|{'|'.join(map(re.escape, SHEET_ERRORS))}|)$"


@dataclass(frozen=True)
class Table:
    """Rows of cells, of any lengths. Indexing by a slice or a mask gives a view of some rows."""

    file: InputFile
    cells: pa.Array  # every cell of the file, in reading order
    starts: np.ndarray  # for each row, the index of its first cell in `cells`
    lengths: np.ndarray  # for each row, its number of cells
    widths: np.ndarray  # for each row, its number of cells without trailing blank ones
    line_numbers: np.ndarray  # for each row, its first line in `file`, from 1
    separator: str
    comment_cells: list[str]  # of a comment directly above the rows, which may name the columns

    def __len__(self) -> int:
        return len(self.starts)

    def __getitem__(self, rows: slice | np.ndarray) -> Table:
        return replace(
            self,
            starts=self.starts[rows],
            lengths=self.lengths[rows],
            widths=self.widths[rows],
            line_numbers=self.line_numbers[rows],
        )

    @cached_property
    def head(self) -> list[list[str]]:
        """The first `HEAD_ROW_COUNT` rows, each with at most `MAX_COLUMNS` cells."""
        return [self.get_row(index, MAX_COLUMNS) for index in range(min(HEAD_ROW_COUNT, len(self)))]

    @cached_property
    def width(self) -> int:
        """The most frequent of `widths`; on a tie, the greatest."""
        counts = np.bincount(self.widths)
        return int(np.flatnonzero(counts == counts.max())[-1])

    def get_row(self, index: int, max_cells: int | None = None) -> list[str]:
        """Return the cells of row `index`, without trailing blank ones."""
        return self.cells.slice(self.starts[index], self.widths[index])[:max_cells].to_pylist()

    def get_column(self, index: int) -> pa.Array:
        """Return the cells of column `index`, with "" where a row is too short."""
        cell_indices = pa.array(self.starts + index, mask=self.widths <= index)
        return self.cells.take(cell_indices).fill_null("")

    def find_filled_cells(self) -> tuple[np.ndarray, np.ndarray]:
        """Return the index in `cells` and the column of each cell of the rows that is not blank."""
        cell_indices = np.flatnonzero(~compare_cells(self.cells, ""))
        rows = self.starts.searchsorted(cell_indices, "right") - 1
        columns = cell_indices - self.starts[rows]
        is_in_row = (rows >= 0) & (columns < self.widths[rows])
        return cell_indices[is_in_row], columns[is_in_row]

    def iterate_numeric_blocks(
        self, start_column: int, stop_column: int
    ) -> Iterator[tuple[Table, np.ndarray]]:
        """Yield blocks of rows, each with the numbers in its columns `start_column:stop_column`."""
        rows_per_block = max(1, BLOCK_CELLS // stop_column)
        for start_row in range(0, len(self), rows_per_block):
            block = self[start_row : start_row + rows_per_block]
            cell_indices = block.starts[:, None] + np.arange(start_column, stop_column)
            values = parse_numeric_cells(self.cells.take(cell_indices.ravel()))
            yield block, values.reshape(len(block), stop_column - start_column)

    def drop_header_underline(self) -> Table:
        """Return the table without its first row, if that consists of dashes or equals signs."""
        return self[1:] if len(self) > 1 and set("".join(self.get_row(0))) <= {"-", "="} else self

    def drop_networkx_command(self) -> Table:
        """Return the table without networkx's first line, a comment with no space after its #."""
        has_command = self.line_numbers[0] == 1 and re.match(r"#.*\n# GMT", self.file.text)
        return self[1:] if has_command else self

    def drop_total_row(self, notes: list[str], node_ids: Container[str] = ()) -> Table:
        """Return the table without its last row, if that is one of `TOTAL_LABELS` and numbers.

        The row is kept if its label is in `node_ids` or occurs in another cell.
        """
        label, *values = filter(None, self.get_row(len(self) - 1))
        if normalize_column_name(label) not in TOTAL_LABELS or label in node_ids or len(self) == 1:
            return self
        has_letters = re.search(r"[^\W\deE]", "".join(values))  # e may begin an exponent
        if has_letters or compare_cells(self.cells, label).sum() > 1:
            return self
        line_number = self.line_numbers[-1]
        notes.append(f"Skipped line {line_number} of {self.file.name} as a row of totals.")
        return self[:-1]

    def raise_for_rows(self, is_invalid: np.ndarray, cause: str) -> None:
        """Raise `FileError` with the first row in the mask `is_invalid` and `cause`, if any."""
        if is_invalid.any():
            index = int(is_invalid.argmax())
            raise self.file.make_error(
                f"{format_quoted_list(self.get_row(index))} {cause}", int(self.line_numbers[index])
            )


def match_cells(cells: pa.Array, pattern: str) -> np.ndarray:
    """Return a mask of the `cells` that contain a match of the regular expression `pattern`."""
    return pc.match_substring_regex(cells, pattern).to_numpy(zero_copy_only=False)


def compare_cells(cells: pa.Array, text: str) -> np.ndarray:
    """Return a mask of the `cells` that equal `text`."""
    return pc.equal(cells, text).to_numpy(zero_copy_only=False)


def is_number(cell: str) -> bool:
    return re.match(NUMBER_PATTERN, cell, re.ASCII) is not None


def parse_numeric_cells(cells: pa.Array) -> np.ndarray:
    """Return `cells` as float32: 0 where a cell is blank, and NaN where it is not a number."""
    encoded = cells.dictionary_encode()
    texts = pc.replace_substring(encoded.dictionary, ",", ".")
    values = np.where(compare_cells(texts, ""), 0, np.nan).astype(np.float32)
    is_numeric = match_cells(texts, NUMBER_PATTERN)
    values[is_numeric] = texts.filter(is_numeric).cast(pa.float32()).to_numpy()
    return values[encoded.indices.to_numpy()]


def normalize_column_name(name: str) -> str:
    """Return `name` case-folded, and without spaces or punctuation."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFC", name).casefold())


def normalize_matrix_label(label: str) -> str:
    """Return a key for `label`. R labels the columns of rows 1 and Ann Lee as X1 and Ann.Lee."""
    return normalize_column_name(label).removeprefix("x") or label
