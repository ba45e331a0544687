"""AES-256 without AES instructions: four blocks at once, as eight words and with no table.

Word i, a *plane*, has bit i of every byte, at position 16 * row + 4 * column + block.
"""

from collections.abc import Sequence

from fwgen.ir.builder import Builder, Out
from fwgen.ir.expr import Expr
from fwgen.ir.semantics import join
from fwgen.ir.span import Span
from fwgen.kernels.lanes import WORD, rotate_right
from fwgen.kernels.symmetric.aes_sbox import substitute

BATCH = 64  # bytes
ROUNDS = 14
KEYS_SIZE = BATCH * (ROUNDS + 1)

# Each trades a bit of the word's number for a bit of the position within the word.
_EXCHANGES = ((1, 0), (2, 1), (0, 3), (0, 4), (0, 5), (0, 2))
_WORD_OF_PLANE = (0, 2, 4, 6, 1, 3, 5, 7)
_LOW_BITS = 0x01010101


def _words(span: Span) -> list[Expr]:
    return [span.load_word(at).named("plane") for at in range(0, span.size, WORD)]


def _put(span: Span, words: Sequence[Expr]) -> None:
    for i, word in enumerate(words):
        span.store_word(WORD * i, word)


def _exchange(words: list[Expr], exchanges: Sequence[tuple[int, int]]) -> list[Expr]:
    for word_bit, position_bit in exchanges:
        distance = 1 << position_bit
        lower = join((at & distance == 0 for at in range(64)), 1)
        for i in range(8):
            if (j := i | 1 << word_bit) != i:
                change = ((words[i] >> distance ^ words[j]) & lower).named("change")
                words[i], words[j] = words[i] ^ change << distance, words[j] ^ change
    return words


def _slice(k: Builder, planes: Span, blocks: Span) -> None:
    def body(_: Builder, planes: Span, blocks: Span) -> None:
        words = _exchange(_words(blocks), _EXCHANGES)
        _put(planes, [words[i] for i in _WORD_OF_PLANE])

    contract = "Set word i of planes to bit i of each byte of four blocks, in order of rows."
    k.subroutine("aes_slice", contract, body, planes=Out(planes), blocks=blocks)


def _sub_bytes(k: Builder, planes: Span) -> None:
    k.subroutine(
        "aes_sub_bytes",
        "Apply the S-box to eight bit planes, by inversion in a tower of fields.",
        lambda _, planes: _put(planes, substitute(_words(planes))),
        planes=Out(planes),
    )


def sub_word(k: Builder, word: Expr) -> Expr:
    """The S-box on each of the low four bytes."""

    def body(k: Builder, word: Expr) -> Expr:
        planes = k.scratch("planes", BATCH)
        _put(planes, [word >> i for i in range(8)])
        _sub_bytes(k, planes)
        first, *others = ((plane & _LOW_BITS) << i for i, plane in enumerate(_words(planes)))
        return sum(others, first)

    return k.word_from("aes_sub_word", "Apply the S-box to four bytes.", body, word=word)


def slice_keys(k: Builder, sliced: Span, round_keys: Span) -> None:
    def four(k: Builder, sliced: Span, round_keys: Span) -> None:
        planes = k.scratch("planes", BATCH)
        _slice(k, planes, round_keys)
        with k.loop("at", BATCH, WORD) as at:
            plane = planes.load_word(at).named("plane")
            for key in range(4):
                bits = (plane >> key & join([1] * 16, 4)).named("bits")
                sliced.part(BATCH * key, BATCH).store_word(at, (bits << 4) - bits)

    for start in (0, 64, 128, round_keys.size - BATCH):
        k.subroutine(
            "aes_slice_keys",
            "Turn four round keys into bit planes, each key repeated for four blocks.",
            four,
            sliced=Out(sliced.part(4 * start, 4 * BATCH)),
            round_keys=round_keys.part(start, BATCH),
        )


def _shift_rows(plane: Expr) -> Expr:
    change = ((plane ^ plane >> 8) & 0x00FF00FF00000000).named("change")
    plane = (plane ^ change ^ change << 8).named("by_two")
    odd_rows = plane >> 4 & 0x0FFF00000FFF0000 | plane << 12 & 0xF0000000F0000000
    return (plane & 0x0000FFFF0000FFFF | odd_rows).named("shifted")


def _mix_columns(planes: Sequence[Expr]) -> list[Expr]:
    below = [rotate_right(plane, 16).named("below") for plane in planes]
    pairs = [(a ^ b).named("pair") for a, b in zip(planes, below, strict=True)]
    doubled = [pairs[i - 1] ^ pairs[7] if i in (1, 3, 4) else pairs[i - 1] for i in range(8)]
    return [doubled[i] ^ below[i] ^ rotate_right(pairs[i], 32) for i in range(8)]


def _add_key(planes: Sequence[Expr], key: Span) -> list[Expr]:
    return [plane ^ key.load_word(WORD * i) for i, plane in enumerate(planes)]


def encrypt(k: Builder, out: Span, keys: Span, blocks: Span) -> None:
    planes = k.scratch("planes", BATCH)
    _slice(k, planes, blocks)
    _put(planes, _add_key(_words(planes), keys))
    k.note("Every round but the last.")
    with k.loop("key_at", BATCH * (ROUNDS - 1), BATCH) as key_at:
        _sub_bytes(k, planes)
        mixed = _mix_columns([_shift_rows(plane) for plane in _words(planes)])
        _put(planes, _add_key(mixed, keys.part(BATCH).part(key_at, BATCH)))
    k.note("The last round mixes no columns. Then the planes become blocks again.")
    _sub_bytes(k, planes)
    last = _add_key([_shift_rows(plane) for plane in _words(planes)], keys.part(BATCH * ROUNDS))
    _put(out, _exchange([last[_WORD_OF_PLANE.index(i)] for i in range(8)], _EXCHANGES[::-1]))
