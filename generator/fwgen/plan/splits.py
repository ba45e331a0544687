"""The sizes, in 64-bit words, that each way of splitting a product gives.

The cost model and the kernels both take them from here. Every split falls on a 128-bit boundary,
so that no product has to be shifted.
"""

from fwgen.arithmetic import ceil_div, round_up

_TOOM_GROWTH = {3: 2, 4: 6}  # words, by evaluating thirds at x^64 and quarters at x^128


def part_words(words: int, lanes: int) -> int:
    """A factor is cut into a part for each lane: all this long, but for the last."""
    pieces, rest = divmod(words, 2 * lanes)
    return 2 * pieces if pieces and rest <= 2 else 2 * pieces + 2


def lane_words(words: int, lanes: int) -> int:
    """The longest of those parts."""
    part = part_words(words, lanes)
    return min(words, max(part, words - (lanes - 1) * part))


def batch_words(words: int, lanes: int) -> list[int]:
    """Karatsuba on the parts takes 1, 3 or 9 products, which fill this many batches of lanes.

    Those that involve the last part fill the last batch, so only it is longer than a part.
    """
    return [part_words(words, lanes)] * (lanes // 4) + [lane_words(words, lanes)]


def karatsuba_sizes(words: int) -> tuple[int, int, int]:
    """The low half, the high half and their sum."""
    low = (words + 2) // 4 * 2
    return low, words - low, max(low, words - low)


def toom_sizes(words: int, ways: int) -> tuple[int, ...]:
    """The operands at 0, infinity, 1 and the other points; none if there are not so many parts."""
    part = round_up(ceil_div(words, ways), 2)
    if (last := words - (ways - 1) * part) <= 0:
        return ()
    return part, last, part, *[part + _TOOM_GROWTH[ways]] * (2 * ways - 4)
