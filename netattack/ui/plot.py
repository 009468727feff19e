"""The Plotly component.

`st.plotly_chart` remounts on every change, so it can neither animate points nor keep the zoom.
"""

import json
from collections.abc import Callable
from importlib.resources import files
from typing import Any, Literal

import streamlit as st
from streamlit.components import v1, v2

from ..figures.nodes import Plot
from ..figures.style import CHART_CONFIG
from ..runtime.paths import ASSETS_DIRECTORY
from .download import get_file_name

LOADER_SCRIPT = (ASSETS_DIRECTORY / "load-plotly.js").read_text(encoding="utf-8")
PLOT_SCRIPT = (ASSETS_DIRECTORY / "plot.js").read_text(encoding="utf-8")
VIEW_HEIGHT = "clamp(300px, 100vh - 21rem, 45vw)"


def _get_plotly_url() -> str:
    # Declaring a component is the public way to serve a directory, here the one with plotly.js.
    component = v1.declare_component("plotly", path=str(files("plotly") / "package_data"))
    return f"component/{component.name}/plotly.min.js"


def preload_plotly() -> None:
    """Make the browser load Plotly, which takes a second, while the server computes."""
    entry_point = "export default ({ data }) => void loadPlotly(data.url);"
    with st.container(key="unseen_plotly"):
        v2.component("netattack_preload", js=LOADER_SCRIPT + entry_point)(
            data={"url": _get_plotly_url()}
        )


def render_plot(
    figure: Plot,
    key: str,
    label: str,
    *,
    height: str = "20rem",
    motion: Literal["glide", "jump"] | None = None,
    zoom_key: object = None,
    on_click: Callable[[Any], None] | None = None,
) -> None:
    """Draw `figure`; `label` describes it to a screen reader.

    With a `motion`, only the traces that changed are redrawn, which needs fixed axes: "glide"
    animates them and "jump" does not. `height` is a CSS length.
    Zoom is kept until `zoom_key` changes. `on_click` gets the clicked point's `customdata`.
    """

    def handle_click() -> None:
        if on_click is None:
            return
        custom_data = st.session_state.get(key, {}).get("clicked")
        if custom_data is not None:
            on_click(custom_data)

    chart = v2.component(
        "netattack_plot",
        html='<div class="netattack-plot" role="img"></div>',
        js=LOADER_SCRIPT + PLOT_SCRIPT,
        isolate_styles=False,
    )
    figure = figure | {"layout": figure["layout"] | {"uirevision": repr(zoom_key)}}
    config = CHART_CONFIG | {"motion": motion, "fileName": get_file_name("", key)}
    data = {
        "json": json.dumps({"figure": figure, "config": config}, allow_nan=False),
        "plotly": _get_plotly_url(),
        "height": height,
        "label": label,
        "clickable": on_click is not None,
    }
    chart(key=key, data=data, on_clicked_change=handle_click)
