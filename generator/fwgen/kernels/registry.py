"""The public kernels: the header, the dispatcher, the manifest and the checks come from these."""

from collections.abc import Callable, Container
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import partial
from typing import Literal

from fwgen.ir.builder import Builder, ModuleBuilder
from fwgen.ir.expr import Expr
from fwgen.ir.program import Module
from fwgen.ir.span import Span
from fwgen.ir.values import UNBOUNDED
from fwgen.targets import Target
from fwgen.targets.circuit import CircuitMachine

Array = Literal["bytes", "int8s", "uint16s", "uint32s"]  # a kernel sees them as little-endian


@dataclass(frozen=True)
class Argument:
    """A number, a generator, or `size` bytes: a P_poly, an array, or the opaque type `struct`.

    An array with a `length` has as many bytes as the argument of that name says, times `size`;
    or, with `length_in_bits`, enough for that many bits. What is `updated` is read before it is
    written. The contract asks that a number, or each element, be under `below`.
    """

    name: str
    type: Literal["poly", "polys", "state", "workspace", "uint32", "size", "rng", "rngs"] | Array
    size: int = 0
    written: bool = False
    secret: bool = True
    length: str | None = None
    length_in_bits: bool = False
    struct: str | None = None
    updated: bool = False
    below: int | None = None
    shares: int = 1  # of a masked array, whose size is that of them all; or generators in `rngs`

    @property
    def is_generator(self) -> bool:
        return self.type in ("rng", "rngs")

    def declare(self, k: Builder) -> Span | Expr:
        if self.is_generator or self.type in ("uint32", "size"):
            return k.word(self.name, secret=self.secret, generator=self.is_generator)
        size = UNBOUNDED if self.length else self.size // self.shares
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

    When a status is not OK, the caller's C clears the arrays that the kernel writes. With
    `lends_workspace`, C also has a twin that takes its scratch from the caller.
    """

    name: str
    summary: str
    arguments: tuple[Argument, ...]
    body: Callable[..., None]
    requires: str = ""
    ensures: str = ""
    result: Literal["uint32", "size", "status"] | None = None
    lends_workspace: bool = False


@dataclass(frozen=True)
class Family:
    """Kernels that share subroutines and tables, and so make one module for each target.

    A module refers to no other, so it also holds each family that this one `uses`.
    """

    name: str
    kernels: tuple[Kernel, ...]
    macros: tuple[tuple[str, int | str], ...] = ()  # for the header, after the prefix
    uses: tuple["Family", ...] = ()
    notice: tuple[str, ...] = ()  # paragraphs for the header
    order: int | None = None  # if given, the kernels are circuits, to be masked at that order
    private: tuple[Kernel, ...] = ()  # emitted only where a public kernel calls them
    host_hashes: tuple[str, ...] = ()  # what its kernels ask of the program around the bundle

    @property
    def members(self) -> list["Family"]:
        return [*(member for used in self.uses for member in used.members), self]

    def limited_to(self, names: Container[str]) -> "Family":
        """The same, with every other kernel private."""
        return replace(
            self,
            kernels=tuple(kernel for kernel in self.kernels if kernel.name in names),
            private=(*self.private, *(each for each in self.kernels if each.name not in names)),
            uses=tuple(used.limited_to(names) for used in self.uses),
        )

    def build(self, target: Target) -> Module:
        module = ModuleBuilder(target if self.order is None else CircuitMachine(target))

        def add(kernel: Kernel, *, exported: bool) -> None:
            with module.function(kernel.name, kernel.summary, exported=exported, shared=True) as k:
                kernel.body(k, *(argument.declare(k) for argument in kernel.arguments))

        for member in self.members:
            module.on_demand |= {x.name: partial(add, x, exported=False) for x in member.private}
            for kernel in member.kernels:
                add(kernel, exported=True)
        return module.finish()
