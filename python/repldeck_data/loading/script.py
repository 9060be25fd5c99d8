"""Writes a plan as Python that gives the same table without ReplDeck."""

from __future__ import annotations

import inspect
import re
from typing import Any, Callable

from . import portable
from .delimited import Dialect
from .plan import Conversion, Plan


def helpers(*functions: Callable[..., Any]) -> list[str]:
    """Their source, less the annotations, whose names a script would have to import."""
    sources = []
    for function in functions:
        parameters = ", ".join(inspect.signature(function).parameters)
        body = inspect.getsource(function).partition(":\n")[2]
        sources.append(
            f"def {function.__name__}({parameters}):\n"
            + re.sub(r"(?m)^( +\w+): \w+\[.*\] = ", r"\1 = ", body)
        )
    return sources


def as_function(name: str, lines: list[str]) -> str:
    """In a function, so that the script's other variables are left alone. An empty name binds nothing."""
    body = re.sub(r"(?m)^(?=.)", "    ", "\n".join(["import pandas as pd", "", *lines]))
    function, binding = (f"_read_{name}", f"{name} = ") if name else ("_run_sql", "")
    return f"def {function}():\n{body}\n\n\n{binding}{function}()\n"


def plan_source(plan: Plan, name: str) -> str:
    """Source that binds the table to `name`."""
    return as_function(name, [*plan_lines(plan), "return table"])


def plan_lines(plan: Plan) -> list[str]:
    lines = _READERS[plan.format](plan)
    for name, conversion in plan.columns.items():
        lines += _conversion(f"table[{name!r}]", conversion, plan.layout.get("keeps_spaces", False))
    if plan.format != "parquet":
        lines.append(f"table = table[{list(plan.columns)!r}].reset_index(drop=True)")
    if plan.sample:
        lines += [
            "import numpy as np",
            f"picked = np.argsort(np.random.default_rng(0).random(len(table)))[:{plan.sample}]",
            "table = table.iloc[np.sort(picked)].reset_index(drop=True)",
        ]
    return lines


def _conversion(column: str, conversion: Conversion, keeps_spaces: bool) -> list[str]:
    if conversion.kind == "stored":
        return []
    if conversion.kind == "text":
        text = column if keeps_spaces else f"{column}.str.strip()"
        return [f"{column} = {text}.mask(lambda text: text == '', None).infer_objects()"]
    text = f"{column}.fillna('').str.strip()"
    if conversion.gaps:
        text += f".mask(lambda text: text.isin({conversion.gaps!r}))"
    text += "".join(f".str.replace({old!r}, {new!r}, regex=True)" for old, new in conversion.rewrites)
    dtype = repr(conversion.dtype)
    if conversion.kind == "number":
        # By way of a float, a long integer would be rounded.
        return [
            f"{column} = {text}" + ".astype('string[python]')" * ("float" not in dtype) + f".astype({dtype})"
        ]
    if conversion.kind == "boolean":
        return [f"{column} = {text}.str.lower().map({{'true': True, 'false': False}}).astype({dtype})"]
    options = ", utc=True" * ("UTC" in dtype) + ", errors='coerce'" * (len(conversion.formats) > 1)
    first, *others = [
        f"pd.to_datetime(text, format={each!r}{options}).astype({dtype})" for each in conversion.formats
    ]
    return [f"text = {text}", f"{column} = {first}" + "".join(f".fillna({each})" for each in others)]


def _text(plan: Plan) -> list[str]:
    module = plan.layout["compression"]
    opener = f"{module}.open" if module else "open"
    return [
        *([f"import {module}"] if module else []),
        f"with {opener}({plan.path!r}, 'rt', encoding={plan.layout['encoding']!r}) as file:",
    ]


