"""A kernel's view of part of a buffer."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from fwgen.ir.expr import Expr
from fwgen.ir.index import Index, Position
from fwgen.ir.program import Op
from fwgen.ir.values import UNBOUNDED, Field, KernelError, Kind, Memory

if TYPE_CHECKING:
    from fwgen.ir.builder import Builder


@dataclass(frozen=True)
class Span:
    """A window on a buffer; positions are in bytes.

    A vector wholly outside the window loads as zero and is not stored, which is how a
    polynomial's missing coefficients behave. Any other access outside it is an error.
    """

    builder: "Builder"
    memory: Memory

    @property
    def size(self) -> int:
        return self.memory.size

    def part(self, start: Position | Expr, size: int | None = None, scale: int = 1) -> "Span":
        """`size` bytes from `start`, or all that remain. A run-time start is times `scale`."""
        if size is None:
            if not isinstance(start, int):
                raise KernelError("a part with a moving start needs a size")
            size = self.size - start
        return Span(self.builder, self._at(start, size, scale))

    def named(self, name: str) -> "Span":
        """In C, offsets within this part are from one of that name. The first part needs none."""
        buffer, start = self.memory.buffer, self.memory.offset
        if start and self.memory.index is None:
            buffer.fields.add(Field(buffer.name, start, self.size, name))
        return self

    def load(self, at: Position | Expr, size: int) -> Expr:
        if self._outside(at, size):
            return self.builder.zero(size)
        return self.builder.op("load", self._at(at, size), kind=Kind.VECTOR, size=size)

    def store(self, at: Position | Expr, vector: Expr) -> None:
        if not self._outside(at, vector.size):
            self.store_word(at, vector, vector.size)

    def broadcast(self, at: Position | Expr, size: int, lane: int = 64) -> Expr:
        """A vector of `size` bytes with the `lane` bits at `at` in every lane."""
        if self._outside(at, lane // 8):
            return self.builder.zero(size)
        source = self._at(at, lane // 8)
        return self.builder.op("broadcast", source, kind=Kind.VECTOR, size=size, lane=lane).view(64)

    def load_mask(self, at: Position | Expr) -> Expr:
        return self.builder.op("load", self._at(at, 8), kind=Kind.MASK, size=8)

    def load_word(self, at: Position | Expr, size: int = 8, scale: int = 1) -> Expr:
        """1, 2, 4 or 8 bytes, extended with zeros."""
        return self.builder.op("load", self._at(at, size, scale), kind=Kind.WORD, size=8)

    def store_word(self, at: Position | Expr, value: Expr, size: int = 8) -> None:
        if not self.memory.buffer.writable:
            raise KernelError(f"{self.memory.buffer.name} is read-only")
        self.builder.emit(Op("store", None, (self._at(at, size), value.value), value.size))

    def _outside(self, at: Position | Expr, size: int) -> bool:
        return not isinstance(at, Expr) and (at <= -size or at >= self.size)

    def _at(self, at: Position | Expr, size: int, scale: int = 1) -> Memory:
        memory = self.memory
        if isinstance(at, Expr):
            return self._indexed(memory.part(0, size), at, scale)
        if at < 0 or at > memory.size - size % UNBOUNDED:
            raise KernelError(f"{size} bytes at {at} cross an end of {memory.buffer.name}")
        if isinstance(at, Index):
            return self._indexed(memory.part(at.first, size), *self._scaled_counter(at))
        return memory.part(at, size)

    def _scaled_counter(self, at: Index) -> tuple[Expr, int]:
        sweep = at.sweep
        sweep.strides.add(at.stride)
        counter, factor = Expr(self.builder, sweep.counter), at.stride // sweep.step
        if factor in (1, 2, 4, 8):
            return counter, factor
        return (counter * factor).named("offset"), 1

    def _indexed(self, memory: Memory, index: Expr, scale: int) -> Memory:
        if memory.index is None:
            return memory.indexed(index.value, scale)
        total = self.builder.offset((memory.index, memory.scale), (index.value, scale))
        return memory.indexed(total.value, 1)
