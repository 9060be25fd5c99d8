"""Steps that exported scripts carry with them. Each needs only pandas as `pd`, and those that it calls."""

from __future__ import annotations

from typing import Any

import pandas as pd


def json_values(text: str) -> list[Any]:
    """Each JSON value in the text, past comment lines and trailing commas."""
    import json
    import re

    try:
        return [json.loads(text)]
    except ValueError:
        text = re.sub(r"(?m)^[ \t]*(?:#|//|```).*|^\ufeff", "", text).rstrip()
    if re.search(r",\s*[\]}]", text):
        text = re.sub(r'("[^"\\]*(?:\\.[^"\\]*)*")|,(?=\s*[\]}])', r"\1", text)
    values, position, decoder, visible = [], 0, json.JSONDecoder(), re.compile(r"\S")
    while start := visible.search(text, position):
        value, position = decoder.raw_decode(text, start.start())
        values.append(value)
    return values


def json_frame(rows: Any, form: str, names: list[str]) -> Any:
    """Nested objects become dotted columns, and no integer becomes a float."""
    if form == "values":
        rows = [each if isinstance(each, dict) else {"value": each} for each in rows]
    elif form == "keyed":
        rows = [{"key": key, **each} for key, each in rows.items()]
    elif form == "indexed":
        keys = list(dict.fromkeys(key for each in rows.values() for key in each))
        rows = {name: [each.get(key) for key in keys] for name, each in rows.items()}
        if keys != list(map(str, range(len(keys)))):
            rows = {"key.1" if "key" in rows else "key": keys, **rows}
    elif form == "split":
        rows, names = [[key, *each] for key, each in zip(rows["index"], rows["data"])], ["key", *names]
    frame = pd.DataFrame(rows, columns=names if form in ("lists", "split") else None, dtype=object)
    columns: dict[str, Any] = {}
    pending = [(str(name), column) for name, column in frame.reset_index(drop=True).items()]
    while pending:
        name, column = pending.pop(0)
        kind = pd.api.types.infer_dtype(column, skipna=True)
        if kind.startswith("mixed") and dict in set(map(type, column.tolist())):
            is_nested = column.map(type).eq(dict) & column.astype(bool)
            inner = pd.DataFrame(column[is_nested].tolist(), column.index[is_nested], dtype=object)
            pending[:0] = [(f"{name}.{key}", each.reindex(column.index)) for key, each in inner.items()]
            column = column.mask(is_nested)
            if column.isna().all():
                continue
            kind = pd.api.types.infer_dtype(column, skipna=True)
        if kind == "integer" and column.hasnans and column.dropna().abs().max() < 2**63:
            column = column.astype("Int64")
        elif kind == "boolean" and column.hasnans:
            column = column.astype("boolean")
        elif "integer" not in kind or (kind == "integer" and not column.hasnans):
            try:  # noqa: SIM105
                column = column.infer_objects()
            except UnicodeEncodeError:
                pass  # Text that was cut in the middle of an emoji stays Python's.
        elif kind == "mixed-integer-float" and column.dropna().abs().max() <= 2**53:
            column = column.astype(float)
        while name in columns:
            name += ".1"
        columns[name] = column
    return pd.DataFrame(columns)


def scan_csv(path: str, layout: dict[str, Any], columns: dict[str, str]) -> Any:
    """A LazyFrame. Each column has its dtype, or its format of time, or "" for text."""
    import polars as pl

    frame = pl.scan_csv(
        path,
        separator=layout["separator"],
        quote_char=layout["quote"],
        has_header=False,
        skip_rows=layout["skip_lines"],
        schema=dict.fromkeys(layout["names"], pl.String),
    )
    typed = []
    for name, kind in columns.items():
        text = pl.nth(layout["names"].index(name)).replace("", None)
        if kind.startswith("%"):
            typed.append(text.str.to_datetime(kind, time_unit="ns"))
        elif kind.startswith("bool"):
            typed.append(text.str.to_lowercase() == "true")
        else:
            typed.append(text.cast({"float64": pl.Float64, "int64": pl.Int64}.get(kind, pl.String)))
    # polars makes a row of each empty line.
    return frame.filter(pl.any_horizontal(pl.all().is_not_null())).select(typed)


def calamine_rows(path: str, sheet: str) -> Any:
    import warnings

    from python_calamine import CalamineWorkbook

    with open(path, "rb") as stream, warnings.catch_warnings():
        # About merged cells, which are given here.
        warnings.simplefilter("ignore", DeprecationWarning)
        cells = CalamineWorkbook.from_filelike(stream).get_sheet_by_name(sheet)
    return cells.to_python(skip_empty_area=False)


def openpyxl_rows(path: str, sheet: str) -> Any:
    import openpyxl

    with open(path, "rb") as stream:
        rows = openpyxl.load_workbook(stream, data_only=True)[sheet].iter_rows()
    return [
        ["" if cell.value is None or cell.data_type == "e" else cell.value for cell in row] for row in rows
    ]


