"""A shared seed gives the sample of hashlib's SHAKE256 stream."""

import hashlib
import io
import random
from dataclasses import replace

import pytest
from masked_harness import NARROW, WIDTHS, Masked, unmasked

from fwgen.kernels.masked import masked_family
from fwgen.kernels.registry import Status
from fwgen.plan.samplers.model import Halving, SamplerPlan, Seeding

SHAKE = Seeding("shake256")
RATE, ANDS_OF_A_PERMUTATION = 136, 1200
# Every position is picked, so the output shows each bit of the signs, which are the stream.
SIGNS = SamplerPlan("v", 8 * 150, 8 * 150, "packed-ternary", "pool-halving", SHAKE, complement=True)
# Its requests straddle blocks, and their number depends on the stream.
HALVING = SamplerPlan("v", 300, 40, "bits", "pool-halving", SHAKE, halving=Halving(60))


def seeded(plan, order, target=NARROW):
    return Masked(plan, "sample_v_masked_seeded", order, target)


def expected(plan, seed):
    stream = io.BytesIO(hashlib.shake_256(seed + plan.seeding.suffix).digest(20 * RATE))
    outcome = unmasked(plan, stream.read)
    assert outcome.status == Status.OK
    return replace(outcome, requests=[])


@pytest.mark.parametrize(("order", "target"), list(zip((1, 0, 2, 3), WIDTHS, strict=True)))
def test_the_stream_is_shake256(order, target):
    seed = random.Random(order).randbytes(32)
    assert seeded(SIGNS, order, target)(seed) == expected(SIGNS, seed)


@pytest.mark.parametrize(
    ("seed", "suffix"),
    [(bytes(32), b""), (b"\xff" * 32, b"\1"), (bytes(range(41)), b"\2\3"), (bytes(135), b"")],
    ids=["zeros", "ones", "odd", "longest"],
)
def test_seeds_and_suffixes(seed, suffix):
    plan = replace(SIGNS, length=64, weight=64, seeding=Seeding("shake256", len(seed), suffix))
    sampler = seeded(plan, 0)
    assert sampler(seed) == expected(plan, seed)
    assert sampler(seed) != expected(plan, seed[:-1] + b"\x80")


@pytest.mark.parametrize(("order", "target"), [(0, NARROW), (1, WIDTHS[2])])
def test_a_stream_of_unknown_length_is_topped_up(order, target):
    sampler = seeded(HALVING, order, target)
    assert sampler(bytes(32)) == expected(HALVING, bytes(32))
    assert sampler.calls["keccak_f"] > 1


def test_a_permutation_takes_1200_ands_and_opens_nothing():
    sampler = seeded(SIGNS, 0)
    from_coins = Masked(SIGNS, "sample_v_masked", 0)
    sampler(bytes(32))
    from_coins(bytes)
    assert sampler.ands - from_coins.ands == 2 * ANDS_OF_A_PERMUTATION
    assert "open_shares" not in sampler.module.functions


def test_failing_masks_are_reported():
    plan = replace(HALVING, length=20, weight=3, halving=Halving(5))
    assert seeded(plan, 1)(bytes(32), masks=lambda _: None).status == Status.RNG


def test_no_other_stream_has_a_masked_form():
    family = masked_family((replace(HALVING, seeding=Seeding("aes256-ctr")),), 1)
    assert not any(kernel.name.endswith("_seeded") for kernel in family.kernels)
