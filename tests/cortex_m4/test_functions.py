"""Every masked function, as Thumb-2, against its unmasked twin."""

import random
import struct
import tomllib
from functools import cache
from itertools import product
from pathlib import Path

import pytest
from interpreter import interpret

from cortex_m4.boards import ERR_ARGUMENT, ERR_EXHAUSTED, ERR_RNG, SMALL, Board, plan_of, render
from fwgen.kernels.sample import sample_family
from fwgen.lab.cortex_m4.emulator import Noise
from fwgen.targets import target_named

SAMPLERS = tomllib.loads(Path(SMALL).read_text())["samplers"]
CONVERTED = "shuffled"  # the others' seeded forms and conversions are the same circuits
SEED_BYTES = 32


def is_tested(name):
    is_extra = any(part in name for part in ("seeded", "to_bits", "to_indices", "has_weight"))
    return "_masked" in name and (CONVERTED in name or not is_extra)


@cache
def word_kernels(scheme):
    family = sample_family(plan_of(scheme, 1).samplers)
    sizes = {kernel.name: kernel.arguments[0].size for kernel in family.kernels}
    return family.build(target_named("avx2")), sizes


def unmasked(kernel, given, scheme=SMALL):
    module, sizes = word_kernels(scheme)
    status = interpret(module, kernel, out := bytearray(sizes[kernel]), given)
    return (-status, bytes(len(out))) if status else (0, bytes(out))


def recorded(seed):
    requests, source = [], random.Random(seed)
    return requests, lambda size: requests.append(size) or source.randbytes(size)


def failing_after(requests):
    source, left = random.Random(requests), iter(range(requests))
    return lambda size: None if next(left, None) is None else source.randbytes(size)


def check_samplers(board):
    statuses = set()
    for name, seed in product(SAMPLERS, range(3)):
        (asked, stream), (expected_asked, same_stream) = recorded(seed), recorded(seed)
        expected = unmasked(f"sample_{name}", same_stream)
        assert board.masked(f"sample_{name}_masked", stream) == expected, name
        assert asked == expected_asked, name
        statuses.add(expected[0])
    assert statuses == {0, ERR_EXHAUSTED}


def check_seeds_conversions_and_weights(board):
    name, seed = CONVERTED, board.random.randbytes(SEED_BYTES)
    _, indices = expected = unmasked(f"sample_{name}_seeded", seed)
    assert board.masked(f"sample_{name}_masked_seeded", seed) == expected
    _, bits = expected = unmasked(f"{name}_indices_to_bits", indices)
    assert board.masked(f"{name}_indices_to_bits_masked", indices) == expected
    expected = unmasked(f"{name}_bits_to_indices", bits)
    assert board.masked(f"{name}_bits_to_indices_masked", bits) == expected
    assert board.masked(f"{name}_has_weight_masked", bits) == (0, b"\1")
    assert board.masked(f"{name}_has_weight_masked", bytes([bits[0] ^ 1]) + bits[1:]) == (0, b"\0")


def check_select_less_and_equal(board):
    for a, b in product((0, 1, 2**31 - 1, 2**31, 2**32 - 1), repeat=2):
        words = struct.pack("<I", a), struct.pack("<I", b)
        assert board.masked("less_masked", *words) == (0, bytes([a < b]))
        assert board.masked("equal_masked", *words) == (0, bytes([a == b]))
        assert board.masked("select_masked", bytes([a & 1]), *words) == (0, words[a & 1])


def check_failing_generators(board):
    good = [Noise(share + 1) for share in range(board.shares)]
    for name in SAMPLERS:
        for coins, masks, expected in (
            (good, failing_after(0), ERR_RNG),
            ([failing_after(0), *good[1:]], Noise(99), ERR_RNG),
            ([*good[:-1], failing_after(0)], Noise(99), ERR_RNG),
            (0, Noise(99), ERR_ARGUMENT),
        ):
            status, out = board.call(f"sample_{name}_masked", coins, masks)
            assert (status, any(out)) == (expected, False), name
    status, out = board.call("sample_sorted_masked", good, failing_after(3))
    assert (status, any(out)) == (ERR_RNG, False)


# One test for each order, since building takes far longer than the checks.
@pytest.mark.parametrize(
    "order", [1, 2, 15, *(pytest.param(n, marks=pytest.mark.long) for n in range(3, 15))]
)
def test_every_masked_function(order):
    board = Board(render(SMALL, order, is_tested))
    check_samplers(board)
    check_seeds_conversions_and_weights(board)
    check_select_less_and_equal(board)
    check_failing_generators(board)


@pytest.mark.long
@pytest.mark.parametrize(
    "scheme", ["bike-l5", "hqc-5", "mceliece6960119", "ntru-hps2048509", "ntrulpr761", "sntrup761"]
)
def test_standard_samplers_stay_within_32_bits(scheme):
    board = Board(render(scheme, 1, lambda name: name.startswith("sample_") and "_masked" in name))
    assert board.functions
    for kernel, function in board.functions.items():
        if kernel.endswith("_seeded"):
            given = same = board.random.randbytes(function["arguments"][1]["size"] // 2)
        else:
            given, same = (random.Random(1).randbytes for _ in range(2))
        assert board.masked(kernel, given) == unmasked(kernel.replace("_masked", ""), same, scheme)
