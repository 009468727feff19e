"""Inferring the roles of a link list's columns: endpoints, weight and node attributes."""

from dataclasses import replace
from itertools import combinations

import pyarrow.compute as pc

from ..options import NO_COLUMN, ReadOptions, Shape
from ..table import (
    MISSING_NUMBER_PATTERN,
    NUMBER_PATTERN,
    Table,
    is_number,
    match_cells,
    normalize_column_name,
)
from . import Role, Schema
from .nominations import has_unique_ids
from .questions import ask_about_endpoints, ask_about_modes, ask_about_ties
from .vocabulary import (
    ITEM_WORDS,
    MAX_SEARCHED_COLUMNS,
    NODE_WORDS,
    QUANTITY_NAMES,
    WEIGHT_NAMES,
    ColumnPair,
    find_affixed_pair,
    find_named_endpoints,
    get_stem,
)

ZERO_PATTERN = r"(?i)^(0([.,]0*)?(e[+-]\d+)?|false|no)$"
ONE_PATTERN = r"(?i)^(1([.,]0*)?(e\+0+)?|true|yes|)$"
MAX_ENDPOINT_CANDIDATES = 8
MAX_ATTRIBUTE_COLUMNS = 100  # each costs a pass over all rows, however few of them are that wide


def infer_link_columns(schema: Schema, options: ReadOptions) -> Schema:
    """Return `schema` with the shape and roles of a link list."""
    if options.columns:
        source, target = map(schema.resolve_column, options.columns)
        if source == target:
            raise schema.body.file.make_error("the two ends of a link need two different columns.")
    else:
        source, target = find_named_endpoints(schema.names) or _infer_endpoints(schema)
    pairs = _find_attribute_pairs(schema.names, source, target)
    roles = {column: Role.ATTRIBUTE for pair in pairs.values() for column in pair}
    roles |= {source: Role.SOURCE, target: Role.TARGET}
    shape = Shape(options.shape) if options.shape else _infer_mode(schema, source, target)
    return _assign_weight(replace(schema, shape=shape, roles=roles, attribute_pairs=pairs), options)


def has_common_nodes(body: Table, pair: ColumnPair, max_coincidences: int = 0) -> bool:
    """Return whether two columns share any text, or over `max_coincidences` numbers and blanks."""
    values = body.get_column(pair[0]).unique()
    common = values.filter(pc.is_in(values, body.get_column(pair[1])))
    return len(common) > max_coincidences or not match_cells(common, f"{NUMBER_PATTERN}|^$").all()


def _infer_endpoints(schema: Schema) -> ColumnPair:
    """Return the endpoint columns of a table that has none named like Source and Target."""
    body = schema.body
    names = [normalize_column_name(name) for name in schema.names]
    # A roster, such as name, town and score, must not be left with a single pair of columns.
    excluded_names = WEIGHT_NAMES if has_unique_ids(body[:1000], 0) else QUANTITY_NAMES
    candidates = [
        column
        for column in range(min(len(names) or body.width, MAX_ENDPOINT_CANDIDATES))
        if not names or (names[column] and names[column] not in excluded_names)
    ]
    pairs = list(combinations(candidates, 2)) or [(0, 1)]
    named_pair, stem = find_affixed_pair(schema.names) or (None, "")
    preferred = named_pair or pairs[0]
    is_node_table = "id" in names and not named_pair and not set(names) & (NODE_WORDS - {"name"})
    has_one_pair = len(candidates) == 2 if names else len(pairs) == 1
    is_node_pair = bool(stem) and get_stem(stem) in NODE_WORDS | {""}  # user1 and user2, or id1
    if (has_one_pair or is_node_pair) and not is_node_table:
        return preferred
    is_shared = bool(named_pair) or has_common_nodes(body, preferred)
    sample = body[:1000]
    if is_shared:
        # Times and scores come in pairs too, but are numbers.
        is_numeric = is_number(sample.get_column(preferred[0])[0].as_py())
        # A column named id may number the links, and then its neighbor is free for another pair.
        taken = {preferred[0]} if names and names[preferred[0]] == "id" else set(preferred)
        rivals = [
            pair
            for pair in pairs
            if taken.isdisjoint(pair) and (is_numeric or pair < preferred)
            if _has_similar_values(sample, pair)
        ]
    else:
        # A node and a weight may both be 1.
        rivals = [pair for pair in pairs[1:] if has_common_nodes(sample, pair, max_coincidences=1)]
    if not (rivals or is_node_table) and (is_shared or not names):
        return preferred
    offered_pairs = [*rivals[:3], preferred] if rivals or is_node_table else pairs
    raise ask_about_endpoints(schema, offered_pairs, is_node_table=is_node_table)


