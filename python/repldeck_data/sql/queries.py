"""Runs SQL on DuckDB's default connection, over the session's tables and over files."""

from __future__ import annotations

import os
import re
import sys
from dataclasses import dataclass, field
from datetime import timedelta
from typing import Any

import duckdb
import pyarrow as pa

from repldeck_kernel.errors import DeckError

from ..loading.portable import arrow_frame, endless_as_text, in_zone, sql_table
from ..loading.scans import scratch_folder
from ..loading.script import as_function, helpers, plan_lines
from ..memory import available_bytes, require_memory, session_limit_mb
from ..outcome import Outcome, counted, listed, record_reads
from .files import FileTable, Mention, file_table, mentions
from .results import SHOWN_ROWS, TOO_LARGE, interruptible, reply_lines
from .session_tables import (
    has_labels,
    needs_preparing,
    ordered_categories,
    tables_in,
    zoned_nanoseconds,
    zones_of,
)
from .tokens import spliced, tokens_of
from .zones import note_choice, reading_in, setting, zone_for

#: DuckDB's own count leaves out some of what it takes, and the session needs room too.
SHARE_OF_CAP = 0.35
BATCH_ROWS = 100_000
_DEFINITIONS = (
    "SELECT function_name FROM duckdb_functions() WHERE NOT internal "
    "UNION SELECT type_name FROM duckdb_types() WHERE NOT internal"
)
_EXACT_OBJECTS = "SET GLOBAL pandas_analyze_sample = 1000000000"
_FAILURES = (duckdb.Error, OSError, OverflowError, ValueError, pa.ArrowException)


@dataclass
class _Result:
    types: list[tuple[str, str]] = field(default_factory=list)
    first: list[Any] = field(default_factory=list)
    count: int | None = 0
    value: Any = None


def query_sql(
    sql: str,
    database: str | None = None,
    parameters: list[Any] | dict[str, Any] | None = None,
    lazy: bool = False,
    keeps_rows: bool = True,
) -> Outcome:
    """Runs each statement in turn. The result is the last one's."""
    if lazy and (database or not keeps_rows):
        raise DeckError("lazy needs save_as, to name the query, and goes with no database.")
    if database:
        from .databases import query_database

        return query_database(sql, database, parameters, keeps_rows)
    if not callable(duckdb.default_connection):
        raise DeckError(
            f"SQL needs DuckDB 1.2 or later, and {sys.executable} has {duckdb.__version__}. Upgrade it."
        )
    query = _Query(vars(sys.modules["__main__"]), parameters)
    try:
        statements = query.connection.extract_statements(sql)
    except duckdb.Error as error:
        raise DeckError(str(error)) from None
    if not statements:
        raise DeckError("There is no SQL statement here.")
    if isinstance(parameters, list) and sum(bool(each.named_parameters) for each in statements) > 1:
        raise DeckError("Several statements take parameters. Name them, as in $day, and pass an object.")
    for number, statement in enumerate(statements, 1):
        is_last = number == len(statements)
        try:
            result = query.run(statement, keeps_rows and is_last, lazy and is_last)
        except DeckError as error:
            ran = f"Statement {number} failed, and those before it have run. " if number > 1 else ""
            raise DeckError(f"{ran}{error}") from None
    facts = {
        "rows": result.count,
        "columns": [name for name, _ in result.types],
        "types": [kind for _, kind in result.types],
    }
    lines = reply_lines(result.types, result.first, result.count, keeps_rows) if result.types else []
    return Outcome(result.value, [*query.notes, *lines] or ["Done."], facts, source=query.source)


