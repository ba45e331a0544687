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
from fwgen.targets import Target

_FIXED = 128  # a return address, saved registers and alignment
_HELPERS = 1024  # the runtime's small functions, and the red zone
_DYNAMIC_LINKER = 3584  # it saves every register at the first call of memset or memcpy
_WORD = 8
_WORD_SLOT = 6  # most operations on words are within an expression, and get none
_PAIR_SLOT = 24  # for the result of a portable vector's function; twice that on WebAssembly
_WORDWISE = {"load", "store", "copy", "xor", "and", "or", "and_not", "shl", "shr", "clmul"}


class FrameBound(NamedTuple):
    """In bytes. With eight registers, `cramped`, any one frame may be as if unoptimised."""

    optimised: int
    cramped: int
    unoptimised: int


def widest(bounds: Iterable[tuple[int, int, int]]) -> FrameBound:
    return FrameBound(*map(max, zip(*bounds, strict=True)))


def deepest_frames(module: Module, target: Target) -> dict[str, FrameBound]:
    """Of each function together with all that it calls."""
    bounds: dict[str, FrameBound] = {}
    for name, function in module.functions.items():
        least = _DYNAMIC_LINKER if function.exported or _fills_or_copies(function) else _HELPERS
        callees = (bounds[callee] for callee in function.callees())
        below = widest([FrameBound(least, least, least + _HELPERS), *callees])
        on_words = _WORD * len(function.buffers())
        on_words += _WORD_SLOT * sum(_size(op) <= _WORD for op in ops(function.body))
        on_vectors = [op for op in ops(function.body) if _size(op) > _WORD]
        slots = on_words + sum(_slots(op, target) for op in on_vectors)
        spills = min(slots, _spills(function, target))
        inlined = on_words + sum(map(_inlined, on_vectors)) if target.splits_vectors else slots
        small, medium, large = (round_up(_FIXED + n, 16) for n in (spills, inlined, slots))
        bounds[name] = FrameBound(
            small + below.optimised,
            max(small + below.cramped, medium + below.optimised),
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


def _size(op: Op) -> int:
    return max([op.size, *(arg.size for arg in op.args if isinstance(arg, Value))])


def _constants(op: Op) -> int:
    return sum(isinstance(arg, Constant) for arg in op.args)


def _slots(op: Op, target: Target) -> int:
    """Unoptimised, an intrinsic is an inlined function with two copies of each argument."""
    if target.splits_vectors:
        return _PAIR_SLOT * (1 + _constants(op))
    loads = sum(isinstance(arg, Constant | Memory) for arg in op.args)
    return 5 * _size(op) * (1 + len(op.args) + loads) // 2


def _inlined(op: Op) -> int:
    """A portable vector's function is two operations on words, or many if it sees lanes."""
    return _WORD_SLOT * (2 * _constants(op) + (2 if op.name in _WORDWISE else 12))


def _spills(function: Function, target: Target) -> int:
    """From the most that is live at once. Compilers reorder words more freely than vectors."""
    liveness, changes = Liveness(function), []
    for value in use_counts(function.body):
        size = value.size * (3 if value.size <= _WORD or target.splits_vectors else 1)
        changes += [(liveness.birth(value), size), (liveness.last_use(value), -size)]
    return max(accumulate(size for _, size in sorted(changes)), default=0)
