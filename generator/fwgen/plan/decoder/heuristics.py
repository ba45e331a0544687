"""Thresholds and iteration counts for a set that gives none. Decimal makes them reproducible."""

from decimal import Decimal


def derived_line(r: int, d: int, t: int) -> tuple[Decimal, Decimal]:
    return Decimal(d) / 8 + 5, min(round(Decimal("1.2") * d / r, 8), Decimal(1))
