"""The stated biases hold where every stream can be counted: with only 3 bits to a draw."""

import io
import itertools
from collections import Counter
from fractions import Fraction
from math import comb

import pytest
from sampler_model import Model

from fwgen.plan.samplers import bias
from fwgen.plan.samplers.model import SamplerPlan

BITS = 3


def distance_from_uniform(plan, words):
    draws = [(top << 32 - BITS).to_bytes(4, "little") for top in range(1 << BITS)]
    streams = [io.BytesIO(b"".join(each)) for each in itertools.product(draws, repeat=words)]
    counts = Counter(tuple(Model(plan, stream.read).sample()) for stream in streams)
    fair = Fraction(1, comb(plan.length, plan.weight))
    return sum(max(Fraction(count, len(streams)) - fair, 0) for count in counts.values())


@pytest.mark.parametrize(("length", "weight"), [(3, 1), (5, 2), (7, 3), (8, 2)])
def test_fisher_yates(length, weight, monkeypatch):
    monkeypatch.setattr(bias, "_WORDS", 1 << BITS)
    plan = SamplerPlan("v", length, weight, "bits", "fisher-yates")
    stated = bias.fisher_yates_bias(length, weight)
    assert stated / 8 < distance_from_uniform(plan, weight) <= stated < 1


@pytest.mark.parametrize(("length", "weight"), [(2, 1), (3, 1), (4, 2)])
def test_sort(length, weight, monkeypatch):
    monkeypatch.setattr(bias, "_SORT_KEYS", 1 << BITS)
    plan = SamplerPlan("v", length, weight, "bits", "sort")
    assert 0 < distance_from_uniform(plan, length) <= bias.sort_bias(length) < 1
