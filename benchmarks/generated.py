"""Generated networks unlike the built-in ones. Each is a function of a seed, and has a split."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

import netattack as na
from netattack.models.splits import split_nodes

NODE_COUNT = 1500


def draw_features(
    labels: np.ndarray, column_count: int, separation: float, rng: np.random.Generator
) -> np.ndarray:
    """Return Gaussian columns of unit noise whose class means are about `separation` apart."""
    means = rng.normal(size=(labels.max() + 1, column_count))
    means *= separation / np.sqrt(2) / np.linalg.norm(means, axis=1, keepdims=True)
    return means[labels] + rng.normal(size=(len(labels), column_count))


def attach_split(network: na.Network, seed: int) -> na.Network:
    """Return `network` with the split that `seed` draws."""
    return network.with_split(*split_nodes(network, seed))


def build_planted(
    seed: int,
    *,
    node_count: int = NODE_COUNT,
    class_count: int = 4,
    mixing: float = 0.5,
    degree: float = 6,
    column_count: int = 0,
    separation: float = 4,
) -> na.Network:
    """Return planted classes with the fraction `mixing` of links between them."""
    network = na.planted(node_count, classes=class_count, degree=degree, mixing=mixing, seed=seed)
    if column_count:
        rng = np.random.default_rng(seed)
        features = draw_features(network.labels, column_count, separation, rng)
        network = replace(network, features=features)
    return attach_split(network, seed)


def build_disconnected(seed: int, node_count: int = NODE_COUNT) -> na.Network:
    """Return components of at most 10 nodes, most with no training node, and isolated nodes."""
    rng = np.random.default_rng(seed)
    components = np.arange(node_count) // 10
    labels = np.where(
        rng.random(node_count) < 0.8, components % 4, rng.integers(4, size=node_count)
    )
    sources = rng.integers(node_count, size=node_count)
    links = np.column_stack([sources, 10 * components[sources] + rng.integers(10, size=node_count)])
    features = draw_features(labels, 16, 2.5, rng)
    network = na.Network.from_links(
        links, names=range(node_count), labels=labels, features=features
    )
    return attach_split(network, seed)


def build_rare_class(seed: int, node_count: int = NODE_COUNT, fraction: float = 0.07) -> na.Network:
    """Return two classes, of which "fraud" has `fraction` of the nodes."""
    rng = np.random.default_rng(seed)
    rare_count = round(fraction * node_count)
    labels = (np.arange(node_count) < rare_count).astype(int)
    anywhere = rng.integers(node_count, size=(3 * node_count, 2))
    among_rare = rng.integers(rare_count, size=(2 * rare_count, 2))
    network = na.Network.from_links(
        np.vstack([anywhere, among_rare]),
        names=range(node_count),
        labels=labels,
        class_names=["honest", "fraud"],
        features=draw_features(labels, 16, 4, rng),
        title="Accounts",
    )
    return attach_split(network, seed)


def build_principal_components(seed: int, node_count: int = NODE_COUNT) -> na.Network:
    """Return 128 columns of falling variance, of which the first 8 carry the classes."""
    network = build_planted(seed, node_count=node_count, column_count=8, separation=3)
    noise = np.random.default_rng([seed, 1]).normal(size=(node_count, 120))
    features = np.hstack([network.features.toarray(), noise]) / np.sqrt(np.arange(1, 129))
    return replace(network, features=features)


def build_raw_table(seed: int, node_count: int = NODE_COUNT) -> na.Network:
    """Return six columns in units such as years and cents."""
    network = build_planted(seed, node_count=node_count, column_count=6, mixing=0.4)
    means, deviations = [40, 5e4, 2010, 0.5, 170, 3], [12, 2e4, 8, 0.1, 9, 1]
    return replace(network, features=network.features.toarray() * deviations + means)


def build_word_counts(seed: int, node_count: int = NODE_COUNT) -> na.Network:
    """Return counts of 60 words, whose frequencies follow Zipf's law and vary by class."""
    network, rng = build_planted(seed, node_count=node_count), np.random.default_rng(seed)
    rates = rng.lognormal(0, 0.8, (4, 60)) * 2 / np.arange(1, 61)
    return replace(network, features=rng.poisson(rates[network.labels]))


NETWORKS: dict[str, Callable[..., na.Network]] = {
    "Heterophilous": partial(build_planted, class_count=5, mixing=0.95, column_count=32),
    "Heterophilous, no features": partial(build_planted, class_count=2, mixing=0.9),
    "Disconnected": build_disconnected,
    "50 classes": partial(
        build_planted, node_count=3000, class_count=50, mixing=0.3, column_count=64, separation=5
    ),
    "50 classes, no features": partial(build_planted, node_count=3000, class_count=50, mixing=0.1),
    "A 7% class": build_rare_class,
    **{
        f"{count} dense columns": partial(build_planted, column_count=count)
        for count in (8, 32, 99, 100, 256, 768)
    },
    "Principal components": build_principal_components,
    "Raw ages and amounts": build_raw_table,
    "60 word counts": build_word_counts,
}
