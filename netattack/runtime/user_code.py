"""A user's function or model, as a value that caches, workers and saved work can hold."""

import hashlib
import inspect
import pickle
import sys
import sysconfig
from annotationlib import Format
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from threading import RLock
from types import BuiltinFunctionType, CodeType, FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np

from ..core.errors import InputError
from ..core.frozen import PRIMITIVE_TYPES
from ..core.network import Network
from .paths import PACKAGE_DIRECTORY

INSTALLED_DIRECTORIES = (
    str(PACKAGE_DIRECTORY),
    *map(sysconfig.get_path, ("stdlib", "purelib", "platlib")),
)
ATOMIC_TYPES = bytes, bytearray, complex, range, slice, np.generic
# Attributes that Python adds to a class: its line number, and caches that are filled on access.
IGNORED_CLASS_ATTRIBUTES = (
    "__slotnames__",
    "__firstlineno__",
    "__annotate_func__",
    "__annotations_cache__",
)
_pickle_lock = RLock()  # a trained model may hold a defence that is a `UserCallable` too
# A user's annotations may name types that are imported only for a type checker.
get_signature = partial(inspect.signature, annotation_format=Format.STRING)


@dataclass(frozen=True)
class UserCallable:
    """A user's function or trained model. Two are equal only if they hold the same object."""

    name: str
    version: str  # a digest of its code, and of the values that the code reads
    value: Any = field(compare=False, repr=False)

    def __eq__(self, other: object) -> bool:
        is_same = isinstance(other, UserCallable) and self.value is other.value
        return is_same and hash(self) == hash(other)

    def __reduce__(self) -> tuple:
        return _unpickle_callable, (
            self.name,
            self.version,
            _pickle_by_value(self.name, self.value),
        )

    def find_packages(self) -> set[str]:
        """Return names that include every top-level package that the value refers to or imports."""
        visited: dict[int, Any] = {}
        deque(_iterate_digest_parts(self.value, visited), maxlen=0)  # exhausts the iterator
        names: list[str] = []
        for value in visited.values():
            if isinstance(value, ModuleType):
                names.append(value.__name__)
            elif isinstance(value, CodeType):  # for an import inside a function
                names += value.co_names
            elif isinstance(value, FunctionType | BuiltinFunctionType | type):
                names.append(value.__module__ or "")
        return {name.partition(".")[0] for name in names}


@dataclass(frozen=True)
class PickledByValue[T]:
    """Wraps a value that may hold a user's code, such as a trained model, to send to a worker."""

    name: str  # for an error message
    value: T

    def __reduce__(self) -> tuple:
        return _unpickle_value, (self.name, _pickle_by_value(self.name, self.value))


def wrap_user_callable(value: Any, name: str | None = None) -> UserCallable:
    """Return `value` with its version, under `name` or else under its own name."""
    digest = hashlib.sha256()
    for part in _iterate_digest_parts(value, {}):
        if not isinstance(part, ModuleType):
            digest.update(part if isinstance(part, bytes) else ascii(part).encode())
    function = value.func if isinstance(value, partial) else value
    name = name or getattr(function, "__name__", type(function).__name__).strip("<>")
    return UserCallable(name, digest.hexdigest()[:16], value)


def accepts_arguments(function: Callable, *names: str) -> bool:
    """Return whether `function` can be called with one positional argument for each of `names`."""
    try:
        get_signature(function).bind(*names)
    except TypeError, ValueError:
        return False
    return True


def _pickle_by_value(name: str, value: Any) -> bytes:
    """Include the user's modules in the pickle: a worker may lack them, or hold older ones."""
    import cloudpickle

    with _pickle_lock:
        registered_names = cloudpickle.list_registry_pickle_by_value()
        modules = {
            part
            for part in _iterate_digest_parts(value, {})
            if isinstance(part, ModuleType) and part.__name__ not in registered_names
        }
        for module in modules:
            cloudpickle.register_pickle_by_value(module)
        try:
            return cloudpickle.dumps(value)
        except (TypeError, pickle.PicklingError) as error:
            raise InputError(f"{name} cannot go to a worker ({error}). Use jobs=1.") from error
        finally:
            for module in modules:
                cloudpickle.unregister_pickle_by_value(module)


