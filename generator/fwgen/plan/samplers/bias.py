"""Upper bounds on the statistical distance from uniform of the two biased methods."""

from decimal import Decimal
from math import comb

from fwgen.arithmetic import ceil_div
from fwgen.plan.samplers.rounding import ratio, upward

_WORDS = 1 << 32
_SORT_KEYS = 1 << 30


def fisher_yates_bias(length: int, picks: int) -> Decimal:
    """The sum of the draws' distances: 2^32 mod m of the m values have one word too many."""
    spares = ((size, _WORDS % size) for size in range(length, length - picks, -1))
    scaled = sum(ceil_div(spare * (size - spare) * _WORDS, size) for size, spare in spares)
    with upward():
        return min(ratio(scaled, _WORDS * _WORDS), Decimal(1))


def sort_bias(words: int) -> Decimal:
    """The chance of two equal keys, which their tags would order."""
    with upward():
        return min(ratio(comb(words, 2), _SORT_KEYS), Decimal(1))
