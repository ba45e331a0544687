"""HQC's two codes in the interpreter, which also refuses a read of unwritten scratch."""

import random
from functools import reduce

import pytest
from stages import Stages

from fwgen.gf256 import AES_FIELD, isomorphism
from fwgen.kernels.code import code_family
from fwgen.plan.code import ALPHA, FIELD, CodePlan


def value_at(polynomial, point):
    return reduce(lambda total, term: FIELD.product(total, point) ^ term, reversed(polynomial))


def block_of(symbol, copies):
    bits = ((symbol & j).bit_count() + (symbol >> 7) & 1 for j in range(128))
    return sum(bit << j for j, bit in enumerate(bits)).to_bytes(16, "little") * copies


def nearest(block, copies):
    def rank(symbol):
        distance = int.from_bytes(block) ^ int.from_bytes(block_of(symbol, copies))
        return distance.bit_count(), symbol & 127, symbol

    return min(range(256), key=rank)


@pytest.mark.parametrize(
    ("length", "dimension", "start", "end"),
    [(46, 16, [89, 69, 153], 181), (56, 24, [45, 216, 239], 232), (90, 32, [49, 167, 49], 187)],
)
def test_the_generators_are_the_published_ones(length, dimension, start, end):
    generator = CodePlan(length, dimension, 1).generator
    assert (generator[:3], generator[-2:]) == (start, [end, 1])


def test_the_change_of_field_keeps_products():
    image, chosen = isomorphism(FIELD, AES_FIELD), random.Random(1)
    assert sorted(image) == list(range(256))
    for a, b in (chosen.randbytes(2) for _ in range(500)):
        assert image[FIELD.product(a, b)] == AES_FIELD.product(image[a], image[b])


@pytest.mark.parametrize(
    ("target", "length", "dimension", "copies"),
    [
        ("portable", 9, 3, 2),
        ("avx2", 3, 1, 15),
        ("avx2", 25, 3, 3),
        ("avx512", 46, 2, 5),
        pytest.param("portable", 40, 18, 5, marks=pytest.mark.long),
        pytest.param("avx2", 96, 32, 4, marks=pytest.mark.long),
        pytest.param("avx512", 96, 32, 15, marks=pytest.mark.long),
    ],
)
def test_both_codes_correct_what_they_should(target, length, dimension, copies):
    code, chosen = CodePlan(length, dimension, copies), random.Random(length)
    kernels = Stages(code_family(code), target)
    message = chosen.randbytes(dimension)
    codeword, _ = kernels.call("rs_encode", message)
    assert codeword[code.checks :] == message
    assert not any(value_at(codeword, FIELD.power(ALPHA, i + 1)) for i in range(code.checks))
    for errors in {0, 1, code.delta}:
        word = bytearray(codeword)
        for place in [length - 1, *chosen.sample(range(length - 1), length - 1)][:errors]:
            word[place] ^= chosen.randrange(1, 256)
        assert kernels.call("rs_decode", bytes(word)) == (message, None)

    blocks = [block_of(symbol, copies) for symbol in codeword]
    assert kernels.call("rm_encode", codeword) == (b"".join(blocks), None)
    expected = list(codeword)
    # Noise, a tie, and as many ones as zeros in each place where the copies are even.
    halfway = bytes(a & b for a, b in zip(block_of(5, copies), block_of(113, copies), strict=True))
    level = (bytes(16) + b"\xff" * 16) * copies
    for at, block in enumerate([chosen.randbytes(code.block_size), halfway, level][: length - 1]):
        blocks[at] = block[: code.block_size]
        expected[at] = nearest(blocks[at], copies)
    assert kernels.call("rm_decode", b"".join(blocks)) == (bytes(expected), None)
