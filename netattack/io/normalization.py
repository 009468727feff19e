"""Normalizing the different spellings of one node id, class name or number."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from decimal import Decimal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..core.errors import MAX_NODES
from .csv_export import unescape_formula
from .files import find_line_number
from .parsed_graph import Column, format_quoted_list
from .table import MISSING_NUMBER_PATTERN, SHEET_ERRORS, Table, match_cells

MISSING_VALUE_MARKERS = ("NA", "N/A", "n/a", "NaN", "nan", "inf", "null", "NULL", "None", "?", "-")
NO_BREAK_SPACE_PATTERN = re.compile("[\xa0\u2007\u202f]")
ZERO_WIDTH_PATTERN = re.compile("[\u200b\ufeff]")
FLOAT_PATTERN = r"-?(0|[1-9][0-9]{0,19})(\.[0-9]{1,20})?([eE]\+[0-9]{2})?"
# Formatted with the thousands separator as {0} and the decimal mark as {1}.
GROUPED_NUMBER_TEMPLATE = r"^[+-]?([1-9]\d{{0,2}}([{0} '’]\d{{3}})+|\d*)([{1}]\d*)?([eE][+-]?\d+)?$"


def normalize_node_id(node_id: str) -> str:
    """Return a form that two ids share if they look identical or are the same integer.

    >>> [normalize_node_id(text) for text in ("Bob\\xa0Hill", "1.20e+01", "1.25", "007")]
    ['Bob Hill', '12', '1.25', '007']
    """
    if not node_id.isascii():
        composed = unicodedata.normalize("NFC", node_id)
        return NO_BREAK_SPACE_PATTERN.sub(" ", ZERO_WIDTH_PATTERN.sub("", composed))
    if ("." in node_id or "+" in node_id) and re.fullmatch(FLOAT_PATTERN, node_id):
        number = Decimal(node_id)
        if number == int(number):
            return str(int(number))
    return node_id


def fold_text(text: str) -> str:
    """Return a key that ignores case, character width, repeated spaces and a final full stop."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split()).rstrip(".")


def encode_node_ids(
    table: Table, cells: pa.Array, notes: list[str], *, normalize: bool = True
) -> tuple[list[str], np.ndarray]:
    """Return the node ids in `cells`, in order of first appearance, and each cell's node index.

    With `normalize`, ids that `normalize_node_id` makes equal are one node, and markers of missing
    values are rejected or noted.
    """
    encoded = cells.dictionary_encode()
    table.file.check_limit(len(encoded.dictionary), MAX_NODES, "nodes")
    ids = encoded.dictionary.to_pylist()
    node_indices = encoded.indices.to_numpy()
    if "'" in table.file.text:
        ids = [unescape_formula(node_id) for node_id in ids]
    if not normalize:
        return ids, node_indices
    _check_missing_ids(table, encoded.dictionary, notes)
    if _has_float_ids(table, encoded.dictionary):
        keys = list(map(normalize_node_id, ids))
        if any("." in key for key in keys):
            return ids, node_indices
        # 1.0 keeps its spelling, unless 1 occurs too or it is written as np.savetxt does.
        if len(set(keys)) < len(ids) or match_cells(encoded.dictionary, r"\.\d\d|\+").any():
            ids = keys
    elif table.file.text.isascii() or _is_normalized("\n".join(ids)):
        return ids, node_indices
    else:
        keys = [node_id if node_id.isascii() else normalize_node_id(node_id) for node_id in ids]
    if len(set(keys)) == len(ids):
        return ids, node_indices

    spelling_counts = Counter(keys)
    merged_keys = [key for key, count in spelling_counts.items() if count > 1]
    notes.append(
        f"Merged the spellings of {format_quoted_list(merged_keys)}, which mean the same node."
    )
    index_by_key = {key: index for index, key in enumerate(spelling_counts)}
    id_by_key = {
        key: key if spelling_counts[key] > 1 else node_id
        for key, node_id in zip(keys, ids, strict=True)
    }
    return list(id_by_key.values()), np.array([index_by_key[key] for key in keys])[node_indices]


def _is_normalized(text: str) -> bool:
    return normalize_node_id(text) == text


def _has_float_ids(table: Table, ids: pa.Array) -> bool:
    """Return whether all `ids` are numbers, and some have a decimal point or an exponent."""
    if "." not in table.file.text and "+" not in table.file.text:
        return False
    return bool(match_cells(ids, "[.+]").any() and match_cells(ids, f"^{FLOAT_PATTERN}$").all())


