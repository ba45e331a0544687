"""Finds straight code that repeats with steadily moving addresses, so that it is printed once."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from fwgen.arch.x86.listing import Address, Instruction, Line, MachineOperand

_LONGEST_BODY, _FEWEST_PASSES, _FEWEST_LINES_SAVED = 32, 3, 3
_DIRECTIVES = 2  # lines
_VECTOR = re.compile(r"([xyz]mm)(\d+)")

COUNTER = r"\i"


@dataclass(frozen=True)
class Repeat:
    """The body once for each value of COUNTER, which stands in its registers and addresses."""

    values: range
    body: tuple[Instruction, ...]


def folded(lines: Sequence[Line]) -> Iterator[Line | Repeat]:
    shapes, numbers = _taken_apart(lines)
    at = 0
    while at < len(lines):
        first, *ahead = shapes[at : at + _LONGEST_BODY + 1]
        periods = [n for n, shape in enumerate(ahead, 1) if shape == first]
        found = (_repeat(lines, shapes, numbers, at, period) for period in periods)
        if best := max(filter(None, found), key=_lines_saved, default=None):
            yield best
            at += len(best.values) * len(best.body)
        else:
            yield lines[at]
            at += 1


def _lines_saved(repeat: Repeat) -> int:
    return (len(repeat.values) - 1) * len(repeat.body) - _DIRECTIVES


def _split(operand: MachineOperand) -> tuple[object, int]:
    """What must stay from pass to pass, and the number that may move."""
    if isinstance(operand, Address):
        return replace(operand, displacement=0), operand.displacement
    if isinstance(operand, str) and (vector := _VECTOR.fullmatch(operand)):
        return vector[1], int(vector[2])
    return operand, 0


def _taken_apart(lines: Sequence[Line]) -> tuple[list[int], list[list[int]]]:
    """Each line's shape as a number, which only instructions have in common, and its numbers."""
    known: dict[object, int] = {}
    shapes, numbers = [], []
    for at, line in enumerate(lines):
        parts = [_split(each) for each in line.operands] if isinstance(line, Instruction) else []
        stays = tuple(stay for stay, _ in parts)
        shape = (line.mnemonic, line.comment, stays) if isinstance(line, Instruction) else at
        shapes.append(known.setdefault(shape, at))
        numbers.append([number for _, number in parts])
    return shapes, numbers


def _repeat(
    lines: Sequence[Line], shapes: list[int], numbers: list[list[int]], at: int, period: int
) -> Repeat | None:
    def is_alike(n: int) -> bool:
        return shapes[at + n * period : at + (n + 1) * period] == shapes[at : at + period]

    def numbers_of(n: int) -> list[int]:
        return [x for line in numbers[at + n * period : at + (n + 1) * period] for x in line]

    if not all(map(is_alike, range(1, _FEWEST_PASSES))):
        return None
    first, passes = numbers_of(0), 2
    steps = [b - a for a, b in zip(first, numbers_of(1), strict=True)]
    while is_alike(passes) and numbers_of(passes) == [
        a + passes * step for a, step in zip(first, steps, strict=True)
    ]:
        passes += 1
    body = [line for line in lines[at : at + period] if isinstance(line, Instruction)]
    operands = [operand for line in body for operand in line.operands]
    # A register can only be named after the counter itself.
    registers = {
        (number, step)
        for operand, number, step in zip(operands, first, steps, strict=True)
        if step and isinstance(operand, str)
    }
    start, stride = min(registers, default=(0, 1))
    if passes < _FEWEST_PASSES or len(registers) > 1 or stride != 1:
        return None
    moved = iter([_moving(x, step, start) for x, step in zip(operands, steps, strict=True)])
    body = [replace(line, operands=tuple(next(moved) for _ in line.operands)) for line in body]
    repeat = Repeat(range(start, start + passes), tuple(body))
    return repeat if _lines_saved(repeat) >= _FEWEST_LINES_SAVED else None


def _moving(operand: MachineOperand, step: int, start: int) -> MachineOperand:
    if isinstance(operand, Address):
        return replace(operand, displacement=operand.displacement - step * start, step=step)
    return _VECTOR.sub(lambda vector: vector[1] + COUNTER, str(operand)) if step else operand
