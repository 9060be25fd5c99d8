"""Converts a block's column at once where its values are like those before, which the typer has seen."""

from __future__ import annotations

from typing import Any, Dict, NamedTuple, Optional

from .column_types import Evidence
from .plan import Conversion
from .text_columns import convert, plain_numbers, shapes_of


class Expectation(NamedTuple):
    conversion: Conversion
    shapes: frozenset[str]

    def met_by(self, texts: Any) -> Any:
        """Their values; or the texts as they are, if the typer could learn something from them."""
        if self.conversion.kind == "number":
            values = plain_numbers(texts, self.conversion)
            return texts if values is None else values
        if not self.shapes.issuperset(shapes_of(texts)):
            return texts
        values = convert(texts, self.conversion)
        # February 30 has the shape of a date.
        is_unread = values.hasnans and (values.isna() & ~texts.isin(self.conversion.gaps)).any()
        return texts if is_unread else values


Expectations = Dict[str, Optional[Expectation]]


def expectation_of(column: Evidence, conversion: Conversion) -> Expectation | None:
    """None while the values so far leave it open how to read them."""
    if conversion.kind == "number":
        is_whole = conversion.dtype != "float64"
        is_settled = set(conversion.rewrites) <= {(",", ".")} and (
            len(column.marks) == 2 if is_whole else len(column.marks) == 1 and not column.is_identifier
        )
    else:
        readings = {tuple(each.formats) for each in column.times.values()}
        is_settled = conversion.kind != "text" and len(readings) < 2
    return Expectation(conversion, frozenset(column.shapes | column.gaps)) if is_settled else None
