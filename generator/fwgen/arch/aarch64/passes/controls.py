"""Converts each vector of counts or picks once, where it is defined: often outside a loop.

NEON shifts by a signed byte of each lane, to the right if that is negative, and picks only bytes.
"""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from fwgen.ir.builder import Builder
from fwgen.ir.expr import Expr
from fwgen.ir.program import Function, Module, Op, map_ops, ops
from fwgen.ir.semantics import join, split
from fwgen.ir.values import Constant, Value
from fwgen.passes.legalize import spare_builder
from fwgen.targets import Target

_SHIFTS = ("shl_by", "shr_by", "shl_or_zero", "shr_or_zero")


def with_own_controls(module: Module, target: Target) -> Module:
    k = spare_builder(module, target)
    return module.map(lambda function: _converted(function, k))


def _converted(function: Function, k: Builder) -> Function:
    controls: dict[tuple[str, int, Value], Value] = {}
    following: dict[Value | None, list[Op]] = defaultdict(list)

    def own(op: Op, control: Value, convert: Callable[[Expr], Expr]) -> Value:
        if (key := (op.name, op.lane, control)) not in controls:
            k.body = []
            controls[key] = convert(Expr(k, control, op.lane)).value
            following[control] += ops(k.body)
        return controls[key]

    def rewritten(op: Op) -> list[Op]:
        match op.name, op.args:
            case name, (data, Value() as counts) if name in _SHIFTS and op.size > 8:
                signed = own(op, counts, partial(_signed, name))
                return [replace(op, name="shift_by_signed", args=(data, signed))]
            case "permute_lanes", (Value() as picks, data):
                return [replace(op, name="shuffle_bytes", args=(data, own(op, picks, _of_bytes)))]
        return [op]

    body = map_ops(function.body, rewritten)
    return replace(function, body=map_ops(body, lambda op: [op, *following.get(op.result, ())]))


def _of_bytes(picks: Expr) -> Expr:
    """For lanes of 32 bits."""
    if isinstance(picks.value, Constant):
        each = [4 * (pick % 4) + byte for pick in picks.value.data[::4] for byte in range(4)]
        return picks.builder.constant(f"bytes_of_{picks.value.name}", each)
    return ((picks & 3) * 0x04040404 + 0x03020100).named("byte_picks")


def _signed(name: str, count: Expr) -> Expr:
    k, size, lane, is_right = count.builder, count.size, count.lane, name.startswith("shr")
    if isinstance(count.value, Constant):
        numbers = split(int.from_bytes(count.value.data, "little"), size, lane)
        whole = join((min(n, lane) * (-1 if is_right else 1) for n in numbers), lane)
        return k.constant(f"signed_{count.value.name}", whole.to_bytes(size, "little"))
    if name.endswith("or_zero"):
        count = count.apply("min", k.splat(lane, size, lane)).named("clamped")
    return (k.zero(size).view(lane) - count).named("rightwards") if is_right else count
