"""Fields of 256 elements, at generation time. Bit i of an element is the coefficient of z^i."""

from dataclasses import dataclass
from functools import cache, reduce
from operator import xor

UNITS = 255


@dataclass(frozen=True)
class Field:
    modulus: int

    def product(self, a: int, b: int) -> int:
        result = 0
        for bit in reversed(range(8)):
            result = result << 1 ^ self.modulus * (result >> 7) ^ a * (b >> bit & 1)
        return result

    def power(self, base: int, exponent: int) -> int:
        """Of a nonzero base, unless the exponent is from 1 to 254."""
        result = 1
        for bit in f"{exponent % UNITS:b}":
            result = self.product(result, result)
            if bit == "1":
                result = self.product(result, base)
        return result

    def at(self, polynomial: int, point: int) -> int:
        """The value of a polynomial over GF(2)."""
        terms = (i for i in range(polynomial.bit_length()) if polynomial >> i & 1)
        return reduce(xor, (self.power(point, i) for i in terms), 0)


AES_FIELD = Field(0x11B)


@cache
def isomorphism(source: Field, to: Field) -> bytes:
    """The image of each element. It takes z to the least root of its modulus."""
    root = next(x for x in range(1, 256) if to.at(source.modulus, x) == 0)
    return bytes(to.at(element, root) for element in range(256))
