"""Digests that are equal for equal values in different processes. It stands alone, since a verification runs
it beside a script, without the kernel.
"""

from __future__ import annotations

import hashlib
import sys
from types import BuiltinFunctionType, FunctionType, ModuleType
from typing import Any

# Sums that are done in parallel differ in their last digits from one run to the next.
ROUNDED_BITS = 32
HASHES_AT_ONCE = 100_000
#: Their dates, types and the like hold nothing but their value.
KNOWN = {"numpy", "pandas", "polars", "pyarrow", "pytz", "dateutil"}


def shown_by(part: Any, looks: dict[Any, str]) -> list[Any]:
    """What a part of an openpyxl workbook shows.

    Inside, it also holds the time when it was made or saved, and each empty cell that was ever looked at.
    """
    name = type(part).__name__
    if name == "Workbook":
        names = {key: each.value for key, each in dict(part.defined_names).items()}
        return [names, part.sheetnames, *(shown_by(sheet, looks) for sheet in part.worksheets)]
    if name.endswith("Cell"):
        style = tuple(part._style or ())
        if style not in looks:
            kinds = ("number_format", "font", "fill", "border", "alignment")
            looks[style] = hashlib.sha256(repr([getattr(part, each) for each in kinds]).encode()).hexdigest()
        return [part.coordinate, part.value, looks[style], part.comment and part.comment.text]
    cells = [cell for _, cell in sorted(part._cells.items()) if cell.value is not None or cell.has_style]
    widths = {key: each.width for key, each in part.column_dimensions.items()}
    layout = [part.title, part.freeze_panes, {str(each) for each in part.merged_cells.ranges}, widths]
    return [*layout, len(part._charts), len(part._images), *(shown_by(cell, looks) for cell in cells)]


def is_installed(package: str) -> bool:
    return "-packages" in str(getattr(sys.modules.get(package), "__file__", ""))


