"""The masked sorting sampler gives what the word kernel gives, ties and all."""

import random
from dataclasses import replace

import pytest
from masked_harness import NARROW, WIDTHS, Masked, unmasked

from fwgen.ir.program import ops
from fwgen.kernels.masked import network
from fwgen.kernels.registry import Status
from fwgen.plan.samplers.model import SamplerPlan


def sorting(length, weight, output="ternary", **more):
    return SamplerPlan("v", length, weight, output, "sort", **more)


def masked(plan, order=0, target=NARROW):
    return Masked(plan, "sample_v_masked", order, target)


def random_stream():
    return random.Random(7).randbytes


def words_from(values):
    chooser = random.Random(7)
    return lambda size: b"".join(
        chooser.choice(values).to_bytes(4, "little") for _ in range(size // 4 + 1)
    )[:size]


STREAMS = {
    "random": random_stream,
    "zeros": lambda: bytes,
    "ones": lambda: lambda size: b"\xff" * size,
    "ties": lambda: words_from([0, 1, 2, 4, 2**31 - 1, 2**31, 2**32 - 1]),
    "one bit apart": lambda: words_from([0x5A5A5A5A ^ 1 << bit for bit in range(32)]),
}
TAGGINGS = {
    "sntrup": sorting(37, 14),
    "plus": sorting(37, 14, "packed-ternary", plus=5),
    "ntru-hps": sorting(38, 14, standard="ntru-hps"),
}


@pytest.mark.parametrize("plan", TAGGINGS.values(), ids=TAGGINGS)
def test_every_bit_is_compared_and_the_tags_decide_ties(plan):
    sampler = masked(plan)
    for name, stream in STREAMS.items():
        expected = unmasked(plan, stream())
        assert expected.status == Status.OK
        assert sampler(stream()) == expected, name


@pytest.mark.parametrize(
    ("plan", "order", "target"),
    [
        (sorting(5, 2), 3, WIDTHS[0]),
        (sorting(34, 12, standard="ntru-hps"), 1, WIDTHS[0]),
        (sorting(9, 4, plus=4), 2, WIDTHS[1]),
        (sorting(270, 100, "bits"), 0, WIDTHS[1]),
        (sorting(20, 20, plus=0), 1, WIDTHS[2]),
        (sorting(520, 200, standard="ntru-hps"), 0, WIDTHS[3]),
    ],
    ids=lambda x: getattr(x, "length", getattr(x, "name", x)),
)
def test_the_shares_add_up_to_the_unmasked_sample(plan, order, target):
    assert masked(plan, order, target)(random_stream()) == unmasked(plan, random_stream())


@pytest.mark.parametrize("length", [1, 2, 3, 17, 32, 64, 65])
def test_lengths_at_the_edges_of_words(length):
    plan = sorting(length, (length + 1) // 2)
    assert masked(plan)(random_stream()) == unmasked(plan, random_stream())


def test_a_network_without_its_last_phase_is_noticed(monkeypatch):
    merge = network._Network.merge
    monkeypatch.setattr(
        network._Network, "merge", lambda self, p, wanted: p > 1 and merge(self, p, wanted)
    )
    plan = TAGGINGS["sntrup"]
    assert masked(plan)(random_stream()) != unmasked(plan, random_stream())


def test_sntrup761_takes_fewer_ands_than_a_bitonic_network_and_opens_nothing():
    plan = replace(sorting(761, 286), standard="sntrup")
    sampler = masked(plan)
    assert sampler(random_stream()) == unmasked(plan, random_stream())
    assert sampler.ands == 33_712 < 38_192
    functions = sampler.module.functions.values()
    assert not any(op.name == "declassify" for f in functions for op in ops(f.body))
