"""Listed instructions for the GNU assembler and Clang, in Intel's syntax."""

import re
from collections.abc import Iterator, Sequence

from fwgen.arch.x86.listing import (
    Address,
    Callee,
    Instruction,
    Label,
    Line,
    MachineOperand,
    Zeroing,
)
from fwgen.arch.x86.repeats import COUNTER, Repeat, folded
from fwgen.comments import block_comment

_NARROW = {1: "byte ptr ", 2: "word ptr "}
_LARGEST_DECIMAL = 2**20
_TAKE_BIT_PATTERNS = re.compile(r"and|x?or|v(p?shuf|pternlog|pclmul|perm|pblend)")


def print_gas(lines: Sequence[Line]) -> Iterator[str]:
    """L and F are macros of templates/kernels.S.j2."""
    for line in folded(lines):
        match line:
            case str():
                yield from block_comment([line], "\t")
            case Label():
                yield f"{_operand(line)}:"
            case Repeat(values, body):
                yield f"\t.irp {COUNTER[1:]},{','.join(map(str, values))}"
                yield from (f"\t\t{_instruction(each)}" for each in body)
                yield "\t.endr"
            case Instruction():
                yield f"\t{_instruction(line)}"


def _instruction(line: Instruction) -> str:
    operands = list(map(_operand, line.operands))
    match line.operands:
        case [*_, int(bits)] if bits > 9 and _TAKE_BIT_PATTERNS.match(line.mnemonic):
            operands[-1] = f"{bits:#x}"
    if line.mnemonic == "movzx" and isinstance(source := line.operands[1], Address):
        operands[1] = _NARROW[source.size] + operands[1]
    comment = f" /* {line.comment} */" if line.comment else ""
    return f"{line.mnemonic} {','.join(operands)}".rstrip() + comment


def _operand(operand: MachineOperand) -> str:
    match operand:
        case str():
            return operand
        case int():
            return f"{operand}" if operand < _LARGEST_DECIMAL else f"{operand:#x}"
        case Zeroing(register, mask):
            return f"{register}{{{mask}}}{{z}}"
        case Label(name):
            return f"L({name})"
        case Callee(name):
            return f"F({name})"
        case Address(base, displacement, _, index, scale, name, step):
            terms = [
                base,
                f"+{name}" * bool(name),
                (f"+{index}" + f"*{scale}" * (scale > 1)) * bool(index),
                f"{step:+}*{COUNTER}" * bool(step),
                f"{displacement:+}" * bool(displacement),
            ]
            return f"[{''.join(terms)}]"
