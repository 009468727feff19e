"""Selecting targets, and measuring the effects of an attack."""
