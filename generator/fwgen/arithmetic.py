"""Integer rounding, and number theory for small numbers.

SymPy has the latter, but importing it takes longer than generating a small scheme.
"""

from math import isqrt


def ceil_div(value: int, unit: int) -> int:
    return -(-value // unit)


def round_up(value: int, unit: int) -> int:
    return ceil_div(value, unit) * unit


def index_bits(length: int) -> int:
    """The bits that an index below `length` takes, and at least one."""
    return max(1, (length - 1).bit_length())


def floor_root(number: int, degree: int) -> int:
    root = 0
    for bit in reversed(range(ceil_div(number.bit_length(), degree))):
        if (root | 1 << bit) ** degree <= number:
            root |= 1 << bit
    return root


def prime_factors(number: int) -> list[int]:
    """In ascending order, each as often as it divides."""
    least = next((each for each in range(2, isqrt(number) + 1) if number % each == 0), number)
    return [least, *prime_factors(number // least)] if number > 1 else []


def is_prime(number: int) -> bool:
    return len(prime_factors(number)) == 1


def order_of_two(modulus: int) -> int:
    """The least positive exponent that takes 2 to 1, for an odd modulus."""
    order = modulus
    for prime in set(prime_factors(modulus)):  # Euler's totient
        order -= order // prime
    for prime in prime_factors(order):
        if pow(2, order // prime, modulus) == 1:
            order //= prime
    return order
