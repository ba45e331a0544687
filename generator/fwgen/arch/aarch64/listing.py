"""An allocated function as lines of AArch64 assembly, with a name for every place.

L, F, ENTER and LEAVE are macros of templates/kernels.S.j2.
"""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import Literal

from fwgen.arch.aarch64.addressing import Loop, Run, address_of
from fwgen.arch.aarch64.immediates import is_addend, set_to, spelt
from fwgen.arch.aarch64.instructions import SPARE, TABLES, WORKSPACE, select
from fwgen.arch.aarch64.lines import (
    Access,
    Comment,
    Displacement,
    Instruction,
    Line,
    Pointer,
    Step,
    arrangement,
)
from fwgen.arithmetic import ceil_div
from fwgen.backends.comments import call_arguments
from fwgen.backends.labels import Labels
from fwgen.backends.routines import REFILL, Places
from fwgen.ir.program import TRANSFERS, Function, Node, Op, Region, Test, ops
from fwgen.ir.values import KernelError, Kind, Memory, Operand, Register, Space
from fwgen.targets import Target

# What an assembler would take for a register or an operator, or the preprocessor would replace.
RESERVED = re.compile(
    r"[xwvqdshbzp]\d+|pn\d+|z[at]\d*|w?sp|[xw]zr|lr|fp|ip[01]|[lam]s[lr]|ror|[su]xt[bhwx]|mul|vl|"
    r"eq|ne|c[sc]|h[si]|l[oste]|mi|pl|v[sc]|g[et]|al|nv|linux|unix",
    re.IGNORECASE,
)
_GENERATOR_SIZE = 16
_CONDITIONS = {"<": ("lo", "hs"), ">=": ("hs", "lo"), "==": ("eq", "ne"), "!=": ("ne", "eq")}
_BRANCH_REACH = 2**17  # lines, of at most two instructions; a conditional branch goes 1 MiB
_BARE_OPERAND = re.compile(r"\{([abcd])\}(?!\.)")
_ACCESSES: dict[str, Literal["load", "store", "broadcast"]] = {
    "load": "load",
    "store": "store",
    "broadcast": "broadcast",
}


def register_name(register: Register) -> str:
    return f"{'v' if register.kind is Kind.VECTOR else 'x'}{register.number}"


def _name(operand: Operand | None) -> str:
    if isinstance(operand, int):
        return spelt(operand)
    if isinstance(operand, Register):
        return register_name(operand)
    raise KernelError(f"{operand} is in no register")


def _flattened(body: list[Node]) -> Iterator[Node]:
    for node in body:
        if isinstance(node, Region) and node.test is None:
            yield from _flattened(node.body)
        else:
            yield node


def _is_straight(node: Node) -> bool:
    return isinstance(node, Op) and node.name not in TRANSFERS


