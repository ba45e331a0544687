"""What the operations that exist for one cipher or hash compute. `semantics` has the rest."""

from collections.abc import Callable
from functools import cache, partial, reduce
from operator import xor

SBOX_OFFSET = 0x63


def field_product(a: int, b: int) -> int:
    """In AES's field, GF(2)[x] modulo x^8 + x^4 + x^3 + x + 1."""
    product = 0
    for bit in range(8):
        product ^= a * (b >> bit & 1)
        a = a << 1 ^ 0x11B * (a >> 7)
    return product


def field_power(a: int, exponent: int) -> int:
    if exponent == 0:
        return 1
    return field_product(field_power(field_product(a, a), exponent // 2), a if exponent % 2 else 1)


def sbox_linear_part(byte: int) -> int:
    return reduce(xor, (byte * 0x101 >> 8 - turn for turn in range(5))) & 0xFF


@cache
def _sbox_times(factor: int) -> bytes:
    sbox = (sbox_linear_part(field_power(byte, 254)) ^ SBOX_OFFSET for byte in range(256))
    return bytes(field_product(byte, factor) for byte in sbox)


def _aes_round(mix: tuple[int, ...], size: int, _: int, blocks: int, key: int) -> int:
    """On each 128 bits. `mix` is the first row of the circulant matrix that mixes a column."""
    data = blocks.to_bytes(size, "little")
    for down, factor in enumerate(mix):
        rows = [(at + down) % 4 for at in range(size)]
        shifted = bytes(data[at & -16 | (at & 12) + 5 * row & 15] for at, row in enumerate(rows))
        key ^= int.from_bytes(shifted.translate(_sbox_times(factor)), "little")
    return key


CIPHER_DEFINITIONS: dict[str, Callable[..., int]] = {
    "aes_round": partial(_aes_round, (2, 3, 1, 1)),
    "aes_last_round": partial(_aes_round, (1,)),
}
