"""Clopper and Pearson's bounds on a probability, from the binomial distribution itself."""

from collections.abc import Callable
from math import exp, log, log1p

import mpmath

_NEGLIGIBLE = 1e-17
_PRECISION = 1e-12


def upper_bound(failures: int, trials: int, confidence: float) -> float:
    """The rate at which so few failures have probability 1 - confidence."""
    if failures == trials:
        return 1.0
    tail = _tail(failures, trials)
    return _solve(lambda p: tail(log(p), log1p(-p)) < 1 - confidence, failures / trials, 1)[1]


def lower_bound(failures: int, trials: int, confidence: float) -> float:
    """The rate at which so many failures have probability 1 - confidence."""
    if failures == 0:
        return 0.0
    tail = _tail(trials - failures, trials)
    return _solve(lambda p: tail(log1p(-p), log(p)) > 1 - confidence, 0, failures / trials)[0]


def interval(failures: int, trials: int, confidence: float) -> tuple[float, float]:
    each = (1 + confidence) / 2
    return lower_bound(failures, trials, each), upper_bound(failures, trials, each)


def _tail(k: int, n: int) -> Callable[[float, float], float]:
    """P(at most k of n), from ln p and ln(1 - p), for p >= k / n: the terms then fall from k."""
    with mpmath.workdps(40):
        ways = float(mpmath.log(mpmath.binomial(n, k)))

    def at_most(log_p: float, log_q: float) -> float:
        total, term, odds = 1.0, 1.0, exp(log_q - log_p)
        for i in range(k, 0, -1):
            term *= odds * i / (n - i + 1)
            total += term
            if term < _NEGLIGIBLE:
                break
        return total * exp(ways + k * log_p + (n - k) * log_q)

    return at_most


def _solve(is_past: Callable[[float], bool], low: float, high: float) -> tuple[float, float]:
    while high - low > _PRECISION * high:
        middle = (low + high) / 2
        low, high = (low, middle) if is_past(middle) else (middle, high)
    return low, high
