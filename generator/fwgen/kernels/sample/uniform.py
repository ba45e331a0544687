"""Uniform values below q, by rejection, in the stream's order on every target."""

from functools import partial

from fwgen.arithmetic import ceil_div
from fwgen.ir.builder import Builder, Out
from fwgen.ir.expr import Carried, Expr
from fwgen.ir.span import Span
from fwgen.ir.values import Kind
from fwgen.kernels.sample.by_indices import draw_of
from fwgen.kernels.sample.stream import Stream
from fwgen.kernels.vectors import LANE, gather_bytes, lane_numbers
from fwgen.kernels.words import is_below, remainder, smaller
from fwgen.plan.samplers.model import SamplerPlan

VALUE = 2  # bytes
_REJECTED = "Which candidates were rejected, which is independent of the values."
# For each set of accepted lanes among eight, the shuffle that moves them to the front.
_COMPACTIONS = b"".join(
    bytes(2 * lane + byte for lane in range(8) if kept >> lane & 1 for byte in (0, 1)).ljust(
        LANE, b"\x80"
    )
    for kept in range(256)
)


def _per_draw(plan: SamplerPlan) -> int:
    """ML-KEM's three bytes hold two candidates."""
    return draw_of(plan).size - 1


def longest_batch(plan: SamplerPlan) -> int:
    return draw_of(plan).size * ceil_div(plan.length, _per_draw(plan))


def fill(plan: SamplerPlan, stream: Stream, out: Span) -> None:
    k, unit, per_draw = stream.k, draw_of(plan).size, _per_draw(plan)
    count = k.variable("count", 0, secret=False)
    budget = k.variable("draws_left", plan.bound, secret=False)

    def missing() -> Expr:
        return k.number(out.size // VALUE + per_draw - 1) - count.get() >> per_draw - 1

    more = k.variable("more", plan.bound, secret=False)
    with k.repeat_while(more, "!=", 0):
        batch = smaller(stream.batch(missing(), unit), budget.get()).named("batch")
        size = batch * unit
        count.set(parse(plan, out, count.get(), stream.take(size), size))
        budget.set(budget.get() - batch)
        more.set(stream.unless_failed(smaller(missing(), budget.get())))
    stream.give_up_unless_zero(missing())


def parse(plan: SamplerPlan, out: Span, count: Expr, source: Span, size: Expr) -> Expr:
    draw = draw_of(plan)
    rule = f"{_per_draw(plan)}x{draw.bits}_bits_{'modulo' if plan.reduce else 'for'}_{plan.q}"
    return out.builder.word_from(
        f"parse_{out.size // VALUE}_from_{rule}",
        "Add the accepted candidates of size bytes to the count values in out, until it is full. "
        "Returns the new count.",
        partial(_parse, plan),
        out=Out(out, shared=True),
        count=count,
        source=source,
        size=size,
    )


def _parse(plan: SamplerPlan, k: Builder, out: Span, count: Expr, source: Span, size: Expr) -> Expr:
    draw, wanted = draw_of(plan), out.size // VALUE
    filled, at = k.variable("filled", count, secret=False), k.variable("at", 0, secret=False)

    def while_there_are(bytes_read: int, room: int, step: int, body: partial[None]) -> None:
        last_at, last_filled = size - bytes_read, k.number(wanted - room)

        def margins() -> Expr:
            """Negative if either is."""
            return last_at - at.get() | last_filled - filled.get()

        margin = k.variable("margins", margins(), secret=False)
        with k.repeat_while(margin, "<", k.number(2**63).named("sign_bit")):
            body(source.part(at.get(), bytes_read))
            at.set(at.get() + step)
            margin.set(margins())

    width = k.target.vector_size if k.target.has("compress") else LANE
    step = width // VALUE // _per_draw(plan) * draw.size

    def vector_steps(vectors: int, window: Span) -> None:
        for i in range(vectors):
            _vector_step(plan, out, filled, window.part(i * step, width))

    for vectors in (4 if width == LANE else 2, 1):  # several to a pass, to test the limits less
        if k.target.has("shuffle_bytes") and vectors * width <= out.size:
            room = vectors * width // VALUE
            k.note(f"{room} candidates at a time, while there is room for all of them.")
            reach = (vectors - 1) * step + width
            while_there_are(reach, room, vectors * step, partial(vector_steps, vectors))
    k.note("The last ones singly.")
    while_there_are(draw.size, 1, draw.size, partial(_single_step, plan, out, filled))
    return filled.get()


def _single_step(plan: SamplerPlan, out: Span, filled: Carried, source: Span) -> None:
    k, draw = out.builder, draw_of(plan)

    def offer(candidate: Expr) -> None:
        value = remainder(candidate, plan.q, 1 << draw.bits) if plan.reduce else candidate
        out.part(filled.get(), VALUE, VALUE).store_word(0, value, VALUE)
        filled.set(filled.get() + k.declassify(is_below(candidate, draw.limit), _REJECTED))

    offer(source.load_word(0, VALUE) & (1 << draw.bits) - 1)
    if _per_draw(plan) == 2:
        with k.when(filled.get(), "<", out.size // VALUE):
            offer(source.load_word(1, VALUE) >> 16 - draw.bits)


def _vector_step(plan: SamplerPlan, out: Span, filled: Carried, source: Span) -> None:
    k, draw, size = out.builder, draw_of(plan), source.size
    candidates = source.load(0, size)
    if _per_draw(plan) == 2:
        picks = [at // 4 * 3 + (at % 4 + 1) // 2 for at in range(size)]
        raise_even = lane_numbers(k, "raise_even_lanes", [1 << 16 - draw.bits, 1] * (size // 4), 16)
        candidates = (
            gather_bytes(candidates, "pairs_of_bytes", picks).view(16) * raise_even
            >> 16 - draw.bits
        )
    elif draw.bits < 16:
        candidates = candidates.view(16) & (1 << draw.bits) - 1
    values = candidates = candidates.view(16).named("candidates")
    if plan.reduce:  # the estimate of the quotient is right, or one short
        values = values - values.apply("mul_high", k.splat(2**16 // plan.q, size, 16)) * plan.q
        values = values.apply("min", values - plan.q)
    capped = candidates.apply("min", k.splat(draw.limit - 1, size, 16))
    if k.target.has("compress"):
        accepted = k.op("equal_mask", capped, candidates, kind=Kind.MASK)
        kept = k.declassify(k.op("copy", accepted, kind=Kind.WORD), _REJECTED)
        packed = values.apply("compress", accepted)
    else:
        signs = candidates - draw.limit if draw.bits < 16 else capped.apply("equal", candidates)
        flags = gather_bytes(signs, "odd_bytes", [*range(1, LANE, 2), *[None] * 8])
        kept = k.declassify(k.op("sign_bits", flags.view(8), kind=Kind.WORD), _REJECTED)
        shuffle = k.table("compactions", _COMPACTIONS).part(kept << 4, LANE)
        packed = values.apply("shuffle_bytes", shuffle.load(0, LANE))
    out.part(filled.get(), size, VALUE).store(0, packed)
    filled.set(filled.get() + kept.apply("popcount"))
