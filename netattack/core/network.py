"""`Network`, the immutable graph on which all other code operates."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from types import MappingProxyType
from typing import TYPE_CHECKING, Any

import numpy as np
import scipy.sparse as sp
from numpy.typing import ArrayLike

from . import arrays, conversions
from .display import MAX_CARD_ITEMS, format_html_card, format_preview
from .editor import NetworkEditor
from .errors import (
    InputError,
    check_flat_list,
    check_type,
    format_short_repr,
    format_suggestion,
    to_list,
)
from .flip import Flip as Flip
from .frozen import Frozen, FrozenMatrix, freeze_value
from .perturbation import Perturbation
from .split import Split, validate_split

if TYPE_CHECKING:
    import networkx as nx
    from torch_geometric.data import Data

Node = str | int

UNKNOWN_LABEL = -1  # the data has no class for the node
MASKED_LABEL = -2  # `Network.mask_labels` has removed the node's class
METADATA_FIELDS = ("attributes", "title", "description", "credit", "notes", "builtin", "split")


@dataclass(frozen=True, eq=False, repr=False)
class Network(Frozen):
    """An immutable, undirected and unweighted network, with optional classes and features.

    Build one with `load`, `planted` or a `from_` method. Each parameter below is also a read-only
    attribute; to change an array, take a `.copy()`. A method that takes a node accepts its name
    (`str`) or its index (`int`), which is its position in `names`.

    Parameters
    ----------
    adjacency
        A square matrix, sparse or dense, in which every non-zero entry is a link. It is stored as
        a symmetric SciPy CSR array of 0 and 1, with an empty diagonal.
    names
        A unique name for each node. They are converted to strings.
    labels
        Each node's index in `class_names`, or -1 if its class is unknown. None if there are no
        classes.
    class_names
        The name of each class.
    features
        A matrix with a row for each node, stored as a SciPy CSR array of float32, or None.
    attributes
        Other data on the nodes: for each attribute's name, a value for each node.
    title, description, credit
        The network's name in figures and messages, a description, and the source of the data.
    notes
        Sentences on what loading changed, such as dropped self-loops.
    builtin
        The name under which `load` returns this network. None for any other, or a changed one.
    split
        The node indices `train`, `validation` and `test`; set it with `with_split`. If it is None,
        each seed draws its own split.

    Raises
    ------
    InputError
        If an argument has the wrong type or size, two nodes have the same name, or the network has
        more than 1,000,000 nodes or 10,000,000 links.

    Examples
    --------
    >>> import netattack as na
    >>> network = na.Network([[0, 1, 0], [1, 0, 1], [0, 1, 0]], names=["Ann", "Bob", "Cy"])
    >>> network
    <Network 'Network': 3 nodes, 2 links, 0 classes>
    >>> network.degrees.tolist()
    [1, 2, 1]
    """

    adjacency: sp.csr_array
    names: tuple[str, ...]
    labels: np.ndarray | None = None
    class_names: tuple[str, ...] = ()
    features: sp.csr_array | None = None
    attributes: Mapping[str, Sequence[Any]] = field(default_factory=dict)
    title: str = "Network"
    description: str = ""
    credit: str = ""
    notes: tuple[str, ...] = ()
    builtin: str | None = None
    split: Split | None = None

    def __post_init__(self) -> None:
        names = arrays.validate_node_names(self.names)
        node_count = len(names)
        adjacency = self.adjacency
        if not (isinstance(adjacency, FrozenMatrix) and hasattr(adjacency, "is_adjacency")):
            adjacency = arrays.build_adjacency_from_links(*arrays.extract_matrix_links(adjacency))
        if adjacency.shape[0] != node_count:
            raise InputError(f"names must have {adjacency.shape[0]:,} entries; got {node_count:,}.")
        for name in "title", "description", "credit":
            check_type(name, getattr(self, name), str, "text")
        check_type("builtin", self.builtin, str | None, "text")
        class_names = tuple(map(str, to_list("class_names", self.class_names, "names")))
        notes = tuple(to_list("notes", self.notes, "sentences"))
        if isinstance(self.notes, str) or not all(isinstance(note, str) for note in notes):
            raise InputError(
                f"notes must be a list of sentences; got {format_short_repr(self.notes)}."
            )
        labels = self.labels
        if labels is not None:
            labels = arrays.validate_class_indices(
                labels, len(class_names), node_count, min_label=MASKED_LABEL
            )
        self._set_fields(
            adjacency=adjacency,
            names=names,
            labels=freeze_value(labels),
            class_names=class_names,
            features=arrays.validate_feature_matrix(self.features, node_count),
            attributes=arrays.validate_node_attributes(self.attributes, node_count),
            notes=notes,
            split=validate_split(self.split, names),
        )

    def _replace_unchecked(self, **changed_fields: Any) -> Network:
        """Return a copy with `changed_fields`, which must already be validated and frozen.

        Unlike `dataclasses.replace`, this does not iterate over the nodes again.
        """
        network = object.__new__(type(self))
        network._set_fields(**self.__getstate__() | changed_fields | {"builtin": None})
        return network

    def __repr__(self) -> str:
        return (
            f"<Network {self.title!r}: {self.n_nodes:,} nodes, {self.n_links:,} links, "
            f"{len(self.class_names)} classes>"
        )

    def _repr_html_(self) -> str:
        labels = np.empty(0, int) if self.labels is None else self.labels
        sizes = np.bincount(labels[labels >= 0], minlength=len(self.class_names)).tolist()
        classes = [f"{name} ({size:,})" for name, size in zip(self.class_names, sizes, strict=True)]
        rows = {
            "Nodes": f"{self.n_nodes:,}: {format_preview(self.names, 5)}",
            "Links": f"{self.n_links:,}, a mean degree of {self.degrees.mean():,.1f}",
            "Classes": format_preview(classes, MAX_CARD_ITEMS) or "none",
            "Features": "none" if self.features is None else f"{self.features.shape[1]:,}",
            "Split": self.split or "drawn from each seed",
        }
        return format_html_card(self.title, (), rows.items(), self.description, *self.notes)

    @property
    def n_nodes(self) -> int:
        """The number of nodes."""
        return len(self.names)

    @property
    def n_links(self) -> int:
        """The number of links, each counted once."""
        return self.adjacency.nnz // 2

    @property
    def degrees(self) -> np.ndarray:
        """An array with the number of links of each node."""
        return np.diff(self.adjacency.indptr)

    @property
    def links(self) -> np.ndarray:
        """An array with each link once, as a row (u, v) of node indices with u < v, sorted."""
        u = np.repeat(np.arange(self.n_nodes, dtype=np.int32), self.degrees)
        v = self.adjacency.indices
        return np.column_stack([u[u < v], v[u < v]])

    def get_neighbors(self, node: Node) -> np.ndarray:
        """Return the nodes that are linked to `node`.

        Parameters
        ----------
        node
            A name or an index.

        Returns
        -------
        numpy.ndarray
            The sorted indices of its neighbors, read-only.

        Raises
        ------
        InputError
            If the network has no such node.

        Examples
        --------
        >>> import netattack as na
        >>> network = na.Network.from_links([(0, 1), (1, 2)], names=["Ann", "Bob", "Cy"])
        >>> network.get_neighbors("Bob").tolist()
        [0, 2]
        """
        index = self.get_node_index(node)
        indptr = self.adjacency.indptr
        return self.adjacency.indices[indptr[index] : indptr[index + 1]]

    def has_link(self, u: Node, v: Node) -> bool:
        """Return whether two nodes are linked.

        Parameters
        ----------
        u, v
            Names or indices, in either order.

        Returns
        -------
        bool
            True if the link exists.

        Raises
        ------
        InputError
            If the network has no such node.

        Examples
        --------
        >>> import netattack as na
        >>> network = na.Network.from_links([(0, 1), (1, 2)], names=["Ann", "Bob", "Cy"])
        >>> network.has_link("Ann", "Bob"), network.has_link(0, 2)
        (True, False)
        """
        return self.get_node_index(v) in self.get_neighbors(u)

    def find_links_not_in(self, other: Network) -> np.ndarray:
        """Return the links that this network has and `other` lacks.

        Parameters
        ----------
        other
            A network with the same nodes in the same order. `diff` matches nodes by name instead.

        Returns
        -------
        numpy.ndarray
            A row (u, v) of node indices, with u < v, for each link.

        Raises
        ------
        InputError
            If `other` is not a `Network`, or has another number of nodes.

        Examples
        --------
        >>> import netattack as na
        >>> network = na.Network.from_links([(0, 1), (1, 2)], names=["Ann", "Bob", "Cy"])
        >>> network.find_links_not_in(network.with_links([(0, 1)])).tolist()
        [[1, 2]]
        """
        check_network(other)
        if other.n_nodes != self.n_nodes:
            raise InputError(f"{other.title} has other nodes than {self.title}.")
        if other.adjacency is self.adjacency:
            return np.empty((0, 2), dtype=np.int32)
        return np.column_stack(sp.triu(self.adjacency > other.adjacency).nonzero())

    def build_flip(self, u: Node, v: Node, score: float = 0.0) -> Flip:
        """Return the flip that removes the link (u, v) if it exists, and otherwise adds it.

        Parameters
        ----------
        u, v
            Names or indices.
        score
            The flip's `score`.

        Returns
        -------
        Flip
            The flip, which `apply_flips` applies. This network is not changed.

        Raises
        ------
        InputError
            If the network has no such node, or `score` is not a finite number.

        Examples
        --------
        >>> import netattack as na
        >>> network = na.Network.from_links([(0, 1), (1, 2)], names=["Ann", "Bob", "Cy"])
        >>> network.build_flip("Ann", "Cy")
        Flip(u=0, v=2, added=True, score=0.0, by='hand')
        """
        return Flip(self.get_node_index(u), self.get_node_index(v), not self.has_link(u, v), score)

    @cached_property
    def index_by_name(self) -> Mapping[str, int]:
        """A read-only mapping from each node's name to its index."""
        return MappingProxyType({name: index for index, name in enumerate(self.names)})

    def get_node_index(self, node: Node) -> int:
        """Return the index of `node` in `names`.

        Parameters
        ----------
        node
            A name (`str`) or an index (`int`). The string "5" is a name, never an index.

        Returns
        -------
        int
            The index, from 0 to `n_nodes` - 1.

        Raises
        ------
        InputError
            If the network has no such node. The message suggests a similar name, if there is one.

        Examples
        --------
        >>> import netattack as na
        >>> network = na.Network.from_links([(0, 1), (1, 2)], names=["Ann", "Bob", "Cy"])
        >>> network.get_node_index("Cy")
        2
        """
        if isinstance(node, str):
            if node in self.index_by_name:
                return self.index_by_name[node]
            hint = format_suggestion(node, self.names)
            raise InputError(f"{self.title} has no node named {node!r}.{hint}")
        if (type(node) is int or isinstance(node, np.integer)) and 0 <= node < len(self.names):
            return int(node)
        raise InputError(
            f"A node is a name or an index from 0 to {self.n_nodes - 1}; "
            f"got {format_short_repr(node)}."
        )

    def get_node_indices(self, nodes: Any) -> np.ndarray:
        """Return the indices of `nodes` in `names`.

        Parameters
        ----------
        nodes
            Names or indices, or a boolean mask with an entry for each node.

        Returns
        -------
        numpy.ndarray
            The indices, in the order of `nodes`.

        Raises
        ------
        InputError
            If `nodes` is a string or is not one-dimensional, or if it holds an unknown node.

        Examples
        --------
        >>> import netattack as na
        >>> network = na.Network.from_links([(0, 1), (1, 2)], names=["Ann", "Bob", "Cy"])
        >>> network.get_node_indices(["Cy", 0]).tolist()
        [2, 0]
        >>> network.get_node_indices(network.degrees > 1).tolist()
        [1]
        """
        is_integer_array = isinstance(nodes, np.ndarray) and nodes.dtype.kind in "iu"
        if is_integer_array and nodes.ndim == 1 and np.all((nodes >= 0) & (nodes < self.n_nodes)):
            return nodes.astype(np.int64)
        check_flat_list("nodes", nodes, "nodes")
        items = to_list("nodes", nodes.tolist() if hasattr(nodes, "tolist") else nodes, "nodes")
        if len(items) == self.n_nodes and all(isinstance(item, bool | np.bool_) for item in items):
            return np.flatnonzero(items)
        return np.array([self.get_node_index(node) for node in items], dtype=np.int64)

    def require_labels(self) -> np.ndarray:
        """Return `labels`, for a caller that needs at least two classes.

        Returns
        -------
        numpy.ndarray
            Each node's index in `class_names`, negative if its class is unknown.

        Raises
        ------
        InputError
            If the network has fewer than two classes.

        Examples
        --------
        >>> import netattack as na
        >>> network = na.load("karate")
        >>> network.require_labels().shape
        (34,)
        """
        if self.labels is None or len(self.class_names) < 2:
            raise InputError(f"{self.title} needs at least two node classes for this.")
        return self.labels

    @cached_property
    def fingerprint(self) -> str:
        """The SHA-256 of the names and links, by which a saved attack identifies its network."""
        digest = hashlib.sha256(json.dumps(self.names).encode())
        digest.update(self.links.astype("<i4").tobytes())
        return digest.hexdigest()

    @cached_property
    def digest(self) -> str:
        """The SHA-256 of all inputs of a model: the names, links, labels, features and split."""
        digest = hashlib.sha256(self.fingerprint.encode())
        if self.labels is not None:
            digest.update(self.labels.astype("<i8").tobytes())
        if self.features is not None:
            for array in self.features.data, self.features.indices, self.features.indptr:
                digest.update(array.astype("<f8").tobytes())
        for nodes in self.split or ():
            digest.update(np.append(nodes, -1).astype("<i8").tobytes())
        return digest.hexdigest()

    def apply_flips(self, flips: Iterable[Perturbation]) -> Network:
        """Return the network after `flips`. This network is not changed.

        Parameters
        ----------
        flips
            `Flip`s or other perturbations, which are applied in order.

        Returns
        -------
        Network
            The perturbed network.

        Raises
        ------
        InputError
            If a flip adds a self-loop or an existing link, removes a missing link, or refers to a
            node that the network lacks.

        Examples
        --------
        >>> import netattack as na
        >>> network = na.Network.from_links([(0, 1), (1, 2)], names=["Ann", "Bob", "Cy"])
        >>> network.apply_flips([na.Flip(0, 2, added=True)]).n_links
        3
        """
        perturbations = to_list("flips", flips, "Flip")
        if not perturbations:
            return self
        editor = NetworkEditor(self.names, self.adjacency, self.features)
        for perturbation in perturbations:
            check_type("A flip", perturbation, Perturbation, "a Flip")
            perturbation.apply(editor)
        return self._replace_unchecked(**editor.build_changed_fields())

    @classmethod
    def from_links(
        cls,
        links: ArrayLike,
        *,
        names: Iterable[Hashable],
        labels: ArrayLike | None = None,
        class_names: Sequence[str] | None = None,
        features: Any = None,
        **metadata: Any,
    ) -> Network:
        """Build a network from pairs of node indices.

        Parameters
        ----------
        links
            A pair of indices in `names` for each link. Direction is ignored, and duplicates and
            self-loops are dropped.
        names
            A unique name for each node. They are converted to strings.
        labels
            A class for each node: any value, with None, NaN or -1 where it is unknown. The classes
            are the sorted distinct values. By default the network has no classes.
        class_names
            The name of each class. If it is given, `labels` are indices into it.
        features
            A matrix, sparse or dense, with a row for each node. By default there are no features.
        **metadata
            Any of `attributes`, `title`, `description`, `credit`, `notes`, `builtin` and `split`,
            as for `Network`.

        Returns
        -------
        Network
            The network, with its nodes in the order of `names`.

        Raises
        ------
        InputError
            If an index is out of range, two nodes have the same name, `labels` or `features` has
            the wrong size, or a keyword is unknown.

        Examples
        --------
        >>> import netattack as na
        >>> network = na.Network.from_links(
        ...     [(0, 1), (1, 2)], names=["Ann", "Bob", "Cy"], labels=["red", "blue", None]
        ... )
        >>> network.class_names, network.labels.tolist()
        (('blue', 'red'), [1, 0, -1])
        """
        if unknown := metadata.keys() - set(METADATA_FIELDS):
            raise InputError(f"A network has no option {min(unknown)!r}.")
        node_names = arrays.validate_node_names(names)
        class_indices, classes = arrays.encode_classes(labels, class_names, len(node_names))
        adjacency = arrays.build_adjacency_from_links(links, len(node_names))
        return cls(adjacency, node_names, class_indices, classes, features, **metadata)

    @classmethod
    def from_scipy(
        cls, adjacency: Any, *, names: Iterable[Hashable] | None = None, **options: Any
    ) -> Network:
        """Build a network from an adjacency matrix.

        Parameters
        ----------
        adjacency
            A square matrix, sparse or dense. Every non-zero entry off the diagonal is a link,
            whatever its weight and direction.
        names
            A unique name for each row. The default is "0", "1", "2" and so on.
        **options
            `labels`, `class_names`, `features` and the metadata, as for `from_links`.

        Returns
        -------
        Network
            The network, with a node for each row.

        Raises
        ------
        InputError
            If `adjacency` is not a square matrix of finite numbers, or if `names` or an option
            does not fit it.

        Examples
        --------
        >>> import netattack as na
        >>> na.Network.from_scipy([[0, 5, 0], [0, 0, 1], [0, 0, 0]]).links.tolist()
        [[0, 1], [1, 2]]
        """
        links, node_count = arrays.extract_matrix_links(adjacency)
        return cls.from_links(links, names=arrays.resolve_node_names(names, node_count), **options)

    @classmethod
    def from_networkx(cls, graph: nx.Graph, *, label: str | None = None, **options: Any) -> Network:
        """Build a network from a networkx graph.

        Parameters
        ----------
        graph
            Any networkx graph. Directions and weights are ignored, and parallel edges and
            self-loops are dropped. Its node attributes become `attributes`.
        label
            The node attribute that holds the class. By default the network has no classes.
        **options
            `class_names`, `features` and the metadata except `attributes`, as for `from_links`.

        Returns
        -------
        Network
            The network, with the nodes in the graph's order. Each name is `str(node)`.

        Raises
        ------
        InputError
            If `graph` is not a networkx graph, no node has the attribute `label`, two nodes
            convert to the same name, or an option is invalid.

        Examples
        --------
        >>> import netattack as na
        >>> import networkx as nx
        >>> na.Network.from_networkx(nx.karate_club_graph(), label="club").class_names
        ('Mr. Hi', 'Officer')
        """
        return cls.from_links(**conversions.extract_networkx_arguments(graph, label, options))

    @classmethod
    def from_pyg(cls, data: Data, **options: Any) -> Network:
        """Build a network from a PyTorch Geometric graph.

        Parameters
        ----------
        data
            One `torch_geometric.data.Data`, with `edge_index`. The values of `x` and the class
            indices in `y` are kept; a negative or NaN class is unknown. `train_mask`, `val_mask`
            and `test_mask` become the split.
        **options
            `names`, `class_names` and the metadata except `split`, as for `from_links`. By
            default, nodes and classes are named by their indices.

        Returns
        -------
        Network
            The network. Its `notes` say whether directions were merged, or duplicate links,
            self-loops, weights or edge attributes were dropped.

        Raises
        ------
        InputError
            If `data` is not one graph with `edge_index`, `y` or a mask does not hold one valid
            value for each node, two masks overlap, or an option is invalid.

        Examples
        --------
        >>> import netattack as na
        >>> import torch
        >>> from torch_geometric.data import Data
        >>> data = Data(edge_index=torch.tensor([[0, 1], [1, 2]]), num_nodes=3)
        >>> na.Network.from_pyg(data).notes
        ('Merged directions: every link now runs both ways.',)
        """
        return cls.from_links(**conversions.extract_pyg_arguments(data, options))

    def to_networkx(self) -> nx.Graph:
        """Convert this network to a networkx graph.

        Returns
        -------
        networkx.Graph
            A new graph whose nodes are `names`. A node whose class is known has the name of that
            class in the attribute `class`. Features, attributes and the split are omitted.

        Examples
        --------
        >>> import netattack as na
        >>> network = na.Network.from_links([(0, 1), (1, 2)], names=["Ann", "Bob", "Cy"])
        >>> list(network.to_networkx().edges)
        [('Ann', 'Bob'), ('Bob', 'Cy')]
        """
        return conversions.to_networkx(self.names, self.links, self.labels, self.class_names)

    def to_pyg(self) -> Data:
        """Convert this network to a PyTorch Geometric graph.

        Returns
        -------
        torch_geometric.data.Data
            `edge_index` has each link in both directions. If the network has features, labels or a
            split, there are also a dense `x`, `y` (-1 where unknown), or `train_mask`, `val_mask`
            and `test_mask`.

        Examples
        --------
        >>> import netattack as na
        >>> network = na.Network.from_links([(0, 1), (1, 2)], names=["Ann", "Bob", "Cy"])
        >>> network.to_pyg().edge_index.tolist()
        [[0, 1, 1, 2], [1, 0, 2, 1]]
        """
        return conversions.to_pyg(self.adjacency, self.features, self.labels, self.split)

    def to_scipy(self) -> sp.csr_array:
        """Return a writable copy of `adjacency`.

        Returns
        -------
        scipy.sparse.csr_array
            A symmetric float32 matrix of 0 and 1, with an empty diagonal.

        Examples
        --------
        >>> import netattack as na
        >>> network = na.Network.from_links([(0, 1), (1, 2)], names=["Ann", "Bob", "Cy"])
        >>> network.to_scipy().toarray().tolist()
        [[0.0, 1.0, 0.0], [1.0, 0.0, 1.0], [0.0, 1.0, 0.0]]
        """
        return self.adjacency.copy()

    def with_links(self, links: np.ndarray) -> Network:
        """Return a copy of this network in which `links` replace all of its links.

        Parameters
        ----------
        links
            A pair of node indices for each link. Direction is ignored, and duplicates and
            self-loops are dropped.

        Returns
        -------
        Network
            A network with the same nodes, classes, features and split.

        Raises
        ------
        InputError
            If `links` does not consist of pairs of valid node indices.

        Examples
        --------
        >>> import netattack as na
        >>> network = na.Network.from_links([(0, 1), (1, 2)], names=["Ann", "Bob", "Cy"])
        >>> network.with_links([(2, 0)]).links.tolist()
        [[0, 2]]
        """
        return self._replace_unchecked(
            adjacency=arrays.build_adjacency_from_links(links, self.n_nodes)
        )

    def mask_labels(self, nodes: Sequence[int] | np.ndarray) -> Network:
        """Return a copy of this network from which a model cannot read the classes of `nodes`.

        Parameters
        ----------
        nodes
            Names, indices or a boolean mask.

        Returns
        -------
        Network
            A network in which the label of each of `nodes` is -2. A label of -1 (unknown) stays.

        Raises
        ------
        InputError
            If the network has fewer than two classes, or lacks one of `nodes`.

        Examples
        --------
        >>> import netattack as na
        >>> network = na.load("karate")
        >>> network.mask_labels([0, 1]).labels[:2].tolist()
        [-2, -2]
        """
        labels = self.require_labels().copy()
        indices = self.get_node_indices(nodes)
        labels[indices] = np.where(labels[indices] == UNKNOWN_LABEL, UNKNOWN_LABEL, MASKED_LABEL)
        return self._replace_unchecked(labels=freeze_value(labels))

    def with_classes(self, labels: ArrayLike | None) -> Network:
        """Return a copy of this network with other classes.

        Parameters
        ----------
        labels
            A class for each node: any value, with None, NaN or -1 where it is unknown. If `labels`
            itself is None, the classes are removed.

        Returns
        -------
        Network
            A network whose `class_names` are the sorted distinct values of `labels`.

        Raises
        ------
        InputError
            If `labels` does not hold one value for each node.

        Examples
        --------
        >>> import netattack as na
        >>> network = na.Network.from_links([(0, 1), (1, 2)], names=["Ann", "Bob", "Cy"])
        >>> network.with_classes(["red", "blue", "red"]).labels.tolist()
        [1, 0, 1]
        """
        class_indices, class_names = arrays.encode_classes(labels, None, self.n_nodes)
        return self._replace_unchecked(labels=freeze_value(class_indices), class_names=class_names)

    def with_split(self, train: Any, validation: Any = (), test: Any = None) -> Network:
        """Return a copy of this network with a fixed split, which every model then uses.

        Parameters
        ----------
        train, validation, test
            The nodes of each set, as names, indices or a boolean mask. By default `validation` is
            empty, and `test` is all nodes outside the other two.

        Returns
        -------
        Network
            A network whose `split` has the sorted node indices `train`, `validation` and `test`.

        Raises
        ------
        InputError
            If `train` is empty, a node is in two sets, or the network lacks a node.

        Examples
        --------
        >>> import netattack as na
        >>> network = na.load("karate")
        >>> print(network.with_split(train=[0, 33], validation=[1, 32]).split)
        2 training, 2 validation and 30 test nodes
        """
        test = None if test is None else self.get_node_indices(test)
        split = Split.from_parts(
            self.n_nodes, self.get_node_indices(train), self.get_node_indices(validation), test
        )
        return self._replace_unchecked(split=validate_split(split, self.names))


def replace_links_unchecked(network: Network, indptr: np.ndarray, indices: np.ndarray) -> Network:
    """Return `network` with the links in the CSR arrays `indptr` and `indices`.

    This is `with_links` for a kernel's output. The arrays must be sorted and describe a symmetric
    matrix; they are neither validated nor copied.
    """
    return network._replace_unchecked(
        adjacency=arrays.build_unchecked_adjacency(network.adjacency, indptr, indices)
    )


def check_network(network: object) -> None:
    """Raise `InputError` unless `network` is a `Network`."""
    if not isinstance(network, Network):
        type_name = type(network).__name__
        raise InputError(
            f"Expected a Network, from load or Network.from_networkx; got a {type_name}."
        )


def check_node_count(network: Network, method: str, max_nodes: int) -> None:
    """Raise `InputError` if `network` has more than `max_nodes`, the limit of `method`."""
    if network.n_nodes > max_nodes:
        raise InputError(
            f"{method} takes at most {max_nodes:,} nodes; {network.title} has {network.n_nodes:,}."
        )
