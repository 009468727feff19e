"""The parts of the Attack page."""
