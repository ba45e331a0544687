"""The routines of a Thumb-2 module as text, with the entry points that C calls by the AAPCS."""

from collections.abc import Iterator

from fwgen.arch.thumb.instructions import PROCESSOR, WORD_SIZE
from fwgen.arch.thumb.listing import (
    SPARE,
    TABLES,
    WORKSPACE,
    Comment,
    Line,
    ThumbLister,
    add_number,
    name_of,
    set_to,
)
from fwgen.backends.comments import entry_contract, routine_contract
from fwgen.comments import block_comment
from fwgen.ir.layout import Tables
from fwgen.ir.program import Function, Module
from fwgen.targets import Target

_IN_REGISTERS = 4  # arguments; the others are on the stack
_KEPT = (*(f"r{number}" for number in range(4, 12)), "lr")


def print_thumb(
    module: Module, target: Target, tables: Tables, symbol_prefix: str, stem: str
) -> str:
    local = f"{stem}_do_"
    lister = ThumbLister(module, target, tables, local)
    text: list[str] = []
    for function in module.functions.values():
        contract = routine_contract(function, name_of, PROCESSOR.result)
        text += _routine(local + function.name, contract, lister.function(function))
    for entry in module.entries():
        symbol = f"{symbol_prefix}_{entry.name}"
        lines = list(_shell(entry, local, lister.bytes_below(entry)))
        text += _routine(symbol, entry_contract(entry), lines, exported=True)
    return "\n".join(text)


def _routine(
    symbol: str, contract: list[str], lines: list[Line], *, exported: bool = False
) -> Iterator[str]:
    yield from block_comment(contract)
    yield from [f"\t.globl {symbol}", f"\t.hidden {symbol}"] * exported
    yield from (f"\t.type {symbol}, %function", "\t.p2align 2", f"{symbol}:", "\t.cfi_startproc")
    for line in lines:
        if isinstance(line, Comment):
            yield from block_comment([line.text], "\t")
        else:
            yield line if line.endswith(":") else f"\t{line}"
    yield from ("\t.cfi_endproc", f"\t.size {symbol}, . - {symbol}\n")


def _shell(entry: Function, local: str, bytes_below: int) -> Iterator[Line]:
    """The module's functions leave no share in a register, so there is none to clear at the end."""
    pushed = WORD_SIZE * len(_KEPT)
    yield f"push {{{', '.join(_KEPT)}}}"
    yield f".cfi_def_cfa_offset {pushed}"
    yield from (f".cfi_offset {name}, {WORD_SIZE * i - pushed}" for i, name in enumerate(_KEPT))
    places = [*(name_of(parameter.value) for parameter in entry.parameters), WORKSPACE, TABLES]
    for i, place in enumerate(places):
        if i < _IN_REGISTERS:
            yield from add_number(place, f"r{i}", 0)
        else:
            yield f"ldr {place}, [sp, #{pushed + WORD_SIZE * (i - _IN_REGISTERS)}]"
    yield from add_number(WORKSPACE, WORKSPACE, bytes_below)
    yield Comment("The caller may have left a share in a register or on the bus.")
    yield from (f"push {{{WORKSPACE}}}", f".cfi_adjust_cfa_offset {WORD_SIZE}")
    yield f"ldr {SPARE}, [sp] /* idle */"
    for name in (name_of(r) for file in PROCESSOR.registers.values() for r in file):
        yield from set_to(name, 0) if name not in places else []
    yield f"bl {local}{entry.name}"
    yield f"pop {{r3, {', '.join(_KEPT[:-1])}, pc}}"
