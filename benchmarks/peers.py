"""The same tasks in other libraries. Each may use both cores."""

import os
import subprocess
import sys
from collections.abc import Callable
from functools import cache, partial
from importlib.metadata import distribution
from pathlib import Path
from runpy import run_path
from types import ModuleType, SimpleNamespace
from typing import Any, NamedTuple

import fastnode2vec
import igraph
import networkit as nk
import networkx as nx
import numpy as np
import openTSNE
import pandas as pd
import scipy.sparse as sp
import torch
from gensim.models import Word2Vec
from sklearn.manifold import TSNE
from umap import UMAP

import netattack as na
from benchmarks.inputs import find_hub, find_median_degree_node
from benchmarks.robust import DeepRobust, GreatX
from benchmarks.tasks import (
    FLIP_COUNT,
    SCRATCH_DIRECTORY,
    Task,
    Workload,
    get_embeddings,
    get_trained_gcn,
    make_task,
    write_network_file,
)
from netattack.evaluation.betweenness import select_source_nodes
from netattack.link_prediction.deletion_experiment import DeletionExperiment
from netattack.models.embeddings import PRESETS, Preset, gensim_deepwalk
from netattack.models.embeddings.vectors import normalize_rows
from netattack.projections.projection import MAX_PROJECTED_NODES

MAX_DENSE_PEER_NODES = 6000  # for a peer with n × n matrices
MAX_SLOW_PEER_NODES = 20_000
FAST_PRESET = PRESETS["fast"]
OUTPUT_PATH = str(Path(SCRATCH_DIRECTORY.name, "out"))


class Peer(NamedTuple):
    name: str
    task: Task
    max_nodes: float = np.inf


@cache
def to_igraph(network: na.Network) -> igraph.Graph:
    node_attributes = {
        "name": network.names,
        "class": network.require_labels().astype(str).tolist(),
    }
    return igraph.Graph(network.n_nodes, network.links.tolist(), vertex_attrs=node_attributes)


@cache
def to_networkit(network: na.Network) -> nk.Graph:
    return nk.GraphFromCoo(tuple(np.ascontiguousarray(network.links.T, "u8")), network.n_nodes)


@cache
def get_deeprobust(network: na.Network) -> DeepRobust:
    return DeepRobust(network, get_trained_gcn(network))


@cache
def get_deeprobust_gcn(network: na.Network, relu: bool) -> Any:
    return get_deeprobust(network).train_gcn(with_relu=relu)


def train_pyg_gcn(network: na.Network) -> None:
    """Train for 200 epochs and validate every tenth, as `train_gcn` does."""
    from torch_geometric.nn import GCNConv
    from torch_geometric.utils import to_torch_csr_tensor

    model, labels = get_trained_gcn(network), torch.tensor(network.labels)
    features = sp.eye_array(network.n_nodes) if network.features is None else network.features
    x, links = (
        to_torch_csr_tensor(torch.tensor(np.array(m.coords, "i8")), torch.tensor(m.data), m.shape)
        for m in (sp.coo_array(features, dtype="f4"), network.adjacency.tocoo())
    )
    sizes = (x.shape[1], 16), (16, len(network.class_names))
    layers = torch.nn.ModuleList(GCNConv(*size, bias=False, cached=True) for size in sizes)
    adam = torch.optim.Adam(layers.parameters(), lr=0.01, weight_decay=5e-4, fused=True)

    def compute_loss(nodes: np.ndarray) -> torch.Tensor:
        logits = layers[1](layers[0](x, links).relu(), links)
        return torch.nn.functional.cross_entropy(logits[nodes], labels[nodes])

    for epoch in range(200):
        adam.zero_grad()
        compute_loss(model.train_nodes).backward()
        adam.step()
        if epoch % 10 == 9:
            with torch.no_grad():
                compute_loss(model.validation_nodes)


def embed_with_gensim(network: na.Network, preset: Preset = FAST_PRESET) -> np.ndarray:
    return gensim_deepwalk.train_gensim_deepwalk(network, preset, 128, 0, workers=2)


