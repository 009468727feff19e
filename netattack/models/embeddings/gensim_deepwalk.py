"""DeepWalk trained by gensim on the same walks, as an independent implementation."""

import numpy as np

from ...core.errors import InputError
from ...core.network import Network
from . import Preset
from .walks import generate_walk_batches


def train_gensim_deepwalk(
    network: Network, preset: Preset, dim: int, seed: int, workers: int = 1
) -> np.ndarray:
    """Return the embedding, which is deterministic only if `workers` is 1."""
    try:
        from gensim.models import Word2Vec
    except ModuleNotFoundError as error:
        raise InputError(
            "gensim is not installed. In a clone of netattack, run python scripts/install_gensim.py"
        ) from error
    tokens = np.arange(network.n_nodes).astype(str).astype(object)
    batches = generate_walk_batches(network, preset, seed)
    model = Word2Vec(
        [walk for walks in batches for walk in tokens[walks].tolist()],
        vector_size=dim,
        window=preset.window,
        alpha=preset.learning_rate,
        sg=1,
        negative=5,
        sample=0,
        min_count=1,
        epochs=1,
        workers=workers,
        seed=seed,
    )
    vectors = np.zeros((network.n_nodes, dim), dtype=np.float32)
    vectors[list(map(int, model.wv.index_to_key))] = model.wv.vectors
    return vectors
