"""Lets DuckDB and polars scan a file with load_table's types, without loading it.

They read a regular file themselves. Any other is first converted, in a stream, to temporary Parquet.
"""

from __future__ import annotations

import getpass
import hashlib
import json
import os
import shutil
import tempfile
import time
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any, Iterator, NamedTuple

from repldeck_kernel.errors import DeckError

from .files import DataFile
from .opening import open_source
from .plan import Conversion, Plan, TableOptions
from .portable import scan_csv
from .text_source import TextSource
from .typed_reading import Reading

#: A converted copy that has not been used for this long is deleted, as are the oldest beyond the size.
KEPT_SECONDS = 7 * 86_400
KEPT_BYTES = 20 * 10**9
_PLAIN_TIMES = ("%Y-%m-%d", "%Y-%m-%d %H:%M:%S", "%Y-%m-%dT%H:%M:%S")


class Scan(NamedTuple):
    plans: list[Plan]
    notes: list[str]
    #: The converted copy, or nothing if the files can be read as they are.
    parts: list[str]


_known: dict[str, Scan] = {}


def _key(files: list[DataFile], options: TableOptions) -> str:
    stats = [(str(file.path.absolute()), file.path.stat()) for file in files]
    stamps = [(path, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns) for path, stat in stats]
    return hashlib.sha256(json.dumps([stamps, asdict(options)]).encode()).hexdigest()[:32]


def known_scan(files: list[DataFile], options: TableOptions) -> Scan | None:
    scan = _known.get(_key(files, options))
    return scan if scan and all(map(os.path.exists, scan.parts)) else None


def _is_plain(conversion: Conversion) -> bool:
    is_plain_time = len(conversion.formats) <= 1 and set(conversion.formats) <= set(_PLAIN_TIMES)
    return not conversion.rewrites and set(conversion.gaps) <= {""} and is_plain_time


def is_regular(reading: Reading) -> bool:
    first = reading.sources[0].plan.layout
    return all(map(_is_plain, reading.columns.values())) and all(
        isinstance(source, TextSource)
        and source.is_regular
        and source.plan.layout == first
        and first["encoding"] in ("utf-8", "utf-8-sig")
        and not first["compression"]
        and len(first["names"]) > 1
        and first["skip_lines"] == bool(first["header"])
        and not set("*?[") & set(source.plan.path)
        for source in reading.sources
    )


def scan_of(files: list[DataFile], options: TableOptions) -> Scan:
    """Reads the files through once, and remembers them until they change."""
    scan = known_scan(files, options)
    if scan:
        for part in scan.parts[:1]:
            os.utime(Path(part).parent)
        return scan
    key = _key(files, options)
    reading = Reading([open_source(file, options) for file in files], options)
    reading.survey()
    notes = [*reading.notes(), *(note for file in files for note in file.notes)]
    notes += [f"Detected {each.description}." for each in reading.sources[:1] if "guess" in each.description]
    parts = []
    if not (reading.rows and is_regular(reading) and not reading.padded):
        with copy_folder(key) as folder:
            parts = write_parts(folder, reading.typed_batches())
    _known[key] = Scan([source.plan for source in reading.sources], notes, parts)
    return _known[key]


def scratch_folder() -> Path:
    folder = Path(tempfile.gettempdir(), f"repldeck-tables-{getpass.getuser()}")
    folder.mkdir(mode=0o700, exist_ok=True)
    if hasattr(os, "getuid") and folder.lstat().st_uid != os.getuid():
        raise DeckError(f"{folder} belongs to another user. Have it removed, or set TMPDIR.")
    return folder


def _prune(root: Path) -> None:
    total = 0
    for folder in sorted(root.glob("copy-*"), key=lambda each: -each.stat().st_mtime):
        total += sum(part.stat().st_size for part in folder.iterdir())
        if total > KEPT_BYTES or time.time() - folder.stat().st_mtime > KEPT_SECONDS:
            shutil.rmtree(folder, ignore_errors=True)


@contextmanager
def copy_folder(key: str) -> Iterator[Path]:
    """A place for a converted copy, which is removed if the conversion fails."""
    _prune(scratch_folder())
    folder = Path(tempfile.mkdtemp(prefix=f"copy-{key}-", dir=scratch_folder()))
    try:
        yield folder
    except BaseException:
        shutil.rmtree(folder, ignore_errors=True)
        raise


def write_parts(folder: Path, batches: Iterator[Any]) -> list[str]:
    import pyarrow as pa
    import pyarrow.parquet

    parts: list[str] = []
    writer = None
    try:
        for batch in batches:
            table = pa.table({name: _arrow_column(column) for name, column in batch.items()})
            # JSON can change a column's type on the way.
            if writer is None or writer.schema != table.schema:
                if writer:
                    writer.close()
                parts.append(str(folder / f"{len(os.listdir(folder))}.parquet"))
                writer = pyarrow.parquet.ParquetWriter(parts[-1], table.schema)
            writer.write_table(table)
    finally:
        if writer:
            writer.close()
    return parts


def _arrow_column(column: Any) -> Any:
    import pyarrow as pa

    try:
        array = pa.array(column, from_pandas=True)
        if pa.types.is_timestamp(array.type) and not (column.dt.nanosecond > 0).any():
            return array.cast(pa.timestamp("us", array.type.tz))
        if "struct<>" not in str(array.type):
            return array
    except (pa.ArrowException, OverflowError, UnicodeEncodeError):
        pass
    # A column of mixed kinds has no type in SQL but text.
    texts = column.map(_as_text, na_action="ignore")
    return pa.array(texts, pa.large_string(), from_pandas=True)


def _as_text(value: object) -> str:
    return (
        value.encode(errors="replace").decode() if isinstance(value, str) else json.dumps(value, default=str)
    )


def scan_parts(parts: list[str]) -> Any:
    import polars as pl

    frame = pl.concat([pl.scan_parquet(part) for part in parts], how="diagonal_relaxed")
    return frame.with_columns(pl.col(pl.Datetime, pl.Datetime(time_zone="*")).dt.cast_time_unit("ns"))


def scan_arguments(plan: Plan) -> tuple[Any, ...]:
    layout = {key: plan.layout[key] for key in ("separator", "quote", "skip_lines", "names")}
    columns = {
        name: each.formats[0] if each.kind == "time" else each.dtype.lower()
        for name, each in plan.columns.items()
    }
    return plan.path, layout, columns


def lazy_frame(scan: Scan) -> Any:
    return scan_parts(scan.parts) if scan.parts else scan_csv(*scan_arguments(scan.plans[0]))
