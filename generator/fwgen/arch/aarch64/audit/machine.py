"""A TaintMachine for AArch64. A vector register has one secrecy for all its lanes.

`orr xN, xN, xN` marks a value that the contract reveals.
"""

import operator
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial

from fwgen.arch.aarch64.audit.decoding import (
    INSTRUCTION_SIZE,
    LINK,
    REGISTER_NAMES,
    SP,
    V0,
    ZERO,
    Instruction,
    Register,
    address_in,
    decode,
    number_in,
    register_in,
    registers_in,
)
from fwgen.lab.audit.builds import Build, Workshop
from fwgen.lab.audit.manifest import Bundle
from fwgen.lab.audit.report import Result
from fwgen.lab.audit.taint import follow_taint
from fwgen.lab.audit.tainted import (
    RETURN_ADDRESS,
    SECRET,
    UNKNOWN,
    WORD,
    Reader,
    Step,
    TaintError,
    TaintMachine,
    known,
)

_Effect = Callable[[], None]
_Writer = Callable[[int], None]

_ARGUMENT_COUNT = 8
# A callee keeps only the low halves of v8 to v15.
_LOST_IN_A_CALL = (*range(1, 18), LINK, *range(V0, V0 + 32))

# Each takes the registers' bits first.
_SHIFTS: dict[str, Callable[[int, int, int], int]] = {
    "lsl": lambda bits, a, count: a << count % bits,
    "lsr": lambda bits, a, count: a >> count % bits,
    "asr": lambda bits, a, count: a - (a >> bits - 1 << bits) >> count % bits,
    "ror": lambda bits, a, count: (a << bits | a) >> count % bits,
}
_ARITHMETIC: dict[str, Callable[..., int]] = {
    "mov": int,
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "madd": lambda a, b, addend: a * b + addend,
    "umaddl": lambda a, b, addend: a * b + addend,
    "neg": operator.neg,
    "and": operator.and_,
    "orr": operator.or_,
    "eor": operator.xor,
    "mvn": operator.invert,
    "bic": lambda a, inverted: a & ~inverted,
}
_CONDITIONS = {"b.lo": operator.lt, "b.hs": operator.ge, "b.eq": operator.eq, "b.ne": operator.ne}
_TESTS = {"cbz": operator.eq, "cbnz": operator.ne, "tbz": operator.eq, "tbnz": operator.ne}
_DIRECT = {"b", "bl", *_CONDITIONS, *_TESTS}
# A signature does not change where a return goes.
_HINTS = {"nop", "bti", "paciasp", "autiasp"}
# The bytes for each register, where that is not its size.
_LOADS = {
    **dict.fromkeys(("ldr", "ldur", "ldp", "ld1", "ld1r"), 0),
    "ldrb": 1,
    "ldurb": 1,
    "ldrh": 2,
    "ldurh": 2,
}
_STORES = {
    **dict.fromkeys(("str", "stur", "stp", "st1"), 0),
    "strb": 1,
    "sturb": 1,
    "strh": 2,
    "sturh": 2,
}
# These take the same time for any data. They write their first operand, and read the others.
_OPAQUE = {
    *("mov", "movi", "umov", "fmov", "dup", "ext", "tbl", "zip1", "zip2", "uzp1", "uzp2"),
    *("and", "bic", "orr", "eor", "add", "sub", "cmeq", "umin", "umax", "cnt", "uaddlp"),
    *("shl", "ushr", "sshr", "ushl", "mul", "umull", "umull2", "pmull", "pmull2"),
    *("aesmc", "eor3", "bcax", "rax1", "xar"),
}
# Likewise, but they also read the first.
_MERGING = {"bsl", "bit", "bif", "sli", "sri", "aese"}


def check_taint(workshop: Workshop, bundle: Bundle, build: Build, target: str) -> Result:
    """`build` is from cores.cross_build. With -flto, the tables' object would have no data."""
    plain = replace(build, flags=f"{build.flags} -fno-lto -DFW_MASKED_C")
    return follow_taint(workshop, bundle, plain, target, Machine)


