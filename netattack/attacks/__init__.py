"""Attacks: on one target in `targeted`, and on all nodes in `untargeted`."""
