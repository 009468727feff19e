"""Predictors that are trained on the network's links. One network always gives the same scores."""

import numpy as np

from ..core.network import Network
from ..models.embeddings import embed
from ..models.victims import select_quick_preset
from .pairs import sample_unlinked_pairs
from .scores import ScoreFunction

DEEPWALK_WIDTH = 64
MAX_TRAINING_LINK_COUNT = 20_000


def fit_deepwalk_predictor(network: Network) -> ScoreFunction:
    """Fit logistic regression to the product of two embeddings (Grover and Leskovec 2016)."""
    from sklearn.linear_model import LogisticRegression

    rng = np.random.default_rng(0)
    preset = select_quick_preset(network)
    embeddings = embed(network, "deepwalk", preset=preset, dim=DEEPWALK_WIDTH).astype(float)
    links = rng.permutation(network.links)[:MAX_TRAINING_LINK_COUNT]
    pairs = np.vstack([links, sample_unlinked_pairs(network, max(len(links), 100), rng)])
    weights = np.zeros(DEEPWALK_WIDTH)
    if 0 < len(links) < len(pairs):
        is_link = np.arange(len(pairs)) < len(links)
        classifier = LogisticRegression(max_iter=1000).fit(embeddings[pairs].prod(axis=1), is_link)
        weights = classifier.coef_[0]
    return lambda nodes: embeddings[nodes] * weights @ embeddings.T


def fit_auto_encoder_predictor(network: Network) -> ScoreFunction:
    """Train PyG's graph auto-encoder (Kipf and Welling 2016). It also reads the node features."""
    from .auto_encoder import train_auto_encoder  # importing PyG takes seconds

    embeddings = train_auto_encoder(network) if network.n_links else np.zeros((network.n_nodes, 1))
    return lambda nodes: embeddings[nodes] @ embeddings.T
