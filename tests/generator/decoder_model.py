"""QC-MDPC decoding and BIKE on Python integers, from docs/decoder.md.

A block's counters are a list of planes: bit j of plane i is bit i of counter j.
"""

import hashlib
import struct

from ring_model import multiply

from fwgen.plan.decoder.model import AffineThreshold, FixedThreshold

PLANES = 8


def dense(indices):
    return sum(1 << index for index in indices)


def times(a, indices, r):
    product = 0
    for index in indices:
        product ^= a << index
    return (product ^ product >> r) & (1 << r) - 1


def syndrome_of(e, h, r):
    return times(e[0], h[0], r) ^ times(e[1], h[1], r)


def count(syndrome, indices, r):
    planes, doubled, ones = [0] * PLANES, syndrome | syndrome << r, (1 << r) - 1
    for index in indices:
        carry, plane = doubled >> index & ones, 0
        while carry:
            planes[plane], carry = planes[plane] ^ carry, planes[plane] & carry
            plane += 1
    return planes


def as_bytes(planes, r):
    return bytes(sum((plane >> j & 1) << i for i, plane in enumerate(planes)) for j in range(r))


def at_least(planes, threshold, r):
    if threshold >> PLANES > 0:
        return 0
    result = (1 << r) - 1
    for i, plane in enumerate(planes):
        result = result & plane if max(threshold, 0) >> i & 1 else result | plane
    return result


def largest(planes):
    value, leaders = 0, -1
    for i in reversed(range(PLANES)):
        if leaders & planes[i]:
            value, leaders = value | 1 << i, leaders & planes[i]
    return value


def threshold(rule, iteration, weight, counters):
    if isinstance(rule, AffineThreshold):
        return max(rule.multiplier * weight + rule.addend >> rule.shift, rule.floor)
    if isinstance(rule, FixedThreshold):
        return rule.values[iteration]
    return max(max(map(largest, counters)) - rule.delta, 1)


def states(plan, syndrome, h):
    """The estimate and the remaining syndrome: at first, and after each pass."""
    r, alpha, is_bgf = plan.r, plan.reduced_weight, plan.algorithm == "bgf"
    e, marked = (0, 0), {}
    yield e, syndrome
    for number in range(plan.iterations + 2 * is_bgf):
        left_out = {(number * alpha + i) % plan.d for i in range(alpha)}
        counted = [[index for k, index in enumerate(block) if k not in left_out] for block in h]
        counters = [count(syndrome, block, r) for block in counted]
        if number in marked:
            flips = [at_least(each, plan.masked_threshold, r) for each in counters]
            flips = [a & b for a, b in zip(flips, marked[number], strict=True)]
        else:
            iteration = max(number - 2 * is_bgf, 0)
            limit = threshold(plan.threshold, iteration, syndrome.bit_count(), counters)
            flips = [at_least(each, limit, r) for each in counters]
            if is_bgf and number == 0:
                near = [at_least(each, limit - plan.gray_gap, r) for each in counters]
                marked = {1: flips, 2: [a & ~b for a, b in zip(near, flips, strict=True)]}
        e = e[0] ^ flips[0], e[1] ^ flips[1]
        syndrome ^= syndrome_of(flips, h, r)
        yield e, syndrome


def decode(plan, syndrome, h):
    *_, last = states(plan, syndrome, h)
    return last


def random_instance(random, r, d, t):
    """A key's two index lists, and an error's two blocks."""
    h = [random.sample(range(r), d) for _ in range(2)]
    return h, _halves(random.sample(range(2 * r), t), r)


def passes_needed(plan, t, random):
    """For one random key and error. None if the decoder does not find the error."""
    h, error = random_instance(random, plan.r, plan.d, t)
    estimates = (e for e, _ in states(plan, syndrome_of(error, h, plan.r), h))
    return next((number for number, e in enumerate(estimates) if e == error), None)


def _halves(indices, r):
    return dense(indices) & (1 << r) - 1, dense(indices) >> r


def _sample(stream, length, weight):
    chosen = []
    for i, (word,) in zip(reversed(range(weight)), struct.iter_unpack("<I", stream), strict=True):
        candidate = i + (word * (length - i) >> 32)
        chosen.insert(0, i if candidate in chosen else candidate)
    return chosen


def _hash(message):
    return hashlib.sha3_384(message).digest()[:32]


class Bike:
    """The KEM, for well-formed keys and ciphertexts. 2 must be primitive modulo r."""

    def __init__(self, decoder, t):
        self.decoder, self.r, self.d, self.t = decoder, decoder.r, decoder.d, t
        self.size = (self.r + 7) // 8

    def keypair(self, seed):
        r, d = self.r, self.d
        stream = hashlib.shake_256(seed[:32]).digest(8 * d)
        h = _sample(stream[: 4 * d], r, d), _sample(stream[4 * d :], r, d)
        quotient, power = dense(h[1]), dense(h[0])
        for _ in range(r - 2):  # 1 / a is a^(2 + 4 + ... + 2^(r - 2))
            power = multiply(power, power, r)
            quotient = multiply(quotient, power, r)
        pk = self._encode(quotient)
        lists = struct.pack(f"<{2 * d}I", *h[0], *h[1])
        return pk, lists + self._encode(*map(dense, h)) + pk + seed[32:]

    def encaps(self, pk, message):
        e = self._error(message)
        c0 = e[0] ^ multiply(e[1], int.from_bytes(pk, "little"), self.r)
        ct = self._encode(c0) + self._masked(message, e)
        return ct, _hash(message + ct)

    def decaps(self, ct, sk):
        indices = struct.unpack_from(f"<{2 * self.d}I", sk)
        h = indices[: self.d], indices[self.d :]
        syndrome = times(int.from_bytes(ct[: self.size], "little"), h[0], self.r)
        e, _ = decode(self.decoder, syndrome, h)
        message = self._masked(ct[self.size :], e)
        return _hash((message if self._error(message) == e else sk[-32:]) + ct)

    def _error(self, message):
        stream = hashlib.shake_256(message).digest(4 * self.t)
        return _halves(_sample(stream, 2 * self.r, self.t), self.r)

    def _masked(self, message, e):
        return bytes(a ^ b for a, b in zip(message, _hash(self._encode(*e)), strict=True))

    def _encode(self, *elements):
        return b"".join(element.to_bytes(self.size, "little") for element in elements)
