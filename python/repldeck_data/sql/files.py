"""Finds the files that a statement reads, and has DuckDB read each with load_table's types."""

from __future__ import annotations

import re
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import pyarrow.parquet

from repldeck_kernel.errors import DeckError

from ..loading.files import DataFile, find_files
from ..loading.opening import format_of, open_source
from ..loading.plan import Conversion, Plan, TableOptions
from ..loading.scans import Scan, is_regular, known_scan, scan_of
from ..loading.text_source import TextSource
from ..loading.typed_reading import Reading
from ..outcome import quoted_name
from .tokens import Token, literal, tokens_of

#: Larger files are typed by their start and end, and the query itself checks each value that it reads.
SURVEYED_BYTES = 100_000_000
END_BYTES = 1 << 20
MISFIT = "a row does not fit the types of the first rows"
#: The buffer would be 16 of the longest lines, which is more than a small session may have.
_SIZES = "max_line_size = 16000000, buffer_size = 32000000"
_READERS = {"read_csv", "read_csv_auto", "read_json", "read_json_auto", "read_ndjson", "read_ndjson_auto"}
_CLAUSES = "where group order having limit offset union intersect except window qualify select set returning"
_ENDS_FROM = set(_CLAUSES.split())
_AFTER_TABLE = _ENDS_FROM | {
    "join",
    "on",
    "using",
    "left",
    "right",
    "full",
    "inner",
    "cross",
    "natural",
    "asof",
    "semi",
    "anti",
    "positional",
    "tablesample",
    "pivot",
    "unpivot",
    "to",
}
_FILE_NAME = re.compile(r"(?i)\.(csv|tsv|txt|json|jsonl|ndjson|parquet|xlsx|xls|ods)(\.(gz|bz2|xz))?$")
_TO_MICROSECONDS = {"s": "* 1000000", "ms": "* 1000", "us": "* 1", "ns": "// 1000"}
_TYPES = {
    "int64": "BIGINT",
    "float64": "DOUBLE",
    "bool": "BOOLEAN",
    "boolean": "BOOLEAN",
    "datetime64[ns]": "TIMESTAMP",
}


class Mention(NamedTuple):
    start: int
    end: int
    path: str
    #: What to put after the text that takes its place, so that it keeps its name.
    alias: str


class FileTable(NamedTuple):
    sql: str
    scan: Scan | None
    is_presumed: bool = False
    zones: frozenset[str] = frozenset()


def mentions(sql: str) -> list[Mention]:
    tokens = tokens_of(sql)
    found = []
    #: For each open bracket: whether a FROM clause is under way, or None within a call like trim(… FROM …).
    in_from: list[bool | None] = [False]
    for at, token in enumerate(tokens):
        before = tokens[at - 1].word if at else ""
        if token.word in ("(", "[", "{"):
            in_from.append(None if before in ("extract", "trim", "substring", "overlay") else False)
        elif token.word in (")", "]", "}"):
            in_from = in_from[:-1] or [False]
        elif token.word == "from" and in_from[-1] is not None:
            is_copy = tokens[0].word == "copy" and len(in_from) == 1
            is_comparison = before == "distinct" and tokens[at - 2].word in ("is", "not")
            in_from[-1] = in_from[-1] if is_comparison else not is_copy
        elif token.word in _ENDS_FROM and in_from[-1]:
            in_from[-1] = False
        elif (
            in_from[-1]
            and before in ("from", "join", ",")
            and (before != "from" or tokens[at - 2].word != "distinct")
        ) or (at == 1 and before in ("describe", "summarize", "pivot", "unpivot")):
            found += _mention(tokens[at : at + 5], is_bare=at == 1 and before != "from")
    return found


