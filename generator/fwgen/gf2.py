"""Linear maps over GF(2), at generation time. A matrix lists the image of each bit."""

from collections import Counter
from collections.abc import Sequence
from functools import cache, reduce
from itertools import combinations
from operator import xor
from typing import NamedTuple

Matrix = tuple[int, ...]


def ones(number: int) -> list[int]:
    return [i for i in range(number.bit_length()) if number >> i & 1]


def image(matrix: Sequence[int], vector: int) -> int:
    return reduce(xor, (matrix[i] for i in ones(vector)), 0)


def inverse(matrix: Sequence[int]) -> Matrix:
    """By Gauss-Jordan on whole rows; SymPy's takes a third of a second at this size."""
    size = len(matrix)
    rows = [row | 1 << size + i for i, row in enumerate(matrix)]
    for column in range(size):
        pivot = rows.pop(next(i for i in range(column, size) if rows[i] >> column & 1))
        rows = [row ^ pivot * (row >> column & 1) for row in rows]
        rows.insert(column, pivot)
    return tuple(row >> size for row in rows)


def product(a: int, b: int) -> int:
    """Of polynomials."""
    return reduce(xor, (a << i for i in ones(b)), 0)


def remainder(a: int, modulus: int) -> int:
    while (excess := a.bit_length() - modulus.bit_length()) >= 0:
        a ^= modulus << excess
    return a


class Network(NamedTuple):
    """Signals are the inputs, and then each sum of two earlier ones. None is an output of zero."""

    sums: tuple[tuple[int, int], ...]
    outputs: tuple[int | None, ...]


@cache
def network(matrix: Matrix, outputs: int) -> Network:
    """Paar's rule: the pair that most outputs share is added first."""
    rows = [[i for i, column in enumerate(matrix) if column >> bit & 1] for bit in range(outputs)]
    sums: list[tuple[int, int]] = []
    while pairs := Counter(pair for row in rows for pair in combinations(row, 2)):
        [(pair, _)] = pairs.most_common(1)
        for row in rows:
            if set(pair) <= set(row):
                row[:] = [*(i for i in row if i not in pair), len(matrix) + len(sums)]
        sums.append(pair)
    return Network(tuple(sums), tuple(row[0] if row else None for row in rows))
