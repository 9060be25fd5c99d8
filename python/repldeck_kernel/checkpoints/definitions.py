"""Pickles the session's functions so that they load into the live namespace, with closures still shared."""

from __future__ import annotations

import functools
import sys
import time
from contextlib import suppress
from importlib import import_module
from types import CellType, CodeType, FunctionType, ModuleType  # type: ignore[attr-defined,unused-ignore]
from typing import Any, Iterable, Iterator

from ..locations import fields_of
from . import restoration

CachedFunction = type(functools.lru_cache()(len))
FUNCTION_ATTRIBUTES = (
    "__name__",
    "__qualname__",
    "__module__",
    "__doc__",
    "__defaults__",
    "__kwdefaults__",
    "__dict__",
)


def make_function(code: CodeType, closure: Any) -> FunctionType:
    return FunctionType(code, vars(sys.modules["__main__"]), None, None, closure)


def set_attributes(target: object, attributes: dict[str, Any]) -> None:
    for name, value in attributes.items():
        setattr(target, name, value)


def make_cell() -> CellType:
    return CellType()


def make_module(name: str, submodules: list[str]) -> ModuleType:
    for submodule in submodules:
        with suppress(ImportError):
            import_module(submodule)
    restoration.current().imported.update(submodules)
    return import_module(name)


def find_definition(module: str, name: str) -> Any:
    return getattr(import_module(module), name)


def reduce_function(function: FunctionType) -> Any:
    attributes = {name: getattr(function, name) for name in FUNCTION_ATTRIBUTES}
    # From Python 3.14, annotations are evaluated when read, and may name something undefined.
    with suppress(NameError):
        attributes["__annotations__"] = function.__annotations__
    return make_function, (function.__code__, function.__closure__), attributes, None, None, set_attributes


def make_cached(function: Any, parameters: dict[str, Any], answers: int = 0) -> Any:
    if answers:
        restoration.current().differences.append(f"the cache of {function.__qualname__} is now empty")
    return functools.lru_cache(**parameters)(function)


def reduce_cached(cached: Any) -> Any:
    """It would pickle as a name to look up in __main__. Its answers cannot be put back."""
    parameters = getattr(cached, "cache_parameters", lambda: {"maxsize": cached.cache_info().maxsize})()
    # Its answers cannot be seen either, so any use of it counts as a change.
    return make_cached, (cached.__wrapped__, parameters, cached.cache_info().currsize and time.time_ns())


def clear_module_caches(modules: Iterable[str]) -> Iterator[str]:
    """A cached function of the user's own modules must not answer from a state that has been undone."""
    for module in modules:
        for name, value in list(fields_of(sys.modules.get(module)).items()):
            members = (
                list(vars(value).values()) if isinstance(value, type) and value.__module__ == module else []
            )
            for each in [value, *members]:
                if type(each) is CachedFunction and each.__module__ == module and each.cache_info().currsize:
                    each.cache_clear()
                    yield f"{module}:{name}"


def is_session_dispatcher(function: FunctionType) -> bool:
    is_dispatcher = function.__globals__ is vars(functools) and "registry" in vars(function)
    return is_dispatcher and function.__module__ == "__main__"


def register_all(dispatcher: Any, registry: dict[type, Any]) -> None:
    for kind, function in registry.items():
        dispatcher.register(kind, function)


def reduce_dispatcher(function: Any) -> Any:
    """Its cache is of weak references, which do not pickle."""
    registry = dict(function.registry)
    return functools.singledispatch, (function.__wrapped__,), registry, None, None, register_all


def reduce_cached_property(cached: Any) -> Any:
    """Before Python 3.12 it holds a lock."""
    return functools.cached_property, (cached.func,), {"attrname": cached.attrname}


def reduce_cell(cell: CellType) -> Any:
    try:
        return make_cell, (), {"cell_contents": cell.cell_contents}, None, None, set_attributes
    except ValueError:
        return make_cell, ()


def reduce_module(module: ModuleType, imported: set[str]) -> Any:
    """`import a.b` binds only `a`, so the submodules that cells imported go with it."""
    name = module.__name__
    if sys.modules.get(name) is not module:
        return NotImplemented
    return make_module, (name, sorted(each for each in imported if each.startswith(f"{name}.")))
