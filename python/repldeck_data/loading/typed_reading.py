"""Reads a source and types its columns in one pass. A column that a late row retypes is read once more."""

from __future__ import annotations

import re
import time
from collections import defaultdict, deque
from typing import Any, Callable, Iterator, TypeVar

import numpy as np
import pandas as pd

from repldeck_kernel.errors import DeckError

from ..memory import TOO_LARGE, require_memory
from ..outcome import listed, show_progress
from .column_types import ColumnTyper, holds_text
from .expectations import Expectations, expectation_of
from .plan import Conversion, TableOptions
from .portable import json_frame
from .source import Source, StartAgain
from .text_columns import as_texts, convert, release_memory, trimmed

PROGRESS_SECONDS = 2
#: Peak memory for each byte of the finished table: joining a column's parts copies that column.
GROWTH = 1.3

Result = TypeVar("Result")


def chosen(names: list[str], options: TableOptions) -> list[str]:
    missing = [name for name in options.columns or [] if name not in names]
    if missing:
        raise DeckError(f'There is no column "{missing[0]}". The columns are: {listed(names)}.')
    return list(dict.fromkeys(options.columns or names))


class Reading:
    """Of one source, or of several files as one table."""

    def __init__(self, sources: list[Source], options: TableOptions) -> None:
        self.sources, self._options = sources, options
        self.columns: dict[str, Conversion] = {}
        self._types_itself = sources[0].types_itself
        self._begin()

    def _begin(self) -> None:
        options = self._options
        self.typer = ColumnTyper(
            options.decimal, options.date_order, self.sources[0].separator, self._types_itself
        )
        self._names: dict[str, None] = {}
        #: Columns in which the file has values that are not text.
        self._stored: set[str] = set()
        self.rows = 0
        #: Columns in which a value has spaces around it.
        self.padded: set[str] = set()
        self._expected: Expectations = {}
        for source in self.sources:
            source.expected = self._expected

    def notes(self) -> list[str]:
        notes = [note for source in self.sources for note in source.notes]
        header = self.sources[0].plan.layout.get("header")
        extra = [name for name in list(self._names)[len(header) :] if name in self.columns] if header else []
        if extra and len(self.sources) == 1:
            notes.append(f"Some rows have more cells than the header has names; see {extra[-1]}.")
        texts = [name for name, each in self.columns.items() if name in self.padded and each.kind == "text"]
        if texts:
            fate = "kept, since they are in quotes" if self._keeps_spaces(Conversion("text")) else "dropped"
            notes.append(f"Spaces at the ends of values were {fate}: {listed(texts, 8)}.")
        return list(dict.fromkeys([*notes, *self.typer.notes()]))

    def survey(self) -> None:
        """Settles the types, keeping no rows."""
        self._until_settled(lambda: deque(self.seen(), 0))

    def load(self) -> Any:
        return self._until_settled(self._sampled if self._options.sample else self._whole)

    def typed_batches(self, names: list[str] | None = None) -> Iterator[Any]:
        """A further pass, once the types are settled."""
        self._expected.clear()
        for batch in self._batches():
            yield self._typed(batch, names or list(self.columns))

    def _until_settled(self, work: Callable[[], Result]) -> Result:
        while True:
            try:
                return work()
            except StartAgain:
                self._begin()

    def _batches(self) -> Iterator[Any]:
        shown = started = time.monotonic()
        try:
            for source in self.sources:
                for batch in source.batches():
                    yield batch
                    if time.monotonic() - shown > PROGRESS_SECONDS:
                        shown = time.monotonic()
                        show_progress(f"Reading {source.plan.path[-80:]}: {self._share():.0%}")
        finally:
            if shown > started:
                show_progress("")

    def _share(self) -> float:
        return min(
            1,
            max(1, sum(each.done for each in self.sources)) / max(1, sum(each.size for each in self.sources)),
        )

    def seen(self) -> Iterator[tuple[Any, dict[str, Any]]]:
        """Each batch and its trimmed texts, after the typer has seen those."""
        wanted = self._options.columns
        for batch in self._batches():
            self._names.update(dict.fromkeys(batch))
            if not self._types_itself:
                chosen(list(self._names), self._options)
            texts = {}
            for name in self._names:
                if self._is_converted(batch, name):
                    continue
                if wanted and name not in wanted and not self._may_settle_others(name):
                    continue
                if name in batch and not holds_text(batch[name]) and batch[name].notna().any():
                    self._stored.add(name)
                    continue
                written = _texts_of(batch, name)
                texts[name] = trimmed(written)
                if texts[name] is not written:
                    self.padded.add(name)
                if self.rows and name not in self.typer.evidence:
                    self.typer.see(name, as_texts([""]))
                self.typer.see(name, texts[name])
            self.rows += len(batch)
            if texts and not self._options.sample and all(each.is_all_text for each in self.sources):
                self._expect()
            yield batch, texts
        self.settle()

    def _expect(self) -> None:
        for name, conversion in self.typer.conversions(self._options.columns).items():
            self._expected[name] = expectation_of(self.typer.evidence[name], conversion)

    def _is_converted(self, batch: Any, name: str) -> bool:
        return name in self._expected and name in batch and batch[name].dtype.kind != "O"

    def _may_settle_others(self, name: str) -> bool:
        """A column that is not wanted still shows the decimal mark, or the order of day and month."""
        if not self.rows:
            return True
        wanted = [self.typer.evidence.get(each) for each in self._options.columns or []]
        return name not in self._stored and any(each and each.is_undecided for each in wanted)

    def settle(self) -> None:
        found = self.typer.conversions(self._options.columns)
        self.columns = {}
        for name in chosen(list(self._names), self._options):
            evidence = self.typer.evidence.get(name)
            is_blank = evidence is not None and not evidence.shapes and evidence.gaps <= {""}
            if not (is_blank and re.fullmatch(r"column_\d+", name) and not self._types_itself):
                self.columns[name] = Conversion("stored") if name in self._stored else found[name]
        for source in self.sources:
            source.plan.columns, source.plan.sample = self.columns, self._options.sample

    def _typed(self, batch: Any, names: list[str]) -> Any:
        columns = {
            name: _stored(batch, name)
            if self.columns[name].kind == "stored"
            else self._converted(_texts_of(batch, name), self.columns[name])
            for name in names
        }
        return pd.DataFrame(columns, index=batch.index, copy=False)

    def _converted(self, written: Any, conversion: Conversion) -> Any:
        return convert(written if self._keeps_spaces(conversion) else trimmed(written), conversion)

    def _keeps_spaces(self, conversion: Conversion) -> bool:
        return conversion.kind == "text" and any(
            each.plan.layout.get("keeps_spaces") for each in self.sources
        )

    def _whole(self) -> Any:
        parts: dict[str, list[Any]] = defaultdict(list)
        readings: dict[str, set[object]] = defaultdict(set)
        for number, (batch, texts) in enumerate(self.seen()):
            conversions = self.typer.conversions(self._options.columns)
            for name in self._options.columns or self._names:
                is_text = name in texts or name in self._expected
                conversion = conversions[name] if is_text else Conversion("stored")
                readings[name].add(_reading_of(conversion))
                if len(readings[name]) > 1:
                    parts[name].clear()
                elif conversion.kind == "stored" or name not in texts:
                    parts[name].append(_stored(batch, name))
                elif self._keeps_spaces(conversion):
                    parts[name].append(convert(_texts_of(batch, name), conversion))
                else:
                    parts[name].append(self.typer.converted(name, texts[name], conversion))
            if number == 0:
                self._require_room([part for each in parts.values() for part in each], batch)
        again = [
            name
            for name, conversion in self.columns.items()
            if readings[name] != {_reading_of(conversion)} or sum(map(len, parts[name])) != self.rows
        ]
        for name in again:
            parts[name] = []
        for batch in self.typed_batches(again) if again else []:
            for name in again:
                parts[name].append(batch[name])
        columns = {}
        for name, conversion in self.columns.items():
            release_memory()
            columns[name] = _joined(parts.pop(name), conversion)
        return pd.DataFrame(columns, copy=False)

    def _require_room(self, first: list[Any], batch: Any) -> None:
        """Estimates from the first rows, as they are once typed."""
        source = self.sources[0]
        rows = len(batch) * max(1, source.size / max(1, source.done - source.ahead))
        row_bytes = sum(part.iloc[:1000].memory_usage(index=False, deep=True) for part in first) / max(
            1, min(1000, len(batch))
        )
        require_memory(rows * row_bytes * GROWTH, f"Loading {source.plan.path}", TOO_LARGE)

    def _sampled(self) -> Any:
        """Every row draws a number, and those with the lowest stay."""
        draw, size = np.random.default_rng(0).random, self._options.sample or 0
        kept: list[Any] = []
        draws = np.empty(0)
        for batch, _ in self.seen():
            drawn = draw(len(batch))
            is_low = drawn < (draws.max() if len(draws) == size else 1)
            draws = np.append(draws, drawn[is_low])
            picked = np.sort(np.argsort(draws)[:size])
            joined = joined_frames([*kept, batch[is_low]])
            kept, draws = [joined.iloc[picked].reset_index(drop=True)], draws[picked]
        return self._typed(kept[0], list(self.columns))


