"""The FGA paper's equations 5 to 8, evaluated for one flip."""

import streamlit as st

from ...core.formatting import format_percent
from ...scenes.messages import format_link_name
from ...teaching.lessons import GradientStep
from ..text import escape_markdown, render_heading


def render_equations(step: GradientStep) -> None:
    """Render each equation with the values for the first of `step.top_flips`."""
    flip = step.top_flips[0]
    gradient_uv, gradient_vu = step.directed_gradients
    sign = "+" if flip.added else "-"
    confidence = escape_markdown(format_percent(step.confidence))
    equations = {
        f"**Eq. 5.** The error, as the GCN is {confidence} sure": (
            r"L_t = -\sum_k Y_{tk} \ln Y'_{tk}",
            rf"-\ln {step.confidence:.3f} = {step.loss:.3f}",
        ),
        f"**Eq. 6.** Its slope for the best pair, {format_link_name(step.network, flip)}": (
            r"g_{ij} = \partial L_t / \partial A_{ij}",
            f"{gradient_uv:.3f}",
        ),
        "**Eq. 7.** A link runs both ways, so average": (
            r"\hat g_{ij} = (g_{ij} + g_{ji}) / 2",
            f"({gradient_uv:.3f} {gradient_vu:+.3f}) / 2 = {flip.score:.3f}",
        ),
        f"**Eq. 8.** Follow the sign: {'add' if flip.added else 'remove'} the link": (
            r"\hat A_{ij} = A_{ij} + \operatorname{sign} \hat g_{ij}",
            f"{int(not flip.added)} {sign} 1 = {int(flip.added)}",
        ),
    }
    render_heading("The arithmetic", "equations of Chen et al. 2018")
    st.markdown(
        "\n\n".join(
            f"{description}:  \n${formula} = {values}$"
            for description, (formula, values) in equations.items()
        )
    )
    st.caption(
        "$A$ is 1 for a link, $Y$ the true side and $Y'$ the guess. It is illegal to add a link "
        "that exists, remove one that does not, or flip twice."
    )
