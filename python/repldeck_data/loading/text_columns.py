"""Work on a whole column of text at once: in Arrow, or in NumPy where an environment lacks that."""

from __future__ import annotations

import re
from contextlib import suppress
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd

from .delimited import Dialect
from .plan import Conversion
from .spellings import MAX_DIGITS, Rewrite

_ISO = re.compile(r"%Y-%m-%d(?:[T ]%H:%M(?::%S(?:\.%f)?)?(?:%z)?)?")


def has_arrow() -> bool:
    """pandas can use Arrow only if that was there when pandas was imported."""
    try:
        pd.StringDtype("pyarrow")
    except ImportError:
        return False
    return True


def release_memory() -> None:
    """Arrow keeps what is freed for its own use, where NumPy cannot have it."""
    if has_arrow():
        import pyarrow as pa

        pa.default_memory_pool().release_unused()


def as_texts(values: Any) -> Any:
    """A Series with "" for what is missing."""
    column = pd.Series(values).fillna("")
    if has_arrow():
        # Arrow cannot hold text that was cut in the middle of an emoji.
        with suppress(UnicodeEncodeError):
            return column.astype("string[pyarrow]")
    return column.astype(object)


@lru_cache(None)
def _text_type() -> Any:
    """pandas takes only its own kind of Arrow text, which changed in 2.2."""
    import pyarrow as pa

    return pa.array(pd.array([""], "string[pyarrow]")).type


def texts_in_arrow(data: bytes, names: list[str], dialect: Dialect, has_quotes: bool) -> dict[str, Any]:
    """The columns of separated UTF-8. Raises ValueError unless every row has a cell for each name."""
    import pyarrow as pa
    from pyarrow import csv

    places = [str(place) for place in range(len(names))]
    table = csv.read_csv(
        pa.py_buffer(data),
        csv.ReadOptions(column_names=places, block_size=len(data) + 1, use_threads=False),
        csv.ParseOptions(
            delimiter=dialect.separator,
            quote_char=has_quotes and dialect.quote,
            escape_char=dialect.escapes and "\\",
            newlines_in_values=has_quotes or dialect.escapes,
        ),
        csv.ConvertOptions(column_types=dict.fromkeys(places, _text_type()), check_utf8=False),
    )
    return {
        name: pd.Series(pd.arrays.ArrowStringArray(each), copy=False)
        for name, each in zip(names, table.columns)
    }


def inferred(column: Any) -> Any:
    """With the type that pandas would choose, where that can hold the values."""
    with suppress(UnicodeEncodeError):
        return column.infer_objects()
    return column


def _arrow(texts: Any) -> Any:
    if texts.dtype == object:
        return None
    import pyarrow as pa

    array = pa.array(texts.array)
    if isinstance(array, pa.ChunkedArray):
        array = array.chunk(0) if array.num_chunks == 1 else array.combine_chunks()
    return array.cast(pa.large_string())


def _bytes_of(array: Any) -> tuple[Any, Any]:
    """Its values' bytes, and where each value starts."""
    _, offsets, content = array.buffers()
    starts = np.frombuffer(offsets, np.int64)[array.offset : array.offset + len(array) + 1]
    return np.frombuffer(content or b"", np.uint8)[: starts[-1]], starts


def _with_bytes(array: Any, data: Any) -> Any:
    import pyarrow as pa

    buffers = [*array.buffers()[:2], pa.py_buffer(data)]
    return pa.Array.from_buffers(array.type, len(array), buffers, array.null_count, array.offset)


def trimmed(texts: Any) -> Any:
    """Without spaces around the values; the same object if there are none, which their ends show quickly."""
    array = _arrow(texts) if len(texts) else None
    if array is not None:
        data, starts = _bytes_of(array)
        # Signed, so that the bytes of other scripts' spaces are low too.
        codes = data.view(np.int8)
        ends = (codes.take(each, mode="clip") for each in (starts, starts - 1))
        if codes.min(initial=127) > ord(" ") or all(each.min() > ord(" ") for each in ends):
            return texts
    stripped = texts.str.strip()
    return texts if stripped.equals(texts) else stripped


def has_quoted_spaces(text: str, columns: Any, dialect: Dialect) -> bool:
    """`columns` are the text's. They are much quicker to search than it is."""
    is_padded = dialect.quote in text and any(trimmed(each) is not each for _, each in columns.items())
    return is_padded and dialect.quotes_spaces(text)


def starts_after(texts: Any, mark: str) -> bool:
    """Whether no value is empty, and each begins with a later character than this one. It is quick."""
    array = _arrow(texts)
    if array is None or not len(array):
        return False
    data, starts = _bytes_of(array)
    return bool(np.diff(starts).min() > 0 and data.take(starts[:-1]).min() > ord(mark))


def holds(texts: Any, value: str) -> bool:
    return bool(_arrow(texts).index(value).as_py() >= 0)


def _levelled(data: Any, starts: Any) -> Any:
    is_digit = (data - np.uint8(48)) < 10
    follows_digit = np.concatenate([[False], is_digit])
    follows_digit[starts] = False
    is_levelled = is_digit & (follows_digit[:-1] | (data != 48))
    return data + is_levelled.view(np.uint8) * (np.uint8(49) - data)


