"""Select, less, equal and the weight check, on shares."""

import random
from itertools import product

import pytest
from masked_harness import NARROW, WIDTHS, Masked

from fwgen.kernels.registry import Status
from fwgen.plan.samplers.model import SamplerPlan

FORMS = pytest.mark.parametrize(("order", "target"), list(zip((1, 0, 3, 2), WIDTHS, strict=True)))
EDGES = 0, 1, 2**31 - 1, 2**31, 2**32 - 1


def plan(length=9, weight=2):
    return SamplerPlan("v", length, weight, "bits", "sort")


def word(number):
    return number.to_bytes(4, "little")


def value(outcome):
    assert outcome.status == Status.OK
    return int.from_bytes(outcome.out, "little")


def pairs():
    """Each bit in turn is the highest that differs, and all below it point the other way."""
    chooser = random.Random(3)
    yield from product(EDGES, EDGES)
    for bit in range(32):
        above = chooser.getrandbits(32) >> bit + 1 << bit + 1
        yield above | (1 << bit) - 1, above | 1 << bit
        yield above | 1 << bit, above | chooser.getrandbits(bit)
        yield above, above | 1 << bit


@FORMS
def test_less_and_equal(order, target):
    less, equal = (Masked(plan(), name, order, target) for name in ("less_masked", "equal_masked"))
    for a, b in pairs():
        assert value(less(word(a), word(b))) == (a < b), (a, b)
        assert value(equal(word(a), word(b))) == (a == b), (a, b)
    assert (less.ands, equal.ands) == (6, 5)


@FORMS
def test_select_looks_at_bit_0_alone(order, target):
    select, numbers = Masked(plan(), "select_masked", order, target), (0x89ABCDEF, 0x76543210)
    for condition in (0, 1, 0xFE, 0xFF):
        assert value(select(bytes([condition]), *map(word, numbers))) == numbers[condition & 1]
    assert select.ands == 1


@FORMS
@pytest.mark.parametrize(("length", "weight"), [(1, 1), (32, 32), (70, 0), (531, 9)])
def test_the_weight_check_ignores_unused_bits(length, weight, order, target):
    check, chooser = (
        Masked(plan(length, weight), "v_has_weight_masked", order, target),
        random.Random(1),
    )
    size = (length + 7) // 8
    unused = 2 ** (8 * size) - 2**length
    for ones in {weight, length, *(weight ^ 1 << bit for bit in range(length.bit_length()))}:
        if ones <= length:
            bits = sum(1 << at for at in chooser.sample(range(length), ones))
            assert value(check((bits | unused).to_bytes(size, "little"))) == (ones == weight), ones


@pytest.mark.parametrize("name", ["select", "less", "equal", "v_has_weight"])
def test_nothing_is_opened_and_failing_masks_are_reported(name):
    function = Masked(plan(), f"{name}_masked", 1, NARROW)
    assert "open_shares" not in function.module.functions
    inputs = [bytes(argument.size // 2) for argument in function.kernel.arguments[1:-1]]
    assert function(*inputs, masks=lambda _: None).status == Status.RNG