def _unpickle_callable(name: str, version: str, data: bytes) -> UserCallable:
    return UserCallable(name, version, pickle.loads(data))


def _unpickle_value(name: str, data: bytes) -> PickledByValue:
    return PickledByValue(name, pickle.loads(data))


def _iterate_digest_parts(value: Any, visited: dict[int, Any]) -> Iterator[Any]:
    """Yield the primitive values that identify `value`, and the user's modules that it uses.

    `visited` receives every non-primitive object that is reached, by id.
    """
    if type(value) in PRIMITIVE_TYPES or isinstance(value, ATOMIC_TYPES):
        yield value
    elif id(value) not in visited:
        visited[id(value)] = value  # the reference keeps its id from being reused
        if isinstance(value, FunctionType | type) and (module := _find_user_module(value)):
            yield module
        for child in _list_children(value):
            yield from _iterate_digest_parts(child, visited)


def _find_user_module(value: Any) -> ModuleType | None:
    """Return the module that defines `value`, if it is a user's file, or else None."""
    module = sys.modules.get(value.__module__)
    return module if hasattr(module, "__file__") and not _is_installed(module) else None


def _is_installed(module: ModuleType | None) -> bool:
    """Return whether `module` is built in, or belongs to netattack or an installed library."""
    if module is None or module.__name__ == "__main__":
        return False
    return (getattr(module, "__file__", None) or INSTALLED_DIRECTORIES[0]).startswith(
        INSTALLED_DIRECTORIES
    )


def _list_children(value: Any) -> list[Any]:
    """Return the values on which the behaviour of `value` directly depends.

    An installed module, function or class is represented by its name, not by its code.
    """
    if isinstance(value, ModuleType):
        members = {} if _is_installed(value) else vars(value)
        members = {name: member for name, member in members.items() if not name.startswith("__")}
        return [value.__name__, members]
    if isinstance(value, FunctionType | type) and _is_installed(sys.modules.get(value.__module__)):
        return [value.__qualname__, getattr(value, "__wrapped__", None)]
    match value:
        case FunctionType(__code__=code):
            global_values = {
                name: value.__globals__.get(name) for name in _list_referenced_names(code)
            }
            closure_values = [cell.cell_contents for cell in value.__closure__ or ()]
            return [code, global_values, closure_values, value.__defaults__, value.__kwdefaults__]
        case CodeType():
            # The file name and line numbers change with a comment or a new Jupyter kernel.
            return [value.co_code, value.co_consts, value.co_names]
        case type():
            members = {
                name: member
                for name, member in vars(value).items()
                if name not in IGNORED_CLASS_ATTRIBUTES
            }
            return [value.__bases__, members]
        case partial():
            return [value.func, value.args, value.keywords]
        case MethodType():
            return [value.__func__, value.__self__]
        case Network():
            return [value.digest]
        case np.ndarray():
            return [value.shape, value.tolist() if value.dtype == object else value.tobytes()]
        case Mapping():
            return list(value.items())
        case set() | frozenset():
            return sorted(map(ascii, value))
        case list() | tuple():
            return [type(value), *value]
    if hasattr(type(value), "get_digest_parts"):  # a spec
        return value.get_digest_parts()
    if hasattr(value, "to_dense") and hasattr(value, "detach"):  # a torch tensor
        return [value.detach().cpu().to_dense().double().numpy()]
    if hasattr(value, "state_dict") and hasattr(value, "forward"):  # a torch module
        # PyG's `inspector` attribute is only a cache.
        members = {name: member for name, member in vars(value).items() if name != "inspector"}
        return [type(value), members]
    if hasattr(value, "to_numpy"):  # from pandas
        return [value.to_numpy()]
    try:
        return [type(value), value.__getstate__()]
    except Exception:  # the value has no state that can be pickled, as for an open file
        return [type(value)]


def _list_referenced_names(code: CodeType) -> list[str]:
    """Return the global and attribute names that `code` and its nested functions refer to."""
    names = list(code.co_names)
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            names += _list_referenced_names(constant)
    return names
