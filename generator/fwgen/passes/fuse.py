"""Fuses bitwise vector operations on up to three values into one ternary operation."""

from collections import Counter
from dataclasses import replace

from fwgen.ir.program import Function, Op, map_runs, use_counts
from fwgen.ir.semantics import DEFINITIONS, TERNARY_COLUMNS
from fwgen.ir.values import Operand, Value

_BITWISE = ("xor", "and", "or", "and_not")


def fuse_logic(function: Function) -> Function:
    uses = use_counts(function.body)
    return replace(function, body=map_runs(function.body, lambda run: _fuse_run(run, uses)))


def _fuse_run(run: list[Op], uses: Counter[Value]) -> list[Op]:
    """From the end backwards, each operation absorbs those that only it uses."""
    bitwise: dict[Operand, Op] = {
        op.result: op for op in run if op.result and op.name in _BITWISE and op.size > 8
    }
    absorbed: dict[Operand, Op] = {}
    fused = []
    for op in reversed(run):
        if op.result in absorbed:
            continue
        if op.result not in bitwise:
            fused.append(op)
            continue
        inputs, inside = list(dict.fromkeys(op.args)), {}
        while value := _absorbable(inputs, bitwise, uses):
            inside[value] = bitwise[value]
            inputs = _expanded(inputs, value, bitwise)
        absorbed.update(inside)
        fused.append(_ternary(op, inputs, inside) if inside else op)
    return fused[::-1]


def _expanded(inputs: list[Operand], value: Operand, bitwise: dict[Operand, Op]) -> list[Operand]:
    return [x for x in dict.fromkeys([*bitwise[value].args, *inputs]) if x is not value]


def _absorbable(
    inputs: list[Operand], bitwise: dict[Operand, Op], uses: Counter[Value]
) -> Operand | None:
    # The last first: in `total ^ (a & mask)`, that leaves `total` to absorb its own terms.
    for value in reversed(inputs):
        private = isinstance(value, Value) and value in bitwise and uses[value] == 1
        if private and len(_expanded(inputs, value, bitwise)) <= len(TERNARY_COLUMNS):
            return value
    return None


def _ternary(op: Op, inputs: list[Operand], inside: dict[Operand, Op]) -> Op:
    def truth_table(part: Op) -> int:
        columns = (
            truth_table(inside[x]) if x in inside else TERNARY_COLUMNS[inputs.index(x)]
            for x in part.args
        )
        return DEFINITIONS[part.name](1, 8, *columns)

    padded = (inputs + inputs[-1:] * 2)[:3]
    return Op("ternary", op.result, (*padded, truth_table(op) & 0xFF), op.size)
