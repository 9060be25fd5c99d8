"""Notices when a project file that the session imported has changed on disk."""

from __future__ import annotations

import builtins
import os
import sys
from contextlib import suppress
from types import FunctionType
from typing import Any, Iterable

from .locations import fields_of, is_users_module


def stamp_of(path: str) -> tuple[int, int] | None:
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size


def drop_unsafe_bytecode(path: str, cached: object) -> None:
    """Python tells a file's versions apart by size and whole seconds. Bytecode from the second of the last
    edit would hide another edit in that second, from a reload and from every later process.
    """
    with suppress(OSError):
        if isinstance(cached, str) and abs(os.stat(cached).st_mtime - os.stat(path).st_mtime) < 1:
            os.remove(cached)


def _reloader() -> Any:
    if "IPython.extensions.autoreload" in sys.modules:
        with suppress(AttributeError, KeyError):
            return vars(builtins)["get_ipython"]().magics_manager.registry["AutoreloadMagics"]._reloader
    return None


def autoreload_time(name: str, path: str) -> object:
    """The time of the file that %autoreload last took in. It may patch a module, which keeps its spec."""
    reloader = _reloader()
    return reloader.modules_mtimes.get(name) if reloader and path not in reloader.failed else None


def follows_its_module(definition: Any) -> bool:
    """Whether it is an earlier copy of a function or class, which %autoreload patches to match the latest."""
    reloader = _reloader()
    if not reloader:
        return False
    module, name = getattr(definition, "__module__", ""), definition.__qualname__
    latest = fields_of(sys.modules.get(module)).get(name, definition)
    return (
        latest is not definition
        and any(each() is definition for each in reloader.old_objects.get((module, name), ()))
        and getattr(latest, "__code__", None) == getattr(definition, "__code__", None)
    )


class StaleImports:
    def __init__(self) -> None:
        self._known = set(sys.modules)
        # By module name: its file, the file's stamp, and its spec, which a reload replaces.
        self._watched: dict[str, tuple[str, object, object]] = {}
        self._stale: set[str] = set()
        self._autoreload_times: dict[str, object] = {}
        self._reloaded: set[str] = set()
        # The files whose loading the cell's error cut short. A reload replaces the spec even then.
        self._unfinished: set[object] = set()

    def fail(self, error: BaseException) -> None:
        self._unfinished = {error.filename} if isinstance(error, SyntaxError) else set()
        link = error.__traceback__
        while link:
            if link.tb_frame.f_code.co_name == "<module>":
                self._unfinished.add(link.tb_frame.f_code.co_filename)
            link = link.tb_next

    def old_copies(self, namespace: dict[str, Any], read: Iterable[str]) -> list[str]:
        """A reload leaves behind what `from … import` bound, and instances of the old classes."""
        old = sorted(name for name in read if self._reloaded and self._is_replaced(namespace.get(name)))
        note = (
            f"From before a reload, and so with the old code: {', '.join(old[:10])}. Import or make it again."
        )
        return [note] * bool(old)

    def _is_replaced(self, value: object) -> bool:
        held: Any = value if issubclass(type(value), (type, FunctionType)) else type(value)
        module = getattr(held, "__module__", None)
        if not isinstance(module, str) or module not in self._reloaded:
            return False
        now = fields_of(sys.modules.get(module)).get(held.__qualname__, held)
        if type(held) is type(now) is FunctionType:
            return bool(held.__code__ != now.__code__ or held.__closure__ is not now.__closure__)
        return now is not held and issubclass(type(now), type)

    def notes(self, has_used_own_modules: bool) -> list[str]:
        """Explains each change once, and names it again whenever old code may have run."""
        if len(sys.modules) != len(self._known):
            self._watch_new_modules()
        notes, still = [], []
        for name, (path, stamp, spec) in self._watched.items():
            fields = fields_of(sys.modules.get(name))
            now, spec_now = stamp_of(path), fields.get("__spec__")
            was_autoreloaded = self._was_autoreloaded(name, path)
            if spec_now is not spec and fields.get("__file__") in self._unfinished:
                self._stale.add(name)
            elif was_autoreloaded or spec_now is not spec:
                self._stale.discard(name)
                (self._reloaded.discard if was_autoreloaded else self._reloaded.add)(name)
                drop_unsafe_bytecode(path, fields.get("__cached__"))
            elif now and now != stamp:
                self._stale.add(name)
                notes.append(
                    f"{path} has changed since it was imported, and the session still has the old code. "
                    f"Reload it with: import importlib, {name}; importlib.reload({name}). "
                    f'Then repeat any "from {name} import".'
                )
            elif name in self._stale and has_used_own_modules:
                still.append(name)
            self._watched[name] = (path, now, spec_now)
        self._unfinished.clear()
        reminder = f"The session still has the old code of {', '.join(still)}. importlib.reload gets the new."
        return notes[:5] + [reminder] * bool(still)

    def _was_autoreloaded(self, name: str, path: str) -> bool:
        before, now = self._autoreload_times.get(name), autoreload_time(name, path)
        if now is None or now == before:
            return False
        # The first time that it records is only what it found when it was turned on.
        self._autoreload_times[name] = now
        with suppress(OSError):
            return before is not None and now == os.stat(path).st_mtime
        return False

    def _watch_new_modules(self) -> None:
        before, self._known = self._known, set(sys.modules)
        for name in self._known - before:
            fields = fields_of(sys.modules.get(name))
            if is_users_module(sys.modules.get(name)):
                path = fields["__file__"]
                self._watched[name] = (os.path.abspath(path), stamp_of(path), fields.get("__spec__"))
                drop_unsafe_bytecode(path, fields.get("__cached__"))
