"""Tells a file's format by its content, and opens it as a source of rows."""

from __future__ import annotations

from functools import partial

from .encodings import encoding_label
from .files import DataFile
from .json_source import JsonSource, looks_like_json
from .plan import TableOptions
from .source import Source
from .text_source import TextSource


def format_of(file: DataFile) -> str:
    head = file.head
    if head.startswith(b"PAR1"):
        return "parquet"
    if head.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        return "workbook"
    if head.startswith(b"SQLite format 3\0"):
        return "sqlite"
    return "duckdb" if head[8:12] == b"DUCK" and b"\0" in head[12:20] else "text"


def open_source(file: DataFile, options: TableOptions, is_thorough: bool = True) -> Source:
    """For text and workbooks."""
    path = str(file.path.absolute())
    if format_of(file) == "workbook":
        from .workbook import SheetSource, Workbook

        return SheetSource(Workbook(path), options)
    encoding = file.encoding(options.encoding, is_thorough)
    texts = partial(file.texts, encoding)
    is_json = looks_like_json(file.head[:8000].decode(encoding, "ignore"))
    source = (
        JsonSource(path, texts, file.size())
        if is_json
        else TextSource(path, texts, file.size(), options, file)
    )
    source.description += f", {encoding_label(encoding, is_guess=not options.encoding)}"
    source.plan.layout.update(encoding=encoding, compression=file.compression)
    return source
