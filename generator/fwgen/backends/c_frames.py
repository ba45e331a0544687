"""Bounds on the stack that a compiler gives to a module's C: so much is checked for, and wiped.

They are measured, not proven: tests/objects/test_frames.py holds them against what GCC and Clang
report. runtime/stack.h chooses among them.
"""

from collections.abc import Iterable
from itertools import accumulate
from typing import NamedTuple

from fwgen.arithmetic import round_up
from fwgen.backends.c_idioms import may_fill
from fwgen.ir.program import Function, Module, Op, Region, nodes, ops, use_counts
from fwgen.ir.values import Constant, Memory, Value
from fwgen.passes.liveness import Liveness

_FIXED = 128  # a return address, saved registers and alignment
_HELPERS = 1024  # the runtime's small functions, and the red zone
_DYNAMIC_LINKER = 3584  # it saves every register at the first call of memset or memcpy
_WORD = 8
_WORD_SLOT = 6  # most operations on words are within an expression, and get none


class FrameBound(NamedTuple):
    """In bytes. With eight registers, `cramped`, any one frame may be as if unoptimised."""

    optimised: int
    cramped: int
    unoptimised: int


def widest(bounds: Iterable[tuple[int, int, int]]) -> FrameBound:
    return FrameBound(*map(max, zip(*bounds, strict=True)))


def deepest_frames(module: Module) -> dict[str, FrameBound]:
    """Of each function together with all that it calls."""
    bounds: dict[str, FrameBound] = {}
    for name, function in module.functions.items():
        least = _DYNAMIC_LINKER if function.exported or _fills_or_copies(function) else _HELPERS
        callees = (bounds[callee] for callee in function.callees())
        below = widest([FrameBound(least, least, least + _HELPERS), *callees])
        slots = _WORD * len(function.buffers()) + sum(map(_slots, ops(function.body)))
        large, small = (round_up(_FIXED + n, 16) for n in (slots, min(slots, _spills(function))))
        bounds[name] = FrameBound(
            small + below.optimised,
            max(small + below.cramped, large + below.optimised),
            large + below.unoptimised,
        )
    return bounds


def _fills_or_copies(function: Function) -> bool:
    """Whether a loop stores what it has not computed: a compiler may call the library for that."""
    for loop in nodes(function.body):
        if isinstance(loop, Region) and loop.repeats:
            computed = {op.result for op in ops(loop.body) if op.name not in ("load", "copy")}
            if any(op.name == "store" and op.args[1] not in computed for op in ops(loop.body)):
                return True
    return may_fill(function)


def _slots(op: Op) -> int:
    """Unoptimised, an intrinsic is an inlined function with two copies of each argument."""
    size = max([op.size, *(arg.size for arg in op.args if isinstance(arg, Value))])
    if size <= _WORD:
        return _WORD_SLOT
    loads = sum(isinstance(arg, Constant | Memory) for arg in op.args)
    return 5 * size * (1 + len(op.args) + loads) // 2


def _spills(function: Function) -> int:
    """From the most that is live at once. Compilers reorder words more freely than vectors."""
    liveness, changes = Liveness(function), []
    for value in use_counts(function.body):
        size = 3 * _WORD if value.size <= _WORD else value.size
        changes += [(liveness.birth(value), size), (liveness.last_use(value), -size)]
    return max(accumulate(size for _, size in sorted(changes)), default=0)