def _connection() -> Any:
    connection = duckdb.default_connection()
    # DuckDB would take a column of Python objects for the type of a sample, and round the rest to it.
    connection.execute(f"SET autoinstall_known_extensions = false; {_EXACT_OBJECTS}")
    if connection.execute("SELECT current_setting('temp_directory')").fetchall()[0][0] == ".tmp":
        connection.execute("SET temp_directory = ?", [str(scratch_folder() / f"spill-{os.getpid()}")])
    cap = session_limit_mb()
    if cap:
        connection.execute("SET memory_limit = ?", [f"{int(cap * SHARE_OF_CAP)}MB"])
        connection.execute("SET threads = ?", [max(1, min(os.cpu_count() or 1, int(cap) // 500))])
    return connection


class _Query:
    def __init__(self, namespace: dict[str, Any], parameters: list[Any] | dict[str, Any] | None) -> None:
        try:
            self.connection = _connection()
            self._views = dict(
                self.connection.execute(
                    "SELECT lower(view_name), sql FROM duckdb_views() WHERE NOT internal"
                ).fetchall()
            )
            self._own = {
                name
                for (name,) in self.connection.execute(
                    "SELECT lower(table_name) FROM duckdb_tables()"
                ).fetchall()
            }
        except duckdb.Error:
            # A transaction has failed, and takes nothing but ROLLBACK.
            self.connection, self._views, self._own = duckdb.default_connection(), {}, set()
        self._tables, self._parameters = tables_in(namespace), parameters
        self.notes: dict[str, None] = {}
        self._script: list[str] = []

    def source(self, name: str) -> str:
        return as_function(name, ["import duckdb", *self._script])

    def run(self, statement: Any, keeps_rows: bool, lazy: bool) -> _Result:
        sql, kind = statement.query, statement.type.name
        if kind == "LOAD" and tokens_of(sql)[0].word != "load":
            raise DeckError("ReplDeck downloads no DuckDB extension. For a server, add it as a database.")
        if lazy and kind != "SELECT":
            raise DeckError("lazy needs a query that gives rows.")
        values: Any = self._parameters if statement.named_parameters else None
        if isinstance(values, dict):
            values = {
                name: each
                for name, each in values.items()
                if name.lower() in map(str.lower, statement.named_parameters)
            }
        scope, found = self._scope(sql), mentions(sql)
        # The module's name stands for all that its default connection holds.
        record_reads([*scope.values(), *["duckdb"] * (kind != "SELECT" or self._names_own(sql))])
        is_kept = lazy or (kind == "CREATE" and "view" in (token.word for token in tokens_of(sql)[:5]))
        for may_presume in (kind == "SELECT" and not lazy, False):
            files = [file_table(each.path, may_presume) for each in found]
            text = spliced(sql, [(at.start, at.end, file.sql + at.alias) for at, file in zip(found, files)])
            zones = {zone for name in scope.values() for zone in zones_of(self._tables[name])}
            zones.update(*(file.zones for file in files))
            # A lazy query or a view is read later, in whatever zone the connection has then.
            zone = None if is_kept else zone_for(self.connection, zones)
            try:
                with reading_in(self.connection, zone):
                    result = interruptible(
                        lambda text=text: self._perform(text, values, scope, kind, keeps_rows, lazy),  # type: ignore[misc]
                        self.connection.interrupt,
                    )
                break
            except _FAILURES as error:
                if (
                    not any(file.is_presumed for file in files)
                    or isinstance(error, duckdb.ProgrammingError)
                    and not isinstance(error, duckdb.InvalidInputException)
                ):
                    raise DeckError(self._explained(error, bool(files))) from None
        for file, mention in zip(files, found):
            notes = [note for note in file.scan.notes if not note.startswith("Dates: ")] if file.scan else []
            self.notes.update(dict.fromkeys(f"{os.path.basename(mention.path)}: {note}" for note in notes))
        if kind == "SET":
            note_choice(self.connection, sql)
        if zone and result.value is not None:
            result.value = in_zone(result.value, zone)
        if zones and (is_kept or (zone and {*zones, zone} != {"UTC"})):
            self.notes[
                f"Days and hours are read in {zone or 'the machine’s zone'}, unless you SET TimeZone."
            ] = None
        self._warn_of_types(sql, scope)
        if is_kept and files:
            self.notes[
                "It keeps the files' present types, and may read a copy: make it again if they change."
            ] = None
        self._write_script(sql, list(zip(found, files)), scope, values, result, lazy, zone)
        return result

    def _warn_of_types(self, sql: str, scope: dict[str, str]) -> None:
        for name in (each for table in scope.values() for each in zoned_nanoseconds(self._tables[table])):
            self.notes[f"SQL cuts {name} to microseconds. Without a zone, times keep their nanoseconds."] = (
                None
            )
        for name in (each for table in scope.values() for each in ordered_categories(self._tables[table])):
            if re.search(rf"(?i)\b{re.escape(name)}\"?\s*(?:[<>]=?|between)\s*['?$]", sql):
                self.notes[
                    f"SQL compares {name} with text by the alphabet, and not in its categories' order. "
                    f"For that, compare enum_code({name}), which counts from 0."
                ] = None

    def _names_own(self, sql: str) -> bool:
        """Whether the statement names something that SQL created."""
        names = {token.value.lower() for token in tokens_of(sql)}
        if names & {*self._own, *self._views, "show", "nextval", "currval", "query", "query_table"}:
            return True
        try:
            return any(name.lower() in names for (name,) in self.connection.execute(_DEFINITIONS).fetchall())
        except duckdb.Error:
            return True

    def _scope(self, sql: str) -> dict[str, Any]:
        """The variables that the statement names, itself or through a view. SQL's names ignore case."""
        scope = {}
        names = [token.value for token in tokens_of(sql) if token.kind in ("identifier", "keyword")]
        for name in names:
            if name.lower() in self._views:
                names += {token.value for token in tokens_of(self._views[name.lower()])} - set(names)
            alike = (
                [name]
                if name in self._tables
                else [each for each in self._tables if each.lower() == name.lower()]
            )
            if len(alike) != 1:
                continue
            if name.lower() in self._own or name.lower() in self._views:
                self.notes[f"{name} is the table that SQL created, and not the variable of that name."] = None
                continue
            scope[name] = alike[0]
        return scope

    def _perform(
        self, sql: str, values: Any, scope: dict[str, str], kind: str, keeps_rows: bool, lazy: bool
    ) -> _Result:
        tables = {name: self._tables[variable] for name, variable in scope.items()}
        tables = {
            name: sql_table(table, has_labels(table)) if needs_preparing(table) else table
            for name, table in tables.items()
        }

        def among_tables(method: Any, *arguments: Any, **named: Any) -> Any:
            # DuckDB looks for unknown tables among its caller's variables, so none has to be registered.
            return eval(
                "_call_(*_arguments_, **_named_)",
                {**tables, "_call_": method, "_arguments_": arguments, "_named_": named},
            )

        if kind in ("INSERT", "UPDATE", "DELETE", "COPY") and "returning" not in (
            t.word for t in tokens_of(sql)
        ):
            for count, *_ in among_tables(self.connection.execute, sql, values).fetchall()[:1]:
                self.notes[f"{kind}: {counted(count, 'row') if isinstance(count, int) else count}."] = None
            return _Result()
        relation = among_tables(self.connection.sql, sql, params=values)
        if relation is None:
            return _Result()
        types = [(name, str(each)) for name, each in zip(relation.columns, relation.types)]
        if lazy:
            return _Result(types, [], None, relation)
        # Its name before DuckDB 1.5.
        reader = getattr(type(relation), "to_arrow_reader", None) or type(relation).fetch_arrow_reader
        # A result that is left open would block every later query.
        with among_tables(reader, relation, BATCH_ROWS) as batches:
            return _collected(batches, types, keeps_rows)

    def _explained(self, error: Exception, has_files: bool) -> str:
        message = str(error)
        if has_files:
            # DuckDB quotes the statement as it was rewritten.
            message = re.sub(r"(?s)\s*LINE \d+:.*", "", message)
        if re.search(r"Table with name .* does not exist", message):
            names = [*self._tables, *self._own, *self._views]
            message += (
                f"\nThe tables are: {listed(names) or 'none so far'}. A file's path goes in single quotes."
            )
        return message

    def _write_script(
        self,
        sql: str,
        files: list[tuple[Mention, FileTable]],
        scope: dict[str, str],
        values: Any,
        result: _Result,
        lazy: bool,
        zone: str | None,
    ) -> None:
        changes: list[tuple[int, int, str]] = []
        lines = [f"duckdb.execute({_EXACT_OBJECTS!r})"] if scope or files else []
        for mention, file in files:
            text = file.sql
            if file.scan and file.scan.parts:
                text = f"_file_{len(self._script)}_{len(changes)}"
                lines.append("_parts = []")
                for plan in file.scan.plans:
                    lines += [*plan_lines(plan), "_parts.append(table)"]
                lines.append(f"{text} = pd.concat(_parts, ignore_index=True)\ndel table")
            changes.append((mention.start, mention.end, text + mention.alias))
        for name, variable in scope.items():
            table = self._tables[variable]
            if needs_preparing(table):
                lines += [
                    *helpers(sql_table),
                    f"{name} = sql_table(globals()[{variable!r}], {has_labels(table)})",
                ]
            elif name != variable:
                lines.append(f"{name} = globals()[{variable!r}]")
        call = f"duckdb.sql({spliced(sql, changes).strip()!r}"
        call += (f", params={values!r}" if values else "") + ")"
        if result.value is not None and not lazy:
            lines += helpers(endless_as_text, arrow_frame, *[in_zone] * bool(zone))
            call = f"arrow_frame({call}.to_arrow_table())"
            call = f"in_zone({call}, {zone!r})" if zone else call
        call = call if result.value is None else f"return {call}"
        if zone:
            lines += [f"duckdb.execute({setting(zone)!r})", "try:", f"    {call}", "finally:"]
            call = "    duckdb.execute('RESET TimeZone')"
        self._script += [*lines, call]


def _interval_text(span: Any) -> str:
    rest = timedelta(days=span.days, microseconds=span.nanoseconds // 1000)
    text = f"-{-rest}" if rest < timedelta() else str(rest)
    return f"{counted(span.months, 'month')}, {text}" if span.months else text


def _shown(column: Any) -> Any:
    if pa.types.is_interval(column.type):
        return [span and _interval_text(span) for span in column.to_pylist()]
    try:
        return endless_as_text(column).to_pylist()
    except (OverflowError, ValueError):
        # Python has no year 10000, and no nanoseconds in a time of day.
        return column.cast(pa.string()).to_pylist()


def _collected(reader: Any, types: list[tuple[str, str]], keeps_rows: bool) -> _Result:
    result, batches, size, count, room = _Result(types), [], 0, 0, available_bytes()
    for batch in reader:
        if count < SHOWN_ROWS:
            result.first += zip(*map(_shown, batch.slice(0, SHOWN_ROWS - count).columns))
        count += len(batch)
        if keeps_rows:
            batches.append(batch)
            # Making a DataFrame of it takes as much again.
            size += 2 * batch.nbytes
            if size > room:
                require_memory(size, f"Keeping just the first {count:,} rows", TOO_LARGE)
    result.count = count
    result.value = arrow_frame(pa.Table.from_batches(batches, reader.schema)) if keeps_rows else None
    return result
