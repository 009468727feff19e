"""The settings and views of the Data page."""
