"""Two Keccak states side by side.

With 256-bit vectors and only sixteen of them, the two are folded: a vector has lane x of row y from
both, and then lane x of row -y from both. Chi acts within rows, so it then does two at once.
"""

from dataclasses import dataclass

from fwgen.ir.builder import Builder, Out
from fwgen.ir.expr import Expr
from fwgen.ir.span import Span
from fwgen.kernels.lanes import WORD, rotate_right
from fwgen.kernels.symmetric import keccak
from fwgen.kernels.vectors import LANE, Vectors, gather_lanes, lane_numbers

SIDE = 5
_FOLDED = 2 * LANE
# Row 0 comes last, as its lanes have the shortest way into the next round's sums.
_ROW_PAIRS = ((1, 4), (2, 3), (0, 0))


@dataclass(frozen=True)
class StatePair:
    span: Span
    is_folded: bool

    @classmethod
    def new(cls, k: Builder) -> "StatePair":
        folded = k.target.vector_size == _FOLDED
        size = len(_ROW_PAIRS) * SIDE * _FOLDED if folded else keccak.state_size(2)
        return cls(k.scratch("sponges", size), folded)

    def lane(self, x: Expr | int, y: int) -> Span:
        """A word of each state."""
        if not self.is_folded:
            return self.span.part(SIDE * y * LANE).part(x * LANE, LANE)
        pair, half = _place_of_row(y)
        return self.span.part(SIDE * pair * _FOLDED + half * LANE).part(x * _FOLDED, LANE)

    def permute(self) -> None:
        k = self.span.builder
        if self.is_folded:
            contract = "Apply Keccak-f[1600] to two states, with rows y and -y in the same vectors."
            k.subroutine("keccak_f_folded", contract, _permute_folded, state=Out(self.span))
        else:
            keccak.permute(k, self.span)


def _place_of_row(y: int) -> tuple[int, int]:
    return next((n, rows.index(y)) for n, rows in enumerate(_ROW_PAIRS) if y in rows)


def _permute_folded(k: Builder, state: Span) -> None:
    constants = k.table("round_constants", keccak.round_constants())
    one, other = Vectors(state, _FOLDED), Vectors(k.scratch("other_state", state.size), _FOLDED)
    lanes = [*(one[n] for n in range(2 * SIDE)), *(_in_both_halves(one, x) for x in range(SIDE))]
    carried = [k.variable("parity", parity) for parity in _parities(lanes)]
    with k.loop("round_at", constants.size, 2 * WORD) as at:
        parities = [variable.get() for variable in carried]
        for i, (source, to) in enumerate([(one, other), (other, one)]):
            k.note("A round into the other copy, and then the sums of its columns.")
            lanes = _round(source, parities, constants.part(WORD * i).broadcast(at, _FOLDED))
            for n, lane in enumerate(lanes):
                to[n] = lane
            parities = _parities(lanes)
        for variable, parity in zip(carried, parities, strict=True):
            variable.set(parity)


def _parities(lanes: list[Expr]) -> list[Expr]:
    """Each in both halves."""
    sums = (lanes[x] ^ lanes[SIDE + x] for x in range(SIDE))
    return [
        (pairs ^ gather_lanes([(pairs, 1), (pairs, 0)], pairs) ^ row_0).named("parity")
        for pairs, row_0 in zip(sums, lanes[2 * SIDE :], strict=True)
    ]


def _in_both_halves(state: Vectors, lane: int) -> Expr:
    return StatePair(state.span, True).lane(lane % SIDE, lane // SIDE).broadcast(0, _FOLDED, 128)


def _round(state: Vectors, parities: list[Expr], constant: Expr) -> list[Expr]:
    theta = [parities[x - 1] ^ rotate_right(parities[(x + 1) % SIDE], -1) for x in range(SIDE)]

    def after_theta(lane: int) -> tuple[Expr, int]:
        (pair, half), x = _place_of_row(lane // SIDE), lane % SIDE
        vector = _in_both_halves(state, x) if lane < SIDE else state[SIDE * pair + x]
        return vector ^ theta[x], half

    def moved(low: int, high: int) -> Expr:
        """What rho and pi bring to these two lanes."""
        (first, first_turn), (second, second_turn) = keccak.MOVES[low], keccak.MOVES[high]
        if low == high:
            return rotate_right(_in_both_halves(state, first) ^ theta[first % SIDE], -first_turn)
        both = gather_lanes([after_theta(first), after_theta(second)], constant)
        turns = [turn % 64 for turn in (first_turn, first_turn, second_turn, second_turn)]
        left = lane_numbers(both.builder, "turns", turns, 64)
        right = lane_numbers(both.builder, "turns_back", [64 - turn for turn in turns], 64)
        return both << left | both >> right

    lanes: list[Expr] = []
    for low, high in _ROW_PAIRS:
        lanes += keccak.chi(
            [moved(SIDE * low + x, SIDE * high + x).named("turned") for x in range(SIDE)]
        )
    lanes[2 * SIDE] ^= constant
    return lanes
