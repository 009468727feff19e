"""The settings and views of the Compare page."""
