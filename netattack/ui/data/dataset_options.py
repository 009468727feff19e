"""The controls for the current network's classes, names, features, split and component."""

from dataclasses import replace

import streamlit as st

from ...core.network import Network
from ...datasets.catalogue import CATALOGUE
from ...io.build import NAMES_FROM_IDS, find_default_label_attribute, find_default_name_attribute
from ...io.options import ALL_FEATURES
from ...io.parsed_graph import NO_SPLIT, ParsedGraph, format_quoted_list
from ..controlled_widgets import control_widget, render_controlled_selectbox
from ..text import create_slot, escape_markdown
from .dataset_spec import DatasetSpec
from .loading import request_dataset

DETECTED_COMMUNITIES_TITLE = "Detected communities"


def render_dataset_options(spec: DatasetSpec, network: Network, is_connected: bool) -> None:
    """Render the options that apply to `spec`, from which `network` was loaded.

    Changing one requests a copy of `spec` with that field replaced.
    """
    graph = spec.upload.parsed_graph if spec.upload else None
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        _render_class_selectbox(spec, graph)
        if graph:
            _render_name_selectbox(spec, graph)
        has_feature_matrix = graph is not None and (
            graph.features is not None or bool(spec.default_feature_columns.used)
        )
        if has_feature_matrix:
            _render_feature_toggles(spec)
        uses_split = spec.split is None
        if spec.split == NO_SPLIT or (graph and uses_split and network.split):
            _render_toggle(
                "Use its split",
                uses_split,
                replace(spec, split=NO_SPLIT if uses_split else None),
                "Train on the nodes that the file marks, not on nodes drawn at random.",
            )
        _render_toggle(
            "Largest component only",
            spec.largest_component,
            replace(spec, largest_component=not spec.largest_component),
            "Leave out the nodes that no path joins to the main part of the network.",
            is_disabled=is_connected and not spec.largest_component,
        )
    with create_slot("features"):
        if not has_feature_matrix:
            _render_feature_pills(spec)


def _render_feature_toggles(spec: DatasetSpec) -> None:
    """Render the toggles for a file's feature matrix, and for the numeric columns beside it."""
    uses_features = spec.features != ()
    _render_toggle(
        "Use features",
        uses_features,
        replace(spec, features=() if uses_features else None),
        "Let the GCN see the numbers that describe each node as well as the links.",
    )
    if left_out_columns := spec.default_feature_columns.left_out:
        uses_columns = spec.features == ALL_FEATURES
        _render_toggle(
            "Add other columns",
            uses_columns,
            replace(spec, features=None if uses_columns else ALL_FEATURES),
            escape_markdown(f"Use {format_quoted_list(left_out_columns)} as features too."),
        )


def _render_feature_pills(spec: DatasetSpec) -> None:
    """Render each numeric column as a pill that makes it a feature."""
    selected_columns = list(spec.features) if isinstance(spec.features, tuple) else []
    columns = list(dict.fromkeys([*spec.default_feature_columns.left_out, *selected_columns]))
    if not columns:
        return
    st.pills(
        "Columns of numbers: choose any to use as features",
        columns,
        selection_mode="multi",
        default=selected_columns,
        format_func=escape_markdown,
        help="The GCN sees the features as well as the links. The other columns are left out.",
        **control_widget(
            "|".join(["features", *columns]),
            selected_columns,
            lambda selection: request_dataset(replace(spec, features=tuple(selection) or None)),
        ),
    )


def _render_toggle(
    label: str, is_on: bool, toggled_spec: DatasetSpec, help_text: str, is_disabled: bool = False
) -> None:
    """Render a toggle that requests `toggled_spec` when it is clicked."""
    st.toggle(
        label,
        is_on,
        help=help_text,
        disabled=is_disabled,
        **control_widget(label, is_on, lambda _: request_dataset(toggled_spec)),
    )


def _render_class_selectbox(spec: DatasetSpec, graph: ParsedGraph | None) -> None:
    """Render the choice of where the classes come from. `graph` is None except for an upload."""
    default_spec = replace(spec, label=None, communities=False)
    if graph:
        default_attribute = find_default_label_attribute(graph)
        titles = {default_spec: f"Attribute: {default_attribute}" if default_attribute else "None"}
        for attribute in graph.attributes:
            if attribute != default_attribute:
                titles[replace(default_spec, label=attribute)] = f"Attribute: {attribute}"
    else:
        has_labels = not isinstance(spec.base, str) or CATALOGUE[spec.base].has_labels
        titles = {default_spec: "The known groups" if has_labels else "None"}
    titles[replace(default_spec, communities=True)] = DETECTED_COMMUNITIES_TITLE
    help_text = "The groups that an attack tries to hide a node from."
    render_controlled_selectbox("Classes from", titles, spec, _request_classes, help=help_text)


def _request_classes(spec: DatasetSpec) -> None:
    """Request `spec`, without its `label` among the selected features."""
    if isinstance(spec.features, tuple) and spec.label in spec.features:
        other_columns = tuple(column for column in spec.features if column != spec.label)
        spec = replace(spec, features=other_columns or None)
    request_dataset(spec)


def _render_name_selectbox(spec: DatasetSpec, graph: ParsedGraph) -> None:
    """Render the choice of where the node names come from, if `graph` has any attributes."""
    if not graph.attributes:
        return
    default_source = find_default_name_attribute(graph, spec.label) or NAMES_FROM_IDS
    source_titles = {NAMES_FROM_IDS: "The ids"}
    source_titles |= {attribute: f"Attribute: {attribute}" for attribute in graph.attributes}
    default_spec = replace(spec, names=None)
    titles = {default_spec: source_titles[default_source]}
    for source, title in source_titles.items():
        if source != default_source:
            titles[replace(spec, names=source)] = title
    selected_spec = default_spec if spec.names == default_source else spec
    render_controlled_selectbox(
        "Names from", titles, selected_spec, request_dataset, help="What each node is called."
    )
