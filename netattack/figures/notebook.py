"""The slideshow of an attack, embedded in a notebook cell."""

from dataclasses import dataclass
from html import escape

from ..core.errors import InputError, check_type
from ..scenes.scene import Scene
from ..traces.trace import Trace
from .slides import slideshow

IFRAME_HEIGHT_PIXELS = 680


@dataclass(frozen=True, repr=False)
class View:
    """An HTML page that a notebook displays in an iframe."""

    title: str
    html: str  # the slideshow

    def __repr__(self) -> str:
        return f"<View of {self.title}; a notebook shows it, and .html is the page>"

    def _repr_html_(self) -> str:
        # An iframe needs no notebook extension, and shares no CSS or key events with other cells.
        return (
            f'<iframe title="{escape(self.title)}" sandbox="allow-scripts allow-downloads" '
            f'style="width: 100%; height: {IFRAME_HEIGHT_PIXELS}px; border: 0; background: white" '
            f'srcdoc="{escape(self.html)}"></iframe>'
        )


def view(trace: Trace | Scene, steps: int | None = None) -> View:
    """Show an attack step by step, as the last expression of a notebook cell.

    The output needs no internet connection, and no running kernel once it is displayed.

    Parameters
    ----------
    trace
        A `Trace` that has a target, or a `Scene`, which also selects the victim, the projection
        and the defence. A trace is shown with the defaults of `Scene`.
    steps
        The maximum number of flips to show. The default is that of `slideshow`: all of them,
        except for a `diff` with more than 20.

    Returns
    -------
    View
        An object that a notebook displays. Its `html` is the page that `slideshow` returns.

    Raises
    ------
    InputError
        If `trace` is neither a `Trace` nor a `Scene`, has no target or has a network without
        classes, or if `steps` is negative or not an integer.

    Examples
    --------
    >>> import netattack as na
    >>> scene = na.Scene(na.attack(na.load("karate"), "5", budget=1), "gcn", "decision")
    >>> na.view(scene).html[:15]
    '<!doctype html>'
    """
    check_type("trace", trace, Trace | Scene, "a Trace or a Scene")
    if isinstance(trace, Trace) and trace.target is None:
        raise InputError(
            "This trace has no target, and view follows one node. "
            "Choose one: na.view(na.diff(trace.network, trace.network_at(len(trace.flips)), node))."
        )
    scene = trace if isinstance(trace, Scene) else Scene(trace)
    return View(scene.trace.headline, slideshow(scene, steps))
