"""An allocated function as a list of x86-64 instructions, with a name for every place."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from fwgen.arch.x86 import instructions as x86
from fwgen.backends.comments import call_arguments
from fwgen.backends.labels import Labels
from fwgen.backends.routines import REFILL, Places
from fwgen.ir.program import Function, Node, Op, Region, Test
from fwgen.ir.values import KernelError, Kind, Memory, Operand, Register, Space
from fwgen.targets import Target

_GENERATOR_SIZE = 16
_JUMPS = {"<": ("jb", "jae"), ">=": ("jae", "jb"), "==": ("je", "jne"), "!=": ("jne", "je")}
# What an assembler would take for a register or an operator, or the preprocessor would replace.
RESERVED = re.compile(
    r"[re]?([abcd]x|[sd]i|[sbi]p|iz)|[abcd][lh]|([sd]i|[sb]p)l|[cdefgs]s|st|r\d+[bwdl]?|"
    r"([xyzt]?mm|[cd]r|db|tr|bnd|k)\d+|and|or|xor|not|mod|sh[lr]|eq|ne|[lg][te]|"
    r"t?byte|([dfqo]|[xyz]?mm)?word|offset|ptr|bcst|near|far|short|flat|length|size|type|"
    r"z|linux|unix|sun",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Address:
    """`size` bytes at base + index * scale + the constant `name` + displacement."""

    base: str
    displacement: int
    size: int
    index: str | None = None
    scale: int = 1
    name: str = ""
    step: int = 0  # bytes further in each pass of a Repeat


@dataclass(frozen=True)
class Label:
    name: str


@dataclass(frozen=True)
class Callee:
    name: str


@dataclass(frozen=True)
class Zeroing:
    """A result register, whose lanes outside the mask become zero."""

    register: str
    mask: str


MachineOperand = str | Zeroing | int | Address | Label | Callee


@dataclass(frozen=True)
class Instruction:
    """Operands are in Intel's order. A string is a register."""

    mnemonic: str
    operands: tuple[MachineOperand, ...] = ()
    comment: str = ""


Line = Instruction | Label | str  # a string is a comment


def instruction(mnemonic: str, *operands: MachineOperand) -> Instruction:
    return Instruction(mnemonic, operands)


def register_name(register: Register, size: int = 8) -> str:
    if register.kind is Kind.MASK:
        return f"k{register.number}"
    if register.kind is Kind.VECTOR:
        return f"{ {16: 'x', 32: 'y', 64: 'z'}[size] }mm{register.number}"
    name = x86.WORD_REGISTERS[register.number]
    if register.number >= 8:
        return name + {1: "b", 2: "w", 4: "d", 8: ""}[size]
    return {1: name[1:].removesuffix("x") + "l", 2: name[1:], 4: "e" + name[1:], 8: name}[size]


class Lister:
    """Lists one function."""

    def __init__(self, function: Function, places: Places, target: Target) -> None:
        self._function, self._places, self._target = function, places, target
        self._labels = Labels(function.name)

    def lines(self) -> list[Line]:
        return [*self._block(self._function.body), instruction("ret")]

    def _block(self, body: list[Node]) -> Iterator[Line]:
        for node in body:
            if isinstance(node, Region):
                yield from self._region(node)
            elif node.name == "note":
                yield node.text
            elif node.name in ("call", "refill"):
                passed = call_arguments(node, register_name)
                yield Instruction("call", (Callee(node.text or REFILL),), passed)
            elif node.name != "return" and not (
                node.name == "copy" and node.args[0] is node.result
            ):
                yield self._instruction(node)

    def _region(self, region: Region) -> Iterator[Line]:
        test = region.test
        if test is None:
            yield from self._block(region.body)
            return
        top, end = map(Label, self._labels.around(region))
        counted = region.kind == "for"
        always_entered = counted and isinstance(test.right, int) and test.right > 0
        if counted:
            yield instruction("xor", *[self._operand(test.left, 4)] * 2)
        if not always_entered:
            yield from self._jump(test, end, unless=True)
        if region.repeats:
            yield top
        yield from self._block(region.body)
        if counted:
            yield instruction("add", self._operand(test.left), region.step)
        if region.repeats:
            yield from self._jump(test, top)
        if not always_entered:
            yield end

    def _jump(self, test: Test, to: Label, *, unless: bool = False) -> Iterator[Line]:
        yield instruction("cmp", self._operand(test.left), self._operand(test.right))
        yield instruction(_JUMPS[test.relation][unless], to)

    def _instruction(self, op: Op) -> Instruction:
        row = x86.select(op, self._target.features)
        mnemonic, size, first = row.mnemonic, op.size, op.args[0]
        if mnemonic == "mov" and isinstance(first, Memory) and first.size < 8:
            # A write to 32 bits of a register clears the rest.
            size = first.size if op.name == "store" else 4
            mnemonic = "movzx" if first.size < size else "mov"
        elif mnemonic == "mov" and isinstance(first, int) and 0 <= first < 2**32:
            size = 4
        operands = [self._operand(arg, size) for arg in op.args]
        if op.result and not row.tied:
            operands.insert(0, self._operand(op.result, 4 if op.name == "sign_bits" else size))
        if op.name == "declassify":
            return Instruction(mnemonic, (*operands, *operands), f"public: {op.text}")
        if op.name == "nth_generator" and isinstance(operands[1], int):
            operands[1] *= _GENERATOR_SIZE
        if op.name == "compress":
            operands = [Zeroing(str(operands[0]), str(operands[2])), operands[1]]
        return Instruction(mnemonic, tuple(operands))

    def _operand(self, operand: Operand, size: int = 8) -> MachineOperand:
        if isinstance(operand, int):
            return operand
        if isinstance(operand, Register):
            return register_name(operand, size)
        if isinstance(operand, Memory):
            return self._address(operand)
        raise KernelError(f"{operand.name} has no register")

    def _address(self, memory: Memory) -> Address:
        buffer, base, name = memory.buffer, memory.base, ""
        if buffer.space in (Space.SCRATCH, Space.TABLE):
            base = x86.WORKSPACE if buffer.space is Space.SCRATCH else x86.TABLES
            name, _ = self._places.of(buffer)
        pointer = str(self._operand(base or 0))
        index = str(self._operand(memory.index)) if memory.index else None
        return Address(pointer, memory.offset, memory.size, index, memory.scale, name)
