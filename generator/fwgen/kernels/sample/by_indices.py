"""The methods that draw indices. Each gives a list of them, but for the coefficient form."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

from fwgen.ir.builder import Builder, Out
from fwgen.ir.expr import Carried, Expr
from fwgen.ir.index import Position
from fwgen.ir.span import Span
from fwgen.ir.values import KernelError, Kind
from fwgen.kernels.sample import lists
from fwgen.kernels.sample.batches import unbatched
from fwgen.kernels.sample.lists import ENTRY, entry, new_list, set_entry
from fwgen.kernels.sample.scatter import set_bit
from fwgen.kernels.sample.stream import Stream
from fwgen.kernels.sample.strings import Strings
from fwgen.kernels.vectors import repeat_word
from fwgen.kernels.words import is_below, is_zero, mask_of, remainder, shift_by_secret, smaller
from fwgen.plan.samplers.attempts import mceliece_words
from fwgen.plan.samplers.model import Draw, SamplerPlan

_REJECTED = "Which candidates were rejected, which is independent of the sample."
TOO_FEW = "Whether the candidates were too few, which is independent of the ones picked."
_FAILED = "Whether each attempt failed; nothing of a failed one is used."
_BLOCK = 64  # entries that Fisher-Yates settles together: one for each bit of a word


def draw_of(plan: SamplerPlan) -> Draw:
    if plan.draw is None:
        raise KernelError(f"the method {plan.method} has no candidates")
    return plan.draw


def _candidate(plan: SamplerPlan, source: Span, at: Position | Expr) -> tuple[Expr, Expr]:
    """The index, and 1 if the candidate is in range."""
    draw = draw_of(plan)
    value = source.load_word(at, 4) & (1 << draw.bits) - 1
    index = remainder(value, plan.length, 1 << draw.bits) if draw.limit > plan.length else value
    return index.named("index"), is_below(value, draw.limit).named("in_range")


@contextmanager
def in_batches(plan: SamplerPlan, stream: Stream) -> Iterator[tuple[Carried, Carried]]:
    """A loop that gives how many candidates to draw, and a count of those kept, for it to raise."""
    k = stream.k
    count = k.variable("count", 0, secret=False).between(0, plan.picks)
    budget = k.variable("candidates_left", plan.bound, secret=False).between(0, plan.bound)
    batch = k.variable("batch", min(plan.picks, plan.bound), secret=False).between(0, plan.picks)
    with k.repeat_while(batch, "!=", 0):
        yield batch, count
        budget.set(budget.get() - batch.get())
        batch.set(stream.unless_failed(smaller(k.number(plan.picks) - count.get(), budget.get())))
    stream.give_up_unless_zero(count.get() ^ plan.picks)


def in_attempts(plan: SamplerPlan, stream: Stream, attempt: Callable[[], Expr]) -> None:
    """Repeat an attempt, which gives a secret 1 if it fails and 0 if not."""
    k = stream.k
    attempts = k.variable("attempts_left", plan.bound, secret=False).between(0, plan.bound)
    failed = k.flag("failed", 1, secret=False)
    with k.repeat_while(attempts, "!=", 0):
        failed.set(k.declassify(attempt(), _FAILED))
        attempts.set(stream.unless_failed(attempts.get() - 1 & mask_of(failed.get())))
    stream.give_up_unless_zero(failed.get())


def rejection(plan: SamplerPlan, stream: Stream) -> Span:
    k, unit = stream.k, draw_of(plan).size
    indices = new_list(k, "indices", plan.picks, blank=True)
    with in_batches(plan, stream) as (batch, count):
        size = (batch.get() * unit).named("size")
        source = stream.take(size)
        k.note("Keep each candidate that is in range and not yet in the list.")
        with k.loop("at", size, unit) as at:
            index, in_range = _candidate(plan, source, at)
            accepted = k.declassify(in_range & _is_new(indices, count.get(), index), _REJECTED)
            set_entry(indices, count.get(), index | accepted - 1)
            count.set(count.get() + accepted)
    return indices


def _is_new(indices: Span, count: Expr, index: Expr) -> Expr:
    k, size = indices.builder, indices.builder.target.vector_size
    wanted, nearest = repeat_word(index, 32), k.variable("nearest", k.splat(-1, size, 32))
    with k.loop("at", count * ENTRY, size) as at:
        nearest.set(nearest.get().apply("min", wanted ^ indices.load(at, size)))
    return is_zero(_zero_lanes(nearest.get()))


def _zero_lanes(vector: Expr) -> Expr:
    """A number below 2^63 that is zero unless a 32-bit lane is."""
    k, zero = vector.builder, vector.builder.zero(vector.size)
    if k.target.has("equal_mask"):
        return k.op("copy", k.op("equal_mask", vector, zero, kind=Kind.MASK), kind=Kind.WORD)
    found = vector.apply("equal", zero)
    if k.target.has("sign_bits"):
        return k.op("sign_bits", found.view(8), kind=Kind.WORD)
    return (k.op("word", found, 0, kind=Kind.WORD) | k.op("word", found, 1, kind=Kind.WORD)) >> 1


def bounded_rejection(plan: SamplerPlan, stream: Stream) -> Span:
    indices, found = first_distinct(plan, stream.take(draw_of(plan).bytes_for(plan.bound)))
    stream.give_up_unless_zero(stream.k.declassify(is_below(found, plan.picks), TOO_FEW))
    return indices


def first_distinct(
    plan: SamplerPlan, source: Span, used: Carried | None = None
) -> tuple[Span, Expr]:
    """The sample, and how many candidates would do. `used` counts those up to its last one."""
    k, unit, last = source.builder, draw_of(plan).size, plan.bound - 1
    source = unbatched(draw_of(plan), source, plan.bound)
    k.note("List the candidates backwards, and find those that were drawn before.")
    width = lists.narrowest(plan.length)
    backwards = new_list(k, "candidates", plan.bound, width)

    def list_candidate(i: Position) -> None:
        index, in_range = _candidate(plan, source, unit * i)
        set_entry(backwards, last - i, index | in_range - 1, width)

    k.sweep(range(plan.bound), list_candidate)
    differences = lists.differences_from_later(backwards, plan.bound, width)

    def accepted(i: Position, before: Expr) -> tuple[Expr, Expr]:
        if used:
            used.set(used.get() + is_below(before, plan.picks))
        return is_zero(entry(differences, last - i, width)) ^ 1, entry(backwards, last - i, width)

    k.note("Keep the first of the rest.")
    return lists.first_accepted(k, plan.bound, accepted, plan.picks)


def bounded_rejection_by_coefficients(plan: SamplerPlan, stream: Stream) -> Span:
    k, unit = stream.k, draw_of(plan).size
    source = stream.take(unit * plan.bound)
    k.note("Set each candidate's bit, until enough have changed.")
    picked, count = Strings(k, plan.length).filled("picked", 0), k.variable("count", 0)
    with k.loop("at", unit * plan.bound, unit) as at:
        index, in_range = _candidate(plan, source, at)
        wanted = in_range & is_below(count.get(), plan.picks)
        count.set(count.get() + set_bit(picked, index, wanted))
    stream.give_up_unless_zero(k.declassify(is_below(count.get(), plan.picks), TOO_FEW))
    return picked


def mceliece(plan: SamplerPlan, stream: Stream) -> Span:
    k, count, drawn = stream.k, plan.picks, mceliece_words(plan.length, plan.picks)
    indices = new_list(k, "result", count)

    def attempt() -> Expr:
        source = stream.take(2 * drawn)

        def in_range(i: Position, _before: Expr) -> tuple[Expr, Expr]:
            index, accepted = _candidate(plan, source, 2 * i)
            return accepted, index

        k.note("Take the first candidates that are in range; the attempt fails if two are equal.")
        first, found = lists.first_accepted(k, drawn, in_range, count)
        differences = lists.differences_from_later(first, count)
        bad = k.variable("bad", is_below(found, count))

        def check(i: Position) -> None:
            bad.set(bad.get() | is_zero(entry(differences, i)))
            set_entry(indices, i, entry(first, i))

        k.sweep(range(count), check)
        return bad.get()

    in_attempts(plan, stream, attempt)
    return indices


def fisher_yates(plan: SamplerPlan, stream: Stream) -> Span:
    k, count, width = stream.k, plan.picks, lists.narrowest(plan.length)
    source = stream.take(ENTRY * count)
    indices, positions = new_list(k, "indices", count), new_list(k, "positions", count, width)
    k.note("Slot i draws a position from i up.")
    with k.loop("i", count) as i:
        word = entry(source, k.number(count - 1) - i if plan.draws_backwards else i)
        set_entry(positions, i, i + (word * (k.number(plan.length) - i) >> 32), width)
    k.subroutine(
        f"settle_{count}_in_{8 * width}_bits",
        "From the last slot down, give a slot its own number if a later one has its position. "
        "Both lists get the result.",
        partial(_settle, count, width),
        indices=Out(indices),
        positions=Out(positions),
    )
    return indices


def _settle(count: int, width: int, k: Builder, indices: Span, positions: Span) -> None:
    """Later blocks are final. Within the block, slot j ends with its position or with j itself, so
    a slot collides if a later one drew the same, or if it drew a j that collides."""
    size = k.target.vector_size
    differences = k.scratch("differences", width * _BLOCK)
    end, collided = k.variable("unsettled", count, secret=False), k.variable("collided", 0)
    with k.repeat_while(end, "!=", 0):
        first = (end.get() - 1 & -_BLOCK).named("first")
        k.note("Compare a block with all that follows.")
        with k.loop("at", (end.get() - first) * width, size) as at:
            differences.store(at, lists.nearest_later(positions, count, first * width + at, width))
        k.note("Settle its slots in turn; bit j of collided is for the slot j places further on.")
        with k.repeat_while(end, "!=", first):
            slot = (end.get() - 1).named("slot")
            position, history = entry(positions, slot, width), collided.get() << 1
            ahead = (position - slot).named("ahead")
            drew_a_slot = shift_by_secret(history, ahead & _BLOCK - 1) & 1 & is_below(ahead, _BLOCK)
            drawn_later = is_zero(entry(differences, slot - first, width))
            collides = (drew_a_slot | drawn_later).named("collides")
            collided.set(history | collides)
            settled = (position - (ahead & mask_of(collides))).named("settled")
            set_entry(positions, slot, settled, width)
            set_entry(indices, slot, settled)
            end.set(slot)