def embed_with_fastnode2vec(
    network: na.Network, preset: Preset = FAST_PRESET, q: float = 0.5
) -> np.ndarray:
    links = [(str(u), str(v)) for u, v in network.links.tolist()]
    graph = fastnode2vec.Graph(links, directed=False, weighted=False, verbose=False)
    model = fastnode2vec.Node2Vec(
        graph, dim=128, walk_length=preset.walk_length, window=10, p=1, q=q, workers=2, sample=0
    )
    model.train(epochs=preset.walks_per_node, verbose=False)
    return model.wv[list(map(str, np.flatnonzero(network.degrees)))]


def embed_with_pecanpy(network: na.Network, preset: Preset) -> np.ndarray:
    # PecanPy uses nptyping for annotations only, and nptyping does not import with NumPy 2.
    hint = type("Hint", (), {"__class_getitem__": classmethod(lambda cls, _: cls)})
    names = "Bool", "Float32", "NDArray", "Shape", "UInt32", "UInt64"
    sys.modules["nptyping"] = SimpleNamespace(**dict.fromkeys(names, hint))
    from pecanpy.pecanpy import PreComp

    dense = network.adjacency.toarray()
    graph = PreComp.from_mat(dense, list(network.names), p=1, q=0.5, workers=2)
    walks = graph.simulate_walks(preset.walks_per_node, preset.walk_length)
    settings = {"window": 10, "min_count": 0, "epochs": 1, "sg": 1, "sample": 0, "workers": 2}
    return Word2Vec(walks, vector_size=128, **settings).wv[network.names]


def prepare_karateclub_grarep(network: na.Network) -> Workload:
    # The package's `__init__` imports libraries that are not installed, so it is bypassed.
    sys.modules["karateclub"] = package = ModuleType("karateclub")
    package.__path__ = [str(distribution("karateclub").locate_file("karateclub"))]
    file = Path(package.__path__[0], "node_embedding/neighbourhood/grarep.py")
    model = run_path(str(file))["GraRep"]
    graph = nx.from_scipy_sparse_array(network.adjacency)

    def run_workload() -> np.ndarray:
        (fitted := model(dimensions=32, iteration=4, order=4)).fit(graph)
        blocks = np.hsplit(fitted.get_embedding(), 4)
        return np.hstack([normalize_rows(block) for block in blocks])  # as in our GraRep

    return run_workload


def time_grape_line(network: na.Network, epochs: int) -> tuple[float, np.ndarray]:
    """Return the seconds, and the embeddings of both orders, concatenated as in our LINE."""
    np.savetxt(OUTPUT_PATH, network.links, fmt="%d", delimiter=",")
    script = Path(__file__).with_name("grape.py")
    subprocess.run([os.environ["GRAPE_PYTHON"], "-I", script, OUTPUT_PATH, str(epochs)], check=True)
    with np.load(f"{OUTPUT_PATH}.npz") as fitted:
        return float(fitted["seconds"]), np.hstack([*map(normalize_rows, fitted["halves"])])


def fit_opentsne(unit_embeddings: np.ndarray) -> np.ndarray:
    return np.asarray(openTSNE.TSNE(n_jobs=2, random_state=0).fit(unit_embeddings))


def fit_sklearn_tsne(unit_embeddings: np.ndarray) -> np.ndarray:
    return TSNE(n_jobs=2, random_state=0).fit_transform(unit_embeddings)


def compute_precision(scores: np.ndarray, is_hidden: np.ndarray) -> float:
    top_count = int(is_hidden.sum())
    return is_hidden[np.argpartition(scores, -top_count)[-top_count:]].mean()


def hide_test_links(network: na.Network) -> tuple[np.ndarray, na.Network]:
    hidden, training = (network.links[rows] for rows in DeletionExperiment(network).split_links(0))
    return hidden, network.with_links(training)


