"""Sets of positions, as bit strings that are zero from their length up."""

from collections.abc import Callable
from dataclasses import dataclass

from fwgen.arithmetic import ceil_div, round_up
from fwgen.ir.builder import Builder
from fwgen.ir.expr import Expr
from fwgen.ir.span import Span
from fwgen.kernels.bits import bits_from, count_bits, write_bits
from fwgen.kernels.sample.stream import Stream
from fwgen.kernels.vectors import repeat_word


@dataclass(frozen=True)
class Strings:
    """Works on strings of one length, a vector at a time or else a word at a time."""

    k: Builder
    length: int
    by_words: bool = False

    @property
    def size(self) -> int:
        return round_up(ceil_div(self.length, 8), self.k.target.vector_size)

    def new(self, name: str) -> Span:
        return self.k.scratch(name, self.size)

    def filled(self, name: str, bit: int) -> Span:
        string = self.new(name)
        self.set(string, lambda: self.k.splat(-bit, self.k.target.vector_size))
        return string

    def random(self, stream: Stream) -> Span:
        """Only for use as an operand of `set`, which drops the bits beyond the length."""
        return stream.take(ceil_div(self.length, 8))

    def set(self, out: Span, formula: Callable[..., Expr], *operands: Span) -> None:
        """Apply a bitwise formula. `out` may be an operand."""
        if not self.by_words:
            write_bits(out, self.length, lambda at: formula(*(bits_from(x, at) for x in operands)))
            return
        for first in range(0, self.length, 64):  # so `out` must already be zero beyond these words
            word = formula(*(x.load_word(first // 8) for x in operands))
            out.store_word(
                first // 8,
                word if first + 64 <= self.length else word & (1 << self.length % 64) - 1,
            )

    def repeated(self, mask: Expr) -> Expr:
        """A word of equal bits, as an operand for a formula."""
        return mask if self.by_words else repeat_word(mask)

    def weight(self, string: Span) -> Expr:
        return count_bits(string, self.length)
