"""The exported figures of an attack: a before-and-after figure, and an offline slideshow."""

from __future__ import annotations

import textwrap
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from html import escape
from typing import TYPE_CHECKING

from ..core.errors import MAX_LINKS, check_integer, check_type
from ..core.formatting import pluralize
from ..runtime.file_names import build_file_name
from ..runtime.threads import CORE_COUNT
from ..scenes import messages
from ..scenes.scene import Scene
from ..scenes.step import Frame
from ..traces.difference import DIFF_METHOD, FLIP_ORDER_NOTE
from .nodes import Plot
from .panels import build_panel_layout, get_panel_axes
from .style import CHART_CONFIG, escape_plotly_text
from .views import plot_network_view, plot_projection_view

if TYPE_CHECKING:
    import plotly.graph_objects as go

FOOTNOTE_WIDTH = 100
MAX_DIFF_STEPS = 20  # each step trains the victim again, and a diff may have thousands


def _plot_step_views(scene: Scene, frames: Sequence[Frame | None]) -> list[Plot]:
    """Return the network view and the projection view, at the step of the last of `frames`."""
    step = len(frames) - 1
    dropped_links = scene.get_step(step).compute_output().dropped_links
    return [
        plot_network_view(scene, scene.compute_layout(), step, dropped_links),
        plot_projection_view(scene, frames),
    ]


def _format_footnote(scene: Scene) -> str:
    footnote = messages.describe_clean_accuracies(scene, scene.accuracy())
    if scene.attacked_model.is_fallback:
        footnote += f" {messages.FALLBACK_MODEL_NOTICE}"
    return footnote


def _combine_views(views: Sequence[Plot], titles: Sequence[str]) -> Plot:
    """Return one figure with two of `views` in each row, and only the first row's legend."""
    layout = build_panel_layout(titles, 2, {}, {}, hovermode="closest")
    layout["grid"] |= {"xgap": 0.12, "ygap": 0.2}
    layout["legend"] |= {"itemsizing": "constant"}
    data = []
    for panel, view in enumerate(views):
        for axis_key, axis_id in get_panel_axes(panel).items():
            layout[axis_key + axis_id[1:]] = view["layout"][axis_key]
        legend_override = {"showlegend": False} if panel >= 2 else {}
        data += [trace | get_panel_axes(panel) | legend_override for trace in view["data"]]
    return {"data": data, "layout": layout}


def plot_before_and_after(scene: Scene, step: int) -> Plot:
    """Plot the clean and the attacked network, each beside its projection.

    This follows Figs. 7 and 8 of the FGA paper.
    """
    title = messages.format_projection_title(scene)
    after = f"after {pluralize(step, 'flip')}"
    frames = [
        scene.compute_frame(index) if index in (0, step) else None for index in range(step + 1)
    ]
    plot = _combine_views(
        _plot_step_views(scene, frames[:1]) + _plot_step_views(scene, frames),
        ["(a) The network", f"(b) {title}", f"(c) The network {after}", f"(d) {title}, {after}"],
    )
    footnote = "<br>".join(
        map(escape_plotly_text, textwrap.wrap(_format_footnote(scene), FOOTNOTE_WIDTH))
    )
    plot["layout"]["title"] = {"text": footnote, "font": {"size": 13}, "y": 0.98, "yanchor": "top"}
    plot["layout"]["margin"]["t"] = 70
    return plot


def figure(scene: Scene, step: int | None = None) -> go.Figure:
    """Plot an attack before and after its flips.

    The four panels are the clean network, the attacked network, and the projection of each. The
    title states the victim's setting and clean accuracy.

    Parameters
    ----------
    scene
        The `Scene` to plot.
    step
        The number of flips in the attacked network, from 0 to `scene.last_step`. The default is
        all of them.

    Returns
    -------
    plotly.graph_objects.Figure
        Its `show()` opens it, and its `write_html(path)` saves it.

    Raises
    ------
    InputError
        If `scene` is not a `Scene`, or `step` is not an integer in that range.

    Examples
    --------
    >>> import netattack as na
    >>> scene = na.Scene(na.attack(na.load("karate"), "5", budget=2), "gcn", "decision")
    >>> na.figure(scene, 1).layout.annotations[2].text
    '<b>(c) The network after 1 flip</b>'
    """
    import plotly.graph_objects as go

    check_type("scene", scene, Scene, "a Scene")
    step = scene.last_step if step is None else step
    check_integer("step", step, 0, scene.last_step)
    plot = plot_before_and_after(scene, step)
    return go.Figure(plot).update_layout(template="plotly_white", height=800)


def _truncate_scene(scene: Scene, steps: int | None) -> tuple[Scene, str]:
    """Return `scene` with only its first `steps` flips, and a remark to append to the footnote."""
    trace = scene.trace
    is_diff = trace.method == DIFF_METHOD
    if steps is None:
        steps = scene.last_step
        if is_diff and steps > MAX_DIFF_STEPS:
            # A diff lists the target's own flips first.
            direct_count = sum(scene.target in perturbation.nodes for perturbation in trace.flips)
            steps = direct_count or MAX_DIFF_STEPS
    check_integer("steps", steps, 0, MAX_LINKS)
    remark = f" {FLIP_ORDER_NOTE}" if is_diff else ""
    if steps >= scene.last_step:
        return scene, remark
    truncated = replace(trace, flips=trace.flips[:steps], given=min(trace.given, steps))
    remark = f" Shown: the first {steps:,} of {scene.last_step:,} flips.{remark}"
    return replace(scene, trace=truncated), remark


