"""Writes a group of variables as one pickle, streamed into chunks, and reads it back."""

from __future__ import annotations

import functools
import io
import json
import linecache
import pickle
from binascii import a2b_base64
from types import CellType, CodeType, FunctionType, ModuleType  # type: ignore[attr-defined,unused-ignore]
from typing import Any, Iterator

from ..compiler import remember_source
from ..effects import library_objects
from ..stale_imports import follows_its_module
from ..value_types import package_of
from ..variables import Namespace
from ..vendor import cloudpickle
from . import classes, definitions, standard_objects
from .arrays import SMALL_BYTES, ArrayReducer
from .chunks import CHUNK_BYTES, ChunkStore
from .journal import Group
from .process_objects import FILES, find_in_library, library_references, reduce_file
from .snapshot import Snapshot

# Beside a group's variables: the objects that something outside holds, and the order of its sets.
HELD = " held"
ORDERS = " orders"


class SessionPickler(cloudpickle.Pickler):  # type: ignore[misc]
    def __init__(self, snapshot: Snapshot, namespace: Namespace, imported: set[str]) -> None:
        super().__init__(snapshot, protocol=5, buffer_callback=snapshot.take_buffer)
        self.sources: dict[str, str] = {}
        self.kinds: set[type] = set()
        self.references = library_references()
        self._snapshot, self._namespace, self._imported = snapshot, namespace, imported
        self._arrays = ArrayReducer(snapshot)

    def reducer_override(self, value: Any) -> Any:
        kind = type(value)
        if id(value) in self.references:
            return self.references[id(value)].__reduce__()
        place = library_objects.place_of(value)
        if place:
            return find_in_library, (*place, kind.__name__)
        self.kinds.add(kind)
        if kind is FunctionType and value.__globals__ is self._namespace:
            return definitions.reduce_function(value)
        if issubclass(kind, (FunctionType, type)) and follows_its_module(value):
            return definitions.find_definition, (value.__module__, value.__qualname__)
        if kind is FunctionType and definitions.is_session_dispatcher(value):
            return definitions.reduce_dispatcher(value)
        if kind is functools.cached_property:
            return definitions.reduce_cached_property(value)
        if kind is definitions.CachedFunction and value.__module__ == "__main__":
            return definitions.reduce_cached(value)
        if kind is CellType:
            return definitions.reduce_cell(value)
        if kind is ModuleType:
            return definitions.reduce_module(value, self._imported)
        if kind is CodeType:
            self._snapshot.has_code = True
            if value.co_filename.startswith("<cell"):
                self.sources[value.co_filename] = "".join(linecache.getlines(value.co_filename))
        if kind in FILES:
            return reduce_file(value)
        if kind.__name__ == "TemporaryDirectory" and kind.__module__ == "tempfile":
            # Putting a copy in its place would free it, and so delete the files.
            raise TypeError("it owns a temporary folder")
        if issubclass(kind, BaseException) and classes.has_own_constructor(kind):
            return classes.reduce_exception(value)
        for reduce in (self._reduce_database, self._arrays.reduce, standard_objects.reduce):
            reduced = reduce(value)
            if reduced is not NotImplemented:
                return reduced
        reduced = super().reducer_override(value)
        return classes.adapt_class(value, reduced) if issubclass(kind, type) else reduced

    def _reduce_database(self, value: Any) -> Any:
        package = package_of(value)
        if package == "sqlite3":
            from .databases import sqlite

            return sqlite.reduce(value)
        if package in ("duckdb", "_duckdb"):
            from .databases import duckdb

            return duckdb.reduce(value, self._snapshot)
        if package == "sqlalchemy" or (isinstance(value, type) and hasattr(value, "_sa_registry")):
            from .databases import sqlalchemy

            return sqlalchemy.reduce(value, self._namespace)
        return NotImplemented


def dump(values: Namespace, snapshot: Snapshot, namespace: Namespace, imported: set[str]) -> set[type]:
    """Returns the classes of the objects that it copied."""
    pickler = SessionPickler(snapshot, namespace, imported)
    # Pickle does not ask how to reduce a plain list or dict, such as sys.path.
    pickler.dump({name: pickler.references.get(id(value), value) for name, value in values.items()})
    if pickler.sources:
        snapshot.write(pickle.dumps(pickler.sources, 5))
    return pickler.kinds


class ChunkReader(io.RawIOBase):
    def __init__(self, chunks: Iterator[bytes]) -> None:
        self._chunks = chunks
        self._current = io.BytesIO()

    def readable(self) -> bool:
        return True

    def readinto(self, target: Any) -> int:
        count = self._current.readinto(target)
        if not count:
            self._current = io.BytesIO(next(self._chunks, b""))
            count = self._current.readinto(target)
        return count


def stored_size(group: Group, store: ChunkStore) -> int:
    """An estimate, from the manifest alone."""
    manifest = json.loads(store.get(group["manifest"]))
    chunks = len(manifest["stream"]) * CHUNK_BYTES + len(manifest.get("extras", ())) * SMALL_BYTES
    return int(sum(manifest["sizes"]) + chunks)


def load(group: Group, store: ChunkStore) -> Namespace:
    manifest: dict[str, Any] = {"sizes": [], "buffers": []}
    if "data" in group:
        chunks = iter([a2b_base64(group["data"])])
    else:
        manifest = json.loads(store.get(group["manifest"]))
        chunks = store.get_checked(manifest["stream"])
    stream = io.BufferedReader(ChunkReader(chunks), 1 << 16)
    with store.reading_buffers(manifest["sizes"], manifest["buffers"]) as buffers:
        values: Namespace = pickle.load(stream, buffers=buffers)
    if stream.peek(1):
        for filename, source in pickle.load(stream).items():
            remember_source(filename, source.rstrip("\n"))
    return values