def _mention(tokens: list[Token], is_bare: bool) -> list[Mention]:
    first = tokens[0]
    if first.word in _READERS and len(tokens) > 3 and tokens[2].text[0] == "'" and tokens[3].word == ")":
        path, length = tokens[2].value, 4
    elif first.text[0] == "'" or (first.text[0] == '"' and _FILE_NAME.search(first.value)):
        path, length = first.value, 1
    elif _FILE_NAME.search(bare := "".join(each.text for each in tokens[:3])) and Path(bare).is_file():
        path, length = bare, 3
    else:
        return []
    after = tokens[length].word if len(tokens) > length else ";"
    is_unnamed = not is_bare and (after in _AFTER_TABLE or after in ",;)")
    alias = (
        f" AS {quoted_name(Path(path).name.split('.')[0] or 'file')}"
        if is_unnamed and not set(path) & set("*?[")
        else ""
    )
    return [] if "://" in path else [Mention(first.start, tokens[length - 1].end, path, alias)]


def file_table(path: str, may_presume: bool) -> FileTable:
    files = [DataFile(each.absolute()) for each in find_files(path)]
    formats = {format_of(file) for file in files}
    if formats == {"parquet"}:
        return _parquet([str(file.path) for file in files], None)
    if not formats <= {"text", "workbook"}:
        raise DeckError(
            f"{path} is a database file, or files of several kinds. load_table opens a database file."
        )
    options = TableOptions()
    if may_presume and sum(file.size() for file in files) > SURVEYED_BYTES and not known_scan(files, options):
        with suppress(DeckError):
            presumed = _presumed(files)
            if presumed:
                return presumed
    scan = scan_of(files, options)
    return _parquet(scan.parts, scan) if scan.parts else FileTable(_surveyed(scan.plans), scan)


def _paths(paths: list[str]) -> str:
    """DuckDB takes each for a pattern."""
    return "[" + ", ".join(literal(re.sub(r"([*?[])", r"[\1]", path)) for path in paths) + "]"


def _parquet(paths: list[str], scan: Scan | None) -> FileTable:
    try:
        fields = list(pyarrow.parquet.read_schema(paths[0]))
    except (pyarrow.ArrowException, OSError):
        fields = []  # DuckDB says what is wrong with it.
    # Parquet has no durations. Arrow notes their unit, and DuckDB would give bare numbers.
    durations = ", ".join(
        f"to_microseconds({name} {_TO_MICROSECONDS[each.type.unit]}) AS {name}"
        for each in fields
        if pyarrow.types.is_duration(each.type)
        for name in [quoted_name(each.name)]
    )
    selected = f"SELECT * REPLACE ({durations}) " if durations else ""
    zones = frozenset(each.type.tz for each in fields if getattr(each.type, "tz", None))
    return FileTable(
        f"({selected}FROM read_parquet({_paths(paths)}, union_by_name = true))", scan, zones=zones
    )


def _type_of(conversion: Conversion) -> str:
    return _TYPES.get(conversion.dtype.lower(), "VARCHAR")


def _csv(plans: list[Plan], types: dict[str, str], is_strict: bool) -> str:
    layout = plans[0].layout
    columns = ", ".join(f"c{at}: '{types.get(name, 'VARCHAR')}'" for at, name in enumerate(layout["names"]))
    quote = literal(layout["quote"])
    return (
        f"read_csv({_paths([plan.path for plan in plans])}, auto_detect = false, hive_partitioning = false, "
        f"header = {bool(layout['header'])}, delim = {literal(layout['separator'])}, quote = {quote}, "
        f"escape = {quote}, strict_mode = {is_strict}, {_SIZES}, columns = {{{columns}}})"
    )


def _surveyed(plans: list[Plan]) -> str:
    names, columns = plans[0].layout["names"], plans[0].columns
    selected = ", ".join(f"c{names.index(name)} AS {quoted_name(name)}" for name in columns)
    types = {name: _type_of(each) for name, each in columns.items()}
    return f"(SELECT {selected} FROM {_csv(plans, types, is_strict=False)})"


