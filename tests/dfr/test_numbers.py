"""What needs no compiler: bounds, tallies, the extrapolation and ranges."""

from fractions import Fraction
from math import comb

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fwgen.errors import InputError
from fwgen.lab.dfr.bounds import interval, lower_bound, upper_bound
from fwgen.lab.dfr.extrapolation import extrapolate
from fwgen.lab.dfr.tally import Tally, tally_of
from fwgen.lab.ranges import parse_range


def probability(counts, n, p):
    p = Fraction(p)
    return float(sum(comb(n, k) * p**k * (1 - p) ** (n - k) for k in counts))


@pytest.mark.parametrize("confidence", [0.51, 0.95, 0.999999])
@pytest.mark.parametrize(("k", "n"), [(1, 2), (1, 60), (7, 20), (30, 60), (59, 60)])
def test_bounds_leave_exactly_the_stated_tail(k, n, confidence):
    tail = pytest.approx(1 - confidence, rel=1e-4)
    assert probability(range(k + 1), n, upper_bound(k, n, confidence)) == tail
    assert probability(range(k, n + 1), n, lower_bound(k, n, confidence)) == tail


@pytest.mark.parametrize(
    ("k", "one_sided", "two_sided"), [(0, 2.996, 3.689), (1, 4.744, 5.572), (7, 13.15, 14.42)]
)
def test_bounds_for_many_trials_are_poissons(k, one_sided, two_sided):
    for n in (10**8, 10**15):
        assert n * upper_bound(k, n, 0.95) == pytest.approx(one_sided, rel=3e-4)
        assert n * interval(k, n, 0.95)[1] == pytest.approx(two_sided, rel=3e-4)


def test_bounds_at_the_ends_and_for_many_failures():
    assert interval(0, 1, 0.95) == (0, pytest.approx(0.975))
    assert interval(1, 1, 0.95) == (pytest.approx(0.025), 1)
    assert interval(5 * 10**7, 10**8, 0.95) == pytest.approx((0.5 - 9.8e-5, 0.5 + 9.8e-5), abs=1e-7)


@given(st.lists(st.sampled_from([4, 8, 12, 21, 6]), min_size=1, max_size=80), st.randoms())
def test_tallies_add_up_in_any_order(records, random):
    cuts = sorted({0, len(records), *random.choices(range(len(records)), k=6)})
    spans = [range(*pair) for pair in zip(cuts, cuts[1:], strict=False)]  # noqa: RUF007
    tally = Tally()
    for span in random.sample(spans, len(spans)):
        assert any(span[0] in gap and span[-1] in gap for gap in tally.missing(range(len(records))))
        tally += tally_of(span.start, records[span.start : span.stop])
        assert tally.trials + sum(map(len, tally.missing(range(len(records))))) == len(records)
    assert tally == tally_of(0, records)


def test_no_trial_is_counted_twice():
    with pytest.raises(ValueError, match="twice"):
        tally_of(0, [4, 4]) + tally_of(1, [4])


def test_the_extrapolation_takes_the_last_two_points_with_enough_failures():
    n = 1 << 20
    line = extrapolate(
        [(90, n, n), (100, n >> 2, n), (110, n >> 6, n), (120, 1024, n), (130, 9, n)], 30
    )
    assert (line.through, line.r) == ((110, 120), 170)
    assert extrapolate([(100, 50, n), (110, 50, n)], 30) is None
    assert extrapolate([(100, n, n), (110, 50, n)], 30) is None


@pytest.mark.parametrize(
    ("text", "numbers"),
    [("7", (7,)), ("3:5", (3, 4, 5)), ("10:19:5", (10, 15)), ("9, 1 : 3,2", (1, 2, 3, 9))],
)
def test_ranges(text, numbers):
    assert parse_range(text, "--r", most=4) == numbers


@pytest.mark.parametrize(
    "text", ["", "1,", "5:3", "1:5:0", "1:2:3:4", "-1:3", "1.5", "12,323", "1:5", "1:" + "9" * 18]
)
def test_bad_ranges(text):
    with pytest.raises(InputError, match="--r"):
        parse_range(text, "--r", most=4)


def test_only_a_length_can_have_a_thousands_separator():
    assert parse_range("84,134", "--t", most=4) == (84, 134)
