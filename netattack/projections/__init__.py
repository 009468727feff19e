"""2D coordinates for nodes: layouts of a network, and projections of its embeddings."""
