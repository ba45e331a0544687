"""Two Keccak states side by side.

With vectors of 256 bits or more, the two are folded: a vector has lane x of row y from both, and
then lane x of row -y from both.
"""

from dataclasses import dataclass

from fwgen.ir.builder import Builder, Out
from fwgen.ir.expr import Expr
from fwgen.ir.span import Span
from fwgen.kernels.lanes import WORD, rotate_right
from fwgen.kernels.symmetric import keccak
from fwgen.kernels.symmetric.keccak_folded import ROW_PAIRS, can_fold, folded_place, folded_rounds
from fwgen.kernels.symmetric.keccak_steps import MOVES, SIDE, chi, round_constants
from fwgen.kernels.vectors import LANE, Vectors, gather_lanes, lane_numbers

_FOLDED = 2 * LANE


@dataclass(frozen=True)
class StatePair:
    span: Span
    is_folded: bool

    @classmethod
    def new(cls, k: Builder) -> "StatePair":
        folded = k.target.vector_size >= _FOLDED
        size = len(ROW_PAIRS) * SIDE * _FOLDED if folded else keccak.state_size(2)
        return cls(k.scratch("sponges", size), folded)

    def lane(self, x: Expr | int, y: int) -> Span:
        """A word of each state."""
        if not self.is_folded:
            return self.span.part(SIDE * y * LANE).part(x * LANE, LANE)
        first, half = folded_place(SIDE * y)
        return self.span.part(first * _FOLDED + half * LANE).part(x * _FOLDED, LANE)

    def permute(self) -> None:
        k = self.span.builder
        if self.is_folded:
            contract = "Apply Keccak-f[1600] to two states, with rows y and -y in the same vectors."
            body = _in_registers if can_fold(k) else _in_memory
            k.subroutine("keccak_f_folded", contract, body, state=Out(self.span))
        else:
            keccak.permute(k, self.span)


def _in_registers(k: Builder, state: Span) -> None:
    """Exchanging the middle words gives each state 128 bits, within which shuffles are quick."""
    vectors, middle = (
        Vectors(state, _FOLDED),
        lane_numbers(k, "middle", [0, 1, 4, 5, 2, 3, 6, 7], 32),
    )
    exchanged = [middle.apply("permute_lanes", lane).view(64) for lane in _loaded(vectors)]
    for n, vector in enumerate(folded_rounds(exchanged)):
        vectors[n] = middle.apply("permute_lanes", vector)


def _loaded(state: Vectors) -> list[Expr]:
    return [*(state[n] for n in range(2 * SIDE)), *(_in_both_halves(state, x) for x in range(SIDE))]


def _in_memory(k: Builder, state: Span) -> None:
    constants = k.table("round_constants", round_constants())
    one, other = Vectors(state, _FOLDED), Vectors(k.scratch("other_state", state.size), _FOLDED)
    carried = [k.variable("parity", parity) for parity in _parities(_loaded(one))]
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
        (place, half), x = folded_place(lane), lane % SIDE
        vector = _in_both_halves(state, x) if lane < SIDE else state[place]
        return vector ^ theta[x], half

    def moved(low: int, high: int) -> Expr:
        """What rho and pi bring to these two lanes."""
        (first, first_turn), (second, second_turn) = MOVES[low], MOVES[high]
        if low == high:
            return rotate_right(_in_both_halves(state, first) ^ theta[first % SIDE], -first_turn)
        both = gather_lanes([after_theta(first), after_theta(second)], constant)
        turns = [turn % 64 for turn in (first_turn, first_turn, second_turn, second_turn)]
        left = lane_numbers(both.builder, "turns", turns, 64)
        right = lane_numbers(both.builder, "turns_back", [64 - turn for turn in turns], 64)
        return both << left | both >> right

    lanes: list[Expr] = []
    for low, high in ROW_PAIRS:
        lanes += chi([moved(SIDE * low + x, SIDE * high + x).named("turned") for x in range(SIDE)])
    lanes[2 * SIDE] ^= constant
    return lanes
