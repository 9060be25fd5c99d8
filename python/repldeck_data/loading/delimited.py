"""Works out from a sample how a text table is written, and where in its rows the table starts."""

from __future__ import annotations

import csv
import re
from collections import Counter, deque
from itertools import chain, islice
from typing import Any, Iterable, Iterator, NamedTuple, Sequence

from repldeck_kernel.errors import DeckError

from ..outcome import brief, counted, listed
from .header_levels import stacked_header
from .spellings import Rewrite, distinct_names, is_gap, starts_with_date

SEPARATORS = {"\t": "tab", ";": "semicolon", ",": "comma", "|": "pipe"}
#: These are common within text, so they count only where every row agrees.
RARE_SEPARATORS = {"^": "caret", "~": "tilde", ":": "colon", " ": "space"}
#: Stands for the separator of a file with one column.
NO_SEPARATOR = "\x1f"
#: Stands for the quote of a file in which quotes are ordinary text.
NO_QUOTE = "\x1d"
SAMPLE_ROWS = 200
Row = Sequence[Any]

_NUMBER = re.compile(r"'?[-+]?[\d.,]*\d\.?(?:[eE][-+]?\d+)?%?|-?inf|nan")
#: A digit in a unit is a power, as in m3/h.
_UNIT = re.compile(r"(?:\D|(?<=[a-z^])[23](?!\d)){1,10}")
_BRACKETED = re.compile(r"[(\[]\D{1,20}\d?[)\]]")
_RULE = re.compile(r"[-:=+ ]*(?:---|===)[-:=+ ]*")
_TOTAL = re.compile(r"(?i)(grand )?(totals?|sum|summe|gesamt):?")
_REMARK = re.compile(r"(?i)#|```|\*|\+---|\(?\d+ rows|(source|note|generated|exported)\b")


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


class Heading(NamedTuple):
    names: list[str]
    #: The header as it is written, or nothing if there is none.
    cells: list[str]
    #: The rows above the first record: titles, the header and units.
    skipped: int
    notes: list[str]


class Sheet(NamedTuple):
    names: list[str]
    rows: Iterator[Row]
    notes: list[str]
    has_header: bool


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
        has_numbers = any(all(map(_NUMBER.fullmatch, column)) for column in zip(*rows[1:]))
        if (
            has_numbers
            if separator == " "
            else looks_like_header(rows[0]) and (has_numbers or separator != ":")
        ):
            return separator
    return NO_SEPARATOR


def filled(row: Row) -> list[Any]:
    return [cell for cell in row if cell is not None and str(cell).strip(" \t\n\xa0\x1a")]


def _is_data(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell.strip())) or starts_with_date(cell.strip())


def looks_like_header(row: Row) -> bool:
    cells = filled(row)
    data = [cell for cell in cells if _is_data(cell)]
    # Years and months make headings too, beside a first cell of text.
    are_periods = all(re.fullmatch(r"(19|20)\d\d", str(cell)) or starts_with_date(str(cell)) for cell in data)
    return not data or (not _is_data(cells[0]) and len(data) > 1 and are_periods)


def find_heading(sample: list[Row], header_row: int | None = None) -> Heading:
    """Skips titles and empty rows. `header_row` counts from 1, and 0 means that there is no header."""
    sizes = [len(filled(row)) for row in sample]
    if not any(sizes) or (header_row or 0) > len(sample):
        raise DeckError("There is no table here: the file is empty, or ends before its header row.")
    if header_row is None and (stacked := stacked_header(sample)):
        joined, count = stacked
        note = f"Joined the first {count} rows into the header. If they are data, pass header_row=1."
        return Heading(distinct_names(joined), list(sample[0]), count, [note])
    start = header_row - 1 if header_row else first_table_row(sample)
    has_header = looks_like_header(sample[start]) if header_row is None else header_row > 0
    header = list(sample[start]) if has_header else []
    labels = [
        re.sub("^# ", "", cell) if cell == "# " + cell[2:].split(" ")[0] else cell for cell in header[:1]
    ] + header[1:]
    above = sample[:start]
    # NumPy writes its header as a comment.
    if (
        not has_header
        and header_row is None
        and above
        and filled(above[-1])[:1] == ["#"]
        and len(filled(above[-1])) == sizes[start] + 1
    ):
        has_header, labels, above = True, filled(above[-1])[1:], above[:-1]
    notes = []
    titles = [" ".join(map(str, filled(row))) for row in above if filled(row)]
    if titles:
        notes.append(
            f"Skipped {counted(len(titles), 'row')} above the table: {brief(' / '.join(titles), 100)}"
        )
    if not has_header:
        notes.append("No header row, so the columns are numbered. If there is one, pass header_row.")
    body = [row for row in sample[start + 1 :] if filled(row)]
    # R gives the row names no heading.
    if (
        header
        and len(body) > 1
        and all(len(row) == len(labels) + 1 and filled(row[-1:]) for row in body)
        and len({row[0] for row in body}) == len(body)
        and all(labels)
    ):
        header, labels = ["", *header], ["", *labels]
        notes.append("The header is one name short, so the first column was taken for row names.")
    labels += [""] * (max(map(len, sample[start:])) - len(labels))
    names = distinct_names(
        [" ".join(cell.split()) or f"column_{place}" for place, cell in enumerate(labels, 1)]
    )
    # Markdown and database shells rule off the header.
    has_rule = bool(header) and any(
        filled(row) and all(map(_RULE.fullmatch, filled(row))) for row in sample[start + 1 : start + 2]
    )
    start += has_rule
    has_units = bool(header) and _are_units(sample[start + 1 :])
    if has_units:
        units = [
            f"{name} ({unit.strip(' ()[]')})" for name, unit in zip(names, sample[start + 1]) if unit.strip()
        ]
        notes.append(f"Set aside a row of units under the header: {listed(units, 20)}")
    return Heading(names, [cell.strip() for cell in header], start + bool(header) + has_units, notes)


