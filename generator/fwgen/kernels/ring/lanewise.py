"""Independent products of equal size, one in each 128-bit lane, by Toom-3 and Karatsuba.

The layout is that of `leaves`, in which a product is as long as its two factors and so replaces
them. No lane meets another here, so the same code serves any number of lanes.
"""

from fwgen.ir.builder import Builder, Out
from fwgen.ir.index import Position
from fwgen.kernels.ring.leaves import LEAVES
from fwgen.kernels.vectors import Vectors
from fwgen.plan.product import Multiplier
from fwgen.plan.splits import karatsuba_sizes, toom_sizes


def multiply_lanes(multiplier: Multiplier, data: Vectors, *, top: bool = False) -> None:
    words = len(data)
    if top and multiplier.uses_toom(words):
        method, split = "toom", _toom
    elif words > multiplier.leaf_words:
        method, split = "karatsuba", _karatsuba
    else:
        method, split = "leaf", _leaf
    size = data.size
    data.span.builder.subroutine(
        f"{method}_{words}",
        f"In each 128-bit lane, multiply two polynomials of {words} words. Vector j of data holds "
        "word j of both, and gets words 2j and 2j + 1 of the product.",
        lambda k, data: split(multiplier, k, Vectors(data, size)),
        data=Out(data.span),
    )


def _leaf(multiplier: Multiplier, k: Builder, data: Vectors) -> None:
    k.note(f"A {multiplier.leaf} leaf of {len(data)} words.")
    pairs = [data[i].named("pair") for i in range(len(data))]
    for i, vector in enumerate(LEAVES[multiplier.leaf](pairs)):
        data[i] = vector


def _karatsuba(multiplier: Multiplier, k: Builder, data: Vectors) -> None:
    low, high, longer = karatsuba_sizes(len(data))
    low_half, high_half = data.part(0, low), data.part(low, high)
    middle = data.scratch("middle", longer)

    def add_halves(i: Position) -> None:
        middle[i] = low_half[i] ^ high_half[i]

    k.note("Multiply the low halves, the high halves, and their sums.")
    k.sweep(range(longer), add_halves)
    for factors in (low_half, high_half, middle):
        multiply_lanes(multiplier, factors)
    quarter = low // 2

    def recombine(i: Position) -> None:
        shared = (data[quarter + i] ^ data[low + i]).named("shared")
        upper = shared ^ data[low + quarter + i] ^ middle[quarter + i]
        data[quarter + i] = shared ^ data[i] ^ middle[i]
        data[low + i] = upper

    k.note("Add all three products in the middle, where both quarters share one sum.")
    k.sweep(range(quarter), recombine)
    for i in range(low, high):
        data[quarter + i] = data[quarter + i] ^ data[low + i] ^ middle[i]


def _toom(multiplier: Multiplier, k: Builder, data: Vectors) -> None:
    """With w = x^128, a product by w is a step of two input vectors or of one output vector."""
    third, last, _, grown, _ = toom_sizes(len(data)) or (0,) * 5
    a0, a1, a2 = data.part(0, third), data.part(third, third), data.part(2 * third, last)
    at_w, at_inverse = data.scratch("at_w", grown), data.scratch("at_inverse", grown)

    def evaluate(i: Position) -> None:
        centre = a1[i - 2]
        at_w[i] = a0[i] ^ centre ^ a2[i - 4]
        at_inverse[i] = a0[i - 4] ^ centre ^ a2[i]
        a1[i - 2] = a0[i - 2] ^ centre ^ a2[i - 2]

    k.note("Evaluate the thirds at w = x^128, at 1/w (times w^2), and, in the middle one, at 1.")
    k.sweep(range(grown), evaluate)
    k.note("Multiply at those points, at 0 and at infinity.")
    for factors in (a0, a1, a2, at_w, at_inverse):
        multiply_lanes(multiplier, factors)
    c1, c3 = _interpolate(k, a0, a2, [a1, at_w, at_inverse])
    step = third // 2

    def assemble(i: Position) -> None:
        data[i] = data[i] ^ c1[i - step] ^ c3[i - 3 * step]

    k.note("The even coefficients are in place; add the odd ones across them.")
    k.sweep(range(step, min(5 * step, len(data))), assemble)


def _interpolate(k: Builder, c0: Vectors, c4: Vectors, products: list[Vectors]) -> list[Vectors]:
    """Turn the products at 1, w and 1/w into c2, c1 and c3, in place. Give c1 and c3.

    Without c0 and c4, and divided by w, the products at w and 1/w are F = c1 + c2 w + c3 w^2 and
    its mirror image G. So c1 + c3 = (F + G) / (1 + w^2); the product at 1 then gives c2, and F
    gives c1. To divide by 1 + w^2 is to add the quotient's term from two steps before.
    """
    at_one, at_w, at_inverse = products
    c1, c2, c3 = at_w.part(0, len(c0)), at_one, at_inverse.part(0, len(c0))
    k.note("Interpolate, from the low end up, dividing exactly by 1 + w^2.")
    names = ("odd_sum_back_1", "odd_sum_back_2", "c1_back_1", "c1_back_2", "c2_back_1")
    history = [k.variable(name, k.zero(c0.size)) for name in names]

    def solve(i: Position) -> None:
        odd_sum_1, odd_sum_2, first_1, first_2, second_1 = (old.get() for old in history)
        shared = (at_w[i + 1] ^ c0[i + 1] ^ c4[i - 3] ^ odd_sum_2).named("shared")
        odd_sum = (at_inverse[i + 1] ^ c4[i + 1] ^ c0[i - 3] ^ shared).named("odd_sum")
        second = (at_one[i] ^ c0[i] ^ c4[i] ^ odd_sum).named("c2")
        first = (shared ^ second_1 ^ first_2).named("c1")
        c1[i], c2[i], c3[i] = first, second, first ^ odd_sum
        for old, new in zip(history, (odd_sum, odd_sum_1, first, first_1, second), strict=True):
            old.set(new)

    k.sweep(range(len(c0)), solve)
    return [c1, c3]
