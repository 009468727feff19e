"""An attack's result: a log of perturbations, from which every attacked network follows."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from os import PathLike
from typing import Any

from ..attack_specs.lookup import find_attack_spec
from ..core.constraints import MODES, UNLIMITED, Constraints
from ..core.display import MAX_CARD_ITEMS, format_html_card
from ..core.errors import (
    MAX_LINKS,
    MAX_NODES,
    InputError,
    check_choice,
    check_integer,
    check_seed,
    check_type,
    to_list,
)
from ..core.flip import extract_flips
from ..core.formatting import pluralize
from ..core.frozen import PRIMITIVE_TYPES, Frozen, FrozenMap
from ..core.network import Flip, Network, check_network
from ..core.perturbation import Perturbation
from ..models.adapters import to_model
from ..models.base import Model
from ..runtime.atomic_write import write_file
from ..runtime.paths import to_path
from .consistency import check_budget, check_constraints
from .model_record import ModelRecord, build_model_record
from .saved import decode_trace, encode_trace, translate_read_errors


@dataclass(frozen=True, eq=False)
class Trace(Frozen):
    """The immutable result of an attack: its flips in order, and the settings that produced them.

    `attack`, `attack_network`, `hide_links`, `diff` and `Trace.load` return one. Construct one
    directly for flips from elsewhere. Each parameter below is also a read-only attribute.

    Parameters
    ----------
    source
        The network that was attacked. None only for a trace that was loaded without its network.
    flips
        The `Flip`s, or other perturbations, in the order in which they were applied.
    method
        The name of the attack.
    target
        The index of the attacked node, or None if the attack has no single target.
    mode
        "unlimited" (any link), "direct" (the target's links) or "indirect" (all other links). None
        states no restriction.
    budget
        The maximum number of flips. With no `mode`, 0 states no limit.
    seed
        The attack's random seed.
    options
        The method's other keyword arguments. Each value is text, a number, a bool or None.
    given
        How many of the first `flips` were passed to the attack as `start`.
    secret
        The pairs of node indices that `hide_links` protects.
    view
        The settings with which the dashboard displayed the trace.
    stop_reason
        Why there are fewer flips than `budget`, or None.
    model
        The attacked model. None if there was none, or if the trace was loaded from a file.
    model_record
        What a saved attack stores of the model: its name, seed, defence and output for `target`.

    Raises
    ------
    InputError
        If an argument has the wrong type or is out of range. `check_flips` checks the flips against
        the network.

    Examples
    --------
    >>> import netattack as na
    >>> trace = na.Trace(na.load("karate"), [na.Flip(0, 9, added=True)], "manual", target=0)
    >>> trace
    <Trace: 1 flip by manual on 1 in Karate club>
    >>> trace.network.n_links, trace.network_at(1).n_links
    (78, 79)
    """

    source: Network | None
    flips: tuple[Perturbation, ...]
    method: str
    target: int | None = None
    mode: str | None = None
    budget: int = 0
    seed: int = 0
    options: Mapping[str, Any] = field(default_factory=dict)
    given: int = 0
    secret: tuple[tuple[int, int], ...] = ()
    view: Mapping[str, Any] = field(default_factory=dict)
    stop_reason: str | None = None
    model: Model | None = None
    model_record: ModelRecord | None = None

    def __post_init__(self) -> None:
        check_type("source", self.source, Network | None, "a Network")
        flips = tuple(to_list("flips", self.flips, "Flip"))
        for flip in {type(flip): flip for flip in flips}.values():  # one of each type suffices
            check_type("A flip", flip, Perturbation, "a Flip")
        check_type("method", self.method, str, "a name")
        if self.mode is not None:
            check_choice("mode", self.mode, MODES)
        check_integer("budget", self.budget, 0, MAX_LINKS)
        check_seed(self.seed)
        check_integer("given", self.given, 0, len(flips))
        check_type("stop_reason", self.stop_reason, str | None, "text")
        check_type("model_record", self.model_record, ModelRecord | None, "a ModelRecord")
        self._set_fields(
            flips=flips,
            model=None if self.model is None else to_model(self.model),
            target=None if self.target is None else self._validate_node(self.target),
            secret=tuple(map(self._validate_secret_pair, to_list("secret", self.secret, "pairs"))),
            **{name: int(getattr(self, name)) for name in ("budget", "seed", "given")},
            **{name: _validate_settings(name, getattr(self, name)) for name in ("options", "view")},
        )

    def __repr__(self) -> str:
        return f"<Trace: {self.headline}>"

    def _repr_html_(self) -> str:
        rows = []
        for step, perturbation in enumerate(self.flips[:MAX_CARD_ITEMS], start=1):
            names = {node: self._get_node_name(node) for node in perturbation.nodes}
            description = perturbation.describe(names)
            rows.append((step, description.imperative, description.subject, perturbation.by))
        omitted_count = len(self.flips) - len(rows)
        return format_html_card(
            self.headline,
            ("Step", "Flip", "Link", "By") if rows else (),
            rows,
            f"… and {omitted_count:,} more." if omitted_count else "",
            self.stop_reason or "",
            "" if self.target is None else "na.view(trace) steps through it.",
        )

    def _get_node_name(self, node: int) -> str:
        if self.source and 0 <= node < self.source.n_nodes:
            return self.source.names[node]
        return f"position {node}"

    def _validate_node(self, node: int) -> int:
        check_integer("A node", node, 0, (self.source.n_nodes if self.source else MAX_NODES) - 1)
        return int(node)

    def _validate_secret_pair(self, pair: object) -> tuple[int, ...]:
        endpoints = to_list("A secret link", pair, "two indices")
        if len(endpoints) != 2:
            raise InputError(f"A secret link has two ends; got {len(endpoints)}.")
        return tuple(map(self._validate_node, endpoints))

    @property
    def headline(self) -> str:
        """The number of flips, the method, the target and the network, in one line."""
        headline = f"{pluralize(len(self.flips), 'flip')} by {self.method}"
        if self.target is not None:
            headline += f" on {self._get_node_name(self.target)}"
        if self.source:
            headline += f" in {self.source.title}"
        return f"{headline}, transferred from a GCN" if self.is_transferred else headline

    @property
    def constraints(self) -> Constraints:
        """The constraints that `target` and `mode` put on a flip."""
        return Constraints(self.target, self.mode or UNLIMITED)

    @cached_property
    def link_flips(self) -> tuple[Flip, ...]:
        """The links that `flips` add or remove, for code that concerns links alone."""
        return extract_flips(self.flips)

    @property
    def is_transferred(self) -> bool:
        """Whether the flips were chosen on a GCN, although the attacked model is another kind."""
        spec = find_attack_spec(self.method)
        if self.model:
            is_gcn = self.model.get_gradient_model() is not None
        else:
            is_gcn = self.model_record is None or self.model_record.is_plain_gcn
        return spec is not None and spec.is_transferred(is_victim_surrogate=is_gcn)

    def check_flips(self) -> None:
        """Check that the flips can be applied to `network`, in order.

        Raises
        ------
        InputError
            If a flip does not fit the network, or if the trace was loaded without its network.

        Examples
        --------
        >>> import netattack as na
        >>> trace = na.Trace(na.load("karate"), [na.Flip(0, 1, added=True)], "manual")
        >>> trace.check_flips()
        Traceback (most recent call last):
            ...
        netattack.core.errors.InputError: Cannot add a link between '1' and '2'.
        """
        self.network_at(len(self.flips))

    def _check_settings(self) -> None:
        """Raise `InputError` if `mode` or `budget` rules out `flips`."""
        check_constraints(self.flips, self.given, self.constraints)
        if self.mode is not None or self.budget:  # the defaults state no limit
            check_budget(len(self.flips), self.given, self.budget, self.model_record)

    @cached_property
    def network(self) -> Network:
        """The network before the first flip: `source` without the links in `secret`."""
        if self.source is None:
            raise InputError("This trace needs its network: use Trace.load(path, network=...).")
        return self.source.apply_flips(
            Flip(u, v, added=False) for u, v in self.secret if self.source.has_link(u, v)
        )

    def network_at(self, step: int) -> Network:
        """Return the network after the first `step` flips.

        Parameters
        ----------
        step
            From 0, which gives `network`, to `len(flips)`.

        Returns
        -------
        Network
            The perturbed network.

        Raises
        ------
        InputError
            If `step` is out of range, a flip does not fit the network, or the trace was loaded
            without its network.

        Examples
        --------
        >>> import netattack as na
        >>> trace = na.attack(na.load("karate"), "5", method="dice", budget=2)
        >>> flip = trace.flips[0]
        >>> trace.network_at(1).has_link(flip.u, flip.v) == flip.added
        True
        """
        check_integer("step", step, 0, len(self.flips))
        return self.network.apply_flips(self.flips[:step])

    def to_json(self) -> str:
        """Return the text that `save` writes.

        Returns
        -------
        str
            One JSON object with the settings, the flips and the network's fingerprint. It holds no
            model weights, and no links except the flipped and secret ones.

        Raises
        ------
        InputError
            If the flips contradict the network, `mode` or `budget`, or if the trace was loaded
            without its network.

        Examples
        --------
        >>> import json
        >>> import netattack as na
        >>> trace = na.attack(na.load("karate"), "5", method="dice", budget=2)
        >>> json.loads(trace.to_json())["target_name"]
        '5'
        """
        self.check_flips()
        self._check_settings()
        fields = dict(vars(self))
        network = self.network
        if self.model and self.target is not None:
            fields["model_record"] = build_model_record(self.model, network, self.target)
        return encode_trace(self.source or network, fields)

    @staticmethod
    def from_json(
        data: bytes, file_name: str, network: Network | None, *other_networks: Network
    ) -> Trace:
        """Parse a saved attack. `load` does the same for a path.

        Parameters
        ----------
        data
            The output of `to_json`, as bytes or text.
        file_name
            The name by which error messages refer to `data`.
        network
            The network that was attacked. With None, a built-in network is loaded automatically.
        *other_networks
            Networks to try if `network` is None and the attack was not on a built-in one.

        Returns
        -------
        Trace
            The trace. If there was no network to try, its `source` is None, and its flips can be
            read but not applied.

        Raises
        ------
        InputError
            If `data` is not a saved attack, is damaged, has a newer format version, or was saved
            on another network.

        Examples
        --------
        >>> import netattack as na
        >>> trace = na.attack(na.load("karate"), "5", method="dice", budget=2)
        >>> na.Trace.from_json(trace.to_json(), "attack.json", None).flips == trace.flips
        True
        """
        check_type("data", data, bytes | bytearray | str, "the text of a saved attack")
        check_type("file_name", file_name, str, "text")
        for other_network in other_networks:
            check_network(other_network)
        if network is not None:
            check_network(network)
        with translate_read_errors(file_name):
            trace = Trace(**decode_trace(data, network, other_networks))
            if trace.source:
                trace.check_flips()
            trace._check_settings()
        return trace

    def save(self, path: str | PathLike[str]) -> None:
        """Write this trace to a JSON file, which `Trace.load` and the dashboard open.

        Parameters
        ----------
        path
            The file to create or replace. If writing fails, an existing file is left intact.

        Raises
        ------
        InputError
            If `path` cannot be written, or for the reasons given under `to_json`.

        Examples
        --------
        >>> import pathlib, tempfile
        >>> import netattack as na
        >>> trace = na.attack(na.load("karate"), "5", method="dice", budget=2)
        >>> with tempfile.TemporaryDirectory() as directory:
        ...     path = pathlib.Path(directory, "attack.json")
        ...     trace.save(path)
        ...     path.exists()
        True
        """
        write_file(path, f"{self.to_json()}\n".encode())

    @staticmethod
    def load(path: str | PathLike[str], network: Network | None = None) -> Trace:
        """Read a trace that `save`, the dashboard or the command line wrote.

        Parameters
        ----------
        path
            The JSON file.
        network
            The network that was attacked. It can be omitted for a built-in network, which is
            loaded automatically.

        Returns
        -------
        Trace
            The trace, with `model_record` instead of `model`. If the network is neither built in
            nor given, its `source` is None, and its flips can be read but not applied.

        Raises
        ------
        InputError
            If the file cannot be read, is not a saved attack, is damaged, has a newer format
            version, or was saved on another network.

        Examples
        --------
        >>> import pathlib, tempfile
        >>> import netattack as na
        >>> trace = na.attack(na.load("karate"), "5", method="dice", budget=2)
        >>> with tempfile.TemporaryDirectory() as directory:
        ...     path = pathlib.Path(directory, "attack.json")
        ...     trace.save(path)
        ...     na.Trace.load(path)
        <Trace: 2 flips by dice on 5 in Karate club>
        """
        file = to_path(path)
        try:
            return Trace.from_json(file.read_bytes(), file.name, network)
        except OSError as error:
            raise InputError(f"{path}: {error.strerror}.") from error


def _validate_settings(name: str, values: Mapping[str, Any]) -> FrozenMap:
    """Return `values`, the field `name`, as a read-only mapping from text to primitive values."""
    check_type(name, values, Mapping, "a mapping")
    for key, value in values.items():
        check_type(f"A key of {name}", key, str, "text")
        check_type(
            f"{name}[{key!r}]", value, tuple(PRIMITIVE_TYPES), "text, a number, True, False or None"
        )
    return FrozenMap(values)
