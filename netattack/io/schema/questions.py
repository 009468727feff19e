"""The wording of each question, and the options that answer it. The likeliest reading is first."""

from ..files import InputFile
from ..options import NO_COLUMN, AmbiguousFileError, Reading, Shape, make_question
from ..parsed_graph import format_quoted_list
from ..table import Table
from . import Schema
from .vocabulary import ColumnPair

MAX_COLUMN_READINGS = 4
MAX_SHEET_READINGS = 8


def ask_about_sheets(file: InputFile, names: list[str], unit: str) -> AmbiguousFileError:
    """Return the question of which of `names` has the links. `unit` is "sheets" or "files"."""
    text = f"it holds several {unit} ({format_quoted_list(names)}). Which has the links?"
    readings = [Reading(name, {"sheet": name}) for name in names[:MAX_SHEET_READINGS]]
    return make_question(file, text, readings)


def ask_about_header(table: Table, index: int, alternatives: str) -> AmbiguousFileError:
    """Return the question of whether row `index` is a header. It "could be" `alternatives`."""
    text = f"{format_quoted_list(table.head[index])} could be {alternatives}. Which is it?"
    readings = [Reading("A header", {"header": True}), Reading("A link", {"header": False})]
    return make_question(table.file, text, readings, int(table.line_numbers[index]))


def ask_about_matrix(body: Table, column_count: int, *, is_binary: bool) -> AmbiguousFileError:
    """Return the question about a grid of numbers whose rows are not named like its columns."""
    readings = [Reading("Two kinds of node", {"shape": Shape.TWO_MODE_MATRIX.value})]
    cause = f"an adjacency matrix must be square; this one is {len(body):,} × {column_count:,}."
    if len(body) == column_count:
        cause = "the rows and columns of this matrix have different names."
        readings.append(Reading("The same nodes", {"shape": Shape.MATRIX.value}))
    if not is_binary:
        readings.append(Reading("No, each row is a link", {"shape": Shape.LINKS.value}))
    text = f"{cause} Are its rows and columns two kinds of node, such as people and clubs?"
    return make_question(body.file, text, readings)


def ask_about_nominations(body: Table, *, is_square: bool) -> AmbiguousFileError:
    readings = [
        Reading("A node and those it names", {"shape": Shape.NOMINATIONS.value}),
        Reading("One link", {"shape": Shape.LINKS.value}),
    ]
    if is_square:
        readings.append(Reading("A row of a matrix", {"shape": Shape.MATRIX.value}))
    text = "several columns could name nodes. What does each row hold?"
    return make_question(body.file, text, readings)


def ask_about_lists(body: Table) -> AmbiguousFileError:
    readings = [
        Reading("Several nodes", {"shape": Shape.NOMINATIONS.value}),
        Reading("One name", {"shape": Shape.LINKS.value}),
    ]
    text = "some cells list nodes, with commas or semicolons between them. What is such a cell?"
    return make_question(body.file, text, readings)


def ask_about_endpoints(
    schema: Schema, pairs: list[ColumnPair], *, is_node_table: bool
) -> AmbiguousFileError:
    """Return the question of which of `pairs` holds the endpoints."""
    name_list = format_quoted_list(schema.names)
    if is_node_table:
        cause = f"the columns {name_list} look like a node table, which goes with an edge list."
    elif schema.names:
        cause = f"no columns are named Source and Target: {name_list}."
    else:
        cause = f"columns {pairs[0][0] + 1} and {pairs[0][1] + 1} share nodes."
    # A pair with a blank cell would only lead to an error.
    sample = schema.body[:1000]
    filled_pairs = [
        pair for pair in pairs if all(all(sample.get_column(column).to_pylist()) for column in pair)
    ]
    readings = []
    for pair in (filled_pairs or pairs)[:MAX_COLUMN_READINGS]:
        options = {"columns": tuple(map(schema.get_column_reference, pair))}
        label = " and ".join(map(schema.get_column_name, pair))
        # The check of plausibility would only ask about a node table again.
        readings.append(Reading(label, {**options, "force": True} if is_node_table else options))
    text = f"{cause} Which columns hold the two ends of a link?"
    return make_question(schema.body.file, text, readings)


def ask_about_modes(file: InputFile, endpoint_names: list[str]) -> AmbiguousFileError:
    readings = [
        Reading("Two kinds of node", {"shape": Shape.TWO_MODE_LINKS.value}),
        Reading("The same nodes", {"shape": Shape.LINKS.value}),
    ]
    text = (
        f"the columns {format_quoted_list(endpoint_names)} share ids. "
        "Are they two kinds of node, as in a bipartite network, or the same nodes?"
    )
    return make_question(file, text, readings)


def ask_about_ties(schema: Schema, columns: list[int]) -> AmbiguousFileError:
    """Return the question of whether 0 means no link in one of `columns`."""
    columns = columns[: MAX_COLUMN_READINGS - 1]
    names = [schema.get_column_name(column) for column in columns]
    readings = [
        Reading(f"No link where {name} is 0", {"weight": schema.get_column_reference(column)})
        for column, name in zip(columns, names, strict=True)
    ]
    readings.append(Reading("Every row is a link", {"weight": NO_COLUMN}))
    text = f"some rows have 0 for {format_quoted_list(names)}. Does that mean no link?"
    return make_question(schema.body.file, text, readings)


def ask_about_ids(schema: Schema, columns: list[int]) -> AmbiguousFileError:
    """Return the question of which of `columns` holds a node table's ids."""
    readings = [_make_id_reading(schema, column) for column in columns[:MAX_COLUMN_READINGS]]
    text = "several columns hold the ids of the nodes. Which says whose row it is?"
    return make_question(schema.body.file, text, readings)


def ask_about_row_order(schema: Schema, column: int | None) -> AmbiguousFileError:
    """Return the question of whether a node table has no ids. `column` holds a few, or is None."""
    readings = [Reading("Rows in node order", {"id_column": NO_COLUMN})]
    if column is not None:
        readings.append(_make_id_reading(schema, column))
    text = "no column holds the ids of most nodes. Is there one row for each node, in order?"
    return make_question(schema.body.file, text, readings)


def ask_about_extra_row(file: InputFile) -> AmbiguousFileError:
    text = (
        "it has one row more than the links have nodes. If the first row is the header that pandas "
        "writes, remove it. Or is every row a node?"
    )
    return make_question(file, text, [Reading("Every row is a node", {"id_column": NO_COLUMN})])


def _make_id_reading(schema: Schema, column: int) -> Reading:
    label = f"Ids in {schema.get_column_name(column)}"
    return Reading(label, {"id_column": schema.get_column_reference(column)})
