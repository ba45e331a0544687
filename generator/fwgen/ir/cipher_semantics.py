"""What the operations that exist for one cipher or hash compute. `semantics` has the rest."""

from collections.abc import Callable
from functools import cache, partial, reduce
from operator import xor

from fwgen.gf256 import AES_FIELD

SBOX_OFFSET = 0x63


def sbox_linear_part(byte: int) -> int:
    return reduce(xor, (byte * 0x101 >> 8 - turn for turn in range(5))) & 0xFF


@cache
def _sbox_times(factor: int) -> bytes:
    sbox = (sbox_linear_part(AES_FIELD.power(byte, 254)) ^ SBOX_OFFSET for byte in range(256))
    return bytes(AES_FIELD.product(byte, factor) for byte in sbox)


def _aes_round(mix: tuple[int, ...], size: int, _: int, blocks: int, key: int) -> int:
    """On each 128 bits. `mix` is the first row of the circulant matrix that mixes a column."""
    data = blocks.to_bytes(size, "little")
    for down, factor in enumerate(mix):
        rows = [(at + down) % 4 for at in range(size)]
        shifted = bytes(data[at & -16 | (at & 12) + 5 * row & 15] for at, row in enumerate(rows))
        key ^= int.from_bytes(shifted.translate(_sbox_times(factor)), "little")
    return key


def _keyed_round(mix: tuple[int, ...], size: int, lane: int, blocks: int, key: int) -> int:
    """The key comes before the other steps, and not after them."""
    return _aes_round(mix, size, lane, blocks ^ key, 0)


CIPHER_DEFINITIONS: dict[str, Callable[..., int]] = {
    "aes_round": partial(_aes_round, (2, 3, 1, 1)),
    "aes_last_round": partial(_aes_round, (1,)),
    "aes_keyed_round": partial(_keyed_round, (2, 3, 1, 1)),
    "aes_keyed_last_round": partial(_keyed_round, (1,)),
}
