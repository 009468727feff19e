"""Node embeddings. Each is a function `(network, preset, dim, seed) -> vectors`."""

from dataclasses import KW_ONLY, dataclass
from pkgutil import resolve_name
from typing import Any

import numpy as np

from ...core.errors import MAX_NODES, InputError, check_choice, check_integer, check_seed
from ...core.network import Network, check_network, check_node_count
from ...runtime.registry import Registry, Spec

MAX_DIM = 1024
# Above this size, skip-gram shares negative samples, or memory reads would take most of its time.
LARGE_NETWORK_NODES = 20_000


@dataclass(frozen=True)
class Preset:
    """The training settings of the embeddings that sample walks or links."""

    name: str
    walks_per_node: int
    walk_length: int
    learning_rate: float  # the initial one, which decays linearly
    window: int = 10  # the largest distance within a walk between a node and its context


PRESETS = {
    "paper": Preset("paper", walks_per_node=10, walk_length=80, learning_rate=0.025),
    "fast": Preset("fast", walks_per_node=4, walk_length=40, learning_rate=0.05),
}


@dataclass(frozen=True, eq=False, repr=False)
class EmbeddingSpec(Spec):
    """A built-in embedding: its training function and its limits."""

    function: str  # module:name in this package, imported on first use
    _: KW_ONLY
    max_nodes: int = MAX_NODES
    options: tuple[str, ...] = ()  # the keyword arguments that `embed` passes to the function
    unchanged_up_to: int = 0  # nodes; on such networks, version 1 gave the same vectors


EMBEDDINGS = Registry(
    "embedding",
    [
        EmbeddingSpec(
            "deepwalk",
            "DeepWalk",
            "deepwalk:train_deepwalk",
            version=2,
            unchanged_up_to=LARGE_NETWORK_NODES,
        ),
        EmbeddingSpec(
            "node2vec",
            "node2vec",
            "deepwalk:train_node2vec",
            options=("p", "q"),
            version=2,
            unchanged_up_to=LARGE_NETWORK_NODES,
        ),
        EmbeddingSpec("line", "LINE", "line:train_line", version=2),
        EmbeddingSpec("grarep", "GraRep", "grarep:train_grarep", max_nodes=20_000, version=2),
        EmbeddingSpec(
            "graphgan", "GraphGAN", "graphgan:train_graphgan", max_nodes=20_000, version=2
        ),
        EmbeddingSpec(
            "deepwalk-gensim",
            "DeepWalk (gensim)",
            "gensim_deepwalk:train_gensim_deepwalk",
            max_nodes=200_000,
        ),
    ],
)


def embed(
    network: Network,
    method: str | EmbeddingSpec = "deepwalk",
    *,
    preset: str = "paper",
    dim: int = 128,
    seed: int = 0,
    **options: Any,
) -> np.ndarray:
    """Train a node embedding from scratch. It reads only the links.

    Parameters
    ----------
    network
        The network to embed.
    method
        "deepwalk" (the default), "node2vec", "line", "grarep", "graphgan", or "deepwalk-gensim",
        which trains gensim on DeepWalk's walks. GraRep and GraphGAN take up to 20,000 nodes, and
        gensim up to 200,000.
    preset
        "paper" (the default) samples 10 walks of length 80 from each node, and "fast" 4 of length
        40. With "fast", LINE samples fewer links and GraphGAN runs fewer epochs. GraRep ignores it.
    dim
        The number of dimensions, from 2 to 1,024.
    seed
        Determines the initial vectors and all sampling.
    **options
        Only for "node2vec": the return parameter `p` (default 1) and the in-out parameter `q`
        (default 0.5), each from 0.01 to 100.

    Returns
    -------
    numpy.ndarray
        A float32 array of shape `(n_nodes, dim)`. A node with no links has a row of zeros.

    Raises
    ------
    InputError
        If an argument is invalid or `method` has no such option, if `network` is too large for
        `method`, or if "deepwalk-gensim" is selected and gensim is not installed.

    Examples
    --------
    >>> import netattack as na
    >>> network = na.load("karate")
    >>> na.embed(network, "deepwalk", dim=20).shape
    (34, 20)
    >>> na.embed(network, "node2vec", preset="fast", dim=20, q=2).dtype
    dtype('float32')

    References
    ----------
    DeepWalk: Perozzi et al. (2014). node2vec: Grover and Leskovec (2016). LINE: Tang et al. (2015).
    GraRep: Cao, Lu and Xu (2015). GraphGAN: Wang et al. (2018).
    """
    check_network(network)
    spec = EMBEDDINGS.resolve(method)
    check_node_count(network, spec.title, spec.max_nodes)
    check_choice("preset", preset, PRESETS)
    check_integer("dim", dim, 2, MAX_DIM)
    check_seed(seed)
    unknown_options = options.keys() - spec.options
    if unknown_options:
        raise InputError(f"{spec.name} has no option {min(unknown_options)!r}.")
    if not network.n_links:
        return np.zeros((network.n_nodes, dim), dtype=np.float32)
    train_embedding = resolve_name(f"{__name__}.{spec.function}")
    vectors = train_embedding(network, PRESETS[preset], int(dim), int(seed), **options)
    vectors[network.degrees == 0] = 0
    return vectors.astype(np.float32, copy=False)