def prepare_networkx_indices(network: na.Network) -> Workload:
    hidden, training = hide_test_links(network)
    graph, secret = nx.from_scipy_sparse_array(training.adjacency), {*map(tuple, hidden.tolist())}

    def run_workload() -> list[float]:
        pairs = [(min(pair), max(pair)) for pair in nx.non_edges(graph)]
        indices = nx.resource_allocation_index, nx.adamic_adar_index, nx.preferential_attachment
        ra, aa, pa = ([score for _, _, score in index(graph, pairs)] for index in indices)
        cn = [len(nx.common_neighbors(graph, u, v)) for u, v in pairs]
        is_hidden = np.array([pair in secret for pair in pairs])
        return [compute_precision(np.array(scores), is_hidden) for scores in (ra, aa, cn, pa)]

    return run_workload


def prepare_scipy_indices(network: na.Network) -> Workload:
    hidden, training = hide_test_links(network)
    adjacency = training.to_scipy()

    def run_workload() -> list[float]:
        degrees = np.maximum(adjacency.sum(axis=1), 1)
        candidates = np.triu(adjacency.toarray() == 0, k=1)
        is_hidden = np.zeros(adjacency.shape, dtype=bool)
        is_hidden[tuple(hidden.T)] = True
        weights = 1 / degrees, 1 / np.log(np.maximum(degrees, 2)), np.ones(len(degrees))
        scores = [(adjacency @ sp.diags_array(w) @ adjacency).toarray() for w in weights]
        scores.append(np.outer(degrees, degrees))
        return [compute_precision(matrix[candidates], is_hidden[candidates]) for matrix in scores]

    return run_workload


def make_prepared_task(
    prepare: Callable[[na.Network], Any], workload: Callable[[Any], Any]
) -> Task:
    """`workload` is timed, and `prepare` is not."""
    return lambda network: partial(workload, prepare(network))


def build_reader_peer(name: str, suffix: str, read: Callable[[str], Any]) -> Peer:
    return Peer(name, make_prepared_task(partial(write_network_file, suffix=suffix), read))


def build_projection_peer(name: str, fit: Callable[[np.ndarray], Any]) -> Peer:
    def sample_embeddings(network: na.Network) -> np.ndarray:
        return normalize_rows(
            np.random.default_rng(0).permutation(get_embeddings(network))[:MAX_PROJECTED_NODES]
        )

    return Peer(name, make_prepared_task(sample_embeddings, fit))


def build_attack_peers(
    title: str, select_target: Callable[[na.Network], int]
) -> dict[str, list[Peer]]:
    def prepare_deeprobust_fga(network: na.Network) -> Workload:
        return partial(
            get_deeprobust(network).run_fga,
            get_deeprobust_gcn(network, True),
            select_target(network),
            FLIP_COUNT,
        )

    def prepare_greatx_fga(network: na.Network) -> Workload:
        peer = GreatX(network, get_trained_gcn(network))
        return lambda: peer.prepare_fga(select_target(network), FLIP_COUNT)()

    def prepare_nettack(direct: bool, network: na.Network) -> Workload:
        return partial(
            get_deeprobust(network).run_nettack,
            get_deeprobust_gcn(network, False),
            select_target(network),
            FLIP_COUNT,
            direct,
        )

    tasks: dict[str, tuple[Task, float]] = {
        "FGA direct": (prepare_deeprobust_fga, MAX_DENSE_PEER_NODES),
        "Nettack": (
            partial(prepare_nettack, True),
            MAX_SLOW_PEER_NODES
            if select_target is find_median_degree_node
            else MAX_DENSE_PEER_NODES,
        ),
        "Nettack indirect": (partial(prepare_nettack, False), MAX_DENSE_PEER_NODES),
        "DICE": (
            make_prepared_task(get_deeprobust, lambda peer: peer.run_dice(FLIP_COUNT)),
            np.inf,
        ),
        "Random": (
            make_prepared_task(get_deeprobust, lambda peer: peer.run_random(FLIP_COUNT)),
            np.inf,
        ),
    }
    peers_by_task = {name + title: [Peer("DeepRobust", *task)] for name, task in tasks.items()}
    peers_by_task["FGA direct" + title].append(
        Peer("GreatX", prepare_greatx_fga, MAX_DENSE_PEER_NODES)
    )
    return peers_by_task


