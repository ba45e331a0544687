"""Bitsliced lists of numbers: bit i of plane p is bit p of number i."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace

from fwgen.arithmetic import ceil_div, round_up
from fwgen.ir.builder import Builder
from fwgen.ir.expr import Expr
from fwgen.ir.span import Span
from fwgen.kernels.bits import clear, copy_exactly
from fwgen.kernels.masked.secret_words import and_vectors
from fwgen.kernels.masked.transpose import WORD_BITS, transpose_bits
from fwgen.targets.circuit import WORD_SIZE

Term = Callable[[Expr, Expr], Expr]  # the vector of a plane, at a byte of it


def plane_size(k: Builder, count: int) -> int:
    return round_up(ceil_div(count, 8), k.target.vector_size)


def zeroed(k: Builder, name: str, size: int) -> Span:
    span = k.scratch(name, round_up(size, k.target.vector_size))
    clear(span)
    return span


@dataclass(frozen=True)
class Planes:
    """Each plane starts `stride` bytes after the one before."""

    span: Span
    stride: int

    @staticmethod
    def new(k: Builder, name: str, count: int, planes: int = WORD_BITS) -> "Planes":
        """`count` zeros."""
        stride = plane_size(k, count)
        return Planes(zeroed(k, name, planes * stride), stride)

    @staticmethod
    def public(k: Builder, name: str, numbers: Sequence[int], planes: int) -> "Planes":
        stride = plane_size(k, len(numbers))
        rows = (sum((x >> p & 1) << i for i, x in enumerate(numbers)) for p in range(planes))
        return Planes(k.table(name, b"".join(x.to_bytes(stride, "little") for x in rows)), stride)

    def plane(self, number: Expr | int) -> Span:
        return self.span.part(number * self.stride, self.stride)

    def window(self, first: Expr | int, planes: int) -> "Planes":
        return replace(self, span=self.span.part(first * self.stride, planes * self.stride))

    def load(self, plane: Expr | int, at: Expr) -> Expr:
        return self.plane(plane).load(at, self.span.builder.target.vector_size)

    def store(self, plane: Expr | int, at: Expr, vector: Expr) -> None:
        self.plane(plane).store(at, vector)

    def transpose(self) -> None:
        """Turn the first 32 planes into words, which `number` finds, or the words back."""
        transpose_bits(self.window(0, WORD_BITS).span)

    def number(self, i: Expr) -> Span:
        return self.plane(i & WORD_BITS - 1).part(i >> 5, WORD_SIZE, WORD_SIZE)

    def read_numbers(self, count: Expr | int, number: Callable[[Expr], Expr]) -> None:
        """Fill new planes with `number(i)` for each i."""
        with self.span.builder.loop("i", count) as i:
            self.number(i).store_word(0, number(i), WORD_SIZE)
        self.transpose()

    def write_numbers(self, out: Span, bits: int) -> None:
        """Fill `out` with a word for each number in the first `bits` planes."""
        k, size = out.builder, bits * self.stride
        words = Planes(k.scratch("numbers", WORD_BITS * self.stride), self.stride)
        copy_exactly(words.span, self.span, 8 * size)
        clear(words.span.part(size))
        words.transpose()
        with k.loop("i", out.size // WORD_SIZE) as i:
            out.store_word(i << 2, words.number(i).load_word(0, WORD_SIZE), WORD_SIZE)


def in_every_lane(k: Builder, name: str, number: int, planes: int) -> Term:
    """The planes of a constant, in two's complement."""
    table = k.table(name, b"".join(bytes([255 * (number >> p & 1)]) * 4 for p in range(planes)))
    return lambda plane, _: table.broadcast(plane << 2, k.target.vector_size, WORD_BITS)


class Adder:
    """Adds bitsliced numbers, in the first `size` bytes of planes of at most `stride`."""

    def __init__(self, size: Expr, stride: int) -> None:
        self.k, self.size = size.builder, size
        self.carries, self.changes, self.others = (
            self.k.scratch(name, stride) for name in ("carries", "changes", "others")
        )

    def vectors(self) -> AbstractContextManager[Expr]:
        return self.k.loop("at", self.size, self.k.target.vector_size)

    def add(
        self,
        store: Callable[[Expr, Expr, Expr], None],
        terms: tuple[Term, Term],
        planes: int,
        carry_in: Callable[[Expr], Expr] | None = None,
    ) -> None:
        """Store the sum modulo 2^planes. A carry c changes by (c xor a) and (c xor b)."""
        k, width = self.k, self.k.target.vector_size
        with self.vectors() as at:
            self.carries.store(at, k.zero(width))
            self.changes.store(at, carry_in(at) if carry_in else k.zero(width))
        with k.loop("plane", planes) as plane:
            with self.vectors() as at:
                carry = self.carries.load(at, width) ^ self.changes.load(at, width)
                a, b = (term(plane, at) for term in terms)
                self.carries.store(at, carry)
                self.changes.store(at, a := a ^ carry)
                self.others.store(at, b ^ carry)
                store(plane, at, a ^ b)
            with k.when(plane, "<", planes - 1):
                and_vectors(self.changes, self.changes, self.others, self.size)
