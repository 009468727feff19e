"""The "Generate" tab: the controls for a network with planted communities."""

import streamlit as st

from .dataset_spec import NODE_COUNTS, PLANTED_CODECS, DatasetSpec
from .loading import request_dataset
from .settings import DataSettings


def _request_planted_network() -> None:
    settings = DataSettings.get_current()
    arguments = tuple(getattr(settings, name) for name in PLANTED_CODECS)
    request_dataset(DatasetSpec(arguments))


def render_generator() -> None:
    st.select_slider(
        "Nodes",
        NODE_COUNTS,
        format_func="{:,}".format,
        help="The size of the network.",
        **DataSettings.get_input_arguments("n_nodes"),
    )
    st.slider(
        "Communities", help="They are equal in size.", **DataSettings.get_input_arguments("classes")
    )
    st.slider(
        "Mean degree",
        help="The links that a typical node has.",
        **DataSettings.get_input_arguments("degree"),
    )
    st.slider(
        "Mixing",
        step=0.05,
        help="The share of links that join two communities.",
        **DataSettings.get_input_arguments("mixing"),
    )
    st.slider(
        "Hubs",
        step=0.1,
        help="At 0 degrees are alike; at 1 a few nodes dominate.",
        **DataSettings.get_input_arguments("skew"),
    )
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.number_input(
            "Seed",
            help="Another seed gives other links.",
            **DataSettings.get_input_arguments("seed"),
        )
        st.button("Generate", type="primary", on_click=_request_planted_network)
