"""Between a polynomial cut into planes, and bytes that hold one bit of each plane."""

from fwgen.ir.expr import Expr
from fwgen.ir.index import Position
from fwgen.ir.span import Span
from fwgen.kernels.vectors import gather_bytes, interleave_all, single_bits, transpose_lanes
from fwgen.plan.transform import VECTOR, Transform

_BITS = 8 * VECTOR


def to_bytes(shape: Transform, out: Span, factor: Span) -> None:
    """Bit s of byte i is bit i of plane s."""
    k = out.builder
    # Interleaving takes byte 2 i + j of lane l to word 2 l + j of vector i.
    order = [8 * i + 2 * lane + j for lane in range(4) for i in range(8) for j in range(2)]

    def block(first: Position) -> None:
        planes = [factor.load((s * shape.plane_bits + first) // 8, VECTOR) for s in range(8)]
        ordered = [gather_bytes(plane, "plane_order", order) for plane in reversed(planes)]
        for i, squares in enumerate(interleave_all(ordered, 8)):
            out.store(first + VECTOR * i, _turned(squares))

    k.note(f"Cut it into 8 planes of {shape.plane_bits} bits, and take a bit of each for a byte.")
    k.sweep(range(0, shape.plane_bits, _BITS), block)


def from_bytes(shape: Transform, product: Span, source: Span) -> None:
    """A vector has planes 0 to 7 of 32 places, and then planes 8 to 15. Each word is backwards."""
    k = product.builder
    order = [32 * half + 8 * word + s for half in range(2) for s in range(8) for word in range(4)]

    def block(first: Position) -> None:
        turned = (_turned(source.load(2 * first + VECTOR * i, VECTOR)) for i in range(16))
        rows = [gather_bytes(vector, "plane_by_plane", order) for vector in turned]
        groups = [interleave_all(rows[i : i + 4], 32) for i in range(0, 16, 4)]
        planes = [transpose_lanes(vectors) for vectors in zip(*groups, strict=True)]
        for s in range(16):
            product.store((s * shape.plane_bits + first) // 8, planes[s % 4][s // 4])

    k.note("Deal the bits to 16 planes. Go downwards, as a plane's last vector runs into the next.")
    k.sweep(range(0, shape.plane_bits, _BITS)[::-1], block)


def _turned(squares: Expr) -> Expr:
    """In each word, bit i of byte j is what was bit j of byte 7 - i."""
    return single_bits(squares.builder, VECTOR).apply("affine", squares, 0)
