"""Independent products of equal size, one in each 128-bit lane, by Toom-3 and Karatsuba.

The layout is that of `leaves`: a product of n words reads n vectors and writes n vectors. No lane
meets another here, so the same code serves any number of lanes.
"""

from dataclasses import dataclass
from functools import partial

from fwgen.ir.builder import Builder, Out
from fwgen.ir.expr import Expr
from fwgen.ir.index import Position
from fwgen.ir.span import Span
from fwgen.kernels.ring.leaves import LEAVES
from fwgen.kernels.vectors import LANE
from fwgen.plan.product import Multiplier
from fwgen.plan.splits import karatsuba_sizes, toom_sizes


@dataclass(frozen=True)
class Vectors:
    """A span as a list of vectors, with zeros on both sides."""

    span: Span
    size: int

    def __len__(self) -> int:
        return self.span.size // self.size

    def __getitem__(self, i: Position) -> Expr:
        return self.span.load(i * self.size, self.size)

    def __setitem__(self, i: Position, vector: Expr) -> None:
        self.span.store(i * self.size, vector)

    def part(self, start: int, count: int) -> "Vectors":
        return Vectors(self.span.part(start * self.size, count * self.size), self.size)

    def scratch(self, name: str, count: int) -> "Vectors":
        """New vectors of the same size."""
        return Vectors(self.span.builder.scratch(name, count * self.size), self.size)


def multiply_lanes(
    multiplier: Multiplier, out: Vectors, pairs: Vectors, *, top: bool = False
) -> None:
    words = len(pairs)
    if top and multiplier.uses_toom(words):
        method, split = "toom", _toom
    elif words > multiplier.leaf_words:
        method, split = "karatsuba", _karatsuba
    else:
        method, split = "leaf", _leaf

    def body(k: Builder, product: Span, pairs: Span) -> None:
        size = LANE * multiplier.target.clmul_lanes
        split(multiplier, k, Vectors(product, size), Vectors(pairs, size))

    pairs.span.builder.subroutine(
        f"{method}_{words}",
        f"In each 128-bit lane, multiply two polynomials of {words} words. Vector j of pairs has "
        "word j of both; vector j of product gets words 2j and 2j + 1.",
        body,
        product=Out(out.span),
        pairs=pairs.span,
    )


def _leaf(multiplier: Multiplier, k: Builder, out: Vectors, pairs: Vectors) -> None:
    k.note(f"A {multiplier.leaf} leaf of {len(pairs)} words.")
    loaded = [pairs[i].named("pair") for i in range(len(pairs))]
    for i, vector in enumerate(LEAVES[multiplier.leaf](loaded)):
        out[i] = vector


def _karatsuba(multiplier: Multiplier, k: Builder, out: Vectors, pairs: Vectors) -> None:
    low, high, longer = karatsuba_sizes(len(pairs))
    sums, middle = pairs.scratch("sums", longer), pairs.scratch("middle", longer)
    low_half, high_half = pairs.part(0, low), pairs.part(low, high)
    multiply = partial(multiply_lanes, multiplier)

    def add_halves(i: Position) -> None:
        sums[i] = low_half[i] ^ high_half[i]

    k.note("Multiply the low halves, the high halves, and their sums.")
    k.sweep(range(longer), add_halves)
    multiply(out.part(0, low), low_half)
    multiply(middle, sums)
    multiply(out.part(low, high), high_half)
    quarter = low // 2

    def recombine(i: Position) -> None:
        shared = (out[quarter + i] ^ out[low + i]).named("shared")
        upper = shared ^ out[low + quarter + i] ^ middle[quarter + i]
        out[quarter + i] = shared ^ out[i] ^ middle[i]
        out[low + i] = upper

    k.note("Add all three products in the middle, where both quarters share one sum.")
    k.sweep(range(quarter), recombine)
    for i in range(low, high):
        out[quarter + i] = out[quarter + i] ^ out[low + i] ^ middle[i]


def _toom(multiplier: Multiplier, k: Builder, out: Vectors, pairs: Vectors) -> None:
    """With w = x^128, a product by w is a step of two input vectors or of one output vector."""
    third, last, _, grown, _ = toom_sizes(len(pairs)) or (0,) * 5
    a0, a1, a2 = pairs.part(0, third), pairs.part(third, third), pairs.part(2 * third, last)
    sizes = {"at_one": third, "at_w": grown, "at_inverse": grown}
    points = [pairs.scratch(name, size) for name, size in sizes.items()]
    products = [pairs.scratch(f"product_{name}", size) for name, size in sizes.items()]

    def evaluate(i: Position) -> None:
        centre = a1[i - 2]
        values = a0[i] ^ a1[i] ^ a2[i], a0[i] ^ centre ^ a2[i - 4], a0[i - 4] ^ centre ^ a2[i]
        for point, value in zip(points, values, strict=True):
            point[i] = value

    k.note("Evaluate the thirds at 1, at w = x^128, and at 1/w (times w^2).")
    k.sweep(range(grown), evaluate)
    k.note("Multiply at 0, at infinity, and at those three points.")
    c0, c4 = out.part(0, third), out.part(2 * third, last)
    for product, factors in zip([c0, c4, *products], [a0, a2, *points], strict=True):
        multiply_lanes(multiplier, product, factors)
    c1, c2, c3 = _interpolate(k, c0, c4, products)
    step = third // 2

    def assemble(i: Position) -> None:
        out[i] = c0[i] ^ c4[i - 4 * step] ^ c1[i - step] ^ c2[i - 2 * step] ^ c3[i - 3 * step]

    k.note("Add the five coefficients, which overlap by half.")
    k.sweep(range(step, min(5 * step, len(out))), assemble)


def _interpolate(k: Builder, c0: Vectors, c4: Vectors, products: list[Vectors]) -> list[Vectors]:
    """Turn the products into the middle coefficients c1, c2 and c3, in place.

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
    return [c1, c2, c3]
