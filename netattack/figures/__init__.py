"""Plotly figures, as plain dicts.

A `plot_*` function returns a whole figure, and a `build_*` function a part of one. Here a "trace"
is one data series of Plotly's, `layout` is Plotly's layout, and `node_layout` holds node positions.
"""
