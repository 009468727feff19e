"""The result of an attack, a log of flips, and its serialization to files and URLs."""
