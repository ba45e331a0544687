"""HQC's code: a shortened Reed-Solomon code outside, and repeated Reed-Muller words inside."""

from dataclasses import dataclass
from functools import cached_property

from fwgen.gf256 import Field

FIELD = Field(0x11D)
ALPHA = 2
RM_BYTES = 16  # of one word of RM(1, 7)
Matrix = list[list[int]]  # row i is what input symbol i is multiplied by, for each output


@dataclass(frozen=True)
class CodePlan:
    """A codeword is its parity symbols and then the message. Lists go from the constant term up."""

    length: int
    dimension: int
    copies: int

    @property
    def checks(self) -> int:
        return self.length - self.dimension

    @property
    def delta(self) -> int:
        """How many wrong symbols it corrects."""
        return self.checks // 2

    @property
    def block_size(self) -> int:
        """The bytes that one symbol becomes."""
        return RM_BYTES * self.copies

    @property
    def size(self) -> int:
        return self.length * self.block_size

    @cached_property
    def generator(self) -> list[int]:
        """The product of Y + alpha^i, for i from 1 to the number of checks."""
        product = [1]
        for i in range(1, self.checks + 1):
            product = _plus_multiple([0, *product], FIELD.power(ALPHA, i), [*product, 0])
        return product

    @cached_property
    def parity_matrix(self) -> Matrix:
        """Row i is Y^(checks + i) modulo the generator."""
        rows = [self.generator[:-1]]
        while len(rows) < self.dimension:
            rows.append(_plus_multiple([0, *rows[-1][:-1]], rows[-1][-1], rows[0]))
        return rows

    @cached_property
    def syndrome_matrix(self) -> Matrix:
        points = range(1, self.checks + 1)
        return [[FIELD.power(ALPHA, i * j) for j in points] for i in range(self.length)]

    def at_message_places(self, exponents: range) -> Matrix:
        """These powers of alpha^-j, for each place j of the message."""
        places = range(self.checks, self.length)
        return [[FIELD.power(ALPHA, -j * exponent) for j in places] for exponent in exponents]


def _plus_multiple(first: list[int], factor: int, second: list[int]) -> list[int]:
    return [a ^ FIELD.product(factor, b) for a, b in zip(first, second, strict=True)]
