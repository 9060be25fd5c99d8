"""Works out from a sample how a text table is written: its separator, quotes and escapes."""

from __future__ import annotations

import csv
import re
from collections import Counter, deque
from itertools import chain, islice
from typing import Any, Iterable, Iterator, NamedTuple

from repldeck_kernel.errors import DeckError

from ..outcome import brief
from .headings import NUMBER, SAMPLE_ROWS, Row, looks_like_header
from .spellings import Rewrite

SEPARATORS = {"\t": "tab", ";": "semicolon", ",": "comma", "|": "pipe"}
#: These are common within text, so they count only where every row agrees.
RARE_SEPARATORS = {"^": "caret", "~": "tilde", ":": "colon", " ": "space"}
#: Stands for the separator of a file with one column.
NO_SEPARATOR = "\x1f"
#: Stands for the quote of a file in which quotes are ordinary text.
NO_QUOTE = "\x1d"


class Dialect(NamedTuple):
    separator: str
    quote: str = '"'
    #: Whether a backslash protects a quote, the separator or itself.
    escapes: bool = False
    #: Whether some quoted values have spaces at their ends, which belong to them.
    keeps_spaces: bool = False

    def rewrites(self) -> list[Rewrite]:
        """What must be done to the text before a parser reads it."""
        separator, quote = re.escape(self.separator), self.quote
        found = []
        if self.escapes:
            # Each backslash that escapes nothing is doubled, so that it is kept.
            found.append((rf"(\\[\\{quote}{separator}])|(\\)", r"\1\2\2"))
        if self.keeps_spaces and self.separator != " ":
            # A parser does not say which values had quotes, so the spaces outside those go first.
            space, start = rf"[^\S\n{separator}]", rf"(?<![^\n{separator}])"
            plain, escape = (rf"[^{quote}\\]*", r"|\\.") if self.escapes else (f"[^{quote}]*", "")
            quoted = f"{quote}{plain}(?:(?:{quote}{quote}{escape}){plain})*{quote}"
            found.append(
                (rf"{start}(?:{space}*({quoted})|{space}+)|(?<!{space}){space}+(?![^\n{separator}])", r"\1")
            )
        return found

    def prepared(self, text: str) -> str:
        if self.escapes or (self.keeps_spaces and self.may_have_unquoted_spaces(text)):
            for pattern, replacement in self.rewrites():
                text = re.sub(pattern, replacement, text)
        return text

    def may_have_unquoted_spaces(self, text: str) -> bool:
        """At the end of a value. Looking is many times as quick as rewriting."""
        edge, quote = rf"\r\n{re.escape(self.separator)}", self.quote
        outside = quote.join(text.split(quote)[::2])
        # A quote within a value leaves it open which stretches are quoted.
        patterns = (
            rf"[^\S{edge}](?:(?![^{edge}])|(?<![^{edge}].))",
            f"{quote}(?:[^{edge}{quote}]|(?<=[^{edge}{quote}].))",
        )
        return text.count(quote) % 2 == 1 or any(re.search(each, outside) for each in patterns)

    def quotes_spaces(self, text: str) -> bool:
        """Whether a quoted value seems to begin or end with a space."""
        edge = rf"[^\r\n{re.escape(self.separator)} ]"
        return bool(re.search(rf"{self.quote}(?:(?<!{edge}.)\s|(?<=\s.)(?!{edge}))", text))

    def reader(self, lines: Iterable[str], strict: bool = False) -> Iterator[list[str]]:
        csv.field_size_limit(2**31 - 1)
        return csv.reader(
            map(self.prepared, lines),
            delimiter=self.separator,
            quotechar=self.quote,
            escapechar="\\" if self.escapes else None,
            skipinitialspace=True,
            strict=strict,
        )

    def needs_escapes(self, text: str) -> bool:
        """Whether the text is regular only if backslashes escape. "C:\\" is regular as it is."""
        if (
            self.escapes
            or "\\" not in text
            or not {f"\\{self.quote}", f"\\{self.separator}"} & set(re.findall(r"(?=(\\.))", text))
        ):
            return False

        def irregularity(dialect: Dialect) -> tuple[bool, int]:
            try:
                widths = Counter(map(len, filter(None, dialect.reader(text.splitlines(True), strict=True))))
            except csv.Error as error:
                return "end of data" not in str(error), len(text)
            return False, sum(widths.values()) - max(widths.values())

        return irregularity(self._replace(escapes=True)) < irregularity(self)

    def stray_quote(self, text: str) -> str | None:
        """The first line with text after a closing quote, as in `"Hi" she said`. Parsers drop the quotes."""
        lines = re.sub(f"{self.quote} +(?={re.escape(self.separator)}|\n)", self.quote, text).split("\n")
        reader: Any = self.reader((line + "\n" for line in lines), strict=True)
        try:
            deque(reader, 0)
        except csv.Error as error:
            return None if "end of data" in str(error) else str(lines[reader.line_num - 1])
        return None

    def quotes_nothing(self, text: str) -> bool:
        """Whether every line has as many cells, and few of those are quoted, if quotes are taken for text."""
        rows = [line.split(self.separator) for line in text.split("\n") if line]
        opened = [cell for row in rows for cell in row if cell.startswith(self.quote)]
        whole = sum(cell.endswith(self.quote) for cell in opened)
        return len(set(map(len, rows))) == 1 and whole * 2 <= len(opened)


