"""Lessons, challenges and grading."""
