"""The column names that have a known meaning, compared after `normalize_column_name`."""

import re
from collections import defaultdict
from itertools import combinations

from ..table import normalize_column_name

ENDPOINT_NAMES = (
    "source target, from to, src dst, src dest, src tgt, src trg, source destination, source dest, "
    "origin destination, sender receiver, sender recipient, ego alter, head tail, parent child, "
    "citing cited, follower followee, follower followed, origin dest, caller callee, "
    "subject object"
)
ENDPOINT_NAME_PAIRS = [pair.split() for pair in ENDPOINT_NAMES.split(", ")]
# Two names that differ only by such a pair are endpoints, or times or attributes of the endpoints.
AFFIX_PAIRS = (
    ("1", "2"),
    ("0", "1"),
    ("a", "b"),
    ("u", "v"),
    ("i", "j"),
    ("x", "y"),
    ("start", "end"),
)
ID_NAMES = ("id", "nodeid", "node", "vertex", "index", "name", "label")  # the likeliest first
NODE_WORDS = {
    "node", "vertex", "name", "person", "user", "friend", "neighbor", "neighbour", "member",
    "pupil", "student", "actor", "author", "employee", "manager",
}  # fmt: skip
ITEM_WORDS = {"item", "movie", "film", "book", "product", "event", "club", "group", "paper"}
NOMINEE_PATTERN = re.compile("friend|choice|nomin|alter", re.IGNORECASE)
WEIGHT_NAMES = {"weight", "weights", "edgeweight", "w", "value", "count", "strength"}
# Columns with these names are not inferred to hold nodes.
QUANTITY_NAMES = WEIGHT_NAMES | {"rating", "score", "cost", "distance", "timestamp", "date", "year"}
MAX_SEARCHED_COLUMNS = 20

ColumnPair = tuple[int, int]


def get_stem(name: str) -> str:
    """Return `name` normalized and without a final "id"."""
    return normalize_column_name(name).removesuffix("id")


def find_named_endpoints(row: list[str]) -> ColumnPair | None:
    """Return the indices of two cells that match one of `ENDPOINT_NAME_PAIRS`, or None."""
    full_names = [normalize_column_name(cell) for cell in row]
    stems = [re.sub(r"^node|(node|vertex|user)?(id|name)?$", "", name) for name in full_names]
    for names in full_names, stems:
        for source, target in ENDPOINT_NAME_PAIRS:
            if source in names and target in names:
                return names.index(source), names.index(target)
    return None


def find_affixed_pair(row: list[str]) -> tuple[ColumnPair, str] | None:
    """Return the indices of two cells such as node1 and node2, and their stem, or None."""
    if len(find_numbered_columns(row)[0]) > 2:
        return None
    names = map(normalize_column_name, row[:MAX_SEARCHED_COLUMNS])
    for (i, left), (j, right) in combinations(enumerate(names), 2):
        for left_affix, right_affix in AFFIX_PAIRS:
            stem = left.removesuffix(left_affix)
            if stem != left and right == stem + right_affix and not left.isdigit():
                return (i, j), stem
    return None


def find_numbered_columns(row: list[str]) -> tuple[list[int], str]:
    """Return the indices and stem of a series such as Q1 and Q2, preferably one of nominees."""
    columns_by_stem = defaultdict(list)
    for index, cell in enumerate(row):
        if match := re.fullmatch(r"(\D+)\d+", normalize_column_name(cell)):
            columns_by_stem[match[1]].append(index)
    series = [(columns, stem) for stem, columns in columns_by_stem.items() if len(columns) > 1]
    return max(series, key=lambda item: bool(NOMINEE_PATTERN.search(item[1])), default=([], ""))


def has_id_name(row: list[str]) -> bool:
    return any(normalize_column_name(cell) in ID_NAMES for cell in row)
