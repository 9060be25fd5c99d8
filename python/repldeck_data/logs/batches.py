"""Reads a file or a text as tables of entries, a few megabytes at a time."""

from __future__ import annotations

import csv
import io
from collections import deque
from datetime import datetime
from itertools import chain, islice
from typing import Any, Callable, Iterable, Iterator, TypeVar

import pandas as pd

from repldeck_kernel.errors import DeckError

from ..loading.delimited import split_rows
from ..loading.encodings import encoding_label
from ..loading.files import DataFile
from ..loading.headings import find_table
from ..loading.opening import format_of
from ..loading.plan import TableOptions
from ..loading.portable import json_frame
from ..loading.tables import read_table
from ..outcome import listed
from .clock import Clock
from .entries import Entries, read_entries
from .levels import Scale, guess_scale, is_number, level_of
from .options import Dimensions, LogOptions
from .records import entries_of_table
from .roles import roles_of

COLUMNS = ["timestamp", "level", "message", "source", "raw"]
BATCH_CHARS = 6_000_000
BATCH_ROWS = 50_000
MAX_FIELD_COLUMNS = 200

Result = TypeVar("Result")


class LogSource:
    """One file or value. What it says of itself is complete once it has been read."""

    def __init__(self, options: LogOptions, name: str = "", written: datetime | None = None) -> None:
        self._options, self._clock = options, Clock(options, name, written or datetime.now())
        self._entries: Callable[[], Iterable[Entries]] = list
        self._scale: Scale | None = None
        self._numbers: set[str] = set()
        self._fields: dict[str, None] = {}
        self.formats: dict[str, None] = {}
        self.notes: dict[str, None] = {}
        self.joined_lines = self.blank_lines = self.chars = 0

    @classmethod
    def of_file(cls, file: DataFile, options: LogOptions) -> LogSource:
        source = cls(options, file.path.name, datetime.fromtimestamp(file.path.stat().st_mtime))
        encoding = file.encoding(options.encoding) if format_of(file) == "text" else None
        if not encoding or "".join(file.head[:200].decode(encoding, "ignore").split()).startswith('[{"'):
            table, kind, _, _ = read_table(file, TableOptions(date_order=options.date_order))
            return source.from_table(table, kind)
        if encoding != "utf-8":
            source._note(f"The encoding is {encoding_label(encoding, not options.encoding)}.")
        return source.from_texts(lambda: file.texts(encoding, "replace"))

    def from_table(self, table: Any, kind: str) -> LogSource:
        self._entries = lambda: entries_of_table([(table, None)], self._options.dimensions, kind)
        return self

    def from_texts(self, texts: Callable[[], Iterable[str]]) -> LogSource:
        """Each text is whole lines."""
        self._entries = lambda: self._read_texts(texts)
        return self

    def read(self, keep: Callable[[Iterator[Any]], Result]) -> Result:
        """`keep` takes the batches, and is called again if their times had to be revised."""
        kept = keep(self._batches())
        if self._clock.must_read_again():
            kept = keep(self._batches())
        self._note(*self._clock.notes)
        if self._numbers:
            self._note(self._about_numbers())
        if len(self._fields) > MAX_FIELD_COLUMNS:
            self._note(f"Of the fields, the first {MAX_FIELD_COLUMNS} are columns; raw has them all.")
        return kept

    def _note(self, *notes: str) -> None:
        self.notes.update(dict.fromkeys(notes))

    def _read_texts(self, texts: Callable[[], Iterable[str]]) -> Iterator[Entries]:
        dimensions, tail = self._options.dimensions, self._options.tail

        def lines() -> Iterator[str]:
            return chain.from_iterable(map(io.StringIO, texts()))

        if _is_table(lines(), dimensions):
            rows, separator = split_rows(lines())
            sheet = find_table(rows)
            records = iter(deque(sheet.rows, tail) if tail else sheet.rows)
            names = dict(enumerate(sheet.names))
            tables = (
                (pd.DataFrame(batch, dtype=object).rename(columns=names), list(map(separator.join, batch)))
                for batch in iter(lambda: list(islice(records, BATCH_ROWS)), [])
            )
            yield from entries_of_table(tables, dimensions, "CSV")
            self._note(*sheet.notes)
            return
        if dimensions:
            self._note("These lines are not a table, so dimensions was not used.")
        yield from read_entries(_blocks(deque(lines(), tail) if tail else texts()))

    def _batches(self) -> Iterator[Any]:
        self.joined_lines = self.blank_lines = self.chars = 0
        for entries in self._entries():
            self.joined_lines += entries.joined_lines
            self.blank_lines += entries.blank_lines
            if entries.raws:
                self.chars += sum(map(len, entries.raws)) + len(entries.raws)
                self.formats.update(dict.fromkeys(entries.formats))
                self._note(*(note for roles in entries.roles for note in roles.notes))
                yield self._frame(entries)

    def _frame(self, entries: Entries) -> Any:
        names: dict[str | None, str | None] = {}
        columns = [
            self._clock.read(entries),
            pd.Series(self._levels(entries), dtype=object),
            _texts(entries.messages),
            pd.Series(list(map(names.setdefault, entries.sources, entries.sources)), dtype=object),
            _texts(entries.raws),
        ]
        frame, fields = pd.DataFrame(dict(zip(COLUMNS, columns))), entries.fields
        is_table = isinstance(fields, pd.DataFrame)
        if not is_table and not any(fields):
            return frame
        found = dict.fromkeys(fields if is_table else chain.from_iterable(filter(None, fields)))
        self._fields.update(found if len(self._fields) <= MAX_FIELD_COLUMNS else {})
        kept = [name for name in islice(self._fields, MAX_FIELD_COLUMNS) if name in found]
        if not is_table:
            fields = json_frame(
                pd.DataFrame([each or {} for each in fields], columns=kept, dtype=object), "columns", []
            )
        others = fields.iloc[:, :MAX_FIELD_COLUMNS].reset_index(drop=True)
        return pd.concat(
            [frame, others.rename(columns={name: f"{name}_field" for name in [*COLUMNS, "file"]})], axis=1
        )

    def _levels(self, entries: Entries) -> list[str | None]:
        levels = {text: level_of(text) if text else None for text in set(entries.levels)}
        numbers = {text for text in levels if text and is_number(text)}
        if numbers and not self._scale:
            numbered = (
                (int(level), message)
                for level, message in zip(entries.levels, entries.messages)
                if level and level in numbers
            )
            self._scale = guess_scale(numbered, {key for roles in entries.roles for key in roles.keys})
        self._numbers |= numbers
        if self._scale:
            levels.update({text: self._scale.level(int(text)) for text in numbers})
        return list(map(levels.__getitem__, entries.levels))

    def _about_numbers(self) -> str:
        numbers = sorted(map(int, self._numbers))
        if not self._scale:
            return f"The levels are numbers on no known scale, and were kept: {listed(numbers, 8)}."
        meanings = listed([f"{number} is {self._scale.level(number)}" for number in numbers], 8)
        return f"The levels are numbers, and their scale is a guess ({self._scale.name}): {meanings}."


def _texts(values: list[str]) -> Any:
    """In Arrow's compact form where pandas has that. Arrow cannot hold half an emoji."""
    try:
        return pd.Series(values)
    except UnicodeEncodeError:
        return pd.Series([text.encode(errors="replace").decode() for text in values])


def _blocks(texts: Iterable[str]) -> Iterator[list[str]]:
    parts, size = [], 0
    for text in chain(texts, [None]):
        if text:
            parts.append(text)
            size += len(text)
        if parts and (size >= BATCH_CHARS or text is None):
            lines = "".join(parts).split("\n")
            yield lines if lines[-1] else lines[:-1]
            parts, size = [], 0


def _is_table(lines: Iterator[str], dimensions: Dimensions | None) -> bool:
    """Whether the first lines have a header that names a log's columns."""
    try:
        sheet = find_table(split_rows(lines)[0])
    except (DeckError, csv.Error):
        return False
    if not sheet.has_header or any(len(name) > 40 or name[0] in "{#" or "=" in name for name in sheet.names):
        return False
    roles = roles_of(tuple(sheet.names))
    return bool(dimensions) or (len(sheet.names) > 1 and ("message" in roles or "timestamp" in roles))
