"""Works out where in its rows a table starts and ends: its titles, header, units and totals."""

from __future__ import annotations

import re
from collections import Counter
from itertools import chain, islice
from typing import Any, Iterator, NamedTuple, Sequence

from repldeck_kernel.errors import DeckError

from ..outcome import brief, counted, listed
from .header_levels import stacked_header
from .spellings import distinct_names, is_gap, starts_with_date

SAMPLE_ROWS = 200
Row = Sequence[Any]

NUMBER = re.compile(r"'?[-+]?[\d.,]*\d\.?(?:[eE][-+]?\d+)?%?|-?inf|nan")
#: A digit in a unit is a power, as in m3/h.
_UNIT = re.compile(r"(?:\D|(?<=[a-z^])[23](?!\d)){1,10}")
_BRACKETED = re.compile(r"[(\[]\D{1,20}\d?[)\]]")
_RULE = re.compile(r"[-:=+ ]*(?:---|===)[-:=+ ]*")
_TOTAL = re.compile(r"(?i)(grand )?(totals?|sum|summe|gesamt):?")
_REMARK = re.compile(r"(?i)#|```|\*|\+---|\(?\d+ rows|(source|note|generated|exported)\b")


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


def filled(row: Row) -> list[Any]:
    return [cell for cell in row if cell is not None and str(cell).strip(" \t\n\xa0\x1a")]


def _is_data(cell: str) -> bool:
    return bool(NUMBER.fullmatch(cell.strip())) or starts_with_date(cell.strip())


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
