"""The settings and views of the Learn page."""
