"""GRAPE's LINE, which crashes under Python 3.14, for another Python to run: FILE EPOCHS.

FILE holds the links. FILE.npz gets the embeddings of both orders and the fastest time.
"""

import sys
import time
from importlib import import_module
from importlib.metadata import distribution
from types import ModuleType

import numpy as np

if __name__ == "__main__":
    file, epochs = sys.argv[1], int(sys.argv[2])
    sys.modules["ensmallen"] = package = ModuleType("ensmallen")  # its `__init__` is bypassed
    package.__path__ = [str(distribution("ensmallen").locate_file("ensmallen"))]
    grape = import_module("ensmallen.ensmallen_haswell")
    graph = grape.Graph.from_csv(
        edge_path=file,
        directed=False,
        edge_list_header=False,
        edge_list_separator=",",
        sources_column_number=0,
        destinations_column_number=1,
        edge_list_numeric_node_ids=True,
        number_of_nodes=int(np.loadtxt(file, delimiter=",").max()) + 1,
        verbose=False,
    )
    # At its usual decay of 0.9, it stops at 59% on Cora.
    settings = {"epochs": epochs, "learning_rate": 0.05, "learning_rate_decay": 1 - 1 / epochs}
    orders, times = (grape.models.FirstOrderLINE, grape.models.SecondOrderLINE), []
    for _ in range(5):
        start = time.perf_counter()
        fits = [
            order(embedding_size=64, verbose=False, **settings).fit_transform(graph)
            for order in orders
        ]
        times.append(time.perf_counter() - start)
    halves = [np.reshape(fit, (-1, graph.get_number_of_nodes(), 64))[0] for fit in fits]
    np.savez(f"{file}.npz", halves=halves, seconds=min(times))
