"""Reads a sheet of an xlsx, xlsb, xls or ods workbook, and tells its tables apart."""

from __future__ import annotations

from itertools import groupby
from typing import Any, Iterator, NamedTuple

import numpy as np
import pandas as pd

from repldeck_kernel.errors import DeckError

from ..outcome import counted, listed
from .header_levels import stacked_header
from .headings import (
    SAMPLE_ROWS,
    Row,
    filled,
    find_heading,
    first_table_row,
    labels_over_data,
    looks_like_header,
)
from .plan import Plan, TableOptions
from .portable import cell_text, sheet_column
from .sheets import open_grids
from .source import Source, without_footer
from .xlsx_details import details_of


class Area(NamedTuple):
    top: int
    bottom: int
    left: int
    right: int

    def __str__(self) -> str:
        return f"{_letters(self.left)}{self.top + 1}:{_letters(self.right - 1)}{self.bottom}"


def _letters(column: int) -> str:
    return (_letters(column // 26 - 1) if column > 25 else "") + chr(65 + column % 26)


class Workbook:
    def __init__(self, path: str) -> None:
        self.path, self.sheets = path, open_grids(path)
        self.filled = [name for name, sheet in self.sheets.items() if sheet.height]
        if not self.filled:
            raise DeckError(f"There is no table in {path}: all of its sheets are empty.")

    def listing(self) -> str:
        return listed(
            f"{name} ({sheet.height:,} × {sheet.width:,}{', hidden' if sheet.is_hidden else ''})"
            for name, sheet in self.sheets.items()
        )

    def choose(self, name: str | None) -> str:
        """The named sheet, or the first visible one with a table."""
        if name is None:
            return min(
                self.filled, key=lambda each: (self.sheets[each].is_hidden, not self._holds_table(each))
            )
        if name not in self.filled:
            trouble = f'The sheet "{name}" is empty' if name in self.sheets else f'There is no sheet "{name}"'
            raise DeckError(f"{trouble}. The sheets are: {self.listing()}.")
        return name

    def _holds_table(self, name: str) -> bool:
        return sum(len(filled(row)) > 1 for row in self.sheets[name].rows(50)) > 1


class SheetSource(Source):
    def __init__(self, book: Workbook, options: TableOptions) -> None:
        name = book.choose(options.sheet)
        sheet = book.sheets[name]
        details = details_of(book.path, name)
        cells = pd.DataFrame(sheet.rows(None), dtype=object).to_numpy(copy=True)
        for digits, (down, across) in details.padded.items():
            cells[down, across] = [f"{value:0{digits}.0f}" for value in cells[down, across]]
        layout: dict[str, Any] = {"sheet": name, "reader": sheet.reader.__name__, "padded": details.padded}
        super().__init__(Plan(book.path, "workbook", layout), f'a workbook, sheet "{name}"', 1)
        if len(book.sheets) > 1:
            self.notes.append(f'Sheets, in rows × columns: {book.listing()}. sheet="*" loads all.')
        self._cells = cells
        self._merges = [
            each for each in sheet.merges if each[0][0] < cells.shape[0] and each[0][1] < cells.shape[1]
        ]
        area = self._area(options)
        self._frame = self._table(area, options.header_row)
        names = layout["names"]
        uncomputed = [
            names[column - area.left]
            for row, column in details.uncomputed
            if area.top <= row and area.left <= column < area.right
        ]
        if uncomputed:
            self.notes.append(
                f"No value is stored for {counted(len(uncomputed), 'formula')}, so those cells are missing: "
                f"{listed(dict.fromkeys(uncomputed))}. Save the workbook from a spreadsheet program."
            )

    def batches(self) -> Iterator[Any]:
        self.done = self.size
        yield self._frame

    def _rows(self, area: Area, count: int = SAMPLE_ROWS) -> list[Row]:
        block = self._cells[area.top : min(area.bottom, area.top + count), area.left : area.right]
        return [list(map(cell_text, row)) for row in block]

    def _area(self, options: TableOptions) -> Area:
        whole = Area(0, self._cells.shape[0], 0, self._cells.shape[1])
        if options.header_row is not None and options.table is None:
            return whole
        areas = [
            part
            for band in self._stacked(whole)
            for side in self._side_by_side(band)
            for part in self._stacked(side)
        ]
        choice = str(options.table or 1)
        tables = listed(f"{number} ({area})" for number, area in enumerate(areas, 1))
        if not choice.isdigit() or not 0 < int(choice) <= len(areas):
            raise DeckError(f'There is no table "{choice}" on this sheet. Its tables are: {tables}.')
        if len(areas) > 1:
            self.notes.append(
                f"This is table {choice} of {len(areas)} on the sheet: {tables}. Choose with table."
            )
        return areas[int(choice) - 1]

    def _counts(self, area: Area, axis: int) -> Any:
        return (self._cells[area.top : area.bottom, area.left : area.right] != "").sum(axis=axis)

    def _stacked(self, area: Area) -> list[Area]:
        """Under an empty row, a new table starts with a header of its own, perhaps below a title."""
        counts = self._counts(area, 1)
        starts = np.flatnonzero((counts > 0) & (np.append(0, counts[:-1]) == 0))
        tops: list[int] = []
        header: Row = []
        for start, end in zip(starts, [*starts[1:], len(counts)]):
            if (counts[start:end] > 1).sum() < 2:
                continue
            rows = [
                row
                for row in self._rows(area._replace(top=area.top + start, bottom=area.top + end), 8)
                if len(filled(row)) > 1
            ]
            if not rows or rows[0] == header:
                continue
            is_moved = bool(header) and list(map(bool, rows[0])) != list(map(bool, header))
            is_words = (
                is_moved
                and all(list(map(bool, row)) == list(map(bool, rows[0])) for row in rows)
                and len(rows) > 2
            )
            if looks_like_header(rows[0]) and (
                labels_over_data(rows)
                or (
                    is_words
                    and not looks_like_header(self._rows(area._replace(top=area.top + start - 2), 1)[0])
                )
            ):
                has_table_above = bool(tops) or (counts[:start] >= counts[start:end].max()).sum() > 3
                tops += [] if tops or not has_table_above else [area.top]
                tops.append(area.top + int(start) if tops else area.top)
                header = rows[0]
        tops = tops or [area.top]
        return [area._replace(top=top, bottom=bottom) for top, bottom in zip(tops, [*tops[1:], area.bottom])]

    def _side_by_side(self, area: Area) -> list[Area]:
        """Beside a mere spacer column, both sides have the same rows, and names of their own."""
        parts, left = [], area.left
        for is_filled, run in groupby(self._counts(area, 0) > 0):
            width = len(list(run))
            if is_filled and width > 1:
                parts.append(area._replace(left=left, right=left + width))
            left += width
        if len(parts) < 2:
            return [area]
        extents = {
            tuple(np.flatnonzero(self._counts(part, 1) > 1)[[0, -1]])
            if (self._counts(part, 1) > 1).any()
            else ()
            for part in parts
        }
        samples = [self._rows(part) for part in parts]
        names = [
            name for rows in samples if any(map(filled, rows)) for name in filled(rows[first_table_row(rows)])
        ]
        if len(extents) == 1 and len(set(names)) == len(names):
            return [area]
        edges = [area.left, *(part.left for part in parts[1:]), area.right]
        return [area._replace(left=start, right=end) for start, end in zip(edges, edges[1:])]

    def _table(self, area: Area, header_row: int | None) -> Any:
        if header_row:
            header_row = max(1, header_row - area.top)
        elif not self._counts(area._replace(bottom=area.top + SAMPLE_ROWS), 1).any():
            area = area._replace(top=area.top + int(np.flatnonzero(self._counts(area, 1))[0]))
        sample = self._rows(area, SAMPLE_ROWS + (header_row or 0))
        if header_row is None and stacked_header(spread := self._spread(sample, area)):
            sample = spread
        elif header_row != 0:
            self._join_header(sample, area, header_row)
        heading = find_heading(sample, header_row)
        self.notes += heading.notes
        top = area.top + heading.skipped
        # Only a merge down a column repeats a value. One across would put a label among numbers.
        merges = [((r, c), (end, c)) for (r, c), (end, _) in self._merges if r >= top and end > r]
        for (row, column), (end, _) in merges:
            self._cells[row : end + 1, column] = self._cells[row, column]
        if merges:
            self.notes.append(f"Repeated {counted(len(merges), 'merged cell')} in each row of the merge.")
        frame = pd.DataFrame(
            self._cells[top : area.bottom, area.left : area.right], columns=heading.names, dtype=object
        )
        header = self._cells[top - 1, area.left : area.right] if heading.cells else None
        is_repeat = (frame == header).all(axis=1) if header is not None and len(header) > 1 else False
        frame = frame[~((frame == "").all(axis=1) | is_repeat)]
        frame = without_footer(frame, self.notes)
        end = top + (int(frame.index[-1]) + 1 if len(frame) else 0)
        dropped = np.setdiff1d(np.arange(end - top), frame.index).tolist()
        self.plan.layout.update(
            merges=merges, area=[top, end, area.left, area.right], dropped=dropped, names=heading.names
        )
        return pd.DataFrame({name: sheet_column(frame[name]) for name in frame}).reset_index(drop=True)

    def _spread(self, sample: list[Row], area: Area) -> list[Any]:
        """With a value that is merged along a row in each of its cells."""
        rows = [list(row) for row in sample]
        for (top, left), (_, right) in self._merges:
            if 0 <= top - area.top < len(rows) and area.left <= left and right < area.right:
                row, start = rows[top - area.top], left - area.left
                row[start : right + 1 - area.left] = [row[start]] * (right + 1 - left)
        return rows

    def _join_header(self, sample: list[Row], area: Area, header_row: int | None) -> None:
        """Makes one row of a header of several: 2023 merged over Units and Price gives "2023 Units"."""
        spans = [
            Area(top - area.top, bottom + 1 - area.top, left - area.left, right + 1 - area.left)
            for (top, left), (bottom, right) in self._merges
            if area.top <= top < area.top + len(sample) and area.left <= left and right < area.right
        ]
        width = sum(map(any, zip(*sample)))
        # A merge over the whole width is a title.
        groups = [each for each in spans if 1 < each.right - each.left < width]
        first = header_row - 1 if header_row else first_table_row(sample)
        last = first
        while (
            last + 2 < len(sample)
            and any(each.top == last for each in groups)
            and looks_like_header(sample[last + 1])
            and labels_over_data(sample[last + 1 :])
        ):
            last += 1
        while any(each.bottom == first or each.top < first < each.bottom for each in groups):
            above = [each for each in groups if each.top == first - 1]
            if len(above) == 1 == len(filled(sample[first - 1])) and not any(sample[first][: above[0].left]):
                break
            first -= 1
        if first == last or not looks_like_header(sample[last]):
            return
        levels = self._spread(sample, area)[first : last + 1]
        sample[first : last + 1] = [[] for _ in levels]
        sample[last] = [" ".join(filter(None, parts)) for parts in zip(*levels)]
