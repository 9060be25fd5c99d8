"""Gives a column of text its type, only where every value agrees, so that nothing is lost."""

from __future__ import annotations

import re
from collections import defaultdict
from dataclasses import replace
from typing import Any

import pandas as pd

from repldeck_kernel.errors import DeckError

from ..outcome import brief, listed
from .plan import Conversion
from .spellings import (
    DATE_TIDYING,
    LABEL_NAME,
    LARGEST_WHOLE,
    NUMBERS,
    UNDRESSING,
    UNGROUPING,
    UNIT_SIGN,
    WHOLE,
    is_gap,
    is_number,
    rewritten,
    starts_with_date,
    time_format,
)
from .text_columns import as_texts, convert, inferred, read_times, shapes_of

#: 1927 to 2064, as Excel counts days.
SERIAL_DAYS = (10_000, 60_000)
#: How many values are looked at first, to tell a column of words at no cost.
GLANCE = 200
#: Longer tables come from programs, and have no subtotals.
REPORT_ROWS = 100_000
ORDERS = ("dmy", "mdy", "ymd")

_IDENTIFIER_NAME = re.compile(
    r"(?i)(^|[\W_])(ids?|zip|codes?|phone|tel|mobile|fax|sku|postcode|version|ver|release|ip)($|[\W_])"
)
#: Phone numbers and IPv4 addresses, which could pass for a signed number and for grouped thousands.
_PHONE_SHAPE = re.compile(r"\+1[1 ]{8,}")
_ADDRESS = r"(?:(?:25[0-5]|2[0-4]\d|1?\d?\d)\.){3}(?:25[0-5]|2[0-4]\d|1?\d?\d)"
_DATE_NAME = re.compile(
    r"(?i)dat(e|um)|fecha|time|created|(^|[\W_])(day|month|due|at|on|start|end|dob)($|[\W_])"
)


