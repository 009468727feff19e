"""Networks that nothing was tuned on: fresh planted ones, and the files on the command line."""

import sys
from pathlib import Path

import netattack as na

SIZES = "2,000", "20,000", "200,000"
SOURCES = {size: size for size in SIZES} | {Path(file).stem: file for file in sys.argv[1:]}


def generate_network(n_nodes: int) -> na.Network:
    return na.planted(n_nodes, classes=6, skew=0.5, seed=n_nodes + 1)


def load_source(source: str) -> na.Network:
    """Generate or read `source`. If it has no classes, they are its detected communities."""
    if source in SIZES:
        return generate_network(int(source.replace(",", "")))
    network = na.load(source)
    return network if network.class_names else na.load(source, communities=True)


def find_hub(network: na.Network) -> int:
    return int(network.degrees.argmax())


def find_median_degree_node(network: na.Network) -> int:
    """Return an ordinary target: a node with the median number of links."""
    return int(network.degrees.argsort(kind="stable")[network.n_nodes // 2])
