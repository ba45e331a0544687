"""The generator's number theory agrees with SymPy's."""

from sympy import factorint, integer_nthroot, isprime, n_order

from fwgen.arithmetic import floor_root, is_prime, order_of_two, prime_factors
from fwgen.params.kem import MAX_R

NUMBERS = [*range(1, 1200), *range(MAX_R - 200, MAX_R + 1), 1093**2]


def test_factors_and_primes():
    assert not is_prime(0)
    for number in NUMBERS:
        assert prime_factors(number) == factorint(number, multiple=True)
        assert is_prime(number) == isprime(number)


def test_roots():
    for number in (0, *NUMBERS, 409 << 192):
        for degree in (2, 3):
            assert floor_root(number, degree) == integer_nthroot(number, degree)[0]


def test_the_order_of_two():
    assert order_of_two(1) == 1
    for modulus in NUMBERS[1:]:
        if modulus % 2:
            assert order_of_two(modulus) == n_order(2, modulus)