def shapes_of(texts: Any) -> list[str]:
    """The distinct values, once each digit but a leading zero is made a 1.

    Millions of numbers or dates have a few dozen shapes, and each has the type of its shape.
    """
    array = _arrow(texts)
    if array is None:
        data = np.frombuffer("\0".join(texts.tolist()).encode(errors="replace"), np.uint8)
        return list(dict.fromkeys(_levelled(data, 0).tobytes().decode().split("\0")))
    return list(_with_bytes(array, _levelled(*_bytes_of(array))).unique().to_pylist())


def plain_numbers(texts: Any, conversion: Conversion) -> Any:
    """The values, or None unless each is only digits, a minus and the decimal mark: -12.5, but not 007."""
    array = _arrow(texts)
    data, starts = _bytes_of(array)
    data, mark = data[starts[0] :], conversion.reading
    if not len(data) or data.min() < ord(",") or data.max() > ord("9") or (mark == "," and ord(".") in data):
        return None
    lengths = np.diff(starts)
    firsts = starts[:-1] - starts[0]
    if data.min() <= ord("-"):
        is_signed = data.take(firsts, mode="clip") == ord("-")
        firsts, lengths = firsts + is_signed, lengths - is_signed
    after_zeros = firsts[(data.take(firsts, mode="clip") == ord("0")) & (lengths > 1)] + 1
    if (data[after_zeros] >= ord("0")).any():
        return None
    # Arrow refuses the rest, such as 1-2, and 1.5 among integers.
    with suppress(ValueError):
        values = convert(texts, conversion)
        if lengths.max() <= MAX_DIGITS or -(10**MAX_DIGITS) < values.min() <= values.max() < 10**MAX_DIGITS:
            return values
    return None


def _rewritten(texts: Any, rewrites: list[Rewrite]) -> Any:
    for pattern, replacement in rewrites:
        if (pattern, replacement) == (",", ".") and (array := _arrow(texts)) is not None:
            data, _ = _bytes_of(array)
            dotted = data + (data == ord(",")).view(np.uint8) * np.uint8(ord(".") - ord(","))
            array = _with_bytes(array, dotted).cast(_text_type())
            texts = pd.Series(pd.arrays.ArrowStringArray(array), texts.index)
            continue
        # Plain replacement is several times as fast.
        plain = re.fullmatch(r"\\(\.)|(,)", pattern)
        texts = texts.str.replace(plain[1] or plain[2] if plain else pattern, replacement, regex=not plain)
    return texts


def _without_gaps(texts: Any, conversion: Conversion) -> Any:
    texts = texts.mask(texts.isin(conversion.gaps)) if conversion.gaps else texts
    return _rewritten(texts, conversion.rewrites)


def _numbers(texts: Any, dtype: str) -> Any:
    array = _arrow(texts)
    if array is None:
        return (texts if dtype == "float64" else texts.astype("string[python]")).astype(dtype)
    numbers = array.cast(dtype.lower())
    values = pd.Int64Dtype().__from_arrow__(numbers) if dtype == "Int64" else numbers.to_numpy(False)
    return pd.Series(values, texts.index, copy=False)


def _would_overflow(dates: Any) -> bool:
    """Older versions of Arrow read 9999-12-31 as a day in 1816, where later ones refuse it."""
    import pyarrow as pa
    from pyarrow.compute import min_max

    try:
        pa.array(["9999-12-31"]).cast(pa.timestamp("ns"))
    except pa.ArrowInvalid:
        return False
    return any(each and not "1678" <= each < "2262" for each in min_max(dates).as_py().values())


def read_times(texts: Any, conversion: Conversion) -> Any:
    """NaT stands for what fits no format."""
    texts, dtype, array = _without_gaps(texts, conversion), conversion.dtype, None
    is_utc = "UTC" in dtype
    if all(map(_ISO.fullmatch, conversion.formats)):
        array = _arrow(texts)
    if array is not None and not _would_overflow(array):
        import pyarrow as pa

        with suppress(pa.ArrowInvalid):
            times = array.cast(pa.timestamp("ns", "UTC" if is_utc else None)).to_numpy(False)
            column = pd.Series(times, texts.index, copy=False)
            return column.dt.tz_localize("UTC") if is_utc else column
    codes, distinct = pd.factorize(texts)
    spelled = pd.Series(np.asarray(distinct, object), dtype=object)
    times = pd.Series(pd.NaT, index=range(len(spelled)), dtype=dtype)
    for each in conversion.formats:
        with suppress(ValueError):
            read = pd.to_datetime(spelled[times.isna()], format=each, errors="coerce", utc=is_utc)
            read = read.where(read.dt.year.between(1678, 2261)) if read.dtype.kind == "M" else read
            times = times.fillna(read.astype(dtype)) if read.notna().any() else times
    return times.reindex(codes).set_axis(texts.index)


def convert(texts: Any, conversion: Conversion) -> Any:
    if conversion.kind == "time":
        return read_times(texts, conversion)
    if conversion.kind == "number":
        return _numbers(_without_gaps(texts, conversion), conversion.dtype)
    if conversion.kind == "boolean":
        values = (texts.str.lower() == "true").astype("boolean")
        return values.mask(texts.isin(conversion.gaps)).astype(conversion.dtype)
    array = _arrow(texts)
    if array is None:
        return inferred(pd.Series(np.where(texts == "", None, texts), index=texts.index, dtype=object))
    is_empty = np.diff(_bytes_of(array)[1]) == 0
    array = _arrow(texts.mask(is_empty)) if is_empty.any() else array
    return array.to_pandas().set_axis(texts.index)