def _check_missing_ids(table: Table, ids: pa.Array, notes: list[str]) -> None:
    """Raise for a spreadsheet error in `ids`, or a marker such as NA among integers; else note it.

    A marker that was read as a node would be linked to every node with a missing neighbor.
    """
    is_marker = pc.is_in(ids, pa.array([*SHEET_ERRORS, *MISSING_VALUE_MARKERS]))
    for marker in ids.filter(is_marker).to_pylist():
        other_ids = ids.filter(pc.invert(is_marker))
        if marker in SHEET_ERRORS:
            description = "a spreadsheet's error"
        elif len(other_ids) and match_cells(other_ids, r"^(0|[1-9][0-9]*)$").all():
            description = "a missing number"
        else:
            notes.append(f"Read {marker!r} as a node. Delete its rows if it stands for none.")
            continue
        match = re.search(rf"(?<!\w){re.escape(marker)}(?!\w)", table.file.text)
        line_number = find_line_number(table.file.text, match.start() if match else 0)
        raise table.file.make_error(f"{marker!r} is {description}, not a node.", line_number)


def match_node_ids(ids: Sequence[str], known_ids: set[str]) -> list[str]:
    """Return `ids`, each replaced by any of `known_ids` that has the same normalized form."""
    if known_ids.issuperset(ids):
        return list(ids)
    known_id_by_key = {normalize_node_id(node_id): node_id for node_id in sorted(known_ids)}
    return [
        node_id
        if node_id in known_ids
        else known_id_by_key.get(normalize_node_id(node_id), node_id)
        for node_id in ids
    ]


def find_missing_class_markers(values: set[str]) -> set[str]:
    """Return those of the class names `values` that mean "unknown".

    NA is a class beside codes such as EU, and - beside +. -1 is a marker only beside 0 and 2, and
    without -2.
    """
    markers = values & ({*MISSING_VALUE_MARKERS, *SHEET_ERRORS} - {"None"})
    if any(re.fullmatch("[A-Z]{2}", value) for value in values - markers):
        markers.discard("NA")
    if "+" in values:
        markers.discard("-")
    if {"-1", "0", "2"} <= values and "-2" not in values:
        markers.add("-1")
    return markers


def merge_label_variants(column: Column, notes: list[str]) -> Column:
    """Return `column` with all values of equal `fold_text` in their most frequent spelling."""
    spelling_by_key: dict[str, str] = {}
    replacements: dict[str | None, str] = {}
    for value, _ in Counter(filter(None, column)).most_common():
        spelling = spelling_by_key.setdefault(fold_text(value), value)
        if spelling != value:
            replacements[value] = spelling
    if not replacements:
        return column
    variants = format_quoted_list([*map(str, replacements)])
    notes.append(f"Merged {variants} with the classes that look the same.")
    return [replacements.get(value, value) for value in column]


def strip_thousands_separators(
    cells: pa.Array, cell_separator: str, column_name: str, notes: list[str]
) -> pa.Array:
    """Return the numbers in `cells` without thousands separators, or `cells` if any is text."""
    point_group = r"\.\d{3}\b" if cell_separator == ";" else r"\.\d{3}[.,]"
    group_pattern = rf"[,' ]\d{{3}}\b|{point_group}|^[^[:ascii:]]|\d[^[:ascii:]]"
    if not match_cells(cells, group_pattern).any():
        return cells
    texts = pc.replace_substring(pc.utf8_normalize(cells, "NFKC"), "−", "-")
    is_missing = match_cells(texts, MISSING_NUMBER_PATTERN)
    cells_by_group_mark = {}  # for each convention that fits every cell
    for group_mark, decimal_mark in (",", "."), (".", ","):
        is_valid = match_cells(texts, GROUPED_NUMBER_TEMPLATE.format(group_mark, decimal_mark))
        if (is_missing | is_valid).all():
            pattern = f"[{group_mark} '’]"
            cells_by_group_mark[group_mark] = pc.replace_substring_regex(texts, pattern, "")
    if not cells_by_group_mark:
        return cells
    group_mark = next(iter(cells_by_group_mark))
    if len(cells_by_group_mark) == 2:
        ambiguous_cells = texts.filter(match_cells(texts, r"\d[,.]\d"))  # 1,200 or 1.200
        if len(ambiguous_cells):
            example = ambiguous_cells[0].as_py()
            # Locales with a decimal comma separate cells by semicolons.
            group_mark = "." if cell_separator == ";" and "," in example else ","
            if "," in example or cell_separator == ";":
                value = float(example.replace(group_mark, "").replace(",", "."))
                notes.append(f"Read {example!r} in {column_name!r} as {value:.10g}.")
    return cells_by_group_mark[group_mark]
