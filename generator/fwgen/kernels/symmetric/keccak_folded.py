"""Keccak-f[1600] on a folded state, in which a vector has lane x of rows y and -y.

Chi acts within rows, so it then does two at once. A round takes 77 operations in place of 91.
"""

from collections.abc import Sequence

from fwgen.ir.builder import Builder
from fwgen.ir.expr import Expr
from fwgen.ir.span import Span
from fwgen.kernels.lanes import WORD, rotate_right
from fwgen.kernels.symmetric.keccak_steps import LANES, MOVES, SIDE, chi, round_constants
from fwgen.kernels.vectors import LANE, lane_numbers, total

# Row 0 comes last, as its lanes have the shortest way into the next round's sums.
ROW_PAIRS = ((1, 4), (2, 3), (0, 0))


def folded_place(lane: int) -> tuple[int, int]:
    """Which vector has it, and on which side."""
    y, x = divmod(lane, SIDE)
    return next((SIDE * n + x, rows.index(y)) for n, rows in enumerate(ROW_PAIRS) if y in rows)


def can_fold(k: Builder) -> bool:
    return k.target.vector_registers > LANES and k.target.has("rotate_right_by", LANE)


def permute_alone(k: Builder, state: Span) -> None:
    def both(x: int, low: int, high: int) -> Expr:
        first, second = (state.broadcast(WORD * (x + SIDE * y), LANE) for y in (low, high))
        return first if low == high else first.apply("unpack_low", second)

    vectors = folded_rounds([both(x, *rows) for rows in ROW_PAIRS for x in range(SIDE)])
    for lane in range(0, LANES, 2):
        state.store(WORD * lane, _side_by_side(vectors, lane, min(lane + 1, LANES - 1)))


def _side_by_side(vectors: Sequence[Expr], *lanes: int) -> Expr:
    """Two lanes of a folded state, in one vector. Row 0 is on both sides."""
    (first, side), (second, other_side) = map(folded_place, lanes)
    if lanes[0] < SIDE:
        side = other_side
    if side == other_side:
        return vectors[first].apply("unpack_high" if side else "unpack_low", vectors[second])
    if side:
        return vectors[second].apply("align_bytes", vectors[first], WORD)
    return vectors[first].apply("unpack_low", _exchange_sides(vectors[second]))


def _exchange_sides(vector: Expr) -> Expr:
    picks = [at % LANE ^ WORD for at in range(vector.size)]
    return vector.apply("shuffle_bytes", vector.builder.constant("other_word", picks))


def folded_rounds(vectors: Sequence[Expr]) -> list[Expr]:
    """Each 128 bits belong to a state of their own."""
    k, size = vectors[0].builder, vectors[0].size
    constants = k.table("round_constants", round_constants())
    carried = [k.variable(f"lanes{i}", vector) for i, vector in enumerate(vectors)]
    with k.loop("round_at", constants.size, WORD) as at:
        k.note("One round: theta, rho, pi, chi and iota, with rows y and -y in the same registers.")
        result = _folded_round([variable.get() for variable in carried])
        result[2 * SIDE] ^= constants.broadcast(at, size)
        for variable, value in zip(carried, result, strict=True):
            variable.set(value)
    return [variable.get() for variable in carried]


def _folded_round(vectors: Sequence[Expr]) -> list[Expr]:
    sums = [vectors[x] ^ vectors[SIDE + x] for x in range(SIDE)]
    parities = [
        (both ^ _exchange_sides(both) ^ row_0).named("parity")
        for both, row_0 in zip(sums, vectors[2 * SIDE :], strict=True)
    ]
    theta = [[parities[x - 1], rotate_right(parities[(x + 1) % SIDE], -1)] for x in range(SIDE)]
    if not vectors[0].builder.target.has("ternary"):
        theta = [[total(terms).named("theta")] for terms in theta]
    mixed = [total([vector, *theta[i % SIDE]]) for i, vector in enumerate(vectors)]
    turns = dict(MOVES.values())

    def turned(vector: Expr, *lanes: int) -> Expr:
        counts = [-turns[lane] % 64 for lane in lanes] * (vector.size // LANE)
        right = lane_numbers(vector.builder, "turns", counts, 64)
        if vector.builder.target.has("rotate_right_by"):
            return vector.apply("rotate_right_by", right).named("turned")
        left = lane_numbers(vector.builder, "turns_back", [64 - count for count in counts], 64)
        return (vector >> right | vector << left).named("turned")

    for n, rows in enumerate(ROW_PAIRS[:-1]):
        for x in range(SIDE):
            mixed[SIDE * n + x] = turned(mixed[SIDE * n + x], *(x + SIDE * y for y in rows))

    def moved(x: int, rows: tuple[int, int]) -> Expr:
        """Pi takes both lanes from row x. Those of row 0 turn only now, two at a time."""
        sources = [MOVES[x + SIDE * y][0] for y in rows]
        if sources == [0, 0]:
            return mixed[2 * SIDE]
        pair = _side_by_side(mixed, *sources)
        return pair if x else turned(pair, *sources)

    return [lane for rows in ROW_PAIRS for lane in chi([moved(x, rows) for x in range(SIDE)])]