class Evidence:
    """The types that one column's values allow so far."""

    def __init__(self, name: str, orders: tuple[str, ...]) -> None:
        self.is_identifier = bool(_IDENTIFIER_NAME.search(name))
        self._names_no_date = self.is_identifier and not _DATE_NAME.search(name)
        self._may_be_long = not LABEL_NAME.search(name)
        self.gaps: set[str] = set()
        self.shapes: set[str] = set()
        self.marks = list(NUMBERS)
        self.is_boolean = True
        #: For each order of day and month that still fits.
        self.times = {order: Conversion("time", reading=order) for order in orders}
        self.orders_differ = False
        self.signs: set[str] = set()
        #: The latest values as times, which take long to read.
        self.read: dict[str, Any] = {}
        self.first = ""
        #: What the column nearly was, and the value that spoiled it.
        self.spoiled: tuple[str, str] | None = None

    @property
    def is_text(self) -> bool:
        return not (self.marks or self.is_boolean or self.times)

    @property
    def is_undecided(self) -> bool:
        """Whether its own values leave the decimal mark, or the order of day and month, open."""
        has_mark = len(self.marks) > 1 and bool(re.search("[.,]", "".join(self.shapes)))
        return has_mark or (self.orders_differ and len(self.orders()) > 1)

    @property
    def may_mix_marks(self) -> bool:
        """1.105 beside 1,5 has thousands, or else another decimal mark. 1.105,5 would tell."""
        if len(self.marks) != 1:
            return False
        group = "." if self.marks == [","] else ","
        grouped = [shape for shape in self.shapes if group in shape]
        return bool(grouped) and all(len(re.findall("[.,]", shape)) == 1 for shape in grouped)

    def see(self, texts: Any) -> None:
        if not self.first:
            self._see(texts.iloc[:GLANCE])
        if not self.is_text:
            self._see(texts)

    def _see(self, texts: Any) -> None:
        found = shapes_of(texts) if len(texts) else []
        self.gaps.update(filter(is_gap, found))
        new = [shape for shape in found if shape not in self.shapes and shape not in self.gaps]
        had_values = bool(self.shapes)
        self.shapes.update(new)
        if new and not self.first:
            self.first = texts[~texts.isin(self.gaps)].iloc[0]
        self.is_boolean = self.is_boolean and all(shape.lower() in ("true", "false") for shape in new)
        if self.marks and self.shapes:
            self._see_numbers(texts, new, had_values)
        if self.times and self.shapes:
            self._see_times(texts, new)

    def _see_numbers(self, texts: Any, new: list[str], had_values: bool) -> None:
        self._may_be_long = self._may_be_long and self._fit_64_bits(texts, new)
        bare, _ = rewritten(() if self._may_be_long else self.shapes, UNDRESSING)
        self.marks = [mark for mark in self.marks if all(map(NUMBERS[mark].fullmatch, bare))]
        self.signs.update(re.findall(UNIT_SIGN, "".join(new)))
        if not self.marks:
            self._find_odd_number(texts, [shape for shape in new if not is_number(shape)], had_values)
        elif len(self.signs) > 1:
            self.marks, self.spoiled = [], ("an amount in one unit", " ".join(sorted(self.signs)))
        elif not had_values and self._are_addresses(texts):
            self.marks, self.spoiled = [], ("identifier", "")
        elif self.is_identifier:
            # As numbers, +49 and version 1.10 would change.
            has_points = any("." in shape for shape in self.shapes)
            if re.search(r"[^\d.-]", "".join(new)) or (has_points and texts.str.contains(r"\.\d*0$").any()):
                self.marks = []

    def _are_addresses(self, texts: Any) -> bool:
        if all(map(_PHONE_SHAPE.fullmatch, self.shapes)):
            return True
        is_dotted = all(shape.count(".") == 3 for shape in self.shapes)
        return is_dotted and bool(texts[~texts.isin(self.gaps)].str.fullmatch(_ADDRESS).all())

    def _fit_64_bits(self, texts: Any, new: list[str]) -> bool:
        if not all(map(WHOLE.fullmatch, new)):
            return False
        if max(map(len, self.shapes)) < len(LARGEST_WHOLE):
            return True
        digits = texts.str.lstrip("-")
        return not (digits[digits.str.len() == len(LARGEST_WHOLE)] > LARGEST_WHOLE).any()

    def _find_odd_number(self, texts: Any, odd: list[str], had_values: bool) -> None:
        if all(map(str.isdigit, self.shapes)):
            self.spoiled = ("identifier", "")
        elif not odd:
            self.spoiled = ("a number with the same decimal mark", self.first)
        elif len(odd) < len(self.shapes):
            pattern = "|".join(re.escape(shape).replace("1", r"\d") for shape in odd[:GLANCE])
            examples = texts[texts.astype(object).str.fullmatch(pattern)]
            if len(examples) and (had_values or len(examples) * 2 <= len(texts)):
                self.spoiled = ("a number", examples.iloc[0])

    def _see_times(self, texts: Any, new: list[str]) -> None:
        # Version 1.2.10 and sort code 20-10-11 are no dates.
        is_label = self._names_no_date and re.fullmatch(r"\d\d?([-.]\d\d?){2}", self.first)
        if is_label or not starts_with_date(self.first):
            self.times = {}
            return
        tidied, used = rewritten(new, DATE_TIDYING)
        is_present = ~texts.isin(self.gaps) if self.gaps else True
        by_formats: dict[tuple[str, ...], Any] = {}
        self.read, odd = {}, self.first
        for order, known in list(self.times.items()):
            formats = sorted({*known.formats, *filter(None, (time_format(each, order) for each in tidied))})
            conversion = self.times[order] = replace(
                known,
                dtype="datetime64[ns, UTC]" if "%z" in "".join(formats) else "datetime64[ns]",
                gaps=sorted(self.gaps),
                rewrites=[each for each in DATE_TIDYING if each in used or each in known.rewrites],
                formats=formats,
            )
            if tuple(formats) not in by_formats:
                by_formats[tuple(formats)] = read_times(texts, conversion)
            times = by_formats[tuple(formats)]
            unread = times.isna() & is_present
            if unread.any():
                odd = texts[unread].iloc[0] if order != "ymd" or len(self.times) == 1 else odd
                del self.times[order]
            else:
                self.read[order] = times
        if not self.times:
            self.spoiled = ("a date", odd)
        elif "dmy" in self.read and "mdy" in self.read and len(by_formats) > 1:
            self.orders_differ = self.orders_differ or not self.read["dmy"].equals(self.read["mdy"])

    def orders(self) -> list[str]:
        """People do not write the year first with two digits, unless nothing else fits."""
        return [order for order in self.times if order != "ymd"] or list(self.times)


