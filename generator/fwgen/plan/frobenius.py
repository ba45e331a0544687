"""Plans k-fold squaring, which for odd r moves coefficient i to i * 2^k mod r.

Let g = 2^k and l = 1/g mod r. Coefficient (t + u) l + v goes to t + u + v g. So 64 rows of the
input, starting l apart, are after a transposition 64-bit words of the output, starting g apart.
One such block, with origin t, has 512 columns. Blocks may overlap, as all their bits are right:
the plan is a few blocks whose words cover the output, and where to put each word.
"""

from bisect import bisect_right
from dataclasses import dataclass
from functools import cache

from fwgen.arithmetic import ceil_div

ROWS, COLUMNS = 64, 512
_REACH = ROWS - 7  # a word supplies each whole byte that begins in its first 57 bits
SMALLEST_PERMUTED_RING = 256
_ORIGINS_TRIED = 8

# Modelled cycles with 512-bit vectors. Narrower targets scale nearly alike, so all share one plan.
_SQUARE_FIXED, _SQUARE_PER_BIT = 40, 0.02
_PERMUTE_FIXED, _PERMUTE_PER_BIT, _PERMUTE_PER_BLOCK = 100, 0.045, 320


@dataclass(frozen=True)
class Window:
    """The coefficients that are wanted: `bits` of them, from x^first."""

    r: int
    first: int
    bits: int


@dataclass(frozen=True)
class Piece:
    """Word `column` of the blocks, less its low `shift` bits, goes to output byte `to`."""

    column: int
    shift: int
    to: int


@dataclass(frozen=True)
class Permutation:
    """k squarings at once, from blocks with these origins."""

    window: Window
    k: int
    origins: tuple[int, ...]

    def rows(self) -> list[int]:
        """The input exponent at which each row of each block starts."""
        r = self.window.r
        stride = pow(2, -self.k, r)
        return [(origin + row) * stride % r for origin in self.origins for row in range(ROWS)]

    def pieces(self) -> list[Piece]:
        """The fewest words that make the output, in ascending order."""
        r, first, step = self.window.r, self.window.first, pow(2, self.k, self.window.r)
        starts = [(t + v * step - first) % r for t in self.origins for v in range(COLUMNS)]
        words = sorted((start - turn, i) for i, start in enumerate(starts) for turn in (0, r))
        pieces, byte = [], 0
        while 8 * byte < self.window.bits:
            start, column = words[bisect_right(words, 8 * byte, key=lambda word: word[0]) - 1]
            pieces.append(Piece(column, 8 * byte - start, byte))
            byte = (start + ROWS) // 8
        return pieces


@dataclass(frozen=True)
class Route:
    """k squarings, as some permutations and then some single squarings."""

    permutations: tuple[Permutation, ...]
    squarings: int
    cycles: float


@cache
def route(window: Window, k: int) -> Route:
    """For some k the words bunch together; a few squarings more or less spread them out."""
    best = _route(window, [], k)
    if window.r % 2 == 0 or window.r < SMALLEST_PERMUTED_RING:
        return best
    least = _permutation_cycles(window, _fewest_blocks(window))
    splits = [([k - j], j) for j in range(min(k, 5))]
    splits += [([k - j, j], 0) for j in range(6, min(k, 30))]
    for steps, squarings in splits:
        if len(steps) * least + squarings * _square_cycles(window) < best.cycles:
            best = min(best, _route(window, steps, squarings), key=lambda option: option.cycles)
    return best


def _route(window: Window, steps: list[int], squarings: int) -> Route:
    permutations = [found for k in steps if (found := _cover(window, k))]
    if len(permutations) < len(steps):
        return Route((), 0, float("inf"))
    cycles = sum(_permutation_cycles(window, len(found.origins)) for found in permutations)
    return Route(tuple(permutations), squarings, cycles + squarings * _square_cycles(window))


def _square_cycles(window: Window) -> float:
    return _SQUARE_FIXED + _SQUARE_PER_BIT * window.bits


def _permutation_cycles(window: Window, blocks: int) -> float:
    return _PERMUTE_FIXED + _PERMUTE_PER_BIT * window.bits + _PERMUTE_PER_BLOCK * blocks


def _fewest_blocks(window: Window) -> int:
    return ceil_div(window.r, _REACH * COLUMNS)


@cache
def _cover(window: Window, k: int) -> Permutation | None:
    """The smallest grid of blocks that covers the window. Sets of positions are integers here."""
    r, step = window.r, pow(2, k, window.r)
    everything = (1 << r) - 1

    def turned(positions: int, by: int) -> int:
        positions <<= by % r
        return (positions | positions >> r) & everything

    block = (1 << _REACH) - 1
    for doubling in range(COLUMNS.bit_length() - 1):
        block |= turned(block, step << doubling)
    bytes_wanted = int.from_bytes(b"\1" * ceil_div(window.bits, 8), "little")
    fewest = _fewest_blocks(window)
    for count in range(fewest, 3 * fewest + 2):
        for tall in (n for n in range(1, count + 1) if count % n == 0):
            grid = [i % tall * _REACH + i // tall * COLUMNS * step for i in range(count)]
            holes = everything
            for origin in grid:
                holes &= ~turned(block, origin)
            for shift in (r * i // _ORIGINS_TRIED for i in range(_ORIGINS_TRIED)):
                if not turned(holes, shift - window.first) & bytes_wanted:
                    return Permutation(window, k, tuple((t + shift) % r for t in grid))
    return None
