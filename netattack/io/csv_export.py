"""Writing CSV that is safe to open in a spreadsheet, where text such as =1+1 would be a formula."""

from __future__ import annotations

import re
from codecs import BOM_UTF8
from collections.abc import Mapping
from io import BytesIO
from typing import TYPE_CHECKING, Any

import pyarrow as pa
from pyarrow.csv import WriteOptions, write_csv

from ..core.escaping import escape_control_characters

if TYPE_CHECKING:
    import pandas as pd

# Text with apostrophes before its sign matches too, so that `unescape_formula` is an exact inverse.
FORMULA_PATTERN = re.compile(r"['\s]*[=+\-@]")


def escape_formula(value: Any) -> Any:
    """Return `value` with a leading apostrophe if it is text that a spreadsheet could evaluate.

    >>> escape_formula("=1+1"), escape_formula("Ann"), escape_formula(-1)
    ("'=1+1", 'Ann', -1)
    """
    return f"'{value}" if isinstance(value, str) and FORMULA_PATTERN.match(value) else value


def unescape_formula(text: str) -> str:
    """Return `text` without the apostrophe that `escape_formula` adds."""
    return text[1:] if text.startswith("'") and FORMULA_PATTERN.match(text) else text


def append_settings(
    frame: pd.DataFrame, network_title: str, settings: Mapping[str, object]
) -> pd.DataFrame:
    """Return `frame` with constant columns for the network and for the `settings` that it lacks."""
    columns = {"network": escape_control_characters(network_title), **settings}
    return frame.assign(**{name: value for name, value in columns.items() if name not in frame})


def encode_csv(frame: pd.DataFrame) -> bytes:
    """Return `frame` as UTF-8 CSV, without its index and with `escape_formula` on all text."""
    names = [str(escape_formula(name)) for name in frame.columns]
    table = pa.table([_convert_column(column) for _, column in frame.items()], names=names)
    buffer = BytesIO()
    write_csv(table, buffer, WriteOptions(eol="\r\n", quoting_header="none"))
    data = buffer.getvalue()
    return data if data.isascii() else BOM_UTF8 + data  # Excel detects UTF-8 only by its BOM


def _convert_column(column: pd.Series) -> pa.Array:
    """Return `column` as an Arrow array of numbers or of escaped text."""
    if column.dtype.kind == "f" and (column.fillna(0) % 1 == 0).all() and column.abs().max() < 1e15:
        return pa.array(column).cast(pa.decimal128(38, 1))  # 1.0 must not read back as an integer
    if column.dtype.kind in "iuf":
        return pa.array(column)
    codes, values = column.factorize()
    texts = pa.array([str(escape_formula(value)) for value in values.tolist()], pa.string())
    return texts.take(pa.array(codes, mask=codes < 0))
