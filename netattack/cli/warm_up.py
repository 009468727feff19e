"""`netattack warm-up`: compile the kernels ahead of their first use.

For a new kernel, add a call that reaches it on a tiny network to `warm_up_other_kernels`.
"""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from contextlib import suppress
from functools import partial

import netattack as na

from ..attack_specs.targeted import TARGETED_ATTACKS
from ..core.network import Flip
from ..evaluation.targets import rank_by_centrality, select_example_target
from ..models.defences import DEFENCES
from ..models.embeddings import EMBEDDINGS
from ..models.surrogate import get_surrogate
from ..models.victims import resolve_victim
from ..runtime.precompile import get_marker_path
from ..scenes.scene import GENSIM_VICTIM_NAME
from ..scenes.step import Step


def warm_up_attack_page() -> None:
    """Compute the Attack page's first view, except its map. That also fills the disk cache."""
    network = na.load("dolphins")
    trace = na.attack(network, select_example_target(network), model=get_surrogate(network, 0))
    scene = na.Scene(trace)
    scene.compute_effects()
    scene.compute_layout()


def warm_up_projection(projection: str) -> None:
    """Train DeepWalk, and compute its map with `projection`."""
    network = na.load("dolphins")
    target = select_example_target(network)
    # The disk cache has no fit after a flip, so the kernels do run.
    flip = Flip(target, int(network.get_neighbors(target)[0]), added=False)
    label = int(network.require_labels()[target])
    step = Step(network, resolve_victim("deepwalk", dim=20), target, label, (flip,))
    step.compute_frame(projection)


def warm_up_other_kernels() -> None:
    network = na.load("karate")
    na.embed(network)
    na.deletion_sweep(network, alphas=[0], fractions=[0.1], repeats=1)
    na.secret_ranks(na.hide_links(network, network.links[:2], budget=1), indices=["L3", "Katz"])
    na.attack(network, 0, method="query", model=na.train(network, "sgc"), budget=1)
    for method, spec in TARGETED_ATTACKS.items():
        for mode in spec.modes:
            na.attack(network, 0, method=method, mode=mode, budget=1)
    na.shortest_attack(network, 4, seconds=1)
    na.attack_network(network, budget=1)
    # gensim has no kernel, and may not be installed.
    for embedding in EMBEDDINGS.keys() - {GENSIM_VICTIM_NAME}:
        for dim in 20, 128:  # some kernels are compiled for each dimension
            na.embed(network, embedding, preset="fast", dim=dim)
    for defence in DEFENCES.values():
        defence.apply(network)
    rank_by_centrality(network, "bridges")
    na.load("karate", communities=True)


PARTS: dict[str, Callable[[], None]] = {
    "attack": warm_up_attack_page,
    "map": partial(warm_up_projection, "tsne"),
    "umap": partial(warm_up_projection, "umap"),
    "others": warm_up_other_kernels,
}


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--only", choices=PARTS, help="default: all of them")


def run_command(arguments: Namespace) -> None:
    parts = [arguments.only] if arguments.only else list(PARTS)
    for part in parts:
        PARTS[part]()
        with suppress(OSError):  # without its marker, the part runs again at the next start
            marker_path = get_marker_path(part)
            marker_path.parent.mkdir(parents=True, exist_ok=True)
            marker_path.touch()
