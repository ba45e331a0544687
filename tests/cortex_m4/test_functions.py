"""Every masked function, as Thumb-2, against its unmasked twin in the same program."""

import random
import struct
import tomllib
from functools import cache
from pathlib import Path

import pytest

from cortex_m4.boards import ERR_ARGUMENT, ERR_EXHAUSTED, ERR_RNG, SMALL, Board, render
from fwgen.lab.emulator import Noise

SAMPLERS = tomllib.loads(Path(SMALL).read_text())["samplers"]
CONVERTED = ("rejected", "shuffled")
ORDERS = (1, 2, 3, 15)
each_order = pytest.mark.parametrize("order", ORDERS)


def _is_tested(name):
    """The other samplers' seeded forms and conversions are the same circuits."""
    extras = ("seeded", "to_bits", "to_indices", "has_weight")
    return any(sampler in name for sampler in CONVERTED) or not any(x in name for x in extras)


@cache
def board_at(order):
    unmasked = order == ORDERS[0]
    return Board(render(SMALL, order, lambda n: _is_tested(n) and (unmasked or "_masked" in n)))


def plain(kernel, *arguments):
    return board_at(ORDERS[0]).call(kernel, *arguments)


def recorded(seed):
    requests, source = [], random.Random(seed)
    return requests, lambda size: requests.append(size) or source.randbytes(size)


@each_order
def test_samplers_give_the_unmasked_sample(order):
    statuses = set()
    for name in SAMPLERS:
        for seed in range(3):
            (asked, stream), (expected_asked, same_stream) = recorded(seed), recorded(seed)
            expected = plain(f"sample_{name}", same_stream)
            assert board_at(order).masked(f"sample_{name}_masked", stream) == expected, name
            assert asked == expected_asked, name
            statuses.add(expected[0])
    assert statuses == {0, ERR_EXHAUSTED}


@each_order
def test_seeds_conversions_and_weights(order):
    board = board_at(order)
    for name in CONVERTED:
        seed = board.random.randbytes(
            board_at(1).functions[f"sample_{name}_seeded"]["arguments"][1]["size"]
        )
        _, indices = expected = plain(f"sample_{name}_seeded", seed)
        assert board.masked(f"sample_{name}_masked_seeded", seed) == expected
        _, bits = expected = plain(f"{name}_indices_to_bits", indices)
        assert board.masked(f"{name}_indices_to_bits_masked", indices) == expected
        expected = plain(f"{name}_bits_to_indices", bits)
        assert board.masked(f"{name}_bits_to_indices_masked", bits) == expected
        assert board.masked(f"{name}_has_weight_masked", bits) == (0, b"\1")
        assert board.masked(f"{name}_has_weight_masked", bytes([bits[0] ^ 1]) + bits[1:]) == (
            0,
            b"\0",
        )


@each_order
def test_select_less_and_equal(order):
    board, numbers = board_at(order), (0, 1, 2**31 - 1, 2**31, 2**32 - 1)
    for a, b in ((a, b) for a in numbers for b in numbers):
        words = struct.pack("<I", a), struct.pack("<I", b)
        assert board.masked("less_masked", *words) == (0, bytes([a < b]))
        assert board.masked("equal_masked", *words) == (0, bytes([a == b]))
        assert board.masked("select_masked", bytes([a & 1]), *words) == (0, words[a & 1])


def failing_after(requests):
    source, left = random.Random(requests), iter(range(requests))
    return lambda size: None if next(left, None) is None else source.randbytes(size)


@pytest.mark.parametrize("name", SAMPLERS)
def test_a_failing_generator_gives_an_error_and_zeros(name):
    board, kernel = board_at(2), f"sample_{name}_masked"
    for coins, masks in (
        ([Noise(1), Noise(2), Noise(3)], failing_after(0)),
        ([Noise(1), Noise(2), Noise(3)], failing_after(1)),
        ([failing_after(0), Noise(2), Noise(3)], Noise(4)),
        ([Noise(1), Noise(2), failing_after(0)], Noise(4)),
    ):
        status, out = board.call(kernel, coins, masks)
        assert (status, any(out)) == (ERR_RNG, False)
    status, out = board.call(kernel, 0, Noise(4))
    assert (status, any(out)) == (ERR_ARGUMENT, False)
