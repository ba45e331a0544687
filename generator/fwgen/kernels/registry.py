"""The public kernels: the header, the dispatcher, the manifest and the checks come from these."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum
from typing import Literal

from fwgen.ir.builder import Builder, ModuleBuilder
from fwgen.ir.expr import Expr
from fwgen.ir.program import Module
from fwgen.ir.span import Span
from fwgen.ir.values import UNBOUNDED
from fwgen.targets import Target

Array = Literal["bytes", "int8s", "uint16s", "uint32s"]  # a kernel sees them as little-endian


@dataclass(frozen=True)
class Argument:
    """A number, a generator, or `size` bytes: a P_poly, an array, or the opaque type `struct`.

    An array with a `length` has as many bytes as the argument of that name says, times `size`;
    or, with `length_in_bits`, enough for that many bits.
    """

    name: str
    type: Literal["poly", "state", "uint32", "size", "rng"] | Array
    size: int = 0
    written: bool = False
    secret: bool = True
    length: str | None = None
    length_in_bits: bool = False
    struct: str | None = None

    def declare(self, k: Builder) -> Span | Expr:
        if self.type in ("uint32", "size", "rng"):
            return k.word(self.name, secret=self.secret, generator=self.type == "rng")
        size = UNBOUNDED if self.length else self.size
        return k.buffer(self.name, size, writable=self.written, secret=self.secret)


class Status(IntEnum):
    """What a kernel whose result is a status gives. C gets its negative."""

    OK = 0
    RNG = 1
    EXHAUSTED = 3
    ARGUMENT = 4


@dataclass(frozen=True)
class Kernel:
    """A public function and its contract. `body` takes a builder and then the arguments.

    When a status is not OK, the caller's C clears the arrays that the kernel writes.
    """

    name: str
    summary: str
    arguments: tuple[Argument, ...]
    body: Callable[..., None]
    requires: str = ""
    ensures: str = ""
    result: Literal["uint32", "size", "status"] | None = None


@dataclass(frozen=True)
class Family:
    """Kernels that share subroutines and tables, and so make one module for each target."""

    name: str
    kernels: tuple[Kernel, ...]
    macros: tuple[tuple[str, int], ...] = ()  # for the header, after the prefix

    def build(self, target: Target) -> Module:
        module = ModuleBuilder(target)
        for kernel in self.kernels:
            with module.function(kernel.name, kernel.summary, exported=True) as k:
                kernel.body(k, *(argument.declare(k) for argument in kernel.arguments))
        return module.finish()
