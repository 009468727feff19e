"""The settings and views of the Whole network page."""