class ColumnTyper:
    """Types the columns of one file together, since one column's spelling settles another's."""

    def __init__(
        self, decimal: str | None, date_order: str | None, separator: str = ",", dates_only: bool = False
    ) -> None:
        """`dates_only` is for formats such as JSON, where text that looks like a number is meant as text."""
        if date_order not in (None, *ORDERS):
            raise DeckError(f'date_order is "dmy", "mdy" or "ymd", not "{date_order}".')
        self._decimal, self._date_order, self._separator = decimal, date_order, separator
        self._dates_only, self._usual_mark = dates_only, "," if separator == ";" else "."
        self.evidence: dict[str, Evidence] = {}
        self._findings: dict[str, list[str]] = defaultdict(list)

    def see(self, name: str, texts: Any) -> None:
        if name not in self.evidence:
            self.evidence[name] = Evidence(str(name), ORDERS)
        self.evidence[name].see(texts)

    def conversions(self, wanted: list[str] | None = None) -> dict[str, Conversion]:
        """What all the values so far allow."""
        self._findings.clear()
        seen = [each for each in self.evidence.values() if each.shapes]
        telling = [each for each in seen if len(each.marks) == 1 and not self._is_doubtful(each)]
        mark = self._decimal or _only({each.marks[0] for each in telling})
        order = self._date_order or _only({each.orders()[0] for each in seen if len(each.orders()) == 1})
        return {
            name: self._conversion(name, each, mark, order)
            for name, each in self.evidence.items()
            if not wanted or name in wanted
        }

    def notes(self) -> list[str]:
        return [finding.format(listed(names, 8)) for finding, names in self._findings.items()]

    def converted(self, name: str, texts: Any, conversion: Conversion) -> Any:
        """For the values that were seen last."""
        if conversion.kind == "time" and conversion.reading in self.evidence[name].read:
            return self.evidence[name].read[conversion.reading]
        return convert(texts, conversion)

    def convert(self, frame: Any) -> Any:
        """A table that is in memory already. Columns that hold other things than text stay as they are."""
        frame = frame.reset_index(drop=True)
        texts = {name: as_texts(frame[name]).str.strip() for name in frame if holds_text(frame[name])}
        for name, column in texts.items():
            self.see(name, column)
        typed = {
            name: self.converted(name, texts[name], conversion)
            for name, conversion in self.conversions().items()
            if conversion.kind != "stored"
        }
        return pd.DataFrame({name: inferred(typed.get(name, frame[name])) for name in frame})

    def _conversion(self, name: str, column: Evidence, mark: str | None, order: str | None) -> Conversion:
        gaps = sorted(column.gaps)
        text = Conversion("stored" if self._dates_only else "text")
        if not column.shapes:
            return Conversion("number", "float64", gaps) if gaps == [""] and not self._dates_only else text
        if column.times:
            return self._time(name, column, order) or text
        if self._dates_only:
            if "." in column.marks and not column.is_identifier:
                self._find("Numbers in quotes, so kept as text: {}. pd.to_numeric converts them.", name)
        elif column.is_boolean:
            return Conversion("boolean", "boolean" if gaps else "bool", gaps)
        elif self._is_doubtful(column) and column.marks != [mark]:
            self._find(
                'Ambiguous, so kept as text: in {}, some values have "." and others ",". '
                f'If "{column.marks[0]}" alone marks decimals, pass decimal="{column.marks[0]}".',
                name,
            )
        elif column.marks:
            return self._number(name, column, mark)
        kind, odd = column.spoiled or ("", "")
        if kind == "identifier" and not self._dates_only:
            self._find("Identifiers, kept as text with all their digits: {}.", name)
        elif kind == "a date" or (kind and not self._dates_only):
            self._find(
                f"Kept as text, since not every value is {kind}: {{}}.", f'{name} ("{brief(odd, 30)}")'
            )
        return text

    def _is_doubtful(self, column: Evidence) -> bool:
        """One stray value must not turn the others' decimals into thousands."""
        return column.marks != [self._usual_mark] and column.may_mix_marks

    def _time(self, name: str, column: Evidence, order: str | None) -> Conversion | None:
        orders = column.orders()
        if order in column.times:
            if len(orders) > 1 and column.orders_differ and not self._date_order:
                self._find(f"Read in the order of the file's other dates ({order}): {{}}.", name)
            orders = [str(order)]
        # Wherever dots are used, the day comes first.
        is_dotted = any(re.match(r"\d\d?\.\d\d?\.", shape) for shape in column.shapes)
        if len(orders) > 1 and column.orders_differ and not is_dotted:
            self._find(
                "Ambiguous, so kept as text: {} could be day or month first. "
                'Load again with date_order="dmy" or "mdy".',
                f"{name} ({column.first})",
            )
            return None
        self._find("Dates: {}.", name)
        if any("%y" in each for each in column.times[orders[0]].formats):
            self._find("Years of two digits were read as 1969 to 2068: {}.", name)
        if len({"%z" in each for each in column.times[orders[0]].formats}) > 1:
            self._find("Only some times have a zone, and the others were taken as UTC: {}.", name)
        return column.times[orders[0]]

    def _number(self, name: str, column: Evidence, settled: str | None) -> Conversion:
        bare, undressing = rewritten(column.shapes, UNDRESSING)
        spelled, mark = "".join(bare), column.marks[0]
        if len(column.marks) == 2 and ("." in spelled or "," in spelled):
            mark = settled or self._usual_mark
            if not settled and (self._separator not in ", " or "," in spelled):
                other = "." if mark == "," else ","
                self._find(
                    f'Ambiguous: in {{}}, "{mark}" was read as the decimal mark and "{other}" as thousands. '
                    f'If that is wrong, pass decimal="{other}".',
                    name,
                )
        if mark == "," and "," in spelled:
            self._find("Decimal commas: {}.", name)
        if column.signs:
            self._find("Currency or percent signs dropped (12% is 12): {}.", name)
        plain, ungrouping = rewritten(bare, UNGROUPING[mark])
        whole = "Int64" if column.gaps else "int64"
        dtype = "float64" if re.search(r"[^\d-]", "".join(plain)) else whole
        return Conversion("number", dtype, sorted(column.gaps), undressing + ungrouping, reading=mark)

    def _find(self, finding: str, name: str) -> None:
        self._findings[finding].append(name)


