"""What each format gives the loader: its rows in batches, whose text is not typed yet."""

from __future__ import annotations

from typing import Any, Iterator

from ..outcome import listed
from .expectations import Expectations
from .headings import footer_rows
from .plan import Plan

#: How many rows under a table can be totals and remarks.
FOOTER_ROWS = 5


class Source:
    #: Whether the file types its own numbers, so that only dates are looked for in its text.
    types_itself = False
    is_all_text = False
    separator = ","

    def __init__(self, plan: Plan, description: str, size: float) -> None:
        self.plan, self.description = plan, description
        #: Of the content, and how much of it the latest pass has read.
        self.size, self.done = size, 0.0
        #: How much of it the batches so far stand for, where the source reads ahead.
        self.ahead = 0.0
        #: Complete once all the batches have been read.
        self.notes: list[str] = []
        #: Kept up to date by its reader. A source may give these columns converted, and not as text.
        self.expected: Expectations = {}

    def batches(self) -> Iterator[Any]:
        """DataFrames, at least one. A later one may have more columns."""
        raise NotImplementedError


class StartAgain(Exception):
    """A late row has shown that the file is written otherwise. The source has adjusted itself."""


def without_footer(frame: Any, notes: list[str]) -> Any:
    """Sets aside totals and remarks under the table, which would spoil sums and types."""
    if frame.shape[1] < 2:
        return frame
    last = frame.iloc[max(1, len(frame) - FOOTER_ROWS) :]
    cells = [
        ["" if is_missing else str(cell) for cell, is_missing in zip(*row)]
        for row in zip(last.values, last.isna().values)
    ]
    rows = footer_rows(cells, lambda label: frame.iloc[:, 0].isin([label]).sum() > 1)
    notes.extend(f"Set aside a row under the table: {listed(row, 12)}" for row in rows)
    return frame.iloc[: len(frame) - len(rows)]
