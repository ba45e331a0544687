"""ML-DSA's SampleInBall, with no address that depends on a position."""

from functools import reduce
from operator import or_

from fwgen.ir.expr import Expr
from fwgen.ir.span import Span
from fwgen.kernels.sample.stream import Stream
from fwgen.kernels.sample.strings import Strings
from fwgen.kernels.words import is_below, is_zero, mask_of, mask_of_bit, shift_by_secret, smaller
from fwgen.plan.samplers.methods import ML_DSA_SIGN_BYTES
from fwgen.plan.samplers.model import SamplerPlan


def sample_in_ball(plan: SamplerPlan, stream: Stream) -> tuple[Span, Span]:
    """Gives the string of nonzero coefficients, and that of negative ones."""
    k = stream.k
    strings = Strings(k, plan.length)
    support, negative = strings.filled("support", 0), strings.filled("negative", 0)
    signs = k.variable("signs", stream.take(ML_DSA_SIGN_BYTES).load_word(0))
    slot = k.variable("slot", plan.length - plan.weight, secret=False)
    budget = k.variable("bytes_left", plan.bound, secret=False)
    batch = k.variable("batch", min(plan.weight, plan.bound), secret=False)
    with k.repeat_while(batch, "!=", 0):
        size = batch.get()
        source = stream.take(size)
        with k.loop("at", size) as at:
            position = source.load_word(at, 1).named("position")
            rejected = k.declassify(is_below(slot.get(), position), "Which bytes were rejected.")
            with k.when(rejected, "==", 0):
                k.note("Move that coefficient to the next slot, and put a sign in its place.")
                bit = shift_by_secret(k.number(1), position & 63, left=True)
                places = [
                    bit & mask_of(is_zero(position >> 6 ^ word))
                    for word in range(plan.length // 64)
                ]
                _move_and_set(support, places, slot.get(), k.number(2**64 - 1))
                _move_and_set(negative, places, slot.get(), mask_of_bit(signs.get()))
                signs.set(signs.get() >> 1)
                slot.set(slot.get() + 1)
        budget.set(budget.get() - size)
        batch.set(stream.unless_failed(smaller(k.number(plan.length) - slot.get(), budget.get())))
    stream.give_up_unless_zero(slot.get() ^ plan.length)
    return support, negative


def _move_and_set(string: Span, places: list[Expr], slot: Expr, new: Expr) -> None:
    """`places` has one bit set, among a word for each of the string's. The slot's bit is zero."""
    words = [string.load_word(8 * i) for i in range(len(places))]
    old = reduce(or_, (word & place for word, place in zip(words, places, strict=True)))
    for i, (word, place) in enumerate(zip(words, places, strict=True)):
        string.store_word(8 * i, word ^ (word ^ new) & place)
    home = string.part(slot >> 6, 8, 8)
    home.store_word(0, home.load_word(0) | (is_zero(old >> 1 | old & 1) ^ 1) << (slot & 63))
