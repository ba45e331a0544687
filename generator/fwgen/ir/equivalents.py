"""What stands for an operation on a target that lacks it. Each is written as a kernel would be."""

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

from fwgen.ir.expr import Expr
from fwgen.ir.program import Node, Op, map_ops
from fwgen.ir.truth import NUMBER, Truth
from fwgen.ir.values import Kind, Operand, Value

if TYPE_CHECKING:
    from fwgen.ir.builder import Builder

_LOW_BITS = 0x0101010101010101
_GATHER_LOW_BITS = 0x0102040810204080  # a product with it has them all in its top byte


def _popcount(word: Expr) -> Expr:
    pairs = (word - (word >> 1 & 0x5555555555555555)).named("pairs")
    nibbles = ((pairs & 0x3333333333333333) + (pairs >> 2 & 0x3333333333333333)).named("nibbles")
    counts = (nibbles + (nibbles >> 4) & 0x0F0F0F0F0F0F0F0F).named("bytes")
    for distance in (8, 16, 32):
        counts += counts >> distance
    return counts & 0x7F


def _sign_bits(vector: Expr) -> Expr:
    """Of bytes. Every bit of a mask is its sign."""

    def byte_from(which: int) -> Expr:
        word = vector.builder.op("word", vector, which, kind=Kind.WORD)
        signs = (word if vector.truth.mask else word >> 7) & _LOW_BITS
        return signs * _GATHER_LOW_BITS >> 56 << 8 * which

    bits = byte_from(0)
    for which in range(1, vector.size // 8):
        bits |= byte_from(which)
    return bits


def _rotate_right(vector: Expr, count: int) -> Expr:
    k, size, lane = vector.builder, vector.size, vector.lane
    if count % 8 == 0 and k.target.has("shuffle_bytes", size):
        step = lane // 8
        picks = [at % 16 // step * step + (at + count // 8) % step for at in range(size)]
        return vector.apply("shuffle_bytes", k.constant(f"rotate_right_{count}", picks))
    # More execution units can add than can shift.
    return vector >> count | (vector + vector if count == lane - 1 else vector << lane - count)


def _equal(first: Expr, second: Expr) -> Expr:
    k = first.builder
    mask = k.op("equal_mask", first, second, kind=Kind.MASK)
    return k.op("expand_mask", mask, kind=Kind.VECTOR, size=first.size, lane=first.lane)


Equivalent = Callable[..., Expr]
Rules = Callable[[Op], Equivalent | None]
ON_WORDS: dict[str, Equivalent] = {"popcount": _popcount}
ON_VECTORS: dict[str, Equivalent] = {
    "sign_bits": _sign_bits,
    "rotate_right": _rotate_right,
    "equal": _equal,
}


def with_equivalents(body: list[Node], k: "Builder", rules: Rules | None = None) -> list[Node]:
    """`k` is a spare builder for the target. What has no equivalent stays, for the back end."""
    masks: set[Value | None] = set()

    def for_what_it_lacks(op: Op) -> Equivalent | None:
        equivalent = (ON_VECTORS if op.size > 8 else ON_WORDS).get(op.name)
        return equivalent if equivalent and not k.target.has(op.name, op.size) else None

    def operand(arg: Operand, lane: int) -> Expr | Operand:
        if not isinstance(arg, Value):
            return arg
        return Expr(k, arg, lane, Truth(mask=8) if arg in masks else NUMBER)

    def expand(op: Op) -> list[Op]:
        if op.name == "equal":
            masks.add(op.result)
        if (equivalent := (rules or for_what_it_lacks)(op)) is None:
            return [op]
        k.body = []
        result = equivalent(*(operand(arg, op.lane) for arg in op.args)).value
        steps = [step for step in k.body if isinstance(step, Op)]
        if steps and steps[-1].result is result:
            return [*steps[:-1], replace(steps[-1], result=op.result)]
        return [*steps, Op("copy", op.result, (result,), result.size)]  # a zero folded away

    return map_ops(body, expand)
