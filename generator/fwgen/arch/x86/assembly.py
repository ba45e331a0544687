"""The parts of an x86 module as text, in the macros of templates/kernels.S.j2."""

from collections.abc import Iterator

from fwgen.arch.x86.gas import print_gas
from fwgen.arch.x86.listing import RESERVED, Lister, register_name
from fwgen.backends.routines import Places, Syntax, print_routines
from fwgen.backends.sharing import Piece
from fwgen.ir.layout import Tables
from fwgen.ir.program import Function, Module
from fwgen.ir.values import Kind, Register
from fwgen.targets import Target


def print_assembly(module: Module, target: Target, tables: Tables) -> list[Piece]:
    def body(function: Function, places: Places) -> Iterator[str]:
        return print_gas(Lister(function, places, target).lines())

    return print_routines(module, target, tables, Syntax(RESERVED, register_name, body, _counts))


def _counts(changed: frozenset[Register]) -> str:
    """The allocator takes the lowest registers first, so these cover few that are not changed."""
    vectors = max((each.number + 1 for each in changed if each.kind is Kind.VECTOR), default=0)
    masks = max((each.number for each in changed if each.kind is Kind.MASK), default=0)
    return f"vectors={vectors}, masks={masks}"