class Digest:
    def __init__(self, is_rounded: bool) -> None:
        self._is_rounded = is_rounded
        self._hash = hashlib.sha256()
        self._open: set[int] = set()
        #: The packages whose objects were taken with all that they hold inside.
        self.libraries: set[str] = set()

    def of(self, value: Any) -> str:
        self._add(value)
        return self._hash.hexdigest()

    def _text(self, *parts: object) -> None:
        self._hash.update(repr(parts).encode("utf-8", "backslashreplace"))

    def _add(self, value: Any) -> None:
        kind = type(value)
        if kind is float:
            self._text(format(value, ".9e") if self._is_rounded else value)
        elif value is None or kind in (bool, str, bytes, complex):
            self._text(value)
        elif kind is int:
            self._text("int", hex(value))
        elif kind is FunctionType and value.__module__ == "__main__" and id(value) not in self._open:
            self._open.add(id(value))
            captured = [cell.cell_contents for cell in value.__closure__ or ()]
            self._add_all([value.__qualname__, value.__defaults__, value.__kwdefaults__, *captured])
            self._open.discard(id(value))
        elif isinstance(value, (type, ModuleType, FunctionType, BuiltinFunctionType)):
            self._text(getattr(value, "__qualname__", value.__name__))
        elif id(value) in self._open:
            self._text("itself")
        else:
            self._open.add(id(value))
            self._text(kind.__qualname__)
            self._add_parts(value, str(kind.__module__).partition(".")[0])
            self._open.discard(id(value))

    def _add_all(self, items: Any) -> None:
        for item in items:
            self._add(item)
        self._text("end")

    def _add_parts(self, value: Any, package: str) -> None:
        name = type(value).__name__
        if type(value) in (list, tuple):
            self._add_all(value)
        elif type(value) is dict:
            # Equal dicts may be in different orders.
            self._text(sorted(Digest(self._is_rounded)._within(self, item) for item in value.items()))
        elif isinstance(value, (set, frozenset)):
            self._text(sorted(Digest(self._is_rounded)._within(self, item) for item in value))
        elif package == "numpy" and hasattr(value, "dtype") and name != "MaskedArray":
            self._add_array(value)
        elif package in ("pandas", "geopandas", "polars") and name.endswith("DataFrame"):
            is_polars = package == "polars"
            self._add_all(value.get_columns() if is_polars else [value.index, *(c for _, c in value.items())])
        elif package in ("pandas", "polars") and name.endswith(("Series", "Index")):
            self._text(getattr(value, "names", value.name), str(value.dtype))
            self._add(getattr(value, "index", None) if name == "Series" else None)
            if package == "pandas" and value.dtype.name == "category":
                self._add_all([value.dtype.categories, value.dtype.ordered])
            if getattr(value.dtype, "tz", None):
                self._add(value.array.asi8)
            else:
                is_plain = type(value.dtype).__module__.startswith("numpy")
                self._add(value.to_numpy() if is_plain else value.to_list())
        elif package == "polars" and name == "LazyFrame":
            self._add_lazy(value)
        elif package == "pyarrow" and hasattr(value, "to_pylist"):
            self._add(value.to_pylist())
        elif package == "openpyxl" and name in ("Workbook", "Worksheet", "Cell", "MergedCell"):
            self._add_all(shown_by(value, {}))
        elif package == "pandas" and name == "Styler":
            self._add({key: part for key, part in vars(value).items() if key != "uuid"})
        elif package == "matplotlib":
            raise TypeError("a figure holds addresses")
        else:
            self.libraries.add(package)
            reduced = value.__reduce_ex__(4)
            self._add_all(list(part) if hasattr(part, "__next__") else part for part in reduced)

    def _add_lazy(self, frame: Any) -> None:
        """By its rows, since equal tables may have different plans. Only their hashes are held in memory."""
        polars = sys.modules["polars"]
        schema = frame.collect_schema()
        self._text(list(schema.items()))
        if self._is_rounded:
            floats = [polars.nth(at) for at, kind in enumerate(schema.dtypes()) if kind.is_float()]
            frame = frame.with_columns(column.round_sig_figs(9) for column in floats)
        # A category's hash is that of its number, which depends on what the process met first.
        frame = frame.with_columns(polars.col(polars.Categorical).cast(polars.String))
        hashes = frame.select(polars.struct(polars.all()).hash()).collect(engine="streaming").to_series()
        for start in range(0, len(hashes), HASHES_AT_ONCE):
            self._text(hashes.slice(start, HASHES_AT_ONCE).to_list())

    def _within(self, outer: Digest, value: Any) -> str:
        self._open, self.libraries = outer._open, outer.libraries
        return self.of(value)

    def _add_array(self, array: Any) -> None:
        numpy = sys.modules["numpy"]
        self._text(str(array.dtype), array.shape)
        if array.dtype.kind in "OVT":
            self._add(array.tolist())
            return
        if array.dtype.kind == "f":
            array = numpy.where(numpy.isnan(array), numpy.nan, array).astype("float64")
            if self._is_rounded:
                fraction, exponent = numpy.frexp(array)
                array = numpy.ldexp(numpy.round(fraction * 2.0**ROUNDED_BITS), exponent - ROUNDED_BITS)
        self._hash.update(numpy.ascontiguousarray(array).tobytes())


def digest_of(value: Any) -> str:
    return Digest(is_rounded=False).of(value)


def digests(namespace: dict[str, Any], names: list[str]) -> dict[str, Any]:
    """For each name that is bound: its exact digest and its rounded one, or none if it cannot be compared."""
    found: dict[str, Any] = {}
    for name in (name for name in names if name in namespace):
        value = namespace[name]
        try:
            digest = Digest(is_rounded=False)
            exact, rounded = digest.of(value), Digest(is_rounded=True).of(value)
            is_short = type(value) in (int, float, bool, str) or getattr(value, "shape", None) == ()
            found[name] = {"exact": exact, "rounded": rounded, "text": str(value)[:60] if is_short else None}
            found[name]["library"] = min(filter(is_installed, digest.libraries - KNOWN), default=None)
        except Exception:
            found[name] = {}
    return found