def find_table(rows: Iterator[Row]) -> Sheet:
    """For those who need the rows one by one, as text."""
    sample = list(islice(rows, SAMPLE_ROWS))
    names, header, skipped, notes = find_heading(sample)
    return Sheet(names, _records(chain(sample[skipped:], rows), header, notes), notes, bool(header))


def first_table_row(sample: list[Row]) -> int:
    sizes = [len(filled(row)) for row in sample]
    usual = max(Counter(filter(None, sizes)).items(), key=lambda item: (item[0] > 1, item[1], item[0]))[0]
    for place, (row, size) in enumerate(zip(sample, sizes)):
        is_comment = size and (
            size < usual
            if row[0].startswith("# ")
            else row[0] == "#" and len(row) != len(sample[-1]) == usual
        )
        # A title fills few cells. A header may lack one name, over an index.
        is_wide = (
            size >= usual or (size >= 2 and size > usual * 0.6) or (size == usual - 1 and row[:1] == [""])
        )
        stands_apart = size < usual and sizes[place + 1 : place + 2] == [0]
        if (
            size
            and is_wide
            and not is_comment
            and not stands_apart
            and not _is_title(row, sample[place + 1 :])
        ):
            return place
    return 0


def labels_over_data(rows: list[Row]) -> list[str]:
    """The first row's cells above columns of numbers or dates, if all of those are words."""
    labels = []
    for place, cell in enumerate(rows[0] if rows else []):
        below = [row[place] for row in rows[1:50] if place < len(row) and not is_gap(row[place])]
        if not is_gap(cell) and sum(map(_is_data, below)) * 2 > len(below):
            labels.append(cell)
    return [] if any(map(_is_data, labels)) else labels


def _is_title(row: Row, below: list[Row]) -> bool:
    """A title with separators in it is as wide as a header, but the real one stands under it."""
    below = [each for each in below if filled(each)]
    if len(below) < 2 or not looks_like_header(below[0]):
        return False
    labels = labels_over_data(below)
    is_prose = bool(re.search(r"^#|: |:$|\w \d|\d[-/.]\d+[-/.]\d", "\n".join(row), re.MULTILINE))
    if not any(len(each) == len(row) for each in below):
        return is_prose or (bool(labels) and len(filled(row)) != len(filled(below[0])))
    are_names = len(labels) > 1 and any(re.fullmatch(r"[\w ]{4,}", label) for label in labels)
    return (
        is_prose
        and are_names
        and len(set(labels)) == len(labels)
        and len(filled(below[0])) >= max(map(len, map(filled, below)))
    )


def footer_rows(last: list[list[str]], is_common: Any) -> list[list[str]]:
    """The totals and remarks among a table's last rows. `is_common` tells a label that others have too."""
    found = []
    for row in reversed(last):
        cells = [cell.strip() for cell in filled(row)]
        label = cells[0] if cells else ""
        if not (_TOTAL.fullmatch(label) or (len(cells) == 1 and _REMARK.match(label))) or is_common(label):
            break
        found.append(cells)
    return found


def _are_units(body: list[Row]) -> bool:
    """Whether the first row has only labels: short ones over numbers and dates, or ones in brackets."""
    found = False
    for place, cell in enumerate(body[0] if body else []):
        if is_gap(cell):
            continue
        below = [row[place] for row in body[1:] if place < len(row) and not is_gap(row[place])]
        is_over_data = sum(map(_is_data, below)) * 2 > len(below)
        if _is_data(cell) or not (_BRACKETED.fullmatch(cell) or (is_over_data and _UNIT.fullmatch(cell))):
            return False
        found = found or is_over_data
    return found and len(body[0]) > 1


def _records(rows: Iterator[Row], header: list[Any], notes: list[str]) -> Iterator[Row]:
    repeats = 0
    for row in rows:
        if len(header) > 1 and [cell.strip() for cell in row] == header:
            repeats += 1
        elif row and (filled(row[:1]) or filled(row)):
            yield row
    if repeats:
        notes.append(f"Skipped {counted(repeats, 'repeat')} of the header.")
