"""The settings and views of the Link privacy page."""
