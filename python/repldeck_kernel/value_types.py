"""What sort of value something is, found without importing its library or running its code."""

from __future__ import annotations

from typing import Any

SIZED = (list, tuple, set, frozenset, dict, str, bytes, bytearray)


def package_of(value: object) -> str:
    return str(type(value).__module__).partition(".")[0]


def builtin_base(value: object) -> Any:
    kind = type(value)
    return next(base for base in SIZED if issubclass(kind, base)) if issubclass(kind, SIZED) else None


def plain(value: Any) -> Any:
    """A numpy number as Python's own, which reads better."""
    if package_of(value) != "numpy" or getattr(value, "ndim", 1) != 0 or value.dtype.kind not in "biuf":
        return value
    # By way of text, since a float32's 0.1 would widen to 0.10000000149.
    return float(str(value)) if value.dtype.kind == "f" else value.item()
