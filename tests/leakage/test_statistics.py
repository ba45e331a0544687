"""The streaming statistics, against cases that are known or computed in one piece."""

import numpy as np
import pytest

from fwgen.lab.statistics import Moments, PairMoments, pairs, welch


def summary(moments, rows, batch=70):
    rows = np.array(rows, np.uint8)
    for start in range(0, len(rows), batch):
        moments.add(rows[start : start + batch])
    return moments.summary()


def direct_t(a, b):
    error = a.var(axis=0, ddof=1) / len(a) + b.var(axis=0, ddof=1) / len(b)
    return (a.mean(axis=0) - b.mean(axis=0)) / np.sqrt(error)


def test_a_known_case():
    # Means 3 and 8, variances 5/2 and 14: t = -5 / sqrt(1/2 + 7/3).
    a = summary(Moments(1), [[1], [2], [3], [4], [5]], batch=2)
    b = summary(Moments(1), [[3], [5], [7], [9], [11], [13]], batch=4)
    assert welch(a, b) == pytest.approx([-2.9704426])


def test_the_greatest_points_do_not_overflow():
    a, b = np.random.default_rng(0).integers(31, 33, size=(2, 5000, 9))
    streamed = welch(summary(Moments(9), a, batch=5000), summary(Moments(9), b))
    assert streamed == pytest.approx(direct_t(a, b))


def test_constant_points_differ_or_do_not():
    a, b = (summary(Moments(2), [[7, last]] * 100) for last in (1, 0))
    assert list(welch(a, b)) == pytest.approx([0, 100])


def test_pairs_are_centred_on_the_mean_of_the_whole_class():
    a, b = np.random.default_rng(1).binomial(32, 0.5, size=(2, 300, 7))
    windows = [np.array([0, 2, 3]), np.array([5, 6])]
    first, second = pairs(windows).T
    assert len(first) == 6 + 3

    def products(rows):
        centred = rows - rows.mean(axis=0)
        return centred[:, first] * centred[:, second]

    streamed = welch(*(summary(PairMoments(windows), rows) for rows in (a, b)))
    assert streamed == pytest.approx(direct_t(products(a), products(b)))


def test_two_shares_leak_as_a_pair_only():
    random, windows = np.random.default_rng(2), [np.array([0, 1])]
    masks = random.integers(256, size=(2, 2000))
    secrets = 0, random.integers(256, size=2000)
    sides = [
        np.bitwise_count(np.column_stack((mask, mask ^ secret)))
        for mask, secret in zip(masks, secrets, strict=True)
    ]
    assert max(abs(welch(*(summary(Moments(2), rows) for rows in sides)))) < 4.5
    t = welch(*(summary(PairMoments(windows), rows) for rows in sides))
    assert list(abs(t) > 4.5) == [False, True, False]
