"""One product in natural order, spread over the lanes by Karatsuba.

With L lanes, each factor is cut into L parts, and Karatsuba on the parts takes 1, 3 or 9 products.
All but one fill whole vectors, a product to a lane. The last, of the sums of all parts, is this
same problem at 1/L of the size.
"""

from collections import defaultdict
from dataclasses import dataclass
from functools import cache, partial
from itertools import product as combinations

from fwgen.arithmetic import ceil_div, round_up
from fwgen.ir.builder import Builder, Out
from fwgen.ir.expr import Expr
from fwgen.ir.index import Position
from fwgen.ir.span import Span
from fwgen.kernels.bits import bits_from, low_bits
from fwgen.kernels.ring.lanewise import Vectors, multiply_lanes
from fwgen.kernels.vectors import LANE, interleave, total, transpose_lanes
from fwgen.plan.product import Multiplier
from fwgen.plan.splits import lane_words, part_words


@dataclass(frozen=True)
class Term:
    """The product of the sums of these parts enters the result at these multiples of a part."""

    parts: list[int]
    places: list[int]


@cache
def _karatsuba_terms(lanes: int) -> list[Term]:
    """The term of all parts comes last."""
    terms = [Term([0], [0])]
    for level in range(lanes.bit_length() - 1):
        half = 1 << level
        ways = [Term([0], [0, half]), Term([half], [half, 2 * half]), Term([0, half], [half])]
        terms = [
            Term(
                [a + b for a in way.parts for b in term.parts],
                [a + b for a in way.places for b in term.places],
            )
            for way, term in combinations(ways, terms)
        ]
    return sorted(terms, key=lambda term: len(term.parts))


def unreduced_product(multiplier: Multiplier, a: Span, b: Span, words: int) -> Span:
    """Multiply into new scratch. Whatever the factors hold from `words` up must be zero."""
    out = _new_product(a.builder, "product", words)
    _Product(multiplier, words).multiply(a.builder, out, a, b)
    return _without_slack(out)


def _new_product(k: Builder, name: str, words: int) -> Span:
    """With a vector of slack, for a last store that is not aligned."""
    size = k.target.vector_size
    return k.scratch(name, round_up(16 * words, size) + size)


def _without_slack(product: Span) -> Span:
    return product.part(0, product.size - product.builder.target.vector_size)


class _Product:
    def __init__(self, multiplier: Multiplier, words: int) -> None:
        self.multiplier = multiplier
        self.lanes = multiplier.target.clmul_lanes
        self.size = LANE * self.lanes
        self.part, self.length = part_words(words, self.lanes), lane_words(words, self.lanes)
        terms = _karatsuba_terms(self.lanes)
        self.split = self.length < words
        # A factor of 128 bits cannot be cut: it goes in lane 0, and the other lanes idle.
        self.in_lanes = terms[:-1] if self.split else _karatsuba_terms(1)
        self.last = terms[-1]

    def multiply(self, k: Builder, product: Span, a: Span, b: Span) -> None:
        def batches(name: str) -> list[Vectors]:
            count = ceil_div(len(self.in_lanes), self.lanes)
            spans = (k.scratch(f"{name}_{i}", self.length * self.size) for i in range(count))
            return [Vectors(span, self.size) for span in spans]

        pairs = batches("pairs")
        if self.lanes == 1:
            self._multiply_in_one_lane(k, _without_slack(product), pairs[0], a, b)
            return
        sum_size = round_up(8 * self.length, self.size) * self.split
        sums = [k.scratch(f"sum_of_{name}", sum_size) for name in "ab"]
        k.note(f"Cut a and b into parts of {self.part} words; put Karatsuba's sums in the lanes.")
        k.sweep(range(0, self.length, 2 * self.lanes), partial(self._deal, [a, b], pairs, sums))

        k.note("Multiply.")
        middle = _new_product(k, "product_of_sums", self.length * self.split)
        if self.split:
            k.subroutine(
                f"multiply_{self.length}",
                f"Multiply two polynomials of {self.length} words.",
                _Product(self.multiplier, self.length).multiply,
                product=Out(middle),
                a=sums[0],
                b=sums[1],
            )
        products = batches("products")
        for in_lanes, factors in zip(products, pairs, strict=True):
            multiply_lanes(self.multiplier, in_lanes, factors, top=True)

        k.note("Take the products out of the lanes, and add each where it belongs.")
        collect = partial(self._collect, product, products, _without_slack(middle))
        pieces = self.part // 2 if self.split else self.lanes
        k.sweep(range(0, pieces - self.lanes + 1, self.lanes), collect)
        if pieces % self.lanes:
            collect(max(0, pieces - self.lanes))

    def _multiply_in_one_lane(
        self, k: Builder, product: Span, pairs: Vectors, a: Span, b: Span
    ) -> None:
        out = Vectors(product, LANE)

        def pair_words(i: Position) -> None:
            pairs[2 * i], pairs[2 * i + 1] = interleave(
                a.load(LANE * i, LANE), b.load(LANE * i, LANE), 64
            )

        k.note("Pair each word of a with that of b.")
        k.sweep(range(ceil_div(self.length, 2)), pair_words)
        multiply_lanes(self.multiplier, out.part(0, self.length), pairs, top=True)
        for i in range(self.length, len(out)):
            out[i] = k.zero(LANE)

    def _part(self, factor: Span, number: int, word: Position) -> Expr:
        """A vector of one part, from that word. The last part runs to the factor's end."""
        vector = bits_from(factor, 64 * (number * self.part + word))
        if number == self.lanes - 1 or not self.split:
            return vector
        return low_bits(vector, 64 * (self.part - word))

    def _deal(
        self, factors: list[Span], pairs: list[Vectors], sums: list[Span], word: Position
    ) -> None:
        parts = [[self._part(factor, p, word) for p in range(self.lanes)] for factor in factors]
        for sum_of_parts, vectors in zip(sums, parts, strict=True):
            sum_of_parts.store(8 * word, total(vectors))
        paired = [interleave(a, b, 64) for a, b in zip(*parts, strict=True)]
        for parity, vectors in enumerate(zip(*paired, strict=True)):
            operands = [total(vectors[part] for part in term.parts) for term in self.in_lanes]
            operands += [operands[0].builder.zero(self.size)] * (-len(operands) % self.lanes)
            for i, batch in enumerate(pairs):
                for piece, vector in enumerate(
                    transpose_lanes(operands[i * self.lanes :][: self.lanes])
                ):
                    batch[word + 2 * piece + parity] = vector

    def _collect(self, out: Span, products: list[Vectors], middle: Span, piece: Position) -> None:
        """Write the 128-bit pieces from `piece` on, in each stretch of a part's length.

        A stretch may be shorter than a vector. The next one then overwrites the excess.
        """
        stretch = self.part // 2 if self.split else self.lanes
        addends: dict[int, list[Expr]] = defaultdict(list)
        for section in range(ceil_div(self.length, stretch)):
            first = section * stretch + piece
            vectors = [
                vector
                for batch in products
                for vector in transpose_lanes([batch[first + i] for i in range(self.lanes)])
            ]
            terms = list(zip(self.in_lanes, vectors, strict=False))
            for term, vector in [*terms, (self.last, bits_from(middle, 128 * first))]:
                for place in term.places:
                    addends[place + section].append(vector)
        end = _without_slack(out).size // LANE
        for place in range(ceil_div(end, stretch)):
            if place * stretch + piece < end:
                vector = total([out.builder.zero(self.size), *addends[place]])
                out.store(LANE * (place * stretch + piece), vector)
