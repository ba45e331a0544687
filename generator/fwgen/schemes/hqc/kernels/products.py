"""HQC's products, each of a secret vector of low weight and an element."""

from dataclasses import dataclass

from fwgen.ir.builder import Builder, Out
from fwgen.ir.span import Span
from fwgen.kernels.bits import bits_from, write_bits
from fwgen.kernels.ring.elements import Factor, multiply_each
from fwgen.kernels.sample.scatter import indices_to_bits
from fwgen.kernels.vectors import total
from fwgen.plan.ring import RingPlan


@dataclass(frozen=True)
class Sparse:
    """A vector as a list of indices, with room for it as a factor."""

    indices: Span
    weight: int
    factor: Factor


@dataclass(frozen=True)
class Products:
    ring: RingPlan

    def make_ready(self, sparse: Sparse) -> None:
        """Fill in what this target's product needs besides the indices."""
        self._write_ones(sparse.factor.element, sparse.indices, sparse.weight, added=False)

    def multiply(self, sparse: Sparse, *products: tuple[Span, Factor]) -> None:
        """For each pair, set the first to the product. Only the last may overwrite `sparse`."""
        multiply_each(self.ring, sparse.factor, *products)

    def add_ones(self, out: Span, indices: Span, weight: int) -> None:
        self._write_ones(out, indices, weight, added=True)

    def _write_ones(self, out: Span, indices: Span, weight: int, *, added: bool) -> None:
        r = self.ring.r

        def body(_: Builder, out: Span, indices: Span) -> None:
            ones = indices_to_bits(indices, r, weight)
            terms = [ones, out] if added else [ones]
            write_bits(out, r, lambda first: total(bits_from(term, first) for term in terms))

        verb, place = ("Add", "to") if added else ("Put", "in")
        contract = f"{verb} the element with ones at {weight} indices {place} out."
        name = f"{verb.lower()}_{weight}_ones"
        out.builder.subroutine(name, contract, body, out=Out(out), indices=indices)
