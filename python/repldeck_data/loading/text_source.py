"""Reads separated text in blocks, each parsed whole by Arrow or by pandas' own C parser."""

from __future__ import annotations

import io
import re
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import chain, islice
from typing import Any, Callable, Iterator

import numpy as np
import pandas as pd

from ..outcome import brief, counted
from .delimited import (
    NO_QUOTE,
    NO_SEPARATOR,
    RARE_SEPARATORS,
    SEPARATORS,
    Dialect,
    sniff,
    unclosed_quote,
)
from .files import DataFile
from .headings import SAMPLE_ROWS, find_heading
from .plan import Plan, TableOptions
from .regular_rows import RegularRows
from .source import FOOTER_ROWS, Source, StartAgain, without_footer
from .text_columns import as_texts, has_arrow, has_quoted_spaces, texts_in_arrow, trimmed

#: Put after each block. If it does not come out as a row, the block ends inside a quoted value.
_END = "\x1e"
#: Where records are joined by `cat`, each file's byte order mark comes along.
_PADDING = "\ufeff\x1a"
_STRAY = "Text follows a closing quote"


class TextSource(Source):
    is_all_text = True

    def __init__(
        self,
        path: str,
        texts: Callable[[], Iterator[str]],
        size: float,
        options: TableOptions,
        file: DataFile | None = None,
    ) -> None:
        """With the `file` that `texts` reads, most of it can be read on several cores."""
        self._texts, self._file = texts, file
        lines = chain.from_iterable(map(io.StringIO, texts()))
        start = list(islice(lines, SAMPLE_ROWS + (options.header_row or 0)))
        self.dialect = sniff(start, options.separator)
        reader: Any = self.dialect.reader(chain(start, islice(lines, 100_000)))
        rows, ends = [], [0]
        for row in islice(reader, len(start)):
            rows.append(row)
            ends.append(reader.line_num)
        self.heading = find_heading(rows, options.header_row)
        self.separator = self.dialect.separator
        #: Whether every line under the header is a record that any CSV reader would split the same way.
        self.is_regular = self.heading.skipped < 1 or len(rows[self.heading.skipped - 1]) == len(
            self.heading.names
        )
        name = {**SEPARATORS, **RARE_SEPARATORS}.get(self.separator, repr(self.separator))
        is_single = self.separator == NO_SEPARATOR or len(self.heading.names) == 1
        layout = {"skip_lines": ends[self.heading.skipped], "header": self.heading.cells}
        super().__init__(
            Plan(path, "delimited", layout), "text" if is_single else f"{name}-separated text", size
        )

    def batches(self) -> Iterator[Any]:
        self.notes, self.done, self.ahead = list(self.heading.notes), 0, 0
        layout = self.plan.layout
        layout.update(self.dialect._asdict(), names=list(self.heading.names))
        layout.update(blanks=0, repeats=0, comments=0, footer=0)
        texts, to_skip, self._had_quotes = self._texts(), layout["skip_lines"], False
        if self._file and has_arrow():
            rows = RegularRows(self._file, layout["encoding"], self.dialect, self.heading)
            for block in rows.blocks(to_skip, self.expected) if rows.may_apply else []:
                self.done, self._had_quotes = block.end, self._had_quotes or block.has_quotes
                texts, to_skip = self._file.texts(layout["encoding"], start=block.end), 0
                yield block.frame
        yield from _read_ahead(self._careful_batches(texts, to_skip))

    def _careful_batches(self, texts: Iterator[str], to_skip: int) -> Iterator[Any]:
        layout, held = self.plan.layout, None
        names = layout["names"]
        for frame in self._blocks(texts, to_skip, names):
            frame = self._records(frame)
            # The last rows are told from totals by the rows before them, so a short block joins the previous.
            if held is not None and len(frame) <= 20 * FOOTER_ROWS:
                frame = pd.concat([held, frame], ignore_index=True).fillna("")
            elif held is not None:
                yield held
            held = frame
        if held is None:
            held = pd.DataFrame({name: as_texts(pd.Series([], dtype=object)) for name in names})
        self.ahead = 0
        last = without_footer(held, self.notes)
        layout["footer"] = len(held) - len(last)
        if layout["blanks"]:
            self.notes.append(f"Skipped {counted(layout['blanks'], 'row')} with no values.")
        if layout["repeats"]:
            self.notes.append(f"Skipped {counted(layout['repeats'], 'repeat')} of the header.")
        if layout["comments"]:
            self.notes.append(f"Skipped {counted(layout['comments'], 'line')} of comment, starting with #.")
        if any(layout[key] for key in ("blanks", "repeats", "comments", "footer")):
            self.is_regular = False
        yield last

    def _blocks(self, texts: Iterator[str], to_skip: int, names: list[str]) -> Iterator[Any]:
        pending, retry_at = "", 0
        for text in chain(texts, [""]):
            is_last = not text
            self.done += len(text)
            self.ahead = len(text)
            if to_skip:
                *skipped, text = text.split("\n", to_skip)
                to_skip -= len(skipped)
                text = "" if to_skip else text
            pending += text
            if not pending or (len(pending) < retry_at and not is_last):
                continue
            if self.dialect.needs_escapes(pending):
                self.dialect = self.dialect._replace(escapes=True)
                raise StartAgain
            self._check_quotes(pending)
            frame = self._parse(pending, len(names))
            if frame is None:
                retry_at = 2 * len(pending)
                continue
            if not self.dialect.keeps_spaces and has_quoted_spaces(pending, frame, self.dialect):
                self.dialect = self.dialect._replace(keeps_spaces=True)
                raise StartAgain
            pending, retry_at = "", 0
            names += [f"column_{place + 1}" for place in range(len(names), frame.shape[1])]
            yield frame.set_axis(names, axis=1)
        if pending:
            raise unclosed_quote(pending[pending.rfind(self.dialect.quote) :])

    def _check_quotes(self, text: str) -> None:
        separator, quote, *_ = self.dialect
        if quote not in text:
            return
        data = np.frombuffer(f"{text}\n".encode(errors="replace"), np.uint8)
        after_closing = data[np.flatnonzero(data == ord(quote))[1::2] + 1]
        is_plain = np.isin(after_closing, list(f"{separator}{quote}\n".encode())).all()
        stray = None if is_plain else self.dialect.stray_quote(text)
        if stray and not self._had_quotes and self.dialect.quotes_nothing(text):
            self.dialect = self.dialect._replace(quote=NO_QUOTE)
            raise StartAgain
        if stray and not any(note.startswith(_STRAY) for note in self.notes):
            self.is_regular = False
            self.notes.append(f"{_STRAY}, so those quotes were dropped. Check: {brief(stray, 80)}")
        self._had_quotes = self._had_quotes or f"{separator}{quote}" in text

    def _parse(self, text: str, width: int) -> Any:
        separator, quote, escapes, keeps_spaces = self.dialect
        is_padded = separator == " " or (
            quote in text
            and f" {quote}" in text
            and re.search(f"(?m)(?:^|{re.escape(separator)}) +{quote}", text)
        )
        if any(mark in text for mark in _PADDING):
            text, self.is_regular = re.sub(f"[{_PADDING}]", "", text), False
            self.plan.layout["marks"] = True
        text = f"{self.dialect.prepared(text)}\n{separator.join([_END] * width)}\n"
        frame = None
        if has_arrow() and not is_padded and separator.isascii():
            with suppress(ValueError):
                names = [str(place) for place in range(width)]
                frame = pd.DataFrame(
                    texts_in_arrow(text.encode(), names, self.dialect, quote in text), copy=False
                )
        if frame is None or escapes or keeps_spaces:
            self.is_regular = False
        if frame is None:
            frame = _parse_with_pandas(text, width, self.dialect)
        return frame.iloc[:-1] if frame is not None and len(frame) and frame.iat[-1, 0] == _END else None

    def _records(self, frame: Any) -> Any:
        """Without empty rows, comments and repeats of the header. The first cell gives those away."""
        header, first = self.heading.cells, trimmed(frame.iloc[:, 0])
        if frame.shape[1] == 1:
            # A lone "" is how a missing value is written. A line of spaces is none.
            return frame[(first != "") | (frame.iloc[:, 0] == "")]
        is_doubtful = first.isin(["", *header[:1]]) | first.str.startswith("# ")
        if not is_doubtful.any():
            return frame
        cells = frame[is_doubtful].apply(lambda column: column.str.strip())
        is_alone = (cells.iloc[:, 1:] == "").all(axis=1)
        kinds = {"blanks": is_alone & (cells.iloc[:, 0] == "")}
        kinds["comments"] = is_alone & cells.iloc[:, 0].str.startswith("# ")
        if len(header) > 1:
            kinds["repeats"] = (cells.iloc[:, : len(header)].astype(object) == header).all(axis=1)
        for kind, is_dropped in kinds.items():
            self.plan.layout[kind] += int(is_dropped.sum())
            frame = frame.drop(index=cells.index[is_dropped]) if is_dropped.any() else frame
        return frame


def _read_ahead(batches: Iterator[Any]) -> Iterator[Any]:
    """Parses each block on another core while the one before is typed."""
    # Nothing is read ahead of the first, from which the memory that is needed is estimated.
    yield next(batches)
    with ThreadPoolExecutor(1) as pool:
        coming = pool.submit(next, batches, None)
        while (batch := coming.result()) is not None:
            coming = pool.submit(next, batches, None)
            yield batch


def _parse_with_pandas(text: str, width: int, dialect: Dialect) -> Any:
    """Pads short rows and widens for long ones. None if a quote is still open at the end."""
    separator = dialect.separator
    while True:
        try:
            frame = pd.read_csv(
                io.StringIO(f"{separator.join([_END] * width)}\n{text}"),
                sep=r"\s+" if separator == " " else separator,
                quotechar=dialect.quote,
                escapechar="\\" if dialect.escapes else None,
                skipinitialspace=True,
                header=None,
                dtype=object,
                na_filter=False,
                **({"low_memory": False} if separator.isascii() else {"engine": "python"}),
            )
            return frame.iloc[1:].apply(as_texts)
        except pd.errors.ParserError as error:
            wider = re.search(r"saw (\d+)", str(error))
            if not wider:
                return None
            width = int(wider[1])