class Lister:
    """Lists one function."""

    def __init__(self, function: Function, places: Places, target: Target) -> None:
        self._function, self._places, self._target = function, places, target
        self._labels = Labels(function.name)

    def lines(self) -> list[Line]:
        name, body = self._function.name, self._function.body
        if any(op.name in TRANSFERS for op in ops(body)):
            return [f"ENTER({name})", *self._block(body), "LEAVE()"]
        return [*self._block(body), "ret"]

    # Control flow

    def _block(self, body: list[Node]) -> Iterator[Line]:
        for is_straight, nodes in groupby(_flattened(body), _is_straight):
            if is_straight:
                yield from Run(self._steps(list(nodes))).lines
                continue
            for node in nodes:
                if isinstance(node, Op):
                    yield f"bl F({node.text or REFILL}) /* {call_arguments(node, register_name)} */"
                elif node.test:
                    yield from self._region(node, node.test)

    def _region(self, region: Region, test: Test) -> Iterator[Line]:
        top, end = (f"L({name})" for name in self._labels.around(region))
        counter = _name(test.left) if region.kind == "for" else ""
        passes = ceil_div(test.right, region.step) if counter and isinstance(test.right, int) else 0
        nodes, run = list(_flattened(region.body)), None
        if region.repeats and all(map(_is_straight, nodes)):
            run = Run(self._steps(nodes), Loop(counter, region.step if counter else 0))
        body = run.lines if run else list(self._block(nodes))
        is_far = len(body) >= _BRANCH_REACH
        counts_down = bool(passes and run and not run.uses(counter) and not is_far)
        if counter:
            yield from set_to(counter, passes if counts_down else 0)
        if not passes:
            yield from _jump(test, end, is_far=is_far, unless=True)
        yield from run.before if run else ()
        yield from [f"{top}:"] * region.repeats
        yield from body
        if counts_down:
            yield from (f"subs {counter},{counter},1", f"b.ne {top}")
        elif region.repeats:
            if counter:
                yield from address_of(counter, Pointer(counter), Displacement(offset=region.step))
            yield from _jump(test, top, is_far=is_far)
        yield from [f"{end}:"] * (not passes)

    # Operations

    def _steps(self, nodes: list[Node]) -> list[Step]:
        return [step for op in ops(nodes) for step in self._step(op)]

    def _step(self, op: Op) -> Iterator[Step]:
        if op.name == "note":
            yield Comment(op.text)
        elif op.name in _ACCESSES and isinstance(place := op.args[0], Memory):
            yield self._access(op, place)
        elif op.name != "return":
            reads = tuple(_name(each) for each in op.inputs())
            if op.name == "address" and isinstance(place := op.args[0], Memory):
                reads += (self._address(place)[0].base,)
            yield from (Instruction(text, (_name(op.result),), reads) for text in self._texts(op))

    def _access(self, op: Op, place: Memory) -> Step:
        register = _name(op.args[1] if op.name == "store" else op.result)
        if op.size > 8 and place.buffer.space is Space.TABLE and len(set(place.buffer.data)) == 1:
            return Instruction(f"movi {register}.16b,{place.buffer.data[0]:#x}")
        kind = "load" if op.name == "broadcast" and place.size == op.size else _ACCESSES[op.name]
        return Access(kind, (register,), place.size, *self._address(place))

    def _address(self, place: Memory) -> tuple[Pointer, Displacement]:
        if place.buffer.space is Space.PARAMETER:
            base, at = _name(place.base), Displacement(offset=place.offset)
        else:
            base = WORKSPACE if place.buffer.space is Space.SCRATCH else TABLES
            at = Displacement(*self._places.of(place.buffer), place.offset)
        return Pointer(base, _name(place.index), place.scale) if place.index else Pointer(base), at

    def _texts(self, op: Op) -> list[str]:
        to = _name(op.result)
        match op.name, op.args:
            case "address", (Memory() as place,):
                return list(address_of(to, *self._address(place)))
            case "copy", (int(number),):
                return list(set_to(to, number))
            case "copy", (source,) if source is op.result:
                return []
            case "nth_generator", (array, int(number)):
                return [f"add {to},{_name(array)},{number * _GENERATOR_SIZE}"]
            case "add" | "sub", (word, int(number)) if number < 0:
                return [f"{'sub' if op.name == 'add' else 'add'} {to},{_name(word)},{-number}"]
            case "xor", (word, int(number)) if number.bit_count() == 64:
                return [f"mvn {to},{_name(word)}"]
            case "mul", (word, int(power)):
                return [f"lsl {to},{_name(word)},{power.bit_length() - 1}"]
            case "mul_by_halves", _:
                return _product_by_halves(to, *map(_name, op.args))
            case "select_bits", _:
                return _selection(to, *map(_name, op.args))
        return self._by_table(op)

    def _by_table(self, op: Op) -> list[str]:
        text = select(op, self._target.features).mnemonic
        operands = dict(zip("dabc", (op.result, *op.args), strict=False))

        def with_lanes(found: re.Match[str]) -> str:
            operand = operands[found[1]]
            is_vector = isinstance(operand, Register) and operand.kind is Kind.VECTOR
            return f"{found[0]}.{arrangement(op.lane)}" if is_vector else found[0]

        names = {letter: _name(operand) for letter, operand in operands.items()}
        remark = f" /* public: {op.text} */" * (op.name == "declassify")
        return [x + remark for x in _BARE_OPERAND.sub(with_lanes, text).format(**names).split(";")]


def _product_by_halves(to: str, a: str, b: str) -> list[str]:
    """The result may overwrite either factor, or both if they are one."""
    a, b = (b, a) if to == b else (a, b)
    low_to, low_a, low_b, low_spare = (f"w{each[1:]}" for each in (to, a, b, SPARE))
    across = f"lsr {SPARE},{b},32", f"mul {low_spare},{low_spare},{low_a}"
    if a == b:
        return [*across, f"lsl {SPARE},{SPARE},33", f"umaddl {to},{low_a},{low_a},{SPARE}"]
    return [
        *across,
        f"lsl {SPARE},{SPARE},32",
        f"umaddl {SPARE},{low_a},{low_b},{SPARE}",
        f"lsr {to},{a},32",
        f"mul {low_to},{low_to},{low_b}",
        f"add {to},{SPARE},{to},lsl 32",
    ]


def _selection(to: str, mask: str, chosen: str, clear: str) -> list[str]:
    """There is an instruction for each operand that the result may overwrite."""
    if to == clear:
        return [f"bit {to}.16b,{chosen}.16b,{mask}.16b"]
    if to == chosen:
        return [f"bif {to}.16b,{clear}.16b,{mask}.16b"]
    return [f"mov {to}.16b,{mask}.16b"] * (to != mask) + [f"bsl {to}.16b,{chosen}.16b,{clear}.16b"]


def _jump(test: Test, to: str, *, is_far: bool, unless: bool = False) -> Iterator[str]:
    left, right = _name(test.left), test.right
    if isinstance(right, int) and not is_addend(right):
        yield from (*set_to(SPARE, right), f"cmp {left},{SPARE}")
    else:
        yield f"cmp {left},{_name(right)}"
    condition = _CONDITIONS[test.relation][unless != is_far]
    yield from (f"b.{condition} .+8", f"b {to}") if is_far else (f"b.{condition} {to}",)
