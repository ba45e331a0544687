"""The parts of an x86 module as text, in the macros of templates/kernels.S.j2."""

from fwgen.arch.x86.gas import print_gas
from fwgen.arch.x86.listing import REFILL, Lister, register_name
from fwgen.backends.comments import routine_contract
from fwgen.backends.sharing import Piece, by_target
from fwgen.comments import block_comment
from fwgen.ir.layout import Tables, lay_out_frames
from fwgen.ir.program import Function, Module, ops
from fwgen.ir.values import Kind, Register
from fwgen.passes.liveness import module_clobbers
from fwgen.targets import Target


def print_assembly(module: Module, target: Target, tables: Tables) -> list[Piece]:
    starts, clobbers = lay_out_frames(module).start, module_clobbers(module, target.processor)
    routines, used_tables = [], dict[str, int]()
    for name, function in module.functions.items():
        lister = Lister(function, starts[name], target, tables)
        code = _routine(function, lister, target.processor.result)
        if function.exported:
            code.append(_entry(function, clobbers[name]))
        routines.append(Piece(name, "".join(f"{line}\n" for line in ["", *code])))
        used_tables |= lister.tables
    if any(op.name == "refill" for f in module.functions.values() for op in ops(f.body)):
        routines.append(Piece(REFILL, f"\nREFILL() {_counts(target.processor.lost_in_refill)}\n"))
    constants = [
        Piece(f"the table {name}", f"\t.set {name}, {used_tables[name]}\n")
        for name in sorted(used_tables, key=used_tables.__getitem__)
    ]
    return [*constants, *routines]


def _routine(function: Function, lister: Lister, result: Register) -> list[str]:
    body = list(print_gas(lister.lines()))
    scratch = sorted(lister.scratch.items())
    return [
        *block_comment(routine_contract(function, register_name, result)),
        f"ROUTINE({function.name})",
        *(f"\t.set {name}, {by_target(at)} /* {size} bytes */" for name, (at, size) in scratch),
        *body,
        f"END({function.name})",
    ]


def _entry(function: Function, clobbers: frozenset[Register]) -> str:
    call = f"arguments={len(function.parameters)}, result={function.returns:d}"
    return f"ENTRY({function.name}) {call}, {_counts(clobbers)}"


def _counts(changed: frozenset[Register]) -> str:
    """The allocator takes the lowest registers first, so these cover few that are not changed."""
    vectors = max((each.number + 1 for each in changed if each.kind is Kind.VECTOR), default=0)
    masks = max((each.number for each in changed if each.kind is Kind.MASK), default=0)
    return f"vectors={vectors}, masks={masks}"
