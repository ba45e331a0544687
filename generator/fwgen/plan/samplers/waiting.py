"""How many candidates it takes to accept so many: a sum of geometric waiting times."""

from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache

from fwgen.plan.samplers.rounding import is_below, least, power, ratio, upward

# Frozen: it decides bounds, and so how many bytes bounded rejection reads.
MOST_CHAIN_STATES = 1 << 20
_GUARD_BITS = 64


@dataclass(frozen=True)
class Wait:
    """`count` acceptances. After k of them, `first` - k * `fall` of `total` candidates are good."""

    count: int
    total: int
    first: int
    fall: int = 0

    def good(self, accepted: int) -> int:
        return self.first - accepted * self.fall


@lru_cache(maxsize=256)
def expected_candidates(wait: Wait) -> Decimal:
    scaled = wait.total << _GUARD_BITS
    with upward():
        return ratio(sum(scaled // wait.good(k) for k in range(wait.count)), 1 << _GUARD_BITS)


@lru_cache(maxsize=256)
def candidate_bound(wait: Wait, bits: int) -> int:
    """So many candidates fall short with probability below 2^-bits. The least, if `is_exact`."""
    if is_exact(wait, bits):
        return wait.count + _exact_rejections(wait, bits)
    return wait.count + chernoff_rejections(wait, bits)


def is_exact(wait: Wait, bits: int) -> bool:
    return wait.count * chernoff_rejections(wait, bits) <= MOST_CHAIN_STATES


def _exact_rejections(wait: Wait, bits: int) -> int:
    """Follow the chain one rejection at a time, in fixed point. Mass lost to rounding fails."""
    one, total = 1 << (bits + _GUARD_BITS), wait.total
    goods = [wait.good(k) for k in range(wait.count)]
    waiting = [one] + [0] * (wait.count - 1)  # by acceptances, just after the latest rejection
    finished = rejections = 0
    while True:
        moving = 0
        for k, good in enumerate(goods):
            here = waiting[k] + moving
            moving = here * good // total
            waiting[k] = here * (total - good) // total
        finished += moving
        if one - finished < 1 << _GUARD_BITS:
            return rejections
        rejections += 1


@lru_cache(maxsize=256)
def chernoff_rejections(wait: Wait, bits: int) -> int:
    """More rejections are rarer than 2^-bits, as P(R > j) <= E[z^R] / z^(j + 1) for any z > 1."""
    runs = list(_runs(wait))
    worst = min(good for good, _ in runs)
    if worst == wait.total:
        return 0
    # z goes so far from 1 towards the pole of E[z^R].
    shares = [(1, 1 << i) for i in range(1, 11)] + [(3, 1 << i) for i in range(2, 11)]
    shares += [(7, 8), (15, 16)]
    return min(_rejections_at(wait, runs, worst, share, bits) for share in shares)


def _rejections_at(
    wait: Wait, runs: list[tuple[int, int]], worst: int, share: tuple[int, int], bits: int
) -> int:
    below = (wait.total - worst) * share[1]
    above = below + worst * share[0]  # z = above / below
    with upward():
        moment = Decimal(1)
        for good, count in runs:
            factor = ratio(good * below, wait.total * below - (wait.total - good) * above)
            moment *= power(factor, count)
        shrink = ratio(below, above)
        return least(lambda j: is_below(moment * power(shrink, j + 1), bits), start=0)


def _runs(wait: Wait) -> Iterator[tuple[int, int]]:
    """Runs of steps whose chances differ by under 1 in 256, each with its worst and its length."""
    done = 0
    while done < wait.count:
        count = wait.count - done
        if wait.fall:
            count = min(count, max(1, wait.good(done) // (256 * wait.fall)))
        done += count
        yield wait.good(done - 1), count


def attempt_bound(success: Decimal, bits: int) -> int:
    """The fewest independent attempts that all fail with probability below 2^-bits."""
    with upward():
        failure = 1 - success
        return least(lambda attempts: is_below(power(failure, attempts), bits))
