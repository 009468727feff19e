"""The interface of one change to a network."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import Field, asdict, fields, replace
from typing import Any, ClassVar, NamedTuple, Self

from .editor import NetworkEditor
from .errors import check_choice

MANUAL_AUTHOR = "hand"  # the author of a perturbation that no attack chose

Link = tuple[int, int]  # two node indices, the lower one first
NodeNames = Sequence[str] | Mapping[int, str]  # by node index

_TYPES_BY_KIND: dict[str, type[Perturbation]] = {}


class Description(NamedTuple):
    """The phrases that describe a perturbation, in lower case except for node names."""

    imperative: str  # "add"
    past_tense: str  # "added"
    subject: str  # "Ann – Bob"


class Perturbation(ABC):
    """A change that applies itself to a network, serializes itself and describes itself.

    A subclass is a frozen dataclass, declared as `class Name(Perturbation, kind="name")`. Saved
    attacks and URLs identify it by `kind`, which consists of lower-case letters and hyphens. Its
    fields hold JSON values. Files and URLs may hold any value, so `__post_init__` validates them.
    The last two fields are `score: float = 0.0` and `by: str = MANUAL_AUTHOR`.
    """

    __dataclass_fields__: ClassVar[dict[str, Field[Any]]]
    kind: ClassVar[str]
    score: float  # the attack's own measure of this change
    by: str  # the method that chose it, or MANUAL_AUTHOR

    def __init_subclass__(cls, kind: str | None = None) -> None:
        super().__init_subclass__()
        if kind is not None:
            cls.kind = kind
            _TYPES_BY_KIND[kind] = cls

    @abstractmethod
    def apply(self, editor: NetworkEditor) -> None:
        """Make this change in `editor`, or raise `InputError` if it does not fit the network."""

    @property
    @abstractmethod
    def nodes(self) -> tuple[int, ...]:
        """The indices of the nodes that it touches: at least one."""

    @property
    def added_links(self) -> tuple[Link, ...]:
        """The links that it adds."""
        return ()

    @property
    def removed_links(self) -> tuple[Link, ...]:
        """The links that it removes."""
        return ()

    @property
    def key(self) -> Hashable:
        """Identifies the part of the network that it changes. An attack changes each part once."""
        return self.kind, self.nodes

    def with_author(self, author: str) -> Self:
        """Return a copy with `by` set to `author`."""
        return replace(self, by=author)

    def normalize(self) -> Self:
        """Return a copy without score and author, so that equal changes compare equal."""
        return replace(self, score=0.0, by=MANUAL_AUTHOR)

    @abstractmethod
    def describe(self, names: NodeNames, first_node: int | None = None) -> Description:
        """Return its description. If it touches `first_node`, the subject names that node first."""

    def describe_repetition(self, names: NodeNames, step: int) -> str:
        """Return why it is refused after a perturbation with the same `key` at `step`."""
        subject = self.describe(names).subject
        return f"Step {step} changed {subject}, and nothing is changed twice."

    def to_json_entry(self, names: NodeNames) -> dict[str, Any]:
        """Return its entry in a saved attack, where `names` are those of `nodes`."""
        return {"kind": self.kind, "names": [names[node] for node in self.nodes], **asdict(self)}

    @classmethod
    def from_json_entry(cls, entry: Mapping[str, Any]) -> Self:
        """Invert `to_json_entry`."""
        return cls(**{field.name: entry[field.name] for field in fields(cls)})

    @abstractmethod
    def to_url_text(self) -> str:
        """Return its fields, except `score` and `by`, as text with no `.`, `:` or `~`."""

    @classmethod
    @abstractmethod
    def from_url_text(cls, text: str, editor: NetworkEditor) -> Self:
        """Invert `to_url_text` on the network in `editor`, or raise `ValueError`."""

    def to_csv_row(self, names: NodeNames) -> dict[str, str]:
        """Return its cells in the columns `source`, `target` and `change`. Any may be missing."""
        _, past_tense, subject = self.describe(names)
        return {"source": names[self.nodes[0]], "change": f"{past_tense} {subject}"}

    def to_python(self) -> str:
        """Return an expression that constructs it, in a script that imports netattack as `na`."""
        return repr(self)


def get_perturbation_type(kind: str) -> type[Perturbation]:
    """Return the subclass of `Perturbation` that was declared with `kind`."""
    check_choice("kind", kind, _TYPES_BY_KIND)
    return _TYPES_BY_KIND[kind]
