"""Sets of positions, as bit strings that are zero from their length up."""

from collections.abc import Callable
from dataclasses import dataclass

from fwgen.arithmetic import ceil_div, round_up
from fwgen.ir.builder import Builder
from fwgen.ir.expr import Expr
from fwgen.ir.span import Span
from fwgen.kernels.bits import bits_from, count_bits, write_bits
from fwgen.kernels.sample.stream import Stream
from fwgen.kernels.weight_circuit import count_bits_by_gates


@dataclass(frozen=True)
class Strings:
    """Works on strings of one length."""

    k: Builder
    length: int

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
        """Apply a bitwise formula, a vector at a time. `out` may be an operand."""
        write_bits(out, self.length, lambda at: formula(*(bits_from(x, at) for x in operands)))

    def weight(self, string: Span) -> Expr:
        count = count_bits_by_gates if self.k.target.is_circuit else count_bits
        return count(string, self.length)
