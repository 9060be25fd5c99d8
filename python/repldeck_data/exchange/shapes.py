"""Finds the rows in a tool's result, whichever form they have."""

from __future__ import annotations

import csv
import io
import json
import re
from itertools import chain
from typing import Any, NamedTuple

from repldeck_kernel.errors import DeckError

from ..loading.delimited import SEPARATORS, sniff, split_rows
from ..loading.headings import SAMPLE_ROWS, find_table
from ..loading.json_rows import columns_of, find_rows, is_records
from ..loading.spellings import LABEL_NAME, NUMBERS, UNGROUPING, WHOLE, rewritten

HEADING = re.compile(r"[^\s\d{\[].{0,63}(?<![.!?:])").fullmatch
FENCED = re.compile(r"\s*```(?:json|jsonl|csv|tsv)\r?\n(.*)\n```\s*", re.DOTALL).fullmatch
NOT_JSON = object()


class Table(NamedTuple):
    columns: dict[str, list[Any]]
    #: What came with the rows, such as a total or a cursor.
    attrs: dict[str, Any]


class Csv(NamedTuple):
    """Text for load_table's rules."""

    text: str


def detect(texts: list[str]) -> Any:
    """A Table or Csv, or else the JSON value, or else the text."""
    texts = [fenced[1] if (fenced := FENCED(text)) else text for text in texts]
    values = [_parsed(text) for text in texts]
    data = [value for value in values if isinstance(value, (dict, list))]
    if len(values) == 1 and values[0] is not NOT_JSON:
        return _table_in(values[0]) or values[0]
    if not data:
        text = "\n".join(texts)
        return _from_lines(text) or (Csv(text) if _looks_like_csv(text) else text)
    prose = [text for text, value in zip(texts, values) if not isinstance(value, (dict, list))]
    if len(data) == 1:
        whole = data[0]
    elif all(map(is_records, data)):
        whole = list(chain.from_iterable(data))
    else:
        whole = data
    table = _table_in(whole)
    if not prose:
        return table or whole
    if table:
        table.attrs["text"] = "\n".join(prose)
        return table
    return [text if value is NOT_JSON else value for text, value in zip(texts, values)]


def _parsed(text: str) -> Any:
    try:
        return json.loads(text.lstrip("\ufeff"))
    except ValueError:
        return NOT_JSON


def _table_in(value: Any) -> Table | None:
    rows = find_rows(value)
    if rows is None:
        return None
    beside = {key: each for key, each in value.items() if key != rows.path[0]} if rows.path else {}
    if rows.names and not rows.skipped:
        beside.pop("columns", None)
    return Table(columns_of(value, rows), beside)


def _from_lines(text: str) -> Table | None:
    if not text.lstrip("\ufeff \r\n").startswith(("{", "[")):
        return None
    values = [_parsed(line) for line in text.split("\n") if line.strip()]
    return None if any(value is NOT_JSON for value in values) else _table_in(values)


def _looks_like_csv(text: str) -> bool:
    """Prose has commas too, so this wants a header of names, and one width throughout."""
    text = text.lstrip("\ufeff")
    dialect = sniff(text[:1_000_000].splitlines(True)[:SAMPLE_ROWS])
    try:
        rows = dialect.reader(io.StringIO(text, newline=""), strict=True)
        names = next(rows, [])
        widths = {len(row) for row in rows if len(row) > 1 or "".join(row).strip()}
    except csv.Error:
        return False
    # One name is blank above an index. Several are the padding of a title.
    if dialect.separator not in SEPARATORS or len(names) < 2 or names.count("") > 1 or widths != {len(names)}:
        return False
    is_prose = f"{dialect.separator} " in text.partition("\n")[0] or any(len(name) > 64 for name in names)
    return not is_prose and bool(HEADING(names[0] or "index"))


def plain_table(text: str) -> Table:
    """For an environment without pandas: the same rows and names, with numbers and truth values only."""
    rows, separator = split_rows(io.StringIO(text.lstrip("\ufeff"), newline=None))
    sheet = find_table(rows)
    records = list(sheet.rows)
    if any(len(row) > len(sheet.names) for row in records):
        raise DeckError("Some rows have more cells than the header has names. With pandas, they would load.")
    cells = ([row[at].strip() if at < len(row) else "" for row in records] for at in range(len(sheet.names)))
    return Table({name: _typed(name, each, separator) for name, each in zip(sheet.names, cells)}, {})


def _typed(name: str, cells: list[str], separator: str) -> list[Any]:
    filled = list(filter(None, cells))
    if not LABEL_NAME.search(name) and all(
        WHOLE.fullmatch(cell) and abs(int(cell)) < 2**63 for cell in filled
    ):
        return [int(cell) if cell else None for cell in cells]
    for mark in ",." if separator == ";" else ".,":
        if all(map(NUMBERS[mark].fullmatch, filled)):
            plain, _ = rewritten(cells, UNGROUPING[mark])
            kind = float if re.search(r"[^\d-]", "".join(plain)) else int
            return [kind(cell) if cell else None for cell in plain]
    if all(cell.lower() in ("true", "false") for cell in filled):
        return [cell.lower() == "true" if cell else None for cell in cells]
    return [cell or None for cell in cells]