def slideshow(scene: Scene, steps: int | None = None) -> str:
    """Return an HTML page that plays an attack step by step.

    Each slide has the network, the projection and a sentence on the flip. A slider, a play button
    and the arrow keys change the slide. The page contains Plotly, so it works offline.

    Parameters
    ----------
    scene
        The `Scene` to show.
    steps
        The maximum number of flips to show. The default is all of them. For a `diff` with more
        than 20 flips, it is the target's own flips, or the first 20 if it has none.

    Returns
    -------
    str
        The whole page, to be saved as UTF-8.

    Raises
    ------
    InputError
        If `scene` is not a `Scene`, or `steps` is negative or not an integer.

    Examples
    --------
    >>> import netattack as na
    >>> scene = na.Scene(na.attack(na.load("karate"), "5", budget=2), "gcn", "decision")
    >>> html = na.slideshow(scene, steps=1)
    >>> "Shown: the first 1 of 2 flips." in html
    True
    """
    import plotly.io

    check_type("scene", scene, Scene, "a Scene")
    scene, remark = _truncate_scene(scene, steps)
    step_range = range(scene.last_step + 1)
    # The trainings are independent, unlike the projections, so they run first and in parallel.
    with ThreadPoolExecutor(CORE_COUNT) as pool:
        outputs = list(pool.map(lambda step: scene.get_step(step).compute_output(), step_range))
    image_name = build_file_name("", scene.network.title, scene.trace.method, "slide")
    chart = plotly.io.to_html(
        _plot_animation(scene),
        config=CHART_CONFIG | {"toImageButtonOptions": {"filename": image_name}},
        validate=False,
        auto_play=False,
        full_html=False,
        default_height="76vh",
        post_script=SLIDESHOW_SCRIPT,
    )
    title = escape(f"An attack on {scene.network.names[scene.target]} in {scene.network.title}")
    paragraphs = ""
    for step, output in enumerate(outputs):
        caption = messages.describe_step(scene, scene.compute_effects(), step)
        caption += f" {messages.describe_dropped_links(scene, step, output)}"
        paragraphs += f'<p class="story" {"hidden" if step else ""}>{escape(caption)}</p>'
    footnote = escape(_format_footnote(scene) + remark)
    return (
        f'<!doctype html><html lang="en"><meta charset="utf-8"><title>{title}</title>'
        f"{SLIDESHOW_STYLE}{paragraphs}{chart}<p>{footnote}</p></html>"
    )


def _plot_animation(scene: Scene) -> Plot:
    """Return a figure with an animation frame for each step, holding only the traces that vary."""
    step_range = range(scene.last_step + 1)
    titles = ["The network", messages.format_projection_title(scene)]
    frames = [scene.compute_frame(step) for step in step_range]
    slides = [
        _combine_views(_plot_step_views(scene, frames[: step + 1]), titles) for step in step_range
    ]
    initial_traces = slides[0]["data"]
    varying_indices = [
        index
        for index, trace in enumerate(initial_traces)
        if any(slide["data"][index] != trace for slide in slides)
    ]
    animation_frames = [
        {
            "name": str(step),
            "data": [slide["data"][index] for index in varying_indices],
            "traces": varying_indices,
        }
        for step, slide in enumerate(slides)
    ]
    layout = slides[-1]["layout"] | _build_playback_controls(scene.last_step)
    return {"data": initial_traces, "layout": layout, "frames": animation_frames}


SLIDESHOW_STYLE = """<style>
body { font-family: sans-serif; margin: 1em 1.5em; }
.story { font-size: 1.25em; line-height: 1.35; min-height: 2.7em; margin: 0; }
</style>"""
SLIDESHOW_SCRIPT = """
const chart = document.getElementById("{plot_id}");
chart.on("plotly_animatingframe", ({ name }) =>
  document.querySelectorAll(".story").forEach((story, step) => (story.hidden = step != name)));
addEventListener("keydown", ({ key }) => {
  const { active, steps } = chart.layout.sliders[0];
  const next = steps[active + { ArrowLeft: -1, ArrowRight: 1 }[key]];
  if (next) Plotly.animate(chart, ...next.args);
});
"""


def _build_playback_controls(last_step: int) -> Plot:
    """Return the layout entries for the play and pause buttons and the step slider."""

    def build_animate_action(frame_names: list[str | None] | None, duration_ms: int) -> Plot:
        """Plotly reads None for `frame_names` as "play all", and [None] as "pause"."""
        timing = {
            "frame": {"duration": duration_ms, "redraw": True},
            "transition": {"duration": 500},
        }
        return {
            "method": "animate",
            "args": [frame_names, timing | {"mode": "immediate", "fromcurrent": True}],
        }

    buttons = [
        {"label": "Play"} | build_animate_action(None, 1600),
        {"label": "Pause"} | build_animate_action([None], 0),
    ]
    menu = {"type": "buttons", "buttons": buttons, "direction": "left"}
    slider = {
        "active": 0,
        "steps": [
            {"label": str(step)} | build_animate_action([str(step)], 0)
            for step in range(last_step + 1)
        ],
        "currentvalue": {"prefix": "Step ", "suffix": f" of {last_step}", "xanchor": "right"},
    }
    return {
        "font": {"size": 15},
        "margin": {"l": 20, "r": 20, "t": 40, "b": 170},
        "sliders": [slider | {"x": 0.24, "len": 0.75, "y": 0}],
        "updatemenus": [menu | {"x": 0, "xanchor": "left", "y": -0.08}],
    }
