"""The instructions that load and store: how far each reaches, and which two can be one."""

from collections.abc import Iterable
from dataclasses import replace

from fwgen.arch.aarch64.lines import Access, Step, arrangement

_PAIR_REACH, _SCALED_REACH, _UNSCALED_REACH = 64, 4096, 256  # accesses, accesses and bytes


def is_pair(access: Access) -> bool:
    return len(access.registers) == 2


def can_step(access: Access, distance: int) -> bool:
    """Whether it can move its pointer so far afterwards."""
    if access.kind == "broadcast":
        return distance == access.size
    if is_pair(access):
        return distance % access.size == 0 and -_PAIR_REACH <= distance // access.size < _PAIR_REACH
    return -_UNSCALED_REACH <= distance < _UNSCALED_REACH


def reaches(access: Access, offset: int) -> bool:
    if access.kind == "broadcast":
        return offset == 0
    is_scaled = offset % access.size == 0 and 0 <= offset // access.size < _SCALED_REACH
    return can_step(access, offset) or (is_scaled and not is_pair(access))


def with_pairs(steps: Iterable[Step]) -> list[Step]:
    result: list[Step] = []
    for step in steps:
        if result and (pair := _pair(result[-1], step)):
            result[-1] = pair
        else:
            result.append(step)
    return result


def _pair(first: Step, second: Step) -> Access | None:
    if not (isinstance(first, Access) and isinstance(second, Access)) or is_pair(first):
        return None
    alike = (first.kind, first.size, first.pointer) == (second.kind, second.size, second.pointer)
    if not alike or first.kind == "broadcast" or first.size < 8:
        return None
    low, high = sorted((first, second), key=lambda each: each.displacement.offset)
    needs_first = second.pointer.is_changed_by(first.writes) or set(first.writes) & {*second.writes}
    if needs_first or low.displacement.plus(low.size) != high.displacement:
        return None
    return replace(low, registers=low.registers + high.registers)


def singles(pair: Access) -> list[Access]:
    """A load that overwrites its own pointer comes last."""
    both = (
        replace(pair, registers=(each,), displacement=pair.displacement.plus(at * pair.size))
        for at, each in enumerate(pair.registers)
    )
    return sorted(both, key=lambda each: pair.pointer.is_changed_by(each.writes))


def instruction(access: Access, address: str) -> str:
    """The assembler takes ldur or stur where an offset needs it."""
    if access.kind == "broadcast":
        return f"ld1r {{{access.registers[0]}.{arrangement(8 * access.size)}}},{address}"
    verb = "ld" if access.kind == "load" else "st"
    ending = "p" if is_pair(access) else {1: "rb", 2: "rh"}.get(access.size, "r")
    letter = {16: "q", 8: "x"}.get(access.size, "w")
    return f"{verb}{ending} {','.join(letter + each[1:] for each in access.registers)},{address}"
