"""A subfield of the palindromes that fits one word, with its two bases.

An element of GF(2^d) has the same coefficient at all exponents of one class, where the class of
+-2^e is e mod d. The sums of the classes (Gauss periods) are one basis. The powers of the first
period are the other, in which the element is a polynomial modulo that period's minimal polynomial.
"""

from dataclasses import dataclass

from fwgen import gf2

LARGEST_DEGREE = 63  # the modulus has one bit more


@dataclass(frozen=True)
class Subfield:
    """A matrix is a row of bits for each coordinate of its input."""

    degree: int
    classes: tuple[int, ...]  # of each exponent in the upper half
    modulus: int
    to_powers: tuple[int, ...]
    to_periods: tuple[int, ...]


def describe_subfield(r: int, degree: int) -> Subfield:
    """r is prime, 2 and -1 generate its nonzero residues, and `degree` divides (r - 1)/2."""
    half = r // 2
    class_of, exponent = [0] * r, 1
    for e in range(half):
        class_of[exponent] = class_of[-exponent] = e % degree
        exponent = 2 * exponent % r

    first_period = [e for e in range(1, r) if class_of[e] == 0]
    times_first_period = [0] * degree
    for coordinate in range(degree):
        at = pow(2, coordinate, r)
        for e in first_period:
            if e != at:
                times_first_period[class_of[at - e]] ^= 1 << coordinate

    powers = [2**degree - 1]  # the field's 1 is the sum of all periods
    for _ in range(degree):
        powers.append(gf2.image(times_first_period, powers[-1]))
    to_powers = gf2.inverse(powers[:-1])
    modulus = 1 << degree | gf2.image(to_powers, powers[-1])
    classes = tuple(class_of[half + 1 :])
    return Subfield(degree, classes, modulus, to_powers, tuple(powers[:-1]))