def _ends_of(file: DataFile) -> TextSource | None:
    whole = open_source(file, TableOptions(), is_thorough=False) if format_of(file) == "text" else None
    if (
        not isinstance(whole, TextSource)
        or whole.plan.layout["compression"]
        or "utf-8" not in whole.plan.layout["encoding"]
    ):
        return None
    with file.path.open("rb") as stream:
        data = stream.read(2 * END_BYTES)
        if file.size() > len(data):
            stream.seek(-END_BYTES, 2)
            data = data[:END_BYTES].rpartition(b"\n")[0] + b"\n" + stream.read().partition(b"\n")[2]
    text = data.decode(whole.plan.layout["encoding"], "replace").replace("\r\n", "\n")
    ends = TextSource(whole.plan.path, lambda: iter([text]), len(text), TableOptions())
    ends.plan.layout.update(encoding=whole.plan.layout["encoding"], compression=None)
    return None if "\ufffd" in text else ends


def _presumed(files: list[DataFile]) -> FileTable | None:
    sources = [_ends_of(file) for file in files]
    if not all(sources):
        return None
    reading = Reading([each for each in sources if each], TableOptions())
    reading.survey()
    plans = [source.plan for source in reading.sources]
    names, notes = plans[0].layout["names"], reading.notes()
    evidence = reading.typer.evidence.values()
    # A later row could settle a column that is empty or ambiguous here, and no check would notice.
    if (
        not is_regular(reading)
        or reading.padded
        or list(reading.columns) != names
        or any(not each.shapes or each.is_undecided for each in evidence)
    ):
        return None
    selected = ", ".join(
        _checked(f"c{at}", reading.columns[name], reading.typer.evidence[name].is_identifier)
        + f" AS {quoted_name(name)}"
        for at, name in enumerate(names)
    )
    # An empty row, a comment or a repeat of the header shows in the first cell.
    header = literal("".join(plans[0].layout["header"][:1]))
    is_record = f"CASE WHEN c0 >= '$' AND c0 <> {header} THEN true ELSE error({literal(MISFIT)}) END"
    sql = f"(SELECT {selected} FROM {_csv(plans, {}, is_strict=True)} WHERE {is_record})"
    return FileTable(sql, Scan(plans, notes, []), is_presumed=True)


def _checked(text: str, conversion: Conversion, is_identifier: bool) -> str:
    """DuckDB's own casts would take 007 for 7 and 1.5 for 2. The cheapest test that is exact comes first."""
    kind = _type_of(conversion)
    if kind == "VARCHAR":
        ends = " OR ".join(f"suffix({text}, '{space}')" for space in " \t\xa0")
        # Whether they are kept depends on quotes, which cannot be seen here.
        is_padded = f"{text} < '!' OR prefix({text}, '\xa0') OR {ends}"
        return f"CASE WHEN {is_padded} THEN error({literal(MISFIT)}) ELSE {text} END"
    tests = {
        "BOOLEAN": [f"lower({text}) IN ('true', 'false')"],
        "BIGINT": [f"strlen({text}) < 16 AND {text}::BIGINT::VARCHAR = {text}"],
        "DOUBLE": [
            f"{text} >= '1' AND {text} < ':' AND strlen({text}) < 16 AND NOT contains({text}, '_')",
            rf"regexp_full_match({text}, '-?(0|[1-9]\d{{0,14}})(\.\d*)?([eE][-+]?\d{{1,3}})?')",
        ],
        "TIMESTAMP": [
            f"{text} >= '1678' AND {text} < '2262' AND (strlen({text}) = 10 OR strlen({text}) = 19 "
            f"AND {text} LIKE '%:%:%' AND NOT suffix({text}, 'Z') AND NOT contains({text}, '24:00:00'))"
        ],
    }[kind]
    if is_identifier and kind == "DOUBLE":
        tests = ["false"]
    fits = " ".join(f"WHEN {test} THEN {text}" for test in tests)
    return f"(CASE {fits} WHEN {text} IS NULL THEN NULL ELSE error({literal(MISFIT)}) END)::{kind}"