def day_count_notes(frame: Any) -> list[str]:
    """A spreadsheet's date that lost its format. Only the name suggests it, so the numbers stay."""
    names = [
        name
        for name, column in frame.items()
        if _DATE_NAME.search(str(name))
        and column.dtype.kind in "if"
        and column.count()
        and SERIAL_DAYS[0] <= column.min() <= column.max() <= SERIAL_DAYS[1]
    ]
    advice = 'If so, use pd.to_datetime(column, unit="D", origin="1899-12-30").'
    return [f"Kept as numbers, but they may be Excel's dates: {listed(names, 8)}. {advice}"] if names else []


def subtotal_notes(frame: Any) -> list[str]:
    """Reports have them between their groups. Only the label suggests it, so the rows stay."""
    if not 0 < len(frame) <= REPORT_ROWS or frame.shape[1] < 2 or not holds_text(frame.iloc[:, 0]):
        return []
    labels = frame.iloc[:, 0]
    found = labels[labels.str.contains(r"(?i)(?:^| )(?:sub-?)?totals?:?$", na=False)]
    if not 0 < len(found) * 2 < len(frame):
        return []
    return [f"Kept rows that may be subtotals, which a sum would count twice: {listed(found.unique(), 5)}."]


def holds_text(column: Any) -> bool:
    return bool(pd.api.types.infer_dtype(column, skipna=True) == "string")


def _only(found: set[str]) -> str | None:
    return found.pop() if len(found) == 1 else None
