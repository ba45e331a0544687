"""Independent products of equal size, one in each 128-bit lane, by Toom-Cook and Karatsuba.

The layout is that of `leaves`, in which a product is as long as its two factors and so replaces
them. No lane meets another here, so the same code serves any number of lanes.
"""

from functools import partial

from fwgen.ir.builder import Builder, Out
from fwgen.ir.index import Position
from fwgen.kernels.ring.leaves import LEAVES
from fwgen.kernels.ring.toom import toom
from fwgen.kernels.vectors import Vectors
from fwgen.plan.product import Multiplier
from fwgen.plan.splits import karatsuba_sizes


def multiply_lanes(multiplier: Multiplier, data: Vectors, *, top: bool = False) -> None:
    words = len(data)
    if top and multiplier.toom_ways(words):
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
    toom(multiplier.toom_ways(len(data)), partial(multiply_lanes, multiplier), k, data)
