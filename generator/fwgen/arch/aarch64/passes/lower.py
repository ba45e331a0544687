"""What NEON does in a few instructions. Each rule is written as a kernel would be."""

from functools import partial

from fwgen.ir.equivalents import Equivalent
from fwgen.ir.expr import Expr
from fwgen.ir.program import Module, Op
from fwgen.ir.secrecy import is_secret
from fwgen.passes.legalize import legalize
from fwgen.targets import Target


def lower(module: Module, target: Target) -> Module:
    return legalize(module, target, _rule_of)


def _rule_of(op: Op) -> Equivalent | None:
    if op.size <= 8:
        return _secret_product if op.name == "mul" and any(map(is_secret, op.args)) else None
    if op.name in ("shl", "shr", "sar") and op.args[1] not in range(1, op.lane):
        return partial(_shift_all_or_nothing, op.name)
    return _ON_VECTORS.get(op.name)


def _secret_product(first: Expr, second: Expr | int) -> Expr:
    """The Cortex-A53 ends a product of 64-bit registers early."""
    if isinstance(second, int) and second.bit_count() == 1 and second > 0:
        return first << second.bit_length() - 1
    return first.apply("mul_by_halves", second)


def _shift_all_or_nothing(name: str, vector: Expr, count: int) -> Expr:
    if count == 0:
        return vector
    return (
        vector.apply(name, vector.lane - 1) if name == "sar" else vector.builder.zero(vector.size)
    )


def _clmul(first: Expr, second: Expr, halves: int) -> Expr:
    """Both words must be low, or both high."""
    if halves & 1 != halves >> 4:
        second = second.apply("align_bytes", second, 8).named("swapped")
    return first.apply("clmul_high" if halves & 1 else "clmul_low", second)


def _funnel(low: Expr, high: Expr, count: int) -> Expr:
    return (high << low.lane - count).apply("shr_into", low, count) if count else low


def _rotate_right(vector: Expr, count: int) -> Expr:
    k = vector.builder
    if vector.lane == 64 and k.target.has("rotate_xor"):
        return vector.apply("rotate_xor", k.zero(vector.size), count)
    return _funnel(vector, vector, count)


def _mul_high(first: Expr, second: Expr) -> Expr:
    low, high = (first.apply(f"mul_wide_{half}", second) for half in ("low", "high"))
    return low.apply("odd_lanes", high)


def _aes(keyed: str, block: Expr, key: Expr) -> Expr:
    return block.apply(keyed, block.builder.zero(block.size)) ^ key


_ON_VECTORS: dict[str, Equivalent] = {
    "clmul": _clmul,
    "funnel": _funnel,
    "rotate_right": _rotate_right,
    "mul_high": _mul_high,
    "aes_round": partial(_aes, "aes_keyed_round"),
    "aes_last_round": partial(_aes, "aes_keyed_last_round"),
}
