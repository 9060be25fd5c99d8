from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

from repldeck_kernel.collector import collector_paused
from repldeck_kernel.errors import DeckError

from ..outcome import Outcome, counted, listed, preview
from .column_types import day_count_notes, subtotal_notes
from .files import DataFile, find_files
from .opening import format_of, open_source
from .plan import Plan, TableOptions
from .portable import scan_csv
from .scans import lazy_frame, scan_arguments, scan_of
from .script import as_function, helpers, plan_lines, plan_source
from .source import Source
from .stored_tables import SeveralTables, read_database, read_parquet
from .text_source import TextSource
from .typed_reading import Reading, chosen


class Loaded(NamedTuple):
    frame: Any
    description: str
    notes: list[str]
    plan: Plan


def load_table(path: str, **given: Any) -> Outcome:
    """Loads separated text, JSON, Parquet, a workbook or a database file. TableOptions has the options."""
    options = TableOptions(**given)
    files = find_files(path)
    if len(files) > 1:
        raise DeckError(
            f"{path} is {len(files)} files. Choose one: {listed([each.name for each in files], 15)}. "
            "query_sql reads a pattern as one table."
        )
    file = DataFile(files[0].absolute())
    if options.lazy:
        return _scan(file, options)
    if options.sheet == "*" and format_of(file) == "workbook":
        return _all_sheets(file, options)
    try:
        frame, kind, notes, plan = read_table(file, options)
    except SeveralTables as listing:
        return Outcome(None, [str(listing)])
    if options.sample and len(frame) == options.sample:
        notes.append("This is a random sample of the rows, the same each time, in the file's order.")
    types = listed([f"{name} ({dtype})" for name, dtype in frame.dtypes.items()], 60)
    lines = [f"Detected {kind}.", *notes, *file.notes, f"Columns: {types}"]
    lines += [preview(frame)] if frame.size else []
    return Outcome(frame, lines, {"format": kind, "notes": notes}, source=partial(plan_source, plan))


def read_table(file: DataFile, options: TableOptions) -> Loaded:
    kind = format_of(file)
    if kind == "parquet":
        frame, plan = read_parquet(file.path, options)
        return Loaded(frame, "Parquet", [], plan)
    if kind in ("sqlite", "duckdb"):
        frame, plan = read_database(file.path, kind, options)
        return Loaded(
            frame, f'{"SQLite" if kind == "sqlite" else "DuckDB"}, table "{plan.layout["table"]}"', [], plan
        )
    with collector_paused():
        return _load(open_source(file, options), options)


def read_delimited(text: str) -> Loaded:
    """The table in CSV that is in memory already."""
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    return _load(TextSource("the text", lambda: iter([text]), len(text), TableOptions()), TableOptions())


def _load(source: Source, options: TableOptions) -> Loaded:
    reading = Reading([source], options)
    frame = reading.load()
    notes = reading.notes() + ([] if source.types_itself else day_count_notes(frame) + subtotal_notes(frame))
    return Loaded(frame, source.description, notes, source.plan)


def _all_sheets(file: DataFile, options: TableOptions) -> Outcome:
    from .workbook import SheetSource, Workbook

    book = Workbook(str(file.path))
    sheets = {name: _load(SheetSource(book, replace(options, sheet=name)), options) for name in book.filled}
    lines = []
    for name, (frame, _, notes, _) in sheets.items():
        lines.append(f'"{name}": {counted(len(frame), "row")} of {listed(frame.columns, 12)}')
        lines += [f"  {note}" for note in notes if not note.startswith("Sheets, ")]
    steps = [
        line
        for name, each in sheets.items()
        for line in [*plan_lines(each.plan), f"sheets[{name!r}] = table"]
    ]
    return Outcome(
        {name: each.frame for name, each in sheets.items()},
        lines,
        {"format": "workbook", "notes": [], "sheets": list(sheets)},
        source=lambda name: as_function(name, ["sheets = {}", *steps, "return sheets"]),
    )


def _scan(file: DataFile, options: TableOptions) -> Outcome:
    import polars

    kind, notes = format_of(file), []
    if kind in ("sqlite", "duckdb") or options.sample:
        raise DeckError("lazy goes with neither sample nor a database file. Leave it out, or use query_sql.")
    if kind == "parquet":
        frame = polars.scan_parquet(str(file.path), glob=False)
        frame = frame.select(chosen(frame.collect_schema().names(), options))
        steps = [
            f"return polars.scan_parquet({str(file.path)!r}, glob=False)"
            f".select({frame.collect_schema().names()!r})"
        ]
    else:
        scan = scan_of([file], replace(options, lazy=False))
        frame, notes = lazy_frame(scan), list(scan.notes)
        if scan.parts:
            steps = [*plan_lines(scan.plans[0]), "return polars.from_pandas(table).lazy()"]
            notes.append("It scans a converted copy, so load it again if the file changes.")
        else:
            steps = [*helpers(scan_csv), f"return scan_csv{scan_arguments(scan.plans[0])!r}"]
    types = [f"{name} ({dtype})" for name, dtype in frame.collect_schema().items()]
    lines = [
        f"A polars LazyFrame of {counted(len(types), 'column')}: {listed(types, 60)}.",
        *notes,
        "Nothing is loaded yet. Filter or aggregate it, then call .collect(); or use it in query_sql.",
    ]
    facts = {"format": "lazy", "notes": notes}
    return Outcome(frame, lines, facts, source=lambda name: as_function(name, ["import polars", *steps]))
