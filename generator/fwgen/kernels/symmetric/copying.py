"""Moves of bytes that touch nothing outside their spans."""

from fwgen.ir.builder import Builder
from fwgen.ir.expr import Expr
from fwgen.ir.span import Span
from fwgen.kernels.lanes import WORD, load, store, widest


def copy(to: Span, source: Span, step: int = WORD) -> None:
    """A load that is wider than the store before it stalls, so the caller picks `step`."""
    at = 0
    for size in (64, 32, 16, 8, 4, 2, 1):
        while size <= min(step, widest(to.builder.target), source.size - at):
            value = source.load(at, size) if size > WORD else source.load_word(at, size)
            to.store_word(at, value, size)
            at += size


def copy_some(k: Builder, to: Span, source: Span, size: Expr) -> None:
    """The first `size` bytes."""
    whole = (size & -WORD).named("whole_words")
    with k.loop("at", whole, WORD) as at:
        store(to, at, load(source, at, WORD))
    with k.loop("byte", size & WORD - 1) as byte:
        at = (whole + byte).named("at")
        to.store_word(at, source.load_word(at, 1), 1)


def padded_word(source: Span, at: int, end_mark: int) -> Expr:
    """The word at `at` of `source` followed by the byte `end_mark` and then by zeros."""
    present = source.size - at
    if present >= WORD:
        return source.load_word(at)
    word = source.builder.number(end_mark << 8 * present if present >= 0 else 0)
    for size in (4, 2, 1):
        if present > 0 and present & size:
            offset = present & -2 * size
            word |= source.load_word(at + offset, size) << 8 * offset
    return word


def smaller_size(k: Builder, name: str, first: Expr, second: Expr) -> Expr:
    """Both are public, and may be any 64-bit numbers."""
    least = k.variable(name, first, secret=False)
    with k.when(second, "<", first):
        least.set(second)
    return least.get()
