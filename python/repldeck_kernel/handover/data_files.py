"""Writes values as files that plain libraries read, with the source that reads them."""

from __future__ import annotations

import ast
import io
import json
import os
import pickle
import re
from contextlib import suppress
from types import ModuleType
from typing import Any

from ..value_types import package_of
from .digests import digest_of
from .texts import masked_pickle, pages_of, texts_in

DEFINITIONS = (ast.Import, ast.ImportFrom, ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
NEEDS_REPLDECK = re.compile(rb"repldeck_(kernel|data)")
#: A smaller value goes into the source.
LITERAL_CHARS = 4000

_pages: list[list[tuple[str, str]]] = []


def definitions_in(code: str) -> dict[str, str]:
    """The source of what the cell imports and defines, which no data file can hold."""
    found: dict[str, str] = {}
    lines = code.split("\n")
    with suppress(SyntaxError):
        for statement in ast.parse(code).body:
            if not isinstance(statement, DEFINITIONS):
                continue
            decorators = getattr(statement, "decorator_list", [])
            source = ast.get_source_segment(code, statement) or ""
            if decorators:
                source = "\n".join(lines[decorators[0].lineno - 1 : statement.end_lineno])
            for each in getattr(statement, "names", [statement]):
                name = getattr(each, "asname", None) or each.name.partition(".")[0]
                found[name] = "" if source.startswith(("import repldeck", "from repldeck")) else source
    return found


def as_literal(value: Any) -> str | None:
    with suppress(Exception):
        if type(value) in (str, int, float, list, tuple, dict) and len(json.dumps(value)) < LITERAL_CHARS:
            return repr(value) if digest_of(ast.literal_eval(repr(value))) == digest_of(value) else None
    return None


def as_json(value: Any, path: str) -> str | None:
    text = json.dumps(value, allow_nan=False)
    if digest_of(json.loads(text)) != digest_of(value):
        return None
    with open(path + ".json", "w", encoding="utf-8") as file:
        file.write(text)
    return "_load_json({})"


def as_parquet(value: Any, path: str) -> str | None:
    package = package_of(value)
    if type(value).__name__ != "DataFrame" or package not in ("pandas", "polars"):
        return None
    (value.to_parquet if package == "pandas" else value.write_parquet)(path + ".parquet")
    if digest_of(__import__(package).read_parquet(path + ".parquet")) != digest_of(value):
        return None
    return f"import {package}\n{package}.read_parquet({{}})"


class Unmasking(str):
    def __repr__(self) -> str:
        return f"_unmasked({str(self)!r})"


class LiteralUnpickler(pickle.Unpickler):
    def persistent_load(self, text: str) -> Unmasking:
        return Unmasking(text)


def as_pickle(data: bytes, path: str) -> str:
    if NEEDS_REPLDECK.search(data):
        raise TypeError("it is one of ReplDeck's own objects")
    with open(path + ".pickle", "wb") as file:
        file.write(data)
    return "_load_pickle({})"


def write_one(target: str, value: Any, path: str, is_alone: bool, marks: dict[str, str]) -> str:
    masked = masked_pickle(value, marks)
    if is_alone and (literal := as_literal(value)):
        return f"{target} = {repr(LiteralUnpickler(io.BytesIO(masked)).load()) if masked else literal}"
    for ending, write in [(".json", as_json), (".parquet", as_parquet)] if is_alone and not masked else []:
        with suppress(Exception):
            if reader := write(value, path):
                break
        with suppress(OSError):
            os.remove(path + ending)
    else:
        ending, reader = ".pickle", as_pickle(masked or pickle.dumps(value, 4), path)
    *imports, call = reader.split("\n")
    file = f"_data({os.path.basename(path) + ending!r})"
    return "\n".join([*imports, f"{target} = {call.format(file)}"])


def next_texts(namespace: dict[str, Any], name: str, code: str, is_first: bool) -> list[tuple[str, str]]:
    """A page of the texts that a variable's data file would hold. An empty one is the last."""
    if is_first:
        value = namespace.get(name)
        is_source = isinstance(value, ModuleType) or name in definitions_in(code)
        _pages[:] = [] if is_source else pages_of(texts_in(name, value))
    return _pages.pop(0) if _pages else []


def write_values(
    namespace: dict[str, Any],
    names: list[str],
    together: list[str],
    prefix: str,
    code: str,
    marks: list[tuple[str, str]],
) -> dict[str, Any]:
    """`together` were changed in place, and go in one file so that what they share stays shared.

    `marks` are the secrets, each with what stands in for it until the export reads it from the environment.
    """
    defined = definitions_in(code)
    lines = list(dict.fromkeys(filter(None, defined.values())))
    failed: dict[str, str] = {}
    wanted = [name for name in names if name in namespace and name not in defined]
    shared = [name for name in wanted if name in together]
    groups = [[name] for name in wanted if name not in shared] + ([shared] if shared else [])
    for index, group in enumerate(groups):
        value = namespace[group[0]] if len(group) == 1 else [namespace[name] for name in group]
        try:
            if isinstance(value, ModuleType):
                lines.append(f"import {value.__name__} as {group[0]}")
            else:
                # Two names may differ only in case, which some file systems ignore.
                path = f"{prefix}-{index + 1}-{group[0]}"
                lines.append(write_one(", ".join(group), value, path, len(group) == 1, dict(marks)))
        except Exception as error:
            failed.update(dict.fromkeys(group, str(error)))
    return {"code": "\n".join(lines), "failed": failed}
