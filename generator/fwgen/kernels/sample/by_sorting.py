"""The sorting method: tag random words, sort them, and read off the tags."""

from collections.abc import Callable
from functools import partial

from fwgen.arithmetic import ceil_div, round_up
from fwgen.ir.builder import Builder, Out
from fwgen.ir.index import Position
from fwgen.ir.span import Span
from fwgen.kernels.bits import clear
from fwgen.kernels.sample.lists import ENTRY, set_entry
from fwgen.kernels.sample.network import rows_for, sort_rows
from fwgen.kernels.sample.stream import Stream
from fwgen.kernels.sample.strings import Strings
from fwgen.kernels.vectors import lane_numbers, total
from fwgen.plan.samplers.methods import HPS_FIELD_BITS
from fwgen.plan.samplers.model import SamplerPlan

_ALL, _SIGN = 2**32 - 1, 2**31
_PADDING = 0, _ALL  # it sorts last, and no real word has its tag


def is_hps(plan: SamplerPlan) -> bool:
    return plan.standard == "ntru-hps"


def bytes_sorted(plan: SamplerPlan) -> int:
    return ceil_div(HPS_FIELD_BITS * (plan.length - 1), 8) if is_hps(plan) else ENTRY * plan.length


def tagging_rules(plan: SamplerPlan) -> list[tuple[int, int, int]]:
    """Words below each end are ANDed with the first mask, and XORed with the second."""
    if is_hps(plan):  # with the sign flipped, unsigned order is signed order
        ends = plan.weight // 2, plan.weight, plan.length - 1
        return [(end, _ALL - 3, _SIGN | tag) for end, tag in zip(ends, (1, 2, 0), strict=True)]
    zeros = plan.length, _ALL - 3, 1
    if plan.plus is None:
        return [(plan.weight, _ALL - 1, 0), zeros]
    return [(plan.plus, _ALL - 3, 2), (plan.weight, _ALL - 3, 0), zeros]


def by_sorting(sort: Callable[..., None], plan: SamplerPlan, stream: Stream) -> tuple[Span, Span]:
    """Gives the string of nonzero coefficients, and one that has the negative ones within it."""
    k = stream.k
    source = stream.take(bytes_sorted(plan))
    strings = Strings(k, plan.length)
    support, negative = strings.new("support"), strings.new("negative")
    ends = "_".join(str(end) for end, _, _ in tagging_rules(plan))
    k.subroutine(
        f"sort_{'fields' if is_hps(plan) else 'words'}_{ends}",
        "Tag the random words and sort them; the tags in their new order are the sample.",
        partial(sort, plan),
        support=Out(support),
        negative=Out(negative),
        source=source,
    )
    return support, negative


def sort_in_rows(
    plan: SamplerPlan, k: Builder, support: Span, negative: Span, source: Span
) -> None:
    size, tagging = k.target.vector_size, tagging_rules(plan)
    lanes, count = size // ENTRY, tagging[-1][0]
    rows = k.scratch("rows", rows_for(count, lanes) * size)
    if is_hps(plan):
        k.note("Cut the bytes into fields.")
        k.sweep(range(0, round_up(count, lanes), 4), partial(_four_fields, rows, source))
    k.note("Tag the words.")
    k.sweep(
        range(0, rows.size // ENTRY, lanes),
        partial(_tag, tagging, rows, rows if is_hps(plan) else source),
    )
    k.subroutine(
        f"sort_{rows.size // ENTRY}",
        "Sort 32-bit numbers, down the columns.",
        sort_rows,
        data=Out(rows),
    )
    k.note("Collect the two bits of each tag.")
    low, high = (_bit_plane(rows, bit) for bit in (0, 1))
    strings = Strings(k, count)
    if is_hps(plan):
        strings.set(support, lambda a, b: a ^ b, low, high)
        strings.set(negative, lambda a, b: ~a & b, low, high)
    else:
        strings.set(support, lambda a: ~a, low)
        strings.set(negative, lambda a, b: ~(a | b), low, high)


def _four_fields(rows: Span, source: Span, first: Position) -> None:
    for i in range(4):
        byte, shift = divmod(HPS_FIELD_BITS * i, 8)
        set_entry(rows, first + i, source.load_word(first // 4 * 15 + byte) >> shift << 2)


def _tag(tagging: list[tuple[int, int, int]], rows: Span, words: Span, first: Position) -> None:
    k, size = rows.builder, rows.builder.target.vector_size
    rules = [
        next((rule[1:] for rule in tagging if first + lane < rule[0]), _PADDING)
        for lane in range(size // ENTRY)
    ]
    keep, flip = (lane_numbers(k, "tag_mask", masks, 32) for masks in zip(*rules, strict=True))
    rows.store(
        ENTRY * first, flip if keep.is_zero else words.load(ENTRY * first, size) & keep ^ flip
    )


def _bit_plane(rows: Span, bit: int) -> Span:
    """One bit of every number, in sorted order."""
    k, size = rows.builder, rows.builder.target.vector_size
    height = rows.size // size
    chunks = k.scratch("column_bits", ceil_div(height, 32) * size)

    def pack(chunk: Position) -> None:
        count = 32 if chunk < height // 32 else height % 32
        part = rows.part(32 * size * chunk, count * size)
        tags = [part.load(row * size, size) & k.splat(1 << bit, size, 32) for row in range(count)]
        moved = [tag << row - bit if row >= bit else tag >> bit for row, tag in enumerate(tags)]
        chunks.store(size * chunk, total(total(moved[i::4]) for i in range(min(4, count))))

    k.sweep(range(ceil_div(height, 32)), pack)
    plane = k.scratch("plane", round_up(rows.size // 32 + 8, size))
    clear(plane)
    pending, position = k.variable("pending", 0), k.variable("position", 0, secret=False)
    with k.loop("column", size, ENTRY) as column:

        def append(chunk: Position) -> None:
            at, count = position.get(), 32 if chunk < height // 32 else height % 32
            bits = chunks.part(column, chunks.size - size + ENTRY).load_word(size * chunk, ENTRY)
            joined = pending.get() | bits << (at & 7)
            plane.store_word(at >> 3, joined)
            pending.set(joined >> ((at & 7) + count & ~7))
            position.set(at + count)

        k.sweep(range(ceil_div(height, 32)), append)
    return plane