def sheet_cells(rows: Any, merges: list[Any], padded: dict[int, Any]) -> Any:
    """A sheet's grid, with each merged range filled, and with the zeros that codes are shown with."""
    cells = pd.DataFrame(rows, dtype=object).to_numpy(copy=True)
    for digits, (down, across) in padded.items():
        cells[down, across] = [f"{value:0{digits}.0f}" for value in cells[down, across]]
    for (top, left), (bottom, right) in merges:
        cells[top : bottom + 1, left : right + 1] = cells[top, left]
    return pd.DataFrame(cells, dtype=object)


def cell_text(value: Any) -> str:
    import re

    if isinstance(value, float):
        # Excel keeps 15 digits. A fourth decimal shows that the dot does not mark thousands.
        text = f"{value:.15g}"
        return text + "0" if text[-4:-3] == "." and text[-3:].isdigit() else text
    return re.sub("\r\n?|_x000D_\n?", "\n", str(value))


def sheet_column(cells: Any) -> Any:
    """Numbers or dates as they are stored, or else text, which is then typed as a CSV file's would be."""
    values = cells.mask(cells == "")
    kind = pd.api.types.infer_dtype(values, skipna=True)
    if kind in ("floating", "integer", "mixed-integer-float"):
        numbers = values.astype(float)
        is_whole = numbers.count() and (numbers.dropna() % 1 == 0).all() and numbers.abs().max() < 1e15
        return numbers.astype("Int64" if numbers.hasnans else "int64") if is_whole else numbers
    if (
        kind in ("date", "datetime")
        and 1678
        < pd.to_datetime(values, errors="coerce").dt.year.fillna(0)[values.notna()].min()
        <= pd.to_datetime(values).max().year
        < 2262
    ):
        return pd.to_datetime(values).astype("datetime64[ns]")
    if kind == "timedelta":
        return pd.to_timedelta(values)
    if kind == "string":
        return cells.str.replace("\r\n?|_x000D_\n?", "\n", regex=True).astype(object)
    is_text = values.map(type).eq(str)
    texts, is_float = cells[is_text], values.notna() & values.map(type).eq(float)
    result = cells.map(cell_text).astype(object)
    no_word = r"(?i)[^a-z]*|\s*(?:#.*|<?n/?a[nt]?>?|null|none|nil|\\n|.*\de[-+]?\d+|[-+]?inf(?:inity)?)\s*"
    if not texts.str.fullmatch(no_word).all():
        # It stays text, so its numbers need no fourth decimal.
        result[is_float] = [f"{value:.15g}" for value in values[is_float]]
    elif is_float.any() and values[is_float].abs().max() <= 1:
        # A sheet stores 12% as 0.12, so one that was typed as text must match.
        shares = texts[texts.str.fullmatch(r"-?\d+(?:\.\d+)?%")]
        result[shares.index] = [cell_text(float(each[:-1]) / 100) for each in shares]
    return result


def parquet_frame(table: Any, gappy: list[str]) -> Any:
    """Beside a null, pandas would make floats of integers, which rounds long ones."""
    import pyarrow as pa

    frame = table.to_pandas()
    for name, column in zip(table.column_names, table.columns):
        if name in frame and name in gappy and pa.types.is_integer(column.type):
            kind = "UInt64" if column.type == pa.uint64() else "Int64"
            mapper = {pa.int64(): pd.Int64Dtype(), pa.uint64(): pd.UInt64Dtype()}.get
            frame[name] = column.cast(kind.lower()).to_pandas(types_mapper=mapper).array
        elif name in frame and pa.types.is_nested(column.type) and "int" in str(column.type):
            frame[name] = column.to_pandas(integer_object_nulls=True).array
    return frame


def sql_table(frame: Any, has_labels: bool) -> Any:
    """A DataFrame as DuckDB can read it: labels as columns, plain names, and periods and bins as text."""
    frame = frame.reset_index() if has_labels else frame.copy(deep=False)
    if frame.columns.nlevels > 1:
        frame.columns = ["_".join(str(part) for part in name if part != "") for name in frame.columns]
    for at, kind in enumerate(frame.dtypes):
        column, values = frame.iloc[:, at], getattr(kind, "categories", None)
        if isinstance(kind if values is None else values.dtype, (pd.PeriodDtype, pd.IntervalDtype)):
            frame.isetitem(at, column.astype("category").cat.rename_categories(str))
        elif pd.api.types.is_object_dtype(kind) and pd.api.types.infer_dtype(column) == "decimal":
            # Beside a Decimal("NaN"), DuckDB would round the others to seven digits.
            frame.isetitem(at, column.where(column.notna(), None))
    return frame


def in_zone(frame: Any, zone: str) -> Any:
    for name in frame.select_dtypes("datetimetz"):
        frame[name] = frame[name].dt.tz_convert(zone)
    return frame


