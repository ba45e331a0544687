"""The timing test's statistics, on made-up times."""

import numpy as np
import pytest

from fwgen.lab.audit.timing import THRESHOLD, largest_t


def times(seed, count=20_000, mean=1000, spread=20):
    """With the long tail that interrupts give."""
    source = np.random.default_rng(seed)
    interrupts = (source.random(count) < 0.02) * source.exponential(50_000, count)
    return (source.normal(mean, spread, count) + interrupts).astype(np.uint64)


@pytest.mark.parametrize("spread", [0, 0.3, 20])
def test_like_times_pass(spread):
    pairs = ((times(seed, spread=spread), times(seed + 100, spread=spread)) for seed in range(10))
    assert max(largest_t(*pair) for pair in pairs) < 4.5


@pytest.mark.parametrize("unlike", [{"mean": 1004}, {"spread": 30}, {"mean": 9000}])
def test_a_difference_shows_through_the_interrupts(unlike):
    assert largest_t(times(1), times(2, **unlike)) > THRESHOLD


def test_constant_times():
    one, other = (np.full(1000, ticks, np.uint64) for ticks in (50, 51))
    assert largest_t(one, one) == 0
    assert largest_t(one, other) > THRESHOLD


def test_t_is_welchs():
    one, other = np.array([0, 0, 0, 0, 4], np.uint64), np.array([0, 0, 4, 4, 4], np.uint64)
    assert largest_t(one, other) == pytest.approx((2.4 - 0.8) / (3.2 / 5 + 4.8 / 5) ** 0.5)
