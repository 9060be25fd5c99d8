"""Finds the texts in a value, for the hub to judge, and pickles a value with the secret ones replaced.

Both go by way of pickle, which reaches all that a data file would hold.
"""

from __future__ import annotations

import io
import pickle
import re
import sys
from contextlib import suppress
from typing import Any, Callable, Iterable

from ..value_types import package_of

PAGE_CHARS = 100_000
#: A shorter secret is replaced only where it is a whole text.
SHORTEST_PART = 6


def rebuilding(value: Any) -> Any:
    """How to make a column of text from Python's own strings. Its library would pickle it as one buffer."""
    package, name = package_of(value), type(value).__name__
    library = sys.modules.get(package)
    if library is None:
        return NotImplemented
    if package == "pandas" and name.startswith("Arrow") and has_text(getattr(value, "dtype", None)):
        return library.array, (list(value), value.dtype)
    if package == "polars" and name == "DataFrame":
        return library.DataFrame, (value.get_columns(),)
    if package == "polars" and name == "Series" and has_text(value.dtype):
        return library.Series, (value.name, value.to_list(), value.dtype)
    if package == "pyarrow" and name.endswith("Array") and has_text(value.type):
        if name == "ChunkedArray":
            return library.chunked_array, ([value.to_pylist()], value.type)
        return library.array, (value.to_pylist(), value.type)
    if package == "numpy" and name == "ndarray" and value.dtype.kind in "SU" and value.size:
        return library.array, (value.tolist(), value.dtype.kind)
    return NotImplemented


def has_text(dtype: Any) -> bool:
    return bool(re.search(r"\bstr\b|string|categorical|binary", str(dtype), re.IGNORECASE))


def text_of(value: Any) -> str | None:
    if type(value) is str:
        return value
    if type(value) in (bytes, bytearray) and b"\0" not in value:
        with suppress(UnicodeDecodeError):
            return str(value, "utf-8")
    return None


def named_parts(value: Any) -> Iterable[tuple[Any, Any]]:
    """An object's attributes come as its dict."""
    if isinstance(value, dict):
        return dict.items(value)
    if isinstance(value, tuple):
        return zip(getattr(value, "_fields", ()), value)
    if package_of(value) in ("pandas", "polars") and type(value).__name__ == "DataFrame":
        columns = value.get_columns() if package_of(value) == "polars" else [c for _, c in value.items()]
        texts = [each for each in columns if each.dtype == object or has_text(each.dtype)]
        return ((column.name, cell) for column in texts for cell in column.to_list())
    if package_of(value) == "pandas" and type(value).__name__ == "Series":
        return value.items() if value.dtype == object or has_text(value.dtype) else ()
    return ()


class TextPickler(pickle.Pickler):
    """What `replace` returns for an object stands in for it, as its persistent id."""

    def __init__(self, file: Any, replace: Callable[[Any], Any]) -> None:
        super().__init__(file, 4)
        self._replace = replace

    def persistent_id(self, value: Any) -> Any:
        return self._replace(value)

    def reducer_override(self, value: Any) -> Any:
        return rebuilding(value)


class Nowhere:
    def write(self, data: bytes) -> None:
        pass


def texts_in(name: str, value: Any) -> list[tuple[str, str]]:
    """Each text once, with the name that it stands under."""
    found: dict[tuple[str, str], None] = {}
    named: set[str] = set()

    def note(label: Any, part: Any) -> None:
        if isinstance(label, str) and (text := text_of(part)):
            found[label, text] = None
            named.add(text)

    def visit(part: Any) -> None:
        if type(part) in (int, float, bool):
            return
        if text := text_of(part):
            if text not in named:
                note("", text)
            return
        for label, inner in named_parts(part):
            for each in inner if type(inner) in (list, tuple) else [inner]:
                note(label, each)

    note(name, value)
    TextPickler(Nowhere(), visit).dump(value)
    return list(found)


def pages_of(texts: list[tuple[str, str]]) -> list[list[tuple[str, str]]]:
    pages: list[list[tuple[str, str]]] = []
    room = 0
    for label, text in texts:
        if room <= 0:
            pages.append([])
            room = PAGE_CHARS
        pages[-1].append((label, text))
        room -= len(text) + 20
    return pages


def masked_pickle(value: Any, marks: dict[str, str]) -> bytes | None:
    """With each secret replaced by its mark. None if the value holds no secret."""
    if not marks:
        return None
    secrets = sorted(marks, key=len, reverse=True)
    forms = (re.escape(each) if len(each) >= SHORTEST_PART else rf"\A{re.escape(each)}\Z" for each in secrets)
    pattern = re.compile("|".join(forms))
    has_secret = False

    def replace(part: Any) -> Any:
        nonlocal has_secret
        text = text_of(part)
        if not text or not pattern.search(text):
            return None
        has_secret = True
        masked = pattern.sub(lambda match: marks[match[0]], text)
        return masked if isinstance(part, str) else type(part)(masked, "utf-8")

    file = io.BytesIO()
    TextPickler(file, replace).dump(value)
    data = file.getvalue()
    bare = re.sub(rb"\$\{masked\.\w+\}", b"", data)
    if any(each.encode("utf-8", "replace") in bare for each in secrets if len(each) >= SHORTEST_PART):
        raise TypeError("it holds a secret in a form that cannot be masked")
    return data if has_secret else None
