"""The figure of the target's class probabilities, step by step."""

from collections.abc import Mapping, Sequence

import numpy as np

from .nodes import Plot, round_coordinates
from .panels import build_axis, build_panel_layout, get_panel_axes
from .style import PURPLE, escape_plotly_text, get_class_marker

MAX_CLASSES = 4
MIN_PEAK_PROBABILITY = 0.15  # a class that never reaches this is left out


def plot_class_probabilities(
    probabilities_by_model: Mapping[str, np.ndarray],
    class_names: Sequence[str],
    label: int,
    step: int,
) -> Plot:
    """Plot a panel for each model, with the class `label` in bold and a vertical line at `step`.

    Each array is indexed by [step, class], with NaN at the steps that are not yet computed.
    """
    peaks = np.nan_to_num(np.vstack(list(probabilities_by_model.values()))).max(axis=0)
    peaks[label] = 2  # above any probability, so that the target's class comes first
    top_classes = np.argsort(-peaks)[:MAX_CLASSES]
    plotted_classes = np.sort(
        top_classes[peaks[top_classes] >= min(MIN_PEAK_PROBABILITY, peaks[top_classes[1]])]
    )
    last_step = max(map(len, probabilities_by_model.values())) - 1
    has_many_steps = last_step > 40
    data = []
    for panel, probabilities in enumerate(probabilities_by_model.values()):
        step_line = {"x": [step, step], "y": [-1, 2], "line": {"color": PURPLE, "width": 2}}
        data.append(
            step_line
            | get_panel_axes(panel)
            | {"mode": "lines", "showlegend": False, "hoverinfo": "skip"}
        )
        for class_index in plotted_classes.tolist():
            data.append(
                get_panel_axes(panel)
                | {
                    "x": list(range(len(probabilities))),
                    "y": [
                        None if np.isnan(value) else value
                        for value in round_coordinates(probabilities[:, class_index])
                    ],
                    "mode": "lines"
                    if has_many_steps and not np.isnan(probabilities).any()
                    else "lines+markers",
                    "name": escape_plotly_text(class_names[class_index]),
                    "legendgroup": str(class_index),
                    "showlegend": panel == 0,
                    "marker": get_class_marker(class_index)
                    | {"size": 7 if class_index == label else 5},
                    "line": {"width": 3 if class_index == label else 1.3},
                    "hovertemplate": "Step %{x}: %{y:.0%}",
                }
            )
    xaxis = build_axis("Step", range=[-0.4, last_step + 0.4], dtick=max(1, last_step // 5))
    yaxis = {"range": [-0.05, 1.05], "tickformat": ".0%"}
    return {
        "data": data,
        "layout": build_panel_layout(
            list(map(escape_plotly_text, probabilities_by_model)),
            len(probabilities_by_model),
            xaxis,
            yaxis,
        ),
    }
