"""Keccak-f[1600] as a circuit: a lane is two words, and chi's 50 products are whole vectors."""

from fwgen.arithmetic import round_up
from fwgen.ir.builder import Builder, Out
from fwgen.ir.expr import Expr
from fwgen.ir.span import Span
from fwgen.kernels.lanes import WORD as LANE_SIZE
from fwgen.kernels.masked.transpose import WORD_BITS
from fwgen.kernels.symmetric.keccak_steps import LANES, MOVES, round_constants
from fwgen.kernels.vectors import total
from fwgen.targets.circuit import WORD_SIZE

STATE_SIZE = LANES * LANE_SIZE
_COLUMN = 5 * LANE_SIZE
Lane = list[Expr]  # its low word and its high word


def permute(k: Builder, state: Span) -> None:
    k.subroutine("keccak_f", "Apply Keccak-f[1600] to state.", _permute, state=Out(state))


def _permute(k: Builder, state: Span) -> None:
    """The rounds keep the state by columns, so chi's operands are the same array at two offsets."""
    size = k.target.vector_size
    whole = round_up(STATE_SIZE, size)
    constants = k.table("round_constants", round_constants())
    columns, products = k.scratch("columns", whole), k.scratch("products", whole)
    turned = k.scratch("turned", whole + 2 * _COLUMN)
    for unused in range(STATE_SIZE + 2 * _COLUMN, turned.size, WORD_SIZE):
        turned.store_word(unused, k.number(0), WORD_SIZE)
    _transpose(columns, state)
    with k.loop("round_at", constants.size, LANE_SIZE) as round_at:
        _theta_rho_pi(turned, columns)
        k.note("Chi.")
        with k.loop("at", whole, size) as at:
            next_one, after = (turned.part(_COLUMN * i).load(at, size) for i in (1, 2))
            products.store(at, next_one.apply("and_not", after))
        with k.loop("at", whole, size) as at:
            columns.store(at, turned.load(at, size) ^ products.load(at, size))
        k.note("Iota.")
        _store(columns, 0, _xor(_load(columns, 0), _load(constants.part(round_at, LANE_SIZE), 0)))
    _transpose(state, columns)


def _theta_rho_pi(turned: Span, columns: Span) -> None:
    """The first two columns are repeated after the last."""
    k = columns.builder
    parities, theta = k.scratch("parities", _COLUMN), k.scratch("theta", _COLUMN)
    k.note("Theta's sums of columns.")
    with k.loop("x", 5) as x:
        column = columns.part(x * _COLUMN, _COLUMN)
        sums = _xor(*(_load(column, y) for y in range(5)))
        _store(parities.part(x, LANE_SIZE, LANE_SIZE), 0, sums)
    for i in range(5):
        left, right = (_load(parities, (i + step) % 5) for step in (-1, 1))
        _store(theta, i, _xor(left, _rotate_left(right, 1)))
    k.note("Theta, rho and pi.")
    for to, (source, turn) in MOVES.items():
        lane = _xor(_load(columns, _by_columns(source)), _load(theta, source % 5))
        lane = _rotate_left(lane, turn)
        for place in range(_by_columns(to), LANES + 2 * 5, LANES):
            _store(turned, place, lane)


def _by_columns(lane: int) -> int:
    return lane % 5 * 5 + lane // 5


def _transpose(to: Span, source: Span) -> None:
    k = to.builder
    with k.loop("x", _COLUMN, LANE_SIZE) as x, k.loop("y", _COLUMN, LANE_SIZE) as y:
        _store(to.part(x * 5 + y, LANE_SIZE), 0, _load(source.part(y * 5 + x, LANE_SIZE), 0))


def _load(lanes: Span, number: int) -> Lane:
    return [lanes.load_word(LANE_SIZE * number + at, WORD_SIZE) for at in (0, WORD_SIZE)]


def _store(lanes: Span, number: int, lane: Lane) -> None:
    for at, word in zip((0, WORD_SIZE), lane, strict=True):
        lanes.store_word(LANE_SIZE * number + at, word, WORD_SIZE)


def _xor(*lanes: Lane) -> Lane:
    return [total(words) for words in zip(*lanes, strict=True)]


def _rotate_left(lane: Lane, count: int) -> Lane:
    words, bits = divmod(count, WORD_BITS)
    low, high = lane[::-1] if words % 2 else lane
    if not bits:
        return [low, high]
    return [a << bits ^ b >> WORD_BITS - bits for a, b in ((low, high), (high, low))]
