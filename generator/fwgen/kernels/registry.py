"""The public kernels: the header, the dispatcher, the manifest and the checks come from these."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from fwgen.ir.builder import Builder, ModuleBuilder
from fwgen.ir.expr import Expr
from fwgen.ir.program import Module
from fwgen.ir.span import Span
from fwgen.targets import Target


@dataclass(frozen=True)
class Argument:
    """A P_poly or a byte string of `size` bytes, or a 32-bit number."""

    name: str
    type: Literal["poly", "bytes", "uint32"]
    size: int = 0
    written: bool = False
    secret: bool = True

    def declare(self, k: Builder) -> Span | Expr:
        if self.type == "uint32":
            return k.word(self.name, secret=self.secret)
        return k.buffer(self.name, self.size, writable=self.written, secret=self.secret)


@dataclass(frozen=True)
class Kernel:
    """A public function and its contract. `body` takes a builder and then the arguments."""

    name: str
    summary: str
    arguments: tuple[Argument, ...]
    body: Callable[..., None]
    requires: str = ""
    ensures: str = ""


@dataclass(frozen=True)
class Family:
    """Kernels that share subroutines and tables, and so make one module for each target."""

    name: str
    kernels: tuple[Kernel, ...]

    def build(self, target: Target) -> Module:
        module = ModuleBuilder(target)
        for kernel in self.kernels:
            with module.function(kernel.name, kernel.summary, exported=True) as k:
                kernel.body(k, *(argument.declare(k) for argument in kernel.arguments))
        return module.finish()
