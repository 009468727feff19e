"""The perturbation of one link."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from math import isfinite
from sys import float_info
from typing import Any, Self

import numpy as np

from .editor import NetworkEditor
from .errors import MAX_NODES, InputError, check_flag, check_integer, check_number, check_type
from .perturbation import MANUAL_AUTHOR, Description, Link, NodeNames, Perturbation

URL_PATTERN = re.compile(r"(\d{1,9})-(\d{1,9})", re.ASCII)


@dataclass(frozen=True)
class Flip(Perturbation, kind="flip"):
    """The addition or removal of one link. It is immutable and hashable.

    `Network.build_flip` builds one from node names, and determines `added` itself.

    Parameters
    ----------
    u, v
        The indices of the link's endpoints, in either order.
    added
        True if the link is added, False if it is removed.
    score
        The attack's own measure of this flip, such as its gradient. See `attack` for each method's.
    by
        The method that chose it, or "hand" for a manual flip. It is ignored by `==`.

    Raises
    ------
    InputError
        If an argument has the wrong type, or `score` is not finite. Whether the flip fits a network
        is checked when it is applied.

    Examples
    --------
    >>> import netattack as na
    >>> flip = na.Flip(9, 0, added=True)
    >>> flip.pair, flip.by
    ((0, 9), 'hand')
    >>> na.load("karate").apply_flips([flip]).has_link(0, 9)
    True
    """

    u: int
    v: int
    added: bool
    score: float = 0.0
    by: str = field(default=MANUAL_AUTHOR, compare=False)

    def __post_init__(self) -> None:
        types = type(self.u), type(self.v), type(self.added), type(self.score), type(self.by)
        if types == (int, int, bool, float, str) and isfinite(self.score):
            return  # the checks below would slow every attack
        check_integer("u", self.u, 0, MAX_NODES - 1)
        check_integer("v", self.v, 0, MAX_NODES - 1)
        check_flag("added", self.added)
        check_number("score", self.score, -float_info.max, float_info.max)
        check_type("by", self.by, str, "text")
        vars(self).update(
            u=int(self.u), v=int(self.v), added=bool(self.added), score=float(self.score)
        )

    @property
    def pair(self) -> Link:
        """The two node indices, the lower one first."""
        return (self.u, self.v) if self.u < self.v else (self.v, self.u)

    def apply(self, editor: NetworkEditor) -> None:
        editor.change_link(self.u, self.v, self.added)

    @property
    def nodes(self) -> tuple[int, int]:
        return self.u, self.v

    @property
    def added_links(self) -> tuple[Link, ...]:
        return (self.pair,) if self.added else ()

    @property
    def removed_links(self) -> tuple[Link, ...]:
        return () if self.added else (self.pair,)

    @property
    def key(self) -> Link:
        return self.pair

    def with_author(self, author: str) -> Self:
        # This is called for every flip of an attack, and `replace` is several times slower.
        return type(self)(self.u, self.v, self.added, self.score, author)

    def normalize(self) -> Self:
        return type(self)(*self.pair, self.added)

    def describe(self, names: NodeNames, first_node: int | None = None) -> Description:
        u, v = (self.v, self.u) if self.v == first_node else (self.u, self.v)
        subject = f"{names[u]} – {names[v]}"
        if self.added:
            return Description("add", "added", subject)
        return Description("remove", "removed", subject)

    def describe_repetition(self, names: NodeNames, step: int) -> str:
        subject = self.describe(names).subject
        return f"{subject} was flipped at step {step}, and a pair is flipped only once."

    def to_json_entry(self, names: NodeNames) -> dict[str, Any]:
        # `kind` is omitted, because an entry without it is read as a flip.
        return {
            "u": self.u,
            "v": self.v,
            "names": [names[self.u], names[self.v]],
            "added": self.added,
            "score": self.score,
            "by": self.by,
        }

    @classmethod
    def from_json_entry(cls, entry: Mapping[str, Any]) -> Self:
        # A file can hold 100,000 flips, so this avoids calling `fields` for each.
        return cls(entry["u"], entry["v"], entry["added"], entry["score"], entry["by"])

    def to_url_text(self) -> str:
        return f"{self.u}-{self.v}"

    @classmethod
    def from_url_text(cls, text: str, editor: NetworkEditor) -> Self:
        match = URL_PATTERN.fullmatch(text)
        if match is None:
            raise ValueError(f"text must be two node indices; got {text!r}.")
        u, v = map(int, match.groups())
        if u == v:
            raise InputError("A link needs two different nodes.")
        return cls(u, v, added=not editor.has_link(u, v))

    def to_csv_row(self, names: NodeNames) -> dict[str, str]:
        change = self.describe(names).past_tense
        return {"source": names[self.u], "target": names[self.v], "change": change}

    def to_python(self) -> str:
        return f"na.Flip({self.u}, {self.v}, {self.added}, by={self.by!r})"


def stack_flip_pairs(flips: Iterable[Flip]) -> np.ndarray:
    """Return an array with the `pair` of each of `flips` as a row."""
    return np.array([flip.pair for flip in flips], dtype=int).reshape(-1, 2)


def extract_flips(perturbations: Iterable[Perturbation]) -> tuple[Flip, ...]:
    """Return a flip for each link that `perturbations` add or remove, in their order."""
    flips = []
    for perturbation in perturbations:
        if isinstance(perturbation, Flip):
            flips.append(perturbation)
        else:
            score, author = perturbation.score, perturbation.by
            flips += [Flip(u, v, False, score, author) for u, v in perturbation.removed_links]
            flips += [Flip(u, v, True, score, author) for u, v in perturbation.added_links]
    return tuple(flips)
