"""Steps that read the same on a word and on a vector of independent lanes."""

from fwgen.ir.expr import Expr
from fwgen.ir.index import Position
from fwgen.ir.span import Span

WORD = 8  # bytes; as a width, it stands for a word in place of a vector


def load(span: Span, at: Position | Expr, width: int, lane: int = 64) -> Expr:
    return span.load_word(at) if width == WORD else span.load(at, width).view(lane)


def store(span: Span, at: Position | Expr, value: Expr) -> None:
    span.store_word(at, value, value.size)


def load_each(span: Span, at: Position | Expr, width: int, lane: int = 64) -> Expr:
    """The same `lane` bits in every lane."""
    if width == WORD:
        return span.load_word(at, lane // 8)
    return span.broadcast(at, width, lane).view(lane)


def rotate_right(value: Expr, count: int) -> Expr:
    k, size, lane = value.builder, value.size, value.lane
    count %= lane
    if count == 0:
        return value
    if size == WORD or k.target.has("rotate_right", size):
        return value.apply("rotate_right", count)
    if count % 8 == 0:
        step = lane // 8
        picks = [at % 16 // step * step + (at + count // 8) % step for at in range(size)]
        return value.apply("shuffle_bytes", k.constant(f"rotate_right_{count}", picks))
    # More execution units can add than can shift.
    return value >> count | (value + value if count == lane - 1 else value << lane - count)


def swap_bytes(value: Expr, lane: int = 64) -> Expr:
    """Reverse the bytes of each lane. A word has one lane, at its low end."""
    if value.size == WORD:
        return value.apply("byte_swap") >> 64 - lane
    picks = [at % 16 ^ lane // 8 - 1 for at in range(value.size)]
    return value.apply("shuffle_bytes", value.builder.constant(f"swap_bytes_{lane}", picks))
