"""The masked string methods, signs and ternary outputs give what the word kernels give."""

import random

import pytest
from masked_harness import NARROW, WIDTHS, Masked, unmasked

from fwgen.kernels.registry import Status
from fwgen.plan.samplers.model import Halving, SamplerPlan

HALVING = Halving(60)
PLANS = [
    SamplerPlan("v", 70, 9, "bits", "pool-halving", halving=HALVING),
    SamplerPlan("v", 1, 1, "ternary", "pool-halving", complement=True, halving=HALVING),
    SamplerPlan("v", 96, 36, "ternary", "comparison", compare=(3, 3), bound=300),
    SamplerPlan("v", 33, 20, "bits", "repeated-and", bound=300, complement=True),
    SamplerPlan(
        "v",
        530,
        30,
        "packed-ternary",
        "repeated-and-greedy",
        bound=300,
        plus=11,
        sign_halving=HALVING,
    ),
]


def masked(plan, order, target=NARROW):
    return Masked(plan, "sample_v_masked", order, target)


@pytest.mark.parametrize("plan", PLANS, ids=lambda plan: f"{plan.method}-{plan.length}")
@pytest.mark.parametrize(("order", "target"), list(zip((3, 0, 1, 2), WIDTHS, strict=True)))
def test_the_shares_add_up_to_the_unmasked_sample(plan, order, target):
    expected = unmasked(plan, random.Random(7).randbytes)
    assert expected.status == Status.OK
    assert masked(plan, order, target)(random.Random(7).randbytes) == expected


@pytest.mark.parametrize("order", [4, 15])
def test_higher_orders_give_the_same_sample(order):
    plan = SamplerPlan("v", 3, 1, "bits", "pool-halving", halving=HALVING)
    assert masked(plan, order)(random.Random(1).randbytes) == unmasked(
        plan, random.Random(1).randbytes
    )


def test_a_stream_that_never_splits_the_pool_is_given_up():
    plan = SamplerPlan("v", 70, 9, "bits", "pool-halving", halving=Halving(3))
    assert masked(plan, 1)(bytes) == unmasked(plan, bytes)
    assert unmasked(plan, bytes).status == Status.EXHAUSTED


@pytest.mark.parametrize("plan", PLANS[2:4], ids=lambda plan: plan.method)
def test_when_the_masks_fail_no_more_are_asked_for_and_no_more_coins(plan):
    requests = []
    outcome = masked(plan, 1)(random.Random(1).randbytes, masks=requests.append)
    assert outcome.status == Status.RNG
    assert len(requests) == 1
    assert len(outcome.requests) <= 2


def test_failing_coins_are_reported():
    assert masked(PLANS[0], 1)(lambda _: None).status == Status.RNG


@pytest.mark.parametrize(("length", "ceiling"), [(761, 57), (3488, 149), (12323, 438)])
def test_a_weight_takes_about_one_and_for_each_word(length, ceiling):
    attempt = masked(SamplerPlan("v", length, 9, "bits", "comparison", compare=(1, 1), bound=1), 0)
    attempt(random.Random(1).randbytes)
    assert length // 32 < attempt.ands <= ceiling
