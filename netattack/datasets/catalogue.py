"""The built-in networks. `scripts/build_networks.py` writes their files."""

from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import numpy as np
import scipy.sparse as sp

from ..core.network import Network
from ..io.files import InputFile
from ..runtime.paths import ASSETS_DIRECTORY
from .download import Download


@dataclass(frozen=True)
class DatasetInfo:
    """What is known about a built-in network without loading it."""

    title: str
    description: str
    credit: str
    has_labels: bool = True
    download: Download | None = None  # for a network that is not in assets


CATALOGUE = {
    "karate": DatasetInfo(
        "Karate club",
        "Friendships in a karate club that later split in two.",
        "Zachary 1977",
    ),
    "dolphins": DatasetInfo(
        "Dolphins",
        "Bottlenose dolphins in Doubtful Sound, linked if often seen together.",
        "Lusseau et al. 2003; groups from Lusseau and Newman 2004",
    ),
    "polbooks": DatasetInfo(
        "PolBooks",
        "Books on US politics, linked if often bought together.",
        "Krebs; labels by Newman",
    ),
    "football": DatasetInfo(
        "College football",
        "US college teams and their games in autumn 2000, by conference.",
        "Girvan and Newman 2002",
    ),
    "neural": DatasetInfo(
        "C. elegans neurons",
        "Neurons of a roundworm and the connections between them.",
        "White et al. 1986; Watts and Strogatz 1998",
        has_labels=False,
    ),
    "polblogs": DatasetInfo(
        "Pol.Blogs",
        "US political blogs of the 2004 election and their hyperlinks.",
        "Adamic and Glance 2005",
    ),
    "cora": DatasetInfo(
        "Cora",
        "Machine-learning papers by topic, with their citations and words.",
        "Sen et al. 2008",
    ),
    "citeseer": DatasetInfo(
        "Citeseer",
        "Computer-science papers by field, with their citations and words.",
        "Sen et al. 2008",
    ),
    "pubmed": DatasetInfo(
        "PubMed",
        "Papers on diabetes by type, with their citations and words.",
        "Namata et al. 2012",
    ),
    "metabolic": DatasetInfo(
        "C. elegans metabolism",
        "Metabolites of a roundworm, linked by its reactions. Downloaded on first use.",
        "Duch and Arenas 2005",
        has_labels=False,
        download=Download(
            "vlivashkin/community-graphs",
            "e282fe406e8b0c7b09a1d0c59af95632b8757b31",
            "konect_graphs/dimacs10-celegans_metabolic/out.dimacs10-celegans_metabolic",
            "9276d2774bbdbc822516a8b0fbc57affa044394aeb8ab22bc411d5e56a071cb2",
        ),
    ),
    "jazz": DatasetInfo(
        "Jazz",
        "Jazz bands, linked if they shared a musician. Downloaded on first use.",
        "Gleiser and Danon 2003; CC BY-SA 2.0 DE",
        has_labels=False,
        download=Download(
            "tysonpond/social-networks-collection",
            "34ec97abe2bb9a0565c418045bfb07c26f47e08a",
            "NETWORKS/arenas-jazz/out.arenas-jazz",
            "48fa9290c6753b2de05c1c086d802e41c247a10950e6bf70e4e0c100d35c6aca",
        ),
    ),
}


@cache
def load_builtin(name: str) -> Network:
    """Return the network `name` of `CATALOGUE`, downloading its file if necessary."""
    entry = CATALOGUE[name]
    metadata: dict[str, Any] = {
        "title": entry.title,
        "description": entry.description,
        "credit": entry.credit,
        "builtin": name,
    }
    if entry.download:
        from ..io.build import build_network_from_graph
        from ..io.reader import read_parsed_graph

        graph = read_parsed_graph(InputFile.from_path(entry.download.fetch_file()))
        return replace(build_network_from_graph(graph), **metadata)
    with np.load(ASSETS_DIRECTORY / "networks" / f"{name}.npz") as arrays:
        features = None
        if "feature_values" in arrays:
            parts = (arrays[f"feature_{part}"] for part in ("values", "columns", "starts"))
            features = sp.csr_array(tuple(parts))
        return Network.from_links(
            arrays["links"],
            names=arrays["names"].tolist(),
            labels=arrays.get("labels"),
            class_names=arrays.get("class_names"),
            features=features,
            **metadata,
        )
