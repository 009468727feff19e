"""Batched evaluation of flips in a torch module, each on a copy of a node's receptive field."""

from collections.abc import Callable

import numpy as np
import torch

from ..core.network import Network
from ..runtime.kernels import compile_kernel

MAX_BATCH_ENTRIES = 2**24  # of x

# From x and edge_index to logits.
ForwardFunction = Callable[[torch.Tensor, torch.Tensor], np.ndarray]


def compute_receptive_field_logits(
    forward: ForwardFunction,
    x: torch.Tensor,
    network: Network,
    target: int,
    pairs: np.ndarray,
    hops: int,
    keep_degrees: bool,
) -> np.ndarray:
    """Return the logits of `target` with no flip, and then after each row of `pairs` alone.

    They are exact for a module of up to `hops` layers. If its layers read the degree of a message's
    source, as a GCN's do, that also needs `keep_degrees`.
    """
    indptr, indices = network.adjacency.indptr, network.adjacency.indices
    flipped_pairs = [(-1, -1), *pairs.tolist()]  # the first matches no node, so it flips nothing
    logits = []
    batch = []
    for pair_count, (u, v) in enumerate(flipped_pairs, start=1):
        batch.append(_extract_receptive_field(indptr, indices, target, u, v, hops, keep_degrees))
        entry_count = sum(len(nodes) for nodes, _ in batch) * x.shape[1]
        if pair_count == len(flipped_pairs) or entry_count > MAX_BATCH_ENTRIES:
            logits.append(_run_batch(forward, x, batch))
            batch = []
    return np.vstack(logits)


def _run_batch(
    forward: ForwardFunction, x: torch.Tensor, fields: list[tuple[np.ndarray, np.ndarray]]
) -> np.ndarray:
    """Run `forward` on the disjoint union of `fields`, and return the logits of each one's target.

    All fields share the dummy nodes, which come last and have an input of zero.
    """
    offsets = np.cumsum([0, *(len(nodes) for nodes, _ in fields)])
    dummy_offset = offsets[-1]
    batch_edges = np.hstack([
        np.where(edges < 0, dummy_offset - edges - 1, edges + offset)
        for (_, edges), offset in zip(fields, offsets, strict=False)
    ])  # fmt: skip
    dummy_nodes = np.zeros(max(0, batch_edges.max(initial=0) + 1 - dummy_offset), np.int64)
    batch_x = x[torch.from_numpy(np.concatenate([*(nodes for nodes, _ in fields), dummy_nodes]))]
    batch_x[dummy_offset:] = 0
    return forward(batch_x, torch.from_numpy(batch_edges))[offsets[:-1]]


@compile_kernel(nogil=True)
def _extract_receptive_field(
    indptr: np.ndarray,
    indices: np.ndarray,
    target: int,
    u: int,
    v: int,
    hops: int,
    keep_degrees: bool,
) -> tuple[np.ndarray, np.ndarray]:
    """Return the nodes within `hops` of `target` after (u, v) is flipped, and their edges.

    The nodes are in breadth-first order, and the edges hold indices into them. With `keep_degrees`,
    an edge from a node outside the field comes from a dummy node, numbered -1, -2 and so on.
    """
    index_by_node = {target: 0}
    nodes = [target]
    distances = [0]
    sources, destinations = [0][:0], [0][:0]  # empty lists whose type numba can infer
    index = 0
    while index < len(nodes) and (keep_degrees or distances[index] < hops):
        node = nodes[index]
        dummy_count = 0
        neighbors = indices[indptr[node] : indptr[node + 1]].astype(np.int64)
        if node in (u, v):
            other_endpoint = u + v - node
            if other_endpoint in neighbors:
                neighbors = neighbors[neighbors != other_endpoint]
            else:
                neighbors = np.append(neighbors, other_endpoint)
        for neighbor in neighbors:
            if neighbor not in index_by_node and distances[index] < hops:
                index_by_node[neighbor] = len(nodes)
                nodes.append(neighbor)
                distances.append(distances[index] + 1)
            if neighbor in index_by_node:
                sources.append(index_by_node[neighbor])
            else:
                dummy_count += 1
                sources.append(-dummy_count)
            destinations.append(index)
        index += 1
    return np.array(nodes), np.stack((np.array(sources), np.array(destinations)))
