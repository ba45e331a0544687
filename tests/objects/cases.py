"""Seeded calls of every function in a manifest."""

import random
from dataclasses import dataclass

from objects.bundles import Function

# Runs of ones take every piece of a copy.
_SIZES = (0, 1, 3, 7, 15, 31, 63, 64, 255)
_LARGE = 2047
_BUDGET = 200  # blocks: a stream runs out in its second large read
_STREAM_BYTES = 1 << 14


@dataclass(frozen=True)
class Case:
    """`values` has the bytes of each argument, little-endian. A number has four.

    A generator's are its whole stream. A state has none: it is as the last call left it.
    """

    function: Function
    values: tuple[bytes, ...]


def cases(bundle, secrets="random", *, brief=False, bad_streams=True):
    """`secrets` is "zeros", "ones" or a seed. The public values do not depend on it.

    The `brief` ones are for checks that stop after every instruction.
    """
    made = []
    for function in bundle.functions:
        if starter := bundle.starter_of(function):
            made.append(_case(bundle, starter, secrets, _BUDGET))
        own = [_case(bundle, function, secrets, n) for n in _numbers(bundle, function, brief)]
        made += own
        if function.takes("rng") and bad_streams and not brief:
            made += _with_bad_streams(own[0])
    return made


def _numbers(bundle, function, brief):
    if function.takes("size"):
        # A sponge is slow to follow, and has no wide batches to reach.
        is_sponge = any(argument.name == "in_size" for argument in function.arguments)
        large = [] if is_sponge else [_LARGE] * (2 if function.takes("state") else 1)
        return [191, *large] if brief else [*_SIZES, *large]
    if not any(argument.is_number and not argument.secret for argument in function.arguments):
        return [0]
    if not function.takes("poly"):
        return [2**32 - 1]
    # Between them, each binary digit of a count below r is both set and clear.
    top = 1 << bundle.r.bit_length() - 1
    return [0, top - 1, top, 2**32 - 1]


def _with_bad_streams(case):
    """A generator that fails at once, one that fails later, and two that are stuck."""
    out, stream = case.values
    streams = (b"", stream[:40], bytes(len(stream)), b"\xff" * len(stream))
    return [Case(case.function, (out, bad)) for bad in streams]


def _case(bundle, function, secrets, number):
    public, secret = random.Random(function.kernel).getrandbits, _source(secrets)

    def value(argument):
        if argument.type == "state":
            return b""
        if argument.is_number and not argument.secret:
            return number.to_bytes(4, "little")
        if argument.name in ("indices", "bits") and not argument.written:
            return _sample(bundle.sampler_of(function), argument, secrets)
        draw = secret if argument.secret else public
        if argument.type == "rng" and function.declassified:
            draw = random.Random(secrets).getrandbits  # it would give up on a stuck stream
        size = _size(argument, number)
        return draw(bundle.r if argument.type == "poly" else 8 * size).to_bytes(size, "little")

    return Case(function, tuple(map(value, function.arguments)))


def _size(argument, number):
    if argument.length:
        return (number + 7) // 8 if argument.length_in_bits else number * argument.size
    return {"uint32": 4, "rng": _STREAM_BYTES}.get(argument.type, argument.size)


def _source(secrets):
    fixed = {"zeros": lambda _: 0, "ones": lambda bits: 2**bits - 1}
    return fixed.get(secrets) or random.Random(secrets).getrandbits


def _sample(sampler, argument, secrets):
    """A conversion's input must be a sample."""
    every, weight = range(sampler["length"]), sampler["weight"]
    ends = {"zeros": every[:weight], "ones": every[-weight:]}
    indices = ends.get(secrets) or random.Random(secrets).sample(every, weight)
    if argument.name == "indices":
        return b"".join(index.to_bytes(4, "little") for index in indices)
    return sum(1 << index for index in indices).to_bytes(argument.size, "little")
