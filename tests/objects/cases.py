"""Seeded calls of every function in a manifest."""

import random
from dataclasses import dataclass

from objects.bundles import Function


@dataclass(frozen=True)
class Case:
    """`values` has the bytes of each argument. A number has four, little-endian."""

    function: Function
    values: tuple[bytes, ...]


def cases(bundle, secrets="random"):
    """`secrets` is "zeros", "ones" or a seed. The public values do not depend on it."""
    made = []
    for function in bundle.functions:
        public, secret = random.Random(function.kernel), _source(secrets)
        has_number = any(a.is_number and not a.secret for a in function.arguments)
        for number in _numbers(bundle.r) if has_number else [0]:
            values = (
                number.to_bytes(4, "little")
                if argument.is_number and not argument.secret
                else _value(bundle, argument, secret if argument.secret else public.getrandbits)
                for argument in function.arguments
            )
            made.append(Case(function, tuple(values)))
    return made


def _numbers(r):
    """Between them, each binary digit of a count below r is both set and clear."""
    top = 1 << r.bit_length() - 1
    return [0, top - 1, top, 2**32 - 1]


def _source(secrets):
    fixed = {"zeros": lambda _: 0, "ones": lambda bits: 2**bits - 1}
    return fixed.get(secrets) or random.Random(secrets).getrandbits


def _value(bundle, argument, draw):
    size = 4 if argument.is_number else argument.size
    return draw(bundle.r if argument.type == "poly" else 8 * size).to_bytes(size, "little")