def endless_as_text(column: Any) -> Any:
    """A column of times that has DuckDB's infinity, or a date past Python's years, as text. Others stay."""
    import pyarrow as pa
    import pyarrow.compute as pc

    is_date = pa.types.is_date32(column.type)
    if not (is_date or pa.types.is_timestamp(column.type)):
        return column
    counts, endless = (column.cast("int32"), 2**31 - 1) if is_date else (column.cast("int64"), 2**63 - 1)
    # The years 1 to 9999, in days from 1970.
    least, most = (-719_162, 2_932_896) if is_date else (1 - endless, endless - 1)
    if not pc.any(pc.or_(pc.less(counts, least), pc.greater(counts, most))).as_py():
        return column
    is_endless = pc.equal(pc.abs(counts), endless)
    names = pc.if_else(pc.less(counts, 0), "-infinity", "infinity")
    return pc.if_else(is_endless, names, pc.if_else(is_endless, None, column).cast(pa.string()))


def arrow_frame(table: Any) -> Any:
    """A query's result, in which no integer and no long decimal is rounded."""
    import contextlib

    import numpy as np
    import pyarrow as pa

    columns = {}
    for name, column in zip(table.column_names, map(endless_as_text, table.columns)):
        kind = column.type
        with contextlib.suppress(pa.ArrowInvalid):
            if pa.types.is_decimal(kind) and kind.scale == 0:
                column = column.cast(pa.int64())
            elif pa.types.is_decimal(kind):
                column = (
                    column.cast(pa.decimal128(15, min(kind.scale, 15))).cast(pa.string()).cast(pa.float64())
                )
            elif pa.types.is_date(kind) or pa.types.is_timestamp(kind):
                column = column.cast(pa.timestamp("ns", "UTC" if getattr(kind, "tz", None) else None))
            elif pa.types.is_dictionary(kind):
                # An enum's codes have no sign, which older versions of Arrow cannot give to pandas.
                column = column.cast(pa.dictionary(pa.int32(), kind.value_type, kind.ordered))
            elif pa.types.is_interval(kind) and len(column):
                spans = column.combine_chunks()
                layout = [("months", "i4"), ("days", "i4"), ("nanoseconds", "i8")]
                parts = np.frombuffer(spans.buffers()[1], layout, len(spans), 16 * spans.offset)
                gaps = spans.is_null().to_numpy(zero_copy_only=False)
                # A month has no fixed length.
                if not parts["months"][~gaps].any():
                    microseconds = parts["days"].astype("i8") * 86_400_000_000 + parts["nanoseconds"] // 1000
                    column = pa.array(microseconds, pa.duration("us"), mask=gaps)
        nullable = None
        if column.null_count and (pa.types.is_integer(column.type) or column.type == pa.bool_()):
            nullable = {"uint64": pd.UInt64Dtype(), "bool": pd.BooleanDtype()}.get(
                str(column.type), pd.Int64Dtype()
            )
        free, copy = name, 0
        while free in columns:
            copy += 1
            free = f"{name}.{copy}"
        if pa.types.is_nested(kind):
            columns[free] = pd.Series(column.to_pylist(), dtype=object)
        else:
            columns[free] = column.to_pandas(types_mapper={column.type: nullable}.get)
    return pd.DataFrame(columns, copy=False)


def keep_months(driver: Any) -> None:
    """A month has no fixed length, so an interval of PostgreSQL's that has any stays text."""
    import importlib
    import re

    package, has_months = type(driver).__module__.partition(".")[0], re.compile("year|mon").search
    if package == "psycopg2":
        types = importlib.import_module("psycopg2.extensions")

        def cast(text: Any, cursor: Any) -> Any:
            return text if has_months(text or "") else types.INTERVAL(text, cursor)

        types.register_type(types.new_type(types.INTERVAL.values, "INTERVAL", cast), driver)
    elif package == "psycopg":
        loader = importlib.import_module("psycopg.types.datetime").IntervalLoader

        def load(self: Any, data: Any) -> Any:
            text = bytes(data).decode()
            return text if has_months(text) else loader.load(self, data)

        driver.adapters.register_loader("interval", type("Intervals", (loader,), {"load": load}))


def rows_frame(rows: list[Any], names: list[str]) -> Any:
    """A database driver's rows. An integer beside a null stays an integer, and a decimal a Decimal."""
    frame = pd.DataFrame(rows, columns=names, dtype=object)
    for name in names:
        column = frame[name]
        kind = pd.api.types.infer_dtype(column, skipna=True)
        if kind == "integer" and column.dropna().abs().max() < 2**63:
            frame[name] = column.astype("Int64" if column.hasnans else "int64")
        elif kind == "boolean":
            frame[name] = column.astype("boolean" if column.hasnans else "bool")
        elif kind == "mixed-integer-float" and column.dropna().abs().max() <= 2**53:
            frame[name] = column.astype(float)
        elif kind == "datetime" and all(each.tzinfo and 1678 < each.year < 2262 for each in column.dropna()):
            # Summer and winter have different offsets, which one column cannot hold.
            frame[name] = pd.to_datetime(column, utc=True)
        elif kind == "mixed" and memoryview in set(map(type, column)):
            frame[name] = column.map(bytes, na_action="ignore")
        elif "integer" not in kind:
            frame[name] = column.infer_objects()
    return frame
