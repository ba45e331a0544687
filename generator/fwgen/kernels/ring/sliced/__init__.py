"""Products by transforms over GF(4096), with a whole vector for each bit of a field element.

A factor is a polynomial in x^128, whose coefficients are chunks. The product is taken cyclically,
with a period of 13 times some of 3, 5 and 7. Those are coprime, so the transform has no twiddles,
and all of it is XOR.

| Step     | Gives                                                                  |
|----------|------------------------------------------------------------------------|
| `chunks` | Up to 105 rows, each an element of the field, from the axis of 13      |
| `axes`   | The values at as many points, or fewer                                 |
| `points` | Their products, with the carry-less multiplier                         |

A vector holds a chunk of both factors on the way there, and their product on the way back.
"""

from functools import partial

from fwgen.arithmetic import round_up
from fwgen.ir.builder import Builder, Out
from fwgen.ir.span import Span
from fwgen.kernels.bits import clear
from fwgen.kernels.ring.product import Reduction
from fwgen.kernels.ring.sliced import axes, chunks, points
from fwgen.plan.sliced import CHUNK, ROW, VECTOR, Sliced


def multiply(shape: Sliced, size: int, reduce: Reduction, out: Span, a: Span, b: Span) -> None:
    """The factors are zero from `size` bytes up. `out` may be one of them."""
    k, paired = out.builder, ROW * round_up(shape.points, 2)
    rows = k.scratch("rows", max(ROW * shape.rows, paired))
    contract = f"Set rows to {shape.rows} elements of GF(4096), from {size} bytes of a and of b."
    split = partial(chunks.split, shape, size)
    k.subroutine(f"to_rows_{size}", contract, split, rows=Out(rows), a=a, b=b)
    axes.evaluate(shape, rows)
    k.note(f"Multiply at {shape.points} points, two at a time.")
    clear(rows.part(ROW * shape.points, paired - ROW * shape.points))
    k.sweep(
        range(0, paired, 2 * ROW),
        lambda at: k.subroutine(
            "multiply_rows",
            "In each of two rows, replace the two factors by their product.",
            points.multiply,
            rows=Out(rows.part(at, 2 * ROW)),
        ),
    )
    axes.interpolate(shape, rows)
    contract = "Set out to the product that the rows hold, reduced. The rows are lost."
    finish = partial(_finish, shape, size, reduce)
    k.subroutine(f"from_rows_{size}", contract, finish, out=Out(out), rows=Out(rows))


def _finish(shape: Sliced, size: int, reduce: Reduction, k: Builder, out: Span, rows: Span) -> None:
    cyclic = k.scratch("cyclic", CHUNK * (shape.period + 1))
    chunks.combine(shape, k, cyclic, rows)
    product = rows.part(0, round_up(2 * size, VECTOR))
    chunks.correct(shape, product, cyclic)
    reduce(out, product)