def _reading_of(conversion: Conversion) -> object:
    """Parts that agree in this can be joined."""
    return conversion.kind, conversion.reading, "UTC" in conversion.dtype


def _stored(batch: Any, name: str) -> Any:
    return batch[name] if name in batch else pd.Series([None] * len(batch), index=batch.index, dtype=object)


def _texts_of(batch: Any, name: str) -> Any:
    column = _stored(batch, name)
    is_ready = (
        isinstance(column.dtype, pd.StringDtype) and column.dtype.na_value is pd.NA and not column.hasnans
    )
    return column if is_ready else as_texts(column.astype(object))


def joined_frames(parts: list[Any]) -> Any:
    """One under the other, whichever columns each has."""
    names = {name: None for part in parts for name in part}
    columns = {name: _joined([_stored(part, name) for part in parts], Conversion("stored")) for name in names}
    return pd.DataFrame(columns, copy=False)


def _joined(parts: list[Any], conversion: Conversion) -> Any:
    if conversion.dtype:
        dtype = pd.api.types.pandas_dtype(conversion.dtype)
        return pd.concat(
            [part if part.dtype == dtype else part.astype(dtype) for part in parts], ignore_index=True
        )
    if len({str(part.dtype) for part in parts}) == 1:
        return pd.concat(parts, ignore_index=True)
    # pandas would round integers to join them with floats or gaps.
    return json_frame(
        {"": pd.concat([part.astype(object) for part in parts], ignore_index=True)}, "columns", []
    )[""]
