"""The change of basis that makes a product of palindromes an ordinary one of half the size.

Let e(i) = x^(i + 1/2) + x^-(i + 1/2) and t = x + 1/x. For a power of two n,
e(n + i) = t^n e(i) + e(n - 1 - i). So adding the upper half of the coefficients, mirrored, to the
lower half, and doing the same within each half, turns a sum of e(i) into e(0) times a polynomial
in t. Each step undoes itself, so the way back is the same steps in the opposite order.

While the steps run, every odd byte is kept with its bits reversed. A mirror pairs an odd byte with
an even one, so it is then only a move of bytes.
"""

from functools import cache, partial

from fwgen.arithmetic import ceil_div
from fwgen.ir.builder import Builder, Out
from fwgen.ir.expr import Expr
from fwgen.ir.index import Position
from fwgen.ir.span import Span
from fwgen.kernels.vectors import ByteMap, gather_bytes, map_bytes, reverse_bytes, reversed_byte


def to_powers(out: Span, halves: Span) -> None:
    out.builder.subroutine(
        "to_powers",
        "Rewrite a palindrome's upper half as a polynomial in x + 1/x.",
        partial(_change, forward=True),
        out=Out(out),
        source=halves,
    )


def from_powers(polynomial: Span) -> None:
    k = polynomial.builder
    _change(k, polynomial, polynomial, forward=False)


def _change(k: Builder, out: Span, source: Span, *, forward: bool) -> None:
    """Each pass takes several chunks, and does in registers the steps that mirror whole chunks."""
    size = k.target.vector_size
    ways = 8 if k.target.vector_registers >= 32 else 4
    chunks = [size]
    while chunks[-1] * ways < out.size:
        chunks.append(chunks[-1] * ways)
    for chunk in chunks[::-1] if forward else chunks:
        k.note(f"Change basis: mirror and add within blocks of up to {8 * chunk * ways} bits.")
        step = partial(_steps, chunk=chunk, ways=ways, forward=forward, widest=chunk == chunks[-1])
        _for_each_block(k, out, source, chunk * ways, step)
        source = out


def _for_each_block(k: Builder, out: Span, source: Span, block: int, step: partial[None]) -> None:
    whole = out.size // block * block
    k.sweep(range(0, whole, block), lambda at: step(out.part(at, block), source.part(at, block)))
    if whole < out.size:
        step(out.part(whole), source.part(whole))


def _steps(out: Span, source: Span, *, chunk: int, ways: int, forward: bool, widest: bool) -> None:
    k, size = out.builder, out.builder.target.vector_size
    # What is done to each vector before and after the steps between vectors, going forward.
    before = _reverse_odd_bytes if widest else _unchanged
    after = partial(_within_vector, forward=forward) if chunk == size else _unchanged
    if not forward:
        before, after = after, before
    if out.size <= chunk and not widest and chunk > size:
        return

    def mirror_chunks(at: Position) -> None:
        places = [
            way * chunk + (chunk - size - at if way % 2 else at)
            for way in range(min(ways, ceil_div(out.size, chunk)))
        ]
        vectors = [before(source.load(place, size)) for place in places]
        widths = [2 << level for level in range(ways.bit_length() - 1)]
        for width in widths[::-1] if forward else widths:
            for way in range(len(vectors)):
                if way % width >= width // 2:
                    vectors[way ^ width - 1] ^= reverse_bytes(vectors[way])
        for place, vector in zip(places, vectors, strict=True):
            out.store(place, after(vector))

    k.sweep(range(0, chunk, size), mirror_chunks)


def _unchanged(vector: Expr) -> Expr:
    return vector


def _within_vector(vector: Expr, *, forward: bool) -> Expr:
    widths = [2 << level for level in range(vector.size.bit_length() - 1)]
    if not forward:
        vector = _map_by_parity(vector, "from_powers", _BACK, lambda b: reversed_byte(_BACK(b)))
    for width in widths[::-1] if forward else widths:
        picks = [at ^ width - 1 if at % width < width // 2 else None for at in range(vector.size)]
        vector ^= gather_bytes(vector, f"mirror_upper_{width // 2}_bytes", picks)
    if forward:
        vector = _map_by_parity(vector, "to_powers", _FORTH, lambda b: _FORTH(reversed_byte(b)))
    return vector


@cache
def _within_byte(widths: tuple[int, ...], byte: int) -> int:
    for width in widths:
        byte ^= sum((byte >> (i ^ width - 1) & 1) << i for i in range(8) if i % width < width // 2)
    return byte


_FORTH: ByteMap = partial(_within_byte, (8, 4, 2))
_BACK: ByteMap = partial(_within_byte, (2, 4, 8))


def _reverse_odd_bytes(vector: Expr) -> Expr:
    return _map_by_parity(vector, "odd_bytes_backwards", lambda byte: byte, reversed_byte)


def _map_by_parity(vector: Expr, name: str, even: ByteMap, odd: ByteMap) -> Expr:
    difference = map_bytes(vector, f"{name}_odd", lambda byte: even(byte) ^ odd(byte))
    odd_bytes = vector.builder.splat(0xFF00, vector.size, 16)
    return map_bytes(vector, name, even) ^ difference & odd_bytes
