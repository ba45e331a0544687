"""Joins a xor and a neighbouring operation into one of the four instructions for SHA-3."""

from collections import Counter
from dataclasses import replace

from fwgen.ir.program import Function, Op, map_runs, ops, use_counts
from fwgen.ir.values import Operand, Value

_LEAST_GAIN = 0.125  # of a function's operations


def fuse_for_sha3(function: Function) -> Function:
    """One that would gain little stays as it is, so that both targets share its text."""
    uses = use_counts(function.body)
    fused = map_runs(function.body, lambda run: _fuse_run(run, uses))
    before, after = (sum(1 for _ in ops(body)) for body in (function.body, fused))
    return replace(function, body=fused) if before - after >= _LEAST_GAIN * before else function


def _fuse_run(run: list[Op], uses: Counter[Value]) -> list[Op]:
    """From the end backwards, each operation absorbs one that only it uses."""
    private: dict[Operand, Op] = {
        op.result: op for op in run if op.result and op.size > 8 and uses[op.result] == 1
    }
    absorbed: set[Op] = set()
    fused = []
    for op in reversed(run):
        if op not in absorbed:
            joined, inner = _joined(op, private) or (op, op)
            absorbed.add(inner)
            fused.append(joined)
    return fused[::-1]


def _joined(op: Op, private: dict[Operand, Op]) -> tuple[Op, Op] | None:
    """The new operation, and the one that it absorbs."""
    if op.name == "rotate_right" and op.lane == 64:
        inner = private.get(op.args[0])
        if inner and inner.name == "xor":
            return replace(op, name="rotate_xor", args=(*inner.args, op.args[1])), inner
    if op.name != "xor":
        return None
    terms = [(private[x], other) for x, other in (op.args, op.args[::-1]) if x in private]
    for inner, other in terms:
        if inner.name == "and_not":
            return replace(op, name="xor_and_not", args=(other, *inner.args)), inner
        if (inner.name, inner.lane, inner.args[-1]) == ("rotate_right", 64, 63):
            return replace(op, name="xor_rotated", args=(other, inner.args[0]), lane=64), inner
    for inner, other in terms:
        if inner.name == "xor":
            return replace(op, name="xor_three", args=(*inner.args, other)), inner
    return None
