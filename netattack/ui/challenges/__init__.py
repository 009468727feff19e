"""The parts of the Challenges page."""
