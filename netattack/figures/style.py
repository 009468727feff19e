"""The colors and markers that all pages share, in both themes, and the escaping of users' text."""

import html
import textwrap

PURPLE = "#9B4DE0"  # the target and its flips, and nothing else
GREY = "#8A93A3"
GRID_COLOR = "rgba(138, 147, 163, 0.2)"
LINK_COLOR = "rgba(138, 147, 163, 0.5)"

# Okabe and Ito's color-blind-safe palette, then Paul Tol's. The symbols have another cycle length.
CLASS_COLORS = (
    "#2B83C6", "#E69F00", "#009E73", "#D55E00", "#7CC7F0", "#E28FB8",
    "#C9BC2E", "#8C613C", "#44AA99", "#CC3355", "#77852B", "#5B6B8C",
)  # fmt: skip
CLASS_SYMBOLS = ("circle", "square", "diamond", "triangle-up", "triangle-down", "cross", "x")

CHART_CONFIG = {"displaylogo": False, "showSendToCloud": False}  # nothing leaves this machine


def get_class_marker(label: int) -> dict[str, str]:
    """Return the color and symbol of the class `label`, which is -1 for a node with no class."""
    if label < 0:
        return {"color": GREY, "symbol": "circle-open"}
    return {
        "color": CLASS_COLORS[label % len(CLASS_COLORS)],
        "symbol": CLASS_SYMBOLS[label % len(CLASS_SYMBOLS)],
    }


def escape_plotly_text(text: str) -> str:
    """Return `text` escaped so that Plotly reads no tag or hover template in it."""
    return html.escape(text, quote=False).replace("%{", "%&#123;")


def wrap_plotly_text(text: str, width: int) -> str:
    """Return `text` escaped, and wrapped to at most four lines of `width` characters.

    >>> wrap_plotly_text("Ann <b> and Bob", 8)
    'Ann &lt;b&gt;<br>and Bob'
    """
    return "<br>".join(
        map(escape_plotly_text, textwrap.wrap(text, width, max_lines=4, placeholder="…"))
    )
