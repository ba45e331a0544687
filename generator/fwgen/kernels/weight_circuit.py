"""The weight of a string as a circuit: about one AND for each word of it."""

from functools import partial

from fwgen.arithmetic import ceil_div
from fwgen.ir.builder import Builder, Out
from fwgen.ir.expr import Expr
from fwgen.ir.span import Span
from fwgen.kernels import lanes
from fwgen.kernels.bits import clear
from fwgen.targets.circuit import WORD_SIZE

_FOLDS = 5  # halvings that take 32 lanes to one


def count_bits_by_gates(string: Span, bits: int) -> Expr:
    """A secret word: the weight of a string that is zero from `bits` up."""
    k = string.builder
    weight = k.scratch("weight", WORD_SIZE)
    k.subroutine(
        f"add_bits_{bits}",
        f"Set weight to the number of ones among {bits} bits.",
        partial(_count, bits),
        weight=Out(weight),
        string=string.part(0, ceil_div(bits, 8 * k.target.vector_size) * k.target.vector_size),
    )
    return weight.load_word(0, WORD_SIZE)


def _count(bits: int, k: Builder, weight: Span, string: Span) -> None:
    size = k.target.vector_size
    vectors, words = string.size // size, size // WORD_SIZE
    planes = k.scratch("planes", vectors.bit_length() * size)
    terms = k.scratch("terms", max(string.size, 2 * size) + size)
    spare = k.scratch("spare", 2 * (terms.size // 2 // size * size + size))
    k.note("Add the vectors, lane by lane. Each level leaves one plane, and carries to the next.")
    k.sweep(range(0, string.size, size), lambda at: terms.store(at, string.load(at, size)))
    for level in range(vectors.bit_length()):
        _compress(planes.part(level * size, size), terms, spare, vectors >> level)

    sums = k.scratch("sums", (bits.bit_length() + _FOLDS) * WORD_SIZE)
    clear(sums)
    k.note("Add the words of each plane in the same way.")
    carries = 0
    for level in range(min(bits.bit_length(), (vectors * words).bit_length())):
        own = words if level < vectors.bit_length() else 0
        if own:
            terms.store(carries * WORD_SIZE, planes.load(level * size, size))
        _compress(sums.part(level * WORD_SIZE, WORD_SIZE), terms, spare, carries + own, words=True)
        carries = (carries + own) // 2
    weight.store_word(0, _add_lanes(sums, bits.bit_length()), WORD_SIZE)


def _compress(total: Span, terms: Span, spare: Span, count: int, *, words: bool = False) -> None:
    k = total.builder
    if count == 1:
        lanes.store(total, 0, lanes.load(terms, 0, lanes.WORD if words else total.size))
    elif count:
        if count % 2 == 0:
            lanes.store(terms, count * total.size, k.number(0) if words else k.zero(total.size))
        k.subroutine(
            f"compress_{terms.size}_by_{'words' if words else 'vectors'}",
            "Add the first term and the pairs after it. total gets the sum, and the first terms "
            "become the carries, one for each pair.",
            partial(_full_adders, words=words),
            total=Out(total),
            terms=Out(terms),
            before=Out(spare.part(0, spare.size // 2)),
            products=Out(spare.part(spare.size // 2)),
            size=k.number(count // 2 * total.size),
        )


def _full_adders(
    k: Builder, *, total: Span, terms: Span, before: Span, products: Span, size: Expr, words: bool
) -> None:
    """A carry is s xor ((s xor a) and (s xor b)). Loops without an AND take a share at a time."""
    width = total.size
    load = partial(lanes.load, width=lanes.WORD if words else width)

    def pair(at: Expr) -> Span:
        return terms.part(at, 3 * width, 2).part(width)

    lanes.store(total, 0, load(terms, 0))
    with k.loop("at", size, width) as at:
        so_far, a, b = load(total, 0), load(pair(at), 0), load(pair(at), width)
        lanes.store(before, at, so_far)
        lanes.store(pair(at), 0, so_far ^ a)
        lanes.store(pair(at), width, so_far ^ b)
        lanes.store(total, 0, so_far ^ a ^ b)
    with k.loop("at", size, width) as at:
        lanes.store(products, at, load(pair(at), 0) & load(pair(at), width))
    with k.loop("at", size, width) as at:
        lanes.store(terms, at, load(products, at) ^ load(before, at))


def _add_lanes(planes: Span, bits: int) -> Expr:
    """Five serial adders share a word: 16 lanes add its halves, 8 the halves of that, and so on.

    Each is one step behind the one before, so the bits of the total come out of lane 1.
    """
    k = planes.builder
    k.note("Add the 32 lanes.")
    sums, carries, weight = (k.variable(name, 0) for name in ("sums", "carries", "weight"))
    with k.loop("at", (bits + _FOLDS - 1) * WORD_SIZE, WORD_SIZE) as at:
        plane, before, carry = planes.load_word(at, WORD_SIZE), sums.get(), carries.get()
        a, b = plane >> 16 << 16, plane << 16
        for count in (8, 4, 2, 1):
            own = (1 << count) - 1 << count
            a, b = a ^ before >> count & own, b ^ before >> 2 * count & own
        a, b = a ^ carry, b ^ carry
        sums.set(total := a ^ b ^ carry)
        weight.set(weight.get() >> 1 ^ (total >> 1 & 1) << bits - 1)
        carries.set(a & b ^ carries.get())
    return weight.get()
