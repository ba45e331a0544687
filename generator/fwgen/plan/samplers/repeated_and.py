"""The rounds and strings of RepeatedAND, for at most half of the positions.

With w bits missing, a round starts from the zeros + w positions outside A. After j strings each
is still in C with probability 2^-j.
"""

from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache
from itertools import accumulate
from math import isqrt

from fwgen.plan.samplers.rounding import power, ratio, upward
from fwgen.plan.samplers.waiting import Wait, chernoff_rejections

MOST_EXACT_PICKS = 512
_NEGLIGIBLE = Decimal("1e-9")


@dataclass(frozen=True)
class Effort:
    rounds: Decimal
    strings: Decimal


def string_bound(length: int, picks: int, bits: int) -> int:
    """More strings are rarer than 2^-bits, in either variant. Each half of that goes to a tail.

    A round at least halves w with probability above 1/3. It lasts more than i strings beyond
    the bit length of L with probability at most 2^-(i + 1), as two positions must survive them.
    """
    halvings = picks.bit_length()
    rounds = halvings + chernoff_rejections(Wait(halvings, 3, 1), bits + 1)
    return rounds * length.bit_length() + chernoff_rejections(Wait(rounds, 2, 1), bits + 1)


@lru_cache(maxsize=256)
def expected_effort(length: int, picks: int) -> Effort:
    """The chain on w. Above MOST_EXACT_PICKS, each round is taken to have its mean outcome."""
    zeros, rounds, strings = length - picks, 0, 0
    while picks > MOST_EXACT_PICKS:
        used = max(2, ((zeros + picks - 1) // picks).bit_length())
        # Even where the mean is all that is missing, a round misses it by about its square root.
        picks = max(picks - ((zeros + picks) >> used), isqrt(picks))
        rounds, strings = rounds + 1, strings + used
    with upward():
        rest = _chain(zeros, picks)
        return Effort(rounds + rest.rounds, strings + rest.strings)


def _chain(zeros: int, picks: int) -> Effort:
    reached = [Decimal(0)] * picks + [Decimal(1)]  # the chance that w ever has each value
    too_heavy: dict[int, list[Decimal]] = {}
    rounds = strings = Decimal(0)
    for missing in range(picks, 0, -1):
        if reached[missing] < _NEGLIGIBLE:
            continue
        pool, gains = zeros + missing, [Decimal(0)] * (missing + 1)
        used, ended, mean_used = 1, Decimal(0), Decimal(0)
        while 1 - ended > 100 * _NEGLIGIBLE:
            used += 1
            if pool >> used > 2 * missing + 40:  # C is all but sure to be too heavy still
                continue
            if used not in too_heavy:
                too_heavy[used] = _was_too_heavy(zeros, picks, used)
            others, here = (1 << used) - 1, Decimal(0)
            chance = power(ratio(others, others + 1), pool)
            for gain in range(missing + 1):
                ending = chance * too_heavy[used][missing - gain]
                gains[gain] += ending
                here += ending
                chance = chance * (pool - gain) / ((gain + 1) * others)
            ended += here
            mean_used += used * here
        visits = reached[missing] / (1 - gains[0])
        rounds += visits
        strings += visits * mean_used
        for gain in range(1, missing + 1):
            reached[missing - gain] += visits * gains[gain]
    return Effort(rounds, strings)


def _was_too_heavy(zeros: int, picks: int, used: int) -> list[Decimal]:
    """By w - |C| after `used` strings, the chance that the round did not end a string earlier.

    The last string must have removed more than w - |C| of the zeros + w - |C| positions outside
    C. That is a negative binomial tail, whatever w is.
    """
    if used == 2:  # no round ends on its first string
        return [Decimal(1)] * (picks + 1)
    others = (1 << used) - 1
    terms = [power(ratio(others - 1, others), zeros)]
    for removed in range(picks):
        terms.append(terms[-1] * (zeros + removed) / ((removed + 1) * others))
    return [1 - at_most for at_most in accumulate(terms)]
