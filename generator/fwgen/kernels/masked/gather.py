"""From a string of bits to its indices, as a circuit: about an AND for each index and word."""

from functools import partial, reduce
from operator import xor

from fwgen.arithmetic import ceil_div
from fwgen.ir.builder import Builder
from fwgen.ir.expr import Expr
from fwgen.ir.span import Span
from fwgen.kernels.masked.matching import pack_rows
from fwgen.kernels.masked.planes import Planes, zeroed
from fwgen.kernels.masked.secret_words import (
    and_vectors,
    from_lowest_one,
    parity,
    parity_of_words,
)
from fwgen.kernels.masked.transpose import WORD_BITS
from fwgen.kernels.sample.lists import ENTRY, entry, set_entry
from fwgen.kernels.words import mask_of
from fwgen.targets.circuit import WORD_SIZE

_LANE_NUMBER_BITS = (0xAAAAAAAA, 0xCCCCCCCC, 0xF0F0F0F0, 0xFF00FF00, 0xFFFF0000)


def bits_to_indices(length: int, k: Builder, indices: Span, string: Span) -> None:
    """Take ones from a word in hand. When it has none left, fetch the next word that has any."""
    k.note("Give each word a lane, and flag those that are not zero.")
    count = ceil_div(length, WORD_BITS)
    size = ceil_div(count, WORD_BITS) * WORD_SIZE
    sliced = Planes.new(k, "sliced", count)
    sliced.read_numbers(count, partial(entry, string))
    words = Planes(k.scratch("words", WORD_BITS * size + k.target.vector_size), size)
    pack_rows(words.span, WORD_BITS, k.number(size), sliced.load)
    waiting = zeroed(k, "waiting", size)
    with k.loop("plane", WORD_BITS) as plane, k.loop("at", size, WORD_SIZE) as at:
        flags = waiting.load_word(at, WORD_SIZE) | words.plane(plane).load_word(at, WORD_SIZE)
        waiting.store_word(at, flags, WORD_SIZE)

    in_hand, start = k.variable("in_hand", 0), k.variable("start", 0)
    with k.loop("i", indices.size // ENTRY) as i:
        has_more = from_lowest_one(in_hand.get()) >> WORD_BITS - 1
        taken, number = _take_first(waiting, size, has_more ^ 1)
        start.set(start.get() & mask_of(has_more) ^ number << 5)
        word = in_hand.get() ^ _selected(words, taken)
        lowest = _lowest_one(word)
        in_hand.set(word ^ lowest)
        set_entry(indices, i, start.get() ^ _lane_number(lowest))


def _lowest_one(word: Expr) -> Expr:
    upwards = from_lowest_one(word)
    return upwards ^ upwards << 1


def _lane_number(one_hot: Expr) -> Expr:
    return reduce(xor, (parity(one_hot & mask) << n for n, mask in enumerate(_LANE_NUMBER_BITS)))


def _take_first(flags: Span, size: int, wanted: Expr) -> tuple[Span, Expr]:
    """If wanted, move the first flag to new scratch and give its number. If not, both are zero."""
    k, width = flags.builder, flags.builder.target.vector_size
    taken = k.scratch("taken", flags.size)
    seeking = k.variable("seeking", mask_of(wanted))
    lanes, number = k.variable("lanes", 0), k.variable("number", 0)
    with k.loop("at", size, width) as at:
        taken.store(at, _lowest_one(flags.load(at, width).view(WORD_BITS)))
    with k.loop("at", size, WORD_SIZE) as at:
        flag = taken.load_word(at, WORD_SIZE) & seeking.get()
        found = mask_of(parity(flag))
        taken.store_word(at, flag, WORD_SIZE)
        flags.store_word(at, flags.load_word(at, WORD_SIZE) ^ flag, WORD_SIZE)
        seeking.set(seeking.get() ^ found)
        lanes.set(lanes.get() ^ flag)
        number.set(number.get() ^ found & at << 3)
    return taken, number.get() ^ _lane_number(lanes.get())


def _selected(words: Planes, taken: Span) -> Expr:
    """The word in the one lane that is flagged, or zero."""
    k, width = taken.builder, taken.builder.target.vector_size
    kept = Planes(k.scratch("kept", words.span.size), words.stride)
    pack_rows(kept.span, WORD_BITS, k.number(words.stride), lambda _, at: taken.load(at, width))
    and_vectors(kept.span, kept.span, words.span, k.number(WORD_BITS * words.stride))
    word = k.variable("word", 0)
    with k.loop("plane", WORD_BITS) as plane:
        bit = parity_of_words(kept.plane(plane), words.stride)
        word.set(word.get() >> 1 ^ bit << WORD_BITS - 1)
    return word.get()
