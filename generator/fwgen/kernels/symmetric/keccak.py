"""Keccak-f[1600], on one state or on several side by side.

Side by side, a lane is a vector with a word of each.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

from fwgen.ir.builder import Builder, Out
from fwgen.ir.expr import Carried, Expr
from fwgen.ir.span import Span
from fwgen.kernels.lanes import WORD, load, load_each, rotate_right, store
from fwgen.kernels.symmetric.keccak_folded import can_fold, permute_alone
from fwgen.kernels.symmetric.keccak_in_place import round_in_place
from fwgen.kernels.symmetric.keccak_steps import LANES, MOVES, chi, round_constants
from fwgen.kernels.vectors import total


def _theta(lane: Callable[[int], Expr]) -> list[tuple[Expr, ...]]:
    """The two terms that theta adds to each column."""
    parities = [total(map(lane, range(x, LANES, 5))).named("parity") for x in range(5)]
    return [(parities[x - 1], rotate_right(parities[(x + 1) % 5], -1)) for x in range(5)]


def _summed_theta(lane: Callable[[int], Expr]) -> list[tuple[Expr, ...]]:
    return [(total(terms).named("theta"),) for terms in _theta(lane)]


def _rows(
    lane: Callable[[int], Expr], theta: Sequence[Sequence[Expr]], constant: Callable[[], Expr]
) -> Iterator[Expr]:
    """The rest of a round. Each lane is computed only when it is asked for."""
    for start in range(0, LANES, 5):
        row = [
            rotate_right(total([lane(source), *theta[source % 5]]), -turn).named("turned")
            for source, turn in (MOVES[start + x] for x in range(5))
        ]
        for x, mixed in enumerate(chi(row)):
            yield mixed if start + x else mixed ^ constant()


def state_size(ways: int) -> int:
    """One state alone has a spare word, so that it can be stored in pairs."""
    return WORD * (LANES + 1 if ways == 1 else LANES * ways)


def fits_in_registers(k: Builder) -> bool:
    return k.target.vector_registers > LANES


def permute(k: Builder, state: Span) -> None:
    ways = state.size // (WORD * LANES)
    body = partial(_in_registers if fits_in_registers(k) else _in_memory, WORD * ways)
    k.subroutine(
        "keccak_f" if ways == 1 else f"keccak_f_x{ways}",
        "Apply Keccak-f[1600] to " + ("state." if ways == 1 else f"{ways} interleaved states."),
        permute_alone if ways == 1 and can_fold(k) else body,
        state=Out(state),
    )


def _in_memory(width: int, k: Builder, state: Span) -> None:
    constants = k.table("round_constants", round_constants())
    other = k.scratch("other_state", LANES * width)
    with k.loop("round_at", constants.size, 2 * WORD) as at:
        for i, (source, to) in enumerate([(state, other), (other, state)]):

            def lane(number: int, source: Span = source) -> Expr:
                return load(source, width * number, width)

            k.note("Theta's sums of columns.")
            theta = _summed_theta(lane)
            k.note("Theta, rho, pi, chi and iota, a row at a time, into the other copy.")
            constant = partial(load_each, constants.part(WORD * i), at, width)
            for number, value in enumerate(_rows(lane, theta, constant)):
                store(to, width * number, value)


def _ternary_round(k: Builder, state: Sequence[Carried], constant: Callable[[], Expr]) -> None:
    """One operation adds both of theta's terms."""
    k.note("One round: theta, rho, pi, chi and iota, with every lane in a register.")
    lane = [variable.get() for variable in state].__getitem__
    for variable, value in zip(state, list(_rows(lane, _theta(lane), constant)), strict=True):
        variable.set(value)


def _in_registers(stride: int, k: Builder, state: Span) -> None:
    constants, width = k.table("round_constants", round_constants()), max(stride, 16)
    read = state.broadcast if stride == WORD else state.load
    carried = [k.variable(f"lane{i}", read(stride * i, width)) for i in range(LANES)]
    with k.loop("round_at", constants.size, WORD) as at:
        one_round = _ternary_round if k.target.has("ternary") else round_in_place
        one_round(k, carried, partial(load_each, constants, at, width))
    lanes = [variable.get() for variable in carried]
    if stride == WORD:
        pairs = zip(lanes[::2], [*lanes[1::2], lanes[-1]], strict=True)
        lanes = [even.apply("unpack_low", odd) for even, odd in pairs]
    for i, value in enumerate(lanes):
        state.store(width * i, value)
