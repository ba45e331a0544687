"""A round of Keccak-f[1600] in an order that leaves each lane in its own register, with no moves.

Chi can overwrite the last three lanes of a row, but needs the first two until its end. So rho and
pi park those two in the next row, or for the last row in spare registers.
"""

from collections.abc import Callable, Iterator, Sequence

from fwgen.ir.builder import Builder
from fwgen.ir.expr import Carried, Expr
from fwgen.kernels.lanes import rotate_right
from fwgen.kernels.symmetric.keccak_steps import LANES, MOVES, SIDE
from fwgen.kernels.vectors import total

_PARKED = {lane: lane + SIDE * (lane % SIDE < 2) for lane in range(LANES)}


def _in_turn() -> Iterator[int]:
    """The lanes, so that each is parked in a place that has been read."""
    left = dict(_PARKED)
    while left:
        unread = {MOVES[lane][0]: lane for lane in left}
        lane = next(lane for lane, place in left.items() if unread.get(place, lane) == lane)
        del left[lane]
        yield lane


def _fuses(value: Expr) -> bool:
    return value.builder.target.has("xor_three", value.size)


def _parity(column: Sequence[Expr]) -> Expr:
    if _fuses(column[0]):
        return column[0].apply("xor_three", *column[1:3]).apply("xor_three", *column[3:])
    return total(column)


def _theta(left: Expr, right: Expr) -> Expr:
    return left.apply("xor_rotated", right) if _fuses(left) else rotate_right(right, -1) ^ left


def _turned(lane: Expr, theta: Expr, turn: int) -> Expr:
    if turn and _fuses(lane):
        return lane.apply("rotate_xor", theta, -turn % 64)
    return rotate_right(lane ^ theta, -turn)


def _chi(own: Expr, second: Expr, third: Expr) -> Expr:
    if _fuses(own):
        return own.apply("xor_and_not", second, third)
    return own ^ second.apply("and_not", third)


def round_in_place(k: Builder, state: Sequence[Carried], constant: Callable[[], Expr]) -> None:
    with k.pinned():
        k.note("Theta's sums of columns.")
        lanes = [variable.get() for variable in state]
        parities = [_parity(lanes[x::SIDE]).named("parity") for x in range(SIDE)]
        theta = {  # in this order each but the first ends a parity's life
            x: _theta(parities[x - 1], parities[(x + 1) % SIDE]).named("theta")
            for x in (0, 2, 4, 1, 3)
        }
        k.note("Theta, rho and pi. The first two lanes of each row wait in the next row.")
        spare = {}
        for lane in _in_turn():
            source, turn = MOVES[lane]
            turned = _turned(lanes[source], theta[source % SIDE], turn)
            if _PARKED[lane] < LANES:
                state[_PARKED[lane]].set(turned)
            else:
                spare[lane] = turned.named("spare")
        k.note("Chi and iota.")
        for start in range(0, LANES, SIDE):
            own = range(start, start + SIDE)
            row = [spare[lane] if lane in spare else state[_PARKED[lane]].get() for lane in own]
            for x, lane in enumerate(own):
                mixed = _chi(row[x], row[(x + 1) % SIDE], row[(x + 2) % SIDE])
                state[lane].set(mixed if lane else mixed ^ constant())