def _delimited(plan: Plan) -> list[str]:
    layout = plan.layout
    dialect = Dialect(layout["separator"], layout["quote"], layout["escapes"], layout["keeps_spaces"])
    separator = r"\s+" if dialect.separator == " " else dialect.separator
    options = f"sep={separator!r}, names={layout['names']!r}"
    options += (
        f", quotechar={dialect.quote!r}" * (dialect.quote != '"') + ", escapechar='\\\\'" * dialect.escapes
    )
    lines = _text(plan)
    if layout["skip_lines"]:
        lines += [f"    for _ in range({layout['skip_lines']}):", "        file.readline()"]
    rewrites = [("[\ufeff\x1a]", "")] * layout.get("marks", 0) + dialect.rewrites()
    for old, new in rewrites:
        lines += ["    import io, re", f"    file = io.StringIO(re.sub({old!r}, {new!r}, file.read()))"]
    lines.append(
        f"    table = pd.read_csv(file, {options}, dtype=str, na_filter=False, skipinitialspace=True)"
    )
    if layout["blanks"] or layout["repeats"] or layout["comments"]:
        header = layout["header"]
        tests = {
            "blanks": "(cells == '').all(axis=1)",
            "repeats": f"(cells.iloc[:, :{len(header)}] == {header!r}).all(axis=1)",
            "comments": "(cells.iloc[:, 0].str.startswith('# ') & (cells.iloc[:, 1:] == '').all(axis=1))",
        }
        lines += [
            "cells = table.apply(lambda column: column.str.strip())",
            f"table = table[~({' | '.join(test for kind, test in tests.items() if layout[kind])})].copy()",
        ]
    return lines + ([f"table = table.iloc[:-{layout['footer']}].copy()"] if layout["footer"] else [])


def _json(plan: Plan) -> list[str]:
    layout = plan.layout
    text = "file.read().rpartition('\\n')[0]" if layout["is_unfinished"] else "file.read()"
    rows = (
        "[0]" * layout["is_single"]
        + "".join(f"[{key!r}]" for key in layout["path"])
        + "[1:]" * layout["skipped"]
    )
    return [
        *helpers(portable.json_values, portable.json_frame),
        *_text(plan),
        f"    table = json_frame(json_values({text}){rows}, {layout['form']!r}, {layout['names']!r})",
    ]


def _workbook(plan: Plan) -> list[str]:
    layout = plan.layout
    top, bottom, left, right = layout["area"]
    padded = {int(digits): cells for digits, cells in layout["padded"].items()}
    return [
        *helpers(
            getattr(portable, layout["reader"]),
            portable.sheet_cells,
            portable.cell_text,
            portable.sheet_column,
        ),
        f"rows = {layout['reader']}({plan.path!r}, {layout['sheet']!r})",
        f"cells = sheet_cells(rows, {layout['merges']!r}, {padded!r})",
        f"cells = cells.iloc[{top}:{bottom}, {left}:{right}].reset_index(drop=True)",
        f"cells = cells.drop(index={layout['dropped']!r}).set_axis({layout['names']!r}, axis=1)",
        "table = pd.DataFrame({name: sheet_column(cells[name]) for name in cells})",
    ]


def _parquet(plan: Plan) -> list[str]:
    return [
        "import pyarrow.parquet",
        f"stored = pyarrow.parquet.ParquetFile({plan.path!r}).read({list(plan.columns)!r})",
        *helpers(portable.parquet_frame),
        f"table = parquet_frame(stored, {plan.layout['gappy']!r})",
    ]


def _database(plan: Plan) -> list[str]:
    query = plan.layout["query"]
    if plan.layout["engine"] == "sqlite":
        return [
            "import sqlite3",
            *helpers(portable.rows_frame),
            f"rows = sqlite3.connect({plan.path!r}).execute({query!r}).fetchall()",
            f"table = rows_frame(rows, {list(plan.columns)!r})",
        ]
    return [
        "import duckdb",
        *helpers(portable.endless_as_text, portable.arrow_frame),
        f"with duckdb.connect({plan.path!r}, read_only=True) as connection:",
        f"    table = arrow_frame(connection.sql({query!r}).to_arrow_table())",
    ]


_READERS = {
    "delimited": _delimited,
    "json": _json,
    "workbook": _workbook,
    "parquet": _parquet,
    "database": _database,
}