def sniff(sample: list[str], separator: str | None = None, with_rare: bool = True) -> Dialect:
    """From the first lines. A `sep=` line among them is blanked."""
    if separator is not None and len(separator) != 1:
        raise DeckError(f'The separator must be one character, such as ";" or a tab, not "{separator}".')
    declared = re.fullmatch(r'"?sep=(.)"?\n?', sample[0]) if sample else None
    if declared:
        sample[0] = "\n"
    text = "".join(sample)

    def fields_in(quote: str) -> int:
        return len(
            re.findall(
                rf"(?m)(?:^|[,;\t|] ?){quote}(?![\d.-]+[,;\t|])[^\n{quote}]*{quote}(?=[,;\t|]|$)", text
            )
        )

    quote = "'" if fields_in("'") > max(1, fields_in('"'), len(sample) / 2) else '"'
    dialect = Dialect(
        separator or (declared[1] if declared else _likeliest_separator(sample, quote, with_rare)), quote
    )
    return dialect._replace(escapes=dialect.needs_escapes(text))


def split_rows(lines: Iterator[str]) -> tuple[Iterator[Row], str]:
    sample = list(islice(lines, SAMPLE_ROWS))
    dialect = sniff(sample, with_rare=False)
    return _rows(chain(sample, lines), dialect), dialect.separator


def unclosed_quote(near: str) -> DeckError:
    return DeckError(
        f"A quote is never closed, and would swallow the rest of the file. It is at: {brief(near, 60)}"
    )


def _rows(lines: Iterable[str], dialect: Dialect) -> Iterator[Row]:
    ended = False

    def watched() -> Iterator[str]:
        nonlocal ended
        yield from lines
        ended = True

    for row in dialect.reader(watched()):
        # The reader looks past the last line only while a quote is open.
        if ended and "\n" in row[-1].strip():
            raise unclosed_quote(row[-1])
        yield row


def _likeliest_separator(sample: list[str], quote: str, with_rare: bool) -> str:
    def fit(separator: str) -> tuple[float, bool]:
        rows = [row for row in Dialect(separator, quote).reader(sample) if any(row)]
        widths = Counter(len(row) for row in rows if len(row) > 1)
        if not widths:
            return 0, False
        width, share = max(widths.items(), key=lambda item: (item[1], item[0]))
        if share * 3 < len(rows) and sum(widths.values()) * 2 < len(rows):
            return 0, False
        return share, looks_like_header(next(row for row in rows if len(row) == width))

    best = max(SEPARATORS, key=fit)
    lines = [line.strip() for line in sample if line.strip() and not line.startswith("#")]
    # One column of numbers with decimal commas.
    if len(lines) > 1 and "," not in lines[0] and all(re.fullmatch(r"-?[\d.]+(,\d+)?", n) for n in lines[1:]):
        return ";"
    if fit(best)[0]:
        return best
    for separator in RARE_SEPARATORS if with_rare else ():
        rows = list(Dialect(separator, quote).reader(lines))
        if len(rows) < 2 or len(set(map(len, rows[1:]))) > 1 or len(rows[0]) < 2:
            continue
        if len(rows[1]) - len(rows[0]) not in (0, lines[0].startswith(quote)):
            continue
        has_numbers = any(all(map(NUMBER.fullmatch, column)) for column in zip(*rows[1:]))
        if (
            has_numbers
            if separator == " "
            else looks_like_header(rows[0]) and (has_numbers or separator != ":")
        ):
            return separator
    return NO_SEPARATOR
