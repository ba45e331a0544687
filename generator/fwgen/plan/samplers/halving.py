"""Pool halving, which finds the smallest of random keys one bit of each key at a time.

After s splits, the pool is one of the 2^s equal cells into which the keys fall.
"""

from decimal import Decimal
from functools import lru_cache
from math import comb

from fwgen.plan.samplers.model import Halving
from fwgen.plan.samplers.rounding import is_below, power, ratio, upward

MOST_STEPS = 63
STEP_BYTES = 8
_STEP_BITS = 56
_NEGLIGIBLE_SPLITS = 30


def split_bound(pool: int, bits: int) -> int:
    """Splitting goes on while two neighbouring keys share a cell: a chance below pool / 2^s."""
    return bits + pool.bit_length()


def expected_splits(pool: int) -> Decimal:
    """An estimate, which takes the gap between those keys to lie anywhere in its cell."""
    with upward():
        total = Decimal(1)
        for splits in range(1, pool.bit_length() + _NEGLIGIBLE_SPLITS):
            cells = 1 << splits
            total += 1 - (1 - power(ratio(cells - 1, cells), pool + 1)) * cells / (pool + 1)
        return total


@lru_cache(maxsize=256)
def fixed_time_halving(pool: int, string_bytes: int, bits: int) -> Halving:
    """The splits and steps that read the fewest bytes; of equals, the one with fewer splits."""
    best = Halving(0, pool) if pool <= MOST_STEPS else None
    splits = 1
    while best is None or splits * string_bytes < fixed_time_bytes(best, string_bytes):
        for steps in range(min(MOST_STEPS, pool), 0, -1):
            if not is_below(overflow_chance(pool, splits, steps), bits):
                break
            option = Halving(splits, steps)
            size = fixed_time_bytes(option, string_bytes)
            if best is None or size < fixed_time_bytes(best, string_bytes):
                best = option
        splits += 1
    return best


def fixed_time_bytes(halving: Halving, string_bytes: int) -> int:
    return halving.strings * string_bytes + STEP_BYTES * (halving.steps or 0)


def overflow_chance(pool: int, splits: int, steps: int) -> Decimal:
    """At least the chance that any cell has more than `steps` keys."""
    cells, keys = 1 << splits, steps + 1
    if keys > pool:
        return Decimal(0)
    # Each later term of the binomial tail is at most above / below times the one before.
    above, below = pool - keys, (keys + 1) * (cells - 1)
    if above >= below:
        return Decimal(1)
    with upward():
        first = ratio(comb(pool, keys), cells**keys) * power(ratio(cells - 1, cells), pool - keys)
        return first * ratio(cells * below, below - above)


def step_bias(halving: Halving) -> Decimal:
    """Each step's chance of taking its member is off by less than 2^-56."""
    with upward():
        return ratio(halving.steps or 0, 1 << _STEP_BITS)
