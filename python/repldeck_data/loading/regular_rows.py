"""Reads a file's rows on every core, for as long as no oddity calls for TextSource's careful reading."""

from __future__ import annotations

import os
import re
from collections import deque
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from itertools import islice
from typing import Any, Iterator, NamedTuple

import numpy as np
import pandas as pd

from ..memory import available_bytes
from .delimited import Dialect
from .expectations import Expectations
from .files import DataFile
from .headings import Heading
from .text_columns import has_quoted_spaces, holds, starts_after, texts_in_arrow, trimmed

BLOCK_BYTES = 1 << 22
#: The first block only shows the types, and the last is read again for its totals, so both are short.
END_BYTES = 1 << 16
END_LINES = 200
MOST_THREADS = 8
#: Of free memory, for each thread. Its two blocks take about a quarter of that, as bytes, text and values.
THREAD_BYTES = 50 * BLOCK_BYTES
#: A byte order mark, an end-of-file mark and a zero, none of which is part of a value.
_MARKS = ("\ufeff".encode(), b"\x1a", b"\0")


class Block(NamedTuple):
    end: int
    frame: Any
    has_quotes: bool


class RegularRows:
    def __init__(self, file: DataFile, encoding: str, dialect: Dialect, heading: Heading) -> None:
        self._file, self._encoding, self._dialect, self._heading = file, encoding, dialect, heading

    @property
    def may_apply(self) -> bool:
        """Whether the file can be cut at any newline byte, and Arrow knows its dialect."""
        separator, _, escapes, _ = self._dialect
        return (
            not self._file.compression
            and bool(re.match("utf-8|cp125|iso8859|cp9|gb", self._encoding))
            and separator.isascii()
            and separator != " "
            and not escapes
            and len(self._heading.names) > 1
        )

    def blocks(self, skipped_lines: int, expected: Expectations) -> Iterator[Block]:
        """Each that is followed by another regular one. So the table's end is always left to the caller."""
        threads = int(min(os.cpu_count() or 1, MOST_THREADS, max(1, available_bytes() / THREAD_BYTES)))
        spans, previous, window = self._spans(skipped_lines), None, 1
        with ThreadPoolExecutor(threads) as pool:
            coming: deque[Future[Block | None]] = deque()
            while True:
                coming += [
                    pool.submit(self._block, *span, expected) for span in islice(spans, window - len(coming))
                ]
                block = coming.popleft().result() if coming else None
                if block is None:
                    return
                if previous:
                    yield previous
                    # Not before, since nothing is expected until the first block has been typed.
                    window = 2 * threads
                previous = block

    def _spans(self, skipped_lines: int) -> Iterator[tuple[int, int]]:
        head, size = self._file.head, int(self._file.size())
        start = sum(map(len, head.splitlines(keepends=True)[:skipped_lines]))
        lines = head.count(b"\n", start)
        short = max(END_BYTES, END_LINES * len(head) // max(1, lines))
        if not lines or size < start + 4 * short:
            return
        cuts = [start + short, *range(start + 2 * short, size - short, BLOCK_BYTES), size - short]
        with self._file.path.open("rb") as stream:
            for cut in cuts:
                end = stream.seek(max(start, cut)) + len(stream.readline())
                if end < size:
                    yield start, end
                    start = end
        yield start, size

    def _block(self, start: int, end: int, expected: Expectations) -> Block | None:
        with self._file.path.open("rb") as stream:
            stream.seek(start)
            data = stream.read(end - start)
        with suppress(ValueError):
            text = data.decode(self._encoding)
            data = data if "utf-8" in self._encoding else text.encode()
            has_quotes = self._dialect.quote.encode() in data
            # A single byte is found many times as quickly as three.
            if any(mark[:1] in data and mark in data for mark in _MARKS):
                return None
            if has_quotes and b"\r" in data:
                data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
            if has_quotes and not self._quotes_are_plain(data):
                return None
            if b"\\" in data and any(f"\\{each}".encode() in data for each in self._dialect[:2]):
                return None
            texts = texts_in_arrow(data, self._heading.names, self._dialect, has_quotes)
            if self._are_records(texts) and self._spaces_fit(text, texts):
                columns = {
                    name: each.met_by(column) if (each := expected.get(name)) else column
                    for name, column in texts.items()
                }
                return Block(end, pd.DataFrame(columns, copy=False), has_quotes)
        return None

    def _quotes_are_plain(self, data: bytes) -> bool:
        """Each opens a cell, closes one or is doubled, and none is left open."""
        separator, quote, *_ = self._dialect
        codes = np.frombuffer(b"\n" + data + b"\n", np.uint8)
        places = np.flatnonzero(codes == ord(quote))
        beside = codes[np.concatenate([places[::2] - 1, places[1::2] + 1])]
        return len(places) % 2 == 0 and bool(np.isin(beside, list(f"{separator}{quote}\n".encode())).all())

    def _spaces_fit(self, text: str, texts: dict[str, Any]) -> bool:
        """Each is either to be kept or to be dropped, as the dialect has it."""
        if self._dialect.keeps_spaces:
            return not self._dialect.may_have_unquoted_spaces(text)
        return not has_quoted_spaces(text, texts, self._dialect)

    def _are_records(self, texts: dict[str, Any]) -> bool:
        """None is empty, a comment or a repeat of the header."""
        columns = map(trimmed, texts.values())
        first = next(columns)
        if first.empty or any(holds(first, cell) for cell in self._heading.cells[:1]):
            return False
        if starts_after(first, "#"):
            return True
        if first.str.startswith("# ").any():
            return False
        is_empty = first == ""
        while is_empty.any():
            if (column := next(columns, None)) is None:
                return False
            is_empty &= column == ""
        return True
