"""Inversion of a palindrome that lies in a subfield of one word. `plan.subfield` has the bases."""

from struct import Struct

from fwgen.ir.builder import Builder
from fwgen.ir.expr import Expr
from fwgen.ir.index import Position
from fwgen.ir.span import Span
from fwgen.ir.values import Kind
from fwgen.kernels.bits import copy_bits
from fwgen.kernels.vectors import single_bits
from fwgen.kernels.words import mask_of_bit
from fwgen.plan.subfield import Subfield

_COORDINATE = Struct("<QHB")  # its row of the matrix; the byte and the bit where it can be read


def invert_in_subfield(field: Subfield, k: Builder, element: Span) -> None:
    k.note("Read one coefficient of each class, and change to the basis of powers.")
    places = [divmod(field.classes.index(c), 8) for c in range(field.degree)]
    polynomial = _apply_matrix(k, "to_powers", field.to_powers, element, places)
    word = k.scratch("word", 8)
    word.store_word(0, _invert_polynomial(k, field, polynomial))
    k.note("Change back to one coefficient for each class.")
    places = [divmod(bit, 8) for bit in range(field.degree)]
    word.store_word(0, _apply_matrix(k, "to_periods", field.to_periods, word, places))
    _expand(k, field, element, word)


def _apply_matrix(
    k: Builder, name: str, matrix: tuple[int, ...], source: Span, places: list[tuple[int, int]]
) -> Expr:
    entries = (_COORDINATE.pack(row, *place) for row, place in zip(matrix, places, strict=True))
    table = k.table(f"subfield_{name}", b"".join(entries))
    image = k.variable("image", 0)

    def add_row(at: Position) -> None:
        byte = source.load_word(table.load_word(at + 8, 2), 1)
        chosen = mask_of_bit(byte, table.load_word(at + 10, 1))
        image.set(image.get() ^ chosen & table.load_word(at))

    k.sweep(range(0, table.size, _COORDINATE.size), add_row)
    return image.get()


def _invert_polynomial(k: Builder, field: Subfield, polynomial: Expr) -> Expr:
    """Bernstein and Yang's division steps. Throughout, f = u p and g = v p in the field."""
    k.note(f"Invert by {2 * field.degree - 1} division steps, which always suffice.")
    modulus = k.number(field.modulus).named("modulus")
    starts: dict[str, Expr | int] = {"f": modulus, "g": polynomial, "u": 0, "v": 1, "lag": -1}
    state = [k.variable(name, start) for name, start in starts.items()]
    with k.loop("step", 2 * field.degree - 1):
        f, g, u, v, lag = (variable.get() for variable in state)
        odd = mask_of_bit(g).named("odd")
        swap = (odd & mask_of_bit(lag, 63)).named("swap")
        even_g, new_v = (g ^ f & odd).named("even_g"), (v ^ u & odd).named("new_v")
        even_v = new_v ^ mask_of_bit(new_v) & modulus
        after = (
            f ^ even_g & swap,
            even_g >> 1,
            u ^ new_v & swap,
            even_v >> 1,
            (lag ^ swap) - swap - 1,
        )
        for variable, value in zip(state, after, strict=True):
            variable.set(value)
    return state[2].get()


def _expand(k: Builder, field: Subfield, out: Span, coordinates: Span) -> None:
    k.note("Give each exponent the coefficient of its class.")
    size = k.target.vector_size
    classes = k.table("subfield_classes", bytes(field.classes).ljust(8 * out.size, b"\0"))
    bits = k.scratch("bits", out.size)

    def look_up_one_by_one(at: Position) -> None:
        word = coordinates.load_word(0)
        byte = word >> classes.load_word(8 * at, 1) & 1
        for bit in range(1, 8):
            byte |= (word >> classes.load_word(8 * at + bit, 1) & 1) << bit
        bits.store_word(at, byte, 1)

    def look_up_by_shuffles(at: Position) -> None:
        wanted, three_bits = classes.load(8 * at, size), k.splat(7, size, 8)
        byte = coordinates.broadcast(0, size).apply("shuffle_bytes", wanted >> 3 & three_bits)
        bit = single_bits(k, size).apply("shuffle_bytes", wanted & three_bits)
        if k.target.has("test"):
            found = k.op("test", byte, bit, kind=Kind.MASK, lane=8)
        else:
            found = k.op("sign_bits", (byte & bit).view(8).apply("equal", bit), kind=Kind.WORD)
        bits.store_word(at, found, size // 8)

    if k.target.has("shuffle_bytes"):
        k.sweep(range(0, out.size, size // 8), look_up_by_shuffles)
    else:
        k.sweep(range(out.size), look_up_one_by_one)
    copy_bits(out, bits, len(field.classes))