def _has_similar_values(body: Table, pair: ColumnPair) -> bool:
    """Return whether two columns share over two values, and a third of those in either."""
    left, right = (set(body.get_column(column).to_pylist()) for column in pair)
    return len(left & right) > max(2, len(left) / 3, len(right) / 3)


def _infer_mode(schema: Schema, source: int, target: int) -> Shape:
    """Return the kind of link list. Asks if columns such as userId and bookId share numbers."""
    if schema.body.file.text.startswith("% bip"):  # KONECT
        return Shape.TWO_MODE_LINKS
    names = [schema.get_column_name(source), schema.get_column_name(target)]
    stems = set(map(get_stem, names))
    has_id_suffixes = all(normalize_column_name(name).endswith("id") for name in names)
    has_two_kinds = stems & ITEM_WORDS or (has_id_suffixes and not stems <= NODE_WORDS)
    is_named_pair = find_named_endpoints(names) or find_affixed_pair(sorted(stems))
    # The names of one kind end alike, as paper and cited_paper do.
    is_one_kind = is_named_pair or len({stem[-4:] for stem in stems}) == 1
    if has_two_kinds and not is_one_kind and has_common_nodes(schema.body, (source, target)):
        raise ask_about_modes(schema.body.file, names)
    return Shape.LINKS


def _find_attribute_pairs(names: list[str], source: int, target: int) -> dict[str, ColumnPair]:
    """Return, by attribute name, the indices of pairs like "Source class" and "Target class"."""
    names = [normalize_column_name(name) for name in names[:MAX_ATTRIBUTE_COLUMNS]]
    if len(names) <= max(source, target) or names[source].isdecimal():
        return {}
    pairs = {}
    for index, name in enumerate(names):
        attribute = name[len(names[source]) :]
        if name.startswith(names[source]) and attribute and names[target] + attribute in names:
            pairs[attribute] = index, names.index(names[target] + attribute)
    return pairs


def _assign_weight(schema: Schema, options: ReadOptions) -> Schema:
    """Return `schema` with its weight column. Asks about a column whose 0 may mean no link."""

    def with_weight(column: int, no_link_pattern: str | None) -> Schema:
        roles = {**schema.roles, column: Role.WEIGHT}
        return replace(schema, roles=roles, no_link_pattern=no_link_pattern)

    if options.weight == NO_COLUMN:
        return schema
    if options.weight is not None:
        column = schema.resolve_column(options.weight)
        if schema.roles.get(column) in (Role.SOURCE, Role.TARGET):
            raise schema.body.file.make_error(f"weight {options.weight!r} is a column of nodes.")
        return with_weight(column, f"{ZERO_PATTERN}|{MISSING_NUMBER_PATTERN}")
    names = dict(enumerate(schema.names)) if schema.names else {2: "column 3"}
    columns = [column for column, name in names.items() if name and column not in schema.roles]
    for column in columns:
        if normalize_column_name(names[column]) in WEIGHT_NAMES:
            return with_weight(column, ZERO_PATTERN)

    tie_columns, numeric_columns = [], []
    for column in columns[:MAX_SEARCHED_COLUMNS]:
        sample = schema.body[:1000].get_column(column)
        is_zero = match_cells(sample, ZERO_PATTERN)
        is_binary = (is_zero | match_cells(sample, f"{ONE_PATTERN}|{MISSING_NUMBER_PATTERN}")).all()
        if is_binary or is_zero.mean() > 0.5:
            values = schema.body.get_column(column).unique()
            is_zero = match_cells(values, ZERO_PATTERN)
            if not schema.names and (is_zero | match_cells(values, ONE_PATTERN)).all():
                return with_weight(column, ZERO_PATTERN)
            tie_columns += [column] if is_zero.any() and not is_zero.all() else []
        numeric_columns += [column] if match_cells(sample, NUMBER_PATTERN).any() else []
    if tie_columns:
        raise ask_about_ties(schema, tie_columns)
    # Other numbers may be times, where 0 is still a link.
    for column in numeric_columns[:1]:
        if not schema.names or pc.any(pc.starts_with(schema.body.get_column(column), "-")).as_py():
            return with_weight(column, None)
    return schema
