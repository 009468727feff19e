"""The lookup of attacks, victims, embeddings, defences and link predictors.

A public function resolves its argument once, and all code behind it holds the spec.
"""

from collections.abc import Callable, Iterable
from dataclasses import KW_ONLY, dataclass
from typing import Any, NamedTuple

from ..core.errors import InputError, check_choice
from .user_code import UserCallable, accepts_arguments, wrap_user_callable


@dataclass(frozen=True, eq=False, repr=False)
class Spec:
    """All that the package knows of one method.

    A spec is hashable and pickles, and its repr is the same in every process. To keep that, declare
    a subclass with the same `dataclass` arguments, and give it only functions that have a name in
    their module.
    """

    name: str  # in arguments, URLs and saved files
    title: str  # on pages and in figures
    _: KW_ONLY
    version: int | str = 1  # raised when its results change, so that saved results are recomputed
    user_callable: UserCallable | None = None  # None for a built-in method

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Spec) and self._get_identity() == other._get_identity()

    def __hash__(self) -> int:
        return hash((self.name, self.version))

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.name}, version {self.version}>"

    def _get_identity(self) -> tuple:
        return type(self), self.name, self.version, self.user_callable

    def get_digest_parts(self) -> list[Any]:
        """Return what represents this spec in the version of a user's value that holds it."""
        return [self.user_callable or self.name]


class UserRole[S: Spec](NamedTuple):
    """How a user's function becomes a spec."""

    description: str  # for error messages, such as "an attack"
    signatures: tuple[tuple[str, ...], ...]  # the parameter names of each accepted form
    build_spec: Callable[[UserCallable], S]
    wrap_function: Callable[[Any], UserCallable] = wrap_user_callable


class Registry[S: Spec](dict[str, S]):
    """The specs of one kind of method, by name and in the order of the menus.

    Parameters
    ----------
    parameter
        The name of the argument that selects one, for error messages.
    specs
        The built-in specs.
    user_role
        Without it, `resolve` refuses functions.

    >>> Registry("colour", [Spec("red", "Red")]).resolve("red").title
    'Red'
    """

    def __init__(
        self, parameter: str, specs: Iterable[S], user_role: UserRole[S] | None = None
    ) -> None:
        super().__init__()
        self.parameter = parameter
        self.user_role = user_role
        for spec in specs:
            self.register(spec)

    def register(self, spec: S) -> None:
        """Add `spec` under its name, which must be new."""
        if spec.name in self:
            raise ValueError(f"A {self.parameter} named {spec.name!r} is already registered.")
        self[spec.name] = spec

    def resolve(self, value: Any, parameter: str | None = None) -> S:
        """Return the spec for a name, a user's function or a spec, or raise `InputError`.

        `parameter` replaces the registry's in the error message. A function is not registered.
        """
        if isinstance(value, Spec):
            return value  # type: ignore[return-value]
        if self.user_role and callable(value):
            return self.build_user_spec(self._wrap_function(value, self.user_role))
        check_choice(parameter or self.parameter, value, self)
        return self[value]

    def build_user_spec(self, user_callable: UserCallable) -> S:
        """Return a spec with the name and the version of `user_callable`. Needs `user_role`."""
        assert self.user_role
        return self.user_role.build_spec(user_callable)

    @staticmethod
    def _wrap_function(function: Callable, role: UserRole[S]) -> UserCallable:
        user_callable = role.wrap_function(function)
        if not any(accepts_arguments(function, *names) for names in role.signatures):
            expected = ", ".join(role.signatures[0])
            raise InputError(f"As {role.description}, {user_callable.name} must take ({expected}).")
        return user_callable
