"""What every form of Keccak-f[1600] shares. A state is 25 lanes, lane x + 5y at (x, y)."""

from collections.abc import Iterator, Sequence

from fwgen.ir.expr import Expr
from fwgen.kernels.lanes import WORD

LANES, SIDE, _ROUNDS = 25, 5, 24


def round_constants() -> bytes:
    constants, register = [0] * _ROUNDS, 1
    for step in range(7 * _ROUNDS):
        constants[step // 7] |= (register & 1) << 2 ** (step % 7) - 1
        register = register << 1 ^ 0x171 * (register >> 7)
    return b"".join(constant.to_bytes(WORD, "little") for constant in constants)


def _rho_and_pi() -> dict[int, tuple[int, int]]:
    """For each lane: where it comes from, and how far it turns to the left."""
    moves, x, y = {0: (0, 0)}, 1, 0
    for step in range(1, LANES):
        source, x, y = x + 5 * y, y, (2 * x + 3 * y) % 5
        moves[x + 5 * y] = source, step * (step + 1) // 2
    return moves


MOVES = _rho_and_pi()


def chi(row: Sequence[Expr]) -> Iterator[Expr]:
    return (row[(x + 1) % 5].apply("and_not", row[(x + 2) % 5]) ^ row[x] for x in range(5))
