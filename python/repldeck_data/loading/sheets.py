"""Opens a workbook's sheets as grids of cells, with "" for an empty one."""

from __future__ import annotations

import warnings
from contextlib import suppress
from importlib.util import find_spec
from typing import Any, BinaryIO, Callable, NamedTuple
from zipfile import ZipFile, is_zipfile

from repldeck_kernel.errors import DeckError

from ..dependencies import is_available
from .portable import calamine_rows, openpyxl_rows


class Grid(NamedTuple):
    #: Of the range that has values.
    height: int
    width: int
    is_hidden: bool
    #: The first and last cell of each merged range, as row and column from 0.
    merges: list[Any]
    #: From A1; or, given a number, that many of the first rows.
    rows: Callable[[int | None], list[list[Any]]]
    #: The function of portable.py that gives a script the same rows.
    reader: Callable[[str, str], Any]


def open_grids(path: str) -> dict[str, Grid]:
    # A user's own environment may have only the reader that pandas uses for xlsx.
    has_no_choice = not is_available("python_calamine") and find_spec("openpyxl") and _is_xlsx(path)
    with open(path, "rb") as stream:
        return _with_openpyxl(stream) if has_no_choice else _with_calamine(stream)


def _is_xlsx(path: str) -> bool:
    if not is_zipfile(path):
        return False
    with ZipFile(path) as archive:
        return "xl/workbook.xml" in archive.namelist()


def _unreadable(stream: BinaryIO, error: Exception) -> DeckError:
    return DeckError(
        f"{stream.name} is no readable workbook ({error}). If it has a password, save it without; "
        "if it is a zip archive of other files, unpack it first. "
        "If a spreadsheet program opens it, save it again from there."
    )


def _with_calamine(stream: BinaryIO) -> dict[str, Grid]:
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    def grid(book: Any, about: Any) -> Grid:
        sheet = None
        merges: list[Any] = []
        for with_merges in (True, False):
            # Older versions have no such option, and ods has no merges to load.
            with suppress(TypeError, CalamineError):
                sheet = sheet or book.get_sheet_by_name(about.name, load_merged_cells=with_merges)
        cells = sheet or book.get_sheet_by_name(about.name)
        with suppress(AttributeError, CalamineError):
            merges = cells.merged_cell_ranges or []
        return Grid(
            cells.height,
            cells.width,
            about.visible != SheetVisibleEnum.Visible,
            merges,
            lambda count: cells.to_python(skip_empty_area=count is not None, nrows=count),
            calamine_rows,
        )

    try:
        book = CalamineWorkbook.from_filelike(stream)
        return {
            each.name: grid(book, each)
            for each in book.sheets_metadata
            if each.typ == SheetTypeEnum.WorkSheet
        }
    except CalamineError as error:
        raise _unreadable(stream, error) from None


def _with_openpyxl(stream: BinaryIO) -> dict[str, Grid]:
    import openpyxl

    def grid(sheet: Any) -> Grid:
        rows = [
            ["" if cell.value is None or cell.data_type == "e" else cell.value for cell in row]
            for row in sheet.iter_rows()
        ]
        filled = [row for row in rows if row.count("") < len(row)]
        merges = [
            ((each.min_row - 1, each.min_col - 1), (each.max_row - 1, each.max_col - 1))
            for each in sheet.merged_cells.ranges
        ]
        return Grid(
            len(filled),
            sheet.max_column if filled else 0,
            sheet.sheet_state != "visible",
            merges,
            lambda count: filled[:count] if count else rows,
            openpyxl_rows,
        )

    # It warns of styles and extensions that it skips, none of which are data.
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            book = openpyxl.load_workbook(stream, data_only=True)
        except (KeyError, OSError, ValueError) as error:
            raise _unreadable(stream, error) from None
    return {sheet.title: grid(sheet) for sheet in book.worksheets}
