"""What a routine is made of while its addresses are still to be fitted to instructions."""

from collections.abc import Container
from dataclasses import dataclass
from typing import Literal

_LETTERS = {8: "b", 16: "h", 32: "s", 64: "d"}


@dataclass(frozen=True)
class Pointer:
    """base + index * scale, in registers."""

    base: str
    index: str = ""
    scale: int = 1

    def is_changed_by(self, written: Container[str]) -> bool:
        return self.base in written or self.index in written


@dataclass(frozen=True)
class Displacement:
    """The constant `name`, whose value is `start`, and `offset` more."""

    name: str = ""
    start: int = 0
    offset: int = 0

    @property
    def value(self) -> int:
        return self.start + self.offset

    def plus(self, offset: int) -> "Displacement":
        return Displacement(self.name, self.start, self.offset + offset)

    def seen_from(self, origin: "Displacement") -> str:
        """An expression, which is empty for a plain zero."""
        names = f"{self.name}{'-' * bool(origin.name)}{origin.name}" * (self.name != origin.name)
        rest = self.offset - origin.offset
        return (names + f"{rest:+}" * bool(rest)).removeprefix("+")


@dataclass(frozen=True)
class Instruction:
    """`reads` and `writes` are the general registers among its operands."""

    text: str
    writes: tuple[str, ...] = ()
    reads: tuple[str, ...] = ()


@dataclass(frozen=True)
class Access:
    """Of `size` bytes for each of one or two registers. A broadcast repeats them in its vector."""

    kind: Literal["load", "store", "broadcast"]
    registers: tuple[str, ...]
    size: int
    pointer: Pointer
    displacement: Displacement

    @property
    def writes(self) -> tuple[str, ...]:
        return () if self.kind == "store" else self.registers

    @property
    def reads(self) -> tuple[str, ...]:
        return self.registers if self.kind == "store" else ()


@dataclass(frozen=True)
class Comment:
    text: str


Step = Instruction | Access | Comment
Line = str | Comment  # a label ends with a colon


def arrangement(lane: int) -> str:
    return f"{128 // lane}{_LETTERS[lane]}"