class Machine(TaintMachine[Instruction]):
    result_register = "x0"

    def __init__(self, code: bytes) -> None:
        instructions = decode(code)
        places = {at for at, one in instructions.items() if one.name != "nop"}
        super().__init__(instructions, places, REGISTER_NAMES)

    def _successors(self, address: int) -> Iterator[int]:
        one = self.instructions[address]
        if one.name in _DIRECT:
            yield number_in(one.operands[-1])
        if one.name not in ("b", "ret"):
            yield address + INSTRUCTION_SIZE

    def _enter(self, stack: int, values: Sequence[int]) -> None:
        """By AAPCS64."""
        if len(values) > _ARGUMENT_COUNT:
            raise TaintError("arguments on the stack")
        self._registers[: len(values)] = values
        self._registers[SP], self._registers[LINK] = stack, RETURN_ADDRESS

    def _step_at(self, address: int) -> Step:
        one, following = self.instructions[address], address + INSTRUCTION_SIZE
        if one.name in (*_DIRECT, "blr", "ret"):
            return self._transfer(one, address, following)
        effect = self._effect(one.name, one.operands)

        def step() -> int:
            effect()
            return following

        return step

    # Operands

    def _reader(self, operand: str, size: int, shift: str = "") -> Reader:
        """`size` is of the operation, in bytes."""
        mask, registers = (1 << 8 * size) - 1, self._registers
        move: Callable[[int], int] | None = None
        if shift:
            name, _, amount = shift.partition(" ")
            if name not in _SHIFTS:
                raise TaintError("an unknown operand")
            count, moved = number_in(amount), partial(_SHIFTS[name], 8 * size)
            move = lambda value: moved(value, count) & mask  # noqa: E731
        if operand.startswith("#") or register_in(operand).number == ZERO:
            value = number_in(operand) & mask if operand.startswith("#") else 0
            constant = move(value) if move else value
            return lambda: constant
        register = register_in(operand)
        number, own = register.number, (1 << 8 * register.size) - 1
        if move:
            return lambda: each if (each := registers[number]) < 0 else move(each & own)
        return lambda: each if (each := registers[number]) < 0 else each & own

    def _readers(self, operands: list[str], size: int) -> list[Reader]:
        """A shift belongs to the operand before it."""
        shift = operands[-1] if " " in operands[-1] else ""
        *others, last = operands[:-1] if shift else operands
        return [*(self._reader(each, size) for each in others), self._reader(last, size, shift)]

    def _writer(self, register: Register) -> _Writer:
        registers, number, mask = self._registers, register.number, (1 << 8 * register.size) - 1

        def write_secrecy(value: int) -> None:
            registers[number] = SECRET if value == SECRET else UNKNOWN

        def write(value: int) -> None:
            registers[number] = value if value < 0 else value & mask

        if number == ZERO:
            return lambda _: None
        return write_secrecy if register.is_vector else write

    # Control

    def _transfer(self, one: Instruction, here: int, following: int) -> Step:
        name, operands, registers = one.name, one.operands, self._registers
        if name == "ret":
            link = self._reader(one.text or "x30", 8)
            return lambda: known(link(), "return address")
        if name == "blr":
            return partial(self._call_generator, self._reader(one.text, 8), following)
        taken = number_in(operands[-1])
        if taken == here:
            raise TaintError("a jump that is left to the linker")

        def call() -> int:
            self._last_call = registers[LINK] = following
            return taken

        if name in ("b", "bl"):
            return call if name == "bl" else lambda: taken
        if name in _CONDITIONS:
            return self._branch(here, taken, following, _CONDITIONS[name])
        read = self._reader(operands[0], register_in(operands[0]).size)
        mask = 1 << number_in(operands[1]) if name.startswith("t") else WORD

        def tested() -> tuple[int, int]:
            return value if (value := read()) < 0 else value & mask, 0

        return self._branch(here, taken, following, _TESTS[name], tested)

    def _call_generator(self, callee: Reader, following: int) -> int:
        registers = self._registers
        registers[0] = self._fill(callee(), registers[1], registers[2], _LOST_IN_A_CALL)
        return following

    # Data

    def _effect(self, name: str, operands: list[str]) -> _Effect:
        if name in _HINTS:
            return lambda: None
        if name in _LOADS or name in _STORES:
            return self._access(name, operands)
        if name in _OPAQUE or name in _MERGING:
            values = (each for each in operands if "#" not in each)
            registers = [register for each in values for register in registers_in(each)]
            if any(register.is_vector for register in registers):
                return self._opaque(name, registers)
        if name not in (*_ARITHMETIC, *_SHIFTS, "movk", "rev", "cmp", "subs"):
            raise TaintError("an unknown instruction")
        first = register_in(operands[0])
        if first.is_vector:
            raise TaintError("an unknown instruction")
        if name == "orr" and first.size == 8 and operands == operands[:1] * 3:
            return partial(self._declassify, first.number)
        if name == "cmp":
            return self._subtraction(Register(ZERO, first.size), operands)
        if name == "subs":
            return self._subtraction(first, operands[1:])
        return self._arithmetic(name, first, operands)

    def _subtraction(self, result: Register, operands: list[str]) -> _Effect:
        (left, right), write = self._readers(operands, result.size), self._writer(result)

        def effect() -> None:
            a, b = self._compared = left(), right()
            write(min(0, a, b) or a - b & WORD)

        return effect

    def _arithmetic(self, name: str, result: Register, operands: list[str]) -> _Effect:
        size, write = result.size, self._writer(result)
        sources = self._readers(operands[1:], size)
        compute: Callable[..., int]
        if name == "movk":
            kept = ~self._reader("#0xffff", size, *operands[2:])()
            sources.append(self._reader(operands[0], size))
            compute = lambda half, old: old & kept | half  # noqa: E731
        elif name == "rev":
            compute = lambda a: int.from_bytes(a.to_bytes(size, "little"), "big")  # noqa: E731
        else:
            compute = partial(_SHIFTS[name], 8 * size) if name in _SHIFTS else _ARITHMETIC[name]

        # The Cortex-A53 ends a product of 64-bit registers early.
        has_variable_time = name in ("mul", "madd") and size == 8

        def effect() -> None:
            values = [read() for read in sources]
            if has_variable_time and SECRET in values:
                raise TaintError("a secret operand of a variable-time instruction")
            write(min(0, *values) or compute(*values) & WORD)

        return effect

    def _opaque(self, name: str, operands: list[Register]) -> _Effect:
        result, *others = operands
        # With a number alone, orr and bic change their register in place.
        merges = name in _MERGING or result.is_lane or (not others and name in ("orr", "bic"))
        sources = [each.number for each in (operands if merges else others)]
        registers, number = self._registers, result.number

        def effect() -> None:
            for source in sources:
                if registers[source] == SECRET:
                    registers[number] = SECRET
                    return
            registers[number] = UNKNOWN

        return (lambda: None) if number == ZERO else effect

    def _access(self, name: str, operands: list[str]) -> _Effect:
        count = 2 if name in ("ldp", "stp") else 1
        data = [register for each in operands[:count] for register in registers_in(each)]
        address = address_in(operands[count:])
        size = data[0].lane_size if name == "ld1r" else (_LOADS | _STORES)[name] or data[0].size
        registers, base, load, store = self._registers, address.base.number, self._load, self._store
        (offset,) = self._readers(address.offset, 8)
        if address.moves_base and any(each.number == base for each in data):
            raise TaintError("an unpredictable instruction")

        def first_byte() -> int:
            start, distance = registers[base], offset()
            moved = min(0, start, distance) or start + distance & WORD
            if address.moves_base:
                registers[base] = moved
            return known(start if address.is_late else moved, "address")

        writers = [(size * n, self._writer(each)) for n, each in enumerate(data)]
        numbers = [(size * n, each.number) for n, each in enumerate(data)]

        def load_each() -> None:
            start = first_byte()
            for at, write in writers:
                write(load(start + at, size))

        def store_each() -> None:
            start = first_byte()
            for at, number in numbers:
                store(start + at, size, 0 if number == ZERO else registers[number])

        return load_each if name in _LOADS else store_each
