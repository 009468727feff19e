"""The controls for the `ReadOptions` of an upload."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import streamlit as st

from ...io.options import NO_COLUMN, ReadOptions, Shape
from ...io.reader import Preview
from ...io.schema import Role
from ..controlled_widgets import render_controlled_selectbox
from .dataset_spec import DatasetSpec, UploadedFiles
from .first_rows import truncate_cell
from .loading import NetworkField, request_dataset

INFERRED_TITLE = "Work it out"
HEADER_TITLES = {True: "Column names", False: "Data"}
SHAPE_TITLES = {
    Shape.LINKS: "A row for each link",
    Shape.TWO_MODE_LINKS: "Links between two kinds of node",
    Shape.TRANSPOSED: "A column for each link",
    Shape.NOMINATIONS: "A row for each node, with those it names",
    Shape.MATRIX: "A square matrix",
    Shape.TWO_MODE_MATRIX: "A matrix of two kinds of node",
}
NEGATIVE_TITLES = {"drop": "No link", "keep": "A link"}
ENCODING_TITLES = {
    None: "UTF-8",
    "utf-16": "UTF-16 (Excel's Unicode Text)",
    "cp1252": "Western European (Windows)",
    "mac_roman": "Western European (Mac)",
    "cp1250": "Central European (Windows)",
    "cp1251": "Cyrillic (Windows)",
    "gb18030": "Chinese, simplified",
    "cp950": "Chinese, traditional",
    "cp932": "Japanese",
    "cp949": "Korean",
}
ENDPOINT_ROLES = (Role.SOURCE, Role.TARGET)
MAX_COLUMN_OPTIONS = 200
CONTROL_WIDTH = 205

type OptionSetter = Callable[..., None]  # takes fields of `ReadOptions` as keyword arguments


def render_reading_options(spec: DatasetSpec, upload: UploadedFiles, field: NetworkField) -> None:
    """Render a control for each option that applies to `upload`. A change requests `spec` again."""
    options, preview = upload.options, upload.preview

    def request_options(new_options: ReadOptions) -> None:
        request_dataset(spec.with_upload(replace(upload, options=new_options)), field)

    def set_options(**changes: Any) -> None:
        request_options(replace(options, force=False, **changes))  # a new reading is checked again

    with st.container(horizontal=True, vertical_alignment="bottom"):
        if preview and len(preview.sheets) > 1:
            render_controlled_selectbox(
                "The links are in",
                {sheet: sheet for sheet in preview.sheets},
                preview.sheet,
                lambda sheet: request_options(ReadOptions(sheet=sheet, encoding=options.encoding)),
                width=CONTROL_WIDTH,
            )
        if preview:
            _render_table_options(preview, options, set_options)
        if options.negative:
            label = "A negative weight is"
            _render_option(label, NEGATIVE_TITLES, "negative", options, set_options)
        if upload.table_preview:
            titles = {NO_COLUMN: "None: rows are in order"}
            label = "Node table's column of ids"
            _render_column_option(
                label, titles, "id_column", upload.table_preview, options, set_options
            )
        _render_option("Text encoding", ENCODING_TITLES, "encoding", options, set_options)
        if options != ReadOptions():
            st.button(
                "Forget my choices",
                on_click=request_options,
                args=(ReadOptions(),),
                help="Read the file as when it was uploaded.",
            )


def _render_table_options(
    preview: Preview, options: ReadOptions, set_options: OptionSetter
) -> None:
    """Render the controls for the shape, the header and the columns of a table."""

    def set_shape(shape: str | None) -> None:
        set_options(shape=shape, columns=None, weight=None)

    has_columns = preview.shape in (Shape.LINKS, Shape.TWO_MODE_LINKS)
    if has_columns:
        _render_endpoint_options(preview, set_options)
    header_titles = {None: INFERRED_TITLE} | HEADER_TITLES
    _render_option("The first row is", header_titles, "header", options, set_options)
    shape_titles = {None: INFERRED_TITLE} | SHAPE_TITLES
    _render_option("The table has", shape_titles, "shape", options, set_shape)
    if has_columns:
        titles = {NO_COLUMN: "None: every row is a link"}
        _render_column_option(
            "Weight (0 is no link)", titles, "weight", preview, options, set_options
        )


def _render_column_option(
    label: str,
    extra_titles: dict[str, str],
    name: str,
    preview: Preview,
    options: ReadOptions,
    set_options: OptionSetter,
) -> None:
    """Render a selectbox of columns and `extra_titles` for the field `name` of `options`."""
    value = getattr(options, name)
    if value in preview.names and value not in extra_titles:  # a reading names its column
        changes: dict[str, Any] = {name: preview.names.index(value) + 1}
        options = replace(options, **changes)
    titles: dict[Any, str] = {None: INFERRED_TITLE, **extra_titles, **_build_column_titles(preview)}
    _render_option(label, titles, name, options, set_options)


def _render_endpoint_options(preview: Preview, set_options: OptionSetter) -> None:
    """Render the choice of the two endpoint columns. Choosing one for both swaps them."""
    column_titles = _build_column_titles(preview)
    if len(column_titles) < 2:
        return
    source, target = (
        preview.roles.index(role) + 1 if role in preview.roles else default_number
        for default_number, role in enumerate(ENDPOINT_ROLES, start=1)
    )

    def set_source(number: int) -> None:
        set_options(columns=(number, source if number == target else target))

    def set_target(number: int) -> None:
        set_options(columns=(target if number == source else source, number))

    for label, number, set_number in ("From", source, set_source), ("To", target, set_target):
        titles = column_titles | {number: column_titles.get(number, str(number))}
        render_controlled_selectbox(label, titles, number, set_number, width=CONTROL_WIDTH)


def _build_column_titles(preview: Preview) -> dict[int, str]:
    """Return a title for each column by its number from 1, with its name or else its first cell."""
    cells = preview.names or next(iter(preview.rows), [])
    numbered_cells = enumerate(cells[:MAX_COLUMN_OPTIONS], start=1)
    return {number: f"Column {number}: {truncate_cell(cell)}" for number, cell in numbered_cells}


def _render_option(
    label: str, titles: dict[Any, str], name: str, options: ReadOptions, set_options: OptionSetter
) -> None:
    """Render a selectbox for the field `name` of `options`. `titles` maps values to their text."""
    value = getattr(options, name)
    render_controlled_selectbox(
        label,
        titles | {value: titles.get(value, str(value))},
        value,
        lambda new_value: set_options(**{name: new_value}),
        width=CONTROL_WIDTH,
    )
