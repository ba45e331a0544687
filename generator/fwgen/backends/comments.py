"""What the comments of a routine of assembly say."""

from collections.abc import Callable

from fwgen.ir.program import Function, Op, Parameter
from fwgen.ir.values import UNBOUNDED, Register


def routine_contract(
    function: Function, name_of: Callable[[Register], str], result: Register
) -> list[str]:
    """Of an allocated function: what it does, and what each register brings in or takes out."""
    clauses: dict[str, list[str]] = {"Writes": [], "Reads": [], "Takes": []}
    for p in function.parameters:
        if isinstance(p.value, Register):
            verb = ("Writes" if p.buffer.writable else "Reads") if p.buffer else "Takes"
            clauses[verb].append(f"{name_of(p.value)}={p.name}{_extent(p)}")
    sentences = [f"{verb} {', '.join(listed)}." for verb, listed in clauses.items() if listed]
    return [
        function.contract,
        " ".join(sentences + [f"Gives {name_of(result)}."] * function.returns),
    ]


def _extent(parameter: Parameter) -> str:
    if parameter.buffer is None:
        return ""
    size = parameter.buffer.size
    return f"[{size if size < UNBOUNDED // 2 else ''}]"


def entry_contract(entry: Function) -> list[str]:
    names = [*(parameter.name for parameter in entry.parameters), "workspace", "tables"]
    return [f"The C entry to {entry.name}({', '.join(names)})."]


def call_arguments(call: Op, name_of: Callable[[Register], str]) -> str:
    """What an allocated call passes, by the caller's names, or else by its register."""
    registers = [each for each in call.args if isinstance(each, Register)]
    passed = zip((call.origin or call).inputs(), registers, strict=True)
    return ", ".join(value.name or name_of(register) for value, register in passed)
