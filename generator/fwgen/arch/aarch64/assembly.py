"""The parts of an AArch64 module as text, in the macros of templates/kernels.S.j2."""

from fwgen.arch.aarch64.lines import Comment
from fwgen.arch.aarch64.listing import RESERVED, Lister, register_name
from fwgen.backends.routines import Places, Syntax, print_routines
from fwgen.backends.sharing import Piece
from fwgen.comments import block_comment
from fwgen.ir.layout import Tables
from fwgen.ir.program import Function, Module
from fwgen.ir.values import Kind, Register
from fwgen.targets import Target


def print_assembly(module: Module, target: Target, tables: Tables) -> list[Piece]:
    def body(function: Function, places: Places) -> list[str]:
        text = []
        for line in Lister(function, places, target).lines():
            if isinstance(line, Comment):
                text += block_comment([line.text], "\t")
            else:
                text.append(line if line.endswith(":") else f"\t{line}")
        return text

    return print_routines(module, target, tables, Syntax(RESERVED, register_name, body, _counts))


def _counts(changed: frozenset[Register]) -> str:
    """The allocator takes the lowest registers first, so this covers few that are not changed."""
    vectors = max((each.number + 1 for each in changed if each.kind is Kind.VECTOR), default=0)
    return f"vectors={vectors}"
