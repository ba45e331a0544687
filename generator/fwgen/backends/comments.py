"""Comments for C and for preprocessed assembly."""

from collections.abc import Callable, Iterable, Mapping
from textwrap import wrap

from fwgen.ir.program import Function
from fwgen.ir.values import Register

_WIDTH = 96
_LABEL_WIDTH = 10


def wrapped(text: str, width: int = _WIDTH) -> list[str]:
    return wrap(text, width, break_long_words=False, break_on_hyphens=False)


def block_comment(paragraphs: Iterable[str], indent: str = "") -> list[str]:
    return _enclosed([line for text in paragraphs for line in wrapped(text)], indent)


def labelled_comment(summary: str, clauses: Mapping[str, str]) -> list[str]:
    lines = [*wrapped(summary), ""]
    for label, text in clauses.items():
        for i, line in enumerate(wrapped(text, _WIDTH - _LABEL_WIDTH)):
            lines.append(("" if i else f"{label}:").ljust(_LABEL_WIDTH) + line)
    return _enclosed(lines, "")


def routine_contract(function: Function, name_of: Callable[[Register], str]) -> list[str]:
    """Of an allocated function: what it does, and the register of each argument."""
    described = [
        f"{name_of(p.value)} = {p.name}" + (f"[{p.buffer.size}]" if p.buffer else "")
        for p in function.parameters
        if isinstance(p.value, Register)
    ]
    return [function.contract, f"Arguments: {', '.join(described) or 'none'}."]


def entry_contract(entry: Function) -> list[str]:
    names = [*(parameter.name for parameter in entry.parameters), "workspace", "tables"]
    return [f"The C entry to {entry.name}({', '.join(names)})."]


def _enclosed(lines: list[str], indent: str) -> list[str]:
    if len(lines) == 1:
        return [f"{indent}/* {lines[0]} */"]
    body = [f"{indent} * {line}".rstrip() for line in lines[1:]]
    return [f"{indent}/* {lines[0]}", *body, f"{indent} */"]