def prepare_igraph_jaccard(network: na.Network) -> Workload:
    graph, pairs = to_igraph(network), network.links.tolist()
    return partial(graph.similarity_jaccard, pairs=pairs, loops=False)


def prepare_igraph_betweenness(network: na.Network) -> Workload:
    return partial(to_igraph(network).betweenness, sources=select_source_nodes(network).tolist())


PEERS: dict[str, list[Peer]] = {
    "Read edge list": [
        build_reader_peer("igraph", ".txt", partial(igraph.Graph.Read_Ncol, directed=False)),
        build_reader_peer(
            "NetworKit", ".txt", nk.graphio.EdgeListReader(" ", 0, continuous=False).read
        ),
        build_reader_peer("networkx", ".txt", nx.read_edgelist),
    ],
    "Read GraphML": [build_reader_peer("igraph", ".graphml", igraph.Graph.Read_GraphML)],
    "Read GEXF": [build_reader_peer("networkx", ".gexf", nx.read_gexf)],
    "Read GML": [build_reader_peer("igraph", ".gml", igraph.Graph.Read_GML)],
    "Detect communities": [
        Peer("igraph", make_prepared_task(to_igraph, igraph.Graph.community_multilevel)),
        Peer(
            "NetworKit",
            make_prepared_task(to_networkit, lambda graph: nk.community.PLM(graph).run()),
        ),
    ],
    "Train the GCN": [
        Peer("PyG", make_task(train_pyg_gcn), MAX_SLOW_PEER_NODES),
        Peer(
            "DeepRobust",
            make_prepared_task(get_deeprobust, DeepRobust.train_gcn),
            MAX_SLOW_PEER_NODES,
        ),
    ],
    **build_attack_peers("", find_median_degree_node),
    **build_attack_peers(", hub", find_hub),
    "DeepWalk": [
        Peer("gensim", make_task(embed_with_gensim), MAX_SLOW_PEER_NODES),
        Peer("fastnode2vec", make_task(embed_with_fastnode2vec, q=1), MAX_SLOW_PEER_NODES),
    ],
    "node2vec": [Peer("fastnode2vec", make_task(embed_with_fastnode2vec), MAX_SLOW_PEER_NODES)],
    "GraRep": [Peer("Karate Club", prepare_karateclub_grarep, MAX_DENSE_PEER_NODES)],
    "t-SNE": [
        build_projection_peer("scikit-learn", fit_sklearn_tsne),
        build_projection_peer("openTSNE", fit_opentsne),
    ],
    "UMAP": [build_projection_peer("umap-learn", lambda x: UMAP(min_dist=0.6).fit(x))],
    "Jaccard pruning": [Peer("igraph", prepare_igraph_jaccard)],
    "Low-rank SVD": [
        Peer(
            "DeepRobust",
            make_prepared_task(get_deeprobust, DeepRobust.compute_low_rank),
            MAX_SLOW_PEER_NODES,
        )
    ],
    "Rank bridges": [Peer("igraph", prepare_igraph_betweenness)],
    "Predict links": [Peer("SciPy", prepare_scipy_indices, MAX_DENSE_PEER_NODES)],
    "Write GraphML": [
        Peer(
            "igraph", make_prepared_task(to_igraph, lambda graph: graph.write_graphml(OUTPUT_PATH))
        )
    ],
    "Write GEXF": [
        Peer(
            "networkx",
            make_prepared_task(na.Network.to_networkx, partial(nx.write_gexf, path=OUTPUT_PATH)),
        )
    ],
    "Write Edge list": [
        Peer(
            "igraph",
            make_prepared_task(
                to_igraph, lambda graph: graph.write_ncol(OUTPUT_PATH, weights=None)
            ),
        )
    ],
    "Write vectors": [
        Peer("pandas", make_prepared_task(get_embeddings, lambda x: pd.DataFrame(x).to_csv()))
    ],
}
