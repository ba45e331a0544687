"""Brings together two loads, or two stores, of neighbouring vectors, so that they print as one."""

from dataclasses import replace

from fwgen.arch.aarch64.instructions import VECTOR_SIZE
from fwgen.ir.program import Function, Op, map_runs
from fwgen.ir.values import Memory

_WINDOW = 16  # operations; a value lives longer by as many as its access moves


def gather_neighbours(function: Function) -> Function:
    return replace(function, body=map_runs(function.body, _gather))


def _gather(run: list[Op]) -> list[Op]:
    """A load moves up to its neighbour, and a store down."""
    run, paired = list(run), set[Op]()
    at = 0
    while at < len(run):
        op = run[at]
        found = None if op in paired else _neighbour(op, run[at + 1 : at + _WINDOW], paired)
        if found is None:
            at += 1
            continue
        other = at + 1 + found
        paired |= {op, run[other]}
        if op.name == "load":
            run.insert(at + 1, run.pop(other))
        else:
            run.insert(other - 1, run.pop(at))
    return run


def _neighbour(op: Op, later: list[Op], paired: set[Op]) -> int | None:
    place = op.args[0]
    if op.name not in ("load", "store") or not isinstance(place, Memory) or op.size != VECTOR_SIZE:
        return None
    wanted = [place.part(way * VECTOR_SIZE, VECTOR_SIZE) for way in (1, -1)]
    for at, other in enumerate(later):
        if other.name == op.name and other not in paired and other.args[0] in wanted:
            moved = other if op.name == "load" else op
            return None if any(_conflict(moved, each) for each in later[:at]) else at
    return None


def _conflict(access: Op, other: Op) -> bool:
    """Both accesses of a pair have the same pointer and index, so those are always ready."""
    match access.args[0], other.args[0]:
        case Memory() as first, Memory() as second if "store" in (access.name, other.name):
            return first.overlaps(second)
    return False
